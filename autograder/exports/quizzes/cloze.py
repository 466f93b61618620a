"""Moodle's gap syntax: `{weight:TYPE:alternative~alternative}`."""

import math
import re
from collections.abc import Iterable, Sequence
from fractions import Fraction

from autograder.core.formula.values import number_text
from autograder.exports.quizzes.bands import Band
from autograder.exports.quizzes.fields import Choice, Field, Number, Ticks
from autograder.exports.quizzes.markup import Page, text

_HEAVIEST = 9999  # of a question; Moodle stores a mark in five whole digits
_LOOKS_LIKE_A_GAP = re.compile(r"\{(?=[0-9.]*:[A-Za-z_]+:|#)")
_FITS_ON_A_LINE = 60


def outside_gaps(markup: str) -> str:
    """HTML in which Moodle finds neither a gap nor `{#1}`, its own placeholder for one."""
    return _LOOKS_LIKE_A_GAP.sub("&#123;", markup)


def inside_gap(markup: str) -> str:
    """HTML as a choice or feedback. Moodle decodes entities once, and then takes the backslash from `}` and `#`."""
    markup = outside_gaps(" ".join(markup.split())).replace("~", "&#126;")
    markup = re.sub(r"^[=%]|\\$", lambda found: f"&#{ord(found[0])};", markup)
    return markup.replace("&", "&amp;").replace("#", r"\#").replace("}", r"\}") or "&amp;nbsp;"


def weights(points: Sequence[Fraction]) -> list[int]:
    """The smallest whole numbers in these proportions, or near them where those would be too large."""
    scale = math.lcm(*(each.denominator for each in points))
    unit = Fraction(math.gcd(*(int(each * scale) for each in points)), scale)
    unit = max(unit, sum(points, Fraction(0)) / _HEAVIEST)
    return [max(1, round(each / unit)) for each in points]


def gap(field: Field, weight: int, page: Page) -> str:
    if isinstance(field, Number):
        right = [f"={value}" for band in field.right for value in _values(band)]
        wrong = [f"%0%{value}#{inside_gap(text(said))}" for band, said in field.mistakes for value in _values(band)]
        return _gap(weight, "NUMERICAL", dict.fromkeys(right + wrong))
    penalties = _penalties(field) if isinstance(field, Ticks) and field.penalised else [""] * len(field.options)
    alternatives = [
        ("=" if option.right else penalty)
        + inside_gap(page.inline(option.text))
        + (f"#{inside_gap(text(option.feedback))}" if option.feedback else "")
        for option, penalty in zip(field.options, penalties, strict=True)
    ]
    across = sum(len(option.text) + 2 for option in field.options) <= _FITS_ON_A_LINE
    if isinstance(field, Choice):
        # A drop-down list shows no maths, so it is kept for bare letters.
        layout = "" if field.name else "_H" if across else "_V"
        return _gap(weight, f"MULTICHOICE{layout}", alternatives)
    return _gap(weight, "MULTIRESPONSE_H" if across else "MULTIRESPONSE", alternatives)


def _penalties(field: Ticks) -> list[str]:
    """What each wrong tick costs. Together they cost everything, so that ticking every box earns nothing."""
    wrong = sum(not option.right for option in field.options[:-1])
    return [f"%-{math.ceil(100 / (wrong or 1))}%"] * (len(field.options) - 1) + ["%-100%"]


def _values(band: Band) -> list[str]:
    return [f"{number_text(each.centre)}:{number_text(each.margin)}" for each in band.rounded(band.places())]


def _gap(weight: int, form: str, alternatives: Iterable[str]) -> str:
    return f"{{{weight}:{form}:{'~'.join(alternatives)}}}"
