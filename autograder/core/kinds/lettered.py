"""Answers made of a list's letters: those ticked, one for each item, or all of them in order.

Each gives part marks only for what a blind answer would not have earned.
"""

from __future__ import annotations

import re
from collections import Counter
from fractions import Fraction
from typing import Any

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.characters import fold
from autograder.core.formula.reader.limits import check_length, quoted
from autograder.core.formula.text import listing
from autograder.core.formula.values import Value
from autograder.core.kinds.base import RIGHT, Kind, Match, Reading
from autograder.core.kinds.choices import option_text, options_of
from autograder.core.kinds.sets import SetKind
from autograder.core.problem.model import Step

_LABEL = re.compile(r"^\s*(?:answers?|order|match(?:es|ing)?)\s*[:=]", re.IGNORECASE)
_FILLER = re.compile(r"\b(?:and|then|lines?|to|is|with)\b|\\(?:to|rightarrow|mapsto)\b", re.IGNORECASE)
_PIECE = re.compile(r"[A-Za-z]+|[0-9]{1,3}|[^\s,;:.=<>()\[\]{}'\"`‘’“”$&*→⇒↦−–—，、-]")


def _partly(share: Fraction, said: str, step: Step) -> Match:
    """`advice` is the question's own word to anyone who is not quite right."""
    return Match(max(share, Fraction(0)), f"{said} {step.spec.get('advice', '')}".strip())


class SelectionKind(SetKind):
    """The share of the right options ticked, less the share of the wrong ones. Ticking all of them earns nothing."""

    guessable = True

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        right = {option_text(member, step) for member in target}
        if reading.value == right:
            return RIGHT
        wrong = set(options_of(step)) - right
        found = Fraction(len(reading.value & right), len(right) or 1)
        share = found - Fraction(len(reading.value & wrong), len(wrong) or 1)
        return _partly(share, "Partly right." if share > 0 else "", step)


def _places(text: str, step: Step, count: int, hint: str) -> dict[int, str]:
    """The letter in each place, counting from 1, from "B, A", "BA" or "1-B, 2-A"."""
    check_length(text)
    pieces = _PIECE.findall(_FILLER.sub(" ", _LABEL.sub("", fold(text))))
    words = [piece.upper() for piece in pieces if not piece.isdecimal()]
    letters = list("".join(words))
    # A word such as "idk" is not three letters, unless there are just enough for a whole answer.
    if not letters or not set(letters) <= set(options_of(step)) or len(letters) not in (len(words), count):
        raise Unreadable(f"{quoted(text.strip())} is not a list of the letters. Write {hint}.")
    if len(words) == len(pieces):
        return dict(enumerate(letters, 1))
    numbers = [int(piece) for piece in pieces if piece.isdecimal()]
    paired = all(a.isdecimal() != b.isdecimal() for a, b in zip(pieces[::2], pieces[1::2], strict=False))
    if not paired or not len(letters) == len(words) == len(numbers) == len(set(numbers) & set(range(1, count + 1))):
        raise Unreadable(f"Give each of the numbers 1 to {count} one letter, as in 1-A, 2-B.")
    return dict(sorted(zip(numbers, letters, strict=True)))


class MatchingKind(Kind):
    """A letter for each numbered item. The step's `variables` are the items' numbers."""

    guessable = True

    def hint(self, step: Step) -> str:
        return f"a letter for each of {listing(list(step.spec['variables']))}, in that order, with commas between"

    def read(self, text: str, step: Step) -> Reading:
        count = len(step.spec["variables"])
        places = _places(text, step, count, self.hint(step))
        if len(places) != count and not re.search("[0-9]", fold(text)):
            raise Unreadable(f"There are {count} items. Give a letter for each, or number those you give: 1-A, 3-B.")
        value = tuple(places.get(number, "") for number in range(1, count + 1))
        return Reading(value, ", ".join(f"{number}-{letter}" for number, letter in places.items()))

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        hits = sum(typed == key for typed, key in zip(reading.value, target, strict=True))
        if hits == len(target):
            return RIGHT
        free = max(Counter(target).values())  # what one letter, repeated, can get
        share = Fraction(hits - free, len(target) - free or 1)
        return _partly(share, "Partly right." if share > 0 else "", step)

    def write(self, value: Value, step: Step) -> str:
        return ", ".join(value)

    def to_json(self, value: Value, step: Step) -> Any:
        return self.write(value, step)


class OrderKind(Kind):
    """Any order in which each letter comes after those that it needs.

    The key is one such order, with a row for each letter: the letter itself, and then those that it needs.
    """

    guessable = True

    def hint(self, step: Step) -> str:
        return f"all {len(options_of(step))} letters, first to last, with commas between"

    def read(self, text: str, step: Step) -> Reading:
        order = tuple(_places(text, step, len(options_of(step)), self.hint(step)).values())
        if repeated := [letter for letter, times in Counter(order).items() if times > 1]:
            raise Unreadable(f"It has {listing(repeated)} more than once. Give each letter once.")
        missing = [letter for letter in options_of(step) if letter not in order]
        return Reading(order, ", ".join(order) + (f" (without {listing(missing)})" if missing else ""))

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        before: dict[str, set[str]] = {}
        for letter, *needs in target:
            before[letter] = {*needs, *(earlier for need in needs for earlier in before[need])}
        place = {letter: index for index, letter in enumerate(reading.value)}
        pairs = [(first, then) for then in place for first in before[then] if first in place]
        kept = sum(place[first] < place[then] for first, then in pairs)
        if kept == len(pairs) and len(place) == len(before):
            return RIGHT
        # A shuffle keeps as many pairs as it breaks.
        share = Fraction(2 * kept - len(pairs), sum(map(len, before.values())) or 1) * len(place) / len(before)
        faults = ["Some lines are missing."] * (len(place) < len(before))
        faults += ["A line comes before one that it rests on."] * (kept < len(pairs))
        return _partly(share, " ".join(faults), step)

    def write(self, value: Value, step: Step) -> str:
        return ", ".join(row[0] for row in value)

    def to_json(self, value: Value, step: Step) -> Any:
        return self.write(value, step)
