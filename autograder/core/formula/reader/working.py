"""Set aside what a student writes around an answer: a label, the working, a unit, a full stop.

Only words from the fixed lists below are dropped, so "5 thousand" is refused and not read as 5.
"""

import re
from collections.abc import Collection

from autograder.core.formula.reader.limits import Unreadable
from autograder.core.patterns import lazy_pattern

HEDGED = "It gives more than one answer, or a range. Give just one."

_SIGN = r"\*(?!\*)|\+(?! ?[-/])"
_FIGURES = r"[-0-9.,/^()\[\] √]*"
# Text with nothing to set aside, which is most answers.
_ONLY_MATHS = lazy_pattern(rf"{_FIGURES}(?:(?:{_SIGN}|sqrt|log|ln){_FIGURES})*(?<=[0-9)\]])")
# The same for an expression or an equation, whose only words are numbered variables such as x1.
_SIDE = rf"((?! )[-0-9./^ ]*(?:(?:{_SIGN}|[a-z]{{1,9}}(?=[0-9]))[-0-9./^ ]*)*(?<=[0-9]))"
_ONLY_ALGEBRA = lazy_pattern(f"{_SIDE}(?: = {_SIDE})?")
_HEDGE = lazy_pattern(r"\b(?:or|either|maybe|perhaps|possibly|between|vs|versus)\b|±|∓|\+ ?/ ?-|\+- ", re.IGNORECASE)
_DENIAL = lazy_pattern(r"\b(?:not|isn't|never)\b|!=|=/=|<>", re.IGNORECASE)
_LEADING = lazy_pattern(
    r"(?:(?:so|thus|hence|therefore|then|i get|i got|i think|we get|it's|its|it|is|are|the|my|final|answer|ans|result"
    r"|about|around|roughly|approximately|approx|exactly|equals|equal to"
    r"|(?:information )?gain|entropy|gini|margin|loss|bias|threshold|score|probability"
    r"|(?:decision )?boundary|line)"
    r"(?![-+*/^(_]| [-+*/] )\b[.,:]? ?|[~:] ?)+",
    re.IGNORECASE,
)
_UNITS = (
    "bits?|nats?|shannons?|hartleys?|dits?|bans?|units?|mistakes?|errors?|updates?|steps?|pass(?:es)?|epochs?"
    "|iterations?|visits?|times|points?|rows?|examples?|samples?|instances?|support vectors?|neighbou?rs?|folds?"
    "|leaf|leaves|nodes?|splits?|dimensions?|features?|terms?"
)
_PRECISION = (
    r"(?:(?:rounded|correct) )?(?:to )?(?:[0-9]{1,2}|two|three|four) ?"
    r"(?:d\.? ?p|s\.? ?f|decimals?(?: places?)?|places|sig(?:nificant|\.)? ?(?:fig(?:ure)?s?|digits))"
)
_REMARKS = (
    "approx(?:imately)?|roughly|rounded|exact(?:ly)?|in total|total|of information"
    "|per (?:symbol|example|sample)|bits?/(?:symbol|example|sample)"
    "|(?:is|are)(?: the)?(?: answer| best| root)?|no (?:change|update|mistake)|unchanged|updated|converged"
    "|(?:it has |with )?(?:the )?(?:highest|largest|max(?:imum)?|lowest|smallest|min(?:imum)?) "
    "(?:info(?:rmation)? )?(?:gain(?: ratio)?|gini|error)|(?:using|from) (?:point |row |x_?)[0-9]{1,3}"
)
_TRAILING = lazy_pattern(
    rf"(?:(?:(?<![a-z_])(?:in )?(?:{_UNITS}|{_REMARKS})|(?<= ){_PRECISION})"
    rf"|[(\[](?:(?:in )?(?:{_UNITS}|{_REMARKS})|{_PRECISION})\.?[)\]])$",
    re.IGNORECASE,
)
_MINUS = lazy_pattern(r"^(?:minus|negative) (?=[0-9.])", re.IGNORECASE)
_PERCENT = lazy_pattern(r" ?\bper ?cent\b|(?<=[0-9])per ?cent\b", re.IGNORECASE)
_BRACKET_OR = r"[(\[{]|[)\]}]|"
_EQUALS = lazy_pattern(_BRACKET_OR + r"(?<![<>!])(?:[~:]?=+~?(?!>))|(?<=.)~|\b(?:is|are|equals)\b")
_THEN = lazy_pattern(_BRACKET_OR + r"<?=+>|-+>|,? ?\b(?:so|thus|hence|therefore|giving|gives|i\.e\.),? ")
_SEPARATOR = lazy_pattern(_BRACKET_OR + r"(?<![0-9]),|,(?![0-9])|;|\band\b")
_BRACKETED_LABEL = lazy_pattern(r"[A-Za-z]\w* ?\([^()]*\) ?=")  # H(not windy) =
_LABEL = lazy_pattern(r"[^\W\d][^:=]{0,60}:(?!=) ?")


def split_outside_brackets(text: str, pattern: re.Pattern[str]) -> list[str]:
    """Split the text where `pattern` matches outside all brackets. It must match single brackets too."""
    pieces, start, depth = [], 0, 0
    for found in pattern.finditer(text):
        if found[0] in ("(", "[", "{"):
            depth += 1
        elif found[0] in (")", "]", "}"):
            depth -= 1
        elif depth == 0:
            pieces.append(text[start : found.start()].strip())
            start = found.end()
    return [*pieces, text[start:].strip()]


def listed(text: str) -> list[str]:
    """The pieces between commas, semicolons and "and"."""
    return [piece for piece in split_outside_brackets(text, _SEPARATOR) if piece]


def members(text: str, variables: Collection[str] = ()) -> list[str]:
    """The sides of the last statement in normalised text, such as "H = 1 - 0.5 = 0.5 bits", without filler."""
    if _ONLY_MATHS.fullmatch(text):
        return [text]
    if algebra := _ONLY_ALGEBRA.fullmatch(text):
        return [side for side in algebra.groups() if side]
    start = label.end() if (label := _BRACKETED_LABEL.match(text)) else 0
    if _HEDGE.search(text, start):
        raise Unreadable(HEDGED)
    if _DENIAL.search(text, start):
        raise Unreadable("It says what the answer is not. Give the answer itself.")
    text = bare(text, variables)
    if label := _LABEL.match(text):
        text = text[label.end() :]
    sides = split_outside_brackets(split_outside_brackets(text, _THEN)[-1], _EQUALS)
    if any(len(listed(side)) > 1 for side in sides[1:-1]) or (len(sides) > 1 and _lists_numbers(sides[0])):
        raise Unreadable(HEDGED)
    return [bare(side, variables) for side in sides] if len(sides) > 1 or sides[0] != text else sides


def _lists_numbers(text: str) -> bool:
    """Whether the text lists a number before something else, as the start of "0.2, H = 0.247" does."""
    return any(re.match(r"[-+]?[0-9.]", piece) for piece in listed(text)[:-1])


def bare(text: str, variables: Collection[str] = ()) -> str:
    """Text without the quotes, filler words, units and stops around it."""
    text = _PERCENT.sub("%", text)
    for _ in range(8):
        before = text = text.strip()
        for mark in ('"', "'", "`", "**"):
            if len(text) > 2 * len(mark) and text.startswith(mark) and text.endswith(mark):
                text = text[len(mark) : -len(mark)]
        if (found := _LEADING.match(text)) and found[0].strip() not in variables:
            text = text[found.end() :]
        text = text.rstrip(".,;? ")
        if text.endswith("!") and re.search(r"(?:\.[0-9]+|[a-z\]])!$", text[-30:]):  # 3! would be a factorial
            text = text[:-1]
        found = _TRAILING.search(text, max(0, len(text) - 50))
        if found and found.start() and found[0] not in variables:
            text = text[: found.start()]
        if text == before:
            break
    return _MINUS.sub("-", text)
