"""Tell a remark after an answer from a second answer: "3 (visits 1, 4, 7)" is 3, and "3 (or 4)" is a hedge.

Nothing here sees the key, so whether a remark is dropped never depends on whether the answer is right.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from autograder.core.formula.reader.characters import GREEK, fold
from autograder.core.formula.reader.functions import FUNCTIONS
from autograder.core.formula.reader.units import SCALING, is_foreign, is_unit
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Step

_REASON = lazy_pattern(r"[ ,;:-](?=(?:because|since|as (?:it|the|there|they))\s)", re.IGNORECASE)
_CLAUSE = lazy_pattern(r"(?:[,;:.]| [-–—]+) (?=[^\W\d_]+[ ',])")
_DOUBT = lazy_pattern(
    r"\?|±|\+/-|\b(?:or|either|maybe|perhaps|possibl[ey]|probably|might|could|may|unsure|not sure|guess\w*|unless|if"
    r"|else|otherwise|alternativ\w+|alt|also|too$|as well|instead|actually|correction|i mean|depend\w*|give or take)\b",
    re.IGNORECASE,
)
# How a remark starts that carries the sum on, or offers another answer on some condition.
_CONTINUES = lazy_pattern(
    r"(?:x|times|plus|minus|over|divided|multiplied|squared|cubed|doubled?|halved|negated|and|vs|versus|but)\b"
    r"|(?:negative|reversed|transposed|recurring|repeating)\W*$"
    r"|[-+]?[0-9./]+ (?:with|without|counting|including|excluding|when|for|using|before|after|under|by|is|would)\b",
    re.IGNORECASE,
)
_WORD = lazy_pattern(r"(?<![\\\w])[^\W\d_]{2,}(?![\w(])")
_WORD_IN_A_SUM = lazy_pattern(r"[^\W\d_]{2}\w* ?(?:[+*^]|- )|(?:[+*/^]| -) ?[^\W\d_]{2}")
_SHORT_WORDS = ("no", "by", "to", "of", "is", "as", "at", "in", "on", "it", "vs", "up", "ok")
_MATHS_WORDS = {*FUNCTIONS, *GREEK.values(), "sin", "cos", "tan", "sqr", "root"} - {"mean", "sum", "max", "min"}


class Remark(NamedTuple):
    answer: str
    words: str
    is_set_off: bool = True  # by brackets or by "because", and not only by a comma


def splits(text: str) -> Iterator[Remark]:
    """Yield each way to take the text as an answer and a remark after it."""
    closed = text.rstrip(". ")
    if closed.endswith((")", "]", "）")):
        depth = 0
        for at in reversed(range(1, len(closed))):
            depth += (closed[at] in ")]）") - (closed[at] in "([（")
            if not depth:
                yield Remark(closed[:at].rstrip(" ,;"), fold(closed[at + 1 : -1]).strip())
                break
    for pattern in (_REASON, _CLAUSE):
        if found := pattern.search(text, 1):
            yield Remark(text[: found.start()].rstrip(" ,;:-"), fold(text[found.end() :]).strip(), pattern is _REASON)


def is_doubtful(remark: str) -> bool:
    return bool(_DOUBT.search(remark))


def changes_the_number(remark: str, step: Step) -> bool:
    """Whether a remark scales the answer, gives it another unit or carries its sum on."""
    units = step.spec.get("units", ())
    as_unit = re.findall(r"^(?:(?:measured |given )?in |per )(\w+|\S)|^(\w+|\S)(?:$|/|\^| per )", remark)
    scales = (found[0] for found in SCALING.finditer(remark) if found[0].lower() != "ten")
    return bool(_CONTINUES.match(remark)) or any(is_foreign(word, units) for word in (*map("".join, as_unit), *scales))


def is_prose(remark: str, step: Step) -> bool:
    """Whether text in brackets is words or a comparison, and not a factor that has a misspelling in it."""
    if re.search("[=<>≤≥≈]", remark) or is_unit(remark, step.spec.get("units", ())):
        return True
    names = {*_MATHS_WORDS, *(str(name).lower() for name in step.spec.get("variables", ()))}
    words = (word for word in map(str.lower, _WORD.findall(remark)) if word not in names)
    return any(len(word) > 2 or word in _SHORT_WORDS for word in words) and not _WORD_IN_A_SUM.search(remark)
