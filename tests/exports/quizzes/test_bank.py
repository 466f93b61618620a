"""Every bank entry, exported, read back, and marked beside our own grader."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import cache
from xml.etree import ElementTree

import pytest

from autograder.bank import list_bank
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.values import decimal_text, round_half_up
from autograder.core.kinds import kind_of
from autograder.core.marking.carry import Carry
from autograder.core.marking.key import solution_json
from autograder.core.marking.marker import mark_problem
from autograder.core.problem.model import Sheet
from autograder.exports.quizzes import canvas, moodle
from autograder.exports.quizzes.pools import pools_of
from tests.exports.quizzes.readers import read_canvas, read_moodle, shown
from tests.families.variants import variant

NAMES = [entry.name for entry in list_bank()]
NUMERIC = ("number", "count", "vector", "matrix", "points", "shape")
NEVER = ("line", "expression", "tree", "order", "feature-map", "manual", "multipliers", "support")
NEVER += ("drawn-lines", "placed-points", "circled-points", "drawn-steps", "drawn-regions")
NEVER += ("sequence", "factorisation", "set-of-sets", "partition", "direction")
OFFSETS = [Fraction(each) for each in ("0", "0.0019", "0.0022", "0.5")]
MARKED = {}


@cache
def issued(name):
    problem = variant(name, 1)
    values = {part["id"]: part["value"] for part in solution_json(problem, 1)["parts"]}
    return Sheet("Bank", "V1", (problem,)), problem, values


def entries(value):
    return [each for entry in value for each in entries(entry)] if isinstance(value, list) else [value]


def marked(problem, step, answer):
    """The grader is slow on wrong answers, and both formats ask it the same things."""
    asked = (id(problem), step.id, answer)
    if asked not in MARKED:
        MARKED[asked] = next(part for part in mark_problem(problem, {step.id: answer}).parts if part.id == step.id)
    return MARKED[asked]


@cache
def unexplained(name):
    """The problem without its named mistakes. They never make an answer right, and are slow to search."""
    problem = variant(name, 1)
    return replace(problem, steps=tuple(replace(step, mistakes={}) for step in problem.steps))


def with_entry(key, index, number):
    """The key as text, with one entry changed."""
    numbers = iter(decimal_text(number if at == index else each, 9) for at, each in enumerate(entries(key)))

    def written(value):
        return f"[{', '.join(map(written, value))}]" if isinstance(value, list) else next(numbers)

    return written(key)


def check_number(field, problem, step, key, index):
    entry = entries(key)[index]
    near = {round_half_up(entry, 4) + sign * offset for offset in OFFSETS for sign in (1, -1)}
    # A quiz marks each entry alone, so the others may be the key's or those of a student who rounds on the way.
    carried = Carry({each.id: each for each in problem.steps}, {}, rounding=True).values(step)
    arrays = [key, *(kind_of(step).to_json(each, step) for each in carried if isinstance(key, list))]
    for number in near | {round_half_up(entry, places) for places in range(1, 4)}:
        ours = any(marked(problem, step, with_entry(each, index, number)).status == "correct" for each in arrays)
        yield number, field.accepts(number), ours


def letter(option):
    return re.sub(r"^([A-Z])\. .*", r"\1", option, flags=re.DOTALL)


def as_set(options):
    return "{" + ", ".join(letter(each) for each in options if each != "None of these") + "}"


@pytest.mark.parametrize("name", NAMES)
def test_moodle_marks_each_gap_as_we_do(name):
    sheet, problem, values = issued(name)
    (pool,) = pools_of([sheet], 1)
    left_out = {label for label, is_left_out, _ in pool.changes() if is_left_out}
    unfit = (step for step in problem.parts if step.kind in NEVER or is_tied(step) or is_unlisted(step, problem))
    assert left_out == {step.label for step in unfit}
    (question,) = read_moodle(moodle.moodle_xml("Bank", [pool]))
    gaps, worth = iter(question.gaps), {}
    for step in (step for step in problem.parts if step.label not in left_out):
        key = values[step.id]
        count = len(entries(key)) if step.kind in NUMERIC else len(key.split(",")) if step.kind == "matching" else 1
        own = [next(gaps) for _ in range(count)]
        worth[step.id] = sum(gap.weight for gap in own) / step.points
        if step.kind in NUMERIC:
            for index, gap in enumerate(own):
                for number, theirs, ours in check_number(gap, unexplained(name), step, key, index):
                    assert theirs == ours, (step.id, index, float(number))
        elif step.kind == "choice":
            for option in own[0].options:
                assert (option in own[0].right) == (marked(problem, step, letter(option)).status == "correct")
        else:
            answer = ", ".join(gap.right[0] for gap in own) if step.kind == "matching" else as_set(own[0].right)
            assert marked(problem, step, answer).status == "correct"
        for each in own[0].alternatives if step.kind in ("number", "count") else ():
            if each.feedback:
                result = marked(problem, step, each.answer.split(":")[0])
                assert (each.credit, result.status, result.feedback) == (0, "incorrect", each.feedback)
    assert next(gaps, None) is None
    assert len(set(worth.values())) == 1
    assert "Worked solution" in question.feedback and "allowbreak" not in question.feedback + question.text
    assert "part marks" not in question.text
    for figure in question.files.values():
        assert ElementTree.fromstring(figure).tag == "{http://www.w3.org/2000/svg}svg"


def is_tied(step):
    return len(set(map(evaluate, step.key))) > 1 and step.kind in ("set", "vector", "matrix")


def is_unlisted(step, problem):
    """Whether it is a set with neither options nor data points to tick, so that boxes would give its members away."""
    return step.kind == "set" and not step.spec.get("options") and problem.roles.features not in problem.data


@pytest.mark.parametrize("name", NAMES)
def test_canvas_marks_each_item_as_we_do(name):
    sheet, problem, values = issued(name)
    (pool,) = pools_of([sheet], 20, canvas.fit)
    quiz = read_canvas(canvas.canvas_zip(sheet, [pool], 20, 1))
    groups = {title.split(".")[0]: items for title, items in quiz.groups.items()}
    left_out = {label for label, is_left_out, _ in pool.changes() if is_left_out}
    assert set(groups) == {step.label for step in problem.parts} - left_out
    assert not any(step.label in left_out and step.kind in NUMERIC and not is_tied(step) for step in problem.parts)
    for step in problem.parts:
        key = values[step.id]
        for item in groups.get(step.label, ()):
            assert abs(item.points - step.points) <= Fraction(1, 100)
            place = [
                int(each) - 1 for each in re.findall(r"\d+", "".join(re.findall("Answer for (.*) only", item.text)))
            ]
            index = place[0] * len(key[0]) + place[1] if len(place) == 2 else sum(place)
            if step.kind in NUMERIC:
                for number, theirs, ours in check_number(item, unexplained(name), step, key, index):
                    # Four decimals cannot place an edge more exactly than this.
                    edge = any(not item.accepts(number + Fraction(side, 10**4)) for side in (-1, 1))
                    assert theirs == ours or (theirs and edge and step.kind != "count"), (step.id, float(number))
                continue
            options = {ident: letter(shown(label)) for ident, label in item.labels.items()}
            if item.type == "multiple_answers_question":
                right = {ident for ident, option in options.items() if option in map(str, key or ["None of these"])}
                assert item.accepts(right)
                assert not any(item.accepts(right ^ {ident}) for ident in options)
            else:
                wanted = key.split(", ")[index] if step.kind == "matching" else key
                assert [option for ident, option in options.items() if item.accepts({ident})] == [wanted]
