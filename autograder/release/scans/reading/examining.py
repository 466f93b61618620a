"""Make one page of a file ready to store: found, straightened and read. Worker processes run this."""

import hashlib
import io
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps, ImageStat

from autograder.release.manifest import Folders
from autograder.release.paper.copies import Copy, is_printed, open_copy, release_tag
from autograder.release.records.scans import Fault, Reading, Scan
from autograder.release.scans.reading.fields import read_page
from autograder.release.scans.reading.files import LONGEST_SIDE, ScanFile, UnusableScan, picture_of
from autograder.release.scans.reading.ink import darkness, marks_in, smoothed
from autograder.release.scans.reading.locating import (
    ENOUGH_CODES,
    Sighting,
    find_codes,
    fit,
    is_one_page,
    page_pixels,
    straightened,
)

_QUALITY = 70
_SMALLEST_CODE = 45  # pixels: with fewer, the page has under 100 to the inch
_SHOW_THROUGH = 0.15  # the darkest that print on the other side is taken to be


class Examined(NamedTuple):
    scan: Scan
    readings: dict[str, Reading]
    image: bytes  # a JPEG: straightened if the page was placed, and else as it came


def examine(folders: Folders, page: tuple[ScanFile, int]) -> Examined:
    file, number = page
    try:
        picture = picture_of(file, number)
    except UnusableScan as error:
        digest = hashlib.sha256(f"{_digest(file.path, file.path.stat().st_ctime_ns)} {number}".encode()).hexdigest()
        return Examined(Scan(digest, file.name, number, fault="unreadable", note=str(error)), {}, b"")
    scan = Scan(hashlib.sha256(b"%d %b" % (picture.width, picture.tobytes())).hexdigest(), file.name, number)
    sightings = find_codes(picture, again=False)
    if not sightings and _is_blank(picture):
        return Examined(scan._replace(fault="blank"), {}, jpeg_of(picture))
    closer, sightings = _closer_look(file, number, picture, sightings)

    def waiting(fault: Fault, note: str = "") -> Examined:
        return Examined(scan._replace(fault=fault, note=note), {}, jpeg_of(picture))

    if not is_one_page(sightings):
        return waiting("several-pages" if sightings else "no-codes")
    tag, code, sheet_page, _ = sightings[0].stamp
    if tag != release_tag(folders) or not is_printed(folders, code):
        return waiting("other-release", tag)
    copy, scan = open_copy(folders, code), scan._replace(copy=code, page=sheet_page)
    if len(sightings) < ENOUGH_CODES or (matrix := fit(copy, sightings)) is None:
        return waiting("damaged")
    return _read(scan, copy, straightened(closer, copy, matrix))


@lru_cache(maxsize=4)
def _digest(path: Path, changed_at: int) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _closer_look(
    file: ScanFile, number: int, picture: Image.Image, sightings: list[Sighting]
) -> tuple[Image.Image, list[Sighting]]:
    """The picture to read from, and its codes. A page that is small in a large photo needs all the photo's detail."""
    is_large = bool(sightings) and min(each.side for each in sightings) >= _SMALLEST_CODE
    if not is_large and max(picture.size) > LONGEST_SIDE * 0.7:
        detailed = picture_of(file, number, 2 * LONGEST_SIDE)
        if len(found := find_codes(detailed, again=False)) >= max(ENOUGH_CODES, len(sightings)):
            return detailed, found
    return picture, sightings if len(sightings) >= ENOUGH_CODES else find_codes(picture)


def placed_by_hand(scan: Scan, image: bytes, copy: Copy, page: int, quarter_turns: int = 0) -> Examined:
    """A waiting scan as the page that a person says it is. With no code to go by, it is taken to fill the picture.

    The turns are clockwise. Its boxes may be some way out, so no reading of it is sure.
    """
    picture = Image.open(io.BytesIO(image))
    own: Sequence[Sighting] = [each for each in find_codes(picture) if each.stamp[1:3] == (copy.code, page)]
    matrix = fit(copy, own) if is_one_page(own) else None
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
    """Whether it has only specks, shadows and what shows through, away from its edges. A dark picture is not blank."""
    inside = ImageOps.contain(picture, (1700, 1700), Image.Resampling.BOX) if max(picture.size) > 1700 else picture
    inside = ImageOps.crop(inside, min(inside.size) // 25)
    ink = smoothed(darkness(inside)) > _SHOW_THROUGH
    if ink.mean() > 0.002 or ImageStat.Stat(inside).median[0] < 100:
        return False
    return all(mark.length < max(inside.size) / 150 for mark in marks_in(ink))


def jpeg_of(picture: Image.Image) -> bytes:
    picture.save(written := io.BytesIO(), "JPEG", quality=_QUALITY)
    return written.getvalue()
