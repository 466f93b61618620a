"""The `scan` command, which takes in a copier's PDFs and photos."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options, output
from autograder.core.errors import StaffError
from autograder.core.formula.text import abridged, counted

if TYPE_CHECKING:
    from autograder.release.records import Records
    from autograder.release.use_cases.scanning import TakenIn

_SUFFIXES = (".pdf", ".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".heic")  # the last, to be refused with advice
_MOST_NAMED = 3


@click.command()
@options.release
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path), metavar="FILE...")
@options.as_json
@options.jobs
def scan(release: Path, files: tuple[Path, ...], as_json: bool, jobs: int) -> None:
    """Take in scans and photos of sheets that were written on.

    A FILE is a PDF, a picture, or a folder of them. The pages can be in any order and any way up. All are kept, and
    scanning them again changes nothing. Marks appear once the answers are confirmed, on the staff site.

    \b
    Example:
      autograder scan ml101/releases/midterm stack1.pdf stack2.pdf photos
    """
    from autograder.release.records import records_at
    from autograder.release.records.history import current_user
    from autograder.release.scans.reading.files import ScanFile
    from autograder.release.use_cases.scanning import take_in
    from autograder.release.workers import Workers

    found, pages = [ScanFile(path, str(path)) for given in files for path in _files_in(given)], []
    with records_at(release) as records:
        with output.progress_bars() as progress, Workers(jobs, progress) as workers:
            for page in take_in(records, found, current_user(), workers):
                pages.append(page)
                if as_json:
                    output.print_json(page.to_json())
        if not as_json:
            print_outcome(records, pages, len(found))
            _print_next(records)


def _files_in(given: Path) -> list[Path]:
    """The file itself, or the scans in a folder and those within it."""
    if not given.is_dir():
        return [given]
    inside = (path for path in sorted(given.rglob("*")) if path.is_file())
    shown = [path for path in inside if not any(part.startswith(".") for part in path.relative_to(given).parts)]
    scans = [path for path in shown if path.suffix.lower() in _SUFFIXES]
    if not scans:
        raise StaffError(f"{given} has no PDF, JPEG, PNG or TIFF file.")
    if others := [str(path) for path in shown if path.suffix.lower() not in _SUFFIXES]:
        output.warn([f"Passed over what is not named as a PDF or a picture: {abridged(others, _MOST_NAMED)}."])
    return scans


def print_outcome(records: Records, pages: Sequence[TakenIn], files: int) -> None:
    from autograder.release.scans.reading.recogniser import reads_handwriting

    counts = Counter(page.status if page.is_new else "known" for page in pages)
    scripts = {page.scan.copy for page in pages if page.status == "placed"}
    words = {
        "placed": f"placed, in {counted(len(scripts), 'script')}",
        "repeated": "scanned before, and kept beside the first scan",
        "unknown": "kept, but not placed",
        "known": "already taken in, so nothing changed",
    }
    click.echo(f"Read {counted(len(pages), 'page')} from {counted(files, 'file')}.")
    for status, said in words.items():
        if counts[status]:
            click.echo(f"  {counts[status]} {said}")
    if counts["placed"] or counts["repeated"]:
        click.echo(
            "Bubbles and handwriting were read. Nothing loses a mark until a person has confirmed it."
            if reads_handwriting()
            else "Bubbles were read, but not handwriting, so a person types each written answer from its picture.\n"
            'To have it read in later scans, run this in the clone of autograder: pip install ".[handwriting]"'
        )
    output.section("Waiting for a person", list(_waiting(records)))


def _waiting(records: Records) -> Iterator[str]:
    from autograder.release.records.scans import Scan
    from autograder.release.scans.sorting.naming import Names
    from autograder.release.scans.sorting.queues import Queues
    from autograder.release.scans.sorting.stack import Stack

    stack = Stack(records)
    queues, names = Queues(records.release, stack), Names(records.release, stack)
    for queue in queues.waiting:
        which = [
            f"{each.file} page {each.file_page}"
            if isinstance(each, Scan)
            else names.script(each[0] if isinstance(each, list) else each)
            for each in queue.items
        ]
        yield f"{queue.title} ({queue.count}). {queue.why}"
        yield f"    {abridged(which, _MOST_NAMED)}"
    unmarked = (each for each in records.grades_of(queues.without_pages) if each.status in ("missing", "pending"))
    if absent := [names.student(each.seat.student.id) for each in unmarked]:
        yield f"No pages ({counted(len(absent), 'student')}). Absent, or not scanned yet."
        yield f"    {abridged(absent, _MOST_NAMED)}"


def _print_next(records: Records) -> None:
    from urllib.parse import quote

    from autograder.release.records.location import course_around

    root, steps = records.release.folders.root.resolve(), []
    course = course_around(records.release.folders)
    folder = course.root if course else root.with_name(f"{root.name}-course")
    folder, shown = (
        each.relative_to(Path.cwd()) if each.is_relative_to(Path.cwd()) else each for each in (folder, root)
    )
    if not course:
        steps.append((output.command_line("course", "adopt", folder, shown), "moves the release into a new course"))
    steps.append((output.command_line("serve", folder), "the site; the first time, its link makes your account"))
    steps.append((f"http://127.0.0.1:8000/teach/assignments/{quote(root.name, safe='')}/paper", "while that runs"))
    output.heading("Next, sort out what waits and confirm the answers")
    output.print_places(steps)
