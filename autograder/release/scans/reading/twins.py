"""Tell a page that was scanned twice from another student's print of the same page, by where the ink is."""

import io
from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from autograder.release.paper.copies import Field, Spot
from autograder.release.scans.reading.locating import crop

_SHIFT = 3  # pixels by which two scans of one page may disagree, once they are straightened
_INSIDE = -1.3  # millimetres, which leave out a box's printed frame
_MOST_STRAY, _SPECKS = 0.02, 6  # the share of a box's ink, and the pixels besides, that the other scan may lack


def same_writing(first: bytes, second: bytes, fields: Sequence[Field]) -> bool:
    """Whether two straightened JPEGs of a page have the same strokes in every box. In doubt, they have not."""
    one, other = (Image.open(io.BytesIO(each)).convert("L") for each in (first, second))
    spots = (spot for field in fields for spot in field.spots)
    return all(_covers(one, other, spot) and _covers(other, one, spot) for spot in spots)


def _covers(page: Image.Image, other: Image.Image, spot: Spot) -> bool:
    """Whether `page` has ink wherever `other` has some, inside one box."""
    ink = _darker(crop(other, spot, _INSIDE), other, spot, 0.6)
    if ink.sum() <= _SPECKS:
        return True
    wide = crop(page, spot, 1).filter(ImageFilter.MinFilter(3))
    near = _darker(wide, page, spot, 0.8)
    (height, width), (top, left) = ink.shape, np.subtract(near.shape, ink.shape) // 2
    shifts = product(range(top - _SHIFT, top + _SHIFT + 1), range(left - _SHIFT, left + _SHIFT + 1))
    stray = min(int((ink & ~near[y : y + height, x : x + width]).sum()) for y, x in shifts)
    return bool(stray <= _SPECKS + _MOST_STRAY * ink.sum())


def _darker(part: Image.Image, page: Image.Image, spot: Spot, share: float) -> NDArray[np.bool_]:
    paper = float(np.percentile(np.asarray(crop(page, spot, 3)), 80))
    return np.asarray(np.asarray(part) < share * paper)
