"""Numeric parts set as multiple choice."""

import json
import math
from collections import Counter
from dataclasses import replace

import pytest

from autograder import InputError
from autograder.bank import load_problem
from autograder.core.answers.format_check import describe_parts, without_keys
from autograder.core.kinds import kind_of
from autograder.core.marking.key import key_answers, solution_json
from autograder.core.marking.marker import mark_problem
from autograder.core.marking.simulate import careful_answers
from autograder.core.problem.frozen import problem_from_json, problem_to_json
from autograder.core.problem.model import Sheet
from autograder.exports.quizzes.fields import part_of
from autograder.release.changes.regrade import Regrade, corrected
from autograder.render.pages import Addressee, Renderer
from autograder.web.form import build_form

# The classes are 3 to 2, and Sky splits them into (2, 0) and (1, 2).
TABLE = """
family = "split-table"
ask = ["entropy", "info.Sky", "gain.Sky"]
{settings}
[data]
columns = ["Sky", "Play{number}"]
rows = [["a", "yes"], ["a", "yes"], ["b", "yes"], ["b", "no"], ["b", "no"]]
"""
NATS = -0.6 * math.log(0.6) - 0.4 * math.log(0.4)
ENTROPY, INFO = NATS / math.log(2), 0.6 * (math.log2(3) - 2 / 3)


def source(tmp_path, text):
    (tmp_path / "p.toml").write_text(text, encoding="utf-8")
    return load_problem(tmp_path / "p.toml")


def table(tmp_path, settings="parts.entropy.choices = 8", offering=(NATS,)):
    """The problem, under a heading with which it offers these values. Some lack them, as when the key is the least."""
    for number in range(20):
        issued = source(tmp_path, TABLE.format(settings=settings, number=number)).issue()
        if all(f"{value:.3f}" in part.spec["values"] for part, value in zip(issued.parts, offering, strict=False)):
            break
    return problem_from_json(json.loads(json.dumps(problem_to_json(issued))))


def letter(part, value):
    return part.spec["options"][part.spec["values"].index(f"{value:.3f}")]


def test_a_mistakes_option_gives_its_feedback_and_is_followed_through(tmp_path):
    problem = table(tmp_path)
    entropy = problem.parts[0]
    assert key_answers(problem)["entropy"] == letter(entropy, ENTROPY)
    assert solution_json(problem, 0)["parts"][0]["value"] == pytest.approx(ENTROPY)
    answers = {"entropy": letter(entropy, NATS), "gain.Sky": f"{NATS - INFO:.3f}"}
    first, _, gain = mark_problem(problem, answers).parts
    assert (first.status, first.score, first.mistake) == ("incorrect", 0, "natural-log")
    assert first.feedback == problem.feedback["natural-log"] and gain.status == "follow_through"


def test_a_later_choice_offers_an_earlier_mistake_carried_through(tmp_path):
    values = NATS, INFO * math.log(2), (ENTROPY - INFO) * math.log(2)
    problem = table(tmp_path, "choices = 8", values)
    answers = {part.id: letter(part, value) for part, value in zip(problem.parts, values, strict=True)}
    assert mark_problem(problem, answers).parts[2].status == "follow_through"


def test_a_letter_or_its_value_is_read_and_nothing_else(tmp_path):
    problem = table(tmp_path)
    right, wrong = letter(problem.parts[0], ENTROPY), letter(problem.parts[0], NATS)
    keyless = without_keys(Sheet("", "", (problem,))).problems[0].parts[0]
    for typed in (right.lower(), f"({right})", f"option {right}", "0.971", f"{right} (0.971)", f"{right}) 0.971"):
        assert mark_problem(problem, {"entropy": typed}).parts[0].status == "correct", typed
        assert kind_of(keyless).read(typed, keyless).shown == right
    at_odds = [f"{each} ({NATS:.3f})" for each in "ABCDEFGH" if each != wrong]
    for typed in ("12345", "Z", f"{right} or {wrong}", *at_odds):
        assert mark_problem(problem, {"entropy": typed}).parts[0].status == "unreadable", typed


def test_the_students_file_is_the_same_whichever_option_is_right(tmp_path):
    problem = table(tmp_path, 'parts.entropy.choices = 4\nparts."*".prompt = "?"')
    other = replace(problem.parts[0], key=[0], exact=0, formula=0, mistakes={})
    changed = replace(problem, steps=tuple(other if step.id == "entropy" else step for step in problem.steps))
    assert describe_parts(Sheet("", "", (problem,))) == describe_parts(Sheet("", "", (changed,)))


def test_forms_and_quizzes_offer_the_options(tmp_path):
    problem = table(tmp_path)
    right, wrong = letter(problem.parts[0], ENTROPY), letter(problem.parts[0], NATS)
    assert build_form(problem, {"entropy": wrong}).groups[0].fields[0].chosen == (wrong,)
    options = dict(zip("ABCDEFGH", part_of(problem, problem.parts[0]).fields[0].options, strict=True))
    assert [name for name, option in options.items() if option.right] == [right]
    assert options[wrong].feedback == problem.feedback["natural-log"]


def test_only_the_solution_names_the_letter(tmp_path):
    sheet = Sheet("", "V", (table(tmp_path),))
    named = f"The answer is {letter(sheet.problems[0].parts[0], ENTROPY)}."
    assert named in Renderer().html(sheet, Addressee(), solution=True)
    assert "The answer is" not in Renderer().html(sheet, Addressee())


def test_a_regrade_to_another_convention_accepts_its_option(tmp_path):
    problem = table(tmp_path)
    solved = table(tmp_path, 'conventions.log_base = "e"', ())
    regrade = Regrade("convention", ["1"], {"log_base": "e"})
    (other,) = corrected(Sheet("", "V", (problem,)), {1: regrade}, {(1, 1): solved}).problems[0].alternatives
    assert mark_problem(other, {"entropy": letter(problem.parts[0], NATS)}).parts[0].status == "correct"


def test_the_keys_position_and_rank_are_uniform(tmp_path):
    drawn = source(tmp_path, 'family = "least-squares"\nchoices = 4\nask = ["mse"]')
    positions, ranks = Counter(), Counter()
    for seed in range(200):
        problem = drawn.issue(seed)
        values = list(map(float, problem.parts[0].spec["values"]))
        position = "ABCD".index(key_answers(problem)["mse"])
        positions[position] += 1
        ranks[sorted(values).index(values[position])] += 1
    for counts in (positions, ranks):  # chi-squared with 3 degrees of freedom, at 1%
        assert sum((counts[place] - 50) ** 2 / 50 for place in range(4)) < 11.3, counts


def test_a_key_in_quarters_hides_among_quarters(tmp_path):
    part = 'id = "a", prompt = "Compute it.", answer = "45/4"'
    text = f'family = "custom"\nchoices = 6\n[data]\nstatement = "A sum."\nparts = [{{{part}}}]'
    values = source(tmp_path, text).issue().parts[0].spec["values"]
    assert "11.25" in values and all(float(value) % 0.25 == 0 for value in values)


def test_a_pair_of_opposite_signs_does_not_point_to_the_key(tmp_path):
    holds_key = []
    for number in range(60):
        problem = source(tmp_path, TABLE.format(settings="parts.entropy.choices = 4", number=number)).issue()
        values = problem.parts[0].spec["values"]
        holds_key += [value == f"{ENTROPY:.3f}" for value in values if f"-{value}" in values]
    assert len(holds_key) > 20 and 0.1 < sum(holds_key) / len(holds_key) < 0.55


@pytest.mark.parametrize(
    "family", ["gradient-step", "kernel-values", "knn-cv", "mistake-bound", "perceptron-trace", "threshold-split"]
)
def test_exactly_one_option_would_be_right_if_typed_and_all_look_alike(tmp_path, family):
    typed = source(tmp_path, f'family = "{family}"').issue(3)
    picked = source(tmp_path, f'family = "{family}"\nchoices = 5').issue(3)
    assert mark_problem(picked, careful_answers(picked)).score == picked.points == typed.points
    offering = {place: part for place, part in enumerate(picked.parts) if "values" in part.spec}
    assert offering
    for place, part in offering.items():
        texts = [str(value).replace("'", "") for value in part.spec["values"]]
        marks = [mark_problem(typed, {part.id: text}).parts[place].status == "correct" for text in texts]
        assert marks == [each == key_answers(picked)[part.id] for each in "ABCDE"] and len(set(texts)) == 5
        assert len({len(number.strip("[]").partition(".")[2]) for text in texts for number in text.split(",")}) == 1


@pytest.mark.parametrize(
    ("settings", "said"),
    [("choices = 1", "from 2 to 8"), ("choices = true", "choices"), ("parts.best.choices = 4", "only a number")],
)
def test_a_setting_that_cannot_be_met_is_refused(tmp_path, settings, said):
    with pytest.raises(InputError, match=said):
        source(tmp_path, f'family = "split-table"\n{settings}').issue()


def test_no_option_for_a_share_is_above_one(tmp_path):
    counts = "tp = 66\nfn = 34\nfp = {}\ntn = 500"
    for false_alarms in range(1, 30):
        text = f'family = "classifier-scores"\nask = ["recall"]\nchoices = 6\n[data]\n{counts.format(false_alarms)}'
        (part,) = source(tmp_path, text).issue().parts
        assert all(0 <= float(value) <= 1 for value in part.spec["values"])
