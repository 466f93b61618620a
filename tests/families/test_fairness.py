"""Marks are fair to students who know nothing of the marker. FAIRNESS_SEEDS seats more of them."""

import ast
import os
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import pytest

from autograder.bank import list_bank
from autograder.bank.fairness import fairness
from autograder.bank.source import source_of
from autograder.core.marking.key import key_answers
from tests.families import classroom, oracles
from tests.families.classroom import CALCULATIONS, DRAWN, MOST_WITHOUT_WORK, Desk, desk_of
from tests.families.variants import variants

SEEDS = int(os.environ.get("FAIRNESS_SEEDS", 1))


# With so few small numbers, two slips can leave a sheet that nothing tells from one without work.
TOO_SMALL = pytest.mark.xfail(reason="the sheet shows no other work", strict=True)


def each_of(names, too_small=()):
    marks = {name: [TOO_SMALL] * (name in too_small) for name in names}
    return pytest.mark.parametrize("name", [pytest.param(name, marks=marks[name]) for name in names])


def faults(check, name, seeds=SEEDS):
    cases = [case for seed in range(seeds) for case in check(desk_of(name, seed))]
    assert cases
    return list(filter(None, cases))


@each_of(CALCULATIONS)
def test_a_careful_student_gets_everything(name):
    assert not faults(classroom.unfair_to_the_careful, name, 3 * SEEDS)


@each_of(CALCULATIONS)
def test_one_slip_costs_its_own_part_and_no_other(name):
    assert not faults(classroom.unfair_to_one_slip, name)


@each_of(CALCULATIONS, too_small=("cmu-knn-cv", "cmu-perceptron"))
def test_two_slips_cost_only_their_own_parts(name):
    assert not faults(classroom.unfair_to_two_slips, name)


def test_a_slip_is_traced_to_whichever_valid_way_the_student_took():
    desk = Desk(source_of({"family": "svm-alphas", "ask": ["draw.*", "w", "b", "margin"]}, "short").issue(0), 0)
    student = desk.student(slips=[("draw.support", "row"), ("b", "digit")])
    assert {part.id for part in desk.marks(student) if part.score < part.max_score} == {"draw.support", "b"}


@each_of(CALCULATIONS)
def test_a_misconception_is_charged_once_and_named(name):
    assert not faults(classroom.unfair_to_a_misconception, name)


@pytest.mark.parametrize("seed", [1, 2, 6, 18])
def test_a_misconception_is_followed_through_the_perceptrons_visits_that_have_no_boxes(seed):
    assert not any(classroom.unfair_to_a_misconception(desk_of("perceptron-trace", seed)))


def test_each_of_three_classes_is_often_a_leafs():
    keys = [key_answers(each) for each in variants("threshold-split-misclassification", 20)]
    middle = {"patchy", "steady", "weak", "prompt", "market", "golden"}
    assert sum(bool(middle & {key["left"], key["right"]}) for key in keys) >= 8


@each_of(CALCULATIONS)
def test_the_student_can_hold_every_misconception_that_the_sheet_names(name):
    desk = desk_of(name, 0)
    assert set(desk.problem.feedback) <= desk.careful.considered


@each_of(DRAWN)
def test_a_sheet_without_work_earns_little(name):
    earned = classroom.idle_shares(name, 100 * SEEDS, until_clear=True)
    assert earned.keys() == MOST_WITHOUT_WORK.keys()
    assert not {sort: share for sort, share in earned.items() if share > MOST_WITHOUT_WORK[sort]}


@each_of([entry.name for entry in list_bank() if entry.random and entry.name not in CALCULATIONS])
def test_questions_with_nothing_to_calculate_are_not_passed_by_copying(name):
    earned = fairness(variants(name, 30))
    assert earned.blank == 0
    assert earned.zeros <= 0.20
    assert earned.neighbour <= 0.35
    assert earned.slips_contained >= 0.95


@pytest.mark.parametrize(
    ("setting", "check"),
    [
        ("follow_through", classroom.unfair_to_one_slip),
        ("follow_through", classroom.unfair_to_two_slips),
        ("repeated_mistake", classroom.unfair_to_a_misconception),
    ],
)
def test_the_students_notice_a_harsh_marker(setting, check):
    assert any(check(Desk(replace(desk_of("split-table", 0).problem, **{setting: Fraction(0)}), 0)))


def test_no_oracle_imports_the_product():
    for path in Path(oracles.__file__).parent.glob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
        names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
        assert all(name.startswith("tests.families.oracles") for name in names if name.startswith(("auto", "tests")))
