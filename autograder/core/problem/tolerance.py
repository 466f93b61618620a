"""How near to the key a number must be. Every comparison is between exact fractions, and edges count as inside.

A tolerance is a step's: empty for the default rule, or any of `abs`, `rel`, `decimals`, `digits` and `exact`.
Where it has several, meeting one is enough. `RELATIVE` and `ABSOLUTE` adjust the default rule for small keys.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

from autograder.core.formula.arithmetic import FLOAT_NOISE
from autograder.core.formula.plain import plain_number
from autograder.core.formula.values import Number, decimal_places, fraction, round_half_up

Tolerance: TypeAlias = Mapping[str, Any]

# Where rounding on the way can cost more than these allow, they also have a `share` of the key, up to `most`.
RELATIVE: Tolerance = {"rule": "relative"}
ABSOLUTE: Tolerance = {"rule": "absolute"}
LEAST_SHARE = Fraction(1, 100)
_THREE_ROUNDINGS = Fraction(15, 10000)
NEAR_ZERO = Fraction(1, 10**9)
NEAR_CANCELLED_ZERO = Fraction(2, 1000)
_NOISE = Fraction(FLOAT_NOISE)
_CARRIED_NOISE = 2e-14  # so tight that an irrational number is hardly ever this near to nine digits
_BOUNDS = ("abs", "rel", "decimals", "digits")
_OF_A_RULE = frozenset(("rule", "share", "most"))


def within(typed: Number, key: Number, tolerance: Tolerance, *, cancels: bool = False) -> bool:
    """Whether `typed` is right. `cancels` says that a zero key is a difference of rounded values."""
    if not tolerance and key:
        return _within_default(typed, key)
    if key and _OF_A_RULE.issuperset(tolerance) and (is_right := _plainly(typed, key, tolerance)) is not None:
        return is_right
    value, target = Fraction(typed), Fraction(key)
    error = abs(value - target)
    if error == 0:
        return True
    if tolerance.get("exact"):
        # A float stands for an irrational number, which a long decimal only approximates.
        closed = isinstance(typed, float) or (isinstance(key, float) and value.denominator <= 10**4)
        return closed and error <= _NOISE * (abs(target) or 1)
    if isinstance(typed, float):
        error -= _NOISE * abs(value)
    if not key and tolerance.get("abs") is None and tolerance.get("decimals") is None:
        return error <= (NEAR_CANCELLED_ZERO if cancels else NEAR_ZERO)
    if "share" in tolerance and error <= _for_rounding(target, tolerance):
        return True
    if tolerance.get("rule") == "relative":
        return _within_default(typed, key) and (error <= LEAST_SHARE * abs(target) or _is_two_digits(value, target))
    if (
        tolerance.get("rule") == "absolute"
        and value * target >= 0
        and error <= (_THREE_ROUNDINGS if value else _half_unit(3))
    ):
        return True
    if _is_default(tolerance):
        return _within_default(typed, key)
    return any(error <= allowed for allowed in allowances(target, tolerance))


def _plainly(typed: Number, key: Number, tolerance: Tolerance) -> bool | None:
    """Settle in integers the numbers that are right under every rule, or far out under this one. Else give None."""
    (typed_top, typed_bottom), (key_top, key_bottom) = typed.as_integer_ratio(), key.as_integer_ratio()
    error = abs(typed_top * key_bottom - key_top * typed_bottom)
    if _within_default(typed, key):
        return 100 * error <= abs(key_top) * typed_bottom or None
    one, (most, parts) = typed_bottom * key_bottom, fraction(tolerance.get("most", 0)).as_integer_ratio()
    return False if not isinstance(typed, float) and 500 * error > one and parts * error > most * one else None


def _is_two_digits(typed: Fraction, key: Fraction) -> bool:
    """Whether a number is the key, rounded to two significant digits."""
    places = 1 - _magnitude(key)
    return (typed * Fraction(10) ** places).denominator == 1 and _rounds_to(key, typed, places)


def _is_default(tolerance: Tolerance) -> bool:
    if _OF_A_RULE.issuperset(tolerance):
        return True
    return not tolerance.get("exact") and all(tolerance.get(name) is None for name in _BOUNDS)


def _for_rounding(key: Fraction, tolerance: Tolerance) -> Fraction:
    return min(fraction(tolerance.get("share", 0)) * abs(key), fraction(tolerance.get("most", 0)))


def _within_default(typed: Number, key: Number) -> bool:
    # In integers over one denominator, since nearly every answer comes this way and Fraction is slow.
    typed_top, typed_bottom = typed.as_integer_ratio()
    key_top, key_bottom = key.as_integer_ratio()
    error = abs(typed_top * key_bottom - key_top * typed_bottom)
    one, size = typed_bottom * key_bottom, abs(key_top) * typed_bottom
    if 500 * error <= one and 10 * error <= size:
        return True
    if error > size or not typed_top:
        return False
    if 1000 * error <= size and not _terminates(key):
        return True
    if 1000 % typed_bottom == 0 and 2000 * error <= one:
        return True
    if 100 % typed_bottom == 0 and 200 * error <= one and 10 * abs(typed_top) >= typed_bottom:
        return True
    if 2000 * error > size or isinstance(typed, float) or (places := _last_place(typed)) is None:
        return False
    return _rounds_to(Fraction(key), typed, max(places, 3 - _magnitude(Fraction(key))))


def _terminates(key: Number) -> bool:
    """Whether the key is a decimal that ends. It may be a float all the same, as the square of √45 is."""
    if isinstance(key, float):
        return math.isclose(key, float(f"{key:.9g}"), rel_tol=_CARRIED_NOISE)
    return decimal_places(key) is not None


def allowances(key: Fraction, tolerance: Tolerance) -> list[Fraction]:
    """The distances from the key that a tolerance names."""
    allowed = []
    if rule := tolerance.get("rule"):
        allowed += [LEAST_SHARE * abs(key) if rule == "relative" else _THREE_ROUNDINGS, _for_rounding(key, tolerance)]
    if tolerance.get("abs") is not None:
        allowed.append(Fraction(str(tolerance["abs"])))
    if tolerance.get("rel") is not None:
        allowed.append(Fraction(str(tolerance["rel"])) * abs(key))
    if tolerance.get("decimals") is not None:
        allowed.append(_half_unit(tolerance["decimals"]))
    if tolerance.get("digits") is not None and key:
        allowed.append(_half_unit(tolerance["digits"] - 1 - _magnitude(key)))
    return allowed


@lru_cache(maxsize=256)
def _half_unit(places: int) -> Fraction:
    return Fraction(10) ** -places / 2


def _magnitude(number: Number) -> int:
    """The power of ten of the first significant digit."""
    top, bottom = map(abs, number.as_integer_ratio())
    power = len(str(top)) - len(str(bottom))
    return power if top * 10 ** max(-power, 0) >= bottom * 10 ** max(power, 0) else power - 1


def _last_place(number: Fraction) -> int | None:
    """The decimal place of the last digit that is not zero: 2 for 0.25, -1 for 1250, None for 1/3."""
    if number.denominator > 1:
        return decimal_places(number)
    digits = str(number.numerator)
    return len(digits.rstrip("0")) - len(digits)


def _rounds_to(key: Fraction, typed: Fraction, places: int) -> bool:
    """Whether the key rounds to this. A half may go either way, since calculators and Python disagree."""
    return abs(typed - key) <= _half_unit(places)


def is_coarse_rounding(typed: Number, key: Number) -> bool:
    """Whether a number that is not right is still the key, rounded. Rounding to nothing does not count."""
    if isinstance(typed, float) or not typed or (places := _last_place(typed)) is None:
        return False
    (top, bottom), (key_top, key_bottom) = typed.as_integer_ratio(), key.as_integer_ratio()
    up, down = (10**places, 1) if places >= 0 else (1, 10**-places)
    if 2 * abs(top * key_bottom - key_top * bottom) * up > bottom * key_bottom * down:
        return False  # most are far out, which integers show sooner than fractions do
    exact = Fraction(key)
    error = abs(typed - exact)
    # Nobody rounds a half to a whole number, nor 0.7 to 1: those come from other working.
    if error > abs(exact) or (places <= 0 and (exact.denominator == 2 or 4 * error > abs(exact))):
        return False
    is_one_digit = places < 0 and abs(typed) < 10 ** (1 - places)  # 10 is not 7 rounded, though 1200 is 1234 rounded
    return _rounds_to(exact, typed, 0 if is_one_digit else places)


def _is_tiny(number: Number) -> bool:
    top, bottom = number.as_integer_ratio()
    return 200 * abs(top) < bottom


def places_needed(number: Number, tolerance: Tolerance) -> int:
    """Three decimals, or the fewest beyond that which are right. The tolerance must not be `exact`."""
    tiny = number and _is_default(tolerance) and _is_tiny(number)
    places = 1 - _magnitude(number) if tiny else 3
    if number and tolerance.get("rule") == "relative":
        places = max(3, 2 - _magnitude(number))
    while places < 400 and not within(round_half_up(number, places), number, tolerance):
        places += 1
        if places > 17 and number and places > 17 - _magnitude(number):
            break  # a tolerance of zero, which no rounding meets
    return places


def places_asked(number: Number, tolerance: Tolerance, rules: int) -> int:
    """The decimals that the sheet asks for, and so those of a written key. Marking may accept fewer."""
    return places_needed(number, RELATIVE if rules >= 2 and _is_default(tolerance) else tolerance)


def careful(number: Number, tolerance: Tolerance) -> Number:
    """The value that a careful student writes down and carries forward."""
    if tolerance.get("exact") or not number:
        return number
    if tolerance.get("decimals") is not None:
        return round_half_up(number, tolerance["decimals"])
    if tolerance.get("digits") is not None:
        return round_half_up(number, tolerance["digits"] - 1 - _magnitude(number))
    if isinstance(number, Fraction) and 1000 % number.denominator == 0:
        return number
    rounded = round_half_up(number, places_needed(number, tolerance))
    return rounded if within(rounded, number, tolerance) else number


def for_small_values(rules: int) -> str:
    """What the default rule asks where three decimals say too little. It is the same for every part of a sheet."""
    return "two significant digits below 0.005" if rules < 2 else "three significant digits below 0.1"


def describe(tolerance: Tolerance, rules: int = 1) -> str:
    """The sentence that states a tolerance on the sheet."""
    if tolerance.get("exact"):
        return "Give an exact value, not a rounded one."
    if _is_default(tolerance):
        return f"Give an exact expression, or round to three decimal places ({for_small_values(rules)})."
    ways = []
    if tolerance.get("abs") is not None:
        ways.append(f"to within {plain_number(Fraction(str(tolerance['abs'])))}")
    if tolerance.get("rel") is not None:
        ways.append(f"to within {plain_number(100 * Fraction(str(tolerance['rel'])))}%")
    if (places := tolerance.get("decimals")) is not None:
        ways.append(f"to {places} decimal place{'s' * (places != 1)}" if places else "to the nearest whole number")
    if (digits := tolerance.get("digits")) is not None:
        ways.append(f"to {digits} significant digit{'s' * (digits != 1)}")
    return f"Give an answer that is correct {' or '.join(ways)}."
