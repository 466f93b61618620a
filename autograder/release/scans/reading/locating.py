"""Find which printed page a picture shows, by its corner codes, and straighten it."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np
import zxingcpp
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from autograder.release.paper.copies import CODE_SIZE, Copy, Spot, Stamp
from autograder.release.scans.reading.ink import PIXELS_A_MILLIMETRE

ENOUGH_CODES = 3  # with two, a box can be out by several millimetres
_MOST_MISFIT = 3.0  # millimetres between where a code is and where the others say that it should be
_LEAST_CONTRAST = 0.3  # a paler code shows through from the other side

_QR = zxingcpp.barcode_formats_from_str("QRCode")

Matrix: TypeAlias = NDArray[np.float64]


class Sighting(NamedTuple):
    stamp: Stamp
    corners: tuple[tuple[float, float], ...]  # of the code in the picture, clockwise from its own top left

    @property
    def side(self) -> float:
        """In pixels."""
        return math.dist(self.corners[0], self.corners[2]) / math.sqrt(2)

    def is_at(self, other: "Sighting") -> bool:
        return math.dist(self.corners[0], other.corners[0]) < self.side


def find_codes(picture: Image.Image, *, again: bool = True) -> list[Sighting]:
    """Our codes in the picture. If too few are seen, it is tried again, sharpened and at twice the size."""
    found = _seen(picture, 1)
    if again and len(found) < ENOUGH_CODES:
        larger = picture.filter(ImageFilter.UnsharpMask(2, 200, 0)).resize((2 * picture.width, 2 * picture.height))
        found += [each for each in _seen(larger, 2) if not any(map(each.is_at, found))]
    return [each for each in found if _contrast(picture, each) >= _LEAST_CONTRAST]


def _seen(picture: Image.Image, scale: int) -> list[Sighting]:
    found: list[Sighting] = []
    for code in zxingcpp.read_barcodes(picture, formats=_QR):
        if stamp := Stamp.read(code.text):
            at = code.position
            corners = at.top_left, at.top_right, at.bottom_right, at.bottom_left
            sighting = Sighting(stamp, tuple((each.x / scale, each.y / scale) for each in corners))
            found += [] if any(map(sighting.is_at, found)) else [sighting]
    return found


def _contrast(picture: Image.Image, sighting: Sighting) -> float:
    (left, top), (right, bottom) = np.min(sighting.corners, axis=0), np.max(sighting.corners, axis=0)
    dark, light = np.percentile(np.asarray(picture.crop((left, top, right, bottom))), (10, 90))
    return float(1 - dark / max(light, 1))


def is_one_page(sightings: Sequence[Sighting]) -> bool:
    """Two prints of one page have the same codes, but each is then seen twice."""
    stamps = [each.stamp for each in sightings]
    return len({stamp[:3] for stamp in stamps}) == 1 and len(set(stamps)) == len(stamps)


def fit(copy: Copy, sightings: Sequence[Sighting]) -> Matrix | None:
    """The map from the page's millimetres to the picture's pixels. None where the codes do not lie as on one page.

    With too few codes it only turns, scales and shifts, which is near enough for a person to find the boxes.
    """
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * CODE_SIZE
    printed = np.vstack([square + copy.corner(each.stamp.corner) for each in sightings])
    is_mirrored = _is_mirrored(copy, sightings)
    seen = np.vstack([np.take(each.corners, (0, 3, 2, 1) if is_mirrored else range(4), 0) for each in sightings])
    (x, y), (u, v), one, zero = printed.T, seen.T, np.ones(len(seen)), np.zeros(len(seen))
    if len(sightings) < ENOUGH_CODES:
        flip = -1 if is_mirrored else 1
        rows = np.vstack([np.column_stack([x, -flip * y, one, zero]), np.column_stack([flip * y, x, zero, one])])
        a, b, across, down = np.linalg.lstsq(rows, np.concatenate([u, v]), rcond=None)[0]
        return np.array([[a, -flip * b, across], [b, flip * a, down], [0, 0, 1]])
    for_u, for_v = [x, y, one, zero, zero, zero, -u * x, -u * y], [zero, zero, zero, x, y, one, -v * x, -v * y]
    rows = np.vstack([np.column_stack(for_u), np.column_stack(for_v)])
    matrix: Matrix = np.append(np.linalg.lstsq(rows, np.concatenate([u, v]), rcond=None)[0], 1).reshape(3, 3)
    back = np.linalg.pinv(matrix) @ np.vstack([u, v, one])
    return matrix if np.hypot(*(back[:2] / back[2] - printed.T)).max() <= _MOST_MISFIT else None


def _is_mirrored(copy: Copy, sightings: Sequence[Sighting]) -> bool:
    """Whether the picture is a mirror image, as a front camera's is. A code's top edge then seems to be its left."""
    for first, second in combinations(sightings, 2):
        printed = np.subtract(copy.corner(second.stamp.corner), copy.corner(first.stamp.corner))
        if not printed.all():  # they are at the two ends of one side
            start, top_right, _, bottom_left = np.array(first.corners)
            seen = np.array([top_right - start, bottom_left - start]) @ (second.corners[0] - start)
            return bool(seen @ printed[::-1] > seen @ printed)
    return False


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
