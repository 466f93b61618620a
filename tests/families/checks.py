"""Hold a solved problem to its family's oracle, and to the marker."""

import json

import numpy as np

from autograder.core.marking.key import solution_json
from autograder.core.marking.marker import mark_problem
from tests.families.variants import oracle_of


def lost(problem, answers):
    return [part for part in mark_problem(problem, answers).parts if part.status not in ("correct", "manual")]


def once_for_each_problem(work):
    kept = {}  # problems are not hashable; each is held here, so that no other takes its id

    def remembered(problem):
        if id(problem) not in kept:
            kept[id(problem)] = problem, work(problem)
        return kept[id(problem)][1]

    return remembered


@once_for_each_problem
def solution(problem):
    return json.dumps(solution_json(problem, 0))


@once_for_each_problem
def expected_by_oracle(problem):
    solved = json.loads(solution(problem))
    return oracle_of(problem.family).expected(solved["data"], solved["conventions"])


def agrees(got, wanted, kind, rtol, atol):
    if callable(wanted):
        return wanted(got)
    if isinstance(got, str) or kind == "set":
        return got == wanted
    return np.shape(got) == np.shape(wanted) and np.allclose(got, wanted, rtol=rtol, atol=atol)


def assert_the_oracle_agrees(problem, rtol, atol):
    expected = expected_by_oracle(problem)
    for part in json.loads(solution(problem))["parts"]:
        assert agrees(part["value"], expected[part["id"]], part["kind"], rtol, atol), (part, problem.data)
