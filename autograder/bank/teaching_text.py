"""Read the text that an assignment has between its problems: headings, prose, callouts, tables and images."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from textwrap import dedent
from typing import Any

from pydantic import model_validator

from autograder.bank.images import text_and_images
from autograder.bank.validation import located, suggestion, validated
from autograder.core.errors import AuthorError
from autograder.core.formula.text import INLINE_MATHS
from autograder.core.problem.blocks import CALLOUTS, Block, Callout, Heading, Passages, Table
from autograder.solver.family import Fields, Word

_CALLOUT = re.compile(r"\s*:{3,}\s*([^\s:]*):?\s*(.*?)\s*")
_FOR_THE_SOLUTION = re.compile(r"(?<![`:])::+ *(solution|answer)\b", re.IGNORECASE)
_HEADING = re.compile(r"(##?) +(\S.*?)\s*")
_CODE_FENCE = re.compile(r"\s*(?:```[^`]*|~~~.*)")
_TABLE_RULE = re.compile(r"(?=.*\|)\s*\|?(?:\s*:?-+:?\s*\|)*\s*:?-+:?\s*\|?\s*")
_CELL_PIECE = re.compile(rf"\\.|`[^`]*`|{INLINE_MATHS}|.")
_CAPTION = "Table:"
_CHARACTERS_A_ROW = 120
_MOST_ROWS = 7


class AroundProblem(Fields):
    """The keys of a [[problems]] entry that are not the problem's own."""

    section: Word = ""
    subsection: Word = ""
    before: str = ""
    after: str = ""


class Closing(Fields):
    section: Word = ""
    text: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_bare(cls, written: Any) -> Any:
        return {"text": written} if isinstance(written, str) else written


def without_teaching(entry: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in entry.items() if name not in AroundProblem.model_fields}


def read_passages(
    entries: Sequence[dict[str, Any]], closing: Closing, folder: Path, in_notation: Callable[[str], str]
) -> tuple[Passages, ...]:
    """The text around each problem, or nothing if there is none. The closing text follows the last problem's own."""
    reader, passages = _Reader(folder, in_notation), []
    for number, entry in enumerate(entries, 1):
        with located(f"problem {number}"):
            if "closing" in entry:
                raise AuthorError("closing: after the problems, write [closing] on a line, and then text = '''...'''.")
            for table in (entry, entry.get("data")):
                refuse_callouts(isinstance(table, dict) and table.get("statement"), "statement")
            # A misspelt key is refused here, where the right one can be suggested.
            own = (name for name in entry if get_close_matches(name, AroundProblem.model_fields, cutoff=0.75))
            text = validated(AroundProblem, {name: entry[name] for name in own})
            before = reader.read("before", text.before, text.section, text.subsection)
            passages.append(Passages(before, reader.read("after", text.after)))
    ending = reader.read("closing", closing.text, closing.section)
    passages[-1] = replace(passages[-1], after=passages[-1].after + ending)
    return tuple(passages) if any(each != Passages() for each in passages) else ()


def refuse_callouts(text: object, place: str) -> None:
    """Refuse `::: solution` where it would be printed for the students as it stands."""
    if isinstance(text, str) and _FOR_THE_SOLUTION.search(text):
        raise AuthorError(f"{place}: students see all of this text. Move the callout to a `before` or an `after`.")


@dataclass
class _Open:
    """The whole text, or a callout that is not closed yet."""

    kind: str = ""
    title: str = ""
    blocks: list[Block] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)


class _Reader:
    """Reads an assignment's texts in order, numbering their headings."""

    def __init__(self, folder: Path, in_notation: Callable[[str], str]) -> None:
        self._folder, self._in_notation = folder, in_notation
        self._section = self._subsection = 0

    def read(self, place: str, text: str, section: str = "", subsection: str = "") -> tuple[Block, ...]:
        titles = f"# {section}\n" * bool(section) + f"## {subsection}\n" * bool(subsection)
        with located(place):
            return self._blocks(self._in_notation(titles + dedent(text)).splitlines())

    def _blocks(self, lines: list[str]) -> tuple[Block, ...]:
        nested, in_code = [_Open()], False
        for line in lines:
            in_code ^= bool(_CODE_FENCE.fullmatch(line))
            fence = None if in_code else _CALLOUT.fullmatch(line)
            heading = None if in_code or len(nested) > 1 else _HEADING.fullmatch(line)
            if not fence and not heading:
                if not in_code and _FOR_THE_SOLUTION.search(line):
                    raise AuthorError(f"open a callout on a line of its own, with three colons: {line.strip()}")
                nested[-1].lines.append(line)
                continue
            blocks = self._so_far(nested[-1])
            if heading:
                blocks.append(self._heading(len(heading[1]), heading[2]))
            elif fence and fence[1]:
                nested.append(_opened(fence[1].lower(), fence[2]))
            elif len(nested) == 1:
                raise AuthorError("a line of ::: closes nothing. Open a callout with its kind, as in ::: definition.")
            else:
                closed = nested.pop()
                if closed.kind == "answer":
                    _leave_room(nested[-1].blocks, blocks)
                nested[-1].blocks.append(Callout(closed.kind, closed.title, tuple(blocks)))
        if in_code:
            raise AuthorError("a block of code is never closed. End it with a line of ```.")
        if len(nested) > 1:
            raise AuthorError(f"::: {nested[-1].kind} is never closed. End it with a line of :::.")
        return tuple(self._so_far(nested[0]))

    def _so_far(self, within: _Open) -> list[Block]:
        for piece in _text_and_tables(dedent("\n".join(within.lines)).splitlines()):
            within.blocks += text_and_images(piece, self._folder) if isinstance(piece, str) else [piece]
        within.lines.clear()
        return within.blocks

    def _heading(self, level: int, text: str) -> Heading:
        if level == 1:
            self._section, self._subsection = self._section + 1, 0
            return Heading(1, str(self._section), text)
        self._subsection += 1
        return Heading(2, f"{self._section}.{self._subsection}" if self._section else "", text)


def _leave_room(earlier: list[Block], answer: Sequence[Block]) -> None:
    """Give a question that comes just before this answer room to write it in."""
    if earlier and isinstance(question := earlier[-1], Callout) and question.kind == "question":
        length = sum(len(block) for block in answer if isinstance(block, str))
        earlier[-1] = replace(question, rows=min(1 + length // _CHARACTERS_A_ROW, _MOST_ROWS))


def _opened(kind: str, title: str) -> _Open:
    if kind not in CALLOUTS:
        raise AuthorError(f"there is no callout called {kind!r}. {suggestion(kind, CALLOUTS)}")
    if title.lower().strip("()") in ("solution", "solution only", "solution-only"):
        raise AuthorError(f"to keep a {kind} for the solution, put it between lines of `::: solution` and `:::`.")
    return _Open(kind, title)


def _text_and_tables(lines: list[str]) -> Iterator[str | Table]:
    prose: list[str] = []
    in_code = False
    while lines:
        line = lines.pop(0)
        in_code ^= bool(_CODE_FENCE.fullmatch(line))
        if in_code or "|" not in line or not lines or not _TABLE_RULE.fullmatch(lines[0]):
            prose.append(line)
            continue
        yield from filter(None, ["\n".join(prose).strip()])
        prose.clear()
        yield _table(_cells(line), lines)
    yield from filter(None, ["\n".join(prose).strip()])


def _table(header: tuple[str, ...], lines: list[str]) -> Table:
    """Take a table's rule, rows and caption from the start of `lines`."""
    sides = ("l" if not rule.endswith(":") else "c" if rule.startswith(":") else "r" for rule in _cells(lines.pop(0)))
    rows = []
    while lines and "|" in lines[0] and not lines[0].startswith(_CAPTION):
        rows.append(_cells(line := lines.pop(0)))
        if len(rows[-1]) != len(header):
            raise AuthorError(f"a table has {len(header)} columns, and this row has {len(rows[-1])}: {line.strip()}")
    while lines and not lines[0].strip():
        del lines[0]
    caption = lines.pop(0).removeprefix(_CAPTION).strip() if lines and lines[0].startswith(_CAPTION) else ""
    return Table(header, tuple(rows), "".join(sides), caption)


def _cells(line: str) -> tuple[str, ...]:
    """Split a row at its bars, other than those in maths or code."""
    cells = [""]
    pieces = _CELL_PIECE.findall(line.strip().removeprefix("|"))
    for piece in pieces[:-1] if pieces[-1:] == ["|"] else pieces:
        if piece == "|":
            cells.append("")
        else:
            cells[-1] += piece
    return tuple(cell.strip() for cell in cells)
