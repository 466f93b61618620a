from itertools import combinations, pairwise

import pytest
import tomllib

from autograder.bank import list_bank, load_problem
from autograder.bank.finding import BANK
from autograder.bank.source import source_of
from autograder.core.answers.format_check import describe_parts
from autograder.core.errors import InputError
from autograder.core.marking.marker import mark_problem
from autograder.core.problem.model import Sheet
from tests.families.oracles.proof_steps import always_holds, is_formula


@pytest.mark.parametrize("name", [entry.name for entry in list_bank() if entry.family == "proof-steps"])
def test_every_formula_holds_on_real_instances_and_every_false_version_fails_on_one(name):
    proof = load_problem(name).recipe.data
    formulas = [line for line in proof.lines if is_formula(line.text) or line.false]
    assert len(formulas) >= 6
    for line in formulas:
        assert always_holds(line.text, proof.statement), line.text
        assert not [each.text for each in line.false or () if always_holds(each.text, proof.statement)]


def test_the_two_bounds_may_be_interleaved_in_any_way_and_no_other_swap_is_right():
    problem = load_problem("proof-steps").issue(3)
    letter = {line["id"]: each for line, each in zip(problem.data["lines"], "ABCDEFGHIJK", strict=True)}

    def is_right(ids):
        parts = mark_problem(problem, {"order": ", ".join(letter[name] for name in ids)}).parts
        return parts[1].status == "correct"

    for places in combinations(range(9), 4):
        lower, upper = iter(["a1", "a2", "a3", "a4"]), iter(["b1", "b2", "b3", "b4", "b5"])
        ids = [next(lower if at in places else upper) for at in range(9)] + ["c1", "c2"]
        assert is_right(ids)
        for at, (first, second) in enumerate(pairwise(ids)):
            assert is_right([*ids[:at], second, first, *ids[at + 2 :]]) == ({first[0], second[0]} == {"a", "b"})


def test_what_a_student_is_given_about_the_parts_is_the_same_for_every_shuffle():
    source = load_problem("proof-steps")
    assert len({describe_parts(Sheet("Proof", "V", (source.issue(seed),))) for seed in range(5)}) == 1


def proof(first, second, **data):
    lines = [{"id": name, "text": name, "reason": "r", **own} for name, own in (("p", first), ("q", second))]
    data = {"statement": "Prove it.", "reasons": {"r": "One", "s": "Two"}, "lines": lines, **data}
    return source_of({"family": "proof-steps", "data": data}, "proof.toml")


def test_a_line_may_have_two_reasons_and_a_proof_no_false_line():
    problem = proof({"also": ["s"]}, {"needs": ["p"]}, shuffle=False).issue()
    parts = mark_problem(problem, {"order": "AB", "reason.A": "2", "reason.B": "2"}).parts
    assert [part.status for part in parts] == ["correct", "correct", "incorrect"]


@pytest.mark.parametrize(
    ("first", "second", "data", "message"),
    [
        ({"needs": ["q"]}, {"needs": ["p"]}, {}, "in a circle"),
        ({}, {"needs": ["z"]}, {}, "no line has that id"),
        ({}, {}, {}, "every order would be right"),
        ({"reason": "t"}, {"needs": ["p"]}, {}, "Add it to reasons"),
        ({"mistakes": {"r": "No."}}, {"needs": ["p"]}, {}, "as a reason and as a mistake"),
        ({}, {"needs": ["p"]}, {"false_line": "p"}, "has a false version"),
        ({"text": "q"}, {"needs": ["p"]}, {}, "there twice"),
    ],
)
def test_a_faulty_proof_is_refused(first, second, data, message):
    with pytest.raises(InputError, match=message):
        proof(first, second, **data)


@pytest.mark.parametrize(("ask", "is_listed"), [(["false", "order"], False), (["order", "reason.B"], True)])
def test_the_reasons_are_on_the_sheet_if_one_is_asked_and_otherwise_in_the_solution(ask, is_listed):
    table = tomllib.loads((BANK / "proof-normal-equations.toml").read_text(encoding="utf-8"))
    problem = source_of(table | {"ask": ask}, "proof").issue(1)
    assert ("Justification" in str(problem.statement)) == ("justify" in str(problem.statement)) == is_listed
    assert ("Justification" in str(problem.explanation)) != is_listed
