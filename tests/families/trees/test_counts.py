import pytest

from autograder.authoring import InputError
from tests.families.trees.marks import statuses
from tests.families.variants import problem
from tests.marks import values_of

SPLITS = {"A": {"no": [30, 10], "yes": [10, 30]}, "B": {"no": [20, 40], "yes": [20, 0]}}


def issued(criterion, splits=SPLITS):
    return problem("split-counts", data={"classes": ["+", "-"], "splits": splits}, conventions={"criterion": criterion})


def test_the_misclassification_rate_ties_where_gini_prefers_the_pure_branch():
    by_error, by_gini = issued("misclassification"), issued("gini")
    assert [values_of(by_error)[f"weighted.{name}"] for name in "AB"] == [0.25, 0.25]
    assert [values_of(by_gini)[f"weighted.{name}"] for name in "AB"] == pytest.approx([3 / 8, 1 / 3])
    assert [statuses(by_error, best=name) for name in "AB"] == [["correct"], ["correct"]]
    assert [statuses(by_gini, best=name) for name in "AB"] == [["incorrect"], ["correct"]]
    assert by_error.warnings and not by_gini.warnings


@pytest.mark.parametrize(
    ("branches", "complaint"),
    [
        ({"no": [20, 40], "yes": [21, 0]}, "the same examples"),
        ({"no": [40, 40], "yes": [0, 0]}, "no examples"),
        ({"no": [20, 40], "yes": [20]}, "one for each class"),
        ({"no": [40, 40]}, "branches, but has 1"),
    ],
)
def test_counts_that_do_not_divide_one_node_are_refused(branches, complaint):
    with pytest.raises(InputError, match=complaint):
        issued("gain", {**SPLITS, "B": branches})


def test_a_table_offers_the_misclassification_rate_only_where_it_is_wanted():
    assert "error" not in values_of(problem("split-table", ask=["*"]))
    assert "error" in values_of(problem("split-table", ask=["*"], conventions={"criterion": "misclassification"}))
    assert list(values_of(problem("split-table", ask=["error"]))) == ["error"]
