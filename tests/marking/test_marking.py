from dataclasses import replace
from fractions import Fraction

import pytest

from autograder.bank.source import source_of
from autograder.core.kinds import KINDS
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem, mark_sheet
from autograder.core.problem.model import Sheet
from tests.marking.bank_data import issued
from tests.marks import results, statuses

WEATHER = issued("ucla-weather")
SVM = issued("ucla-svm-linear")


def test_blank_unreadable_and_wrong_are_three_things():
    assert statuses(WEATHER, {"entropy": " ", "info.Outlook": "no idea", "gain.Outlook": "0.5"}) == [
        "blank",
        "unreadable",
        "incorrect",
    ]


def test_an_answer_that_follows_from_right_rounded_values_is_right():
    alone = {"gain.Temperature": "0.05"}
    assert statuses(WEATHER, alone) == ["incorrect"]
    assert statuses(WEATHER, {"entropy": "0.94", "info.Outlook": "0.69", "gain.Outlook": "0.25"}) == ["correct"] * 3
    # 0.94 - 0.79 is 0.15, and 0.15 / 1 is the ratio; 0.05 / 0.99 is 0.0505, which is 0.0017 from the key.
    two_places = {"entropy": "0.94", "info.Windy": "0.89", "gain.Windy": "0.05", "split_info.Windy": "0.99"}
    assert set(statuses(WEATHER, two_places | {"gain_ratio.Windy": "0.052"})) == {"correct"}
    assert statuses(WEATHER, {"gain_ratio.Windy": "0.052"}) == ["incorrect"]


def test_follow_through_passes_over_a_blank_step_and_names_its_source():
    part = results(WEATHER, {"entropy": "0.9", "gain_ratio.Outlook": "0.131"})["gain_ratio.Outlook"]
    assert (part.status, part.score) == ("follow_through", 1)
    assert "1a" in part.feedback


def test_the_key_is_tried_before_follow_through():
    assert statuses(WEATHER, {"entropy": "0.9", "gain.Outlook": "0.247"}) == ["incorrect", "correct"]


def test_the_instructor_sets_the_share_for_follow_through():
    problem = issued("ucla-weather", follow_through=0.5)
    assert results(problem, {"entropy": "0.9", "gain.Outlook": "0.206"})["gain.Outlook"].score == Fraction(1, 2)


def test_made_up_but_consistent_numbers_earn_nothing():
    result = mark_problem(WEATHER, {"entropy": "0.5", "info.Outlook": "0.3", "gain.Outlook": "0.2"})
    assert result.score == 0


def test_two_slips_among_real_work_are_both_carried():
    answers = key_answers(WEATHER) | {"entropy": "0.9", "info.Outlook": "0.6", "gain.Outlook": "0.3"}
    assert results(WEATHER, answers)["gain.Outlook"].status == "follow_through"


def test_a_mistake_made_in_steps_that_were_left_blank_is_still_named():
    part = results(WEATHER, {"gain.Outlook": "0.171"})["gain.Outlook"]
    assert (part.status, part.mistake) == ("incorrect", "natural-log")


def test_a_coarse_rounding_is_told_so():
    part = results(WEATHER, {"gain.Outlook": "0.2"})["gain.Outlook"]
    assert part.status == "incorrect"
    assert "digits" in part.feedback


@pytest.mark.parametrize("bias", ["-5", "-3", "-13/3"])
def test_the_bias_follows_from_any_support_vector_or_their_mean(bias):
    assert statuses(SVM, {"w": "[2, 0]", "b": bias}) == ["incorrect", "follow_through"]


def test_a_partly_right_vector_is_incorrect_with_its_score():
    part = results(issued("cmu-gradient-step"), {"theta.1": "[1.28, 4.72, 7]"})["theta.1"]
    assert (part.status, part.score) == ("incorrect", part.max_score * Fraction(2, 3))


def test_a_wrong_formula_is_carried_into_the_gradient():
    answers = {"formula": "6*theta0 + 22*theta1 - 47.6*theta2 - 40", "gradient.1": "[-12.8, -40, 100.4]"}
    assert statuses(issued("cmu-gradient-step"), answers) == ["incorrect", "follow_through"]


def test_weights_that_leave_later_steps_undefined_do_not_stop_the_marking():
    assert statuses(SVM, {"w": "[0, 0]", "margin": "2", "score": "9"}) == ["incorrect", "correct", "incorrect"]


def test_a_missed_perceptron_update_is_carried_to_the_end():
    data = {"x": [[3, 3], [4, 3], [1, 1]], "y": [1, 1, -1]}
    problem = source_of({"family": "perceptron-trace", "data": data}, "p").issue()
    trace = {f"{name}.{visit}": value for visit in (1, 2, 3) for name, value in (("w", "[3, 3]"), ("b", "1"))}
    # The missed update is made on the next pass, so the run ends as the key's does.
    got = results(problem, trace | {"w": "[1, 1]", "b": "-3", "mistakes": "7"})
    assert [name for name, part in got.items() if part.score < part.max_score] == ["w.3"]


def test_a_tolerance_is_set_for_a_problem_or_a_part():
    problem = issued("ucla-weather", tolerance={"abs": 0.05}, parts={"gain.*": {"tolerance": {"decimals": 5}}})
    assert statuses(problem, {"gain.Outlook": "0.247", "gini": "0.42"}) == ["incorrect", "correct"]
    assert statuses(problem, {"gain.Outlook": "0.24675"}) == ["correct"]


@pytest.mark.parametrize(
    "tolerance", [{"exact": True}, {"abs": 1e-6}, {"rel": 1e-5}, {"decimals": 1}, {"digits": 2}, {"digits": 6}]
)
@pytest.mark.parametrize("name", ["ucla-weather", "ucla-svm-mapped", "cmu-gradient-step"])
def test_the_key_is_right_under_every_tolerance(name, tolerance):
    problem = issued(name, tolerance=tolerance)
    assert set(statuses(problem, key_answers(problem))) == {"correct"}


def test_a_fault_of_ours_goes_to_a_person_and_spares_the_other_parts(monkeypatch):
    monkeypatch.setattr(KINDS["set"], "compare", lambda *arguments: {}["fault"])
    assert statuses(SVM, {"support": "{1, 2, 5}", "b": "-2"}) == ["manual", "correct"]


def test_a_sheet_is_marked_by_ids_with_the_problem_number():
    sheet = Sheet("Sheet", "V", (SVM, replace(SVM, number=2)))
    result = mark_sheet(sheet, {"2.b": "-2", "1.w": "[1, 0]"}, refused={"1.w": "Given twice."})
    assert {part.id: part.status for part in result.parts if part.status != "blank"} == {
        "1.w": "unreadable",
        "2.b": "correct",
    }


def test_final_weights_that_still_misclassify_follow_from_nothing():
    data = {"x": [[1, 1], [2, 0], [1, -1]], "y": [1, 1, -1], "w0": [2, 1]}
    problem = source_of({"family": "perceptron-trace", "conventions": {"bias": False}, "data": data}, "p").issue()
    answers = dict.fromkeys(("w.1", "w.2", "w.3", "w"), "[2, 1]") | {"mistakes": "0"}
    assert statuses(problem, answers) == ["correct", "correct", "incorrect", "incorrect", "incorrect"]


def test_a_missed_support_vector_is_carried_into_w_and_the_dual():
    answers = {"support": "1, 5", "w": "[0.25, 0.25]", "dual": "0.6875"}
    assert statuses(SVM, answers) == ["incorrect", "follow_through", "follow_through"]
