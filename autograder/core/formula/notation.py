"""The pieces of TeX that formulas are printed with."""

from collections.abc import Callable
from typing import TypeAlias

BREAK = r"\allowbreak "
RELATION, SUM, SIGNED, PRODUCT, FRACTION, ATOM = range(6)
Printed: TypeAlias = tuple[str, int]  # the TeX, and how tightly it binds


def unbroken(tex: str) -> str:
    return tex.replace(BREAK, "")


def bracketed(tex: str, opening: str = "(", closing: str = ")") -> str:
    """Put brackets round TeX. A line may break inside them, which `\\left` and `\\right` forbid."""
    if r"\frac" in tex:
        return rf"\Bigl{opening}{tex}\Bigr{closing}"
    return f"{opening}{tex}{closing}"


def as_function(name: str) -> Callable[..., Printed]:
    """Print an operation as a name and its arguments in brackets."""
    return lambda printer, *arguments: (name + bracketed(printer.listed(arguments)), ATOM)


def as_relation(sign: str) -> Callable[..., Printed]:
    """Print an operation as a sign between its arguments."""
    return lambda printer, *sides: (f" {sign} {BREAK}".join(map(printer.tex, sides)), RELATION)


def enclosed_in(opening: str, closing: str) -> Callable[..., Printed]:
    """Print an operation as its arguments between two marks, on one line."""
    return lambda printer, *inside: (opening + unbroken(printer.listed(inside)) + closing, ATOM)
