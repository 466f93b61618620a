"""A tree as text that can be typed, and that the reader reads back to the same value."""

from fractions import Fraction
from functools import lru_cache

from autograder.core.formula.tree import ENTRYWISE, Tree
from autograder.core.formula.values import decimal_places, decimal_text, fraction

# How tightly a piece of text holds together, loosest first.
EITHER, BOTH, RELATION, SUM, PRODUCT, POWER, ATOM = range(7)
_WRITTEN_IN_FULL = 10**19
_RELATIONS = {"equation": "=", "eq": "=", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


def plain(tree: Tree) -> str:
    return _printed(tree)[0]


def plain_number(number: Fraction | float) -> str:
    """Write a number in full: 0.25, 22/3 or 3e-15."""
    if isinstance(number, float):
        return repr(number)
    top, bottom = number.as_integer_ratio()
    if bottom == 1 and -_WRITTEN_IN_FULL < top < _WRITTEN_IN_FULL:
        return str(top)
    places = decimal_places(number)
    if places is None:
        return str(number)
    text = decimal_text(number, places)
    if places <= 6 and len(text) <= 20:
        return text
    digits = str(abs(top) * 10**places // bottom)
    leading = (digits[0] + "." + digits[1:]).rstrip("0").rstrip(".")
    scientific = f"{'-' * (number < 0)}{leading}e{len(digits) - 1 - places}"
    return min(text, scientific, str(number), key=len)


def _operand(tree: Tree, tightness: int, *, first: bool = False) -> str:
    """Text for one side of an operator. A minus sign needs brackets anywhere but at the very start."""
    text, holds = _printed(tree)
    return f"({text})" if holds < tightness or (not first and text.startswith("-")) else text


@lru_cache(maxsize=4096, typed=True)
def _printed_number(written: int | str) -> tuple[str, int]:
    return _with_tightness(plain_number(fraction(written)))


def _with_tightness(number: str) -> tuple[str, int]:
    return number, PRODUCT if "/" in number or number.startswith("-") else ATOM


def _printed(tree: Tree) -> tuple[str, int]:
    if type(tree) is int and 0 <= tree < _WRITTEN_IN_FULL:
        return str(tree), ATOM
    if not isinstance(tree, list):
        if isinstance(tree, str):
            return tree, ATOM
        return _with_tightness(plain_number(tree)) if isinstance(tree, float) else _printed_number(tree)
    if (name := tree[0]) == "num":
        return _printed_number(tree[1])
    if name in ("var", "ref", "const"):
        return tree[1], ATOM
    name, parts = name.removeprefix(ENTRYWISE), tree[1:]
    if name == "sub":
        return f"{_operand(parts[0], SUM, first=True)} - {_operand(parts[1], PRODUCT)}", SUM
    if name == "div":
        return f"{_operand(parts[0], PRODUCT, first=True)}/{_operand(parts[1], POWER)}", PRODUCT
    if name == "pow":
        return f"{_operand(parts[0], ATOM)}^{_operand(parts[1], ATOM)}", POWER
    if name == "neg":
        return "-" + _operand(parts[0], PRODUCT), PRODUCT
    if name == "any_of" or (name in ("add", "mul") and len(parts) == 1):
        return _printed(parts[0])
    if name == "mul":
        text = _operand(parts[0], PRODUCT, first=True)
        for part in parts[1:]:
            text += "*" + _operand(part, PRODUCT)
        return text, PRODUCT
    if name == "add":
        text = _operand(parts[0], SUM, first=True)
        for part in parts[1:]:
            term = _operand(part, SUM, first=True)
            text += f" - {term[1:]}" if term.startswith("-") else f" + {term}"
        return text, SUM
    if name in ("as", "given", "worked"):
        return _printed(parts[-1])
    if name == "gap":
        return _printed(["div", ["add", *parts], 2])
    if name in _RELATIONS:
        return f" {_RELATIONS[name]} ".join(_operand(part, SUM, first=True) for part in parts), RELATION
    if name in ("and", "or"):
        holds = BOTH if name == "and" else EITHER
        return f" {name} ".join(_operand(part, holds, first=True) for part in parts), holds
    if name == "log":
        base = _operand(parts[1], ATOM)
        function = {"e": "ln", "2": "log2", "10": "log10"}.get(base)
        return f"{function}({plain(parts[0])})" if function else f"log({plain(parts[0])}, {plain(parts[1])})", ATOM
    listed = ", ".join(map(plain, parts))
    return f"[{listed}]" if name == "vec" else f"{{{listed}}}" if name == "set" else f"{name}({listed})", ATOM
