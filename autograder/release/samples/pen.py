"""A sample student's pen: it writes, fills in bubbles and crosses out, never twice alike."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, TypeAlias

from PIL import Image, ImageDraw, ImageFont

from autograder.release.paper.copies import Spot

# Gives one character's ink, white on black and so many pixels high, with room above and below.
Hand: TypeAlias = Callable[[str, int, random.Random], Image.Image]
Strike: TypeAlias = Literal["line", "cross", "scribble"]
STRIKES: tuple[Strike, ...] = ("line", "cross", "scribble")
INK, FAINT_PENCIL = 45, 195  # grey levels
_NIB = 0.45  # millimetres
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


@dataclass
class Pen:
    """Marks a picture of a page. Places are in millimetres."""

    page: Image.Image
    scale: float  # pixels a millimetre
    dice: random.Random
    hand: Hand = pen_stroke
    shade: int = INK

    def write(self, text: str, room: Spot) -> Spot:
        """Write near the left of the room's first line, smaller if it would not fit. Gives where the ink is."""
        height = round(self.scale * min(self.dice.uniform(6.3, 7.6), room.height - 1))
        glyphs = [self.hand(character, height, self.dice) for character in text]
        line, at = Image.new("L", (max(1, sum(glyph.width for glyph in glyphs)), height)), 0
        for glyph in glyphs:
            line.paste(glyph, (at, 0))
            at += glyph.width
        line.thumbnail((round(self.scale * max(2, room.width - 3)), height))
        left = room.left + 1.5 + self.dice.uniform(0, min(4, room.width - 3 - line.width / self.scale))
        top = room.top + (min(room.height, 11) - line.height / self.scale) / 2 + self.dice.uniform(-0.4, 0.4)
        self.page.paste(self.shade, (round(self.scale * left), round(self.scale * top)), line)
        x0, y0, x1, y1 = (edge / self.scale for edge in line.getbbox() or (0, 0, *line.size))
        return Spot(left + x0, top + y0, x1 - x0, y1 - y0)

    def draw(self, over: Spot, points: Sequence[tuple[float, float]], wobble: float = 0.2) -> None:
        """One stroke through points that are given as shares of a spot's width and height."""
        places = (at for x, y in points for at in (over.left + x * over.width, over.top + y * over.height))
        pixels = [self.scale * (at + self.dice.uniform(-wobble, wobble)) for at in places]
        ImageDraw.Draw(self.page).line(pixels, self.shade, round(self.scale * _NIB), "curve")

    def strike(self, ink: Spot, how: Strike) -> None:
        past, uniform = self.dice.uniform(0.5, 1.5), self.dice.uniform
        over = Spot(ink.left - past, ink.top, ink.width + 2 * past, ink.height)
        if how == "line":
            start, end = uniform(0.35, 0.8), uniform(0.2, 0.65)
            self.draw(over, [(0, start), (0.5, (start + end) / 2), (1, end)])
        elif how == "cross":
            self.cross(over)
        else:
            turns = max(4, round(over.width / uniform(0.6, 1.4)))
            self.draw(over, [(turn / turns, abs(turn % 2 - uniform(0, 0.25))) for turn in range(turns + 1)], 0.3)

    def cross(self, over: Spot) -> None:
        self.draw(over, [(0, 0), (1, 1)])
        self.draw(over, [(0, 1), (1, 0)])

    def tick(self, bubble: Spot) -> None:
        self.draw(bubble, [(0.15, 0.5), (0.42, 0.8), (1.05, -0.05)])

    def fill(self, bubble: Spot) -> None:
        """Shade a bubble by going round and round."""
        turns = [(step * math.tau / 12, 0.43 * min(1, step / 72)) for step in range(85)]
        self.draw(bubble, [(0.5 + out * math.cos(angle), 0.5 + out * math.sin(angle)) for angle, out in turns], 0.06)

    def cross_out(self, bubble: Spot) -> None:
        past = self.dice.uniform(0.6, 1.6)
        self.cross(Spot(bubble.left - past, bubble.top - past, bubble.width + 2 * past, bubble.height + 2 * past))
