"""Write an image into the page itself, so that neither the LaTeX nor the HTML needs another file."""

import base64
import struct
from collections.abc import Iterator
from functools import lru_cache

from markupsafe import Markup

from autograder.core.problem.blocks import Image
from autograder.render.text.plain import plain_text

_LINE_IN_PIXELS = 720
_PNG_COLOUR_TYPE = 25  # the offset of the byte that says whether a PNG is grey


@lru_cache(maxsize=16)
def latex_image(image: Image) -> str:
    """A box that holds the image. PDF reads a JPEG, and a PNG's compressed rows, as they are."""
    data, (across, down) = base64.b64decode(image.data), image.pixels
    if image.format == "png":
        colours = 3 if data[_PNG_COLOUR_TYPE] else 1
        decoding = f"/FlateDecode/DecodeParms<</Predictor 15/Colors {colours}/Columns {across}>>"
        data = b"".join(_png_rows(data))
    else:
        colours, decoding = _jpeg_colours(data), "/DCTDecode"
    space = "/DeviceRGB" if colours == 3 else "/DeviceGray"
    digits = data.hex("\n", -60)
    return (
        f"{{\\pdfcompresslevel=0 \\immediate\\pdfobj stream attr{{/Subtype/Image/Width {across}/Height {down}"
        f"/BitsPerComponent 8/ColorSpace{space}/Filter{decoding}}}{{\\pdfunescapehex{{%\n{digits}}}}}}}%\n"
        f"\\setbox0\\vbox to{down}bp{{\\vss\\hbox to{across}bp{{\\pdfliteral{{q {across} 0 0 {down} 0 0 cm "
        "/Picture Do Q}\\hss}}%\n"
        "\\immediate\\pdfxform resources{/XObject<</Picture \\the\\pdflastobj\\space 0 R>>}0\n"
        f"\\centred{{\\resizebox{{{image.width}\\linewidth}}{{!}}{{\\pdfrefxform\\pdflastxform}}}}\n"
    )


def _png_rows(png: bytes) -> Iterator[bytes]:
    at = 8
    while at < len(png):
        length, kind = struct.unpack_from(">I4s", png, at)
        if kind == b"IDAT":
            yield png[at + 8 : at + 8 + length]
        at += length + 12


def _jpeg_colours(jpeg: bytes) -> int:
    at = 2
    while jpeg[at + 1] != 0xC0:  # the frame's header
        at += 2 + int.from_bytes(jpeg[at + 2 : at + 4], "big")
    return jpeg[at + 9]


def html_image(image: Image, address: str = "") -> Markup:
    """An `img` element. It holds the image's bytes, unless they are at `address`."""
    width = max(1, round(image.width * _LINE_IN_PIXELS))
    height = max(1, round(width * image.pixels[1] / image.pixels[0]))
    source = address or f"data:image/{image.format};base64,{image.data}"
    return Markup('<img src="{}" alt="{}" width="{}" height="{}">').format(source, plain_text(image.alt), width, height)
