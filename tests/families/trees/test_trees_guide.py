import re

import pytest
import tomllib

from autograder.bank.source import source_of
from tests.marks import values_of
from tests.places import manual

GUIDE = manual("families/trees.md")


@pytest.mark.parametrize("example", re.findall("(?s)```toml\n(.*?)```", GUIDE), ids=lambda text: text.split('"')[1])
def test_each_example_is_clean_and_its_mistakes_are_listed(example):
    problem = source_of(tomllib.loads(example), "example").issue()
    assert not problem.warnings
    assert all(f"`{mistake}`" in GUIDE for mistake in problem.feedback)
    if problem.family == "id3-tree":
        assert f"`{values_of(problem)['tree']}`" in GUIDE
