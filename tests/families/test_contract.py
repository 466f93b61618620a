"""What every family owes, over many seeds. CONTRACT_SEEDS runs more of them."""

import json
import os

import numpy as np
import pytest
import tomllib

from autograder.bank.catalogue import family_names
from autograder.bank.source import source_of
from autograder.core.formula.values import numbers_in
from autograder.core.kinds import KINDS
from autograder.core.marking.key import key_answers, solution_json
from autograder.core.marking.marker import mark_problem
from autograder.core.marking.simulate import careful_answers, mistaken_answers
from autograder.core.problem.frozen import problem_from_json, problem_to_json
from autograder.solver.working import worked_steps
from tests.families.variants import NAMES, oracle_of, source, variants

SEEDS = int(os.environ.get("CONTRACT_SEEDS", 10))


def each_of(names):
    """A problem's tests share a process, so that its variants are issued once."""
    return pytest.mark.parametrize("name", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in names])


every_problem = each_of(NAMES)


def lost(problem, answers):
    return [part for part in mark_problem(problem, answers).parts if part.status not in ("correct", "manual")]


@every_problem
def test_an_independent_oracle_agrees(name):
    for problem in variants(name, SEEDS):
        oracle = oracle_of(problem.family)
        solved = json.loads(json.dumps(solution_json(problem, 0)))
        expected = oracle.expected(solved["data"], solved["conventions"])
        precision = getattr(oracle, "PRECISION", 1e-8)
        for part in solved["parts"]:
            if part["kind"] == "manual":
                continue
            got, wanted, where = part["value"], expected[part["id"]], (part["id"], solved["data"])
            if callable(wanted):
                assert wanted(got), (got, *where)
            elif isinstance(got, str) or part["kind"] == "set":
                assert got == wanted, where
            else:
                assert np.shape(got) == np.shape(wanted), where
                assert np.allclose(got, wanted, rtol=precision, atol=precision), (got, wanted, *where)


@every_problem
def test_the_key_its_exact_form_and_a_student_who_rounds_every_step_earn_full_marks(name):
    for problem in variants(name, SEEDS):
        exact = {part["id"]: part["exact"] or "" for part in solution_json(problem, 0)["parts"]}
        for answers in (key_answers(problem), exact, careful_answers(problem)):
            assert not lost(problem, answers), problem.data


@every_problem
def test_a_named_mistake_is_recognised_and_carried_forward(name):
    for problem in variants(name, SEEDS):
        for mistake in problem.feedback:
            faulty = lost(problem, mistaken_answers(problem, mistake))
            for part in faulty:
                carried = part.status == "follow_through" and part.score == part.max_score
                assert carried or (part.mistake and part.feedback), (mistake, part, problem.data)


@pytest.mark.parametrize("family", family_names())
def test_a_family_names_at_least_three_mistakes_by_their_own_ids(family):
    recognised = set()
    for name in NAMES:
        if source(name).recipe.name == family and len(recognised) < 3:
            for problem in variants(name, 3):
                for mistake in problem.feedback:
                    recognised |= {mistake} & {
                        part.mistake for part in lost(problem, mistaken_answers(problem, mistake))
                    }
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


@each_of([name for name in NAMES if source(name).random])
def test_drawn_variants_are_clean_and_fit_for_a_calculator(name):
    problems = variants(name, SEEDS)
    assert source(name).issue(0) == problems[0]
    for problem in problems:
        assert not problem.warnings
        for part, answer in key_answers(problem).items():
            step = next(step for step in problem.parts if step.id == part)
            for number in numbers_in(KINDS[step.kind].read(answer, step).value):
                assert number == 0 or 0.005 <= abs(number) < 100_000, (part, problem.data)
