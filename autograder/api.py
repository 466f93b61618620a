"""The Python API: a function for each command, returning what its `--json` prints.

Bad input raises `InputError`, and a file that cannot be read or written raises `OSError`. Each function imports
what it needs, so that looking up a key does not load the solver.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

Json: TypeAlias = dict[str, Any]
AnyPath: TypeAlias = str | PathLike[str]


def list_problems() -> list[Json]:
    """The problem bank: each entry's `name`, `family` and `title`, and whether it is `random`."""
    from autograder.bank import list_bank

    return [{"name": e.name, "family": e.family, "title": e.title, "random": e.random} for e in list_bank()]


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
    pdf: bool = True,
    jobs: int = 1,
) -> Json:
    """Issue a variant to each student who has none in `out`. Returns who was `added`, and any `warnings`."""
    from autograder.bank import load_assignment
    from autograder.release.build.building import build_release
    from autograder.release.roster import read_roster

    loaded = load_assignment(_name_or_path(assignment))
    built = build_release(loaded, read_roster(_paths(roster)), Path(out), spares=spares, pdf=pdf, jobs=jobs)
    return {"added": [seat.student.id for seat in built.added], "warnings": list(built.warnings)}


def students(release: AnyPath) -> list[Json]:
    """Each student in a release, with their `variant` and `handout` folder."""
    from autograder.release.manifest import Release

    return [seat.to_json() for seat in Release.open(Path(release)).seats]


def key(release: AnyPath, student: str) -> str:
    """The answer file that earns a student full marks. `student` is their email, id or login."""
    from autograder.release.manifest import Release

    return Release.open(Path(release)).key(student)


def grade(
    release: AnyPath,
    submissions: AnyPath | Sequence[AnyPath],
    *,
    replace: bool = False,
    dry_run: bool = False,
    jobs: int = 1,
) -> Json:
    """Mark files, folders or zips. Returns the `marks`, the `unusable` files and the `missing` students."""
    from autograder.release.intake.grading import grade_release

    marks: list[Json] = []
    graded = grade_release(
        Path(release),
        _paths(submissions),
        lambda mark: marks.append(mark.to_json()),
        replace=replace,
        dry_run=dry_run,
        jobs=jobs,
    )
    return {
        "marks": marks,
        "unusable": [{"file": file, "reason": reason} for file, reason in graded.unusable],
        "missing": [seat.student.id for seat in graded.missing],
    }


def _name_or_path(given: AnyPath) -> str | Path:
    return given if isinstance(given, str) else Path(given)


def _paths(given: AnyPath | Sequence[AnyPath]) -> list[Path]:
    return [Path(given)] if isinstance(given, (str, PathLike)) else [Path(path) for path in given]
