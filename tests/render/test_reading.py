"""A sheet reads as one author's: its sentences run together, and nothing is printed twice."""

import pytest

from autograder.bank import load_problem
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Figure, Node, Plot
from autograder.render.prose import run_together, with_conventions
from autograder.render.views import show_problem
from tests.families.variants import problem

DATA = Table(("a",), (("1",),))


def working(solved):
    return [step for part in show_problem(solved, solution=True).parts for step in part.working]


def blocks(solved, sort):
    shown = [*(block for step in working(solved) for block in step.blocks), *solved.explanation]
    return [block for block in shown if isinstance(block, sort)]


def test_the_scene_the_task_and_the_conventions_are_one_paragraph_before_the_data():
    statement = run_together(["A scene.", "A task in $x$.", DATA])
    assert with_conventions(statement, ["One rule.", "Two."]) == ("A scene. A task in $x$. One rule. Two.", DATA)


@pytest.mark.parametrize(
    "first",
    [
        "One.\n\nTwo.",
        "- An item.",
        "# A heading.",
        "As follows:",
        "So $$x = 1$$ holds.",
        "Take *a.",
        "Long. " * 99 + "End.",
    ],
)
def test_an_authors_layout_and_signs_are_left_alone(first):
    assert run_together([first, "Then b* is next."]) == (first, "Then b* is next.")


@pytest.mark.parametrize("statement", [("The data is:", DATA), ("A scene.", DATA, "Let $z$ be its sum.")])
def test_conventions_never_come_before_words_that_they_may_rest_on(statement):
    assert with_conventions(statement, ["Round $z$."]) == (*statement, "Round $z$.")


def test_the_margin_that_is_asked_is_the_given_separators():
    # The best separator, (1, 0), has margin 2. The given one has margin 2/√2.
    solved = problem("mistake-bound", data={"x": [[2, 0], [-2, 0]], "y": [1, -1], "w": [1, 1]})
    (part,) = [part for part in show_problem(solved, solution=True).parts if part.id == "margin"]
    assert "1.414" in part.answer and "of the separator" in part.prompt and "dataset" not in part.prompt + part.why


def test_a_row_is_not_worked_just_above_a_table_that_shows_the_same():
    data = {"x": [2, 3, 5, 7], "y": [12, 5, 7, 4], "query": [4.5], "k": [1]}
    steps = working(problem("knn-regress", data=data, ask=["predict.1"]))
    assert [step.symbol for step in steps if step.stages] == [r"\hat{y}_{1}"]
    assert not any("the rest" in step.text for step in steps) and any("N_{1} = " in step.text for step in steps)


@pytest.mark.parametrize(("criterion", "ask"), [("gain", "gain.*"), ("gini", "gini.*")])
def test_the_branches_of_all_attributes_share_a_table(criterion, ask):
    solved = problem("split-table", ask=[ask], conventions={"criterion": criterion})
    branches, scores = blocks(solved, Table)
    columns = list(zip(*solved.data["rows"], strict=True))[:-1]
    assert (len(branches.rows), len(scores.rows)) == (sum(len(set(each)) for each in columns), len(columns))


def test_a_tree_alone_is_answered_by_its_scores_and_its_picture():
    (step,) = working(problem("id3-tree", ask=["tree"]))
    assert step.is_pictured and [type(block) for block in step.blocks] == [Table, Figure]


def test_pictures_that_belong_together_are_side_by_side_and_printed_once():
    curves, regions = (load_problem(name).issue(0) for name in ("knn-regress-drawn", "tree-regions-drawn"))
    svm = problem("svm-alphas", ask=["w", "draw.boundary", "draw.margins"])
    for solved, panels in ((curves, [Plot, Plot]), (regions, [Plot, Node]), (svm, [Plot])):
        assert [list(map(type, figure.panels)) for figure in blocks(solved, Figure)] == [panels]
    first, second = (part for part in show_problem(curves, solution=False).parts if part.drawn)
    assert first.kept and [plot.title for plot in second.plot[0].panels] == ["$k = 1$", "$k = 2$"]


@pytest.mark.parametrize("family", ["knn-cv", "knn-regress"])
def test_a_sketch_on_the_plot_has_no_box(family):
    parts = show_problem(problem(family, ask=["sketch.*"]), solution=False).parts
    assert parts and all(part.drawn and not part.plot for part in parts)
