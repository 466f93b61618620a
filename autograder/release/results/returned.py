"""A student's pages with their marks beside each box. templates/web/marked_script.html draws them."""

from collections.abc import Container, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from autograder.core.marking.on_paper import scan_named
from autograder.core.marking.result import HAND_MARK, PartResult, Result
from autograder.core.problem.model import Sheet
from autograder.release.manifest import Folders, variant_name
from autograder.release.paper.copies import Field, open_copy
from autograder.release.records.scans import Scan
from autograder.release.records.typed import problem_of
from autograder.release.scans.attempt_pages import AttemptPages
from autograder.render.views import ShownPart, show_sheet, verdict

_BELOW = 2  # millimetres between a box and the end of its band


class Note(NamedTuple):
    """What is said beside one part. It never holds the key."""

    part: ShownPart
    mark: PartResult
    field: Field | None  # None if it is on none of the pages
    is_overruled: bool  # a mark that was typed for its whole problem counts instead

    @property
    def is_waiting(self) -> bool:
        return self.mark.status == "manual" and not self.mark.score and not self.mark.has_hand_mark

    @property
    def status(self) -> str:
        return "manual" if self.is_overruled else self.mark.status

    @property
    def verdict(self) -> tuple[str, str]:
        return ("•", "Marked with its problem") if self.is_overruled else verdict(self.mark.status, self.mark.score)

    @property
    def read(self) -> str:
        """What the writing was taken to say. Empty for what a person marks from the picture."""
        return "" if scan_named(self.mark.typed) else self.mark.typed

    @property
    def feedback(self) -> str:
        return "" if self.is_waiting or self.is_overruled else self.mark.feedback.removeprefix(HAND_MARK).strip()


class Band(NamedTuple):
    """A strip across a page, in millimetres, that ends with a row of boxes. A phone shows its notes under it."""

    top: float
    height: float
    notes: Sequence[Note]


class MarkedPage(NamedTuple):
    scan: Scan
    size: tuple[float, float]
    bands: Sequence[Band]

    @property
    def notes(self) -> list[Note]:
        return [note for band in self.bands for note in band.notes]


class ProblemScore(NamedTuple):
    number: int
    title: str
    score: Fraction
    out_of: Fraction
    first_label: str


class MarkedScript(NamedTuple):
    variant: str  # in words
    problems: Sequence[ProblemScore]
    pages: Sequence[MarkedPage]
    elsewhere: Sequence[Note]  # the parts that were typed, or whose page is missing
    extras: Sequence[Scan]


def marked_script(
    folders: Folders, sheet: Sheet, result: Result, pages: AttemptPages, typed: Container[int] = ()
) -> MarkedScript:
    """`sheet` is the variant that was written on, `result` its marks, and `typed` the problems marked as a whole."""
    shown = {part.label: part for problem in show_sheet(sheet, solution=False).problems for part in problem.parts}
    fields = {field.label: field for field, _ in pages.parts}
    notes = {
        mark.label: Note(shown[mark.label], mark, fields.get(mark.label), problem_of(mark.id) in typed)
        for mark in result.parts
    }
    marked = [_marked_page(folders, scan, pages, notes) for scan in pages.pages]
    elsewhere = [note for note in notes.values() if not note.field]
    return MarkedScript(variant_name(sheet.variant), list(_problems(sheet, result)), marked, elsewhere, pages.extras)


def _problems(sheet: Sheet, result: Result) -> Iterator[ProblemScore]:
    for problem in sheet.problems:
        if parts := tuple(part for part in result.parts if problem_of(part.id) == problem.number):
            own = Result(parts)
            yield ProblemScore(problem.number, problem.title, own.score, own.max_score, parts[0].label)


def _marked_page(folders: Folders, scan: Scan, pages: AttemptPages, notes: Mapping[str, Note]) -> MarkedPage:
    size = open_copy(folders, scan.copy).size
    boxes = {field.label: field.bounds for field, own in pages.parts if own == scan and field.label in notes}
    rows: list[tuple[float, set[str]]] = []  # the bottom of each row of boxes, and their labels
    for label, box in sorted(boxes.items(), key=lambda each: each[1].top):
        bottom, labels = rows.pop() if rows and box.top < rows[-1][0] - 1 else (0, set())
        rows.append((max(bottom, box.top + box.height), labels | {label}))
    bands, top = [], 0.0
    for bottom, labels in rows:
        next_top = min((box.top for box in boxes.values() if box.top >= bottom - 1), default=size[1])
        end = min(bottom + _BELOW, (bottom + next_top) / 2)
        bands.append(Band(top, end - top, [note for label, note in notes.items() if label in labels]))
        top = end
    return MarkedPage(scan, size, [*bands, Band(top, size[1] - top, ())])
