"""The shape of an array: a vector of whole numbers, which may also be typed as 28 x 28 x 6."""

import re
from dataclasses import replace

from autograder.core.formula.reader.limits import check_length
from autograder.core.formula.values import Value
from autograder.core.kinds.base import Box, Handwritten, Match, Reading
from autograder.core.kinds.numeric.array import asked_shape
from autograder.core.kinds.numeric.vector import VectorKind
from autograder.core.problem.model import Step

_BY = re.compile(r"(?<=[0-9])\s*(?:[xX×✕*·]|by|\\times)\s*(?=-?[0-9])")


class ShapeKind(VectorKind):
    rounded = may_be_approximate = False

    def hint(self, step: Step) -> str:
        sides = "abcdefgh"[: asked_shape(step)[0]]
        return "a whole number" if len(sides) == 1 else f"a shape, as [{', '.join(sides)}] or {' × '.join(sides)}"

    def parse(self, text: str, step: Step) -> Reading:
        check_length(text)
        if asked_shape(step) == (1,):  # 5 x 5 x 16 is then a product
            return super().parse(_BY.sub("*", text), step)
        return super().parse(text if "," in text else _BY.sub(", ", text), step)

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        return super().compare(reading, target, replace(step, tolerance={"exact": True}))

    def handwritten(self, step: Step) -> Handwritten:
        return super().handwritten(step)._replace(width=15)

    def box(self, step: Step) -> Box:
        return Box("wide")
