"""The pictures that people are shown of a scan."""

import io
from itertools import pairwise

from PIL import Image

from autograder.release.paper.copies import ID_BOX, Field, Spot, open_copy
from autograder.release.records import Records
from autograder.release.records.scans import Scan, ScanStore
from autograder.release.scans.reading.examining import jpeg_of
from autograder.release.scans.reading.locating import crop

_MARGIN, _LOOSE_MARGIN = 6, 14  # millimetres: people write past a box, and beside an answer that they struck out
_TEXT_ENDS = 184  # millimetres from the left: no option is printed beyond this
_LINE = 1.7  # from one option down to the next, in bubbles, where each takes one line


def page_picture(records: Records, scan: Scan, width: int | None = None) -> bytes:
    """The whole page as a JPEG, or a copy so many pixels wide. Empty if it could not be opened."""
    stored = ScanStore(records.store.database).image(scan.number)
    if not stored or not width:
        return stored
    page = Image.open(io.BytesIO(stored))
    page.thumbnail((width, 2 * width))
    return jpeg_of(page)


def part_picture(records: Records, scan: Scan, label: str) -> bytes:
    """A part's boxes and what is round them, as a JPEG. Empty if the scan does not have that part."""
    field = None if scan.fault else open_copy(records.release.folders, scan.copy).field(label)
    if field is None or field.page != scan.page:
        return b""
    page = Image.open(io.BytesIO(page_picture(records, scan)))
    return jpeg_of(crop(page, crop_area(field, scan)))


def name_picture(records: Records, scan: Scan) -> bytes:
    """The top of a page, down to just below the box for the student's id, as a JPEG."""
    if scan.fault:
        return b""
    copy = open_copy(records.release.folders, scan.copy)
    box = copy.field(ID_BOX)
    bottom = box.bounds.top + box.bounds.height + _MARGIN if box else copy.size[1] / 4
    page = Image.open(io.BytesIO(page_picture(records, scan)))
    return jpeg_of(crop(page, Spot(0, 0, copy.size[0], bottom)))


def answer_area(field: Field) -> Spot:
    """Where a part is answered: its boxes, or its bubbles with about as much room as the words after them take."""
    bounds = field.bounds
    if field.way not in ("one", "several"):
        return bounds
    right, below = max(spot.left + spot.width * _option_width(spot) for spot in field.spots), 0.0
    if field.spots[0].option == "A":  # each letter may have words after it, in columns of one width
        across = [b.left - a.left for a, b in pairwise(field.spots) if b.left > a.left]
        right = max(right, bounds.left + bounds.width - field.spots[0].width + max(across)) if across else _TEXT_ENDS
        if not across:  # the last may take as many lines as any other
            below = max((b.top - a.top - _LINE * a.height for a, b in pairwise(field.spots)), default=0)
    width = max(bounds.width, min(right, _TEXT_ENDS) - bounds.left)
    return bounds._replace(width=width, height=bounds.height + max(0, below))


def _option_width(spot: Spot) -> float:
    """A bubble with its option's name, in bubbles, so that it holds for large print too."""
    name = "A" if spot.row else spot.option.replace("{}", "None of these")
    return 1.7 + sum(0.8 if letter.isupper() else 0.5 for letter in name)


def crop_area(field: Field, scan: Scan) -> Spot:
    """What a part's picture shows of its page."""
    left, top, width, height, *_ = answer_area(field)
    margin = min(_LOOSE_MARGIN if scan.origin else _MARGIN, left, top)
    return Spot(left - margin, top - margin, width + 2 * margin, height + 2 * margin)
