"""Read, compare and write the numbers in any kind of answer."""

import re
from collections.abc import Iterable, Iterator
from decimal import Context
from fractions import Fraction
from functools import lru_cache
from math import gcd

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.plain import plain, plain_number
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.limits import MAX_DIGITS, check_length
from autograder.core.formula.reader.readings import Notation, normalised
from autograder.core.formula.reader.units import check_units, without_units
from autograder.core.formula.tree import Tree, has_leaf
from autograder.core.formula.values import Number, Undefined, Value, decimal_places, decimal_text, fraction, numbers_in
from autograder.core.kinds.base import RIGHT, WRONG, Match, Reading
from autograder.core.problem.model import Step
from autograder.core.problem.tolerance import is_coarse_rounding, places_asked, within

LARGEST = 10**300
_LONGEST_WRITTEN = 30  # characters, beyond which a number goes into scientific notation
# Most answers are a bare decimal or fraction, and need no parser.
_PLAIN_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]{0,17}|(?=\.)))(?:\.([0-9]{1,20})|/([1-9][0-9]{0,8}))?")
TOO_COARSE = Match(Fraction(0), "This is rounded too far. Give more digits.", too_coarse=True)
NOT_EXACT = Match(Fraction(0), "This is rounded, but the part asks for an exact value.", too_coarse=True)


@lru_cache(maxsize=4096)
def plain_reading(text: str) -> Reading | None:
    """Read a bare decimal or fraction. It is cached, since a class types the same few thousand again and again."""
    if not (found := _PLAIN_NUMBER.fullmatch(text)):
        return None
    whole, decimals, below = found.groups()
    if not (decimals or below):
        return Reading(fraction(int(whole)), text)
    top, bottom = (int(whole + decimals), 10 ** len(decimals)) if decimals else (int(whole), int(below))
    common = gcd(top, bottom)  # in lowest terms, it is often a fraction that the key has just made
    return Reading(fraction(top // common, bottom // common), text, not decimals)


def notation_of(step: Step, variables: tuple[str, ...] = (), *, linear: bool = False) -> Notation:
    base = step.spec.get("log_base")
    return Notation(variables, None if base is None else str(base), step.spec.get("decimal"), linear)


def maths_in(text: str, step: Step) -> str:
    """Normalise an answer that is made of numbers, and set aside the units that its part has."""
    if not (units := step.spec.get("units")):
        return normalised(text)
    check_length(text)
    check_units(text, units)
    return without_units(normalised(text), units)


def no_value(reason: Undefined) -> Unreadable:
    return Unreadable(f"It has no value: {reason}. Check the expression, or give a decimal.")


def valued(trees: Iterable[Tree | Unreadable]) -> Iterator[tuple[Tree, Value] | Unreadable]:
    """Each reading with its value, or why it has none."""
    for tree in trees:
        if isinstance(tree, Unreadable):
            yield tree
            continue
        try:
            value = evaluate(tree)
        except Undefined as reason:
            yield no_value(reason)
            continue
        if _is_too_large(value):
            yield Unreadable("It has a number that is too large to work with. Check the expression.")
        else:
            yield tree, value


def _is_too_large(value: Value) -> bool:
    if type(value) is Fraction:
        top, bottom = value.as_integer_ratio()
        return abs(top) > LARGEST * bottom
    if isinstance(value, tuple):
        return any(map(_is_too_large, value))
    return isinstance(value, (float, int)) and not -LARGEST <= value <= LARGEST


def is_number(value: Value) -> bool:
    return isinstance(value, (Fraction, float, int))


def has_decimals(tree: Tree) -> bool:
    return has_leaf(tree, "num")


def is_finished(tree: Tree) -> bool:
    """Whether a tree is a decimal, a fraction, a percentage or scientific notation, or a vector of those."""
    if not isinstance(tree, list):
        return isinstance(tree, int)
    name, parts = tree[0], tree[1:]
    if name == "div":
        return is_finished(parts[0]) if parts[1] == 100 else _is_whole(parts[0]) and _is_whole(parts[1])
    if name in ("neg", "vec"):
        return all(map(is_finished, parts))
    match tree:
        case ["num", _] | ["pow", 10, int() | ["neg", int()]] | ["add", int(), ["div", int(), int()]]:
            return True
        case ["mul", int() | ["num", _] | ["neg", int() | ["num", _]], ["pow", 10, _] as power]:
            return is_finished(power)
    return False


def _is_whole(tree: Tree) -> bool:
    return isinstance(tree[1] if isinstance(tree, list) and tree[0] == "neg" else tree, int)


def reading_of(tree: Tree, value: Value, step: Step) -> Reading:
    """A number or an array as it was read. Raises `Unreadable` for an expression where a finished number is wanted."""
    # An exact irrational key has no finished form, and its part must still be possible.
    needs_closed_form = step.tolerance.get("exact") and has_floats(step.key)
    if step.spec.get("finished") and not is_finished(tree) and not needs_closed_form:
        raise Unreadable(
            "This part asks for a number, not an expression. Work it out, and give a decimal or a fraction."
        )
    return Reading(value, _shown_with_value(tree, value), isinstance(value, float) or not has_decimals(tree))


def has_floats(tree: Tree) -> bool:
    return any(map(has_floats, tree)) if isinstance(tree, list) else isinstance(tree, float)


def _shown_with_value(tree: Tree, value: Value) -> str:
    """What was typed and, where that is an expression, what it comes to."""
    text = plain(tree)
    if not isinstance(tree, list) or is_finished(tree):
        return text
    result, exact = _roughly(value)
    return text if result == text else f"{text} {'=' if exact else '≈'} {result}"


def _is_short(number: Number) -> bool:
    places = decimal_places(number)
    return places is not None and places <= 6


def _roughly(value: Value) -> tuple[str, bool]:
    """Write a value briefly, and say whether that is exact."""
    if isinstance(value, tuple):
        entries = list(map(_roughly, value))
        return f"[{', '.join(text for text, _ in entries)}]", all(exact for _, exact in entries)
    return (plain_number(value), True) if _is_short(value) else (f"{float(value):.6g}", False)


def match_number(typed: Number, target: Number, step: Step) -> Match:
    if typed is target or within(typed, target, step.tolerance, cancels=step.spec.get("cancels", False)):
        return RIGHT
    if is_coarse_rounding(typed, target):
        return NOT_EXACT if step.tolerance.get("exact") else TOO_COARSE
    return WRONG


def match_all(matches: list[Match]) -> Match:
    """Combine results of `match_number`: right where all are, and too coarse where that is the only fault."""
    faults = [match for match in matches if match is not RIGHT]
    if not faults:
        return RIGHT
    return faults[0] if all(fault.too_coarse for fault in faults) else WRONG


def write_number(number: Number, step: Step) -> str:
    if step.tolerance.get("exact"):
        return plain_number(number)
    if _is_short(number):
        text = plain_number(number)
    else:
        text = decimal_text(number, places_asked(number, step.tolerance, step.rules))
    if len(text) < _LONGEST_WRITTEN and (_is_short(number) or within(Fraction(text), number, step.tolerance)):
        return text
    if len(full := plain_number(number)) < _LONGEST_WRITTEN:
        return full
    top, bottom = number.as_integer_ratio()
    roundings = (f"{Context(prec=digits).divide(top, bottom):e}" for digits in range(6, MAX_DIGITS + 1))
    return next((each.replace("+", "") for each in roundings if within(Fraction(each), number, step.tolerance)), full)


def closed_form_of(value: Value, step: Step) -> str | None:
    """The key's closed form, where only that is right and `value` is the key's."""
    if not step.tolerance.get("exact") or not step.key or not has_floats(step.key[:1]):
        return None
    ours, keys = list(numbers_in(value)), list(numbers_in(evaluate(step.key[0])))
    same = len(ours) == len(keys) and all(within(a, b, step.tolerance) for a, b in zip(ours, keys, strict=True))
    return plain(step.exact) if same and ours else None


def json_number(number: Number) -> int | float:
    return int(number) if not isinstance(number, float) and number.denominator == 1 else float(number)
