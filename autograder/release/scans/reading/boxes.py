"""Read what is written in one box."""

import re

import numpy as np

from autograder.release.records.scans import Reading
from autograder.release.scans.reading import recogniser
from autograder.release.scans.reading.ink import Mark, Mask, Shades, grown, joined, marks_in, pixels, smoothed
from autograder.release.scans.reading.patches import Patch
from autograder.release.scans.reading.shapes import characters_in, is_scribble, is_struck, looks_like

_SHORTEST_STROKE = pixels(1.5)  # anything less, on its own, is a speck
_SLANTED_ONE = re.compile(r"(?<![0-9])/|/(?![0-9])")  # a stroke that divides nothing
_SURE = 0.97  # the least confidence in any character


def strokes_in(ink: Mask) -> list[Mark]:
    return [mark for mark in marks_in(ink) if mark.length >= _SHORTEST_STROKE]


def is_written_in(patch: Patch) -> bool:
    """Whether a pen has been inside the frame. If the frame was not found, nobody can say that it has not."""
    return not patch.is_found or bool(strokes_in(patch.added & patch.within(-0.8)))


def read_box(patch: Patch, alphabet: str) -> Reading:
    """A reading is sure only of a lone number, in one line and clear of the frame, that is read alike twice."""
    outside = strokes_in(patch.added & ~patch.within(0))
    if not is_written_in(patch):
        is_beside = any(min(mark.width, mark.height) >= pixels(1) and mark.length >= pixels(2.5) for mark in outside)
        return Reading("written" if is_beside else "blank")
    inside = patch.added & patch.within(0)
    if not inside.any():
        return Reading("written")
    pen = float(np.percentile(patch.shades[inside], 90))
    shades = np.where(grown(inside, 1), patch.shades / max(pen, 0.1), 0).astype(np.float32)
    firm = inside & ((shades + smoothed(shades)) / 2 > 0.38)
    marks = marks_in(firm)
    struck = [mark for mark in marks if is_struck(mark) or (alphabet and is_scribble(mark))]
    standing = _writing([mark for mark in marks if not any(_is_under(mark, each) for each in struck)])
    if not standing:
        return Reading("struck" if struck else "written")
    if not recogniser.reads_handwriting():
        return Reading("written")
    whole = joined(standing)
    line = _cut_out(shades, whole)
    text, confidence = recogniser.recognise(line, alphabet)
    is_sure = (
        bool(alphabet)
        and patch.is_found
        and confidence >= _SURE
        and not _SLANTED_ONE.search(text)
        and not (struck or outside)
        and _is_alone(patch, whole)
        and looks_like(characters_in(standing), text)
    )
    if is_sure:
        again = recogniser.recognise(line, alphabet, height=26, stretch=1.25)
        is_sure = again.text == text and again.confidence >= _SURE
    return Reading("written", _SLANTED_ONE.sub("1", text) if alphabet else text, is_sure)


def _is_under(mark: Mark, strike: Mark) -> bool:
    return strike.left <= (mark.left + mark.right) / 2 <= strike.right and mark.top < strike.bottom + pixels(0.5)


def _writing(marks: list[Mark]) -> list[Mark]:
    """The marks without the specks that lie away from every stroke."""
    strokes = [mark for mark in marks if mark.length >= _SHORTEST_STROKE]
    if not strokes:
        return []
    whole, near = joined(strokes), pixels(1)
    left, top, right, bottom = whole.left - 3 * near, whole.top - near, whole.right + near, whole.bottom + near
    return [
        mark for mark in marks if left < mark.right and mark.left < right and top < mark.bottom and mark.top < bottom
    ]


def _cut_out(shades: Shades, writing: Mark) -> Shades:
    return (shades[writing.place] * grown(writing.mask, 1)).astype(np.float32)


def _is_alone(patch: Patch, writing: Mark) -> bool:
    """Whether the writing keeps off the frame, and no other mark, however faint, could be a part of it."""
    own = np.zeros_like(patch.ink)
    own[writing.place] = writing.mask
    if (grown(own, 1) & (patch.printed | ~patch.within(0))).any():
        return False
    rest = patch.added & ~grown(own, 3)
    reach = pixels(4)
    beside = rest[writing.top : writing.bottom + pixels(1), max(0, writing.left - reach) : writing.right + reach]
    # A stroke that runs into a printed bracket or rule leaves only stubs to be seen.
    frame, by_print = patch.frame, grown(patch.printed, 1) & patch.within(4)
    before = rest[frame.top + pixels(1) : frame.bottom - pixels(1), frame.left - reach : frame.left]
    stubs = [mark for mark in marks_in(rest) if mark.mask.sum() >= 5 and (by_print[mark.place] & mark.mask).any()]
    return not (beside.any() or before.any() or stubs or strokes_in(rest))
