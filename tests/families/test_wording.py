"""Sentences stay clear whatever the classes are called."""

import pytest

from tests.families.variants import problem


@pytest.mark.parametrize(("one", "other"), [("1", "0"), ("+", "-"), ("yes", "no")])
def test_a_count_never_stands_next_to_the_name_of_a_class(one, other):
    labels = [one, one, other, one]
    table = {"columns": ["A", "Class"], "rows": list(map(list, zip("aabb", labels, strict=True)))}
    points = {"x": [1, 2, 3, 4], "y": labels}
    for family, data, part, sentence in (
        ("split-table", table, "entropy", f"There are 4 rows: 3 of class {one} and 1 of class {other}."),
        ("id3-tree", table, "entropy", f"has 3 of class {one} and 1 of class {other}."),
        ("threshold-split", points, "left", f"The left leaf has 2 of class {one}."),
        ("knn-classify", {**points, "query": 0, "k": 3}, "predict.3", f"2 for class {one} and 1 for class {other}."),
    ):
        why = next(step.why for step in problem(family, data=data).steps if step.id == part)
        assert sentence in why.replace("\\", "")
