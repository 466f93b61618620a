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
_SCALES = [Fraction(10) ** power for power in (-3, -2, -1, 1, 2, 3)]


def _is_truncation(typed: Number, key: Number) -> bool:
    if not (places := decimal_places(typed)) or typed * key <= 0:
        return False
    size = abs(Fraction(key))
    lost = size - abs(Fraction(typed))
    return 0 < lost < Fraction(1, 10**places) and 10 * lost <= size


def _agree(typed: Sequence[Number], keys: Sequence[Number], step: Step, factor: Fraction | int = 1) -> bool:
    """Whether the numbers are right once multiplied by `factor`. Nearly right is not enough to name a slip."""
    # Nearly every try is far out, which floats show much sooner than fractions do.
    if keys and not math.isclose(float(typed[0]) * float(factor), keys[0], rel_tol=0.1, abs_tol=1e-300):
        return False
    pairs = [(Fraction(each) * factor, key) for each, key in zip(typed, keys, strict=True)]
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
    in_percent = "%" in step.spec.get("units", ())
    if in_percent and _agree(entries, keys, step, 100):
        return NOT_IN_PERCENT
    if not in_percent and all(-1 <= key <= 1 for key in keys) and _agree(entries, keys, step, Fraction(1, 100)):
        return NO_PERCENT_SIGN
    if len(keys) == 1 and keys[0] in (-2, -1, 1, 2):
        return ""  # a small whole number is reached in too many ways
    if len(keys) > 1 and _agree(sorted(entries), sorted(keys), step):
        return WRONG_ORDER
    if _agree(entries, keys, step, -1):
        return WRONG_SIGN
    if any(_agree(entries, keys, step, scale) for scale in _SCALES):
        return WRONG_SCALE
    return UPSIDE_DOWN if len(keys) == 1 and entries[0] and _agree([1 / entries[0]], keys, step) else ""
