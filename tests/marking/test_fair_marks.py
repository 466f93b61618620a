"""The current marking rules, on answers worked by hand."""

from dataclasses import replace
from fractions import Fraction

import pytest

from autograder.bank.source import source_of
from autograder.core.marking.marker import mark_problem
from autograder.core.marking.slips import is_miscopied
from tests.families.variants import problem
from tests.marking.bank_data import issued
from tests.marks import results, statuses

IN_NATS = {
    "entropy": "0.652",
    "entropy.Outlook.sunny": "0.673",
    "entropy.Windy.true": "0.693",
    "gain.Humidity": "0.105",
}
BOUND = problem(
    "mistake-bound",
    ask=["radius", "margin", "bound"],
    data={"x": [[5, 6], [4, 6], [-1, -4], [-3, -2]], "y": [1, 1, -1, -1], "w": [1, 2]},
)
# By hand: [1, 1] 2, [2, -1] 1, [1, -4] 0, [3, -3] -1, and no change on the fifth visit.
TRACE = problem(
    "perceptron-trace",
    data={"x": [[2, 1], [-1, 2], [1, 3], [-2, -1], [3, -1]], "y": [1, -1, -1, -1, 1], "w0": [-1, 0], "b0": 1},
)


def trace(*states, **more):
    visits = ({f"w.{visit}": w, f"b.{visit}": str(b)} for visit, (w, b) in enumerate(states, 1))
    return {name: text for visit in visits for name, text in visit.items()} | more


def under_the_first_rules(issued):
    steps = (replace(step, spec={k: v for k, v in step.spec.items() if k != "rules"}) for step in issued.steps)
    return replace(issued, steps=tuple(steps))


@pytest.mark.parametrize(
    ("settings", "share"), [({}, 1), ({"repeated_mistake": 0.5}, 0.5), ({"repeated_mistake": 0}, 0)]
)
def test_a_misconception_is_charged_once(settings, share):
    first, *later = results(issued("ucla-weather", **settings), IN_NATS).values()
    assert (first.status, first.score) == ("incorrect", 0)
    assert first.mistake
    for part in later:
        assert (part.score / part.max_score, part.mistake) == (share, first.mistake)
        assert part.status == ("follow_through" if share else "incorrect")
        assert f"repeats the mistake in {first.label}" in part.feedback


def test_the_first_rules_charge_it_every_time():
    assert statuses(under_the_first_rules(issued("ucla-weather")), IN_NATS) == ["incorrect"] * 4


def test_a_second_misconception_on_top_of_the_first_is_named_and_charged():
    parts = [
        {
            "id": "a",
            "prompt": "a",
            "answer": "log2(7)",
            "mistakes": [{"id": "ln", "answer": "ln(7)", "feedback": "Bits."}],
        },
        {
            "id": "b",
            "prompt": "b",
            "answer": "log2(5)",
            "mistakes": [{"id": "ln", "answer": "ln(5)", "feedback": "Bits."}],
        },
        {"id": "c", "prompt": "c", "answer": "b/2", "mistakes": [{"id": "sum", "answer": "b", "feedback": "Halve."}]},
    ]
    marked = results(
        source_of({"family": "custom", "data": {"parts": parts}}, "p").issue(), {"a": "1.946", "c": "1.609"}
    )
    assert [(part.mistake, part.score) for part in marked.values()] == [("ln", 0), ("sum", 0)]


@pytest.mark.parametrize(
    ("radius", "margin"),
    [
        (52**0.5, 9 / 5**0.5),  # the second farthest point, and the second nearest
        (7.18, 3.31),  # 7.81 and 3.13, with digits swapped
        (62**0.5, 6 / 5**0.5),  # sums that are out by one
        (9.4, 9 / 5**0.5),  # one slip of which nothing is known
    ],
)
def test_two_honest_slips_keep_the_follow_through(radius, margin):
    answers = {"radius": f"{radius:.3f}", "margin": f"{margin:.3f}", "bound": f"{(radius / margin) ** 2:.3f}"}
    assert statuses(BOUND, answers) == ["incorrect", "incorrect", "follow_through"]
    assert statuses(under_the_first_rules(BOUND), answers)[-1] == "incorrect"


def test_answers_from_other_data_earn_nothing_and_are_not_called_copied():
    bound = results(BOUND, {"radius": "5.099", "margin": "0.832", "bound": "37.560"})["bound"]
    assert bound.score == 0
    assert "Work those parts again" in bound.feedback
    assert not any(word in bound.feedback for word in ("own", "sheet", "cop"))


@pytest.mark.parametrize(
    ("typed", "right", "expected"),
    [("0.427", "0.247", True), ("0.257", "0.247", True), ("2.47", "0.247", True), ("21", "12", True),
     ("0.742", "0.247", False), ("4", "3", True), ("5", "3", False), ("15", "12", False), ("-0.257", "0.247", False)],
)  # fmt: skip
def test_a_miscopied_number(typed, right, expected):
    assert is_miscopied(Fraction(typed), Fraction(right)) == expected


@pytest.mark.parametrize(("w", "b"), [("[-1, 0]", 1), ("[1, 1]", 1), ("[0, 0]", 0), ("[2, 2]", 2), ("[5, -5]", -1)])
def test_one_state_in_every_box_earns_only_what_is_right_by_chance(w, b):
    result = mark_problem(TRACE, trace(*[(w, b)] * 5, w=w, b=str(b), mistakes="0"))
    assert not [part.id for part in result.parts if part.status == "follow_through"]
    assert result.score <= result.max_score / 5


def test_a_wrong_box_repeated_on_a_visit_with_no_update_follows_through():
    answers = trace(("[1, 1]", 2), ("[2, -1]", 1), ("[1, -4]", 0), ("[3, -5]", -1), ("[3, -5]", -1))
    assert statuses(TRACE, answers)[6:] == ["incorrect", "correct", "follow_through", "correct"]


def test_one_missed_update_costs_the_weights_and_not_the_bias_too():
    assert statuses(TRACE, trace(("[1, 1]", 2), ("[1, 1]", 2), ("[0, -2]", 1))) == [
        *("correct", "correct", "incorrect", "follow_through", "follow_through", "follow_through")
    ]


def test_a_bias_that_is_never_updated_is_called_that():
    marked = results(TRACE, trace(("[1, 1]", 1), ("[2, -1]", 1), ("[1, -4]", 1), ("[3, -3]", 1)))
    assert {part.mistake for part in marked.values()} == {None, "bias-not-updated"}
    assert [name for name, part in marked.items() if part.score < part.max_score] == ["b.1"]


def test_a_mistake_that_the_other_box_of_a_visit_refutes_is_not_named():
    assert results(TRACE, trace(("[1, 1]", 0)))["b.1"].mistake is None
    assert [part.mistake for part in results(TRACE, trace(("[-3, -1]", 0))).values()] == ["wrong-way"] * 2


def test_a_bias_that_is_left_unchanged_once_is_called_that():
    marked = results(TRACE, trace(("[1, 1]", 2), ("[2, -1]", 2), ("[1, -4]", 1), ("[3, -3]", 0)))
    assert {name: part.mistake for name, part in marked.items() if part.mistake} == {"b.2": "bias-not-updated"}


def test_a_regrade_that_forgives_the_first_part_does_not_charge_the_second():
    weather = issued("ucla-weather")
    steps = (replace(step, accepted=[{"answer": "0.652"}]) if step.id == "entropy" else step for step in weather.steps)
    assert statuses(replace(weather, steps=tuple(steps)), IN_NATS) == ["correct", *["follow_through"] * 3]


def test_a_fault_in_weighing_the_work_goes_to_a_person(monkeypatch):
    monkeypatch.setattr("autograder.core.marking.credit.diagnoses", lambda *arguments: {}["fault"])
    assert statuses(BOUND, {"radius": "7.810", "margin": "9"}) == ["correct", "manual"]
