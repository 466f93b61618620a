"""Operations on whole vectors and matrices."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial, reduce
from typing import TYPE_CHECKING

from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.notation import (
    ATOM,
    LONG_LIST,
    PRODUCT,
    SIGNED,
    SUM,
    Printed,
    as_function,
    bracketed,
    column,
    matrix,
    subscripted,
)
from autograder.core.formula.operations.numbers import extreme, plus, raised, times
from autograder.core.formula.operations.record import Compute, Operation, define, number, pairs
from autograder.core.formula.tree import Tree, tree_of
from autograder.core.formula.values import Mismatch, Undefined, Value, described, shape_of

if TYPE_CHECKING:
    from autograder.core.formula.tex import Printer


def _vector_tex(printer: Printer, *entries: Tree) -> Printed:
    if entries and all(isinstance(row, list) and row[0] == "vec" for row in entries):
        return matrix(map(printer.tex, row[1:]) for row in entries), ATOM
    if printer.upright:
        return column(printer.abridged(list(map(printer.tex, entries)), r"\vdots")), ATOM
    return bracketed(printer.listed(entries), "[", "]", breakable=len(entries) > LONG_LIST), ATOM


def _of_rank(value: Value, ranks: tuple[int, ...], needs: str) -> Value:
    if len(shape_of(value) or ()) not in ranks:
        raise Mismatch(f"{needs}, not {described(value)}")
    return value


def _dot(maths: Arithmetic, left: Value, right: Value) -> Value:
    """Add up the products of matching entries. For a matrix on the left, that is its transpose's product."""
    return reduce(partial(plus, maths), [times(maths, a, b) for a, b in pairs(left, right)])


def _dot_tex(printer: Printer, left: Tree, right: Tree) -> Printed:
    if printer.mode == "symbols":
        return rf"{printer.tighter(left, PRODUCT)} \cdot {printer.tighter(right, PRODUCT)}", PRODUCT
    if left == right:
        return printer.printed(["add", *(["pow", entry, 2] for entry in printer.entries(left))])
    return printer.printed(_summed_products(printer, left, right))


def _summed_products(printer: Printer, left: Tree, right: Tree) -> Tree:
    return ["add", *(["mul", a, b] for a, b in zip(printer.entries(left), printer.entries(right), strict=True))]


def _matmul(maths: Arithmetic, left: Value, right: Value) -> Value:
    for side in (left, right):
        _of_rank(side, (1, 2), "a dot product needs vectors or matrices")
    is_matrix = isinstance(left[0], tuple)
    if len(left[0] if is_matrix else left) != len(right):
        raise Mismatch(f"it multiplies {described(left)} by {described(right)}, and their sizes do not fit")
    return tuple(_dot(maths, row, right) for row in left) if is_matrix else _dot(maths, left, right)


def _matmul_tex(printer: Printer, left: Tree, right: Tree) -> Printed:
    """Print a product of matrices side by side, and at the last stage with each entry as a row times a column."""
    ranks = printer.rank(left), printer.rank(right)
    if 2 not in ranks:
        return _dot_tex(printer, left, right)
    printer.has_matrix_product |= ranks == (2, 1)
    if printer.mode != "worked":
        if ranks[0] == 2:
            first = printer.tighter(left, SIGNED)
        elif printer.mode == "symbols":
            first = raised(printer, left, r"\top")[0]
        else:
            first = matrix([map(printer.tex, printer.entries(left))])
        return first + r"\," + printer.tighter(right, PRODUCT), PRODUCT
    if ranks[1] == 1:
        return printer.printed(["vec", *(_summed_products(printer, row, right) for row in printer.entries(left))])
    columns = printer.entries(["transpose", right])
    rows = [
        ["vec", *(_summed_products(printer, row, each) for each in columns)]
        for row in printer.entries(left if ranks[0] == 2 else ["vec", left])
    ]
    return printer.printed(["vec", *rows] if ranks[0] == 2 else rows[0])


def _transpose_tex(printer: Printer, array: Tree) -> Printed:
    return raised(printer, array, r"\top") if printer.mode == "symbols" else printer.value(["transpose", array])


def _transpose(maths: Arithmetic, array: Value) -> Value:
    # With no rows or columns among vectors, u * transpose(v) would quietly not be the outer product.
    return tuple(zip(*_of_rank(array, (2,), "transpose needs a matrix (for vectors, use dot or outer)"), strict=True))


def _outer(maths: Arithmetic, left: Value, right: Value) -> Value:
    left, right = (_of_rank(side, (1,), "outer needs two vectors") for side in (left, right))
    return tuple(times(maths, entry, right) for entry in left)


def _outer_tex(printer: Printer, left: Tree, right: Tree) -> Printed:
    if printer.mode == "symbols":
        return printer.tighter(left, PRODUCT) + r"\," + raised(printer, right, r"\top")[0], PRODUCT
    rows = (["vec", *(["mul", a, b] for b in printer.entries(right))] for a in printer.entries(left))
    return printer.printed(["vec", *rows])


def _softmax(maths: Arithmetic, scores: Value) -> Value:
    """Turn scores into shares that sum to 1, in each row of a matrix."""
    if isinstance(_of_rank(scores, (1, 2), "softmax needs a vector or a matrix")[0], tuple):
        return tuple(_softmax(maths, row) for row in scores)
    powers = [maths.function("exp", score) for score in scores]
    return tuple(maths.divide(power, reduce(maths.add, powers)) for power in powers)


def _softmax_tex(printer: Printer, scores: Tree) -> Printed:
    if printer.mode != "worked" or printer.rank(scores) != 1:
        return as_function(r"\operatorname{softmax}")(printer, scores)
    powers = [["pow", ["const", "e"], score] for score in printer.entries(scores)]
    return printer.printed(["mul", ["div", 1, ["add", *powers]], ["vec", *powers]])


def _norm_tex(printer: Printer, vector: Tree) -> Printed:
    if printer.mode == "symbols":
        return rf"\|{printer.tex(vector)}\|", ATOM
    return printer.printed(["sqrt", ["add", *(["pow", entry, 2] for entry in printer.entries(vector))]])


def _item(maths: Arithmetic, vector: Value, index: Value) -> Value:
    if not isinstance(vector, tuple) or not 0 <= index < len(vector):
        raise Undefined("it takes an entry that the vector does not have")
    return vector[int(index)]


def _entry(maths: Arithmetic, array: Value, first: Value, index: Value, *further: Value) -> Value:
    """Index an array from `first`. From 0, as in Python, an index may be negative or a slice's three bounds."""
    _of_rank(array, (1, 2), "an index needs a vector or a matrix")
    if isinstance(index, tuple) and first == 0:
        chosen = array[slice(*(None if bound == "" else int(bound) for bound in index))]
        return tuple(_entry(maths, each, first, *further) for each in chosen) if further else chosen
    if number(index) not in (range(1, len(array) + 1) if first else range(-len(array), len(array))):
        raise Undefined(f"it takes entry {index} of {described(array)}, and entries count from {first}")
    found = array[int(index - first)]
    return _entry(maths, found, first, *further) if further else found


def _entry_tex(printer: Printer, array: Tree, first: int, *indices: Tree) -> Printed:
    is_slice = any(isinstance(index, list) and index[0] == "vec" for index in indices)
    if printer.mode != "symbols" or is_slice:
        return printer.without_notation(["entry", array, first, *indices])
    sizes = shape_of(printer.evaluated(array)) or ()
    places = (
        tree_of(index % size + 1) if isinstance(index, int) and not first else index if first else ["add", index, 1]
        for index, size in zip(indices, sizes, strict=False)
    )
    name = printer.tighter(array, ATOM - 1)
    printer.incomplete |= name.startswith(("[", r"\Bigl[", r"\begin"))
    return subscripted(name, ",".join(map(printer.tex, places))), ATOM


def _summary(name: str, compute: Compute, symbol: str, written_out: Callable[[list[Tree]], Tree]) -> None:
    """Define a function of a vector's entries, which a solution writes out once it has the numbers."""

    def checked(maths: Arithmetic, vector: Value) -> Value:
        if len(shape_of(vector) or ()) != 1:
            raise Mismatch("sum, mean, min and max need a vector of numbers, or several numbers")
        return compute(maths, *vector)

    def printed(printer: Printer, vector: Tree) -> Printed:
        values = printer.entries(vector)
        if printer.mode == "symbols":
            share = rf"\frac{{1}}{{{len(values)}}} " * (name == "mean")
            return f"{share}{symbol}_i {printer.tighter(printer.entry(vector, 0), SIGNED)}", SUM
        formulas = [printer.entry(vector, index) for index in range(len(values))]
        return printer.printed(written_out(values if printer.mode == "worked" else formulas))

    define(name, Operation(checked, printed))


def _mean(maths: Arithmetic, *entries: Value) -> Value:
    return maths.divide(reduce(maths.add, entries), maths.number(Fraction(len(entries))))


def _norm(maths: Arithmetic, vector: Value) -> Value:
    return maths.sqrt(number(_dot(maths, vector, vector)))


define("vec", Operation(lambda maths, *entries: entries, _vector_tex))
define("item", Operation(_item, lambda printer, vector, index: _entry_tex(printer, vector, 0, index)))
define("entry", Operation(_entry, _entry_tex))
define("dot", Operation(_dot, _dot_tex, 2, "anyone", is_work=True))
define("matmul", Operation(_matmul, _matmul_tex, 2, "authors", is_work=True))
define("transpose", Operation(_transpose, _transpose_tex, 1, "authors"))
define("outer", Operation(_outer, _outer_tex, 2, "authors", is_work=True))
define("softmax", Operation(_softmax, _softmax_tex, 1, "authors", is_work=True))
define("norm", Operation(_norm, _norm_tex, 1, "anyone", is_work=True))
_summary("sum", lambda maths, *entries: reduce(maths.add, entries), r"\sum", lambda row: ["add", *row])
_summary("mean", _mean, r"\sum", lambda row: ["div", ["add", *row], len(row)])
_summary("min_of", partial(extreme, min), r"\min", lambda row: ["min", *row])
_summary("max_of", partial(extreme, max), r"\max", lambda row: ["max", *row])
