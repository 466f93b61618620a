"""A vector of numbers."""

import re
from math import ceil

from autograder.core.formula.reader.limits import MAX_LENGTH
from autograder.core.formula.reader.working import listed, members
from autograder.core.formula.values import Value, numbers_in
from autograder.core.kinds.base import Box, Reading
from autograder.core.kinds.numeric.array import ENTRIES_BESIDE, ArrayKind, asked_shape
from autograder.core.kinds.numeric.shared import maths_in, plain_reading
from autograder.core.kinds.numeric.sparse import written_out
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Step

_ENTRIES_A_ROW = 8  # how many numbers fit across the page
_MOST_BARE = 41  # entries
_BRACKETED = lazy_pattern(r"\[[^\[\]]*\]|\([^()]*\)")
_NAMED_ENTRY = lazy_pattern(r"([A-Za-z]+)[_\[(]?([0-9]{1,3})[\])]? ?= ?(.+)")


def _bare_vector(text: str, shape: tuple[int, ...]) -> Reading | None:
    """Read plain numbers in brackets. They must be as many as were asked for, so that no comma is a decimal mark."""
    entries = text[1:-1].replace(", ", ",").split(",")
    if (len(entries),) != shape or not 1 < len(entries) <= _MOST_BARE or text[0] + text[-1] not in ("[]", "()"):
        return None
    values = []
    for entry in entries:
        if not (reading := plain_reading(entry)):
            return None
        values.append(reading.value)
    return Reading(tuple(values), f"[{', '.join(entries)}]", "." not in text)


def _numbered(text: str, bias: str, weights: str) -> str:
    """Write "b = 1, w = [2, 3]" or "b = 1, w1 = 2, w2 = 3" as entries of w from w0. Other text stays as it is."""
    entries: list[str] = []
    for piece in listed(text) if text.count("=") > 1 else ():
        name, _, value = map(str.strip, piece.partition("="))
        name = re.sub(r"\^\([0-9()]+\)$", "", name)  # the number of the step
        if name.replace("_", "") == bias:
            entries.insert(0, f"{weights}0 = {value}")
        elif name == weights:
            inside = listed(value[1:-1]) if _BRACKETED.fullmatch(value) else [value]
            entries += [f"{weights}{at} = {each.strip()}" for at, each in enumerate(inside, 1)]
        elif re.fullmatch(f"{weights}_?[0-9]+", name):
            entries.append(f"{name} = {value}")
        else:
            return text
    return ", ".join(entries) if len(entries) > 1 and entries[0].startswith(f"{weights}0") else text


class VectorKind(ArrayKind):
    def hint(self, step: Step) -> str:
        length = (*asked_shape(step), 0)[0]
        if length == 1:
            return "a number"
        if 0 < length <= 5:
            return f"a vector [{', '.join('abcde'[:length])}]"
        return f"a vector of {length} numbers [a, b, ...]" if length else "a vector [a, b, ...]"

    def parse(self, text: str, step: Step) -> Reading:
        if len(text) <= MAX_LENGTH and (bare := _bare_vector(text, asked_shape(step))):
            return bare
        return super().parse(text, step)

    def answer_in(self, text: str, step: Step) -> str:
        """Find the vector, which may also be written entry by entry: "w1 = 0.5, w2 = -2"."""
        text = maths_in(text, step)
        if "pair" in step.spec:  # the names of the bias and the weights, which the vector holds in that order
            text = _numbered(text, *step.spec["pair"])
        if step.rules >= 2 and (shape := asked_shape(step)):
            text = written_out(text, shape[0], may_count_from_zero=step.spec.get("from_zero", False)) or text
        pieces = listed(text[1:-1] if text[:1] + text[-1:] in ("()", "[]") else text) if text.count("=") > 1 else []
        named = [found for piece in pieces if (found := _NAMED_ENTRY.fullmatch(piece))]
        if len(named) == len(pieces) > 1 and len({found[1].lower() for found in named}) == 1:
            named.sort(key=lambda found: int(found[2]))
            if [int(found[2]) - int(named[0][2]) for found in named] == list(range(len(named))):
                return f"[{', '.join(f'({members(found[3])[-1]})' for found in named)}]"
        return re.sub(r"(?<=[\[(,;]) ?[=~]", " ", re.sub(r",? and ", ", ", members(text)[-1]))  # [≈0.3, ≈0.7]

    def shaped(self, value: Value, shape: tuple[int, ...], asked: tuple[int, ...]) -> Value | None:
        fits = len(shape) == 1 or (len(shape) == 2 and 1 in shape) or (not shape and asked == (1,))
        return tuple(numbers_in(value)) if fits else None

    def box(self, step: Step) -> Box:
        length = (*asked_shape(step), 1)[0]
        return Box("wide", ceil(length / _ENTRIES_A_ROW), below=length > ENTRIES_BESIDE)
