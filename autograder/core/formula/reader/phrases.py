"""Turn the phrases that stand for a number into maths: "1 out of 3", "two thirds", "3-NN", "at most 6.1"."""

import re

from autograder.core.patterns import lazy_pattern

_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
)
NUMBER_WORDS = {word: str(number) for number, word in enumerate(_WORDS.split())}
_ORDINALS = "third fourth fifth sixth seventh eighth ninth tenth"
_PARTS = {"half": 2, "quarter": 4} | {word: number for number, word in enumerate(_ORDINALS.split(), 3)}
_NUMBER_WORD = lazy_pattern(rf"\b(?!twenty-)(?:{'|'.join(NUMBER_WORDS)})\b", re.IGNORECASE)
_NAMED_FRACTION = lazy_pattern(
    rf"(?<![\w./])(?:(?:an?|([0-9]{{1,2}}))[ -]|(?=half))({'|'.join(_PARTS)})s?$", re.IGNORECASE
)
_OUT_OF = lazy_pattern(
    r"(?<![\w./^])(?<![0-9]\()([0-9]{1,9})"
    r"(?: [a-z]{3,20}){0,2}? (?:out of|of|in|(over)) (?:the |every )?([0-9]{1,9})(?![0-9.,/^])",
    re.IGNORECASE,
)
_NEIGHBOURS = lazy_pattern(r"(?<=[0-9])[ -]?(?:k?-?nn|nearest(?:[ -]neighbou?rs?)?)\b", re.IGNORECASE)
_THERE_ARE = lazy_pattern(
    r"^(?:there (?:are|is|were|was)|it (?:makes|made|takes|took)|a total of|total:?) ", re.IGNORECASE
)
# For an upper and a lower bound: the sign before it, the sign after it, and its words before and after.
_BOUNDS = {
    "upper": ("<", ">", "at most|no more than|not more than|up to|bounded(?: above)? by", "at most|or (?:less|fewer)"),
    "lower": (">", "<", "at least|no (?:less|fewer) than|bounded(?: below)? by", "at least|or more"),
}


def without_neighbours(text: str) -> str:
    """Take "3-NN" and "3 nearest neighbours" for their k."""
    return _NEIGHBOURS.sub("", text)


def in_figures(text: str, *, counts: bool) -> str:
    """Write a number's phrase in figures. Where the part `counts`, "3 out of 10" is 3, and otherwise 3/10."""

    def share(found: re.Match[str]) -> str:
        between = text[found.end(1) : found.start(3)]
        if re.search(r"\b(?:or|to|and|not|plus|minus|times|hundred|thousand|million|dozen)", between, re.IGNORECASE):
            return found[0]
        return found[1] if counts and not found[2] else f"({found[1]}/{found[3]})"

    text, bracket, remark = text.partition(" (")  # made into figures, "2 (2 of 5)" would be a product
    text = _NUMBER_WORD.sub(lambda found: NUMBER_WORDS[found[0].lower()], text)
    text = _THERE_ARE.sub("", _NAMED_FRACTION.sub(lambda found: f"{found[1] or 1}/{_PARTS[found[2].lower()]}", text))
    return without_neighbours(_OUT_OF.sub(share, text)) + bracket + remark


def without_bound(text: str, side: str) -> str:
    """Take the bound out of "k <= 6.1" or "at most 6.1". `side` is "upper" or "lower"; a range is left as it is."""
    sign, reverse, before, after = _BOUNDS[side]
    name = r"(?:#? ?[A-Za-z][A-Za-z_: ]{0,40})?"
    forms = (
        rf"{name}{sign}=?([^{reverse}]*)",
        rf"([^<>]*){reverse}=? ?[A-Za-z][A-Za-z_ ]{{0,40}}",
        rf"{name}\b(?:{before})\b(.*)",
        rf"(.*)\b(?:{after})\b([a-z .]{{0,30}})",
    )
    for form in forms:
        if found := re.fullmatch(form, text, re.IGNORECASE):
            if re.search(r"\b(?:not|never|or)\b", text[: found.start(1)].replace("not more", ""), re.IGNORECASE):
                break
            return " ".join("".join(found.groups()).split())
    return text
