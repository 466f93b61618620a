import pytest

from autograder.authoring.spelling import one_spelling
from autograder.bank.source import source_of
from autograder.core.marking.key import key_answers

MIXED = ["−1", "-1.0", "+1", "1"]


@pytest.mark.parametrize(
    ("family", "data"),
    [
        ("knn-classify", lambda y: {"x": [1, 2, 3, 7], "y": y, "query": 2.7, "k": 3}),
        ("threshold-split", lambda y: {"x": [1, 2, 3, 7], "y": y}),
        ("split-table", lambda y: {"columns": ["A", "C"], "rows": list(map(list, zip("aabb", y, strict=True)))}),
    ],
)
def test_a_class_spelt_in_two_ways_is_one_class(family, data):
    mixed, clean = (
        source_of({"family": family, "data": data(y)}, "test").issue() for y in (MIXED, ["−1", "−1", "+1", "+1"])
    )
    assert key_answers(mixed) == key_answers(clean)
    assert mixed.warnings == clean.warnings == ()


def test_codes_and_signs_that_differ_stay_apart():
    words = ["1", "01", "-1", "1.1", "1.10", "10", "+", "-", "+a", "a"]
    assert one_spelling(words) == words
