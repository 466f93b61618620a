"""Open an image file that somebody sent, and say what a file is when it is not one.

Each caller has its own formats and its own limit on pixels, and words a fault for its own reader.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO

import filetype

if TYPE_CHECKING:
    from PIL.Image import Image

HEAD = 8192  # the bytes at a file's start that tell its kind
_HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftypmif1")  # the library knows only some
_HEIC_ADVICE = "Export it as a JPEG. An iPhone takes JPEGs once Settings, Camera, Formats is set to Most Compatible."


class TooManyPixels(Exception):
    """Decoding the image would take too much memory."""


class DamagedImage(Exception):
    """The image cannot be decoded. The message is Pillow's."""


def file_kind(head: bytes) -> str | None:
    """The usual extension for a file that begins with these bytes."""
    kind: str | None = filetype.guess_extension(head) if head else None
    return kind or ("heic" if head[4:12] in _HEIC_BRANDS else None)


def wrong_kind(name: str, head: bytes, wanted: str, instead: str) -> str:
    """Why a file that is not what was `wanted`, such as "a photo or a PDF", is refused, and what to do."""
    if (kind := file_kind(head)) == "heic":
        return f"{name} is a HEIC photo. {_HEIC_ADVICE}"
    what = "empty" if not head else f"a {kind.upper()} file" if kind else f"not {wanted}"
    return f"{name} is {what}. {instead}"


@contextmanager
def opened_image(stream: BinaryIO, formats: Sequence[str]) -> Iterator[Image]:
    """Pillow decodes lazily, so do all reading in the block, where its many errors become the two above."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):  # of odd metadata, and of sizes under the hard limit
            yield Image.open(stream, formats=list(formats))
    except Image.DecompressionBombError:
        raise TooManyPixels from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError, KeyError) as error:  # the last two: a cut-off TIFF
        raise DamagedImage(str(error)) from None


def check_pixels(size: tuple[int, int], most_megapixels: int) -> None:
    if size[0] * size[1] > most_megapixels * 10**6:
        raise TooManyPixels
