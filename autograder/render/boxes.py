"""The size of a part's answer box. It follows from what the sheet asks for, and so tells nothing of the answer."""

from __future__ import annotations

from math import ceil
from typing import NamedTuple

from autograder.core.problem.model import Step

_SMALL_KINDS = frozenset({"number", "count", "choice", "selection", "matching"})
_ENTRIES_BESIDE, _ENTRIES_A_ROW = 3, 8  # how many numbers fit a wide box, and a row across the page
_LETTERS_BESIDE = 6


class AnswerBox(NamedTuple):
    size: str  # "small", "wide" or "large"
    rows: int = 1  # of handwriting
    below: bool = False  # under the prompt and across the page, rather than beside it


def answer_box(step: Step) -> AnswerBox:
    options = step.spec.get("options", ())
    if step.kind in ("manual", "tree"):
        return AnswerBox("large", 5, below=True)
    if step.kind == "feature-map":  # how many features it takes is part of the answer
        return AnswerBox("wide", 2, below=True)
    if step.kind == "expression":
        return AnswerBox("wide", below=True)
    if step.kind == "vector":
        length = _stated_shape(step)[0]
        return AnswerBox("wide", ceil(length / _ENTRIES_A_ROW), length > _ENTRIES_BESIDE)
    if step.kind == "matrix":
        rows, columns = _stated_shape(step)
        return AnswerBox("wide", rows, columns > _ENTRIES_BESIDE)
    letters = {"order": options, "selection": options, "matching": step.spec.get("variables", ())}.get(step.kind, ())
    if len(letters) > _LETTERS_BESIDE:
        return AnswerBox("wide", below=True)
    is_short = step.kind in _SMALL_KINDS and all(len(str(option)) <= 16 for option in options)
    return AnswerBox("small" if is_short else "wide")


def _stated_shape(step: Step) -> tuple[int, int]:
    """A vector's length, or a matrix's rows and columns, which the part's hint gives too."""
    shape, tree = [1, 1], step.key[0]
    for axis in (0, 1):
        if isinstance(tree, list) and tree[0] == "vec" and len(tree) > 1:
            shape[axis], tree = len(tree) - 1, tree[1]
    return shape[0], shape[1]
