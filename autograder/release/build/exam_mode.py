"""What building a release does for an exam, whose students share a few versions."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryDirectory

from autograder.bank import Assignment
from autograder.core.errors import StaffError
from autograder.core.problem.model import Sheet
from autograder.files.paths import write_atomically
from autograder.release.exams.folder import USUAL_VERSIONS, ExamFolder, check_unchanged
from autograder.release.exams.pages import Booklet, ExamPages
from autograder.release.exams.scoring import scored, too_few_points
from autograder.release.exams.versions import draw_versions, shortcomings
from autograder.release.manifest import Folders, Release, Seat
from autograder.release.workers import Progress
from autograder.render.pages import Layout


@dataclass(frozen=True)
class ExamRequest:
    """What is asked of an exam. Whatever is None stays as it was issued, or else is the usual."""

    versions: int | None = None
    named: bool | None = None
    total: Fraction | None = None
    booklet: Booklet | None = None
    layout: Layout | None = None

    @staticmethod
    def of(assignment: Assignment) -> "ExamRequest":
        return ExamRequest(assignment.versions, None if assignment.unnamed is None else not assignment.unnamed)


def begin_exam(
    assignment: Assignment, begun: Release, request: ExamRequest, folders: Folders, has_tex: bool, progress: Progress
) -> tuple[Release, list[str]]:
    """Freeze the versions in a release that is being staged: those that `folders` has, or new ones. Gives warnings."""
    stage, warnings = begun.folders, []
    if folders.exam.exists():
        sheets = _earlier_versions(assignment, request, folders)
        begun = replace(begun, digest=ExamFolder.reopen(assignment, folders).digest)
        for kept in folders.private.glob("bank.zip"):
            shutil.copyfile(kept, stage.private / kept.name)
        warnings.append(
            f"The versions that were already in {folders.root / 'handouts'} have no codes, and cannot be scanned. "
            "For sheets that can, use `autograder print`."
        )
    else:
        secret, count = stage.secret.read_text(encoding="ascii").strip(), request.versions or USUAL_VERSIONS
        sheets = scored(draw_versions(assignment, secret, count, progress), request.total)
    for sheet in sheets:
        stage.freeze(sheet)
    layout = replace(request.layout or Layout(begun.paper, begun.large_print), scanned=True)
    with TemporaryDirectory(dir=stage.root) as scratch:
        pages = ExamPages(assignment, sheets, layout, Folders(Path(scratch)), request.booklet or Booklet())
        exam = pages.fitted() if has_tex else pages.exam
    begun = replace(begun, paper=layout.paper, large_print=layout.large_print, on_paper=True, in_class=True)
    release = replace(begun, exam=exam, room=0, unnamed=tuple(sheet.variant for sheet in sheets))
    return release, [*warnings, *shortcomings(sheets), *too_few_points(sheets[0])]


def _earlier_versions(assignment: Assignment, request: ExamRequest, folders: Folders) -> list[Sheet]:
    """The versions of an exam that had no roster. As its own pages do, they take the assignment's present heading."""
    letters = ascii_uppercase[: ExamFolder.reopen(assignment, folders).versions]
    heading = {name: getattr(assignment, name) for name in ("course", "due", "instructions", "passages")}
    sheets = [replace(folders.sheet(letter), **heading) for letter in letters]
    check_unchanged(folders, sheets, request.versions, request.total)
    for sheet in sheets:
        folders.freeze(sheet)
    write_atomically(folders.private / "assignment.toml", assignment.text.encode("utf-8"))
    return sheets


def check_request(release: Release, request: ExamRequest) -> None:
    """Refuse to make an issued release into another exam than it is."""
    folders, exam = release.folders, release.exam
    if not exam:
        raise StaffError(
            f"{folders.root} was issued with a variant for each student, so it cannot become an exam with shared "
            "versions. Give --out a new folder."
        )
    check_unchanged(folders, [folders.sheet(code) for code in release.unnamed], request.versions, request.total)
    is_same_layout = request.layout in (None, Layout(release.paper, release.large_print))
    if not is_same_layout or request.booklet not in (None, Booklet(exam.cover, exam.extra_pages)):
        raise StaffError(
            f"{folders.root} keeps the paper, print size, cover and extra pages that it was issued with. Leave out "
            "those options, or give --out a new folder. `autograder large-print` changes one student's."
        )


def dealt(added: Sequence[Seat], release: Release) -> tuple[Seat, ...]:
    """Give new students the versions in turn, in the order in which their sheets are printed."""
    sections = list(dict.fromkeys(seat.student.section for seat in (*release.seats, *added)))
    in_order = sorted(added, key=lambda seat: sections.index(seat.student.section))
    turns = {seat: turn for turn, seat in enumerate(in_order, len(release.seats))}
    return tuple(replace(seat, variant=release.unnamed[turns[seat] % len(release.unnamed)]) for seat in added)


def key_file(release: Release, name: str, suffix: str) -> Path:
    """An exam's "key" or "rubric"."""
    return release.folders.private / f"{name}-{release.paper}{'-large' * release.large_print}{suffix}"


def stage_key(assignment: Assignment, release: Release, stage: Folders, has_tex: bool) -> None:
    """Write the side-by-side key, the rubric and the versions' solutions in `stage`, unless the release has them."""
    if all(key_file(release, name, ".pdf" if has_tex else ".html").exists() for name in ("key", "rubric")):
        return
    sheets = [release.folders.sheet(code) for code in release.unnamed]
    with TemporaryDirectory(dir=stage.root) as scratch:
        pages = ExamPages(
            assignment, sheets, Layout(release.paper, release.large_print), Folders(Path(scratch)), Booklet()
        )
        pages.write_key()
        if has_tex:
            pages.typeset_key()
        for page in Folders(pages.folder).private.iterdir():
            page.replace(stage.private / page.name)
