import re
from dataclasses import replace
from fractions import Fraction

import pytest

from autograder.bank import load_assignment, load_problem
from autograder.core.problem.model import Sheet
from autograder.release.samples import sample_class, starter
from autograder.render import views
from autograder.render.pages import Addressee, Renderer
from tests.render.samples import sheet_of, step


@pytest.mark.parametrize("text", [starter.ASSIGNMENT, sample_class.ASSIGNMENT], ids=["starter", "demo"])
def test_our_own_assignments_have_tidy_points(tmp_path, text):
    (tmp_path / "a.toml").write_text(text, encoding="utf-8")
    sheet = load_assignment(tmp_path / "a.toml").issue("secret", "student", "V", set())
    assert all(map(views.has_tidy_points, sheet.problems))


@pytest.mark.parametrize("solution", [False, True])
def test_only_tidy_points_are_printed(solution):
    problem = weighted((1, 1)).problems[0]
    for divisor, text, is_printed in ((4, "0.25", True), (9, "0.11", False)):
        steps = tuple(replace(step, points=step.points / divisor) for step in problem.steps)
        sheet = Sheet("Title", "V", (replace(problem, steps=steps),))
        assert (f"[{text}]" in Renderer().html(sheet, Addressee(), solution=solution)) == is_printed
        assert (f"}}{{{text}}}" in Renderer().latex(sheet, Addressee(), solution=solution)) == is_printed


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (("1/2", "3/2"), ["1", "3", "0.5", "1.5"]),
        (("1/3", "2/3"), []),
    ],
)
@pytest.mark.parametrize("solution", [False, True])
def test_a_whole_sheet_shows_the_points_of_its_parts_or_none_of_them(second, expected, solution):
    sheet = weighted((1, 3), second)
    assert re.findall(r'class="worth".*?\[(.*?)\]', Renderer().html(sheet, Addressee(), solution=solution)) == expected
    source = Renderer().latex(sheet, Addressee(), solution=solution)
    assert all(f"}}{{{worth}}}" in source for worth in expected) and "\\%" not in source


def test_equal_parts_with_untidy_points_show_nothing_anywhere():
    assert 'class="worth"' not in Renderer().html(weighted((1, 1), ("1/3", "1/3")), Addressee())


def weighted(*problems):
    def parts(points):
        return tuple(replace(step(f"p{index}"), points=Fraction(each)) for index, each in enumerate(points))

    return Sheet("Title", "V", tuple(sheet_of(steps=parts(points)).problems[0] for points in problems))


def test_latex_and_html_share_one_working(monkeypatch):
    calls, original = [], views.worked_steps
    monkeypatch.setattr(views, "worked_steps", lambda problem: calls.append(problem) or original(problem))
    sheet, renderer = Sheet("Title", "V", (load_problem("logistic").issue(),)), Renderer()
    for solution in (False, True):
        renderer.latex(sheet, Addressee(), solution=solution)
        renderer.html(sheet, Addressee(), solution=solution)
    assert len(calls) == 1
