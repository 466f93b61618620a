"""One written number: its digits, decimal mark, thousands separators and exponent."""

import math

from autograder.core.formula.reader.limits import MAX_DIGITS, MAX_EXPONENT, Unreadable, quoted
from autograder.core.formula.tree import Tree
from autograder.core.patterns import lazy_pattern

_GROUP_MARK = r"[_'](?=[0-9]{3}(?![0-9]))"
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
# Where commas separate entries, and where a comma between digits belongs to the number.
POINT_NUMERAL = rf"\.?[0-9][0-9.]*(?:{_GROUP_MARK}[0-9.]*)*{_EXPONENT}"
COMMA_NUMERAL = rf"\.?[0-9][0-9.]*(?:(?:,(?=[0-9])|{_GROUP_MARK})[0-9.]*)*{_EXPONENT}"

_GROUPED_BY_COMMAS = lazy_pattern(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]*)?")
_GROUPED_BY_POINTS = lazy_pattern(r"[1-9][0-9]{0,2}(?:\.[0-9]{3})+(?:,[0-9]+)?")


def numeral_tree(text: str, decimal: str | None) -> Tree:
    """Work out a numeral's value. `decimal` is the course's decimal mark, "point" or "comma", where it has set one."""
    if text.isdecimal() and len(text) <= MAX_DIGITS:
        return int(text)
    digits, _, exponent = text.lower().partition("e")
    whole, _, part = _with_point(digits.replace("_", "").replace("'", ""), decimal).partition(".")
    if len(whole) + len(part) > MAX_DIGITS:
        raise Unreadable(f"A number has more than {MAX_DIGITS} digits. Round it.")
    if exponent and (len(exponent) > 10 or abs(int(exponent)) > MAX_EXPONENT):
        raise Unreadable(f"A number is too large or too small. Keep its exponent within {MAX_EXPONENT} of zero.")
    top, shift = int(whole + part), int(exponent or 0) - len(part)
    if shift >= 0:
        return top * 10**shift
    common = math.gcd(top, bottom := 10**-shift)
    return top // common if common == bottom else ["num", f"{top // common}/{bottom // common}"]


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
