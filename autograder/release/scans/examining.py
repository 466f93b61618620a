"""Make one page of a file ready to store: found, straightened and read. Worker processes run this."""

import hashlib
import io
from collections.abc import Sequence
from typing import NamedTuple

from PIL import Image

from autograder.release.manifest import Folders
from autograder.release.paper.copies import Copy, open_copy, release_tag
from autograder.release.records.scans import Fault, Reading, Scan
from autograder.release.scans.files import ScanFile, UnusableScan, picture_of
from autograder.release.scans.locating import ENOUGH_CODES, Sighting, find_codes, fit, page_pixels, straightened
from autograder.release.scans.reading import read_page

_QUALITY = 70
_MOST_DARK = 0.0002  # the share of a page that may be specks, for it to be called blank


class Examined(NamedTuple):
    scan: Scan
    readings: dict[str, Reading]
    image: bytes  # a JPEG: straightened if the page was placed, and else as it came


def examine(folders: Folders, page: tuple[ScanFile, int]) -> Examined:
    file, number = page
    try:
        picture = picture_of(file, number)
    except UnusableScan as error:
        digest = hashlib.sha256(ascii((file.name, file.path.stat().st_size, number)).encode()).hexdigest()
        return Examined(Scan(digest, file.name, number, fault="unreadable", note=str(error)), {}, b"")
    scan = Scan(hashlib.sha256(picture.tobytes()).hexdigest(), file.name, number)
    sightings = find_codes(picture)
    pages = {each.stamp[:3] for each in sightings}

    def waiting(fault: Fault, note: str = "") -> Examined:
        return Examined(scan._replace(fault=fault, note=note), {}, jpeg_of(picture))

    if len(pages) != 1:
        return waiting("several-pages" if pages else "blank" if _is_blank(picture) else "no-codes")
    ((tag, code, sheet_page),) = pages
    if tag != release_tag(folders) or not folders.copy(code).is_file():
        return waiting("other-release", tag)
    copy, scan = open_copy(folders, code), scan._replace(copy=code, page=sheet_page)
    if len(sightings) < ENOUGH_CODES or (matrix := fit(copy, sightings)) is None:
        return waiting("damaged")
    return _read(scan, copy, straightened(picture, copy, matrix))


def placed_by_hand(scan: Scan, image: bytes, copy: Copy, page: int, quarter_turns: int = 0) -> Examined:
    """A waiting scan as the page that a person says it is. With no code to go by, it is taken to fill the picture.

    The turns are clockwise. Its boxes may be some way out, so no reading of it is sure.
    """
    picture = Image.open(io.BytesIO(image))
    own: Sequence[Sighting] = [each for each in find_codes(picture) if each.stamp[1:3] == (copy.code, page)]
    matrix = fit(copy, own) if own else None
    if matrix is None:
        upright = picture.rotate(-90 * quarter_turns, expand=True).resize(page_pixels(copy))
    else:
        upright = straightened(picture, copy, matrix)
    placed = scan._replace(copy=copy.code, page=page, fault=None, note="", origin=scan.number, number=0)
    read = _read(placed, copy, upright)
    return read._replace(readings={label: each._replace(is_sure=False) for label, each in read.readings.items()})


def _read(scan: Scan, copy: Copy, page: Image.Image) -> Examined:
    readings = read_page(page, copy.fields_on(scan.page))
    inked = tuple(label for label, reading in readings.items() if reading.ink != "blank")
    return Examined(scan._replace(inked=inked), readings, jpeg_of(page))


def _is_blank(picture: Image.Image) -> bool:
    inside = picture.crop(
        (picture.width // 25, picture.height // 25, picture.width * 24 // 25, picture.height * 24 // 25)
    )
    return sum(inside.histogram()[:170]) <= _MOST_DARK * inside.width * inside.height


def jpeg_of(picture: Image.Image) -> bytes:
    picture.save(written := io.BytesIO(), "JPEG", quality=_QUALITY)
    return written.getvalue()
