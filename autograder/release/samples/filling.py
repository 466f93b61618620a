"""Fill in a printed copy as a sample student would."""

import random
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, TypeAlias

from PIL import Image

from autograder.core.kinds import kind_of
from autograder.core.problem.model import Sheet, Step
from autograder.release.paper.copies import Copy, Field, Spot
from autograder.release.samples.pen import FAINT_PENCIL, INK, STRIKES, Hand, Pen, Strike, pen_stroke
from autograder.release.scans.reading.files import ScanFile, picture_of

# A strike cancels the answer. "ticked" and "crossed" are ways to choose a bubble without filling it.
Manner: TypeAlias = Literal[Strike, "faint", "ticked", "crossed"]


def filled_in(
    pdf: Path,
    copy: Copy,
    sheet: Sheet,
    answers: Mapping[str, str],
    dice: random.Random,
    *,
    struck: Sequence[str] = (),
    manners: Mapping[str, Manner] | None = None,
    first_tries: Mapping[str, str] | None = None,
    hand: Hand = pen_stroke,
    first_page: int = 1,
) -> list[Image.Image]:
    """A copy's pages with these answers written in. Everything is by label.

    The answers that are `struck` get a line through them. A first try is crossed out, with the answer beside it.
    """
    pages = [picture_of(ScanFile(pdf, pdf.name), first_page + page) for page in range(copy.pages)]
    steps = {step.label: step for _, step in sheet.parts()}
    for field in copy.fields:
        page, label = pages[field.page - 1], field.label
        manner: Manner | None = "line" if label in struck else (manners or {}).get(label)
        pen = Pen(page, page.width / copy.size[0], dice, hand, FAINT_PENCIL if manner == "faint" else INK)
        fill_in(pen, field, steps.get(label), answers.get(label, ""), manner, (first_tries or {}).get(label, ""))
    return pages


def fill_in(
    pen: Pen, field: Field, step: Step | None, answer: str, manner: Manner | None = None, first_try: str = ""
) -> None:
    """Answer one field. The id's box has no step."""
    if step and field.way in ("one", "several"):
        chosen = chosen_bubbles(field, step, answer)
        for bubble in chosen:
            {"ticked": pen.tick, "crossed": pen.cross}.get(manner or "", pen.fill)(bubble)
            if manner in STRIKES:
                pen.cross_out(bubble)
        for bubble in (each for each in chosen_bubbles(field, step, first_try) if each not in chosen):
            pen.fill(bubble)
            pen.cross_out(bubble)
        return
    for box, entry, tried in zip(field.spots, entries_of(field, answer), entries_of(field, first_try), strict=True):
        if tried and tried != entry:
            cancelled = pen.write(tried, box._replace(width=box.width * 0.55))
            pen.strike(cancelled, pen.dice.choice(STRIKES))
            left = cancelled.left + cancelled.width + 1
            box = box._replace(left=left, width=box.left + box.width - left)
        if entry:
            ink = pen.write(entry, box)
            if manner in STRIKES:
                pen.strike(ink, manner)


def entries_of(field: Field, answer: str) -> list[str]:
    """What goes in each of a field's boxes. A vector or a matrix is in brackets, with commas between plain entries."""
    entries = [answer] if field.pattern == "{}" else [each.strip() for each in re.sub(r"[][()]", "", answer).split(",")]
    return (entries + [""] * len(field.spots))[: len(field.spots)]


def chosen_bubbles(field: Field, step: Step, text: str) -> list[Spot]:
    if not text:
        return []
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
