"""Find the units that a statement uses, and set those aside in an answer. No unit is ever converted."""

import re
import string
from collections.abc import Collection, Iterable

from autograder.core.formula.reader.limits import Unreadable, quoted
from autograder.core.formula.text import listing
from autograder.core.patterns import lazy_pattern

# For each quantity, its units; for each unit, its spellings, the usual one first. A plural needs no entry.
_QUANTITIES = {
    "mass": "kg kilogram kilo, g gram, mg milligram, tonne ton, lb, oz ounce",
    "length": "m metre meter, cm centimetre centimeter, mm millimetre millimeter, km kilometre kilometer, mile mi, "
    "inch inches, ft foot feet, yard, px pixel",
    "area": "acre, hectare, sqft",
    "volume": "litre liter l, ml millilitre milliliter, gallon",
    "time": "second sec s, ms millisecond, minute min, hour hr h, day, week, month, year yr",
    "speed": "mph, kph kmh",
    "money": "$ dollar usd, € euro eur, £ gbp, ¥ yen, ₹ rupee, cent ¢",
    "mass or money": "pound",
    "temperature": "°c celsius, °f fahrenheit, kelvin",
    "angle": "degree ° deg, radian rad",
    "information": "bit shannon, nat, hartley dit ban, byte, kb kilobyte, mb megabyte, gb gigabyte",
    "energy": "joule, kwh, kcal calorie",
    "power": "watt, kw kilowatt",
    "rate": "hz hertz, bpm",
}
_QUANTITY = {unit.split()[0]: name for name, units in _QUANTITIES.items() for unit in units.split(", ")}
_UNIT = {word: unit.split()[0] for units in _QUANTITIES.values() for unit in units.split(", ") for word in unit.split()}
PERCENT = "%"
# Spellings that in a sentence are more often ordinary words: "the second point", "a bit", "the Gram matrix".
_ORDINARY = "second sec min minute day week month year degree deg rad bit ban bans foot yard ton cent gram shannon"
# Words that change a number, and so can never be dropped from one.
SCALING = lazy_pattern(
    r"\b(?:(?:hundred|thousand|[mb]illion|trillion|ten)(?:th)?s?|dozens?|lakhs?|crores?|grand|bn|mn|mil"
    r"|per ?cent(?:age)?s?|per ?mille|ppm|halves|(?:third|quarter|fourth|fifth|sixth|seventh|eighth|ninth)s)\b",
    re.IGNORECASE,
)
_WORD = lazy_pattern(r"°(?: ?[CF]\b)?|[$€£¥₹¢]|[^\W\d_]+")
_ONE_UNIT = r"(?:(?:square|sq\.?|cubic) )?(?:°(?: ?[CF]\b)?|[$€£¥₹¢]|[^\W\d_]{1,30})(?:\^\(?[23]\)?| squared)?"
_AFTER_NUMBER = lazy_pattern(rf"(?<=[0-9.)\]%]) ?({_ONE_UNIT}(?:(?: ?/ ?| per | ){_ONE_UNIT}){{0,3}})(?![\w(\[^])")
_BEFORE_NUMBER = lazy_pattern(r"([€£¥₹]|\b(?:USD|EUR|GBP)) ?(?=[-.0-9])")
_IRREGULAR = [set(pair.split()) for pair in ("person people", "child children", "man men", "woman women", "mouse mice")]
_JOINING = ("per", "square", "sq", "squared", "cubic", "in", "of")


def unit_named(word: str) -> str | None:
    """The usual spelling of the unit of measure that a word names. A lone capital is not one: 5 M is no length."""
    if len(word) == 1 and word.isupper() and word != "L":
        return None
    word = word.lower().replace(" ", "")
    return _UNIT.get(word) or (_UNIT.get(word.removesuffix("s")) if len(word) > 2 else None)


def units_among(words: Iterable[str]) -> list[str]:
    """Look up each word alone, and list the units named. Single letters and ordinary English are passed over."""
    punctuation = string.punctuation.replace(PERCENT, "")
    bare = [part.strip(punctuation).lower() for word in words for part in word.split("/")]
    units = [unit_named(word) for word in bare if len(word) > 1 and word not in _ORDINARY.split()]
    return [*filter(None, units), *(PERCENT for word in bare if word in (PERCENT, "percent", "percentage"))]


def without_rivals(units: Iterable[str]) -> list[str]:
    """Keep the units that are alone in measuring their quantity. With both kg and g, an answer could be in either."""
    found = list(dict.fromkeys(units))
    return [unit for unit in found if [_QUANTITY[each] for each in found].count(_QUANTITY[unit]) == 1]


def same_noun(one: str, other: str) -> bool:
    """Whether two words are the same but for case and for one being the other's plural."""
    short, long = sorted((one.casefold(), other.casefold()), key=len)
    plurals = [f"{short}s", f"{short}es", re.sub("y$", "ies", short), re.sub("fe?$", "ves", short)]
    return short == long or (len(short) > 2 and long in plurals) or {short, long} in _IRREGULAR


def is_unit(word: str, units: Collection[str]) -> bool:
    """Whether a word is one of a part's `units`, which are units of measure and the things that it counts."""
    return any(
        same_noun(word, unit) if not unit_named(unit) else unit_named(word) == unit_named(unit) for unit in units
    )


def check_units(text: str, units: Collection[str]) -> None:
    """Refuse another unit of a quantity that the part has a unit for: nats, where it is in bits."""
    for word in _WORD.findall(text if text.count("$") == 1 else text.replace("$", " ")):
        unit = unit_named(word) if len(word) > 3 or word.lower() in ("bit", "nat") or not word.isalpha() else None
        own = [each for each in map(unit_named, units) if each and unit and _QUANTITY[each] == _QUANTITY[unit]]
        if own and unit not in own:
            raise Unreadable(f"{quoted(word)} is not this part's unit ({listing(own, 'or')}). Give the answer in that.")


def is_foreign(word: str, units: Collection[str]) -> bool:
    """Whether a word scales a number, or is a unit of measure that the part does not have."""
    if word in (PERCENT, "percent") and PERCENT in units:
        return False
    unit = unit_named(word)
    quantities = {_QUANTITY[own] for each in units if (own := unit_named(each))}
    # An entropy may be said to be in bits where the statement names no unit for it.
    is_other = unit is not None and not is_unit(word, units) and _QUANTITY[unit] not in {"information"} - quantities
    return is_other or word in (PERCENT, "k", "K", "M") or bool(SCALING.fullmatch(word))


def without_units(text: str, units: Collection[str]) -> str:
    """Normalised text without the part's own units after (or, for money, before) its numbers."""

    def dropped(found: re.Match[str]) -> str:
        words = [word for word in _WORD.finditer(found[1]) if word[0].lower() not in _JOINING]
        kept = next((word.start() for word in words if not is_unit(word[0], units)), len(found[1]))
        rest = found[1][kept:]
        is_rate = found[1][:kept].rstrip().endswith(("/", "per"))  # km per day is not km
        return f" {rest}".rstrip() if words and kept > words[0].start() and not is_rate else found[0]

    if PERCENT in units:
        text = re.sub(r" ?(?:%|per ?cent\b)", "", text)
    text = _BEFORE_NUMBER.sub(lambda found: "" if is_unit(found[1], units) else found[0], text)
    return _AFTER_NUMBER.sub(dropped, text)
