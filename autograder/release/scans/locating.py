"""Find which printed page a picture shows, by its corner codes, and straighten it."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import zxingcpp
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from autograder.release.paper.copies import CODE_SIZE, Copy, Spot, Stamp

PIXELS_A_MILLIMETRE = 6  # of a straightened page: about 150 to the inch
ENOUGH_CODES = 3  # with two, a box can be out by several millimetres
_MOST_MISFIT = 3.0  # millimetres between where a code is and where the others say that it should be

_QR = zxingcpp.barcode_formats_from_str("QRCode")

Matrix: TypeAlias = NDArray[np.float64]


class Sighting(NamedTuple):
    stamp: Stamp
    corners: tuple[tuple[float, float], ...]  # of the code in the picture, clockwise from its own top left


def find_codes(picture: Image.Image) -> list[Sighting]:
    """Our codes in the picture. If too few are seen, it is tried once more, sharpened and at twice the size."""
    found = _seen(picture, 1)
    if len(found) < ENOUGH_CODES and picture.getextrema()[0] != picture.getextrema()[1]:
        larger = picture.filter(ImageFilter.UnsharpMask(2, 200, 0)).resize((2 * picture.width, 2 * picture.height))
        found = _seen(larger, 2) | found
    return list(found.values())


def _seen(picture: Image.Image, scale: int) -> dict[Stamp, Sighting]:
    found = {}
    for code in zxingcpp.read_barcodes(picture, formats=_QR):
        if stamp := Stamp.read(code.text):
            at = code.position
            corners = at.top_left, at.top_right, at.bottom_right, at.bottom_left
            found[stamp] = Sighting(stamp, tuple((each.x / scale, each.y / scale) for each in corners))
    return found


def fit(copy: Copy, sightings: Sequence[Sighting]) -> Matrix | None:
    """The map from the page's millimetres to the picture's pixels. None where the codes do not lie as on one page.

    With too few codes it only turns, scales and shifts, which is near enough for a person to find the boxes.
    """
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * CODE_SIZE
    printed = np.vstack([square + copy.corner(each.stamp.corner) for each in sightings])
    seen = np.vstack([each.corners for each in sightings]).astype(float)
    (x, y), (u, v), one, zero = printed.T, seen.T, np.ones(len(seen)), np.zeros(len(seen))
    if len(sightings) < ENOUGH_CODES:
        rows = np.vstack([np.column_stack([x, -y, one, zero]), np.column_stack([y, x, zero, one])])
        a, b, across, down = np.linalg.lstsq(rows, np.concatenate([u, v]), rcond=None)[0]
        return np.array([[a, -b, across], [b, a, down], [0, 0, 1]])
    for_u, for_v = [x, y, one, zero, zero, zero, -u * x, -u * y], [zero, zero, zero, x, y, one, -v * x, -v * y]
    rows = np.vstack([np.column_stack(for_u), np.column_stack(for_v)])
    matrix: Matrix = np.append(np.linalg.lstsq(rows, np.concatenate([u, v]), rcond=None)[0], 1).reshape(3, 3)
    back = np.linalg.pinv(matrix) @ np.vstack([u, v, one])
    return matrix if np.hypot(*(back[:2] / back[2] - printed.T)).max() <= _MOST_MISFIT else None


def page_pixels(copy: Copy) -> tuple[int, int]:
    return round(copy.size[0] * PIXELS_A_MILLIMETRE), round(copy.size[1] * PIXELS_A_MILLIMETRE)


def straightened(picture: Image.Image, copy: Copy, matrix: Matrix) -> Image.Image:
    """The page alone, upright and at a fixed scale, so that a box is where the copy says."""
    from_pixels = matrix @ np.diag([1 / PIXELS_A_MILLIMETRE, 1 / PIXELS_A_MILLIMETRE, 1])
    terms = (from_pixels / from_pixels[2, 2]).flatten()[:8].tolist()
    size = page_pixels(copy)
    return picture.transform(size, Image.Transform.PERSPECTIVE, terms, Image.Resampling.BILINEAR, fillcolor=255)


def crop(page: Image.Image, spot: Spot, margin: float = 0) -> Image.Image:
    """A spot of a straightened page, with so many millimetres round it. A negative margin leaves out its frame."""
    edges = spot.left - margin, spot.top - margin, spot.left + spot.width + margin, spot.top + spot.height + margin
    left, top, right, bottom = (max(0, round(edge * PIXELS_A_MILLIMETRE)) for edge in edges)
    return page.crop((left, top, min(right, page.width), min(bottom, page.height)))
