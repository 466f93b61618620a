"""Read the boxes and bubbles of a straightened page. Nothing here is given a sheet, so it cannot see a key."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from autograder.release.paper.copies import Field, Spot
from autograder.release.records.scans import Reading
from autograder.release.scans.locating import crop


def read_page(page: Image.Image, fields: Sequence[Field]) -> dict[str, Reading]:
    """Each field's reading, by its label."""
    return {field.label: _read(page, field) for field in fields}


def _read(page: Image.Image, field: Field) -> Reading:
    inks = [_ink(page, spot) for spot in field.spots]
    if field.way in ("boxes", "by-hand"):
        return Reading("written" if max(inks) > 0.002 else "blank")
    filled = [spot for spot, ink in zip(field.spots, inks, strict=True) if ink > 0.1]
    is_clear = all(ink < 0.02 or ink > 0.6 for ink in inks)
    is_clear &= field.way == "several" or len({spot.row for spot in filled}) == len(filled)
    return Reading("written" if filled else "blank", ", ".join(spot.option for spot in filled), is_clear)


def _ink(page: Image.Image, spot: Spot) -> float:
    """The share of a spot's inside that is much darker than the paper round it."""
    paper = np.percentile(np.asarray(crop(page, spot, 3)), 80)
    return float((np.asarray(crop(page, spot, -1.1)) < 0.65 * paper).mean())
