"""A matrix of numbers, typed row by row."""

import re

from autograder.core.formula.reader.limits import check_length
from autograder.core.formula.reader.working import members
from autograder.core.formula.values import Value
from autograder.core.kinds.base import Box
from autograder.core.kinds.numeric.array import ENTRIES_BESIDE, ArrayKind, asked_shape
from autograder.core.kinds.numeric.shared import maths_in
from autograder.core.problem.model import Step


class MatrixKind(ArrayKind):
    def hint(self, step: Step) -> str:
        shape = asked_shape(step)
        if len(shape) == 2 and shape[0] == 1:
            return f"a row of {shape[1]} numbers [a, b, ...]" if shape[1] > 1 else "a number"
        size = f"{shape[0]} by {shape[1]} " if len(shape) == 2 else ""
        rows = "[[a, b], [c, d]]" if tuple(shape) == (2, 2) else "[[a, b, ...], [c, d, ...], ...]"
        return f"a {size}matrix, row by row: {rows}"

    def answer_in(self, text: str, step: Step) -> str:
        check_length(text)
        text = re.sub(r"(?<=[0-9.])[ \t\r]*\n\s*(?=[-−0-9.])", "; ", text)  # a row to a line
        return members(maths_in(text, step))[-1].replace("][", "], [")

    def shaped(self, value: Value, shape: tuple[int, ...], asked: tuple[int, ...]) -> Value | None:
        if not shape:
            return ((value,),) if asked == (1, 1) else None
        if len(shape) == 1 and len(asked) == 2 and 1 in asked:
            return (value,) if asked[0] == 1 else tuple((entry,) for entry in value)
        return value if len(shape) == 2 else None

    def box(self, step: Step) -> Box:
        rows, columns, *_ = *asked_shape(step), 1, 1
        return Box("wide", rows, below=columns > ENTRIES_BESIDE)
