"""Read a typed decision tree. The table's own words guide the reading, so they may hold any symbol."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from autograder.core.formula.algorithms.id3 import Decision, Rows, in_quotes
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.limits import quoted
from autograder.core.formula.text import listing

LONGEST = 20_000
DEEPEST = 40
FORM = "Attribute(value: class, value: Attribute(...))"

_LOOKALIKES = str.maketrans(
    dict.fromkeys("−‐‑‒–—", "-")
    | dict.fromkeys("‘’", "'")
    | dict.fromkeys("“”„", '"')
    | dict.fromkeys("\u200b\ufeff", "")
    | {"≤": "<=", "≥": ">=", "…": "...", "→": "->", "⇒": "=>", "（": "(", "）": ")", "，": ",", "：": ":", "；": ";"}
)
_OPENS = re.compile(r"\s*[?:]?\s*[(\[{]")
_CLOSES = re.compile(r"[\s,;]*[)\]}]")
_LEADS_TO = re.compile(r"\s*(?::|-+>|=>|=)")
_EQUALS = re.compile(r"\s*==?")
_ENDS_LEAF = re.compile(r"(?=[^\S\n]*(?:[,;)\]}\n]|\.?$))")
_BETWEEN = re.compile(r"[\s,;]*")
_BEFORE = re.compile(r"[\s`]*(?:tree\s*[=:](?!\s*[(\[{]))?")


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(_LOOKALIKES).casefold()


class TreeReader:
    def __init__(self, text: str, table: Rows) -> None:
        if len(text) > LONGEST:
            raise Unreadable(f"It is too long. A tree may have {LONGEST} characters.")
        self._text, self._table = _folded(text).strip(), table
        self._at = 0

    def tree(self) -> Decision:
        self._take(_BEFORE)
        tree = self._node(0)
        if self._text[self._at :].strip(" \n.;`"):
            raise Unreadable(f"The tree ends before {self._here()}. Check that its brackets pair up.")
        return tree

    def _node(self, depth: int) -> Decision:
        if depth > DEEPEST:
            raise Unreadable(f"It is too deep. A tree may have {DEEPEST} levels.")
        start = self._at
        leaf = self._word(self._table.classes, _ENDS_LEAF)
        after_leaf, self._at = self._at, start
        attribute = self._word(self._table.values, _OPENS)
        if attribute is not None and self._at > after_leaf:
            return Decision(attribute, self._branches(attribute, depth))
        if leaf is None:
            classes = listing(sorted(self._table.classes), "or")
            raise Unreadable(
                f"A class ({classes}), or an attribute and a bracket, is needed at {self._here()}. Write {FORM}."
            )
        self._at = after_leaf
        return Decision(leaf)

    def _branches(self, attribute: str, depth: int) -> dict[str, Decision]:
        values = list(self._table.values[attribute])
        found: dict[str, Decision] = {}
        while not (found and self._take(_CLOSES)):
            self._take(_BETWEEN)
            if self._at == len(self._text):
                raise Unreadable(f"The bracket after {attribute} is never closed. Check that the brackets pair up.")
            value = self._word(values, _LEADS_TO)
            if value is None and self._word([attribute], _EQUALS):
                value = self._word(values, _LEADS_TO)
            if value is None:
                choices = listing(values, "or")
                raise Unreadable(f"A value of {attribute} ({choices}) and a colon are needed at {self._here()}.")
            if value in found:
                raise Unreadable(f"A node on {attribute} has two branches for {value}. Check where its bracket closes.")
            found[value] = self._node(depth + 1)
        return {value: found[value] for value in values if value in found}

    def _word(self, words: Iterable[str], then: re.Pattern[str]) -> str | None:
        """Take the longest of the words that stands here with `then` after it. Spacing only settles a tie."""
        found = []
        for word in words:
            for spelling in map(_folded, (word, in_quotes(word), f"'{word}'")):
                end = self._end_of(spelling)
                if end is not None and (after := then.match(self._text, end)):
                    found.append((after.end(), self._text[self._at : end].strip() == spelling, word))
        if not found:
            return None
        self._at, _, word = max(found)
        return word

    def _end_of(self, spelling: str) -> int | None:
        at = self._at
        for letter in "".join(spelling.split()):
            while self._text[at : at + 1].isspace():
                at += 1
            if not self._text.startswith(letter, at):
                return None
            at += 1
        return at

    def _take(self, pattern: re.Pattern[str]) -> bool:
        if found := pattern.match(self._text, self._at):
            self._at = found.end()
        return found is not None

    def _here(self) -> str:
        rest = self._text[self._at :].strip()
        return quoted(rest) if rest else "the end"
