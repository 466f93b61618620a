"""Each student's feedback page, which ends with a digest of its marks."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.core.copying import replace
from autograder.core.marking.on_paper import in_words, scan_named
from autograder.core.marking.result import PartResult, Result
from autograder.core.problem.model import Problem
from autograder.files.paths import write_atomically
from autograder.release.manifest import Folders, Release
from autograder.release.records.grade import Grade
from autograder.release.records.typed import ProblemPoints, outside_typed, problem_of
from autograder.release.workers import Workers

if TYPE_CHECKING:
    from autograder.release.style import Style


def seal(grade: Grade, scans: Sequence[int] = ()) -> bytes:
    """What a page ends with. `scans` are the numbers of the pictures in it."""
    shown: tuple[object, ...] = (grade.seat.student.name, grade.variant, grade.result, grade.score, grade.remarks)
    shown += (grade.due_text,) * (grade.due_text is not None)
    shown += ("large print",) * grade.seat.large_print
    shown += tuple(scans)
    return f"<!-- marks {hashlib.sha256(ascii(shown).encode()).hexdigest()[:16]} -->\n".encode()


def has_feedback(grade: Grade) -> bool:
    """Whether there is anything to put on a page. There is not while only some problems have typed marks."""
    if grade.seat.dropped or grade.status == "pending":
        return False
    return grade.result is not None or bool(grade.typed and grade.score is not None)


def known_variant(release: Release, grade: Grade) -> str:
    """The variant that was written on. Empty where any copy may have been, and only an attempt could say which."""
    return "" if release.takes_any_copy(grade.seat) and not grade.attempt else grade.variant


def is_current(page: Path, grade: Grade, scans: Sequence[int] = ()) -> bool:
    return page.exists() and page.read_bytes().endswith(seal(grade, scans))


def write_pages(release: Release, grades: list[Grade], workers: Workers | None) -> None:
    if grades:
        from autograder.release.style import Style  # slow to import, and `grade --json` has no need of it

        job = partial(_write_page, release.folders, Style.of(release))
        pages = [(grade, known_variant(release, grade)) for grade in grades]
        list((workers or Workers()).map("Writing feedback", job, pages))


def _worth(points: Mapping[str, Fraction], problem: Problem) -> Problem:
    """Give a problem's parts these points. Dropping a part moves them, and the page's headings take the sheet's."""
    steps = ((step, points.get(f"{problem.number}.{step.id}", step.points)) for step in problem.steps)
    return replace(
        problem, steps=tuple(step if now == step.points else replace(step, points=now) for step, now in steps)
    )


def _as_part(typed: ProblemPoints) -> PartResult:
    """A typed mark as a part that no sheet has, so that it is added up with its problem but has no row of its own."""
    return PartResult(f"{typed.number}.", str(typed.number), "manual", typed.points or Fraction(0), typed.out_of)


def _write_page(folders: Folders, style: Style, graded: tuple[Grade, str]) -> None:
    from autograder.release.style import addressee_of, renderer_for

    grade, variant = graded
    marked = outside_typed(grade.result or Result(()), grade.problems)
    parts = tuple(
        replace(part, typed=in_words(part.typed)) if scan_named(part.typed) else part for part in marked.parts
    )
    result = Result((*parts, *map(_as_part, grade.typed.values())), (*grade.remarks, *marked.notes))
    sheet = folders.sheet(grade.variant) if style.templates else folders.outline(grade.variant)
    points = {part.id: part.max_score for part in result.parts}
    dropped = {each.number for each in grade.problems if not each.out_of}
    points |= {name: Fraction(0) for name, _ in sheet.parts() if problem_of(name) in dropped}
    problems = (_worth(points, problem) for problem in sheet.problems)
    due = sheet.due if grade.due_text is None else grade.due_text
    sheet = replace(sheet, variant=variant, problems=tuple(problems), due=due)
    total = "Excused" if grade.status == "excused" else grade.score
    renderer = renderer_for(style.for_seat(grade.seat))
    page = renderer.feedback(sheet, addressee_of(grade.seat), result, total, len(grade.awaiting))
    write_atomically(folders.feedback(grade.seat), page.encode() + seal(grade))
