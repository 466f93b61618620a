"""The blocks that a statement is made of, and their JSON."""

from __future__ import annotations

from dataclasses import dataclass, fields, is_dataclass
from typing import Any, TypeAlias

from autograder.core.problem.figure import Circle, Figure, Label, Line, Node, Path, Plot, Points, Region


@dataclass(frozen=True)
class Table:
    """Every cell is inline Markdown with `$maths$`. `align` has an l, c or r for each column; the default is c."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    align: str = ""
    caption: str = ""


# A string is Markdown with `$maths$` and `$$displayed maths$$`.
Block: TypeAlias = str | Table | Figure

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
