"""Write out a vector of which only some entries are listed: "a2 = 0.2, a5 = a6 = 0.4, others 0"."""

import re

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.working import listed, members
from autograder.core.patterns import lazy_pattern

_OTHERS = r"(?:(?:all|the|every) ){0,2}(?:others?|rest|remaining(?: ones)?|remainder|(?:everything |all )?else)"
_IS = r"(?: (?:of them|[a-z_]{1,20}(?:'s)?))??(?: ?[=:] ?| (?:(?:are|is|being|equals?|equal to|all) ){0,2})"
_VALUE = r"(zero(?:e?s)?|-?[0-9][0-9./]{0,20})(?:'?s)?"
_REST = lazy_pattern(
    rf"(?:[,;.(]| and| with|(?<=[0-9)\]}}]) )[ ,;(]{{0,3}}(?:and )?(?:{_OTHERS}{_IS}{_VALUE}"
    rf"|(?:[a-z_]{{1,10}} ?= ?)?{_VALUE} (?:otherwise|elsewhere|everywhere else|for {_OTHERS}(?: [a-z]{{1,20}})?)"
    rf"|otherwise {_VALUE})[)\]}}.]{{0,2}}$",
    re.IGNORECASE,
)
_ALL_ZERO = lazy_pattern(r"(?:all (?:are )?(?:zero(?:e?s)?|0'?s?)|(?:the )?zero vector)\.?", re.IGNORECASE)
_NAME = lazy_pattern(r"([A-Za-z]*)[ _^]?[\[(]{0,2}([0-9]{1,3})[\])]{0,2}")
_FORM = "Name each entry by its number, as in a2 = 0.5, a4 = 1, others 0; or write the whole vector."


def written_out(text: str, length: int, *, may_count_from_zero: bool) -> str | None:
    """The whole vector that normalised text stands for, or None where it says nothing of the other entries."""
    if _ALL_ZERO.fullmatch(text):
        return f"[{', '.join('0' * length)}]"
    if not (rest := _REST.search(text, max(0, len(text) - 80))):
        return None
    entries = _named_entries(text[: rest.start()].strip(" ,;."))
    if may_count_from_zero and not {0, length} & entries.keys():
        raise Unreadable("It is not clear whether the entries count from 0 or from 1. Write the whole vector.")
    places = range(length) if 0 in entries else range(1, length + 1)
    if not entries.keys() <= set(places):
        raise Unreadable(f"The vector has {length} entries, and this names one beyond them. {_FORM}")
    other = re.sub("(?i)zero.*", "0", rest[1] or rest[2] or rest[3]).rstrip(".")
    return f"[{', '.join(f'({entries.get(place, other)})' for place in places)}]"


def _named_entries(text: str) -> dict[int, str]:
    if text[:1] in "([{":
        text = text[1:].removesuffix({"(": ")", "[": "]"}.get(text[:1], "}"))
    entries: dict[int, str] = {}
    stems = set()
    for piece in listed(re.sub(r"(?<=[0-9)]) (?=[A-Za-z]\w* ?[=:])", ", ", text)):
        sides = [side.strip() for side in re.split("[=:]| is ", piece)]
        # In "a2 = a5 = 1/5 = 0.2", the names come first, and only the first may be a bare number.
        names = [_NAME.fullmatch(side) for at, side in enumerate(sides[:-1]) if not at or side[:1].isalpha()]
        for name in names or [None]:
            if not name or int(name[2]) in entries:
                raise Unreadable(f"It is not clear which entry is which. {_FORM}")
            entries[int(name[2])] = members(sides[-1])[-1]
            stems.add(name[1].lower())
    if len(stems) != 1:
        raise Unreadable(f"It is not clear which entry is which. {_FORM}")
    return entries
