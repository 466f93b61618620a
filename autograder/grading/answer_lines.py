"""The lines of a text answer file, gathered into a name and an answer for each part."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.grading.answer_names import LABEL, Names, is_numbered, undecorated
from autograder.problem.model import Sheet

SEPARATOR = re.compile("[:=：＝]")
_COMMENT_MARKS = ("#", "＃", "//")
# A label with no colon after it: `1a) 0.5`, `1(a) 0.5`, `1a,0.5`, `(a) 0.5`, or a label alone.
_LOOSE_LABEL = re.compile(rf"({LABEL}|\(?[a-z]{{1,2}}\))(?:\s*[,;]\s*|\s+|(?<=\))|$)", re.IGNORECASE)
_NUMBERS = re.compile(r"[-−+\d\s.,;/eE()\[\]]*")
_STARTS_AS_VALUE = re.compile(r"[-−+(\[{\s]*[.√]?\d")
_STARTS_MID_SUM = re.compile(r"[=≈×·÷^]|[-−+*/]\s*(?:[\d(√.]|log|ln|sqrt)")
_ENDS_MID_SUM = re.compile(r"[-−=≈+*/×·÷^]$")
_ONE_VALUE_KINDS = frozenset({"number", "count", "vector", "matrix", "set", "choice", "line", "expression"})


@dataclass(frozen=True)
class Entry:
    """An answer as it was given. `part` is None where the name is not on the sheet, `name` empty for a stray line."""

    line: int  # 0 in JSON
    name: str
    answer: str
    part: str | None
    doubt: str = ""  # why it cannot be marked


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(_COMMENT_MARKS)


class LineReader:
    def __init__(self, sheet: Sheet, names: Names) -> None:
        self._names = names
        sources = [problem.data for problem in sheet.problems] + [step.spec for step in names.steps.values()]
        self._values_with_hash = {text.casefold() for text in _strings(sources) if "#" in text}

    def entries(self, lines: Sequence[str]) -> Iterator[Entry]:
        index = 0
        while index < len(lines):
            line = lines[index].strip()
            index += 1
            entry = self.named(line, index) if line and not is_comment(line) else None
            if entry and entry.part:
                answer, index = self._with_continuation(entry, lines, index)
                yield Entry(entry.line, entry.name, answer, entry.part, entry.doubt)
            elif line and not is_comment(line):
                name, *rest = SEPARATOR.split(line, maxsplit=1)
                named = rest and name.strip() and len(name) <= self._names.longest
                yield Entry(index, name.strip(), rest[0].strip(), None) if named else Entry(index, "", line, None)

    def named(self, line: str, number: int) -> Entry | None:
        """The line as an answer to one of the sheet's parts. The longest name wins, as ids may hold `:` and `=`."""
        for separator in reversed(list(SEPARATOR.finditer(line, 0, self._names.longest))):
            name, answer = line[: separator.start()], line[separator.end() :]
            if part := self._names.find(name):
                if name.count("**") == 1:  # the colon is inside the bold type
                    answer = answer.removeprefix("**")
                if separator[0] == ":" and answer.startswith("="):
                    answer = answer[1:]
                return Entry(number, name.strip(), answer.strip(), part)
        name, tab, answer = line.partition("\t")
        if tab and (part := self._names.find(name)):
            return Entry(number, name.strip(), answer.strip(), part)
        loose = _LOOSE_LABEL.match(line[: self._names.longest])
        if loose and (part := self._names.find(loose[1])):
            answer = line[loose.end() :]
            dash = re.match(r"[-–—]\s", answer)
            doubt = f'The dash after {loose[1]} may be a minus sign. Write "{loose[1]}: " and then the answer.'
            return Entry(number, loose[1], answer, part, doubt if dash else "")
        return None

    def _with_continuation(self, entry: Entry, lines: Sequence[str], index: int) -> tuple[str, int]:
        """The whole answer, and the index of the first line after it."""
        kind = self._names.steps[entry.part or ""].kind
        free_form = kind not in _ONE_VALUE_KINDS
        margin = _indent(lines[index - 1])
        pieces = [self._uncommented(entry.answer, kind)]
        last = pieces[0]
        unclosed = _unclosed(last)
        gap = False
        for position in range(index, len(lines)):
            line = lines[position].strip()
            if not line:
                gap = True
                continue
            if is_comment(line):
                if unclosed > 0 and not gap:
                    continue
                break
            indented = _indent(lines[position]) > margin
            if self._starts_an_entry(line, inside=indented and (free_form or unclosed > 0), loosely=free_form):
                break
            text = self._uncommented(line, kind)
            if free_form and (indented or not gap or kind == "manual"):
                pieces.append("\n" + " " * _indent(lines[position]) + text)
            elif not last and (not gap or _STARTS_AS_VALUE.match(text) or self._is_option(entry, text)):
                pieces.append(text)
            elif unclosed > 0 and (not gap or _NUMBERS.fullmatch(text)):
                pieces.append((" " if last.endswith((",", ";")) or _ENDS_MID_SUM.search(last[-1:]) else "\n") + text)
            elif gap:
                break
            elif kind in ("matrix", "vector", "set") and _NUMBERS.fullmatch(text) and _STARTS_AS_VALUE.match(text):
                pieces.append((" " if last.endswith((",", ";")) else "\n") + text)
            elif kind != "choice" and (_STARTS_MID_SUM.match(text) or _ENDS_MID_SUM.search(last[-1:])):
                pieces.append(" " + text)
            else:
                break
            last, gap, index = text, False, position + 1
            unclosed += _unclosed(text)
        return "".join(pieces).strip(), index

    def _starts_an_entry(self, line: str, *, inside: bool, loosely: bool) -> bool:
        """Whether a line begins an answer of its own, perhaps under a name that is not on the sheet."""
        known = self.named(line, 0)
        if known:
            return not inside or is_numbered(known.name)
        separator = SEPARATOR.search(line, 0, self._names.longest)
        if not separator:
            return False
        name = undecorated(line[: separator.start()])
        if is_numbered(name):
            return True
        # `H = 0.97` under a label is its answer; `note: see over` is not.
        return separator[0] in ":：" and not (inside or loosely) and name.casefold() not in ("answer", "ans")

    def _is_option(self, entry: Entry, text: str) -> bool:
        options = self._names.steps[entry.part or ""].spec.get("options", ())
        return any(str(option).casefold() == text.casefold() for option in options)

    def _uncommented(self, answer: str, kind: str) -> str:
        """An answer without its trailing comment. A `#` in an essay, or in a value such as `C#`, stays."""
        if kind == "manual" or "#" not in answer:
            return answer
        hidden = answer
        for value in sorted(self._values_with_hash, key=len, reverse=True):
            hidden = re.sub(re.escape(value), lambda found: "_" * len(found[0]), hidden, flags=re.IGNORECASE)
        return answer[: len(hidden.partition("#")[0])].strip()


def _indent(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip())


def _unclosed(text: str) -> int:
    return sum(map(text.count, ("(", "[", "{", "\\begin"))) - sum(map(text.count, (")", "]", "}", "\\end")))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
