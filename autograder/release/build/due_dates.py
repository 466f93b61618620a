"""Remake students' pages when their due date, or the size of their print, changes after issue."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.core.rules.policy import read_policy
from autograder.release.build.documents import stamp_worksheets, worksheet
from autograder.release.manifest import Folders, Release, Seat
from autograder.release.policy import issued_settings
from autograder.release.records import Records
from autograder.release.style import Style, addressee_of, renderer_for
from autograder.release.workers import Workers
from autograder.render.pdf import find_engine, typeset


def due_for_new_sheets(release: Release, written: str) -> str:
    """The due date to freeze in more sheets. Editing the assignment's file does not move one that is enforced."""
    is_enforced = release.seats and read_policy(issued_settings(release.folders)).due
    return release.folders.sheet(release.variants[0]).due if is_enforced else written


def reprint_due_dates(records: Records, seats: Iterable[Seat], workers: Workers | None = None) -> list[str]:
    """Make these students' worksheets and solutions again, where they show another due date. Returns warnings.

    Pages whose due date has never been changed are left as they were issued.
    """
    history = records.history()
    return reprint_pages(records, [seat for seat in seats if history.has_moved_due(seat.student.id)], workers)


def reprint_pages(records: Records, seats: Iterable[Seat], workers: Workers | None = None) -> list[str]:
    """Make these students' worksheets and solutions again, unless they would be the same. Returns warnings."""
    folders, history = records.release.folders, records.history()
    moved = [(seat, history.due_text(seat.student.id)) for seat in seats]
    if not moved:
        return []
    with TemporaryDirectory(prefix=".reprint-", dir=folders.private) as folder:
        stage = Folders(Path(folder))
        job = partial(_stage_pages, folders, stage, Style.of(records.release))
        written = [pages for pages in (workers or Workers()).map("Writing pages", job, moved) if pages]
        pages = [page for each in written for page in each]
        typeset_before = [
            page for page in pages if page.suffix == ".tex" and (folders.root / page).with_suffix(".pdf").exists()
        ]
        has_tex = find_engine() is not None
        if has_tex:
            typeset([(str(page), stage.root / page) for page in typeset_before])
            stamp_worksheets(records.release, stage, [seat for seat, _ in moved], kept_in=folders)
        # The worksheets' LaTeX goes last: until it is in place, running again finds these pages out of date.
        for pdf in (page.with_suffix(".pdf") for page in typeset_before):
            if has_tex:
                (stage.root / pdf).replace(folders.root / pdf)
            else:
                (folders.root / pdf).unlink()
        for page in pages:
            (stage.root / page).replace(folders.root / page)
    if typeset_before and not has_tex:
        return ["The outdated PDFs were removed. To make them again, install TeX and run the build again."]
    return []


def _stage_pages(folders: Folders, stage: Folders, style: Style, moved: tuple[Seat, str | None]) -> list[Path]:
    """Write one student's pages in `stage`, unless the release's are the same. Returns their paths within either."""
    seat, due = moved
    sheet, addressee, renderer = folders.sheet(seat.variant), addressee_of(seat), renderer_for(style.for_seat(seat))
    sheet = sheet if due is None else replace(sheet, due=due)
    handout, solution = (place(seat).relative_to(folders.root) for place in (folders.handout, folders.solution))
    if not all((folders.root / each).is_dir() for each in (handout, solution)):
        return []  # `build` restores them
    texts = {
        handout / f"worksheet{suffix}": worksheet(style.for_seat(seat), suffix, sheet, addressee)
        for suffix in (".html", ".tex")
    }
    issued = {folders.root / page: text.encode("utf-8") for page, text in texts.items()}
    if all(path.exists() and path.read_bytes() == content for path, content in issued.items()):
        return []
    solved = {solution / "solution.html": renderer.html(sheet, addressee, solution=True)}
    solved[solution / "solution.tex"] = renderer.latex(sheet, addressee, solution=True)
    for page, text in (solved | texts).items():
        (stage.root / page).parent.mkdir(parents=True, exist_ok=True)
        (stage.root / page).write_bytes(text.encode("utf-8"))
    return [*solved, *texts]
