"""Products and probabilities are judged relatively, and differences to three decimals. Near misses get a note."""

import math
import random
import re
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

import pytest

from autograder.bank.source import source_of
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.core.marking.simulate import mistaken_answers
from autograder.core.problem.tolerance import within
from autograder.exports.quizzes.bands import Band, bands_of
from autograder.render.views import show_problem
from tests.kinds.questions import custom, marked

GAIN = "(-9/14*log2(9/14) - 5/14*log2(5/14)) - (4/14 + 6/14*(-4/6*log2(4/6) - 2/6*log2(2/6)) + 4/14*(2 - 3/4*log2(3)))"


def asking(answer, rules=2, **more):
    return custom({"id": "part", "prompt": "Answer.", "answer": answer, **more}, rules=rules)


def as_the_sheet_says(number):
    """Three decimals, or three significant digits below 0.1."""
    number = Decimal(repr(float(number)))
    return number.quantize(Decimal(10) ** min(-3, number.adjusted() - 2), ROUND_HALF_UP)


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("0.0107", ["0.0107", "0.011", "1.07e-2", "1.07%"], ["0.0097", "0.01", "0.0112", "0.0104"]),
        ("0.3 * 0.21 * 0.17", ["0.0107", "0.01071"], ["0.0097", "0.0117"]),
        ("1 - 0.9893", ["0.0107"], ["0.0097"]),
        ("1 - 0.999^11", ["0.0109", "0.011"], ["0.0099"]),
        ("sigmoid(0.5*3 - 6)", ["0.011", "0.0110"], ["0.01", "0.012"]),
        ("0.0015*0.98 + 0.9985*0.0003", ["0.00177", "0.0018"], ["0.002", "0.00165"]),
        ("[0.007696, 0.028584]", ["[0.0077, 0.0286]"], ["[0.008, 0.029]", "[0.0077, 0.027]"]),
        (GAIN, ["0.029", "0.028", "0.0292", "0.03"], ["0.026", "0"]),
        ("0.940 - 0.911", ["0.029", "0.028"], ["0.026"]),
        ("1 - (-3/7*log2(3/7) - 4/7*log2(4/7))", ["0.015", "0.014", "0.0148"], ["0.012"]),
        ("softmax([0, 2.8, -9.5])", ["[0.057, 0.943, 0]", "[0.058, 0.942, 0.000]"], ["[0.05, 0.95, 0]"]),
    ],
)
def test_small_keys(answer, right, wrong):
    problem = asking(answer)
    assert {typed: marked(problem, typed).status for typed in right + wrong} == (
        dict.fromkeys(right, "correct") | dict.fromkeys(wrong, "incorrect")
    )


def test_a_sheet_under_the_first_rules_keeps_its_tolerance_and_its_sentence():
    problem = asking("0.0107", rules=1)
    assert marked(problem, "0.0097").status == "correct"
    assert "two significant digits below 0.005" in show_problem(problem, solution=False).tolerance


def test_an_author_can_choose_the_rule():
    assert marked(asking("0.0292", tolerance={"rule": "absolute"}), "0.028").status == "correct"
    assert marked(asking("0.0292"), "0.028").status == "incorrect"
    assert marked(asking("0.9402 - 0.911", tolerance={"rule": "relative"}), "0.028").status == "incorrect"


def test_the_sheet_asks_for_the_digits_once_and_the_key_and_solution_give_them():
    parts = [{"id": name, "prompt": "Answer.", "answer": answer} for name, answer in (("p", "exp(-4.5)"), ("q", "2/3"))]
    problem = custom(*parts)
    shown = show_problem(problem, solution=False)
    assert "three significant digits below 0.1" in shown.tolerance and not any(part.tolerance for part in shown.parts)
    assert key_answers(problem) == {"p": "0.0111", "q": "0.667"}
    assert show_problem(problem, solution=True).parts[0].answer == "0.0111"


@pytest.mark.parametrize("seed", range(60))
def test_a_student_who_rounds_every_result_as_the_sheet_says_loses_nothing(seed):
    dice = random.Random(seed)
    classes = [[(dice.randint(1, 9), dice.randint(11, 70)) for _ in range(dice.randint(2, 6))] for _ in range(2)]
    joints = []
    for factors in classes:
        joint = Decimal(1)
        for top, bottom in factors:
            joint = as_the_sheet_says(joint * as_the_sheet_says(top / bottom))
        joints.append(joint)
    posterior = as_the_sheet_says(joints[0] / as_the_sheet_says(sum(joints)))
    formulas = [" * ".join(f"({top}/{bottom})" for top, bottom in factors) for factors in classes]
    ids = "yes", "no", "posterior"
    answers = [*formulas, "yes/(yes + no)"]
    problem = custom(
        *({"id": name, "prompt": "Answer.", "answer": each} for name, each in zip(ids, answers, strict=True))
    )
    typed = dict(zip(ids, map(str, [*joints, posterior]), strict=True))
    assert [part.status for part in mark_problem(problem, typed).parts] == ["correct"] * 3
    exact = math.prod(top / bottom for top, bottom in classes[0])
    assert marked(problem, f"{exact * 0.92:.3e}").status == "incorrect"


@pytest.mark.parametrize("seed", [5, 9, 12])
def test_data_is_redrawn_where_a_mistake_would_pass_as_a_rounding(seed):
    draw = {"classes": 3, "rows": 14, "attributes": 4}
    table = {"family": "split-table", "ask": ["*"], "conventions": {"log_base": "e"}, "draw": draw}
    problem = source_of(table, "split-table#1").issue(seed)
    key, typed = key_answers(problem), mistaken_answers(problem, "unweighted")
    for part in mark_problem(problem, typed).parts:
        if part.status == "correct" and part.id.startswith("gain."):
            assert float(typed[part.id]) == pytest.approx(float(key[part.id]), abs=0.003)


@pytest.mark.parametrize("answer", ["0.0107", "0.00176955", "1/7 * 1/11 * 3/13", "0.940 - 0.911", "0.9402 - 0.937"])
def test_a_quiz_accepts_what_the_marker_does(answer):
    problem = asking(answer)
    key, tolerance = Fraction(eval(re.sub(r"[0-9.]+", r'Fraction("\g<0>")', answer))), problem.parts[0].tolerance
    bands = bands_of(key, tolerance)
    for typed in (Fraction(units, 10**5) for units in range(1, 4000)):
        assert any(band.holds(Band(typed)) for band in bands) == within(typed, key, tolerance), typed


@pytest.mark.parametrize(
    ("answer", "typed", "said"),
    [
        ("2/3", "0.66", "cut short"),
        ("sqrt(3) - 1/20 + 0.007", "1.68", "cut short"),
        ("-2/3", "-0.6", "cut short"),
        ("[2/3, 1/2]", "[0.66, 0.5]", "cut short"),
        ("3/4", "75", "% sign"),
        ("2/3", "66.7", "% sign"),
        ("[0.25, 0.75]", "[25, 75]", "% sign"),
        ("0.16", "-0.16", "signs"),
        ("[1, -2]", "[-1, 2]", "signs"),
        ("0.0107", "0.107", "decimal point"),
        ("2/5", "2.5", "divided"),
        ("[1, 2, 5]", "[5, 2, 1]", "order"),
        ("[[1, 2], [3, 4]]", "[[1, 3], [2, 4]]", "rows"),
        ("[[1, 2, 3], [4, 5, 6]]", "[[1, 4], [2, 5], [3, 6]]", "rows"),
        ("{1, 2, 5}", "{0, 1, 4}", "first row is 1"),
        ("{1, 2, 5}", "{0.2, 0.4}", "row numbers"),
    ],
)
def test_a_near_miss_is_wrong_and_is_told_why_without_the_answer(answer, typed, said):
    result, before = marked(asking(answer), typed), marked(asking(answer, rules=1), typed)
    assert result.status == "incorrect" and said in result.feedback
    assert result.score == before.score and said not in before.feedback
    assert "0." not in result.feedback.replace("not 0.", "")


@pytest.mark.parametrize(("answer", "typed"), [("2/3", "0.4"), ("2/3", "0.68"), ("1", "-1"), ("0.19", "0.1")])
def test_another_wrong_answer_is_not_called_a_near_miss(answer, typed):
    assert marked(asking(answer), typed).feedback == ""


@pytest.mark.parametrize("typed", ["{20, 30}", "{1, 2}"], ids=["the x values", "the y values"])
def test_values_given_for_row_numbers_are_pointed_out(typed):
    data = {"x": [9, 5, 20, 30, 1], "y": [7, 8, 1, 2, 9], "query": [26], "k": [2]}
    problem = source_of({"family": "knn-regress", "ask": ["neighbours.2"], "data": data}, "problem").issue(0)
    assert marked(problem, "{3, 4}").status == "correct"
    assert "not the values" in marked(problem, typed).feedback
