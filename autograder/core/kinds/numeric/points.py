"""Points in order, such as the centres of clusters. Its value is a matrix with a row for each."""

import re

from autograder.core.formula.reader.working import listed
from autograder.core.formula.values import Value
from autograder.core.kinds.base import Handwritten
from autograder.core.kinds.numeric.array import asked_shape
from autograder.core.kinds.numeric.matrix import MatrixKind
from autograder.core.kinds.numeric.shared import closed_form_of, maths_in, write_number
from autograder.core.problem.model import Step

_NAMED = re.compile(r"[A-Za-z ]*_?\(?([0-9]{1,3})\)?(?:\^\(*[0-9]+\)*|')? ?[=:~]+ ?(.+)")
_NEXT_POINT = re.compile(r"(?<=[)\]])\s+(?=[(\[]|[^\W\d]+[ _]?[0-9]+ ?[=:])")


class PointsKind(MatrixKind):
    def hint(self, step: Step) -> str:
        count, features = asked_shape(step)
        first = ", ".join("abc"[:features]) + ", ..." * (features > 3)
        return f"{count} points in order, each as ({first})" if count > 1 else f"a point ({first})"

    def answer_in(self, text: str, step: Step) -> str:
        """Find the points, which may each have a numbered name: "m1 = (1, 2), m2 = (3, 4)"."""
        pieces = listed(maths_in(_NEXT_POINT.sub(", ", text), step).rstrip("."))
        named = sorted((int(found[1]), found[2]) for piece in pieces if (found := _NAMED.fullmatch(piece)))
        if len(pieces) > 1 and [number for number, _ in named] == list(range(1, len(pieces) + 1)):
            pieces = [point for _, point in named]
        if len(pieces) > 1 and all(re.fullmatch(r"[(\[].*[)\]]", piece) for piece in pieces):
            return f"[{', '.join(pieces)}]"
        return super().answer_in(text, step)

    def handwritten(self, step: Step) -> Handwritten:
        return super().handwritten(step)._replace(brackets="()", between=",")

    def write(self, value: Value, step: Step) -> str:
        points = (", ".join(write_number(entry, step) for entry in point) for point in value)
        return closed_form_of(value, step) or ", ".join(f"({point})" for point in points)
