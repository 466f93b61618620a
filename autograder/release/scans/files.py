"""The pages of a copier's PDF or a photo, as grey pictures, within stated limits."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import filetype
import pypdfium2
from PIL import Image, ImageOps

from autograder.core.errors import InputError
from autograder.files.images import on_white

MOST_MEGABYTES = 1000  # of one file
MOST_PAGES = 2000  # of one file
MOST_MEGAPIXELS = 110  # of one picture, which lets a phone's largest through
LONGEST_SIDE = 2400  # pixels, once it is read: a little over 200 to the inch
_PICTURES = ("JPEG", "PNG", "TIFF", "WEBP")
_INSTEAD = "Give a PDF, or JPEG, PNG or TIFF pictures."
_pdfium = threading.Lock()  # the library is not safe for threads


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
            _check_pixels(file, *opened.size)
            count = getattr(opened, "n_frames", 1) if opened.format == "TIFF" else 1
        else:
            count = len(opened)
    if count > MOST_PAGES:
        raise UnusableScan(f"{file.name} has {count:,} pages, and the limit is {MOST_PAGES:,}. Split it.")
    return count


def picture_of(file: ScanFile, page: int) -> Image.Image:
    """One page, counted from 1. The file is opened for each, since the library keeps all that it has decoded."""
    with _opened(file) as opened:
        if isinstance(opened, Image.Image):
            opened.seek(page - 1)
            _check_pixels(file, *opened.size)
            opened.draft("L", (LONGEST_SIDE * 3 // 4,) * 2)
            picture = on_white(ImageOps.exif_transpose(opened)).convert("L")
        else:
            with closing(opened[page - 1]) as sheet:
                for image in sheet.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE]):
                    _check_pixels(file, *image.get_px_size())
                picture = sheet.render(LONGEST_SIDE / max(sheet.get_size()), grayscale=True).to_pil().copy()
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return picture


def _check_pixels(file: ScanFile, width: int, height: int) -> None:
    if width * height > MOST_MEGAPIXELS * 10**6:
        raise _too_many_pixels(file)


def _too_many_pixels(file: ScanFile) -> UnusableScan:
    return UnusableScan(
        f"{file.name} has a picture of over {MOST_MEGAPIXELS} million pixels. Scan at 200 or 300 dots to the inch."
    )


@contextmanager
def _opened(file: ScanFile) -> Iterator[Any]:
    """A PDF or a picture, told apart by its content."""
    kind = filetype.guess_extension(file.path)
    if kind == "heic":
        raise UnusableScan(
            f"{file.name} is a HEIC photo. Export it as a JPEG. "
            "An iPhone takes JPEGs once Settings, Camera, Formats is set to Most Compatible."
        )
    if kind not in ("pdf", "jpg", "png", "tif", "webp"):
        what = (
            "empty" if not file.path.stat().st_size else f"a {kind.upper()} file" if kind else "not a scan or a photo"
        )
        raise UnusableScan(f"{file.name} is {what}. {_INSTEAD}")
    try:
        if kind == "pdf":
            with _pdfium, closing(pypdfium2.PdfDocument(file.path)) as document:
                yield document
        else:
            with Image.open(file.path, formats=_PICTURES) as picture:
                yield picture
    except UnusableScan:
        raise
    except Image.DecompressionBombError:
        raise _too_many_pixels(file) from None
    except pypdfium2.PdfiumError:
        raise UnusableScan(f"{file.name} is damaged, or needs a password. Scan or save it again.") from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise UnusableScan(f"{file.name} is damaged or incomplete. Scan or save it again.") from None
