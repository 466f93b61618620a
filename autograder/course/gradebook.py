"""grades.csv: a row for every student in the release."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from autograder.course.records import Attempt, Record
from autograder.course.release import Release, Seat
from autograder.files.tables import write_csv
from autograder.formula.values import decimal_text


def points_text(points: Fraction) -> str:
    """Points to two decimals at most."""
    return decimal_text(points, 2).rstrip("0").rstrip(".")


def write_gradebook(release: Release) -> list[Seat]:
    """Returns the students who have submitted nothing. Their score is left empty, since missing is not zero."""
    missing = []

    def rows() -> Iterator[list[str]]:
        problems = [f"problem {number}" for number in range(1, len(release.points) + 1)]
        who = ["student", "name", "email", "sid", "section", "variant"]
        yield [*who, "status", "score", "max_score", *problems, "submitted_at", "file", "notes"]
        for seat in release.seats:
            attempt = Record(release.folders, seat).counted
            if attempt is None:
                missing.append(seat)
            student = seat.student
            details = [student.id, student.name, student.email, student.sid, student.section, seat.variant]
            yield [detail or "" for detail in details] + _marks(release, attempt)

    write_csv(release.folders.grades, rows())
    return missing


def review_notes(attempt: Attempt) -> list[str]:
    """Why a person should look at this mark before it is final."""
    counts = {"unreadable": attempt.parts_that_are("unreadable"), "to mark by hand": attempt.parts_that_are("manual")}
    notes = [f"{count} {'answer' if count == 1 else 'answers'} {what}" for what, count in counts.items() if count]
    if attempt.is_blank:
        notes.append("no answers in the file")
    elif attempt.notes and attempt.parts_that_are("blank"):
        notes.append("some lines were not read: see the feedback")
    return [*attempt.flags, *notes]


def _marks(release: Release, attempt: Attempt | None) -> list[str]:
    most = points_text(Fraction(attempt.max_score) if attempt else sum(release.points, Fraction(0)))
    if attempt is None:
        return ["missing", "", most, *[""] * len(release.points), "", "", ""]
    notes = review_notes(attempt)
    scores = [points_text(attempt.score(number)) for number in range(1, len(release.points) + 1)]
    origin = [attempt.submitted_at or "", attempt.source]
    return ["review" if notes else "marked", points_text(attempt.score()), most, *scores, *origin, "; ".join(notes)]
