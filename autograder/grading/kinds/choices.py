"""One of a list of options."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from autograder.formula.plain import plain_number
from autograder.formula.reader import Unreadable
from autograder.formula.reader.characters import fold
from autograder.formula.reader.limits import check_length, quoted
from autograder.formula.reader.readings import normalised
from autograder.formula.reader.working import bare, members
from autograder.formula.text import listing
from autograder.formula.values import Value
from autograder.grading.kinds.base import RIGHT, WRONG, Kind, Match, Reading
from autograder.problem.model import Step

_QUOTES = ('""', "''", "``", "“”", "‘’", "„“", "«»", "()", "[]", "{}", "$$", "**")
_DASHES = str.maketrans(dict.fromkeys("−‐‑‒–—", "-") | dict.fromkeys("‘’", "'"))
_NUMERAL = re.compile(r"[-+]? ?(?:[0-9]{1,20}\.?[0-9]{0,20}|\.[0-9]{1,20})")
_BEFORE = re.compile(r"(?:the )?(?:class|label|option|choice|attribute|feature|split on|predict(?:ion)?):? ", re.I)
_AFTER = re.compile(r" (?:class|label|attribute|feature)$", re.I)
_YES, _NO = ("yes", "y", "true", "t"), ("no", "n", "false", "f")
_POSITIVE, _NEGATIVE = ("+", "positive", "pos", "plus", "+ve"), ("-", "negative", "neg", "minus", "-ve")


def options_of(step: Step) -> list[str]:
    return [str(option) for option in step.spec.get("options", ())]


def _tidy(text: str) -> str:
    return " ".join(fold(text).translate(_DASHES).split())


def _loose(text: str) -> str:
    """Equal for spellings that differ in case, in the joins between words, or in how a number is written."""
    text = _tidy(text).casefold()
    if _NUMERAL.fullmatch(text):
        return str(Fraction(text.replace(" ", "")))
    return re.sub(r"(?<=[^\W\d_])[-_](?=[^\W\d_])|(?<=[^\W\d_])_(?=\d)|(?<!\d) | (?!\d)", "", text)


def _aliases(step: Step) -> dict[str, str]:
    by_spelling = {_loose(option): option for option in options_of(step)}
    natural: dict[str, str] = {}
    if set(by_spelling) in ({"1", "-1"}, {"1", "0"}):
        natural |= dict.fromkeys(_POSITIVE, by_spelling["1"])
        natural |= dict.fromkeys(_NEGATIVE, by_spelling.get("-1") or by_spelling["0"])
    for yes, no in ((_YES, _NO), ((*_POSITIVE, "1"), (*_NEGATIVE, "-1"))):
        ayes, noes = ([by_spelling[word] for word in words if word in by_spelling] for words in (yes, no))
        if len(by_spelling) == 2 and ayes and noes:
            natural |= dict.fromkeys(yes, ayes[0]) | dict.fromkeys(no, noes[0])
    return natural | {_loose(str(alias)): str(option) for alias, option in step.spec.get("aliases", {}).items()}


def _peeled(text: str) -> Iterator[str]:
    """The text, and then with each layer of quotes, stops and filler taken off. An option may look like a layer."""
    text = text.strip()
    for _ in range(6):
        yield text
        if len(text) > 2 and text[0] + text[-1] in _QUOTES:
            text = text[1:-1].strip()
        elif len(text) > 1 and text[-1] in ".,;!。":
            text = text[:-1].strip()
        else:
            break
    try:
        last = members(normalised(text))[-1]
    except Unreadable:
        return
    yield last
    yield bare(_AFTER.sub("", found.string[found.end() :] if (found := _BEFORE.match(last)) else last))


def option_named(text: str, step: Step) -> str | None:
    """The one option that the text names. The closest spelling wins, so `a` and `A` can both be options."""
    options = options_of(step)
    spellings: tuple[Callable[[str], str], ...] = (str.strip, _tidy, lambda each: _tidy(each).casefold(), _loose)
    for candidate in _peeled(text):
        for spelling in spellings:
            typed = spelling(candidate)
            found = {option for option in options if spelling(option) == typed}
            if found:
                return found.pop() if len(found) == 1 else None
        if alias := _aliases(step).get(_loose(candidate)):
            return alias
    return None


def option_text(value: Value, step: Step) -> str:
    """A formula may give a class as a number."""
    if isinstance(value, str):
        return value
    text = plain_number(value)
    return option_named(text, step) or text


class ChoiceKind(Kind):
    guessable = True

    def hint(self, step: Step) -> str:
        return listing(options_of(step), "or")

    def read(self, text: str, step: Step) -> Reading:
        check_length(text)
        option = text if text in step.spec.get("options", ()) else option_named(text, step)
        if option is None:
            raise Unreadable(f"{quoted(text.strip())} is not one of the options. Give just one of {self.hint(step)}.")
        return Reading(option, option)

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        return RIGHT if reading.value == option_text(target, step) else WRONG

    def write(self, value: Value, step: Step) -> str:
        return option_text(value, step)

    def to_json(self, value: Value, step: Step) -> Any:
        return option_text(value, step)
