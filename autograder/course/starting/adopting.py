"""Take a release that was issued on its own into a course, with its sheets, records and links."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tomli_w

from autograder.bank import load_assignment
from autograder.bank.archive import as_issued
from autograder.bank.used_files import files_used
from autograder.bank.validation import suggestion
from autograder.core.errors import InputError, StaffError
from autograder.core.formula.text import listing
from autograder.course.course import Course, open_course
from autograder.course.people.roster_file import roster_csv
from autograder.course.starting.copying import copy_files
from autograder.files.paths import write_atomically
from autograder.files.text import read_toml
from autograder.release.build.seating import seat_students
from autograder.release.manifest import Folders, Release
from autograder.release.records import location, records_at
from autograder.release.roster import read_roster
from autograder.release.staging import is_unused, locked


@contextmanager
def course_for(folder: Path, root: Path, group: str | None) -> Iterator[Course]:
    """Open the course that is to adopt a release. In a new or empty folder, start one that has only one group.

    A start that adopts nothing is removed again, so that the command can be mended and run once more.
    """
    is_new, existed = is_unused(folder), folder.exists()
    if is_new:
        release = Release.open(root)
        if folder.resolve().is_relative_to(root.resolve()):
            raise StaffError(f"{folder} is inside the release, which is moved into it. Give a folder beside {root}.")
        issued = read_toml(release.folders.private / "assignment.toml")
        settings = {"title": issued.get("course") or release.title, "roster": "roster.csv"}
        settings |= {"timezone": issued["timezone"]} if issued.get("timezone") else {}
        only = {"name": group or "Assignments", "weight": 100, "assignments": []}
        text = f"{tomli_w.dumps(settings)}\n[[groups]]\n{tomli_w.dumps(only)}"
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / location.COURSE_FILE, text.encode())
    try:
        with open_course(folder) as course:
            yield course
    except InputError:
        if is_new and not any(folder.glob(f"{location.RELEASES}/*")):
            shutil.rmtree(folder)
            if existed:
                folder.mkdir()
        raise


def adopt(course: Course, root: Path, group: str | None, name: str, assignment_file: Path | None, who: str) -> None:
    """Move the release into the course's folder, and list it. The next build moves its records and seats its class."""
    release, target = Release.open(root), course.release_folder(name)
    is_in_place = root.resolve() == target.resolve()
    with course.changing(), TemporaryDirectory() as folder:
        groups = [each.name for each in course.file.groups]
        if group is None and len(groups) != 1:
            raise StaffError(f"Add --group with the group that it counts in. The course has {listing(groups)}.")
        group = groups[0] if group is None else group
        if group not in groups:
            raise StaffError(f"The course has no group {group!r}. {suggestion(group, groups)}")
        _check_name(course, name, is_in_place)
        if not is_in_place and location.remembered(release.folders) == location.COURSE:
            raise StaffError(f"{root} belongs to a course. There, run `autograder database {root} built-in` first.")
        with records_at(root) as records:
            records.history()  # records that cannot be read are found before anything moves
        files = _stage_assignment(release, assignment_file, Path(folder), name)
        for path in files:
            ours = course.root / path.relative_to(folder)
            if ours.exists() and ours.read_bytes() != path.read_bytes():
                raise StaffError(f"The course has another {ours.name}, and this release needs its own. Rename one.")
        _check_class(course, release)
        copy_files(files, Path(folder), course.root)
        if not is_in_place:
            with locked(root):  # no other command is changing it
                target.parent.mkdir(exist_ok=True)
            shutil.move(root, target)

        def edit(document: Any) -> None:
            listed = document["groups"][groups.index(group)]
            listed["assignments"] = [*course.file.groups[groups.index(group)].assignments, f"{name}.toml"]

        course.edit_file(edit, who, f"Adopt {release.title}")


def _check_name(course: Course, name: str, is_in_place: bool) -> None:
    if Path(name).name != name or "\\" in name or name.startswith(".") or name.casefold() in ("", "course"):
        raise StaffError(f"{name!r} cannot name an assignment's file. Give another with --name.")
    is_listed = name.casefold() in map(str.casefold, course.file.entries)
    if is_listed or (course.release_folder(name).exists() and not is_in_place):
        raise StaffError(f"The course already has an assignment named {name}. Give another with --name.")


def _stage_assignment(release: Release, file: Path | None, stage: Path, name: str) -> list[Path]:
    """Copy the assignment and what it uses to `stage`, and check that late joiners can be given sheets from there."""
    folders: Folders = release.folders
    if file:
        load_assignment(file)  # so that a fault is named where it is
        folder = file.parent.resolve()
        copy_files(files_used([folder / file.name], folder) - {folder / file.name}, folder, stage)
    shutil.copyfile(file or folders.private / "assignment.toml", stage / f"{name}.toml")
    try:
        is_whole = as_issued(load_assignment(stage / f"{name}.toml"), release.digest, folders.private) is not None
    except InputError:
        is_whole = False
    if not is_whole:
        raise StaffError(
            f"{file} is not what {folders.root} was built from, or it uses a file outside its own folder."
            if file
            else f"{folders.root} uses files beside its assignment. Add --assignment with the file it was built from."
        )
    return [path for path in stage.rglob("*") if path.is_file()]


def _check_class(course: Course, release: Release) -> None:
    """Refuse another class's release. A course that has no roster yet takes the release's."""
    paths = course.roster_files
    if not any(path.exists() for path in paths):
        write_atomically(paths[0], roster_csv([seat.student for seat in release.enrolled]))
    elif all(seat.dropped for seat in seat_students(read_roster(paths), release.seats, drop_absent=True).kept):
        raise StaffError(
            f"No student of {release.folders.root} is on the course's roster. Check that it is this class's."
        )
