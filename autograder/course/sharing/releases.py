"""Keep a command for one release in step with the course that it is in: its other machines, and its free late days.

Every such command comes through here, so nothing slow is imported for a release that is in no course.
"""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from autograder.course.course import Course
    from autograder.course.issued import IssuedAssignment
    from autograder.release.records import Records
    from autograder.release.use_cases.changing import Editor
    from autograder.release.workers import Workers


def caught_up(root: Path) -> Path:
    """The release's folder, once it has what was changed on other machines."""
    with _shared_course(root) as course:
        issued = course.assignments.get(root.resolve().name) if course else None
        if course and issued and issued.is_ahead():
            with course.locked():  # it waits for a change that is under way, or takes back one that was killed
                pass
    return root


@contextmanager
def changing_release(root: Path) -> Iterator[None]:
    """Change a release's files. In a course on PostgreSQL, it is brought up to date first, and shared afterwards."""
    with _shared_course(root) as course, course.changing() if course else nullcontext():
        yield


@contextmanager
def issuing_sheets(root: Path) -> Iterator[None]:
    """`changing_release` for a build or a reissue, after which a course's free late days are put back in grades.csv."""
    with changing_release(root):
        yield
    with _assignment_at(root) as issued:
        if issued:
            from autograder.course.building import refresh_grades

            refresh_grades(issued)


def editor_of(root: Path, why: str, by: str | None, preview: bool, workers: Workers | None = None) -> Editor:
    """An editor whose new pages reach every machine, and whose marks go to the attempt that the course counts."""
    from autograder.release.records import records_at
    from autograder.release.use_cases.changing import Editor

    @contextmanager
    def reprinting() -> Iterator[Records]:
        with changing_release(root), records_at(root) as records:
            yield records

    return Editor(root, why, by, preview, workers, reprinting=reprinting, free_days=free_days_in(root))


@contextmanager
def graded_records(root: Path) -> Iterator[Records]:
    """Open a release's records, for grades that are the same as its course's gradebook has."""
    from autograder.release.records import records_at

    with records_at(root) as records:
        yield records.with_free_days(free_days_in(root))


def free_days_in(root: Path) -> dict[str, int]:
    """The free late days that each student has for this release. None has any unless it is in a course."""
    with _assignment_at(root) as issued:
        if not issued:
            return {}
        free_days = dict(issued.records_with_free_days().free_days)
    del issued
    gc.collect()  # a course and its assignments refer to each other, and would stay in memory while the command works
    return free_days


@contextmanager
def _assignment_at(root: Path) -> Iterator[IssuedAssignment | None]:
    """The release as its course has it, for reading."""
    if not _may_be_in_course(root):
        yield None
        return
    from autograder.course.course import read_course
    from autograder.release.manifest import Folders
    from autograder.release.records import location

    around = location.course_around(Folders(root))
    with read_course(around.root) if around else nullcontext() as course:
        yield course.assignments.get(root.resolve().name) if course else None


def _may_be_in_course(root: Path) -> bool:
    return (root.resolve().parent.parent / "course.toml").is_file()


@contextmanager
def _shared_course(root: Path) -> Iterator[Course | None]:
    if not _may_be_in_course(root):
        yield None
        return
    from autograder.course.course import open_course
    from autograder.release.manifest import Folders
    from autograder.release.records import location

    around = location.shared_course_around(Folders(root))
    with open_course(around.root) if around else nullcontext() as course:
        yield course
