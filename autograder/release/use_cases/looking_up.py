"""What staff can look up in a release's records, as rows of plain data."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from autograder.release.records import Records
from autograder.release.records.typed import problem_of
from autograder.render.points import points_text

Rows: TypeAlias = Iterator[dict[str, Any]]


def grades(records: Records) -> Rows:
    """Every student's status and final score."""
    for each in records.grades():
        yield {
            "student": each.seat.student.id,
            "name": each.seat.student.name,
            "variant": each.variant,
            "status": each.status,
            "score": None if each.score is None else float(each.score),
            "max_score": float(each.max_score),
            "submitted_at": each.submitted_at and each.submitted_at.isoformat(),
            "review": list(each.review),
            "remarks": list(each.explanation),
        }


def log(records: Records) -> Rows:
    """Every change, with who made it, when and why."""
    history = records.history()
    for change in history.changes:
        head = {"number": change.number, "at": change.at.isoformat(), "who": change.who, "why": change.why}
        yield {**head, **change.edit.to_json(), "undone_by": history.undone.get(change.number)}


def attempts(records: Records, student: str) -> Rows:
    """All that one student has handed in. Each `score` is before any late penalty."""
    grade = records.grade(student)
    student = grade.seat.student.id
    policy, final = records.history_for(student).policy_for(student), grade.score
    history = records.history()
    for each in records.attempts(student):
        times = {"submitted_at": each.submitted_at, "received_at": each.received_at}
        head = {"attempt": each.number, "file": each.source, "sha256": each.sha256, "counts": each == grade.attempt}
        head["score_after_penalty"] = float(each.result.score * policy.share_kept(each.submitted_at))
        head["withdrawn"] = not history.standing(student, [each])
        head["final_score"] = None if final is None else float(final)
        yield head | {name: at and at.isoformat() for name, at in times.items()} | each.result.to_json()


def pending(records: Records) -> Rows:
    """The parts that only a person can mark, and the answers that could not be read."""
    for each in records.grades():
        who = {"student": each.seat.student.id, "name": each.seat.student.name}
        for part in each.result.parts if each.status == "review" and each.result else ():
            if part.status in ("manual", "unreadable") and problem_of(part.id) not in each.typed:
                where = {"attempt": each.attempt and each.attempt.number, "part": part.label, "id": part.id}
                out_of = float(points_text(part.max_score))
                yield {**who, **where, "status": part.status, "answer": part.typed, "out_of": out_of}
