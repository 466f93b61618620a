"""A table of categories with a class column, as the tree families take it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import Field, field_validator, model_validator

from autograder.core.formula.text import listing, literal
from autograder.core.problem.blocks import Table
from autograder.families.spelling import folded
from autograder.solver.family import Fields, Word

MOST_ROWS = 2000
MOST_COLUMNS = 30
MOST_VALUES = 50


def spelling_of(word: str, known: Sequence[str], what: str) -> str:
    for each in known:
        if folded(each) == folded(word):
            return each
    raise ValueError(f"{word!r} is not {what}. Choose from: {', '.join(dict.fromkeys(known))}")


def values_in_words(values: Mapping[str, str]) -> str:
    """`Sky is clear and Wind is calm`, as Markdown."""
    return listing([f"{literal(name)} is {literal(value)}" for name, value in values.items()])


@dataclass(frozen=True)
class Sample:
    """Some rows, each by column, and the attributes that are left to split on."""

    rows: tuple[dict[str, str], ...]
    attributes: tuple[str, ...]
    target: str

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def classes(self) -> Counter[str]:
        return Counter(row[self.target] for row in self.rows)

    def split(self, attribute: str) -> dict[str, Sample]:
        """A branch for each value that occurs, in order of first appearance."""
        rest = tuple(name for name in self.attributes if name != attribute)
        values = dict.fromkeys(row[attribute] for row in self.rows)
        return {
            value: Sample(tuple(row for row in self.rows if row[attribute] == value), rest, self.target)
            for value in values
        }


class TableData(Fields):
    story: str | None = None  # Markdown
    columns: list[Word] = Field(min_length=2, max_length=MOST_COLUMNS)
    rows: list[list[Word]] = Field(min_length=1, max_length=MOST_ROWS)
    target: Word | None = None
    where: dict[str, Word] | None = None
    log_table: bool | None = None  # the sheet tabulates the logarithms needed

    @field_validator("rows")
    @classmethod
    def _one_spelling(cls, rows: list[list[str]]) -> list[list[str]]:
        """`Yes` and `yes` in one column are one value, spelt as it first was."""
        first: dict[tuple[int, str], str] = {}
        return [[first.setdefault((index, folded(cell)), cell) for index, cell in enumerate(row)] for row in rows]

    @model_validator(mode="after")
    def _is_a_table(self) -> Any:
        if "" in self.columns or len(set(map(folded, self.columns))) < len(self.columns):
            raise ValueError(f"every column needs a name of its own, but they are {self.columns}")
        for number, row in enumerate(self.rows, 1):
            if len(row) != len(self.columns):
                raise ValueError(f"row {number} has {len(row)} values but there are {len(self.columns)} columns")
            if "" in row:
                raise ValueError(f"row {number} has no value for {self.columns[row.index('')]}. Fill it in")
        for name, values in zip(self.columns, zip(*self.rows, strict=True), strict=True):
            if len(set(values)) > MOST_VALUES:
                raise ValueError(f"{name} has more than {MOST_VALUES} different values. Group them, or drop the column")
        if not self.sample().attributes:
            raise ValueError("where leaves no attribute to split on")
        return self

    def whole(self) -> Sample:
        target = self.columns[-1] if self.target is None else spelling_of(self.target, self.columns, "a column")
        rows = tuple(dict(zip(self.columns, row, strict=True)) for row in self.rows)
        return Sample(rows, tuple(name for name in self.columns if name != target), target)

    def sample(self) -> Sample:
        """The rows that `where` keeps, without its columns."""
        sample = self.whole()
        for name, value in (self.where or {}).items():
            attribute = spelling_of(name, sample.attributes, "an attribute that where can use")
            branches = sample.split(attribute)
            sample = branches[spelling_of(value, list(branches), f"a value of {attribute} in these rows")]
        return sample

    def block(self) -> Table:
        rows = tuple((str(number), *map(literal, row)) for number, row in enumerate(self.rows, 1))
        return Table(("Row", *map(literal, self.columns)), rows, "r" + "l" * len(self.columns))
