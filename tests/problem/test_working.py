import pytest

from autograder import authoring as f
from autograder.bank import load_problem
from autograder.core.formula.tex import BREAK
from autograder.practice.hints import hint
from autograder.render.text.plain import plain_maths
from autograder.solver.working import worked_steps
from tests.formula.own_family import issued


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


W, X, B = f.given([[1, -2], [3, 1]], "W"), f.given([2, -1], r"\mathbf{x}"), f.given([1, -9], "b")


def worked(formula, **settings):
    (only,) = worked_steps(issued(lambda work: work.step("a", formula, symbol="a", prompt="Find it.", **settings)))
    return only


def read(formula, **settings):
    return " ".join(plain_maths(f"{line.relation} {line.tex}") for line in worked(formula, **settings).lines)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (W @ X, "= W x = [1, −2; 3, 1] [2; −1] = [1·2 − 2·(−1); 3·2 + 1·(−1)] = [4; 5]"),
        (X @ W, "= xᵀ W = [2, −1] [1, −2; 3, 1] = [2·1 − 1·3, 2·(−2) − 1·1] = [−1, −5]"),
        (f.relu(W @ X + B), "= ReLU(W x + b) = ReLU([1, −2; 3, 1] [2; −1] + [1; −9]) = ReLU([5; −4]) = [5; 0]"),
        (f.softmax(X), "= softmax(x) = softmax([2, −1]) = 1/(e² + e⁻¹)·[e², e⁻¹] ≈ [0.953, 0.0474]"),
        (f.sigmoid(X[0]), "= σ(x₁) = σ(2) = 1/(1 + e⁻²) ≈ 0.881"),
        (f.total(X**2), "= ∑ᵢxᵢ² = 2² + (−1)² = 4 + 1 = 5"),
        (f.item(X, 1) + W[1, 0], "= x₂ + W_(2, 1) = −1 + 3 = 2"),
        (f.total([X[0] > 0, X[1] > 0]), "= 1[x₁ > 0] + 1[x₂ > 0] = 1[2 > 0] + 1[−1 > 0] = 1"),
        (X / 3, "= (1/3) x = 1/3·[2, −1] = [2/3, −1/3] ≈ [0.667, −0.333]"),
        (f.ratio(22, 3), "= 22/3 ≈ 7.333"),
        (f.ratio(1, 8) + f.ratio(1, 4), "= 1/8 + 1/4 = 3/8 = 0.375"),
        (f.at(f.variable("t") ** 2, {"t": -3}), "= t²|ₜ₌₋₃ = (−3)² = 9"),
        (f.when(X > 0, X, 0), "= [2, 0]"),
    ],
)
def test_formulas_read_as_in_a_textbook(formula, expected):
    assert read(formula).replace(" ", "") == expected.replace(" ", "")


def test_a_long_sum_in_brackets_is_shortened_and_never_broken():
    (line, _) = worked(f.ratio(1, 2) * f.total(range(101, 109))).lines
    assert plain_maths(line.tex).endswith("(101 + 102 + 103 + 104 + 105 + 106 + 107 + 108)")
    assert plain_maths(line.narrow).endswith("(101 + 102 + ⋯ + 108)")
    assert BREAK not in line.tex + line.narrow


def test_a_tie_for_the_best_names_each():
    why = worked(f.argmin({"near": 1, "far": 3, "close": 1}), options=["near", "far", "close"]).why
    assert why == "The smallest values tie: $1$ for near and $1$ for close, against $3$ for far."


def test_a_hint_never_has_the_value_of_what_has_no_notation():
    solved = issued(lambda work: work.step("a", X[1:], symbol="a", prompt="Find it.", hint=f.Hint("Drop one.")))
    assert hint(solved, solved.parts[0]).formula == ""


def test_blocks_need_a_step_to_go_under():
    with pytest.raises(f.AuthorError, match="no step 'b'"):
        f.Work(["*"]).explain("See here.", under="b")
