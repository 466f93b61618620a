"""The SVM and kernel families on fixed data: ties, bad data and answers that differ from the key."""

import numpy as np
import pytest
from scipy.optimize import linprog

from autograder.authoring.linalg import Overlap, widest
from autograder.core.errors import InputError
from autograder.core.formula.linear_system import inner
from autograder.core.marking.key import key_answers
from autograder.core.problem.blocks import block_from_json
from autograder.solver.working import worked_steps
from tests.families.variants import problem
from tests.marks import results

QUADRATIC = {"type": "polynomial", "degree": 2, "c": 1}
SQUARE = {"x": [[0, 0], [0, 1], [2, 0], [2, 1], [5, 5]], "y": [-1, -1, 1, 1, 1]}
SOFT = {"x": [0, 4, 3, 2, 6], "y": [-1, 1, -1, 1, 1], "alpha": ["3/8", "3/8", 1, 1, 0], "C": 1, "query": 5}
XOR = {"x": [[1, 1], [-1, -1], [-1, 1], [1, -1]], "y": [1, 1, -1, -1]}


def fixed(family, **data):
    return problem(family, ask=["*"], data=data)


def status(issued, part, text):
    return results(issued, {part: text})[part].status


@pytest.mark.parametrize("bias", [True, False])
def test_the_search_agrees_with_linear_programming_and_meets_the_kkt_conditions(bias):
    random, sorts = np.random.default_rng(1), set()
    for _ in range(150):
        count, features = random.integers(2, 10), random.integers(1, 5)
        x, y = random.integers(-2, 3, (count, features)), np.array([1, -1, *random.choice([1, -1], count - 2)])
        signed = y[:, None] * (np.column_stack([x, np.ones(count)]) if bias else x)
        feasible = linprog(np.zeros(signed.shape[1]), -signed, -np.ones(count), bounds=(None, None)).success
        best = widest(x.tolist(), y.tolist(), bias)
        sorts.add(feasible)
        assert isinstance(best, Overlap) != feasible
        if feasible:
            margins = [label * best.score(point) for point, label in zip(x.tolist(), y.tolist(), strict=True)]
            assert min(margins) == 1 and min(best.alpha) >= 0
            assert all(margin == 1 for margin, alpha in zip(margins, best.alpha, strict=True) if alpha)
            assert [inner(best.alpha, column) for column in (y[:, None] * x).T.tolist()] == best.w
            assert inner(best.alpha, y.tolist()) == 0 if bias else best.b == 0
    assert sorts == {True, False}


@pytest.mark.parametrize(
    ("part", "text", "wanted"),
    [
        ("alpha", "[0.5, 0, 0.5, 0, 0]", "correct"),
        ("alpha", "[0, 0.5, 0, 0.5, 0]", "correct"),
        ("alpha", "[1/6, 1/3, 1/6, 1/3, 0]", "correct"),
        ("alpha", "[0.167, 0.333, 0.167, 0.334, 0]", "correct"),
        ("alpha", "[0.5, 0, 0, 0.5, 0]", "incorrect"),
        ("alpha", "[0.6, -0.1, 0.6, -0.1, 0]", "incorrect"),
        ("alpha", "[0.26, 0.26, 0.26, 0.26, 0]", "incorrect"),
        ("alpha", "[0.25, 0.25, 0.25, 0.25, 0.1]", "incorrect"),
        ("alpha", "[0, 0, 0, 0, 0]", "incorrect"),
        ("alpha", "[0.5, 0.5]", "incorrect"),
        ("support", "1, 3", "correct"),
        ("support", "2, 4", "correct"),
        ("support", "1, 2, 3, 4", "correct"),
        ("support", "1, 4", "incorrect"),
        ("support", "1, 2, 3", "incorrect"),
        ("support", "1, 3, 5", "incorrect"),
        ("support", "none", "incorrect"),
    ],
)
def test_every_optimum_is_right_and_nothing_else(part, text, wanted):
    assert status(fixed("svm-solve", **SQUARE), part, text) == wanted


def test_a_point_on_the_margin_with_no_weight_may_be_listed_or_not():
    issued = fixed("svm-solve", x=[[0, 0], [2, 0], [2, 3]], y=[-1, 1, 1])
    assert [status(issued, "support", text) for text in ("1, 2", "1, 2, 3", "1, 3")] == [*["correct"] * 2, "incorrect"]


def test_a_soft_margin_takes_its_bias_from_the_free_support_vectors():
    issued = fixed("svm-alphas", **SOFT)
    key = key_answers(issued)
    assert not issued.warnings
    assert (key["b"], key["slack"], key["hinge"], key["dual"]) == ("-1", "[0, 0, 1.5, 1, 0]", "2.5", "2.625")
    assert [results(issued, {"b": text})["b"].mistake for text in ("-1.125", "-2.5")] == ["bound-bias"] * 2


def test_with_no_free_support_vector_every_bias_in_the_range_is_right():
    issued = fixed("svm-alphas", x=[0, 1], y=[-1, 1], alpha=[1, 1], C=1, query=3)
    assert "any b from -1 to 0" in issued.warnings[0]
    assert all(each.lines for each in worked_steps(issued))
    for b in (-1, -0.25, 0):
        answers = {"b": str(b), "score": str(3 + b), "slack": f"[{1 + b}, {-b}]", "hinge": "1"}
        assert {part.status for part in results(issued, answers).values()} == {"correct"}
    assert status(issued, "b", "0.1") == status(issued, "b", "-1.1") == "incorrect"


@pytest.mark.parametrize(
    ("data", "fault"),
    [
        ({**SOFT, "C": 0.5}, "alpha is above C at points 3 and 4"),
        ({**SOFT, "C": 2}, "between 0 and C off the margin line"),
        ({"x": [0, 4], "y": [-1, 1], "alpha": [1, 1], "C": 1}, "alpha is C outside the margin"),
        ({**XOR, "alpha": [0.25] * 4, "kernel": QUADRATIC}, "off the margin line"),
        ({**XOR, "alpha": [1] * 4, "kernel": {"type": "rbf", "sigma": 1}}, "off the margin line"),
    ],
)
def test_alphas_that_are_not_the_optimum_warn(data, fault):
    assert fault in fixed("svm-alphas", **data).warnings[0]


def test_rounded_alphas_under_an_rbf_kernel_do_not_warn():
    # The optimum is 1 / (1 - exp(-2))^2.
    assert not fixed("svm-alphas", **XOR, alpha=[1.338] * 4, kernel={"type": "rbf", "sigma": 1}).warnings


def test_drawings_follow_from_the_circled_points_and_the_students_own_separator():
    # By hand: w = (1, 0) and b = -2. Leaving out point 2 gives w = (0.25, 0.25), and then point 1 gives b = 0.
    data = {"x": [[3, 1], [3, -1], [6, 1], [1, 0]], "y": [1, 1, 1, -1], "alpha": [0.25, 0.25, 0, 0.5]}
    issued = problem("svm-alphas", ask=["draw.*", "w", "b"], data=data)
    right = {"draw.support": "1, 2, 4", "draw.boundary": "x1 = 2", "draw.margins": "x1 = 1; x1 = 3"}
    assert [part.status for part in results(issued, right).values()] == ["correct"] * 3
    own = {"draw.support": "1, 4", "w": "[0.25, 0.25]", "b": "0", "draw.boundary": "x1 + x2 = 0"}
    assert [part.status for part in results(issued, own).values()] == ["incorrect", *["follow_through"] * 3]
    assert results(issued, {"draw.margins": "x1 = 1.5; x1 = 2.5"})["draw.margins"].mistake == "half-as-far"


@pytest.mark.parametrize(("also", "is_empty"), [("mapped.query", False), ("mapped.2", True)])
def test_the_feature_space_is_an_empty_grid_where_its_points_would_answer_a_part(also, is_empty):
    issued = problem("svm-alphas", ask=["draw.*", also], draw={"feature_map": True})
    plots = {part.id: block_from_json(part.spec["plot"]) for part in issued.parts if "plot" in part.spec}
    shown = {name: sum(len(mark.at) for mark in plot.marks) for name, plot in plots.items()}
    assert shown["draw.boundary"] == shown["draw.margins"] == (0 if is_empty else len(issued.data["x"]))
    assert shown["draw.support"] >= len(issued.data["x"])


@pytest.mark.parametrize(
    ("data", "drawn"),
    [
        ({**XOR, "alpha": [0.125] * 4, "kernel": QUADRATIC}, ["support"]),
        ({"x": [[0, 0], [1, 0]], "y": [-1, 1], "alpha": [1, 1], "C": 1}, ["support", "boundary", "margins"]),
        (
            {"x": [0, 1], "y": [-1, 1], "alpha": [1, 1], "feature_map": {"map": ["x1", "x1^2"]}},
            ["support", "boundary", "margins"],
        ),
    ],
)
def test_only_what_lies_in_a_plane_is_drawn_and_a_star_alone_draws_nothing(data, drawn):
    issued = problem("svm-alphas", ask=["b", "margin", "draw.*"], data=data)
    assert [part.id.removeprefix("draw.") for part in issued.parts if "plot" in part.spec] == drawn
    assert {part.status for part in results(issued, key_answers(issued)).values()} == {"correct"}
    assert not any("plot" in part.spec for part in fixed("svm-alphas", **data).parts)


def test_points_on_a_line_have_no_drawing():
    with pytest.raises(InputError, match="no part matches 'draw"):
        problem("svm-alphas", ask=["draw.*"], data=SOFT)


@pytest.mark.parametrize(("part", "words"), [("dual", "The dual objective is"), ("margin", "The margin is")])
def test_a_term_is_defined_where_it_is_asked_for(part, words):
    asked, not_asked = (problem("svm-alphas", ask=ask, data=SOFT).stated for ask in ([part], ["w"]))
    assert words in " ".join(asked) and words not in " ".join(not_asked)


def test_images_are_worked_after_the_support_vectors_and_before_w():
    ids = [each.step.id for each in worked_steps(problem("svm-alphas", draw={"feature_map": True}))]
    assert ids[0] == "support" and all(name.startswith("mapped.") for name in ids[1 : ids.index("w")])


@pytest.mark.parametrize(
    "text",
    [
        "[1, 1.414*x1, 1.414*x2, 1.414*x1*x2, x1^2, x2^2]",
        "[1, 1.41 x1, 1.41 x2, 1.41 x1 x2, x1^2, x2^2]",
        "(x1², x2², √2 x1 x2, √2 x1, √2 x2, 1)",
        "phi(x) = [x1^2, x2^2, -sqrt(2)x1x2, sqrt(2)x1, sqrt(2)x2, -1]^T",
        "Φ(x1, x2) = <x1^2,x2^2,x1*x2,x2*x1,x1,x1,x2,x2,1,0>",
        "x1^2, x2^2, sqrt(2)*x1*x2, x1 + x2, x1 - x2, 1",
        "[0.707*(x1^2 + x2^2), 0.707*(x1^2 - x2^2), 1.414*x1*x2, x1 + x2, x1 - x2, 1]",
        "[abs(x1)^2, x2^2, sqrt(2)*x1*x2, sqrt(2)*x1, sqrt(2)*x2, 1]",
        r"\begin{bmatrix} x_1^2 \\ x_2^2 \\ \sqrt{2}x_1x_2 \\ \sqrt{2}x_1 \\ \sqrt{2}x_2 \\ 1 \end{bmatrix}",
        "[x1^2 x2^2 1.414*x1*x2 1.414*x1 1.414*x2 1]",
    ],
)
def test_any_map_with_the_right_inner_product_is_right(text):
    assert status(fixed("feature-map", kernel=QUADRATIC, dimension=2), "map", text) == "correct"


@pytest.mark.parametrize(
    ("text", "mistake", "feedback"),
    [
        ("[x1^2, x2^2, x1*x2, x1, x2, 1]", "no-weights", "z = (1, 1): the inner product of your features is 6, but"),
        ("[x1^2, x2^2, 2*x1*x2, 2*x1, 2*x2, 1]", "no-roots", "is 15, but the kernel is 9"),
        ("[x1^2, x2^2, sqrt(2)*x1*x2]", "top-degree-only", "is 4, but the kernel is 9"),
        ("[x1^2, x2^2, sqrt(2)*x1*x2, sqrt(2)*x1, sqrt(2)*x1, 1]", None, "is 14, but the kernel is 16"),
        ("[x1^2, x2^2, sqrt(2)*x1*x2, sqrt(2)*abs(x1), sqrt(2)*x2, 1]", None, "Try x = "),
        ("[x1^2, x2^2, sqrt(2*x1*x2), sqrt(2)*x1, sqrt(2)*x2, 1]", None, "Try x = "),
        ("[x1^2, x2^2, 1.4*x1*x2, 1.4*x1, 1.4*x2, 1]", None, "more digits"),
        ("[x1^2, x2^2, 1.42*x1*x2, 1.414*x1, 1.414*x2, 1]", None, "Try x = "),
        ("0", None, "is 0, but the kernel is 9"),
    ],
)
def test_a_wrong_map_gets_a_counterexample(text, mistake, feedback):
    part = results(fixed("feature-map", kernel=QUADRATIC, dimension=2), {"map": text})["map"]
    assert (part.status, part.mistake) == ("incorrect", mistake)
    assert feedback in part.feedback


def test_a_kernel_value_that_rounds_to_zero_warns():
    assert "k.1.3" in fixed("kernel-values", x=[0, 1, 4], kernel={"type": "rbf", "sigma": 1}).warnings[0]


def test_one_coordinate_may_be_called_x():
    assert status(fixed("feature-map", kernel=QUADRATIC, dimension=1), "map", "[x^2, sqrt(2) x, 1]") == "correct"


@pytest.mark.parametrize(
    ("family", "data", "message"),
    [
        ("svm-solve", XOR, "not linearly separable"),
        ("svm-solve", {"x": [1, 1], "y": [1, -1]}, "points 1 and 2"),
        ("svm-solve", {"x": [1, 2], "y": [1, 1]}, "two classes"),
        ("svm-alphas", {**SOFT, "C": 0}, "data.C"),
        ("svm-alphas", {**SOFT, "kernel": QUADRATIC, "feature_map": {"map": ["x1"]}}, "Remove one"),
        ("kernel-values", {"x": [1, 2], "kernel": {"type": "rbf", "sigma": 0}}, "sigma"),
        ("kernel-values", {"x": [1, 2], "kernel": {"type": "cubic"}}, "polynomial"),
        ("feature-map", {"kernel": {"type": "rbf", "sigma": 1}, "dimension": 2}, "no finite map"),
        ("feature-map", {"kernel": {**QUADRATIC, "c": -1}, "dimension": 2}, "no real map"),
        ("feature-map", {"kernel": {**QUADRATIC, "degree": 9}, "dimension": 9}, "Lower the degree"),
    ],
)
def test_bad_data_is_a_clear_error(family, data, message):
    with pytest.raises(InputError, match=message):
        fixed(family, **data)
