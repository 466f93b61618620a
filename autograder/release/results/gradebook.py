"""grades.csv and the feedback pages, which are both made from the records."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from autograder.core.formula.values import exact_sum
from autograder.files.tables import write_csv
from autograder.release.manifest import Release, Seat
from autograder.release.records.standing import Standing
from autograder.release.results.feedback_pages import is_current, write_pages
from autograder.release.workers import Workers
from autograder.render.points import points_text

if TYPE_CHECKING:
    from autograder.release.records import Records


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
            elif (seat.student.id in pages_for or page.exists()) and (afresh or not is_current(page, standing)):
                stale.append(standing)
            if len(stale) == _PAGES_AT_ONCE:
                write_pages(release, stale, workers)
                stale.clear()
            yield _row(release, standing)

    write_csv(release.folders.grades, rows())
    write_pages(release, stale, workers)
    return missing


def _row(release: Release, standing: Standing) -> list[str]:
    """A student's row of grades.csv. The score is left empty for missing and excused, since neither is zero."""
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
    """Join notes into one text, where some are sentences and some are phrases."""
    return "".join(note + (" " if note.endswith(".") else "; ") for note in notes).removesuffix("; ").rstrip()


def refresh_grades(release: Release) -> None:
    """Rewrite grades.csv, if it exists, after students are added or reissued."""
    if release.folders.grades.exists():
        from autograder.release.records import open_records

        with open_records(release) as records:
            write_grades(records)
