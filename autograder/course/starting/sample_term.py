"""The ready term in its fourth week, with a sample class that has been handing in."""

from datetime import timedelta
from pathlib import Path

from autograder.core.rules.zones import zone_named
from autograder.course.course import Course
from autograder.course.starting.starters import write_course
from autograder.release.records.store import now
from autograder.release.samples.sample_class import CAST
from autograder.release.samples.starter import sample_roster

_DAYS_IN = 3 * 7 + 2
_LATE_EVERY = 5
_PERCENT_FINISHED = (100, 100, 85, 100, 70, 100, 90, 60)  # of each sheet, by place in the class


def write_sample_course(root: Path, students: int, timezone: str) -> None:
    write_course(root, timezone, now().astimezone(zone_named(timezone)).date() - timedelta(days=_DAYS_IN))
    (root / "roster.csv").write_text(sample_roster(students), encoding="utf-8")


def simulate_class(course: Course) -> int:
    """Hand in what each student would have by now, and say how many hand-ins that is. Their habits change each week."""
    count = 0
    for week, assignment in enumerate(each for each in course.assignments.values() if each.has_opened):
        due = assignment.records.policy().due
        assert due
        for place, seat in enumerate(assignment.records.release.enrolled):
            character, turn = CAST[(place + 2 * week + 2) % len(CAST)], place + week
            at = due + timedelta(hours=10) if turn % _LATE_EVERY == 1 else due - timedelta(hours=3 + 11 * (turn % 9))
            if at > now():  # this week's is still open, and only some have done it
                at = now() - timedelta(hours=place + 1)
                if place % 3 != 1:
                    continue
            answers = list(character.answers(assignment.sheet(seat.variant)).items())
            if finished := dict(answers[: len(answers) * _PERCENT_FINISHED[place % len(_PERCENT_FINISHED)] // 100]):
                assignment.hand_in(seat, finished, "The form", at)
                count += 1
    return count
