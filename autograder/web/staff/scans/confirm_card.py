"""What the confirm page shows of one answer. templates/web/staff/confirm/card.html draws it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from autograder.release.scans.answers.entries import is_bubbles, keys_for, rows_of
from autograder.release.scans.pictures import answer_area, crop_area
from autograder.release.use_cases.transcribing import Transcript
from autograder.render.views import ShownPart, show_part


class Bubble(NamedTuple):
    value: str
    name: str  # inline Markdown
    text: str
    keys: Sequence[str]


def card_of(transcript: Transcript, typed: Sequence[str] | None = None, refusal: str = "") -> dict[str, Any]:
    """`typed` is what a person sent, if it was refused."""
    written, (problem, step) = transcript.written, transcript.asked
    field, part = written.field, show_part(step)
    entries = transcript.entries if typed is None else list(typed)
    rows: Sequence[Sequence[object]] = rows_of(field)
    if is_bubbles(field):
        rows = [_bubbles([field.spots[place].option for place in row], part) for row in rows_of(field)]
    else:  # a form that was refused may lack some of the boxes
        entries += [""] * (len(field.spots) - len(entries))
    return {
        "written": written,
        "title": problem.title,
        "part": part,
        "area": crop_area(field, written.scan),
        "box": answer_area(field),
        "is_bubbles": is_bubbles(field),
        "rows": rows,
        "entries": entries,
        "doubt": transcript.doubt,
        "understood": transcript.understood(entries),
        "refusal": refusal,
    }


def _bubbles(values: Sequence[str], part: ShownPart) -> list[Bubble]:
    """A row of bubbles. They are the part's options in order, and then any "none of these"."""
    options = [*part.offered, ("none", "None of these", "")][: len(values)]
    keys = keys_for([plain for plain, _, _ in options])
    return [Bubble(value, name, text, own) for value, (_, name, text), own in zip(values, options, keys, strict=True)]
