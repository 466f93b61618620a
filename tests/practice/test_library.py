import re
from collections import defaultdict
from itertools import groupby

import pytest

from autograder.bank.source import list_bank
from autograder.core.marking.marker import mark_problem
from autograder.core.problem.figure import Line, Plot, Points, Region
from autograder.practice.attempt import mark_practice
from autograder.practice.hints import _LAST_RESORT, hint
from autograder.practice.library import Library
from autograder.practice.sketch import sketch
from autograder.solver.working import worked_steps
from tests.families.variants import variants

LIBRARY = Library()
ENTRIES = [entry for topic in LIBRARY.topics for entry in topic.entries]


def test_every_entry_is_in_one_topic_that_can_be_drawn_again():
    assert sorted(entry.name for entry in ENTRIES) == sorted(entry.name for entry in list_bank())
    assert all(topic.after(entry).random for topic in LIBRARY.topics for entry in topic.entries)


def test_the_subjects_and_topics_are_in_the_order_of_a_course():
    subjects = [subject for subject, _ in groupby(topic.subject for topic in LIBRARY.topics)]
    assert subjects[:2] == ["Decision trees", "Nearest neighbours"] and subjects[-1] == "The whole course"
    assert len(set(subjects)) == len(subjects) and "More" not in subjects
    trees = [topic.id for topic in LIBRARY.topics if topic.subject == "Decision trees"]
    assert trees == [
        "split-table",
        "split-counts",
        "id3-tree",
        "threshold-split",
        "tree-matching",
        "tree-regions",
        "concept-trees",
    ]


def test_the_cache_keeps_the_variants_used_last():
    library = Library(size=2)
    first = library.variant("logistic", 1)
    for seed in (2, 1, 3):
        library.variant("logistic", seed)
    assert library.cached("logistic", 1) is first
    assert library.cached("logistic", 2) is None
    assert library.variant("ucla-logistic", 5) is library.variant("ucla-logistic", 6)


@pytest.mark.parametrize("name", [entry.name for entry in ENTRIES])
def test_a_hint_has_words_of_its_own_and_does_not_depend_on_the_result(name):
    words = defaultdict(set)
    for problem in variants(name, 4):
        answers = {worked.step.id: worked.answer for worked in worked_steps(problem)}
        for part in problem.parts:
            given = hint(problem, part)
            assert given.why not in ("", _LAST_RESORT), part.id
            assert not given.formula.endswith(f"= {answers[part.id]}") or part.kind == "line", part.id
            words[part.id].add(re.sub(r"(?<=[_{])\d", "", given.why))
    # Which parameter or row a part is about may vary, but nothing else.
    assert {name: each for name, each in words.items() if len(each) > 1} == {}


def test_an_early_slip_is_carried_forward_and_not_suspected_of_copying():
    problem, answers = LIBRARY.variant("cmu-mistake-bound", 0).problem, {"radius": "30", "margin": "3", "bound": "100"}
    assert mark_problem(problem, answers).parts[-1].status == "incorrect"
    bound = mark_practice(problem, answers).parts[-1]
    assert bound.status == "follow_through"
    assert bound.score == bound.max_score
    assert bound.feedback == "Right method: this follows from what you gave for 1a and 1c."


def test_a_sketch_puts_each_mark_in_its_place():
    marks = (Points(((0, 2),), legend="yes"), Line(1, 0, -1), Region(((1, -1), (3, -1), (3, 3), (1, 3))))
    picture, key = sketch(Plot((0, 2), (0, 2), marks))
    assert picture[1] == "    2 +o" + " " * 21 + "*" + ":" * 22
    assert picture[-1].split() == ["0", "1", "2"]
    assert picture[-1].index("1") == picture[1].index("*")
    assert [" ".join(line.split()) for line in key] == ["o yes: (0, 2)", "* a line through (1, 0)", ": shaded"]


@pytest.mark.parametrize(
    ("name", "part", "row", "column"),
    [
        ("ucla-weather", "gain.Outlook", "Outlook", "Gain"),
        ("ucla-weather", "entropy.Outlook.sunny", "sunny", "Entropy"),
        ("perceptron-trace", "b.2", "2", "Bias $b$"),
        ("knn-classify", "distance.3", "3", "$d_i$"),
        ("knn-cv", "error.3.2", "2", "Error"),
    ],
)
def test_a_family_puts_a_run_of_like_parts_in_a_table(name, part, row, column):
    cell = LIBRARY.variant(name, 0).problem.cells[part]
    assert (cell.row, cell.column) == (row, column)


def test_one_row_is_no_table():
    problem = LIBRARY.variant("gradient-step", 0).problem
    assert any(part.cell for part in problem.parts) and not problem.cells
