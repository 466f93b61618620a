"""An exam on disk: versions that are drawn once, and their pages in each layout that is asked for."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from string import ascii_uppercase

from autograder.bank import Assignment
from autograder.bank.archive import archive_bank
from autograder.core.errors import StaffError
from autograder.core.problem.model import Sheet
from autograder.release.build import building
from autograder.release.exams.folder import USUAL_VERSIONS, ExamFolder, check_unchanged
from autograder.release.exams.pages import FORMATS, USUAL_BOOKLET, Booklet, ExamPages
from autograder.release.exams.scoring import scored, too_few_points
from autograder.release.exams.versions import draw_versions, shortcomings
from autograder.release.manifest import Folders, Release
from autograder.release.staging import is_unused, staged
from autograder.release.workers import Progress, no_progress
from autograder.render.pages import Layout
from autograder.render.pdf import find_engine

_NO_TEX = (
    "No TeX engine was found, so no PDFs were made and the versions' page counts were not compared. "
    "Print the HTML pages, or install TeX Live or MiKTeX and run the same command again."
)


@dataclass(frozen=True)
class Made:
    versions: int
    is_new: bool
    pages: int  # of each version; 0 if they were not typeset, or differ
    places: list[tuple[Path, str]]  # what to open, and what it is
    warnings: list[str]


def make_exam(
    assignment: Assignment,
    root: Path,
    versions: int | None,
    layout: Layout,
    *,
    total: Fraction | None = None,
    booklet: Booklet = USUAL_BOOKLET,
    large_copies: Sequence[str] = (),
    pdf: bool = True,
    progress: Progress = no_progress,
) -> Made:
    """Draw the versions, unless `root` has them, and write their pages. `large_copies` are versions' letters."""
    folders = Folders(root)
    if folders.manifest.exists() and Release.open(root).exam:
        raise StaffError(f"{root} is an exam with a roster. Give --roster again, or give --out a new folder.")
    if not folders.exam.exists() and not is_unused(root):
        raise StaffError(f"{root} already exists and is not an exam. Give --out a new or empty folder.")
    has_tex = pdf and find_engine() is not None
    with staged(root) as stage:
        if is_new := not folders.exam.exists():
            manifest = ExamFolder(assignment.digest, versions or USUAL_VERSIONS)
            sheets = scored(draw_versions(assignment, building.new_secret(), manifest.versions, progress), total)
            _freeze(assignment, sheets, manifest, stage)
        else:
            manifest = ExamFolder.reopen(assignment, folders)
            sheets = [folders.sheet(letter) for letter in ascii_uppercase[: manifest.versions]]
        check_unchanged(folders, sheets, versions, total)
        _check_letters(sheets, large_copies)
        pages = ExamPages(assignment, sheets, layout, stage, booklet)
        pages.write()
        lengths, purposes = pages.typeset() if has_tex else set(), pages.purposes()
        if large_copies and not layout.large_print:
            large = ExamPages(assignment, sheets, replace(layout, large_print=True), stage, booklet, large_copies)
            large.write()
            purposes |= large.purposes()
            if has_tex:
                large.typeset()
        if is_new:  # the versions are in place before anything that could be handed out
            stage.private.rename(folders.private)
        warnings = [*shortcomings(sheets), *too_few_points(sheets[0]), *pages.warnings()]
        warnings += _publish(pages.folder, folders, manifest)
    if len(lengths) > 1:
        warnings.append(
            "The versions differ in length. An exam.tex of your own must fill `page_count` pages as ours does."
        )
    if pdf and not has_tex:
        warnings.append(_NO_TEX)
    suffix = ".pdf" if has_tex else ".html"
    places = [(root / f"{name}{suffix}", purpose) for name, purpose in purposes.items()]
    return Made(len(sheets), is_new, min(lengths) if len(lengths) == 1 else 0, places, list(dict.fromkeys(warnings)))


def _check_letters(sheets: Sequence[Sheet], large_copies: Sequence[str]) -> None:
    letters = [sheet.variant for sheet in sheets]
    for letter in large_copies:
        if letter not in letters:
            raise StaffError(f"--large-copy: there is no version {letter}. The versions are: {', '.join(letters)}.")


def _freeze(assignment: Assignment, sheets: Sequence[Sheet], manifest: ExamFolder, stage: Folders) -> None:
    for sheet in sheets:
        stage.freeze(sheet)
    (stage.private / "assignment.toml").write_bytes(assignment.text.encode("utf-8"))
    archive_bank(stage.private)
    manifest.save(stage)


def _publish(pages: Path, folders: Folders, manifest: ExamFolder) -> list[str]:
    """Replace each page that nobody has edited. A PDF goes with its LaTeX file. Returns warnings."""
    warnings = []
    for made in sorted(path for path in pages.glob("*/*") if path.suffix in FORMATS):
        name = made.relative_to(pages).as_posix()
        target, new = folders.root / name, _hash(made)
        old = _hash(target) if target.exists() else None
        if old not in (None, new, manifest.written.get(name)):
            warnings.append(f"{target} has been edited, so it was left as it is. Delete it to have it written again.")
            continue
        target.parent.mkdir(exist_ok=True)
        if made.suffix == ".tex" and made.with_suffix(".pdf").exists():
            made.with_suffix(".pdf").replace(target.with_suffix(".pdf"))
        elif made.suffix == ".tex" and old != new:
            target.with_suffix(".pdf").unlink(missing_ok=True)
        made.replace(target)
        manifest.written[name] = new
    manifest.save(folders)
    return warnings


def _hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
