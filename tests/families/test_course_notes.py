"""The figures that UCLA CS145 (week 3) and CMU 10-301/601 (recitation 3) print for their own examples."""

import pytest

from autograder.bank import load_problem
from autograder.bank.source import source_of
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem

PRINTED = {
    "ucla-weather": {
        "entropy": "0.940",
        "entropy.Outlook.sunny": "0.971",
        "entropy.Outlook.overcast": "0",
        "entropy.Outlook.rain": "0.971",
        "info.Outlook": "0.693",
        "gain.Outlook": "0.247",
        "gain.Temperature": "0.029",
        "gain.Humidity": "0.152",
        "gain.Windy": "0.048",
        "gain_ratio.Outlook": "0.157",
        "best": "Outlook",
    },
    "ucla-weather-sunny": {"gain.Temperature": "0.571", "gain.Windy": "0.020", "gain.Humidity": "0.971"},
    "ucla-svm-linear": {"support": "1, 2, 5", "w": "(1, 0)", "b": "-2", "boundary": "x1 = 2", "predict": "+1"},
    "ucla-svm-mapped": {"mapped.2": "(6, 2)", "w": "(1, 1)", "b": "-3", "mapped.query": "(-1, 0)", "predict": "-1"},
    "cmu-gradient-step": {"gradient.1": "(-12.8, -47.2, 100.4)", "theta.1": "(1.28, 4.72, -10.04)"},
    "cmu-perceptron": {"w": "(1, -1)", "mistakes": "1"},
}


@pytest.mark.parametrize("name", PRINTED)
def test_the_printed_figures_are_right(name):
    statuses = {part.id: part.status for part in mark_problem(load_problem(name).issue(), PRINTED[name]).parts}
    assert {part: statuses[part] for part in PRINTED[name]} == dict.fromkeys(PRINTED[name], "correct")


def test_the_key_rounds_correctly_where_the_notes_do_not():
    key = key_answers(load_problem("ucla-weather").issue())
    assert (key["info.Outlook"], key["gain_ratio.Outlook"]) == ("0.694", "0.156")


def test_the_author_is_told_that_the_step_in_the_notes_raises_the_loss():
    data = load_problem("cmu-gradient-step").issue().data
    assert data.pop("overshoots")  # the bank's entry says that this is its lesson
    (warning,) = source_of({"family": "gradient-step", "data": data}, "the notes").issue().warnings
    assert "50.800 to 6508.938" in warning


@pytest.mark.parametrize("name", sorted(PRINTED))
def test_clean_data_gives_no_warning(name):
    assert load_problem(name).issue().warnings == ()
