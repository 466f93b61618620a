"""Find the images that Markdown names, as in `![alt](file.png "Caption"){width=60%}`, and make blocks of them."""

import base64
import binascii
import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from autograder.bank.validation import located
from autograder.core.errors import AuthorError
from autograder.core.problem.blocks import Block, Image
from autograder.files.images import Picture, fit_for_a_page
from autograder.files.paths import safe_name
from autograder.files.text import read_bytes

# Escapes, code and maths match first, and are left as they are.
_IMAGE = re.compile(
    r"""\\.|(?P<ticks>`+)[\s\S]*?(?P=ticks)|\$\$[^$]+\$\$|\$(?!\s)(?:\\.|[^\\$\n])+(?<!\s)\$"""
    r"""|!\[(?P<alt>(?:\\.|[^\\\[\]]|\[[^\[\]]*\])*)\]"""
    r"""\(\s*(?P<file><[^<>\n]+>|(?:[^()"\n]|\([^()\n]*\))+?)(?:\s+"(?P<caption>[\s\S]*?)")?\s*\)"""
    r"""(?:\{(?!\{)(?P<size>[^{}\n]*)\})?"""
)
_WIDTH = re.compile(r"\s*width\s*=\s*(\d{1,3})\s*%\s*")
# All in widths of a line of text.
_USUAL_WIDEST, _USUAL_TALLEST, _TALLEST = 0.7, 0.45, 1.1
_PIXELS_A_LINE = 900


def with_images_read(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Put the images that a problem's statement names into its `images` table, in base 64."""
    held = table.get("images", {})
    if not isinstance(held, dict):
        raise AuthorError("images: name an image in the statement instead, as in ![what it shows](plot.png).")
    images, read = dict(held), dict(table)
    if isinstance(table.get("statement"), str):
        with located("statement"):
            read["statement"] = _gathered(table["statement"], folder, images)
    if isinstance(data := table.get("data"), dict) and isinstance(data.get("statement"), str):
        with located("data.statement"):
            read["data"] = data | {"statement": _gathered(data["statement"], folder, images)}
    return read | ({"images": images} if images else {})


def names_an_image(markdown: str) -> bool:
    """Whether reading this as a statement would open a file."""
    return any(found["file"] for found in _IMAGE.finditer(markdown))


def pictures_in(images: Mapping[str, str]) -> dict[str, Picture]:
    """Decode a problem's `images` table."""
    pictures = {}
    for name, encoded in images.items():
        with located(f"images.{name}"):
            try:
                pictures[name] = fit_for_a_page(base64.b64decode(encoded))
            except (binascii.Error, ValueError):
                raise AuthorError("this is not base 64. Remove it, and name the image's file instead.") from None
    return pictures


def illustrated(blocks: Iterable[Block], pictures: Mapping[str, Picture]) -> Iterator[Block]:
    """Split text at each of these pictures that it names."""
    for block in blocks:
        named = [each for each in _IMAGE.finditer(block) if each["file"] in pictures] if isinstance(block, str) else []
        if not isinstance(block, str) or not named:
            yield block
            continue
        start = 0
        for found in named:
            yield from filter(None, [block[start : found.start()].strip()])
            yield _image(found, pictures[found["file"]])
            start = found.end()
        yield from filter(None, [block[start:].strip()])


def text_and_images(markdown: str, folder: Path) -> Iterator[Block]:
    """Split text at each image, whose file is in `folder`."""
    images: dict[str, str] = {}
    return illustrated([_gathered(markdown, folder, images)], pictures_in(images))


def images_named(markdown: str, folder: Path) -> Iterator[Path]:
    """The files in `folder` that the text shows."""
    for found in _IMAGE.finditer(markdown):
        with suppress(AuthorError, OSError):
            yield from [_path(found["file"], folder)] if found["file"] else []


def _gathered(markdown: str, folder: Path, images: dict[str, str]) -> str:
    """Add the text's files to `images`. Each is renamed by its contents, so that a changed image changes the digest."""

    def renamed(found: re.Match[str]) -> str:
        if not found["file"]:
            return found[0]
        with located(found["file"]):
            _asked_width(found)
            if found["file"] in images:
                return found[0]
            path = _path(found["file"], folder)
        data = read_bytes(path)
        with located(found["file"]):
            format = fit_for_a_page(data).format
        name = f"{safe_name(path.stem.lower())}-{hashlib.sha256(data).hexdigest()[:12]}.{path.suffix[1:] or format}"
        images[name] = base64.b64encode(data).decode("ascii")
        alt = found["alt"].strip() or found["caption"] or re.sub(r"[\W_]+", " ", path.stem)
        return f"![{alt}]({name}{markdown[found.end('file') : found.end()]}"

    return _IMAGE.sub(renamed, markdown)


def _path(written: str, folder: Path) -> Path:
    if re.match(r"<?[a-zA-Z]{2,}:", written):
        raise AuthorError("a sheet loads nothing from the web. Save the image beside this file, and give its name.")
    path = folder / written.strip("<>").replace("\\", "/")
    if "\0" not in unquote(path.name) and not path.exists():
        path = folder / unquote(written.strip("<>").replace("\\", "/"))
    if "\0" in str(path) or not path.resolve().is_relative_to(folder.resolve()):
        raise AuthorError("an image must be in this file's folder, or in a folder inside it. Copy it there.")
    return path


def _asked_width(found: re.Match[str]) -> float | None:
    if found["size"] is None:
        return None
    percent = _WIDTH.fullmatch(found["size"])
    if not percent or not 5 <= int(percent[1]) <= 100:
        raise AuthorError(f"write the width as {{width=60%}}, from 5% to 100% of the line, not {{{found['size']}}}.")
    return int(percent[1]) / 100


def _image(found: re.Match[str], picture: Picture) -> Image:
    across, down = picture.pixels
    usual = min(_USUAL_WIDEST, _USUAL_TALLEST * across / down, across / _PIXELS_A_LINE)
    width = min(_asked_width(found) or usual, _TALLEST * across / down)
    alt, caption = (" ".join((found[name] or "").split()) for name in ("alt", "caption"))
    data = base64.b64encode(picture.data).decode("ascii")
    return Image(data, picture.format, picture.pixels, alt, max(0.001, round(width, 3)), caption)
