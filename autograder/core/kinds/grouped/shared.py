"""Read groups of members as people write them: "{1, 2}, {3}", "1 2 | 3" or "AB, C"."""

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.characters import fold
from autograder.core.formula.reader.limits import check_length, quoted
from autograder.core.formula.reader.working import HEDGED
from autograder.core.formula.text import listing
from autograder.core.formula.values import Value
from autograder.core.patterns import lazy_pattern

OPEN, CLOSE, COMMA, BREAK, MEMBER = range(5)
NOTHING = lazy_pattern(
    r"(?:there (?:are|is) )?(?:none|nothing|no [a-z -]{1,30}|(?:the )?empty(?: set| list)?|n/a|[∅øϕφ-]|\\emptyset"
    r"|\\varnothing|(?:set)?[{\[(] ?[∅ø]? ?[}\])])\.?",
    re.IGNORECASE,
)
_LATEX = lazy_pattern(r"\\(?:text|mathrm|mathbf)\{([^{}]*)\}|\\(?:left|right|[Bb]igg?[lr]?|quad)\b|\\[,; ]|\\(?=[{}])")
_SUBSCRIPT = lazy_pattern(r"[_^]\{\(?([0-9]+)\)?\}|\^\(([0-9]+)\)")
_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉，、–—", "0123456789,,--")
_MARKS = (
    (OPEN, re.compile(r"[{\[(]")),
    (CLOSE, re.compile(r"[}\])]")),
    (COMMA, re.compile(r",|and\b", re.IGNORECASE)),
    (BREAK, re.compile(r"[;|\n]")),
    (
        None,
        re.compile(r"[^\S\n]+|['\"‘’“”`$&+#]|\.(?![0-9])|-(?![0-9])|(?:frozen)?set(?=\()|(?:items?|points?)\b", re.I),
    ),
)
_NUMBERED = lazy_pattern(r"(?:[xpi]_?|item|point)?([0-9]{1,6})(?![0-9]|\.[0-9])", re.IGNORECASE)
_WORD = lazy_pattern(r"[\w.-]+|.", re.DOTALL)
_MOST_LISTED = 12


class Token(NamedTuple):
    sort: int
    member: Value = None


def tidied(text: str) -> str:
    """The text with plain characters, and without the LaTeX that only dresses it."""
    check_length(text)
    text = _LATEX.sub(r"\1", fold(text.translate(_DIGITS)))
    return _SUBSCRIPT.sub(r"\1\2", text).replace("\r", "").strip()


class Members:
    """The words or whole numbers that groups are made of. With none given, any whole number is one."""

    def __init__(self, members: tuple[str | int, ...]) -> None:
        self._values = {
            " ".join(tidied(str(each)).split()): each if isinstance(each, str) else Fraction(each) for each in members
        }
        folded = [name.casefold() for name in self._values]
        self._any_case = {
            name.casefold(): value for name, value in self._values.items() if folded.count(name.casefold()) == 1
        }
        words = sorted((name for name, value in self._values.items() if isinstance(value, str)), key=len, reverse=True)
        spelt = "|".join(re.escape(word).replace(r"\ ", " +") for word in words)
        self._words = re.compile(rf"(?:{spelt})(?:(?<!\w)|(?!\w))", re.IGNORECASE) if words else None

    def tokens(self, text: str) -> Iterator[Token]:
        """Split tidied text. A member's name comes first, since it may hold a comma, a space or "and"."""
        at = 0
        while at < len(text):
            if self._words and (found := self._words.match(text, at)):
                yield from self._named(" ".join(found[0].split()))
            elif not self._words and (found := _NUMBERED.match(text, at)):
                yield from self._named(found[1]) if self._values else [Token(MEMBER, Fraction(int(found[1])))]
            elif mark := next(((sort, each) for sort, pattern in _MARKS if (each := pattern.match(text, at))), None):
                sort, found = mark
                yield from [Token(sort)] if sort is not None else []
            else:
                found = _WORD.match(text, at)
                assert found
                yield from self._named(found[0].rstrip("."))
            at = found.end()

    def _named(self, word: str) -> list[Token]:
        """One member, or a run of members of one character each, such as "ABC"."""
        is_short = all(len(name) == 1 for name in self._values)
        for names in ([word], list(word) * (is_short and len(set(word)) == len(word))):
            found = [self._values.get(name, self._any_case.get(name.casefold())) for name in names]
            if found and None not in found:
                return [Token(MEMBER, each) for each in found]
        if word.lower() in ("or", "maybe", "either", "?"):
            raise Unreadable(HEDGED)
        if not 0 < len(self._values) <= _MOST_LISTED:
            raise Unreadable(
                f"{quoted(word)} is not one of the members. List them in braces, as in {{1, 2}}, {{3, 4}}."
            )
        raise Unreadable(f"{quoted(word)} is not one of {listing(list(self._values), 'or')}.")


members_called = lru_cache(maxsize=256)(Members)


class Groups(NamedTuple):
    found: list[list[Value]]
    is_flat: bool = False  # it is one plain list, which may be one group or a group for each member
    is_bracketed: bool = False


def groups_in(tokens: Sequence[Token]) -> Groups:
    """Find the groups: by brackets, or else by semicolons, bars and lines, or else by commas."""
    spans = _bracketed(tokens)
    if spans == [(0, len(tokens) - 1)]:
        if not _bracketed(inner := tokens[1:-1]):
            return _unbracketed(inner)._replace(is_bracketed=True)
        spans = _bracketed(tokens := inner)
    if not spans:
        return _unbracketed(tokens)
    found = [_members(tokens[start:end]) for start, end in spans]
    if sum(map(len, found)) < len(_members(tokens)) or any(_bracketed(tokens[a + 1 : b]) for a, b in spans):
        raise Unreadable("It is not clear which belong together. Give each group its own braces: {1, 2}, {3}.")
    return Groups(found, is_bracketed=True)


def _members(tokens: Sequence[Token]) -> list[Value]:
    return [token.member for token in tokens if token.sort == MEMBER]


def _bracketed(tokens: Sequence[Token]) -> list[tuple[int, int]]:
    """Where each outermost pair of brackets opens and closes."""
    spans, opened = [], []
    for at, token in enumerate(tokens):
        if token.sort == OPEN:
            opened.append(at)
        elif token.sort == CLOSE:
            if not opened:
                raise Unreadable("It closes a bracket that was not opened. Check the brackets.")
            start = opened.pop()
            spans += [(start, at)] * (not opened)
    if opened:
        raise Unreadable("It opens a bracket that is not closed. Check the brackets.")
    return spans


def _unbracketed(tokens: Sequence[Token]) -> Groups:
    for between in (BREAK, COMMA):
        pieces: list[list[Token]] = [[]]
        for token in tokens:
            pieces.append([]) if token.sort == between else pieces[-1].append(token)
        found = [members for piece in pieces if (members := _members(piece))]
        if len(found) > 1 and (between == BREAK or any(len(members) > 1 for members in found)):
            return Groups(found)
    return Groups([_members(tokens)], is_flat=True)
