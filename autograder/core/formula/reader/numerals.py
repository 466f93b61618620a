"""One written number: its digits, decimal mark, thousands separators and exponent."""

import re
from fractions import Fraction

from autograder.core.formula.reader.limits import MAX_DIGITS, MAX_EXPONENT, Unreadable, quoted

_EXPONENT = r"(?:[eE]([-+]?[0-9]+))?"
# Where commas separate entries, and where a comma between digits belongs to the number.
POINT_NUMERAL = re.compile(rf"(\.?[0-9](?:[0-9.]|[_'](?=[0-9]{{3}}(?![0-9])))*){_EXPONENT}")
COMMA_NUMERAL = re.compile(rf"(\.?[0-9](?:[0-9.]|,(?=[0-9])|[_'](?=[0-9]{{3}}(?![0-9])))*){_EXPONENT}")

_GROUPED_BY_COMMAS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]*)?")
_GROUPED_BY_POINTS = re.compile(r"[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:,[0-9]+)?")


def numeral_value(digits: str, exponent: str | None, decimal: str | None) -> Fraction:
    """Work out a numeral's value. `decimal` is the course's decimal mark, "point" or "comma", where it has set one."""
    if not digits.isdecimal():
        digits = _with_point(digits.replace("_", "").replace("'", ""), decimal)
    whole, _, part = digits.partition(".")
    if len(whole) + len(part) > MAX_DIGITS:
        raise Unreadable(f"A number has more than {MAX_DIGITS} digits. Round it.")
    if exponent and (len(exponent) > 10 or abs(int(exponent)) > MAX_EXPONENT):
        raise Unreadable(f"A number is too large or too small. Keep its exponent within {MAX_EXPONENT} of zero.")
    shift = int(exponent or 0) - len(part)
    return Fraction(int(whole + part) * 10**shift) if shift >= 0 else Fraction(int(whole + part), 10**-shift)


def _with_point(digits: str, decimal: str | None) -> str:
    commas, points = digits.count(","), digits.count(".")
    if not commas and points <= 1:
        return digits
    if _GROUPED_BY_COMMAS.fullmatch(digits):
        if commas > 1 or points or decimal == "point":
            return digits.replace(",", "")
        if decimal is None:
            whole, part = digits.replace(",", ""), digits.replace(",", ".")
            raise Unreadable(f"{digits} could mean {whole} or {part}. Write the one that you mean.")
    if commas == 1 and not points:
        return digits.replace(",", ".")
    if _GROUPED_BY_POINTS.fullmatch(digits) and (commas or decimal == "comma"):
        return digits.replace(".", "").replace(",", ".")
    raise Unreadable(f"{quoted(digits)} is not one number. Use a single decimal point, as in 1250.5.")
