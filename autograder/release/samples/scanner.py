"""Spoil a clean page as a copier or a phone would. The same dice give the same picture."""

import io
import math
import random
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter

_PAGE_INCHES = 11.3  # down a page, between Letter and A4
_CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1))


class Capture(NamedTuple):
    """How one page is scanned or photographed. The defaults change nothing but its size."""

    dots: int = 200  # to the inch
    quarter_turns: int = 0
    skew: float = 0  # degrees
    blur: float = 0  # pixels
    noise: float = 0  # grey levels
    quality: int = 0  # of its JPEG; 0 for none
    is_black_and_white: bool = False
    specks: int = 0
    table: float = 0  # how much of the table shows on each side, as a share of the page
    tilt: float = 0  # how far perspective moves a corner, as a share of the page
    curl: float = 0  # how far the middle of the page bows, as a share of its width
    shadow: float = 0  # the share of the light that is lost in it
    lost_corner: int | None = None  # 0 to 3, clockwise from the top left


def copier(dice: random.Random) -> Capture:
    """A copier's feeder, with the page put in any way up."""
    is_black_and_white = dice.random() < 0.3
    return Capture(
        dots=dice.choice((200, 300) if is_black_and_white else (100, 150, 200, 300)),
        quarter_turns=dice.randrange(4),
        skew=dice.uniform(-2.5, 2.5),
        blur=dice.uniform(0, 0.7),
        noise=dice.uniform(0, 6),
        quality=0 if is_black_and_white else dice.randint(40, 85),
        is_black_and_white=is_black_and_white,
        specks=dice.choice((0, 0, 40, 150)),
        lost_corner=dice.randrange(4) if dice.random() < 0.1 else None,
    )


def phone(dice: random.Random) -> Capture:
    """A phone held over a table, in the light of a room."""
    return Capture(
        dots=dice.randint(120, 200),
        quarter_turns=dice.randrange(4),
        skew=dice.uniform(-4, 4),
        blur=dice.uniform(0.3, 1),
        noise=dice.uniform(2, 7),
        quality=dice.randint(55, 90),
        table=dice.uniform(0.09, 0.16),
        tilt=dice.uniform(0.01, 0.05),
        curl=dice.uniform(-0.005, 0.005),
        shadow=dice.uniform(0.1, 0.5),
        lost_corner=dice.randrange(4) if dice.random() < 0.05 else None,
    )


def scanned(page: Image.Image, dice: random.Random) -> Image.Image:
    return captured(page, copier(dice), dice)


def photographed(page: Image.Image, dice: random.Random) -> Image.Image:
    return captured(page, phone(dice), dice)


def captured(page: Image.Image, how: Capture, dice: random.Random) -> Image.Image:
    """A grey page as it comes out of the machine."""
    scale = how.dots * _PAGE_INCHES / max(page.size)
    picture = page.resize((round(page.width * scale), round(page.height * scale)), Image.Resampling.HAMMING)
    background = dice.randint(50, 130) if how.table else 255
    _wear(picture, how, background, dice)
    if how.curl:
        picture = _curled(picture, how.curl, background)
    if how.skew or how.table or how.tilt:
        picture = _laid_down(picture, how, background, dice)
    if how.shadow:
        picture = ImageChops.multiply(picture, _light(picture.size, how.shadow, dice))
    if how.blur:
        picture = picture.filter(ImageFilter.GaussianBlur(how.blur))
    if how.noise:
        picture = ImageChops.add(picture, _grain(picture.size, how.noise, dice), offset=-128)
    if how.is_black_and_white:
        threshold = dice.randint(150, 190)
        picture = picture.point(lambda level: 255 * (level > threshold))
    picture = picture.rotate(-90 * how.quarter_turns, expand=True)
    if how.quality:
        picture.save(written := io.BytesIO(), "JPEG", quality=how.quality)
        picture = Image.open(written).convert("L")
    return picture


def _wear(page: Image.Image, how: Capture, background: int, dice: random.Random) -> None:
    draw = ImageDraw.Draw(page)
    for _ in range(how.specks):
        centre = dice.uniform(0, page.width), dice.uniform(0, page.height)
        radius = how.dots / 25.4 * dice.uniform(0.04, 0.14)
        draw.ellipse([at + side * radius for side in (-1, 1) for at in centre], dice.randint(40, 160))
    if how.lost_corner is not None:
        (across, down), torn = _CORNERS[how.lost_corner], how.dots * dice.uniform(1.2, 1.5)
        x, y = across * page.width, down * page.height
        draw.polygon([(x, y), (abs(x - torn), y), (x, abs(y - torn))], background)


def _curled(page: Image.Image, curl: float, background: int) -> Image.Image:
    """The page bowed from top to bottom, which no flat map can undo."""
    width, height = page.size
    rows = [(y, curl * width * math.sin(math.pi * y / height)) for y in (height * band // 16 for band in range(17))]
    mesh = [
        ((0, top, width, bottom), (above, top, below, bottom, width + below, bottom, width + above, top))
        for (top, above), (bottom, below) in pairwise(rows)
    ]
    return page.transform(page.size, Image.Transform.MESH, mesh, Image.Resampling.BILINEAR, fillcolor=background)


def _laid_down(page: Image.Image, how: Capture, background: int, dice: random.Random) -> Image.Image:
    width, height = (round(side * (1 + 2 * how.table)) for side in page.size)
    cos, sin = math.cos(math.radians(how.skew)), math.sin(math.radians(how.skew))
    rows, sources = [], []
    for across, down in _CORNERS:
        dx = page.width * (across - 0.5 + dice.uniform(-how.tilt, how.tilt))
        dy = page.height * (down - 0.5 + dice.uniform(-how.tilt, how.tilt))
        x, y = width / 2 + dx * cos - dy * sin, height / 2 + dx * sin + dy * cos
        u, v = across * page.width, down * page.height
        rows += [[x, y, 1, 0, 0, 0, -u * x, -u * y], [0, 0, 0, x, y, 1, -v * x, -v * y]]
        sources += [u, v]
    terms, smoothly = np.linalg.solve(rows, sources).tolist(), Image.Resampling.BILINEAR
    return page.transform((width, height), Image.Transform.PERSPECTIVE, terms, smoothly, fillcolor=background)


def _light(size: tuple[int, int], shadow: float, dice: random.Random) -> Image.Image:
    """Uneven light, with the soft edge of a shadow somewhere across it."""
    y, x = np.mgrid[-1:1:96j, -1:1:96j]
    angle, edge, softness = dice.uniform(0, math.tau), dice.uniform(-0.5, 0.5), dice.uniform(0.02, 0.2)
    shaded = (1 + np.tanh((x * math.cos(angle) + y * math.sin(angle) - edge) / softness)) / 2
    light = (235 - 15 * (x * x + y * y)) * (1 - shadow * shaded)
    return Image.fromarray(light.astype(np.uint8)).resize(size, Image.Resampling.BILINEAR)


def _grain(size: tuple[int, int], noise: float, dice: random.Random) -> Image.Image:
    """Noise about mid grey. One tile is repeated, which is far quicker than drawing every pixel."""
    tile = np.random.default_rng(dice.getrandbits(32)).normal(128.5, noise, (251, 257)).clip(0, 255).astype(np.uint8)
    return Image.fromarray(np.tile(tile, (size[1] // 251 + 1, size[0] // 257 + 1))[: size[1], : size[0]])
