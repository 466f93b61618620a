"""A sequence of a part's options, or without options of whole numbers, such as a path. An entry may repeat."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.characters import fold
from autograder.core.formula.reader.limits import check_length, quoted
from autograder.core.formula.text import listing
from autograder.core.formula.values import Value
from autograder.core.kinds.base import RIGHT, WRONG, Box, Kind, Match, NoField, Reading, Syntax
from autograder.core.kinds.picked.options import names_a_rival, option_text, options_of, spellings_of
from autograder.core.kinds.remarks import Remark
from autograder.core.problem.model import Step

MAX_ENTRIES = 100
_BETWEEN = re.compile(r"((?:[-=–—]*>|[→⇒⟶⟹➔➜↦,;，、&\s]|\\(?:to|[Rr]ightarrow)\b)+)")
_LABEL = re.compile(r"^(?!.*\bor\b)[^=:,;]{1,30}[=:](?!>)")
_NUMBERED = re.compile(r"(?:[^\W\d]+ ?=? ?)?\{?([0-9]{1,3})\}?\*? ?[=:](?!>)")
_FILLERS = ("then", "and", "to")
_EMPTY = re.compile(r"none|nothing|empty|", re.IGNORECASE)


class SequenceKind(Kind):
    guessable = True
    rounded = may_be_approximate = False
    syntax = Syntax.MEMBERS
    quiz = NoField("a quiz cannot check a sequence")

    def hint(self, step: Step) -> str:
        options = options_of(step)
        return f"a sequence of {listing(options) or 'whole numbers'}, first to last, with commas between"

    def parse(self, text: str, step: Step) -> Reading:
        check_length(text)
        for candidate in (text.strip(), *_tidied(text)):
            if entries := _entries(candidate, step):
                return Reading(entries, ", ".join(map(str, entries)))
        if _EMPTY.fullmatch(_unwrapped(text)):
            return Reading((), "none")
        raise Unreadable(f"{quoted(text.strip())} could not be read. Write {self.hint(step)}.")

    def offers_another(self, remark: Remark, reading: Reading, step: Step) -> bool:
        return names_a_rival(remark, reading.value, step) or super().offers_another(remark, reading, step)

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        typed, wanted = _words(reading.value, step), _words(target, step)
        if typed == wanted:
            return RIGHT
        return Match(Fraction(0), "Check how many entries it should have.") if len(typed) != len(wanted) else WRONG

    def write(self, value: Value, step: Step) -> str:
        return ", ".join(_words(value, step)) or "none"

    def to_json(self, value: Value, step: Step) -> Any:
        return [entry if isinstance(entry, str) else int(entry) for entry in value]

    def slip(self, value: Value, step: Step) -> Value:
        others = [each for each in options_of(step) or (Fraction(1), Fraction(2)) if (each,) != value[:1]]
        return (*others[:1], *value[1:])

    def fault(self, step: Step, keys: Sequence[Value]) -> str:
        options = options_of(step)

        def is_offered(entry: Value) -> bool:
            return entry in options if options else isinstance(entry, Fraction) and entry.denominator == 1

        fits = all(isinstance(key, tuple) and all(map(is_offered, key)) for key in keys)
        return "" if fits else "is a sequence. Give it a list of whole numbers, or of words that are in its options."

    def box(self, step: Step) -> Box:
        return Box("wide", below=any(len(option) > 3 for option in options_of(step)))


def _words(value: Value, step: Step) -> list[str]:
    return [option_text(entry, step) for entry in value]


def _unwrapped(text: str) -> str:
    return fold(text).strip().rstrip(".").strip("$()[]{}<>⟨⟩ ")


def _tidied(text: str) -> list[str]:
    """The text without its brackets and labels, and then also with its dashes taken as arrows."""
    text = re.sub(r"\\(?:text|mathrm)\{([^{}]*)\}", r"\1", text)
    _, *numbered = _NUMBERED.split(text)
    places = list(map(int, numbered[::2]))
    if len(places) > 1:  # "s3 = B, s2 = A, s1 = A" is read by its numbers
        if sorted(places) != list(range(min(places), min(places) + len(places))) or _NUMBERED.split(text)[0].strip(
            "$([{ "
        ):
            return []
        text = ", ".join(_unwrapped(entry) for _, entry in sorted(zip(places, numbered[1::2], strict=True)))
    text = _unwrapped(_LABEL.sub("", text))
    return [text, re.sub(r"(?<=\w) ?[-–—] ?(?=\w)", ", ", text)]


def _entries(text: str, step: Step) -> tuple[Value, ...]:
    """Take the longest option at each place, since an option may itself hold a comma or a space."""
    pieces, options = _BETWEEN.split(text), options_of(step)
    longest = max((len(_BETWEEN.split(option)) for option in options), default=1)
    entries: list[Value] = []
    at = 0
    while at < len(pieces) <= 2 * MAX_ENTRIES:
        for end in range(min(len(pieces), at + longest), at, -2):
            if (entry := _entry("".join(pieces[at:end]), step)) is not None:
                entries.append(entry)
                at = end + 1
                break
        else:
            if pieces[at] and pieces[at].lower() not in _FILLERS:
                letters = [_entry(letter, step) for letter in text[: MAX_ENTRIES + 1]]  # HHF
                return tuple(letters) if options and None not in letters and len(text) <= MAX_ENTRIES else ()
            at += 2
    return tuple(entries)


def _entry(word: str, step: Step) -> Value | None:
    if not (options := options_of(step)):
        return Fraction(int(word)) if re.fullmatch(r"[-+]?[0-9]{1,9}", word) else None
    if (option := spellings_of(step).spelled(word)) is not None:
        return option
    starting = [each for each in options if word.isalpha() and each[:1].casefold() == word.casefold()]
    return starting[0] if len(starting) == 1 else None
