"""Read a part's bubbles."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

from autograder.release.paper.copies import Field
from autograder.release.records.scans import Reading
from autograder.release.scans.reading.ink import grown, marks_in, pixels
from autograder.release.scans.reading.patches import FAINTEST, Patch

# "marked" is a tick, a cross, a part filled or a faint fill. "touched" is only a dot, or ink beside it.
State: TypeAlias = Literal["empty", "touched", "marked", "filled", "cancelled"]


def read_bubbles(field: Field, patches: Sequence[Patch]) -> Reading:
    """It is sure only if each bubble is empty or cleanly filled, and the filled ones make one answer."""
    states = [_state(patch) for patch in patches]
    is_found = all(patch.is_found for patch in patches)
    chosen = [spot for spot, state in zip(field.spots, states, strict=True) if state in ("marked", "filled")]
    if not chosen:
        is_blank = is_found and set(states) == {"empty"}
        return Reading("struck" if "cancelled" in states else "blank" if is_blank else "written")
    if field.way == "several":
        is_one_answer = len(chosen) == 1 or field.spots[-1] not in chosen  # the last is "none of these"
    else:
        is_one_answer = [spot.row for spot in chosen] == sorted({spot.row for spot in field.spots})
    is_sure = is_found and is_one_answer and set(states) <= {"empty", "filled"}
    return Reading("written", ", ".join(spot.option for spot in chosen), is_sure)


def _state(patch: Patch) -> State:
    middle = patch.shades[patch.within(-1)]
    inked = (middle > max(FAINTEST, middle.max() / 2)).mean()
    # What is left when the solid blot is taken away: the arms of a cross, or a ring or an arrow beside the bubble.
    blot = grown(~grown(~(patch.ink & patch.within(1)), 4), 5)
    loose = patch.added & ~blot & patch.within(2.5)
    if inked > 0.9:
        arms = [mark for mark in marks_in(loose) if mark.mask.sum() >= 3]
        # Uneven shading may be a pen's cross over a pencil's fill.
        is_firm = middle.mean() > 0.35 and middle.std() < 0.2 * middle.mean()
        return "cancelled" if len(arms) >= 3 else "filled" if is_firm and not arms else "marked"
    if any(mark.length >= pixels(1.3) for mark in marks_in(patch.added & patch.within(-0.5))):
        return "marked"
    return "touched" if any(mark.length >= pixels(1.5) for mark in marks_in(loose)) else "empty"
