import re
from pathlib import Path

import pytest
import tomllib

from autograder.bank.source import source_of
from tests.families.trees.marks import values

GUIDE = (Path(__file__).parents[3] / "docs/families/trees.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("example", re.findall("(?s)```toml\n(.*?)```", GUIDE), ids=lambda text: text.split('"')[1])
def test_each_example_is_clean_and_its_mistakes_are_listed(example):
    problem = source_of(tomllib.loads(example), "example").issue()
    assert not problem.warnings
    assert all(f"`{mistake}`" in GUIDE for mistake in problem.feedback)
    if problem.family == "id3-tree":
        assert f"`{values(problem)['tree']}`" in GUIDE
