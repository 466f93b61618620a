"""Make a PNG or JPEG fit for a page: upright, opaque, small, and without the camera's metadata."""

from __future__ import annotations

import io
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from autograder.core.errors import AuthorError
from autograder.files.image_files import DamagedImage, TooManyPixels, file_kind, opened_image

if TYPE_CHECKING:
    from PIL.Image import Image

_LONGEST_SIDE = 1600  # pixels: about 240 to the inch across a page
_MOST_BYTES = 300_000  # every student's pages carry a copy, and TeX holds it in memory


class Picture(NamedTuple):
    data: bytes  # 8-bit grey or RGB, not interlaced
    format: str  # "png" or "jpeg"
    pixels: tuple[int, int]


@lru_cache(maxsize=16)
def fit_for_a_page(data: bytes) -> Picture:
    """Re-encode an image file's bytes. A PNG stays one unless it is too large, as a photograph would be."""
    image, was_png = _opened(data)
    image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    if was_png and len(png := _saved(image, "png")) <= _MOST_BYTES:
        return Picture(png, "png", image.size)
    while len(jpeg := _saved(image, "jpeg")) > _MOST_BYTES:
        side = max(image.size) * 4 // 5
        image.thumbnail((side, side))
    return Picture(jpeg, "jpeg", image.size)


def _opened(data: bytes) -> tuple[Image, bool]:
    from PIL import ImageOps

    if file_kind(data) not in ("png", "apng", "jpg"):
        raise AuthorError("this is not a PNG or JPEG image. Save or export it as one.")
    try:
        with opened_image(io.BytesIO(data), ("PNG", "JPEG")) as image:
            image.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))
            return on_white(ImageOps.exif_transpose(image)), image.format == "PNG"
    except TooManyPixels:
        raise AuthorError(f"this image has too many pixels. Scale it to about {_LONGEST_SIDE} across.") from None
    except DamagedImage as error:
        raise AuthorError(f"this image is damaged ({error}). Save or export it again.") from None


def on_white(image: Image) -> Image:
    """The image in 8-bit grey or colour, with white where it was transparent."""
    from PIL import Image

    if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would clip to white
        image = image.convert("I").point(lambda level: level / 257).convert("L")
    if image.mode in ("L", "RGB") and not image.has_transparency_data:
        return Image.frombytes(image.mode, image.size, image.tobytes())  # a copy would keep the metadata
    flat = Image.new("L" if image.mode in ("1", "L", "LA") else "RGB", image.size, "white")
    layer = image.convert("RGBA")
    flat.paste(layer, mask=layer)
    return flat


def _saved(image: Image, format: str) -> bytes:
    image.save(written := io.BytesIO(), format, quality=85)
    return written.getvalue()
