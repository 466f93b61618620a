"""Tell ink from paper in any light, and split it into marks."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Mask: TypeAlias = NDArray[np.bool_]
Shades: TypeAlias = NDArray[np.float32]  # from 0 for paper to 1 for black
Level = TypeVar("Level", np.bool_, np.uint8, np.float32)

PIXELS_A_MILLIMETRE = 6  # of a straightened page: about 150 to the inch
_WIDEST_INK = 4  # millimetres to each side: anything dark that is broader than this is a shadow or the table


def pixels(millimetres: float) -> int:
    return round(millimetres * PIXELS_A_MILLIMETRE)


class Mark(NamedTuple):
    """A connected piece of ink."""

    left: int
    top: int
    mask: Mask  # cut to its bounds

    @property
    def width(self) -> int:
        return int(self.mask.shape[1])

    @property
    def height(self) -> int:
        return int(self.mask.shape[0])

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def length(self) -> int:
        return max(self.width, self.height)

    @property
    def place(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)


def darkness(page: Image.Image) -> Shades:
    """How much darker each pixel is than the paper round it, so that a shadow counts for nothing."""
    coarse, reach = np.asarray(page.reduce(3)), pixels(_WIDEST_INK) // 3
    paper = Image.fromarray(255 - grown(255 - grown(coarse, reach), reach))
    whole = (0, 0, page.width / 3, page.height / 3)
    light = np.asarray(paper.resize(page.size, Image.Resampling.BILINEAR, whole), np.float32)
    return np.maximum(1 - (np.asarray(page, np.float32) + 1) / (light + 1), 0).astype(np.float32, copy=False)


def smoothed(shades: Shades) -> Shades:
    """Each pixel mixed with its neighbours, which takes out most of a camera's grain."""
    padded = np.pad(shades, 1, "edge")
    down = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return np.asarray((down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]) / 16, np.float32)


def grown(values: NDArray[Level], reach: int) -> NDArray[Level]:
    """The greatest value within so many pixels, across and down."""
    values = values.copy()
    for view in (values, values.T):
        for _ in range(reach):
            view[1:] = np.maximum(view[1:], view[:-1])
            view[:-1] = np.maximum(view[:-1], view[1:])
    return values


def marks_in(ink: Mask) -> list[Mark]:
    """The connected pieces, from left to right. Runs of ink are joined to those that they touch in the row above."""
    stride = ink.shape[1] + 2
    edges = np.flatnonzero(np.diff(np.pad(ink, ((0, 0), (1, 1))).ravel()))
    starts, ends = edges[::2], edges[1::2]
    firsts, lasts = np.searchsorted(ends, starts - stride), np.searchsorted(starts, ends - stride, "right")
    parents = list(range(len(starts)))

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = run = parents[parents[run]]
        return run

    for run, (first, last) in enumerate(zip(firsts.tolist(), lasts.tolist(), strict=True)):
        for above in range(first, last):
            parents[root(above)] = root(run)
    pieces: dict[int, list[tuple[int, int, int]]] = {}
    for run, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        pieces.setdefault(root(run), []).append((start // stride, start % stride, end % stride))
    return sorted(map(_mark_of, pieces.values()), key=lambda mark: mark.left)


def _mark_of(runs: list[tuple[int, int, int]]) -> Mark:
    left, right, top = min(run[1] for run in runs), max(run[2] for run in runs), runs[0][0]
    mask = np.zeros((runs[-1][0] + 1 - top, right - left), bool)
    for row, start, end in runs:
        mask[row - top, start - left : end - left] = True
    return Mark(left, top, mask)


def joined(marks: Sequence[Mark]) -> Mark:
    left, top = min(mark.left for mark in marks), min(mark.top for mark in marks)
    mask = np.zeros((max(mark.bottom for mark in marks), max(mark.right for mark in marks)), bool)
    for mark in marks:
        mask[mark.place] |= mark.mask
    return Mark(left, top, mask[top:, left:])
