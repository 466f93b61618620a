"""Say what kind of slip a wrong number or array looks like. No note holds a number, so none gives the answer."""

import math
from collections.abc import Sequence
from fractions import Fraction

from autograder.core.formula.values import Number, Value, decimal_places, numbers_in, shape_of
from autograder.core.kinds.base import WRONG, Match
from autograder.core.problem.model import Step
from autograder.core.problem.tolerance import within

TRUNCATED = Match(
    Fraction(0), "This looks cut short rather than rounded. Give more digits, and round the last one.", True
)
NO_PERCENT_SIGN = "If this is a percentage, it needs its % sign."
NOT_IN_PERCENT = "Check whether this is a percentage, as the part asks."
WRONG_SIGN = "Check the signs in your working."
WRONG_SCALE = "Check where the decimal point belongs."
UPSIDE_DOWN = "Check which quantity is divided by which."
WRONG_ORDER = "Check the order of the entries."
TRANSPOSED = "Check which are the rows and which are the columns. Write a matrix row by row."
_SCALES = [(10.0**power, Fraction(10) ** power) for power in (-3, -2, -1, 1, 2, 3)]
_HUNDREDTH = Fraction(1, 100)


def _is_truncation(typed: Number, key: Number) -> bool:
    if not (places := decimal_places(typed)):
        return False
    (top, bottom), (key_top, key_bottom) = typed.as_integer_ratio(), key.as_integer_ratio()
    one, size = bottom * key_bottom, abs(key_top) * bottom  # in integers over one denominator, for speed
    lost = size - abs(top) * key_bottom
    return top * key_top > 0 and lost > 0 and lost * 10**places < one and 10 * lost <= size


def _is_near(typed: float, key: float) -> bool:
    """Whether a slip is worth trying. Nearly every try is far out, which floats show much sooner than fractions do."""
    return math.isclose(typed, key, rel_tol=0.1, abs_tol=1e-300)


def _agree(typed: Sequence[Number], keys: Sequence[Number], step: Step, factor: Fraction | int = 1) -> bool:
    """Whether the numbers are right once multiplied by `factor`. Nearly right is not enough to name a slip."""
    pairs = ((Fraction(each) * factor, key) for each, key in zip(typed, keys, strict=True))
    return all(math.isclose(each, key, rel_tol=0.05) and within(each, key, step.tolerance) for each, key in pairs)


def near_miss(typed: Value, target: Value, step: Step) -> Match:
    """Explain a wrong number, or a wrong array, by one slip that would give all of it."""
    entries, keys = list(numbers_in(typed)), list(numbers_in(target))
    if (
        step.rules < 2
        or len(entries) != len(keys)
        or not any(keys)
        or any(abs(float(each)) > 1e100 for each in entries)
    ):
        return WRONG
    shape = shape_of(typed) or ()
    could_be_transposed = len(shape) == 2 and shape[::-1] == shape_of(target)
    if could_be_transposed and _agree([entry for column in zip(*typed, strict=True) for entry in column], keys, step):
        return Match(Fraction(0), TRANSPOSED)
    if shape != shape_of(target):
        return WRONG
    pairs = zip(entries, keys, strict=True)
    if not step.tolerance.get("exact") and all(
        _is_truncation(*pair) or within(*pair, step.tolerance) for pair in pairs
    ):
        return TRUNCATED
    return Match(Fraction(0), note) if (note := _slip(entries, keys, step)) else WRONG


def _slip(entries: list[Number], keys: list[Number], step: Step) -> str:
    in_percent, first, wanted = "%" in step.spec.get("units", ()), float(entries[0]), float(keys[0])
    if in_percent and _is_near(first * 100, wanted) and _agree(entries, keys, step, 100):
        return NOT_IN_PERCENT
    may_lack_sign = not in_percent and _is_near(first / 100, wanted) and all(-1 <= key <= 1 for key in keys)
    if may_lack_sign and _agree(entries, keys, step, _HUNDREDTH):
        return NO_PERCENT_SIGN
    if len(keys) == 1 and keys[0] in (-2, -1, 1, 2):
        return ""  # a small whole number is reached in too many ways
    may_be_shuffled = len(keys) > 1 and _is_near(min(map(float, entries)), min(map(float, keys)))
    if may_be_shuffled and _agree(sorted(entries), sorted(keys), step):
        return WRONG_ORDER
    if _is_near(-first, wanted) and _agree(entries, keys, step, -1):
        return WRONG_SIGN
    if any(_is_near(first * roughly, wanted) and _agree(entries, keys, step, scale) for roughly, scale in _SCALES):
        return WRONG_SCALE
    may_be_inverse = len(keys) == 1 and _is_near(first * wanted, 1)
    return UPSIDE_DOWN if may_be_inverse and _agree([1 / entries[0]], keys, step) else ""
