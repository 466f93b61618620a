"""Name a bank entry under other conventions than its own, such as `svm-alphas~margin=half`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from autograder.bank.source import Source
from autograder.bank.validation import validated
from autograder.core.errors import InputError

_MARK = "~"


def usual_name(name: str) -> str:
    return name.partition(_MARK)[0]


def name_under(source: Source, name: str, conventions: Mapping[str, Any]) -> str:
    """The entry's name, followed by each of these conventions that it sets otherwise."""
    own = source.recipe.conventions.model_dump(mode="json")
    other = sorted((key, str(value)) for key, value in conventions.items() if own.get(key, value) != value)
    return _MARK.join([name, *(f"{key}={value}" for key, value in other if quote(value, safe="") == value)])


def source_under(source: Source, name: str) -> Source | None:
    """The entry under the conventions in `name`. None unless `name_under` would write that name."""
    recipe = source.recipe
    given = {key: value for key, _, value in (each.partition("=") for each in name.split(_MARK)[1:])}
    chosen = {key: {"True": True, "False": False}.get(value, value) for key, value in given.items()}
    try:
        own = recipe.conventions.model_dump(mode="json", exclude_unset=True)
        conventions = validated(recipe.family.conventions, own | chosen)
        altered = replace(source, recipe=replace(recipe, conventions=conventions))
    except InputError:
        return None
    is_as_written = name_under(source, usual_name(name), conventions.model_dump(mode="json")) == name
    return altered if is_as_written and source.random else None
