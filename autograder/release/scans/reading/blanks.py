"""What was printed in and round each field, so that the reader can find its frame and tell print from handwriting."""

import base64
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from autograder.release.paper.copies import Field, Spot
from autograder.release.scans.reading.files import rendered
from autograder.release.scans.reading.ink import PIXELS_A_MILLIMETRE, Level, Mask, pixels

AROUND = 6  # millimetres on each side of a spot that belong to it
_CELL = 2  # pixels: print is recorded coarsely, to keep a copy small
_PALEST_PRINT = 240


class Window(NamedTuple):
    """A part of a straightened page, in pixels."""

    left: int
    top: int
    right: int
    bottom: int

    def moved(self, across: int, down: int) -> "Window":
        return Window(self.left + across, self.top + down, self.right + across, self.bottom + down)


def with_print(fields: Sequence[Field], pdf: bytes) -> tuple[Field, ...]:
    """The fields of a sheet that has just been typeset, each with a record of the print near it."""
    numbers = sorted({field.page for field in fields})
    pages = dict(zip(numbers, map(np.asarray, rendered(pdf, numbers, PIXELS_A_MILLIMETRE)), strict=True))
    return tuple(replace(field, printed=_packed(cut(pages[field.page], window(field.bounds), 255))) for field in fields)


def _packed(grey: NDArray[np.uint8]) -> str:
    cells = np.any([grey[y::_CELL, x::_CELL] < _PALEST_PRINT for y in range(_CELL) for x in range(_CELL)], axis=0)
    return base64.b64encode(zlib.compress(np.packbits(cells, axis=1).tobytes())).decode("ascii")


def print_round(field: Field) -> Mask:
    """Where there is print, in the window of a field's bounds."""
    left, top, right, bottom = window(field.bounds)
    if not field.printed:
        return np.zeros((bottom - top, right - left), bool)
    rows = np.frombuffer(zlib.decompress(base64.b64decode(field.printed)), np.uint8).reshape(
        (bottom - top) // _CELL, -1
    )
    return np.unpackbits(rows, axis=1).astype(bool).repeat(_CELL, 0).repeat(_CELL, 1)[:, : right - left]


def window(spot: Spot) -> Window:
    """A spot and what is round it."""
    edges = spot.left - AROUND, spot.top - AROUND, spot.left + spot.width + AROUND, spot.top + spot.height + AROUND
    return Window(*(pixels(edge) // _CELL * _CELL for edge in edges))


def cut(page: NDArray[Level], part: Window, beyond: int = 0) -> NDArray[Level]:
    """A window of a page, which is filled out with `beyond` where it passes the page's edge."""
    piece = np.full((part.bottom - part.top, part.right - part.left), beyond, page.dtype)
    left, top = max(part.left, 0), max(part.top, 0)
    there = page[top : max(part.bottom, 0), left : max(part.right, 0)]
    piece[top - part.top :, left - part.left :][: there.shape[0], : there.shape[1]] = there
    return piece
