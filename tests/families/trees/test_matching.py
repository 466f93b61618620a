from collections import Counter

import pytest

from autograder.authoring import Figure, InputError
from tests.families.oracles.tree_matching import PLACES, read_figure
from tests.families.trees.marks import marked
from tests.families.variants import problem
from tests.marks import values_of


def stump(yes, no, threshold=4):
    return {"feature": 1, "threshold": threshold, "yes": {"predict": yes}, "no": {"predict": no}}


@pytest.mark.parametrize("given", ["tree", "regions"])
@pytest.mark.parametrize("difficulty", ["easy", "medium", "hard"])
def test_as_drawn_only_the_keyed_figure_agrees_with_the_given_one(given, difficulty):
    keys = Counter()
    for seed in range(20):
        issued = problem("tree-matching", seed, draw={"given": given, "difficulty": difficulty})
        panels = (panel for block in issued.statement if isinstance(block, Figure) for panel in block.panels)
        seen = {letter: tuple(map(read, PLACES)) for letter, read in map(read_figure, panels)}
        shown, key = seen.pop(""), values_of(issued)["figure"]
        assert [letter for letter in seen if seen[letter] == shown] == [key]
        assert len(set(seen.values())) == 4
        assert all(marked(issued, figure=letter)["figure"].mistake for letter in seen.keys() - {key})
        keys[key] += 1
    assert len(keys) > 2


def test_leaves_may_be_classes_and_a_point_on_the_threshold_passes():
    issued = problem("tree-matching", data={"tree": stump("cat", "dog"), "queries": [[4, 9]]})
    assert values_of(issued)["predict.1"] == "cat"
    assert marked(issued, predict_1="dog")["predict.1"].score == 0


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        ({"tree": stump(1, 1)}, "too symmetric"),
        ({"tree": stump(1, 2, threshold=12)}, "has no region"),
        ({"tree": {"predict": 1}}, "2 to 8 leaves"),
        ({"tree": {"feature": 1, "predict": 1}}, "either predict alone"),
        ({"tree": stump(1, 2), "queries": [[1]]}, "needs 2 numbers"),
    ],
)
def test_a_tree_that_cannot_be_asked_is_refused(data, complaint):
    with pytest.raises(InputError, match=complaint):
        problem("tree-matching", data=data)
