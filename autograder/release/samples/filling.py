"""Fill in a printed copy as a sample student would, with a pen."""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from autograder.core.kinds import kind_of
from autograder.core.problem.model import Sheet, Step
from autograder.release.paper.copies import ID_BOX, Copy, Field, Spot
from autograder.release.scans.files import ScanFile, picture_of

# Gives one character's ink, white on black and so many pixels high, with room above and below.
Hand = Callable[[str, int, random.Random], Image.Image]
_INK = 45
# Each character's strokes, as points on a grid 6 across and 10 down.
_STROKES = {
    "0": "30 12 05 18 3a 58 65 52 30",
    "1": "22 30 3a",
    "2": "12 30 51 53 18 0a 6a",
    "3": "11 30 51 53 25 56 58 3a 09",
    "4": "40 06 66|42 4a",
    "5": "50 10 14 34 56 58 3a 09",
    "6": "40 13 07 1a 4a 57 45 16",
    "7": "00 60 2a",
    "8": "30 11 13 56 59 3a 09 07 53 51 30",
    "9": "52 40 10 03 25 53 52 4a",
    "-": "05 45",
    "/": "40 0a",
    ".": "1a 1a 19",
}


def pen_stroke(character: str, height: int, dice: random.Random) -> Image.Image:
    """A character in an unsteady hand. Any but the digits and their signs is set in type."""
    unit, width = height / 14, max(2, height // 14)
    ink = Image.new("L", (round(unit * {".": 4, "-": 7, "/": 7, " ": 4}.get(character, 9)), height))
    draw = ImageDraw.Draw(ink)
    if character not in _STROKES:
        draw.text((ink.width / 2, 12 * unit), character, 255, ImageFont.load_default(11 * unit), "ms")
    for stroke in _STROKES.get(character, "").split("|"):
        points = [tuple(unit * (1.5 + int(at, 16) + dice.uniform(-0.3, 0.3)) for at in each) for each in stroke.split()]
        for _ in range(0 if character == "4" else 2):  # cutting each corner rounds the stroke
            cut = (
                tuple(share * a + (1 - share) * b for a, b in zip(start, end, strict=True))
                for start, end in pairwise(points)
                for share in (0.8, 0.2)
            )
            points = [*points[:1], *cut, *points[-1:]]
        if points:
            draw.line([value for point in points for value in point], 255, width + (character == "."), "curve")
    return ink


def filled_in(
    pdf: Path,
    copy: Copy,
    sheet: Sheet,
    answers: Mapping[str, str],
    dice: random.Random,
    *,
    struck: Sequence[str] = (),
    hand: Hand = pen_stroke,
    first_page: int = 1,
) -> list[Image.Image]:
    """A copy's pages with these answers, by label, written in. Those whose labels are `struck` are then crossed out."""
    pages = [picture_of(ScanFile(pdf, pdf.name), first_page + page) for page in range(copy.pages)]
    steps = {step.label: step for _, step in sheet.parts()}
    for field in (field for field in copy.fields if answers.get(field.label)):
        page, text = pages[field.page - 1], answers[field.label]
        scale = page.width / copy.size[0]
        if field.way in ("one", "several"):
            for left, top, width, height, *_ in _chosen(field, steps[field.label], text):
                edges = left + 0.3, top + 0.3, left + width - 0.3, top + height - 0.3
                ImageDraw.Draw(page).ellipse([scale * (each + dice.uniform(-0.25, 0.25)) for each in edges], _INK)
            continue
        entries = [text] if len(field.spots) == 1 or field.label == ID_BOX else _entries(text)
        for spot, entry in zip(field.spots, entries, strict=False):
            _write(
                page,
                spot,
                scale,
                entry.removeprefix("[").removesuffix("]") if field.pattern != "{}" else entry,
                hand,
                dice,
                field.label in struck,
            )
    return pages


def _entries(text: str) -> list[str]:
    return [
        entry.strip() for entry in re.sub(r"[\[\]]|(?<![\w)])\((?=[^()]*,)|(?<=[0-9])\)(?=, \(|$)", "", text).split(",")
    ]


def _chosen(field: Field, step: Step, text: str) -> list[Spot]:
    kind = kind_of(step)
    reading = kind.read(text, step)
    if kind.control(step).items:
        return [
            spot
            for row, letter in enumerate(reading.value, 1)
            for spot in field.spots
            if spot.option == kind.from_cells({row: letter})
        ]
    chosen = (reading.shown,) if field.way == "one" else tuple(reading.value) or ("{}",)
    return [spot for spot in field.spots if spot.option in chosen]


def _write(
    page: Image.Image, spot: Spot, scale: float, text: str, hand: Hand, dice: random.Random, strike: bool
) -> None:
    height = round(scale * dice.uniform(6.3, 7.6))
    glyphs = [hand(character, height, dice) for character in text]
    line, at = Image.new("L", (max(1, sum(glyph.width for glyph in glyphs)), height)), 0
    for glyph in glyphs:
        line.paste(glyph, (at, 0))
        at += glyph.width
    if strike:
        ends = [0, height * dice.uniform(0.45, 0.7), line.width, height * dice.uniform(0.3, 0.55)]
        ImageDraw.Draw(line).line(ends, 255, max(2, height // 14))
    line.thumbnail((round(scale * (spot.width - 3)), height))
    left = spot.left + 1.5 + dice.uniform(0, min(6, spot.width - 3 - line.width / scale))
    top = spot.top + min(spot.height, 11) / 2 - line.height / scale / 2 + dice.uniform(-0.4, 0.4)
    page.paste(_INK, (round(scale * left), round(scale * top)), line)
