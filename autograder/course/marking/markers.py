"""Where each marker is, so that two are sent to different answers, and whether they see names."""

from datetime import timedelta
from typing import Any

from autograder.course import schema
from autograder.course.course import Course
from autograder.course.marking.answers import Answer
from autograder.course.marking.questions import Question
from autograder.course.people.staff import Member
from autograder.release.records.store import now

_HELD_FOR = timedelta(minutes=10)


def is_anonymous(course: Course, member: Member) -> bool:
    row = course.database.first(schema.markers, account=member.number)
    return bool(row and row.anonymous)


def set_anonymous(course: Course, member: Member, anonymous: bool) -> None:
    with course.database.writing():
        _set(course, member, anonymous=anonymous)


def held_by_others(course: Course, member: Member) -> dict[str, str]:
    """The name of whoever else was lately sent to an answer, by its key."""
    others = (row for row in course.database.find(schema.markers) if row.account != member.number)
    return {row.answer: row.name for row in others if row.answer and row.since > now() - _HELD_FOR}


def take_next(question: Question, member: Member, after: str = "") -> Answer | None:
    """Hold for this marker the next answer that waits and that nobody else holds, going round from the key `after`."""
    course, groups = question.assignment.course, question.groups  # which can be slow, so nobody is made to wait for it
    with course.database.writing():
        waiting, taken = question.now().waiting, {after, *held_by_others(course, member)}
        free = [group[0] for group in groups if group[0].key in waiting and taken.isdisjoint(it.key for it in group)]
        answer = min(free, key=lambda each: (each.key < after, each.key), default=None)
        _set(course, member, answer=answer and answer.key, name=member.name, since=now())
    return answer


def trail(question: Question, member: Member, answer: Answer) -> tuple[Answer | None, Answer | None]:
    """What this marker marked just before this answer, and just after. One that they have not marked comes last."""
    own = {
        mark.origin.number: each
        for each in reversed(question.answers)
        if (mark := question.mark_of(each)) and mark.origin.who == member.signature
    }
    here = int(question.stamp_of(answer))
    earlier = [number for number in own if number < here or here not in own]
    later = [number for number in own if number > here and here in own]
    return own.get(max(earlier, default=0)), own.get(min(later, default=0))


def _set(course: Course, member: Member, **values: Any) -> None:
    if not course.database.update(schema.markers, schema.markers.c.account == member.number, **values):
        course.database.insert(schema.markers, [{"account": member.number, "anonymous": False, **values}])
