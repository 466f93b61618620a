"""Read and add the database rows that hold attempts, marks and changes."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timezone
from typing import NamedTuple

from sqlalchemy import bindparam, func

from autograder.core.answers.answer_file import MAX_FILE_BYTES, Matched
from autograder.core.problem.frozen import problem_from_json, problem_to_json
from autograder.core.rules.reported import Reported
from autograder.release.changes.regrade import Solved
from autograder.release.records.attempts import Attempt
from autograder.release.records.database import Database, select_own
from autograder.release.records.history import Change, Edit
from autograder.release.records.schema import attempts, changes, marks, refusals, solutions

_MARKS_OF_ATTEMPT = (
    (marks.c.release_key == attempts.c.release_key)
    & (marks.c.student == attempts.c.student)
    & (marks.c.attempt == attempts.c.number)
)
_ATTEMPTS = (
    select_own(attempts, "student", "number", "sha256", "received_at", "details")
    .add_columns(marks.c.version, marks.c.result)
    .join(marks, _MARKS_OF_ATTEMPT)
    .where(attempts.c.student.in_(bindparam("students")))
    .order_by(marks.c.version)
)
_CHANGES_AFTER = select_own(changes).where(changes.c.number > bindparam("number"))


def now() -> datetime:
    return datetime.now(timezone.utc).replace(microsecond=0)


class RefusedFile(NamedTuple):
    student: str  # empty where nothing says who on the roster sent it
    digest: str
    source: str
    reason: str


class Marks(NamedTuple):
    """One version of an attempt's marks."""

    student: str
    attempt: int
    version: int
    result: str

    @classmethod
    def of(cls, student: str, attempt: Attempt) -> "Marks":
        return cls(student, attempt.number, attempt.version, attempt.marks)


class Store:
    """Reads and adds a release's rows. Whatever adds rows is called inside `database.writing()`."""

    def __init__(self, database: Database, replaced: Mapping[str, Sequence[str]]) -> None:
        """Use `database`. `replaced` has the variants that each student held before a reissue."""
        self.database, self._replaced = database, replaced

    def attempts(self, students: Sequence[str]) -> dict[str, list[Attempt]]:
        """Each student's attempts with their latest marks, in one query so that no writer can come between them."""
        rows = self.database.rows(_ATTEMPTS, students=list(students))
        found: dict[str, list[Attempt]] = {student: [] for student in students}
        for row in {(row.student, row.number): row for row in rows}.values():
            details = json.loads(row.details)
            details["submitted_at"] = details["submitted_at"] and datetime.fromisoformat(details["submitted_at"])
            details["matched"] = Matched(**details["matched"])
            if "reported" in details:
                details["reported"] = Reported.from_json(details["reported"])
            details["reissued"] = details["variant"] in self._replaced.get(row.student, ())
            received_at = datetime.fromisoformat(row.received_at)
            kept = {"sha256": row.sha256, "marks": row.result, "number": row.number, "version": row.version}
            found[row.student].append(Attempt(received_at=received_at, **kept, **details))
        return found

    def count_attempts(self) -> int:
        query = self.database.select(attempts).with_only_columns(func.count()).order_by(None)
        return sum(count for (count,) in self.database.rows(query))

    def attempt_counts(self) -> dict[str, int]:
        """How many attempts each student has, of those who have any."""
        query = self.database.select(attempts, "student").add_columns(func.count()).order_by(None)
        return dict(self.database.rows(query.group_by(attempts.c.student)))

    def raw(self, student: str, number: int) -> bytes | None:
        query = self.database.select(attempts, "raw").where(attempts.c.student == student, attempts.c.number == number)
        return next((bytes(row.raw) for row in self.database.rows(query)), None)

    def add_attempts(self, added: Sequence[tuple[str, Attempt, bytes]], after_change: int) -> None:
        rows = [
            {
                "student": student,
                "number": attempt.number,
                "sha256": attempt.sha256,
                "received_at": attempt.received_at.isoformat(),
                "details": _details(attempt),
                "raw": raw,
            }
            for student, attempt, raw in added
        ]
        self.database.insert(attempts, rows)
        self.add_marks([Marks.of(student, attempt) for student, attempt, _ in added], after_change)

    def add_marks(self, added: Iterable[Marks], after_change: int) -> None:
        self.database.insert(marks, [{**each._asdict(), "after_change": after_change} for each in added])

    def refusals(self, students: Sequence[str]) -> dict[str, list[str]]:
        """Why each of these students' refused files could not be used."""
        found: dict[str, list[str]] = defaultdict(list)
        for file in self.refused_files(students):
            found[file.student].append(f"{file.source} could not be used: {file.reason}")
        return found

    def refused_files(self, students: Sequence[str] | None = None) -> list[RefusedFile]:
        """The files that were kept but not marked, oldest first."""
        query = self.database.select(refusals, "student", "digest", "details").order_by(None)
        query = query if students is None else query.where(refusals.c.student.in_(students))
        rows = self.database.rows(query.order_by(refusals.c.received_at, refusals.c.student, refusals.c.digest))
        return [RefusedFile(row.student, row.digest, **json.loads(row.details)) for row in rows]

    def refused_raw(self, file: RefusedFile) -> bytes:
        query = self.database.select(refusals, "raw")
        (row,) = self.database.rows(query.where(refusals.c.student == file.student, refusals.c.digest == file.digest))
        return bytes(row.raw)

    def add_refusal(self, student: str, source: str, reason: str, raw: bytes, most: int = MAX_FILE_BYTES) -> None:
        details, kept = json.dumps({"source": source, "reason": reason}), raw[:most]
        digest = hashlib.sha256(details.encode("ascii") + kept).hexdigest()
        query = self.database.select(refusals, "digest")
        if not self.database.rows(query.where(refusals.c.student == student, refusals.c.digest == digest)):
            row = {"student": student, "digest": digest, "details": details, "raw": kept}
            self.database.insert(refusals, [{**row, "received_at": now().isoformat()}])

    def changes_after(self, number: int) -> list[Change]:
        found = []
        for row in self.database.rows(_CHANGES_AFTER, number=number):
            details = json.loads(row.details)
            who, why = details.pop("who"), details.pop("why")
            found.append(Change(row.number, datetime.fromisoformat(row.made_at), who, why, Edit(**details)))
        return found

    def add_change(self, change: Change) -> None:
        details = json.dumps({"who": change.who, "why": change.why, **change.edit.to_json()})
        self.database.insert(changes, [{"number": change.number, "made_at": change.at.isoformat(), "details": details}])

    def solved(self, variant: str) -> Solved:
        rows = self.database.rows(self.database.select(solutions).where(solutions.c.variant == variant))
        return {(row.regrade, row.problem): problem_from_json(json.loads(row.frozen)) for row in rows}

    def add_solved(self, by_variant: Mapping[str, Solved]) -> None:
        rows = [
            {"variant": variant, "regrade": regrade, "problem": number, "frozen": json.dumps(problem_to_json(problem))}
            for variant, solved in by_variant.items()
            for (regrade, number), problem in solved.items()
        ]
        self.database.insert(solutions, rows)


def _details(attempt: Attempt) -> str:
    names = ("source", "variant", "flags", "direct", "passed_over", "unreadable")
    details = {name: getattr(attempt, name) for name in names}
    if attempt.reported:
        details["reported"] = attempt.reported.to_json()
    submitted_at = attempt.submitted_at and attempt.submitted_at.isoformat()
    return json.dumps({**details, "submitted_at": submitted_at, "matched": vars(attempt.matched)})
