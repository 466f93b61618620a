"""The lines of a text answer file, gathered into a name and an answer for each part."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from autograder.core.answers.part_names import LABEL, SEPARATOR, Names, is_numbered, undecorated
from autograder.core.kinds import kind_of
from autograder.core.kinds.base import Syntax
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Sheet

HEADING = lazy_pattern(r"[#*=\-\s]{0,40}(?:problem|question|exercise|q) ?(\d{1,3})\b(?![.(]\w)", re.IGNORECASE)
_RULER = lazy_pattern(r"[-=_*~`—]{3,}")
_LETTER_FIRST = lazy_pattern(r"\(?([a-z]{1,2})(\)|\.\s|:)", re.IGNORECASE)
_COMMENT_MARKS = ("#", "＃", "//")
# A label with no colon after it: `1a) 0.5`, `1(a) 0.5`, `1a,0.5`, `(a) 0.5`, or a label alone.
_LOOSE_LABEL = lazy_pattern(rf"({LABEL}|\(?[a-z]{{1,2}}\))(?:\s*[,;]\s*|\s+|(?<=\))|$)", re.IGNORECASE)
_NUMBERS = lazy_pattern(r"[-−+\d\s.,;/eE()\[\]]*")
_STARTS_AS_VALUE = lazy_pattern(r"[-−+(\[{\s]*[.√]?\d")
_STARTS_MID_SUM = lazy_pattern(r"(?:[=≈×·÷^+*/]\s*|[-−]\s+)(?:[-−\d(\[√.\\]|log|ln|sqrt)")
_ENDS_MID_SUM = lazy_pattern(r"[-−=≈+*/×·÷^]$")
_PROSE = lazy_pattern(r"[a-z]{3} [a-z]{3}")


class Entry(NamedTuple):
    """An answer as it was given. `part` is None where the name is not on the sheet, `name` empty for a stray line."""

    line: int  # 0 in JSON
    name: str
    answer: str
    part: str | None
    doubt: str = ""  # why it cannot be marked
    separator: str = ":"  # empty after a label that has no colon or equals sign


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(_COMMENT_MARKS)


class LineReader:
    def __init__(self, sheet: Sheet, names: Names) -> None:
        self._names = names
        self._heading = ""  # the number of the problem whose heading came last
        self._sheet = sheet

    @cached_property
    def _values_with_hash(self) -> set[str]:
        sources = [each.data for each in self._sheet.problems] + [step.spec for step in self._names.steps.values()]
        return {text.casefold() for text in _strings(sources) if "#" in text}

    def entries(self, lines: Sequence[str]) -> Iterator[Entry]:
        index = 0
        while index < len(lines):
            line = lines[index].strip()
            index += 1
            if not line:
                continue
            entry = None if is_comment(line) else self.named(line, index)
            if entry and entry.part:
                answer, index = self._with_continuation(entry, lines, index)
                doubt = entry.doubt or self._working_below(entry, lines, index)
                yield Entry(entry.line, entry.name, answer, entry.part, doubt, entry.separator)
            elif heading := HEADING.match(line):
                self._heading = heading[1]
                _, *rest = SEPARATOR.split(line, maxsplit=1)
                if rest and not is_comment(line) and _STARTS_AS_VALUE.match(rest[0]):
                    yield Entry(index, heading[0].strip(), rest[0].strip(), None)
            elif not is_comment(line):
                name, *rest = SEPARATOR.split(line, maxsplit=1)
                named = rest and name.strip() and len(name) <= self._names.longest
                yield Entry(index, name.strip(), rest[0].strip(), None) if named else Entry(index, "", line, None)

    def named(self, line: str, number: int) -> Entry | None:
        """The line as an answer to one of the sheet's parts. The longest name wins, as ids may hold `:` and `=`."""
        separators = islice(SEPARATOR.finditer(line, 0, self._names.longest), self._names.most_separators + 1)
        for separator in reversed(list(separators)):
            name, answer = line[: separator.start()], line[separator.end() :]
            if part := self._names.find(name):
                if name.count("**") == 1:  # the colon is inside the bold type
                    answer = answer.removeprefix("**")
                if separator[0] == ":" and answer.startswith("="):
                    answer = answer[1:]
                return Entry(number, name.strip(), answer.strip(), part, separator=separator[0])
        name, tab, answer = line.partition("\t")
        if tab and (part := self._names.find(name)):
            return Entry(number, name.strip(), answer.strip(), part)
        loose = _LOOSE_LABEL.match(line[: self._names.longest])
        if loose and (part := self._names.find(loose[1])):
            answer = line[loose.end() :]
            dash = re.match(r"[-–—]\s", answer)
            doubt = f'The dash after {loose[1]} may be a minus sign. Write "{loose[1]}: " and then the answer.'
            return Entry(number, loose[1], answer, part, doubt if dash else "", separator="")
        letter = _LETTER_FIRST.match(line) if self._heading else None
        # Under "Problem 2", `(b)` is 2b; but `b:` could as well be the bias.
        if letter and not (letter[2] == ":" and f"{self._heading}.{letter[1]}" in self._names.steps):
            entry = self.named(self._heading + line, number)
            return entry and entry._replace(name=letter[0].rstrip(": "))
        return None

    def _with_continuation(self, entry: Entry, lines: Sequence[str], index: int) -> tuple[str, int]:
        """The whole answer, and the index of the first line after it."""
        syntax = kind_of(self._names.steps[entry.part or ""]).syntax
        free_form = syntax in (Syntax.BLOCK, Syntax.PROSE)
        if not free_form and _gap_then_comment(lines, index):
            return self._uncommented(entry.answer, syntax).strip(), index
        margin = _indent(lines[index - 1])
        last = self._uncommented(entry.answer, syntax)
        pieces = [last]
        unclosed = _unclosed(last)
        gap = False
        for position in range(index, len(lines)):
            line = lines[position].strip()
            if not line or _RULER.fullmatch(line):
                gap = True
                continue
            indent = _indent(lines[position])
            inside = indent > margin and (free_form or unclosed > 0)
            if is_comment(line) and not (inside and syntax is Syntax.PROSE):
                if unclosed > 0 and not gap:
                    continue
                break
            awaited = not last and not gap and self._answers_the_label_above(entry, line, syntax)
            if not awaited and self._starts_an_entry(line, inside=inside, free_form=free_form):
                break
            text = self._uncommented(line, syntax)
            if free_form and (inside or not gap or syntax is Syntax.PROSE):
                joint: str | None = "\n" * (1 + gap) + " " * indent
            elif last:
                joint = _joint(last, text, syntax, unclosed > 0, gap)
            else:
                joint = "" if not gap or _STARTS_AS_VALUE.match(text) or self._is_option(entry, text) else None
            if joint is None:
                break
            pieces.append(joint + text)
            last, gap, index = text, False, position + 1
            unclosed += _unclosed(text)
        whole = "".join(pieces)
        if "\n" in whole:
            import textwrap  # slow to load, and most answers are one line

            whole = textwrap.dedent(whole)
        return whole.strip(), index

    def _working_below(self, entry: Entry, lines: Sequence[str], index: int) -> str:
        """Why a number cannot be marked where more arithmetic is right under it: either line could be the answer."""
        step, line = self._names.steps[entry.part or ""], "".join(lines[index : index + 1]).strip()
        if kind_of(step).syntax is not Syntax.NUMBER or not _STARTS_AS_VALUE.match(line) or not re.search("[=≈]", line):
            return ""
        if self._starts_an_entry(line, inside=False, free_form=False) or _LOOSE_LABEL.match(line):
            return ""
        return f"Line {index + 1} carries on from {step.label}. Keep the final answer, and put # before working."

    def _answers_the_label_above(self, entry: Entry, line: str, syntax: Syntax) -> bool:
        """Whether a line such as `b = 3`, `(b)` or `2y = 4` is the answer to an empty label right above it."""
        if not is_numbered(entry.name):
            return False
        known = self.named(line, 0)
        if not known:
            return syntax is Syntax.EQUATION and "=" in line and ":" not in line
        if is_numbered(known.name) or known.part == entry.part:
            return False
        return (known.separator == "=" and entry.separator != "=") or not (known.separator or known.answer)

    def _starts_an_entry(self, line: str, *, inside: bool, free_form: bool) -> bool:
        """Whether a line begins something of its own, perhaps under a name that is not on the sheet."""
        known = self.named(line, 0)
        if known:
            return not inside or (is_numbered(known.name) and known.separator != "")
        if HEADING.match(line):
            return not inside
        separator = SEPARATOR.search(line, 0, self._names.longest)
        if not separator:
            return False
        name = undecorated(line[: separator.start()])
        if is_numbered(name):
            return not inside
        # `H = 0.97` under a label is its answer; `note: see over` is not.
        return separator[0] in ":：" and not (inside or free_form) and name.casefold() not in ("answer", "ans")

    def _is_option(self, entry: Entry, text: str) -> bool:
        options = self._names.steps[entry.part or ""].spec.get("options", ())
        return any(str(option).casefold() == text.casefold() for option in options)

    def _uncommented(self, answer: str, syntax: Syntax) -> str:
        """An answer without its trailing comment. A `#` in an essay, or in a value such as `C#`, stays."""
        if syntax is Syntax.PROSE or "#" not in answer:
            return answer
        hidden = answer
        for value in sorted(self._values_with_hash, key=len, reverse=True):
            hidden = re.sub(re.escape(value), lambda found: "_" * len(found[0]), hidden, flags=re.IGNORECASE)
        # `#3` is a member of a set, and an answer that is all comment is better refused than lost.
        if syntax is Syntax.MEMBERS or not hidden.partition("#")[0].strip():
            hidden = re.sub(r"#(?=\d)", "_", hidden)
        return answer[: len(hidden.partition("#")[0])].strip()


def _gap_then_comment(lines: Sequence[str], index: int) -> bool:
    """Whether a blank line and a comment come next, as in answers.txt. They end any value."""
    return index + 1 < len(lines) and not lines[index] and is_comment(lines[index + 1])


def _joint(last: str, text: str, syntax: Syntax, unclosed: bool, gap: bool) -> str | None:
    """What goes between an answer's last line and the next one; None if the next is not part of the answer."""
    row_end = " " if last.endswith((",", ";")) or _ENDS_MID_SUM.match(last[-1]) else "\n"
    is_row = _NUMBERS.fullmatch(text) is not None
    if unclosed and (is_row or not gap):
        return row_end
    if gap:
        return None
    if syntax in (Syntax.ROWS, Syntax.MEMBERS) and is_row and _STARTS_AS_VALUE.match(text):
        finished = last.endswith((")", "]", "}")) and not text.startswith(("(", "["))
        return None if finished else row_end
    carries_on = _ENDS_MID_SUM.match(last[-1]) or (_STARTS_MID_SUM.match(text) and not _PROSE.search(text))
    return " " if carries_on and syntax is not Syntax.WORD else None


def _indent(line: str) -> int:
    line = line[:200].expandtabs(4)
    return len(line) - len(line.lstrip())


def _unclosed(text: str) -> int:
    return sum(map(text.count, ("(", "[", "{", "\\begin"))) - sum(map(text.count, (")", "]", "}", "\\end")))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
