"""The mark that the LMS should hold for a student, and the message that puts it there."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from typing import Any, NamedTuple

from autograder.course.course import Course
from autograder.course.gradebook.book import Cell, class_rows
from autograder.course.people.students import Person
from autograder.release.records.store import now

_CANVAS = "https://canvas.instructure.com/lti/submission"
_DECIMALS = 4


class LmsMark(NamedTuple):
    points: float
    out_of: float
    submitted_at: str | None


def shown_marks(course: Course, people: Sequence[Person]) -> Iterator[tuple[int, str, LmsMark]]:
    """Each whole mark that its student may see, with the person's number and the assignment's name."""
    at = now()
    opened = {name: each for name, each in course.assignments.items() if each.has_opened}
    disclosures = {name: each.disclosures_of_marks(each.records.history(), at) for name, each in opened.items()}
    on_paper = {name for name, each in opened.items() if each.records.release.on_paper}
    for row in class_rows(course, people):
        for name, cell in row.cells.items():
            if name in opened and (mark := _mark(cell, name in on_paper)):
                seat = opened[name].seat_of(row.person)
                if seat and disclosures[name](seat, cell.score.attempts_left).shown:
                    yield row.person.number, name, mark


def score_message(subject: str, mark: LmsMark | None, stamp: datetime, *, is_new: bool, keeps: bool) -> dict[str, Any]:
    """With no mark, it clears the cell. It has no comment, since Canvas would repeat one with every post."""
    message = {
        "userId": subject,
        "timestamp": _time_text(stamp),
        _CANVAS: {"new_submission": is_new, "prioritize_non_tool_grade": keeps},
    }
    if mark is None:
        return {**message, "activityProgress": "Initialized", "gradingProgress": "NotReady"}
    if mark.submitted_at:  # Canvas refuses one in the future
        message["submission"] = {"submittedAt": min(mark.submitted_at, _time_text(now()))}
    # Moodle drops the number unless it is FullyGraded, so a mark that may yet rise is sent as that too.
    progress = {"activityProgress": "Completed", "gradingProgress": "FullyGraded"}
    return {**message, **progress, "scoreGiven": mark.points, "scoreMaximum": mark.out_of}


def _mark(cell: Cell, is_paper: bool) -> LmsMark | None:
    mark, score = cell.mark, cell.score
    may_come = cell.state == "missing" and score.closes is None and not is_paper  # a person says when paper is missing
    if mark is None or not score.out_of or may_come:
        return None
    if score.is_unfinished:  # the LMS would count the unmarked answers as 0 in the student's total
        return None
    points, out_of = (round(float(each), _DECIMALS) for each in (max(score.points or 0, 0), score.out_of))
    return LmsMark(points, out_of, _time_text(score.submitted_at) if score.submitted_at else None)


def _time_text(moment: datetime) -> str:
    return moment.astimezone(timezone.utc).isoformat(timespec="milliseconds")
