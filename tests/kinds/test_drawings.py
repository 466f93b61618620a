"""Drawings are marked as a careful person would mark them. The geometry is checked by sampling with numpy."""

import json
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from autograder.authoring import (
    AuthorError,
    Family,
    Fields,
    Lesson,
    Plot,
    Points,
    Polyline,
    Region,
    Work,
    drawings,
    equation,
    given,
    set_of,
    variable,
)
from autograder.core.answers.answer_file import parse_answers
from autograder.core.answers.format_check import describe_parts, read_answers, without_keys
from autograder.core.kinds import kind_of
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.core.problem.model import Sheet
from autograder.solver.dice import Dice
from autograder.solver.issue import Recipe
from autograder.solver.settings import Settings
from tests.families.variants import problem as issued
from tests.families.variants import variants
from tests.kinds.guide import rows

X1, X2 = variable("x1"), variable("x2")
AMONG = [(1, 1), (2, 8), (3, 4), (6, 2), (7, 3), (8, 7), (9, 9)]
PLOT = Plot((0, 10), (0, 10), (Points(tuple((float(x), float(y)) for x, y in AMONG)),))
BOXES = [("oak", (None, 4.5), (None, None)), ("elm", (4.5, None), (None, 5)), ("ash", (4.5, None), (5, None))]
CLASSES = ["ash", "elm", "oak"]


def solve(data, conventions, work):
    b = work.step("b", given(-6), prompt="Find b.")
    drawings.lines(work, "line", equation(X1 + 2 * X2 + b, 6), PLOT, prompt="Draw it.")
    drawings.lines(work, "margins", [equation(X1 - X2, 2), equation(X1 - X2, -2)], PLOT, prompt="Draw them.")
    drawings.placed(work, "centres", [[2, Fraction(13, 3)], [7.5, 5.25]], PLOT, prompt="Mark them.")
    drawings.circled(work, "support", set_of([3, 4]), PLOT, AMONG, prompt="Circle them.")
    drawings.steps(work, "curve", drawings.curve([2.5, 6], [3, 8, 5]), PLOT, prompt="Draw it.")
    stump = drawings.curve([4.5], [2, 7])
    drawings.steps(work, "stump", stump, PLOT, between=[x for x, _ in AMONG], prompt="Draw it.")
    boxes = [drawings.box(*box) for box in BOXES]
    drawings.regions(work, "tree", boxes, PLOT, CLASSES, between=AMONG, prompt="Draw them.")
    drawings.regions(work, "given", boxes, PLOT, CLASSES, prompt="Draw them.")
    means = [drawings.box(Fraction(22, 3), (None, 5)), drawings.box(2, (5, None))]
    drawings.regions(work, "means", means, PLOT, prompt="Draw them.")


FAMILY = Family("Drawings", Fields, Fields, Lesson, None, solve)
PROBLEM = Recipe("drawings", FAMILY, Fields(), Lesson(), Fields(), Settings()).issue(Dice("drawings"))


def mark(part, text, problem=PROBLEM, **others):
    return next(each for each in mark_problem(problem, {**others, part: text}).parts if each.id == part)


def share(part, text):
    marked = mark(part, text)
    assert marked.status in ("correct", "incorrect"), marked.feedback
    return marked.score / marked.max_score


def test_the_key_is_right():
    for part, answer in key_answers(PROBLEM).items():
        assert mark(part, answer).status == "correct"


@pytest.mark.parametrize(
    ("part", "text", "earned"),
    [
        ("line", "x1 + 2x2 = 12", 1),
        ("line", "y = 6 − x/2", 1),
        ("line", "through (0, 6) and (10, 1)", 1),
        ("line", "The line through (2,5), (4,4).", 1),
        ("line", "from (0; 6,1) to (10; 0,8)", 1),
        ("line", "(1, 11/2) (12, 0)", 1),
        ("line", "through (0, 6.5) and (10, 1.5)", 0),
        ("line", "through (0, 7) and (10, 0)", 0),
        ("line", "through (0, 0) and (10, 10)", 0),
        ("line", "x1 + x2 = 100", 0),
        ("margins", "x2 = x1 + 2; through (2, 0) and (5, 3)", 1),
        ("margins", "x1 - x2 = 2 and x1 - x2 = -2", 1),
        ("margins", "through (2, 0) and (5, 3) and through (0, 2) and (3, 5)", 1),
        ("margins", "x1 - x2 = 2", Fraction(1, 2)),
        ("margins", "x1 - x2 = 2; x1 - x2 = 2.1", Fraction(1, 2)),
        ("margins", "x1 = x2; x1 - x2 = 1", 0),
        ("centres", "(7.5, 5.25), (2, 13/3)", 1),
        ("centres", "[[2, 4.5], [7.5, 5.1]]", 1),
        ("centres", "(2, 4.3), (2.1, 4.3)", Fraction(1, 2)),
        ("centres", "(2, 4), (7, 5)", 0),
        ("support", "4, 3", 1),
        ("support", "points 3 and 4", 1),
        ("support", "(6, 2) and (3, 4)", 1),
        ("support", "3", Fraction(1, 2)),
        ("support", "1, 2, 3, 4, 5, 6, 7", 0),
        ("curve", "3 if x <= 2.5; 8 if x <= 6; 5 otherwise", 1),
        ("curve", "y = 5 for x > 6\ny = 3 for x < 2.5\ny = 8 for 2.5 ≤ x < 6", 1),
        ("curve", "if x < 2.7 then 3.2; elif x < 4 then 8; elif x < 5.8 then 7.9; else 5", 1),
        ("curve", "3 if 1 < x < 2.5; 8 if 2.5 < x < 6; 5 if 6 < x < 9", 1),
        ("curve", "3 if 2 < x < 2.5; 8 if 2.5 < x < 6; 5 if 6 < x < 9", Fraction(2, 3)),
        ("curve", "3 if x <= 2.5; 7.5 if x <= 6; 5 otherwise", Fraction(2, 3)),
        ("curve", "3 if x <= 3; 8 if x <= 6; 5 otherwise", Fraction(1, 3)),
        ("curve", "5 everywhere", 0),
        ("stump", "2 if x <= 3; 7 otherwise", 1),
        ("stump", "2 if x <= 5.9; 7 otherwise", 1),
        ("stump", "2 if x <= 6; 7 otherwise", 0),
        ("stump", "2 if x <= 2.9; 7 otherwise", 0),
        ("tree", "Oak if x1 <= 3; elm if x2 <= 6.5; ash otherwise", 1),
        ("tree", "oak: x1 < 5.5, x2 < 2; oak: x1 < 5.5; ash: x > 5.5 and y > 3; else elm", 1),
        ("tree", "oak if x1 <= 6; elm if x2 <= 5; ash otherwise", 0),
        ("tree", "oak if x1 <= 4; ash if x2 <= 5; elm otherwise", Fraction(1, 3)),
        ("tree", "oak if x1 <= 4; elm if x2 <= 5", Fraction(2, 3)),
        ("tree", "oak if x1 <= 3; ash if x1 <= 5; elm if x2 <= 5; ash otherwise", Fraction(1, 3)),
        ("tree", "oak everywhere", 0),
        ("given", "oak if x1 <= 4.7; elm if x2 <= 4.8; ash otherwise", 1),
        ("given", "oak if x1 <= 4.5; elm if x2 <= 6; ash otherwise", Fraction(1, 3)),
        ("means", "7.333 if x1 <= 5; 2 otherwise", 1),
        ("means", "7.2 if x1 <= 5; 2 otherwise", Fraction(1, 2)),
    ],
)
def test_what_a_drawing_earns(part, text, earned):
    assert share(part, text) == earned


@pytest.mark.parametrize(
    ("part", "text", "advice"),
    [
        ("line", "x1 = 2; x2 = 3", "2 lines, and this part asks for one"),
        ("line", "through (1, 2) and (1, 2)", "two different points"),
        ("line", "through (1, 2), (3, 4) and (5, 7)", "two different points"),
        ("line", "x2 = x1^2", "not a straight line"),
        ("line", "see my sheet", "neither an equation nor two points"),
        ("line", "through (0, 6) or (10, 1)", "'or' is not a point"),
        ("centres", "(1, 2), (3, 4), (5, 6)", "3 points, and this part asks for 2"),
        ("centres", "(1, 2, 3)", "needs two coordinates"),
        ("centres", "(1e200, 2)", "too large"),
        ("centres", "(a, 2)", "'a' is not a number"),
        ("support", "3, 9", "no point 9"),
        ("support", "(5, 5)", "no point at (5, 5)"),
        ("curve", "3, 8, 5", "does not say where it holds"),
        ("curve", "3 if x > 0; 8 if x > 2.5", "never applies"),
        ("curve", "3 if 5 < x < 2", "holds nowhere"),
        ("curve", "3 if x < 2.5, 8 if x < 6", "Put a semicolon between cases"),
        ("curve", "; ".join(f"1 if x < {at}" for at in range(41)), "from 1 to 40 cases"),
        ("tree", "pine if x1 < 4", "Label each region ash, elm or oak"),
        ("tree", "oak if x1 < x2", "does not compare x1 or x2 with a number"),
        ("tree", "oak if x1 < 4 or x2 > 5", "does not compare"),
        ("tree", "oak if x1 + x2 < 4", "does not compare"),
    ],
)
def test_what_cannot_be_read_says_how_to_write_it(part, text, advice):
    marked = mark(part, text)
    assert marked.status == "unreadable"
    assert advice in marked.feedback


def test_each_example_in_the_students_guide_is_right():
    parts = ["line", "margins", "support", "centres", "curve", "tree"]
    for part, (_, *spellings) in zip(parts, rows("You drew"), strict=True):
        assert [share(part, text.strip("`")) for text in spellings] == [1, 1]


def test_a_line_is_right_where_it_keeps_near_the_key_all_across_the_plot():
    random, x, seen = np.random.default_rng(1), np.linspace(0, 10, 501), set()
    for left, right in random.normal((6, 1), 0.35, (200, 2)).round(2):
        apart = np.abs(x + 2 * np.interp(x, (0, 10), (left, right)) - 12) / np.hypot(1, 2)
        earned = share("line", f"through (0, {left}) and (10, {right})")
        seen.add(earned)
        if apart.max() < 0.39 and apart[250] < 0.24:
            assert earned == 1
        elif apart.max() > 0.42 or apart[250] > 0.26:
            assert earned == 0
    assert seen == {0, 1}


def test_regions_are_judged_by_what_they_predict_however_they_are_cut_up():
    random, seen = np.random.default_rng(2), set()
    points = np.array(AMONG)

    def predicted(at, alpha, beta):
        return np.where(at[..., 0] <= alpha, "oak", np.where(at[..., 1] <= beta, "elm", "ash"))

    for alpha, beta, *extra in random.integers(3, 18, (120, 4)) / 2:
        xs, ys = sorted({0, alpha, extra[0], 10}), sorted({0, beta, extra[1], 10})
        cases = [
            f"{predicted(np.array([b, d]), alpha, beta)} if {a} < x1 <= {b} and {c} < x2 <= {d}"
            for a, b in pairwise(xs)
            for c, d in pairwise(ys)
        ]
        fits = (predicted(points, alpha, beta) == predicted(points, 4.5, 5)).all()
        assert (share("tree", "; ".join(random.permutation(cases))) == 1) == fits
        seen.add(fits)
    assert seen == {True, False}


@pytest.mark.parametrize(
    ("b", "drawn", "status"),
    [
        ("6", "x1 + 2x2 = 0", "follow_through"),  # which only touches the plot
        ("3", "through (0, 1.5) and (3.1, 0)", "follow_through"),
        ("-60", "x1 + 2x2 = 66", "follow_through"),
        ("-60", "x1 + 2x2 = 80", "incorrect"),
        ("3", "through (0, 6) and (10, 1)", "correct"),
        ("3", "through (0, 4) and (8, 0)", "incorrect"),
    ],
)
def test_a_line_follows_from_the_students_own_numbers_even_off_the_plot(b, drawn, status):
    assert mark("line", drawn, b=b).status == status


def test_regions_follow_from_the_students_own_thresholds_and_a_mistake_is_named():
    data = {"x": AMONG, "y": ["oak", "oak", "oak", "elm", "elm", "ash", "ash"]}
    problem = issued("tree-regions", ask=["*", "draw.regions"], data=json.loads(json.dumps(data)))
    own = {"alpha": "6.5", "beta": "5", "leaf.1": "oak", "leaf.2": "elm", "leaf.3": "ash"}
    drawn = "oak if x1 <= 6.5; elm if x2 <= 5; ash otherwise"
    assert mark("draw.regions", drawn, problem, **own).status == "follow_through"
    assert mark("draw.regions", drawn, problem, **own | {"alpha": "4"}).status == "incorrect"
    mirrored = mark("draw.regions", "oak if x1 > 4; elm if x2 <= 5; ash otherwise", problem, **own | {"alpha": "4"})
    assert (mirrored.mistake, mirrored.score) == ("wrong-half", 0)


def test_a_finger_that_aims_at_the_crossings_draws_the_boundary_and_a_random_line_does_not():
    random, aimed, idle = np.random.default_rng(3), [], []
    for problem in variants("logistic-drawn", 10):
        intercept, *weights = (float(Fraction(str(each))) for each in problem.data["theta"])
        for _ in range(10):
            # A tenth of a square is two pixels on a phone, and is what the page snaps to.
            near = np.diag([-intercept / weight for weight in weights]) + random.uniform(-0.1, 0.1, (2, 2))
            for found, points in ((aimed, near), (idle, random.uniform(-8, 8, (2, 2)))):
                text = "through ({}, {}) and ({}, {})".format(*points.round(1).flat)
                found.append(mark("draw.boundary", text, problem).status == "correct")
    assert np.mean(aimed) >= 0.95
    assert np.mean(idle) <= 0.02


def test_regions_that_overlap_are_shown_as_they_are_marked():
    step = next(part for part in PROBLEM.parts if part.id == "tree")
    marks = kind_of(step).marks(kind_of(step).read("oak if x1 < 4; elm if x2 < 8; else ash", step).value, step)
    assert {mark.through for mark in marks if isinstance(mark, Polyline)} == {((4, 0), (4, 10)), ((4, 8), (10, 8))}
    assert {mark.legend: mark.corners[::2] for mark in marks if isinstance(mark, Region)} == {
        "predicts oak": ((0, 0), (4, 10)),
        "predicts elm": ((4, 0), (10, 8)),
        "predicts ash": ((4, 8), (10, 10)),
    }


def test_an_answer_file_is_read_with_no_key_and_the_handout_holds_none():
    sheet = Sheet("Homework", "K7Q2", (PROBLEM,))
    text = "1b: x1 + 2x2 = 12\n1d: (2, 4.3),\n  (7.5, 5.2)\n1e: 3, 4\n1h:\n  oak: x1 < 4\n  elm: x2 < 5\n  else ash\n"
    report = read_answers(without_keys(sheet), parse_answers(text.encode(), "answers.txt"))
    assert {part.label: part.read_as for part in report.parts if part.status != "blank"} == {
        "1b": "x1 + 2*x2 = 12, through (0, 6) and (10, 1)",
        "1d": "(2, 4.3), (7.5, 5.2)",
        "1e": "{3, 4}",
        "1h": "oak if x1 <= 4; elm if x2 <= 5; ash otherwise",
    }
    assert not any(secret in describe_parts(sheet) for secret in ("4.5", "5.25", "2.5", '"tex"', "7.33"))


@pytest.mark.parametrize("family", ["logistic", "svm-solve", "tree-regions", "knn-regress"])
def test_a_star_alone_asks_for_no_drawing(family):
    usual = [part.id for part in issued(family, ask=["*"]).parts]
    more = [part.id for part in issued(family, ask=["*", "draw.*"]).parts]
    assert usual == [name for name in more if not name.startswith("draw.")] != more


@pytest.mark.parametrize(
    ("ask", "complaint"),
    [
        (lambda work: drawings.lines(work, "a", [1, 2], PLOT), "must give equations"),
        (lambda work: drawings.placed(work, "a", [1, 2], PLOT), "two coordinates"),
        (lambda work: drawings.circled(work, "a", set_of([8]), PLOT, AMONG), "points' numbers"),
        (lambda work: drawings.steps(work, "a", [1, 2], PLOT), "a curve"),
        (lambda work: drawings.regions(work, "a", [drawings.box("fir")], PLOT, CLASSES), "one of its classes"),
        (lambda work: drawings.lines(work, "a", equation(X1, 1), Plot((1, 1), (0, 2))), "from low to high"),
    ],
)
def test_an_author_is_told_what_cannot_be_drawn(ask, complaint):
    with pytest.raises(AuthorError, match=complaint):
        ask(Work(["*"]))
