"""Give one student a new variant. The old one stays frozen, with the pages that were made from it."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.bank import Assignment, load_assignment
from autograder.bank.archive import as_issued
from autograder.core.errors import InputError, StaffError
from autograder.release.build.building import NO_TEX, NO_TEX_FOR_PAPER
from autograder.release.build.documents import typeset_missing, write_documents
from autograder.release.build.drawing import draw_variants
from autograder.release.build.due_dates import due_for_new_sheets, reprint_due_dates
from autograder.release.build.seating import new_codes
from autograder.release.exams.scoring import scored_as
from autograder.release.image_files import copy_images
from autograder.release.manifest import Folders, Release, Seat
from autograder.release.records import open_records
from autograder.release.records.history import Change, Edit, current_user
from autograder.release.records.store import now
from autograder.release.results.gradebook import refresh_grades
from autograder.release.staging import publish, staged
from autograder.release.style import Style
from autograder.release.workers import Workers, no_progress
from autograder.render.pdf import find_engine


@dataclass(frozen=True)
class Reissued:
    release: Release
    seat: Seat
    warnings: tuple[str, ...]


def reissue_variant(
    root: Path,
    student: str,
    assignment_file: str | Assignment | None = None,
    *,
    pdf: bool = True,
    by: str | None = None,
    why: str = "reissue",
) -> Reissued:
    """Draw a student a new variant, from `assignment_file` or else the release's own copy of the assignment."""
    Release.open(root)  # so that nothing is written in a folder that is not a release
    with staged(root) as stage:
        before = Release.open(root)
        folders, old = before.folders, before.find(student)
        assignment = _as_issued(before, assignment_file)
        assignment = replace(assignment, due=due_for_new_sheets(before, assignment.due))
        if not any(source.random for source in assignment.sources):
            raise StaffError("Every problem of this assignment has fixed data, so a new variant would be the same.")
        new = replace(old, variant=next(new_codes(before.variants)), replaced=(*old.replaced, old.variant))
        holder = f"{new.student.id}\n{len(new.replaced)}"
        warnings = draw_variants(assignment, before, {new.variant: holder}, stage, Workers())
        if before.exam:
            stage.freeze(scored_as(stage.sheet(new.variant), before.points))
        warnings += write_documents(stage, stage, Style.of(before), new)
        if pdf and find_engine():
            typeset_missing(before, Folders(stage.root / "nothing issued"), stage, [new], no_progress)
        elif pdf:
            warnings.append(NO_TEX_FOR_PAPER if before.on_paper else NO_TEX)
        release = replace(before, seats=tuple(new if seat == old else seat for seat in before.seats))

        # Wherever this stops, the student's pages are either right for the manifest or absent, which `build` mends.
        with open_records(before) as records, records.writing():
            records.store.add_change(_logged(len(records.history().changes) + 1, old, new, by or current_user(), why))
            copy_images(stage.images, folders.images)
            stage.variant(new.variant).replace(folders.variant(new.variant))
            _set_aside(folders, old)
            release.save()
        publish(stage, folders)
        refresh_grades(release)
        with open_records(release) as records:
            warnings += reprint_due_dates(records, [new])
    return Reissued(release, new, tuple(dict.fromkeys(warnings)))


def _logged(number: int, old: Seat, new: Seat, who: str, why: str) -> Change:
    what = f"Give {new.student.id} variant {new.variant}, in place of {old.variant}"
    edit = Edit("reissue", what, {new.student.id: [old.variant, new.variant]})
    return Change(number, now(), who, why, edit)


def _as_issued(release: Release, file: str | Assignment | None) -> Assignment:
    copy = release.folders.private / "assignment.toml"
    needs_files = StaffError(
        f"The release's copy of the assignment is not enough to draw from, as when it uses files beside it. "
        f"Add --assignment with the file that {release.folders.root} was built from."
    )
    try:
        assignment = file if isinstance(file, Assignment) else load_assignment(file or copy)
    except InputError as error:
        if file:
            raise
        raise needs_files from error
    if issued := as_issued(assignment, release.digest, release.folders.private):
        return issued
    if not file:
        raise needs_files
    raise StaffError(
        f"{assignment.name}, or a file that it uses, has changed since {release.folders.root} was issued. "
        f"Undo the change: {copy} is the assignment as issued."
    )


def _set_aside(folders: Folders, seat: Seat) -> None:
    for name, pages in (("handout", folders.handout(seat)), ("solution", folders.solution(seat))):
        if pages.exists():
            kept = folders.replaced(seat) / name
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(kept, ignore_errors=True)  # the same pages, from a reissue that was interrupted
            pages.rename(kept)
