"""An exam on disk: versions that are drawn once, and their pages in each layout that is asked for."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from string import ascii_uppercase

from autograder.bank import Assignment
from autograder.bank.archive import archive_bank, as_issued
from autograder.core.errors import StaffError
from autograder.core.problem.model import Sheet
from autograder.files.paths import write_atomically
from autograder.release.build import building
from autograder.release.manifest import Folders
from autograder.release.paper.exam_pages import FORMATS, USUAL_BOOKLET, Booklet, ExamPages
from autograder.release.paper.scoring import scored, too_few_points
from autograder.release.paper.versions import draw_versions, shortcomings
from autograder.release.staging import is_unused, staged
from autograder.release.workers import Progress, no_progress
from autograder.render.pages import Layout
from autograder.render.pdf import find_engine
from autograder.render.points import points_text

USUAL_VERSIONS = 4
_MANIFEST = "exam.json"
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


@dataclass
class _Manifest:
    digest: str
    versions: int
    written: dict[str, str] = field(default_factory=dict)  # each page's hash, to tell if somebody has edited it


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
    if not (folders.private / _MANIFEST).exists() and not is_unused(root):
        raise StaffError(f"{root} already exists and is not an exam. Give --out a new or empty folder.")
    has_tex = pdf and find_engine() is not None
    with staged(root) as stage:
        if is_new := not (folders.private / _MANIFEST).exists():
            manifest = _Manifest(assignment.digest, versions or USUAL_VERSIONS)
            sheets = scored(draw_versions(assignment, building.new_secret(), manifest.versions, progress), total)
            _freeze(assignment, sheets, manifest, stage)
        else:
            manifest = _reopen(assignment, folders, versions)
            sheets = [folders.sheet(letter) for letter in ascii_uppercase[: manifest.versions]]
        _check_request(sheets, total, large_copies, root)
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


def _check_request(sheets: Sequence[Sheet], total: Fraction | None, large_copies: Sequence[str], root: Path) -> None:
    if total not in (None, sheets[0].points):
        raise StaffError(
            f"{root} was made with a total of {points_text(sheets[0].points)} points. "
            "Give --out a new folder for another total."
        )
    letters = [sheet.variant for sheet in sheets]
    for letter in large_copies:
        if letter not in letters:
            raise StaffError(f"--large-copy: there is no version {letter}. The versions are: {', '.join(letters)}.")


def _save_manifest(manifest: _Manifest, folders: Folders) -> None:
    write_atomically(folders.private / _MANIFEST, json.dumps(asdict(manifest), indent=1).encode("ascii"))


def _freeze(assignment: Assignment, sheets: Sequence[Sheet], manifest: _Manifest, stage: Folders) -> None:
    for sheet in sheets:
        stage.freeze(sheet)
    (stage.private / "assignment.toml").write_bytes(assignment.text.encode("utf-8"))
    archive_bank(stage.private)
    _save_manifest(manifest, stage)


def _reopen(assignment: Assignment, folders: Folders, versions: int | None) -> _Manifest:
    path = folders.private / _MANIFEST
    try:
        manifest = _Manifest(**json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise StaffError(f"{path} is damaged. Restore it from a copy, or give --out a new folder.") from error
    if not as_issued(assignment, manifest.digest, folders.private):
        raise StaffError(
            f"The assignment, or a file that it uses, has changed since {folders.root} was made, and a key is never "
            "replaced, since its exam may be in print. Give --out a new folder, or undo the change: "
            f"{folders.private / 'assignment.toml'} is the assignment as it was."
        )
    if versions not in (None, manifest.versions):
        raise StaffError(
            f"{folders.root} was made with --versions {manifest.versions}. Give --out a new folder for another number."
        )
    return manifest


def _publish(pages: Path, folders: Folders, manifest: _Manifest) -> list[str]:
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
    _save_manifest(manifest, folders)
    return warnings


def _hash(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
