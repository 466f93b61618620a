"""A matrix of numbers, typed row by row."""

import re

from autograder.core.formula.reader.limits import check_length
from autograder.core.formula.reader.readings import normalised
from autograder.core.formula.reader.working import members
from autograder.core.formula.values import Value
from autograder.core.kinds.base import Box
from autograder.core.kinds.numeric.array import ENTRIES_BESIDE, ArrayKind, asked_shape, is_row
from autograder.core.kinds.numeric.shared import is_number
from autograder.core.problem.model import Step


class MatrixKind(ArrayKind):
    def hint(self, step: Step) -> str:
        shape = asked_shape(step)
        size = f"{shape[0]} by {shape[1]} " if len(shape) == 2 else ""
        return f"a {size}matrix, row by row: [[a, b, ...], [c, d, ...], ...]"

    def answer_in(self, text: str) -> str:
        check_length(text)
        text = re.sub(r"(?<=[0-9.])[ \t\r]*\n\s*(?=[-−0-9.])", "; ", text)  # a row to a line
        return members(normalised(text))[-1].replace("][", "], [")

    def shaped(self, value: Value, asked: tuple[int, ...]) -> Value | None:
        if is_number(value):
            return ((value,),) if asked == (1, 1) else None
        if is_row(value) and len(asked) == 2 and 1 in asked:
            return (value,) if asked[0] == 1 else tuple((entry,) for entry in value)
        is_matrix = isinstance(value, tuple) and all(map(is_row, value)) and len(set(map(len, value))) == 1
        return value if is_matrix else None

    def box(self, step: Step) -> Box:
        rows, columns, *_ = *asked_shape(step), 1, 1
        return Box("wide", rows, below=columns > ENTRIES_BESIDE)
