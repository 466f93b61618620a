"""The pieces of TeX that formulas are printed with."""

import re
from collections.abc import Callable, Iterable
from typing import TypeAlias

BREAK = r"\allowbreak "
RELATION, SUM, SIGNED, PRODUCT, FRACTION, ATOM = range(6)
LONG_LIST = 12  # a vector or a set with more entries than this may run over lines
Printed: TypeAlias = tuple[str, int]  # the TeX, and how tightly it binds


def unbroken(tex: str) -> str:
    return tex.replace(BREAK, "")


def bracketed(tex: str, opening: str = "(", closing: str = ")", *, breakable: bool = False) -> str:
    """Put brackets round TeX, as tall as it needs. A line breaks inside them only if they are `breakable`."""
    if r"\begin" in tex:
        return rf"\left{opening}{unbroken(tex)}\right{closing}"
    inside = tex if breakable else unbroken(tex)
    return rf"\Bigl{opening}{inside}\Bigr{closing}" if r"\frac" in tex else f"{opening}{inside}{closing}"


def matrix(rows: Iterable[Iterable[str]]) -> str:
    body = r" \\ ".join(map(" & ".join, rows))
    return rf"\begin{{bmatrix}}{unbroken(body)}\end{{bmatrix}}"


def column(entries: Iterable[str]) -> str:
    return matrix([entry] for entry in entries)


def subscripted(name: str, index: str) -> str:
    r"""Name an entry of a vector or a matrix: that of `\mathbf{w}` is w_i, which is not bold."""
    if bold := re.fullmatch(r"\\(?:mathbf|boldsymbol)\{(\\?[A-Za-z]+)\}", name):
        name = bold[1]
    return f"{bracketed(name) if '_' in name or '^' in name else name}_{{{index}}}"


def as_function(name: str) -> Callable[..., Printed]:
    """Print an operation as a name and its arguments in brackets."""
    return lambda printer, *arguments: (name + bracketed(printer.listed(map(printer.argument, arguments))), ATOM)


def as_relation(sign: str) -> Callable[..., Printed]:
    """Print an operation as a sign between its arguments."""
    return lambda printer, *sides: (f" {sign} {BREAK}".join(map(printer.tex, sides)), RELATION)


def enclosed_in(opening: str, closing: str) -> Callable[..., Printed]:
    """Print an operation as its arguments between two marks, on one line."""
    return lambda printer, *inside: (opening + unbroken(printer.listed(map(printer.argument, inside))) + closing, ATOM)
