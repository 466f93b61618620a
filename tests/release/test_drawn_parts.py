"""A release whose parts are drawn, from the sheet to the report."""

import pytest

from autograder.exports.gradescope.bundle import Settings, write_bundle
from autograder.render.views import show_problem
from tests.exports.gradescope.site import Site
from tests.families.variants import problem, variants
from tests.release.homework import FIRST, SECOND
from tests.release.records.course import Course

ENTRIES = {"logistic-drawn": 5, "svm-solve-drawn": 7, "tree-regions-drawn": 9, "knn-regress-drawn": 7}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("drawn"), size=2)
    problems = "".join(f'[[problems]]\nuse = "{name}"\npoints = {points}\n' for name, points in ENTRIES.items())
    course.write("assignment.toml", f'title = "Drawings"\n{problems}')
    course.build()
    return course


def test_gradescopes_bare_python_marks_drawings(course, tmp_path):
    write_bundle(course.release, tmp_path / "autograder.zip", Settings())
    assert Site(tmp_path / "autograder.zip", tmp_path / "site").submit(course.key(FIRST), FIRST)["score"] == 28


def test_feedback_shows_the_drawing_without_the_key_and_a_regrade_can_accept_it(course, tmp_path):
    course.grade(course.write("first.txt", course.key(FIRST)))
    course.hand_in(SECOND, "1e: x1 = 0\n2e: x1 = 1; x2 = 1\n4c: 0 everywhere\n")
    assert course.page(SECOND).count("Your drawing: ") == 3
    assert "stroke-dasharray" not in course.page(SECOND)
    assert [float(score) for score in course.scores()] == [28, 0]
    course.run("report", "-o", tmp_path / "report.html")
    assert "Draw the two margin lines" in (tmp_path / "report.html").read_text(encoding="utf-8")
    course.change("regrade", "1e", "--accept", "x1 = 0")
    assert [float(score) for score in course.scores()] == [28, 1]


def test_paper_prints_a_shared_plot_once_and_its_solution_draws_every_key_on_it():
    svm = variants("svm-solve-drawn", 1)[0]
    drawn = [part for part in show_problem(svm, solution=False).parts if part.drawn]
    assert [len(part.plot) for part in drawn] == [1, 0, 0]
    assert "the plot in 1a" in drawn[1].note
    blocks = [
        block for part in show_problem(svm, solution=True).parts for step in part.working for block in step.blocks
    ]
    (figure,) = [block for block in blocks if hasattr(block, "panels")]
    assert {"support vector", "boundary", "margin"} <= {mark.legend for mark in figure.panels[0].marks}


def test_paper_points_to_the_statements_plot_even_in_the_instructors_symbols():
    tree = problem("tree-regions", ask=["draw.regions"], symbols={"features": "u"})
    (part,) = show_problem(tree, solution=False).parts
    assert (part.plot, part.note) == ((), "Use the given plot.")
    assert "u1" in part.form and tree.parts[0].spec["plot"]["x_label"] == "$u_{1}$"
