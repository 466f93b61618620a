"""Apriori on Han, Kamber and Pei's table 6.1, and on bad data."""

import pytest

from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from tests.families.variants import problem
from tests.marks import values_of

BASKETS = [[1, 2, 5], [2, 4], [2, 3], [1, 2, 4], [1, 3], [2, 3], [1, 3], [1, 2, 3, 5], [1, 2, 3]]
HAN = {"baskets": BASKETS, "min_count": 2, "rules": [{"if": [1, 2], "then": [5]}]}


def values(data):
    return values_of(problem("apriori", data=data, ask=["*"]))


def test_the_textbooks_answers():
    found = values(HAN)
    assert found["frequent.2"] == [[1, 2], [1, 3], [1, 5], [2, 3], [2, 4], [2, 5]]
    assert found["candidates.3"] == found["frequent.3"] == [[1, 2, 3], [1, 2, 5]]
    assert (found["candidates.4"], found["confidence.1"], found["lift.1"]) == ([], 0.5, 2.25)


@pytest.mark.parametrize(
    ("answers", "wanted"),
    [
        ({"frequent.2": "12, 13, 23, 24, 25", "candidates.3": "123"}, ["incorrect", "follow_through"]),
        ({"candidates.3": "123, 125, 135, 234, 235, 245", "frequent.3": "123, 125"}, ["not-pruned", "correct"]),
        ({"candidates.3": "123, 124, 125, 135, 234, 235, 245"}, ["not-pruned"]),
        ({"confidence.1": "1", "lift.1": "4.5"}, ["reversed", "follow_through"]),
    ],
)
def test_mistakes_are_named_and_carried_forward(answers, wanted):
    marks = mark_problem(problem("apriori", data=HAN, ask=["*"]), {"frequent.1": "1, 2, 3, 4, 5", **answers}).parts
    assert [part.mistake or part.status for part in marks if part.id in answers] == wanted


def test_the_key_reads_back_whatever_the_items_are_called():
    data = {"baskets": [["a_$", "x, y", "50%", "{q}", "none"]] * 2, "min_count": 2}
    issued = problem("apriori", data=data, ask=["*"])
    assert {part.status for part in mark_problem(issued, key_answers(issued)).parts} == {"correct"}


def test_an_item_is_one_item_however_it_is_spelt_or_repeated():
    data = {"baskets": [["Milk", "milk", "ice cream"], ["ice cream", "MILK"], []], "min_count": 2}
    assert values(data)["frequent.2"] == [["Milk", "ice cream"]]


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"rules": [{"if": [1], "then": [9]}]}, "in no basket"),
        ({"rules": [{"if": [1], "then": [1]}]}, "both sides"),
        ({"rules": [{"if": [1]}]}, "under both"),
        ({"rules": [{"if": [3, 4], "then": [1]}]}, "no confidence"),
        ({"baskets": [list(range(1, 26))] * 2}, "Raise min_count"),
    ],
)
def test_bad_data_is_refused_with_its_cause(change, complaint):
    with pytest.raises(InputError, match=complaint):
        problem("apriori", data={**HAN, **change})
