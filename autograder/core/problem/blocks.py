"""The blocks that a statement is made of, the walk over them that every output shares, and their JSON."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any, Generic, TypeAlias, TypeVar

from autograder.core.problem.figure import (
    Circle,
    Diagram,
    Edge,
    Figure,
    Label,
    Line,
    Node,
    Path,
    Plot,
    Points,
    Region,
    Vertex,
)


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


@dataclass(frozen=True)
class Image:
    """An author's picture. `alt` and `caption` are inline Markdown."""

    data: str  # the file, in base 64
    format: str  # "png" or "jpeg"
    pixels: tuple[int, int]  # across and down
    alt: str
    width: float  # as a share of the line
    caption: str = ""


@dataclass(frozen=True)
class Heading:
    level: int  # 1 for a section, 2 for a subsection
    number: str
    text: str  # inline Markdown


CALLOUTS = ("definition", "theorem", "example", "note", "takeaway", "question", "answer", "solution")
_SOLUTION_ONLY = ("answer", "solution")


@dataclass(frozen=True)
class Callout:
    """Text that is set apart, such as a definition. A "solution" only hides its blocks from students."""

    kind: str  # one of CALLOUTS
    title: str  # inline Markdown
    blocks: tuple[Block, ...]
    rows: int = 1  # for a question: a handout leaves it the room of this many short parts

    @property
    def heading(self) -> str:
        """Its first words, as inline Markdown."""
        name = self.kind.title()
        return f"**{name}** ({self.title})." if self.title else f"**{name}.**"


# A string is Markdown with `$maths$` and `$$displayed maths$$`.
Block: TypeAlias = str | Table | Figure | Image | Heading | Callout


@dataclass(frozen=True)
class Passages:
    """The teaching text around one problem of an assignment."""

    before: tuple[Block, ...] = ()
    after: tuple[Block, ...] = ()

    def shown(self, *, solution: bool) -> Passages:
        """What a solution shows, or else what a student may see."""
        return Passages(tuple(_shown(self.before, solution)), tuple(_shown(self.after, solution)))


def _shown(blocks: Iterable[Block], solution: bool) -> Iterator[Block]:
    for block in blocks:
        if not isinstance(block, Callout):
            yield block
        elif solution or block.kind not in _SOLUTION_ONLY:
            inside = tuple(_shown(block.blocks, solution))
            yield from inside if block.kind == "solution" else [replace(block, blocks=inside)] * bool(inside)


Written = TypeVar("Written")


class BlockWriter(ABC, Generic[Written]):
    """Walks a statement's blocks. Each output is a subclass that says how it writes text, a table and a figure."""

    @abstractmethod
    def text(self, markdown: str) -> Written: ...

    @abstractmethod
    def table(self, table: Table) -> Written: ...

    @abstractmethod
    def figure(self, figure: Figure) -> Written: ...

    def image(self, image: Image) -> list[Written]:
        """Write an image. An output that cannot show one describes it."""
        return self.write([f"**Image:** {image.alt}", *[image.caption] * (image.caption not in ("", image.alt))])

    def heading(self, heading: Heading) -> list[Written]:
        return [self.text(f"# {heading.number} {heading.text}")]

    def callout(self, callout: Callout) -> list[Written]:
        return self.write([callout.heading, *callout.blocks])

    def beside(self, table: Table, figure: Figure) -> Written | None:
        """Write a table and the figure after it side by side, or give None to have them one under the other."""
        return None

    def compared(self, figure: Figure, options: Figure) -> Written | None:
        """Write a figure and the next one together, or give None to write each by itself."""
        return None

    def write(self, blocks: Iterable[Block]) -> list[Written]:
        written: list[Written] = []
        waiting = list(blocks)
        while waiting:
            block = waiting.pop(0)
            if isinstance(block, str):
                written.append(self.text(block))
            elif waiting and (pair := self._pair(block, waiting[0])):
                written.append(pair)
                del waiting[0]
            elif isinstance(block, Figure):
                written.append(self.figure(block))
            elif isinstance(block, Image):
                written += self.image(block)
            elif isinstance(block, Heading):
                written += self.heading(block)
            elif isinstance(block, Callout):
                written += self.callout(block)
            else:
                written.append(self.table(block))
        return written

    def _pair(self, block: Block, following: Block) -> Written | None:
        if isinstance(block, Table) and isinstance(following, Figure):
            return self.beside(block, following)
        if isinstance(block, Figure) and isinstance(following, Figure):
            return self.compared(block, following)
        return None


_FIGURE_TYPES = (Figure, Plot, Node, Points, Line, Path, Circle, Region, Label, Diagram, Vertex, Edge)
_TYPES = {each.__name__: each for each in (Table, Image, Heading, Callout, Passages, *_FIGURE_TYPES)}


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
