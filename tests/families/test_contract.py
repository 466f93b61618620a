"""What every family owes, over many seeds. CONTRACT_SEEDS runs more of them."""

import json
import os
from dataclasses import replace
from fractions import Fraction
from types import SimpleNamespace

import pytest
import tomllib

from autograder.bank.catalogue import family_names
from autograder.bank.source import source_of
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.values import Gap, numbers_in, single
from autograder.core.kinds import KINDS
from autograder.core.marking.carry import Carry
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.core.marking.simulate import careful_answers, mistaken_answers
from autograder.core.problem.frozen import problem_from_json, problem_to_json
from autograder.core.problem.model import upstream
from autograder.solver.working import worked_steps
from tests.families.checks import agrees, expected_by_oracle, lost, solution
from tests.families.variants import NAMES, oracle_of, source, variant, variants

SEEDS = int(os.environ.get("CONTRACT_SEEDS", 10))


every_problem = pytest.mark.parametrize("name", NAMES)


@every_problem
def test_an_independent_oracle_agrees(name):
    for problem in variants(name, SEEDS):
        expected = expected_by_oracle(problem)
        precision = getattr(oracle_of(problem.family), "PRECISION", 1e-8)
        for part in json.loads(solution(problem))["parts"]:
            if part["kind"] != "manual":
                got, wanted = part["value"], expected[part["id"]]
                assert agrees(got, wanted, part["kind"], precision, precision), (part["id"], got, wanted, problem.data)


@every_problem
def test_the_key_its_exact_form_and_a_student_who_rounds_every_step_earn_full_marks(name):
    for problem in variants(name, SEEDS):
        exact = {part["id"]: part["exact"] or "" for part in json.loads(solution(problem))["parts"]}
        for answers in (key_answers(problem), exact, careful_answers(problem)):
            assert not lost(problem, answers), problem.data


def is_wrong(value, step, wanted):
    """Whether a value is wrong by more than a rounding. The marker has no say in this."""
    gaps = [key for key in map(evaluate, step.key) if isinstance(key, Gap)]  # an oracle gives only their middles
    if gaps:
        return not any(gap.low <= value < gap.high for gap in gaps)
    got = json.loads(json.dumps(KINDS[step.kind].to_json(value, step)))
    wanted = getattr(wanted, "by_eye", wanted)  # a drawing is wrong only where that can be seen
    return not agrees(got, wanted, step.kind, rtol=0.002, atol=0.006)


def changed_by(mistake, values, steps, expected):
    """The parts that a mistake makes wrong, unless it passes for a rounding wherever it was made."""
    wrong = {name: is_wrong(value, steps[name], expected[name]) for name, value in values.items()}
    for name in filter(wrong.get, values):
        made = [step.id for step in (steps[name], *upstream(steps, [steps[name]])) if mistake in step.mistakes]
        if any(wrong.get(each, True) for each in made):
            yield name


def would_give(mistake, part, values, steps):
    """Whether a mistake leads from the student's earlier values to the answer that they typed."""
    step, kind = steps[part.id], KINDS[steps[part.id].kind]
    reading = kind.read(part.typed, step)
    return any(
        kind.compare(reading, each, step).right for each in Carry(steps, values, mistakes=[mistake]).values(step)
    )


def check_mistakes(problem):
    expected, steps = expected_by_oracle(problem), {step.id: step for step in problem.steps}
    for mistake in problem.feedback:
        answers, carry = mistaken_answers(problem, mistake), Carry(steps, {}, mistakes=[mistake])
        faulty, where = {part.id: part for part in lost(problem, answers)}, (mistake, answers, problem.data)
        for part in faulty.values():
            carried = part.status == "follow_through" and part.score == part.max_score
            assert carried or (part.mistake and part.feedback), ("unexplained", part.id, *where)
        values = {name: single(found[0]) for name in answers if (found := carry.values(steps[name]))}
        changed = list(changed_by(mistake, values, steps, expected))
        for name in changed:
            assert name in faulty, ("marked correct", name, *where)
        if changed:
            charged = [part for part in faulty.values() if part.mistake and part.score < part.max_score]
            assert charged, ("costs nothing", changed, *where)
            # Where another mistake gives the very same answer, either may be named.
            fitting = (
                each for each in charged if each.mistake == mistake or would_give(each.mistake, each, values, steps)
            )
            assert any(problem.feedback[each.mistake] in each.feedback for each in fitting), ("not told", *where)


@every_problem
def test_a_named_mistake_costs_marks_is_explained_and_is_carried_forward(name):
    for problem in variants(name, SEEDS):
        check_mistakes(problem)


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ({"status": "correct", "mistake": None}, "marked correct"),
        ({"score": Fraction(9)}, "costs nothing"),
        ({"mistake": None}, "unexplained"),
        ({"feedback": "Try again."}, "not told"),
    ],
)
def test_the_contract_fails_for_a_marker_that_lets_a_mistake_pass(monkeypatch, fault, complaint):
    marker = mark_problem

    def lenient(*arguments):
        parts = marker(*arguments).parts
        return SimpleNamespace(parts=[replace(part, **fault) if part.mistake else part for part in parts])

    problem = variants("gradient-step", 1)[0]
    check_mistakes(problem)
    monkeypatch.setattr("tests.families.checks.mark_problem", lenient)
    with pytest.raises(AssertionError, match=complaint):
        check_mistakes(problem)


@pytest.mark.parametrize("family", family_names())
def test_a_family_names_at_least_three_mistakes_by_their_own_ids(family):
    recognised = set()
    names = [name for name in NAMES if source(name).recipe.name == family]
    for problem in (variant(name, seed) for name in names for seed in range(3)):
        for mistake in problem.feedback.keys() - recognised:
            recognised |= {mistake} & {part.mistake for part in lost(problem, mistaken_answers(problem, mistake))}
        if len(recognised) >= 3:
            break
    assert len(recognised) >= 3


@every_problem
def test_the_frozen_form_and_the_generated_file_read_back_the_same(name):
    for problem in variants(name, SEEDS):
        assert problem_from_json(json.loads(json.dumps(problem_to_json(problem), allow_nan=False))) == problem
    problem = variants(name, SEEDS)[0]
    assert source_of(tomllib.loads(source(name).problem_file(problem)), name).issue() == problem


@every_problem
def test_every_part_has_a_prompt_and_a_worked_solution(name):
    for problem in variants(name, SEEDS):
        worked = {each.step.id: each for each in worked_steps(problem)}
        for part in problem.parts:
            assert part.prompt
            assert part.kind == "manual" or (worked[part.id].lines and worked[part.id].answer)


@every_problem
def test_every_part_is_worth_whole_or_half_points(name):
    assert {part.points % Fraction(1, 2) for problem in variants(name, SEEDS) for part in problem.parts} == {0}


@pytest.mark.parametrize("name", [name for name in NAMES if source(name).random])
def test_drawn_variants_are_clean_and_fit_for_a_calculator(name):
    problems = variants(name, SEEDS)
    assert source(name).issue(0) == problems[0]
    for problem in problems:
        assert not problem.warnings
        for part, answer in key_answers(problem).items():
            step = next(step for step in problem.parts if step.id == part)
            for number in numbers_in(KINDS[step.kind].read(answer, step).value):
                assert number == 0 or 0.005 <= abs(number) < 100_000, (part, problem.data)
