"""The blocks that a statement is made of, the walk over them that every output shares, and their JSON."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Generic, TypeAlias, TypeVar

from autograder.core.problem.figure import Circle, Figure, Label, Line, Node, Path, Plot, Points, Region


@dataclass(frozen=True)
class Table:
    """A table whose cells are inline Markdown with `$maths$`. `align` has an l, c (the default) or r per column."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    align: str = ""
    caption: str = ""

    def side(self, column: int) -> str:
        """How a column is aligned: l, c or r."""
        given = self.align[column : column + 1]
        return given if given in ("l", "r") else "c"


# A string is Markdown with `$maths$` and `$$displayed maths$$`.
Block: TypeAlias = str | Table | Figure
Written = TypeVar("Written")


class BlockWriter(ABC, Generic[Written]):
    """Walks a statement's blocks. Each output is a subclass that says how it writes text, a table and a figure."""

    @abstractmethod
    def text(self, markdown: str) -> Written: ...

    @abstractmethod
    def table(self, table: Table) -> Written: ...

    @abstractmethod
    def figure(self, figure: Figure) -> Written: ...

    def beside(self, table: Table, figure: Figure) -> Written | None:
        """Write a table and the figure after it side by side, or give None to have them one under the other."""
        return None

    def write(self, blocks: Iterable[Block]) -> list[Written]:
        written: list[Written] = []
        waiting = list(blocks)
        while waiting:
            block = waiting.pop(0)
            if isinstance(block, str):
                written.append(self.text(block))
            elif isinstance(block, Figure):
                written.append(self.figure(block))
            elif waiting and isinstance(waiting[0], Figure) and (pair := self.beside(block, waiting[0])):
                written.append(pair)
                del waiting[0]
            else:
                written.append(self.table(block))
        return written


_TYPES = {each.__name__: each for each in (Table, Figure, Plot, Node, Points, Line, Path, Circle, Region, Label)}


def block_to_json(block: Any) -> Any:
    if is_dataclass(block):
        changed = (field.name for field in fields(block) if getattr(block, field.name) != field.default)
        return {"type": type(block).__name__, **{name: block_to_json(getattr(block, name)) for name in changed}}
    return [block_to_json(each) for each in block] if isinstance(block, (tuple, list)) else block


def block_from_json(stored: Any) -> Any:
    if isinstance(stored, dict):
        return _TYPES[stored["type"]](
            **{name: block_from_json(each) for name, each in stored.items() if name != "type"}
        )
    return tuple(map(block_from_json, stored)) if isinstance(stored, list) else stored
