from autograder.bank import load_problem
from autograder.core.formula.tex import BREAK
from autograder.solver.working import worked_steps


def working(name, step):
    (worked,) = (each for each in worked_steps(load_problem(name).issue()) if each.step.id == step)
    return [(line.relation, line.tex.replace(BREAK, "")) for line in worked.lines]


def test_a_step_shows_its_formula_its_numbers_and_its_result():
    assert working("ucla-weather", "gain.Outlook") == [
        ("=", r"H(S) - H(S \mid \text{Outlook})"),
        (r"\approx", "0.9403 - 0.6935"),
        (r"\approx", "0.247"),
    ]


def test_a_root_is_shown_exactly_before_it_is_rounded():
    assert working("ucla-svm-mapped", "margin")[-2:] == [("=", r"\sqrt{2}"), (r"\approx", "1.414")]


def test_negative_numbers_are_bracketed_where_a_sign_would_be_misread():
    assert ("=", r"[4 - (-2),\ 4 - 2]") in working("ucla-svm-mapped", "mapped.2")
    assert "(-11)^{2}" in working("cmu-gradient-step", "loss.0")[1][1]
