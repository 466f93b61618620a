"""Cut a box or a bubble out of a page, lined up with its printed frame, and take the print away."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from autograder.release.paper.copies import Field, Spot
from autograder.release.scans.reading.blanks import Window, cut, print_round, window
from autograder.release.scans.reading.ink import Mask, Shades, grown, pixels, smoothed

_MOST_SHIFT = 3  # millimetres that a frame may be from its recorded place, as on a curled page
_LEAST_FOUND = 0.7  # the share of the print that must be seen there
_TILE = 45  # millimetres
FAINTEST = 0.09  # the darkness of the palest pencil


class Patch(NamedTuple):
    """One spot and what is round it."""

    shades: Shades
    ink: Mask  # all that is darker than paper, however faint
    printed: Mask  # where print is, or may have spread to
    others: Mask  # the page's other spots
    frame: Window
    is_found: bool  # its print was seen where it should be

    def within(self, margin: float) -> Mask:
        """The spot, with so many millimetres round it. A negative margin leaves out its frame."""
        return _covering(self.ink.shape, [self.frame], pixels(margin))

    @property
    def added(self) -> Mask:
        """The ink that is neither print nor in another spot."""
        return self.ink & ~self.printed & ~self.others


def patches_of(page: Shades, field: Field, on_page: Sequence[Field]) -> Iterator[Patch]:
    whole, near = print_round(field), window(field.bounds)
    for spot in _tiles(field.bounds) if field.way == "by-hand" else field.spots:
        part = window(spot)
        printed = cut(whole, part.moved(-near.left, -near.top))
        shades = cut(page, part.moved(*_shift(page, part, printed)))
        shades = np.maximum(shades - np.median(shades[::3, ::3]), 0)
        smooth = smoothed(shades)
        # Grain is no darker than this in most of the picture, and hardly ever four times as dark.
        paper = smooth[~grown(printed, 2)][::5]
        ink = smooth > min(max(FAINTEST, 4 * np.percentile(paper, 70) if paper.size else 0), 2 * FAINTEST)
        # Pale or thin print may not have come out, so it is enough that some ink is near most of it.
        is_found = printed.any() and grown(ink, 2)[printed].mean() >= _LEAST_FOUND
        others = [_frame(each, part) for other in on_page for each in other.spots if each is not spot]
        own = _frame(spot, part)
        elsewhere = _covering(ink.shape, others, 0) & ~_covering(ink.shape, [own], 0)
        yield Patch(shades, ink, grown(printed, 3), elsewhere, own, bool(is_found))


def _tiles(space: Spot) -> list[Spot]:
    """A large space in pieces, since on a curled page each is out by a different amount."""
    across, down = math.ceil(space.width / _TILE), math.ceil(space.height / _TILE)
    width, height = space.width / across, space.height / down
    return [
        Spot(space.left + x * width, space.top + y * height, width, height) for x in range(across) for y in range(down)
    ]


def _shift(page: Shades, part: Window, printed: Mask) -> tuple[int, int]:
    """How far the print is from its recorded place. Handwriting counts as no darker than print, so it cannot pull."""
    reach = pixels(_MOST_SHIFT)
    seen = np.minimum(
        cut(page, Window(part.left - reach, part.top - reach, part.right + reach, part.bottom + reach)), 0.3
    )
    size = [-(-side // 32) * 32 for side in seen.shape]  # for which the transform is quick
    spectrum = np.fft.rfft2(seen, size) * np.fft.rfft2(printed.astype(np.float32), size).conj()
    overlaps = np.fft.irfft2(spectrum, size)[: 2 * reach + 1, : 2 * reach + 1]
    if overlaps.max() <= 0:
        return 0, 0
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1]
    best = (overlaps * (1 - 0.005 * np.hypot(down, across))).argmax()  # of two places that fit, the nearer
    return int(across.flat[best]), int(down.flat[best])


def _frame(spot: Spot, part: Window) -> Window:
    edges = spot.left, spot.top, spot.left + spot.width, spot.top + spot.height
    return Window(*map(pixels, edges)).moved(-part.left, -part.top)


def _covering(shape: tuple[int, ...], frames: Sequence[Window], margin: int) -> Mask:
    mask = np.zeros(shape, bool)
    for left, top, right, bottom in frames:
        mask[max(top - margin, 0) : max(bottom + margin, 0), max(left - margin, 0) : max(right + margin, 0)] = True
    return mask
