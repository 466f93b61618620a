"""The pages of a copier's PDF or a photo, as grey pictures, within stated limits."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pypdfium2
from PIL import Image, ImageOps

from autograder.core.errors import InputError
from autograder.files.image_files import (
    HEAD,
    DamagedImage,
    TooManyPixels,
    check_pixels,
    file_kind,
    opened_image,
    wrong_kind,
)
from autograder.files.images import on_white
from autograder.files.pdfium import PDFIUM_LOCK

MOST_MEGABYTES = 1000  # of one file
MOST_PAGES = 2000  # of one file
MOST_MEGAPIXELS = 110  # of one picture, which lets a phone's largest through
LONGEST_SIDE = 2400  # pixels, once it is read: a little over 200 to the inch
_PDF_TAIL = 2**16  # bytes, in which a PDF must end: some copiers pad their files
_PICTURES = ("JPEG", "PNG", "TIFF", "WEBP")
_INSTEAD = "Give a PDF, or JPEG, PNG or TIFF pictures."


class UnusableScan(InputError):
    """A file, or one page of it, that cannot be made into a picture. Whoever sent it may be told why."""


class ScanFile(NamedTuple):
    path: Path
    name: str  # what messages call it


def count_pages(file: ScanFile) -> int:
    """How many pages the file has. It raises at once for one that is over a limit, or is no scan."""
    if (size := file.path.stat().st_size) > MOST_MEGABYTES * 10**6:
        raise UnusableScan(
            f"{file.name} has {size // 10**6:,} MB, and the limit is {MOST_MEGABYTES:,}. "
            "Scan in smaller batches, or in grey at 200 dots to the inch."
        )
    with _opened(file) as opened:
        if isinstance(opened, Image.Image):
            check_pixels(opened.size, MOST_MEGAPIXELS)
            count = getattr(opened, "n_frames", 1) if opened.format == "TIFF" else 1
        else:
            count = len(opened)
    if count > MOST_PAGES:
        raise UnusableScan(f"{file.name} has {count:,} pages, and the limit is {MOST_PAGES:,}. Split it.")
    return count


def picture_of(file: ScanFile, page: int, longest: int = LONGEST_SIDE) -> Image.Image:
    """One page, counted from 1. The file is opened for each, since the library keeps all that it has decoded."""
    with _opened(file) as opened:
        if isinstance(opened, Image.Image):
            opened.seek(page - 1)
            check_pixels(opened.size, MOST_MEGAPIXELS)
            width, height = (max(1, side * longest * 3 // 4 // max(opened.size)) for side in opened.size)
            opened.draft("L", (width, height))
            is_plain = not opened.has_transparency_data and not opened.mode.startswith("I")
            ImageOps.exif_transpose(opened, in_place=True)
            picture = (opened if is_plain else on_white(opened)).convert("L")
        else:
            with closing(opened[page - 1]) as sheet:
                for image in sheet.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
                    check_pixels(image.get_px_size(), MOST_MEGAPIXELS)
                picture = sheet.render(longest / max(sheet.get_size()), grayscale=True).to_pil().copy()
    picture.thumbnail((longest, longest), Image.Resampling.HAMMING)
    picture.info.clear()  # a photo may say where it was taken
    return picture


def rendered(pdf: bytes, pages: Sequence[int], pixels_a_millimetre: float) -> list[Image.Image]:
    """These pages of a PDF of our own, counted from 1."""
    with PDFIUM_LOCK, closing(pypdfium2.PdfDocument(pdf)) as document:
        scale = pixels_a_millimetre * 25.4 / 72
        return [document[page - 1].render(scale, grayscale=True).to_pil().copy() for page in pages]


@contextmanager
def _opened(file: ScanFile) -> Iterator[Any]:
    """A PDF or a picture, told apart by its content."""
    with file.path.open("rb") as stream:
        kind = file_kind(head := stream.read(HEAD))
    if kind not in ("pdf", "jpg", "png", "tif", "webp"):
        raise UnusableScan(wrong_kind(file.name, head, "a scan or a photo", _INSTEAD))
    try:
        if kind == "pdf":
            _check_ending(file)
            with PDFIUM_LOCK, closing(pypdfium2.PdfDocument(file.path)) as document:
                yield document
        else:
            # Given a path, Pillow maps a plain TIFF into memory, and garbles one that is to be turned.
            with file.path.open("rb") as stream, opened_image(stream, _PICTURES) as image:
                yield image
    except TooManyPixels:
        raise UnusableScan(
            f"{file.name} has a picture of over {MOST_MEGAPIXELS} million pixels. Scan at 200 or 300 dots to the inch."
        ) from None
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise UnusableScan(f"{file.name} needs a password. Scan or save it again without one.") from None
        raise _damaged(file) from None
    except (DamagedImage, OSError, ValueError):
        raise _damaged(file) from None


def _check_ending(file: ScanFile) -> None:
    """The library would open a PDF that was cut short, and say nothing of the pages that are gone."""
    with file.path.open("rb") as stream:
        stream.seek(max(0, file.path.stat().st_size - _PDF_TAIL))
        if b"%%EOF" not in stream.read():
            raise _damaged(file)


def _damaged(file: ScanFile) -> UnusableScan:
    return UnusableScan(f"{file.name} is damaged or incomplete. Scan or save it again.")
