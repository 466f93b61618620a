"""Check a reading against the shapes of its marks. The recogniser reads through a strike, and skips small marks."""

from collections.abc import Sequence

import numpy as np

from autograder.release.scans.reading.ink import Mark, Mask, grown, joined, pixels


def characters_in(marks: Sequence[Mark]) -> list[Mark]:
    """The marks, with the pieces of one character put together, such as a 5 and its top stroke."""
    characters: list[Mark] = []
    for mark in marks:
        last = characters[-1] if characters else None
        if last and _is_piece(last, mark):
            characters[-1] = joined([last, mark])
        else:
            characters.append(mark)
    return characters


def _is_piece(one: Mark, other: Mark) -> bool:
    across = min(one.right, other.right) - max(one.left, other.left)
    down = min(one.bottom, other.bottom) - max(one.top, other.top)
    return across > 0.6 * min(one.width, other.width) and down >= 0 and min(one.length, other.length) > pixels(1.3)


def is_struck(mark: Mark) -> bool:
    """Whether it is plainly crossed out or scribbled over."""
    if min(mark.width, mark.height) < pixels(2.2):
        return False
    if mark.width > 2 * mark.height and (_has_line(mark.mask) or mark.mask.mean() > 0.4):
        return True
    return _has_cross(mark.mask) or (mark.width > 1.3 * mark.height and _has_whiskers(mark.mask, pixels(0.9)))


def is_scribble(mark: Mark) -> bool:
    """Whether it goes up and down more often than digits that touch would. A word in a joined hand may."""
    middle = mark.mask[mark.height // 4 : mark.height * 3 // 4 + 1]
    strokes = np.count_nonzero(middle[:, 1:] & ~middle[:, :-1], axis=1).mean()
    return mark.width > 1.5 * mark.height and bool(strokes >= 5)


def may_be_struck(mark: Mark) -> bool:
    """Whether one character might have a stroke through it. Some honest fours and sevens do."""
    is_dense = min(mark.width, mark.height) >= pixels(2.2) and mark.mask.mean() > 0.7
    return is_struck(mark) or is_dense or _has_whiskers(mark.mask, pixels(0.5)) or _has_slash(mark.mask)


def _strokes(mask: Mask) -> list[tuple[float, float]]:
    """The straight strokes from the left edge to the right, by how far down each starts and ends."""
    height, width = mask.shape
    near = grown(mask, 1)
    starts, ends = (np.flatnonzero(near[:, side]) for side in (0, -1))
    along = np.linspace(0, 1, min(width, 48))
    rows = starts[:, None, None] + (ends[None, :, None] - starts[:, None, None]) * along
    inked = near[rows.round().astype(int), (along * (width - 1)).round().astype(int)].mean(axis=2)
    return [(starts[start] / height, ends[end] / height) for start, end in np.argwhere(inked > 0.97)]


def _has_line(mask: Mask) -> bool:
    return any(0.25 < (start + end) / 2 < 0.75 and abs(end - start) < 0.65 for start, end in _strokes(mask))


def _has_cross(mask: Mask) -> bool:
    slopes = [end - start for start, end in _strokes(mask)]
    return mask.shape[1] > 0.8 * mask.shape[0] and max(slopes, default=0) > 0.7 and min(slopes, default=0) < -0.7


def _has_slash(mask: Mask) -> bool:
    """Whether a stroke goes from corner to corner, sticks out at both ends, and has more ink beside it."""
    rows, columns = np.nonzero(mask)
    height, width = mask.shape
    for start, end in (each for each in _strokes(mask) if abs(each[1] - each[0]) > 0.9):
        angle = np.arctan2((end - start) * height, width)
        along, off = columns * np.cos(angle) + rows * np.sin(angle), rows * np.cos(angle) - columns * np.sin(angle)
        tips = off[along < along.min() + pixels(1)], off[along > along.max() - pixels(1)]
        return bool(max(map(np.ptp, tips)) < pixels(0.7) and np.ptp(off) > pixels(1.5))
    return False


def _has_whiskers(mask: Mask, length: int) -> bool:
    """Whether a line goes through it, and sticks out so far on both sides."""
    thickness = mask.sum(axis=0)
    is_thin = max(thickness[:length].max(), thickness[-length:].max()) <= pixels(0.8)
    return is_thin and len(thickness) > pixels(2) and _has_line(mask)


def looks_like(characters: Sequence[Mark], text: str) -> bool:
    """Whether they are one plain line, with a mark of the right size and place for each character of a number."""
    digits = [mark for mark, letter in zip(characters, text, strict=False) if letter.isalnum()]
    if len(characters) != len(text) or not digits:
        return False
    top, bottom = min(mark.top for mark in digits), max(mark.bottom for mark in digits)
    height = bottom - top

    def fits(mark: Mark, letter: str) -> bool:
        level = ((mark.top + mark.bottom) / 2 - top) / height
        if letter == ".":  # smaller is a speck, and longer is a comma
            is_round = mark.height <= 2 * mark.width and mark.length <= 0.35 * height
            return is_round and 0.65 < level < 1.2 and mark.mask.sum() >= 6
        if letter == "-":
            return mark.width >= 1.8 * mark.height and 0.25 * height <= mark.width <= 1.5 * height and 0.2 < level < 0.8
        is_tall = mark.height >= 0.62 * height and mark.width <= 1.5 * mark.height
        return is_tall and not may_be_struck(mark)

    return height >= pixels(2) and all(map(fits, characters, text))
