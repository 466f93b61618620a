"""Read the boxes and bubbles of a straightened page. Nothing here is given a sheet, so it cannot see a key."""

from collections.abc import Sequence

from PIL import Image

from autograder.release.paper.copies import ID_BOX, Field
from autograder.release.records.scans import Reading
from autograder.release.scans.reading.boxes import is_written_in, read_box, strokes_in
from autograder.release.scans.reading.bubbles import read_bubbles
from autograder.release.scans.reading.ink import darkness
from autograder.release.scans.reading.patches import Patch, patches_of


def read_page(page: Image.Image, fields: Sequence[Field]) -> dict[str, Reading]:
    """The reading of each of the page's fields, by its label."""
    if not fields:
        return {}
    shades = darkness(page)
    return {field.label: _read(field, list(patches_of(shades, field, fields))) for field in fields}


def _read(field: Field, patches: Sequence[Patch]) -> Reading:
    if field.way == "by-hand":
        return Reading("written" if any(strokes_in(each.added & each.within(0)) for each in patches) else "blank")
    if field.way != "boxes":
        return read_bubbles(field, patches)
    if field.label == ID_BOX and not is_written_in(patches[0]):
        return Reading("blank")  # what is written near it does not put the name in doubt
    entries = [read_box(patch, field.alphabet) for patch in patches]
    inks = {entry.ink for entry in entries}
    if "written" not in inks:
        return Reading("struck" if "struck" in inks else "blank")
    texts = [entry.text for entry in entries]
    return Reading("written", field.pattern.format(*texts) if any(texts) else "", all(each.is_sure for each in entries))
