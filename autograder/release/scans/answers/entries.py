"""Turn an answer into what each of its boxes and bubbles holds, and back, so that it is copied as it is laid out."""

import re
from collections.abc import Sequence
from string import ascii_lowercase

from autograder.release.paper.copies import Field

_ENTRY = r"((?:(?!, )[^\[\]])*)"
_SAME_LINE = 3  # millimetres


def is_bubbles(field: Field) -> bool:
    return field.way in ("one", "several")


def rows_of(field: Field) -> list[list[int]]:
    """The places of its spots, by row: as printed for boxes, and by what they are alternatives for, for bubbles."""
    if field.way == "by-hand":
        return [[0]]
    rows: list[list[int]] = []
    for place, spot in enumerate(field.spots):
        last = field.spots[place - 1]
        if not rows or (spot.row != last.row if is_bubbles(field) else abs(spot.top - last.top) > _SAME_LINE):
            rows.append([])
        rows[-1].append(place)
    return rows


def entries_of(field: Field, text: str) -> list[str]:
    """Each box's text, or the options that are filled. Text that does not fit the boxes goes whole in the first."""
    if is_bubbles(field):
        filled = [spot for spot in field.spots if f", {spot.option}, " in f", {text}, "]
        filled = [spot for spot in filled if spot.option == text] or filled
        is_possible = field.way == "several" or len({spot.row for spot in filled}) == len(filled)
        is_all = len(", ".join(spot.option for spot in filled)) == len(text)
        return [spot.option for spot in filled] if is_possible and is_all else []
    if field.way == "by-hand":
        return [text]
    fitted = re.fullmatch(_ENTRY.join(map(re.escape, field.pattern.split("{}"))), text)
    return list(fitted.groups()) if fitted else [text, *[""] * (len(field.spots) - 1)]


def text_of(field: Field, entries: Sequence[str]) -> str:
    """The answer that these entries make, as it would be typed."""
    if is_bubbles(field):
        return ", ".join(spot.option for spot in field.spots if spot.option in entries)
    texts = _each_box(field, entries)
    if not any(texts) or field.way == "by-hand" or _is_whole(texts):
        return texts[0]
    return "".join(piece + text for piece, text in zip(field.pattern.split("{}"), [*texts, ""], strict=True))


def has_gaps(field: Field, entries: Sequence[str]) -> bool:
    """Whether some of its boxes have text and others have none."""
    texts = _each_box(field, entries)
    return field.way == "boxes" and any(texts) and not all(texts) and not _is_whole(texts)


def keys_for(names: Sequence[str]) -> list[list[str]]:
    """The keys that choose each of a row's bubbles, the one to show first. No digit stands for another number."""
    own = [name.lower() if len(name) == 1 and name.isascii() and name.isalnum() else "" for name in names]
    own = [key if own.count(key) == 1 else "" for key in own]
    has_numbers = any(character.isdigit() for name in names for character in name)
    numbers = [str(place) if place < 10 and not has_numbers else "" for place in range(1, len(names) + 1)]
    spare = (letter for letter in ascii_lowercase if letter not in own)
    return [[*filter(None, keys)] or [next(spare, "")] for keys in zip(own, numbers, strict=True)]


def _each_box(field: Field, entries: Sequence[str]) -> list[str]:
    return [entries[place].strip() if place < len(entries) else "" for place in range(len(field.spots))]


def _is_whole(texts: Sequence[str]) -> bool:
    """Whether the first of several boxes has the whole answer, such as "unchanged" or "(1, 2)"."""
    return bool(texts[1:] and not any(texts[1:]) and re.search(r"[^\W\d]{4}|, |\[", texts[0]))
