"""grades.csv and the feedback pages, which are both made from the records."""

from __future__ import annotations

import hashlib
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.release import Folders, Release, Seat
from autograder.course.standing import Standing
from autograder.course.workers import Workers
from autograder.files.paths import write_atomically
from autograder.files.tables import write_csv
from autograder.formula.values import exact_sum
from autograder.render.points import points_text

if TYPE_CHECKING:
    from autograder.course.documents import Style
    from autograder.course.records import Records


_PAGES_AT_ONCE = 400


def write_grades(
    records: Records, workers: Workers | None = None, *, pages_for: Container[str] = (), afresh: bool = False
) -> list[Seat]:
    """Write grades.csv and the pages of the students in `pages_for`, and bring any other page up to date.

    Each page ends with a digest of its marks, so one that a crash left behind is mended by the next command.
    Returns the students who are missing.
    """
    release, missing = records.release, []
    stale: list[Standing] = []

    def rows() -> Iterator[list[str]]:
        problems = [f"problem {number}" for number in range(1, len(release.points) + 1)]
        who = ["student", "name", "email", "sid", "section", "variant"]
        yield [*who, "status", "score", "max_score", *problems, "submitted_at", "file", "notes"]
        for standing in records.standings():
            seat, page = standing.seat, release.folders.feedback(standing.seat)
            if standing.status == "missing":
                missing.append(seat)
            if standing.result is None:
                page.unlink(missing_ok=True)
            elif (seat.student.id in pages_for or page.exists()) and (afresh or not _is_current(page, standing)):
                stale.append(standing)
            if len(stale) == _PAGES_AT_ONCE:
                _write_pages(release, stale, workers)
                stale.clear()
            yield _row(release, standing)

    write_csv(release.folders.grades, rows())
    _write_pages(release, stale, workers)
    return missing


def _row(release: Release, standing: Standing) -> list[str]:
    """The score is left empty for missing and excused, since neither is zero."""
    student, attempt = standing.seat.student, standing.attempt
    details = [student.id, student.name, student.email, student.sid, student.section, standing.seat.variant]
    problems = [""] * len(release.points)
    if standing.result and standing.score is not None:
        scores: list[list[Fraction]] = [[] for _ in problems]
        for part in standing.result.parts:
            scores[int(part.id.partition(".")[0]) - 1].append(part.score)
        problems = [points_text(exact_sum(each)) for each in scores]
    total = ["" if standing.score is None else points_text(standing.score), points_text(standing.max_score)]
    origin = [standing.submitted_at.isoformat() if standing.submitted_at else "", attempt.source if attempt else ""]
    return [*details, standing.status, *total, *problems, *origin, joined_notes((*standing.review, *standing.remarks))]


def joined_notes(notes: Sequence[str]) -> str:
    """Some notes are sentences, and some are phrases."""
    return "".join(note + (" " if note.endswith(".") else "; ") for note in notes).removesuffix("; ").rstrip()


def refresh_grades(release: Release) -> None:
    """After students are added or reissued, so that a grades.csv that exists is still true."""
    if release.folders.grades.exists():
        from autograder.course.records import open_records

        with open_records(release) as records:
            write_grades(records)


def _seal(standing: Standing) -> bytes:
    shown = (standing.seat.student.name, standing.variant, standing.result, standing.score, standing.remarks)
    return f"<!-- marks {hashlib.sha256(ascii(shown).encode()).hexdigest()[:16]} -->\n".encode()


def _is_current(page: Path, standing: Standing) -> bool:
    return page.exists() and page.read_bytes().endswith(_seal(standing))


def _write_pages(release: Release, standings: list[Standing], workers: Workers | None) -> None:
    if standings:
        from autograder.course.documents import Style  # slow to import, and `grade --json` has no need of it

        job = partial(_write_page, release.folders, Style.of(release))
        list((workers or Workers()).map("Writing feedback", job, standings))


def _write_page(folders: Folders, style: Style, standing: Standing) -> None:
    write_atomically(
        folders.feedback(standing.seat), feedback_page(folders, style, standing).encode() + _seal(standing)
    )


def feedback_page(folders: Folders, style: Style, standing: Standing) -> str:
    """For a student who has a result."""
    from autograder.course.documents import addressee_of, renderer_for

    assert standing.result is not None
    result = replace(standing.result, notes=(*standing.remarks, *standing.result.notes))
    sheet = folders.sheet(standing.variant)
    # Dropping a part moves points, and the page's headings take theirs from the sheet.
    points = {part.id: part.max_score for part in result.parts}
    problems = (
        replace(each, steps=tuple(replace(s, points=points.get(f"{each.number}.{s.id}", s.points)) for s in each.steps))
        for each in sheet.problems
    )
    sheet = replace(sheet, problems=tuple(problems))
    return renderer_for(style).feedback(sheet, addressee_of(standing.seat), result, standing.score)
