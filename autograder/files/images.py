"""Make a PNG or JPEG fit for a page: upright, opaque, small, and without the camera's metadata."""

from __future__ import annotations

import io
import warnings
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from autograder.core.errors import AuthorError

if TYPE_CHECKING:
    from PIL.Image import Image

_MOST_PIXELS = 1600  # along a side: about 240 to the inch across a page
_MOST_BYTES = 300_000  # every student's pages carry a copy, and TeX holds it in memory


class Picture(NamedTuple):
    data: bytes  # 8-bit grey or RGB, not interlaced
    format: str  # "png" or "jpeg"
    pixels: tuple[int, int]


@lru_cache(maxsize=16)
def fit_for_a_page(data: bytes) -> Picture:
    """Re-encode an image file's bytes. A PNG stays one unless it is too large, as a photograph would be."""
    image, was_png = _opened(data)
    image.thumbnail((_MOST_PIXELS, _MOST_PIXELS))
    if was_png and len(png := _saved(image, "png")) <= _MOST_BYTES:
        return Picture(png, "png", image.size)
    while len(jpeg := _saved(image, "jpeg")) > _MOST_BYTES:
        side = max(image.size) * 4 // 5
        image.thumbnail((side, side))
    return Picture(jpeg, "jpeg", image.size)


def _opened(data: bytes) -> tuple[Image, bool]:
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"):  # of odd metadata, and of sizes under the hard limit
            image = Image.open(io.BytesIO(data), formats=("PNG", "JPEG"))
            image.draft(None, (_MOST_PIXELS, _MOST_PIXELS))
            return on_white(ImageOps.exif_transpose(image)), image.format == "PNG"
    except UnidentifiedImageError:
        raise AuthorError("this is not a PNG or JPEG image. Save or export it as one.") from None
    except Image.DecompressionBombError:
        raise AuthorError(f"this image has too many pixels. Scale it to about {_MOST_PIXELS} across.") from None
    except (OSError, ValueError, SyntaxError) as error:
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
