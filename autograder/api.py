"""The Python API: a function for each use case, returning plain dicts, lists and strings.

Bad input raises `InputError`, and a file that cannot be read or written raises `OSError`. Each function imports
what it needs, so that looking up a key does not load the solver.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import date, datetime
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from autograder.core.errors import StaffError
from autograder.course.sharing.releases import (
    caught_up,
    changing_release,
    editor_of,
    free_days_in,
    graded_records,
    issuing_sheets,
)

if TYPE_CHECKING:
    from autograder.release.records import Outcome, Records
    from autograder.release.use_cases.changing import Editor
    from autograder.release.use_cases.portal import Portal

Json: TypeAlias = dict[str, Any]
AnyPath: TypeAlias = str | PathLike[str]


def list_problems(words: str = "") -> list[Json]:
    """The bank's entries that match all the `words`: each one's name, family, title, subject and topic."""
    from dataclasses import asdict

    from autograder.bank.source import bank_sources
    from autograder.practice.topics import search, topics_of

    topics = search(topics_of(bank_sources()), words)
    listed = [
        {**asdict(entry), "subject": topic.subject, "topic": topic.title} for topic in topics for entry in topic.entries
    ]
    return sorted(listed, key=lambda entry: entry["name"])


def solve(problem: AnyPath, seed: int = 0) -> Json:
    """One variant of a bank entry or problem file, with the answer to each part."""
    from autograder.bank import load_problem
    from autograder.core.marking.key import solution_json

    return solution_json(load_problem(_name_or_path(problem)).issue(seed), seed)


def generate(problem: AnyPath, seed: int = 0) -> str:
    """One variant, as the text of a problem file with fixed data."""
    from autograder.bank import load_problem

    source = load_problem(_name_or_path(problem))
    return source.problem_file(source.issue(seed))


def check(problem: AnyPath, answers: Mapping[str, object] | AnyPath, seed: int = 0) -> Json:
    """Mark an answer file, or answers keyed by part id or label. A value is read as its `str`; None is blank."""
    from autograder.bank import load_problem
    from autograder.practice.lone_problem import check_answers, check_file

    source = load_problem(_name_or_path(problem))
    issued = source.issue(seed)
    if isinstance(answers, Mapping):
        return check_answers(issued, answers).to_json()
    return check_file(issued, seed if source.random else None, Path(answers).read_bytes(), str(answers)).to_json()


def check_format(answers: AnyPath, handout: AnyPath | None = None) -> Json:
    """How each answer in a graded sheet's file will be read. It needs no key, and marks nothing."""
    from autograder.core.answers import format_check

    return format_check.check_format(Path(answers), None if handout is None else Path(handout)).to_json()


def build(
    assignment: AnyPath,
    roster: AnyPath | Sequence[AnyPath],
    out: AnyPath,
    *,
    spares: int | None = None,
    drop_absent: bool = False,
    large_print: str | Sequence[str] = (),
    pdf: bool = True,
    jobs: int = 1,
) -> Json:
    """Issue a variant to each student who has none in `out`. Returns who was `added`, and any `warnings`."""
    from autograder.bank import load_assignment
    from autograder.release.build.building import build_release
    from autograder.release.roster import read_roster

    loaded = load_assignment(_name_or_path(assignment))
    listed = read_roster(_paths(roster))
    with issuing_sheets(Path(out)):
        built = build_release(
            loaded,
            listed,
            Path(out),
            spares=spares,
            drop_absent=drop_absent,
            large_print=_listed(large_print),
            pdf=pdf,
            jobs=jobs,
        )
    return {"added": [seat.student.id for seat in built.added], "warnings": list(built.warnings)}


def handout(assignment: AnyPath, out: AnyPath, seed: int = 0, *, pdf: bool = True) -> Json:
    """Write one teaching sheet for the class. Returns the paths of the `handout` and `solution`, and `warnings`."""
    from autograder.bank import load_assignment
    from autograder.release.build.handouts import write_handout

    written = write_handout(load_assignment(_name_or_path(assignment)), Path(out), seed, pdf=pdf)
    return {"handout": str(written.handout), "solution": str(written.solution), "warnings": written.warnings}


def students(release: AnyPath) -> list[Json]:
    """Each student in a release, with their `variant` and `handout` folder."""
    from autograder.release.manifest import Release

    return [seat.to_json() for seat in Release.open(caught_up(Path(release))).seats]


def key(release: AnyPath, student: str) -> str:
    """The answer file that earns a student full marks. `student` is their email, id or login."""
    from autograder.release.manifest import Release

    return Release.open(caught_up(Path(release))).key(student)


def grade(
    release: AnyPath,
    submissions: AnyPath | Sequence[AnyPath],
    *,
    replace: bool = False,
    dry_run: bool = False,
    jobs: int = 1,
) -> Json:
    """Mark files, folders or zips. Returns the `marks`, the `unusable` files and the `missing` students."""
    from autograder.release.use_cases.grading import grade_release

    marks: list[Json] = []
    graded = grade_release(
        caught_up(Path(release)),
        _paths(submissions),
        lambda mark: marks.append(mark.to_json()),
        replace=replace,
        dry_run=dry_run,
        jobs=jobs,
        free_days=free_days_in(Path(release)),
    )
    return {
        "marks": marks,
        "unusable": [{"file": file, "reason": reason} for file, reason in graded.unusable],
        "missing": [seat.student.id for seat in graded.missing],
    }


def hand_in(
    release: AnyPath, student: str, answers: Mapping[str, object] | AnyPath, at: datetime | None = None
) -> Json:
    """Hand in a file, or answers by part id or label, as the service would at the time `at`. Returns the receipt."""
    from autograder.core.rules.zones import in_zone
    from autograder.practice.lone_problem import as_typed
    from autograder.release.records.store import now

    with _portal(release) as portal:
        if at and at.utcoffset() is None:
            if not (zone := portal.records.policy().zone):
                raise StaffError("The time of a submission needs a time zone, since the release has none.")
            at = in_zone(at, zone)
        seat = portal.records.release.find(student)
        if isinstance(answers, Mapping):
            return portal.hand_in(seat, as_typed(answers), "The request", at or now())
        return portal.hand_in(seat, Path(answers).read_bytes(), Path(answers).name, at or now())


def student_view(release: AnyPath, student: str) -> Json:
    """What a student may be shown now: their due date and attempts, their `marks`, and the `solution` or None."""
    with _portal(release) as portal:
        work = portal.work(portal.records.release.find(student))
        return {**work.summary(), "marks": portal.marks(work), "solution": work.key() if work.solution.shown else None}


def grades(release: AnyPath) -> list[Json]:
    """Every student's `status` and final `score`."""
    from autograder.release.use_cases import looking_up

    with _records(release) as records:
        return list(looking_up.grades(records))


def attempts(release: AnyPath, student: str) -> list[Json]:
    """All that a student has handed in, with its marks and whether it `counts`."""
    from autograder.release.use_cases import looking_up

    with _records(release) as records:
        return list(looking_up.attempts(records, student))


def pending(release: AnyPath) -> list[Json]:
    """The answers that await a person."""
    from autograder.release.use_cases import looking_up

    with _records(release) as records:
        return list(looking_up.pending(records))


def log(release: AnyPath) -> list[Json]:
    """Every change, with who made it, when and why."""
    from autograder.release.use_cases import looking_up

    with _records(release) as records:
        return list(looking_up.log(records))


def settings(release: AnyPath) -> Json:
    """The due date, the limit on attempts and the other settings in force."""
    with _records(release) as records:
        return records.policy().to_json()


def change_settings(release: AnyPath, changes: Mapping[str, object], *, why: str, by: str | None = None) -> Json:
    """Give settings new values. None clears one."""
    given = {name: each if isinstance(each, int | float | None) else str(each) for name, each in changes.items()}
    return _changed(_editor(release, why, by).settings(given))


def regrade(
    release: AnyPath,
    parts: str | Sequence[str],
    option: str,
    value: object = "",
    *,
    only: str | Sequence[str] = (),
    never_lower: bool = False,
    apply: bool = False,
    why: str = "",
    by: str | None = None,
) -> Json:
    """Correct a question for the class, by an `option` of the command such as "accept". Without `apply`, preview it."""
    editor = _editor(release, why, by, preview=not apply)
    outcome = editor.regrade(_listed(parts), option, str(value), never_lower, _listed(only))
    return _changed(outcome) | ({} if apply else {"change": None})


def override(
    release: AnyPath, student: str, part: str, points: object, *, comment: str = "", why: str, by: str | None = None
) -> Json:
    """Give a mark by hand. `part` is a label, an id, or "total" for the final score."""
    from autograder.release.changes.hand_marks import HandMark

    return _changed(_editor(release, why, by).override([HandMark(student, part, str(points), comment)]))


def extend(
    release: AnyPath,
    students: str | Sequence[str],
    *,
    until: str | date | None = None,
    days: int = 0,
    attempts: int = 0,
    why: str,
    by: str | None = None,
) -> Json:
    """Give students their own due date, or `days` after the class's, or more `attempts`."""
    return _changed(_editor(release, why, by).extend(_listed(students), str(until) if until else None, days, attempts))


def excuse(release: AnyPath, students: str | Sequence[str], *, why: str, by: str | None = None) -> Json:
    """Excuse students from the assignment."""
    return _changed(_editor(release, why, by).excuse(_listed(students)))


def undo(release: AnyPath, change: int, *, why: str, by: str | None = None) -> Json:
    """Take back one change, by its number in the log."""
    return _changed(_editor(release, why, by).undo(change))


def reissue(release: AnyPath, student: str, *, assignment: AnyPath | None = None, pdf: bool = True) -> Json:
    """Give one student a new variant. Returns their entry in `students`, with any `warnings`."""
    from autograder.release.use_cases.reissuing import reissue_variant

    with issuing_sheets(Path(release)):
        done = reissue_variant(Path(release), student, str(assignment) if assignment else None, pdf=pdf)
    return {**done.seat.to_json(), "warnings": list(done.warnings)}


def large_print(release: AnyPath, students: str | Sequence[str], *, on: bool = True) -> Json:
    """Remake some students' pages in large print, or in ordinary print. Returns the `students`, and any `warnings`."""
    from autograder.release.use_cases.enlarging import set_large_print

    with changing_release(Path(release)):
        done = set_large_print(Path(release), _listed(students), on=on)
    return {"students": [seat.to_json() for seat in done.seats], "warnings": list(done.warnings)}


def links(release: AnyPath, url: str) -> Json:
    """The private links to the service at `url`: those of the `students` by id, and that of the `staff`."""
    from autograder.release.records.links import staff_link, student_links

    with _records(release) as records:
        return {"students": student_links(records, records.release.seats, url), "staff": staff_link(records, url)}


def revoke(release: AnyPath, url: str, students: str | Sequence[str] = (), *, staff: bool = False) -> Json:
    """Stop private links. Returns the new ones, as `links` does."""
    from autograder.release.records.links import staff_link, student_links

    with _records(release) as records:
        fresh = student_links(records, list(map(records.release.find, _listed(students))), url, revoke=True)
        return {"students": fresh, "staff": staff_link(records, url, revoke=True) if staff else None}


def build_course(course: AnyPath, *, pdf: bool = True, jobs: int = 1) -> Json:
    """Follow a course's roster and issue what is missing. Gives the assignments that were `built`, and `warnings`."""
    from autograder.course import building
    from autograder.course.course import open_course
    from autograder.release.records.history import current_user

    with open_course(Path(course)) as opened:
        done = building.build_course(opened, current_user(), pdf=pdf, jobs=jobs)
    done.raise_faults()
    return {"built": list(done.built), "students": len(opened.people.enrolled), "warnings": list(done.warnings)}


def course_grades(course: AnyPath, *, final: bool = False) -> list[Json]:
    """Every enrolled student's `total` out of 100. With `final`, work that is not yet due counts as missing."""
    from autograder.course.course import open_course
    from autograder.course.gradebook.book import class_rows

    with open_course(Path(course)) as opened:
        return [row.to_json() for row in class_rows(opened, final=final)]


def _records(release: AnyPath) -> AbstractContextManager[Records]:
    return graded_records(caught_up(Path(release)))


@contextmanager
def _portal(release: AnyPath) -> Iterator[Portal]:
    from autograder.release.use_cases.portal import Portal

    with _records(release) as records:
        yield Portal(records)


def _editor(release: AnyPath, why: str, by: str | None, preview: bool = False) -> Editor:

    return editor_of(caught_up(Path(release)), why, by, preview)


def _changed(outcome: Outcome | None) -> Json:
    if outcome is None:
        return {"change": None, "what": None, "moves": [], "warnings": []}
    edit, moves = outcome.change.edit, [move.to_json() for move in outcome.moves]
    return {"change": outcome.change.number, "what": edit.what, "moves": moves, "warnings": list(edit.warnings)}


def _listed(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _name_or_path(given: AnyPath) -> str | Path:
    return given if isinstance(given, str) else Path(given)


def _paths(given: AnyPath | Sequence[AnyPath]) -> list[Path]:
    return [Path(given)] if isinstance(given, (str, PathLike)) else [Path(path) for path in given]
