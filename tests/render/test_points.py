from dataclasses import replace

import pytest

from autograder.bank import load_assignment, load_problem
from autograder.course import sample_class, starter
from autograder.problem.model import Sheet
from autograder.render import handout
from autograder.render.pages import Addressee, Renderer


@pytest.mark.parametrize("text", [starter.ASSIGNMENT, sample_class.ASSIGNMENT], ids=["starter", "demo"])
def test_our_own_assignments_have_tidy_points(tmp_path, text):
    (tmp_path / "a.toml").write_text(text, encoding="utf-8")
    sheet = load_assignment(tmp_path / "a.toml").issue("secret", "student", "V", set())
    assert all(map(handout.has_tidy_points, sheet.problems))


@pytest.mark.parametrize("solution", [False, True])
def test_only_tidy_points_are_printed(solution):
    problem = load_problem("logistic").issue()
    for divisor, text, is_printed in ((4, "0.25", True), (9, "0.11", False)):
        steps = tuple(replace(step, points=step.points / divisor) for step in problem.steps)
        sheet = Sheet("Title", "V", (replace(problem, steps=steps),))
        assert (f"[{text}]" in Renderer().html(sheet, Addressee(), solution=solution)) == is_printed
        assert (f"}}{{{text}}}" in Renderer().latex(sheet, Addressee(), solution=solution)) == is_printed


def test_latex_and_html_share_one_working(monkeypatch):
    calls, original = [], handout.worked_steps
    monkeypatch.setattr(handout, "worked_steps", lambda problem: calls.append(problem) or original(problem))
    sheet, renderer = Sheet("Title", "V", (load_problem("logistic").issue(),)), Renderer()
    for solution in (False, True):
        renderer.latex(sheet, Addressee(), solution=solution)
        renderer.html(sheet, Addressee(), solution=solution)
    assert len(calls) == 1
