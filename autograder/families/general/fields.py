"""Field types and checks for problems that are written as data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from string import ascii_uppercase
from typing import Annotated

from pydantic import AfterValidator, Field

from autograder.solver.family import Word

LETTERS = ascii_uppercase
NEW_LINE = "\\\n"  # in inline Markdown


def _usable_id(name: str) -> str:
    if set(name) & set(":#*="):
        raise ValueError("an id is typed in answer files, so it cannot hold : # * or =")
    return name


Text = Annotated[Word, Field(min_length=1)]
Id = Annotated[Text, AfterValidator(_usable_id)]


def check_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{what} {name!r} is there twice. Change or remove one")
