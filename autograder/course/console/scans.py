"""Where an assignment on paper stands, and taking in the scans that staff upload for it."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from autograder.core.formula.text import counted
from autograder.course.course import Course
from autograder.course.issued import IssuedAssignment
from autograder.course.jobs import Finished
from autograder.release.paper.copies import release_tag
from autograder.release.records import Records
from autograder.release.records.scans import ScanStore
from autograder.release.scans.answers.written import ClassAnswers
from autograder.release.scans.reading.files import ScanFile, UnusableScan, count_pages
from autograder.release.scans.sorting.stack import Stack
from autograder.release.use_cases.scanning import take_in
from autograder.release.workers import Progress, Workers

_MOST_LISTED = 5


class Intake(NamedTuple):
    """One file that was taken in, or refused."""

    at: datetime
    file: str
    who: str
    pages: int = 0  # that were new
    refusal: str = ""


def take_in_uploads(records: Records, files: Sequence[ScanFile], who: str, progress: Progress) -> Finished:
    """Take in every file that can be used. The others are put on record with their causes, and need not hold it up."""
    usable, refusals = [], []
    for done, file in enumerate(files):
        progress("Opening files", done, len(files))
        try:
            count_pages(file)
            usable.append(file)
        except UnusableScan as error:
            refusals.append(str(error))
            with records.writing():
                ScanStore(records.store.database).add_decision(who, "refused", {"file": file.name, "why": str(error)})
    pages = take_in(records, usable, who, Workers(1, progress))
    counts = Counter(page.status if page.is_new else "known" for page in pages)
    words = {"placed": "placed", "repeated": "repeated", "unknown": "not placed", "known": "already here"}
    outcomes = ", ".join(f"{counts[status]:,} {said}" for status, said in words.items() if counts[status])
    summary = f"Read {counted(counts.total(), 'page')} from {counted(len(usable), 'file')}: {outcomes}."
    if refusals[_MOST_LISTED:]:
        refusals[_MOST_LISTED:] = [f"In all, {len(refusals)} files could not be used. Each is listed under Files."]
    return Finished(summary if usable else "", refusals)


def intakes(records: Records, stack: Stack) -> list[Intake]:
    """The files that brought new pages, and those that were refused, newest first."""
    times, found = ScanStore(records.store.database).times(), list[Intake]()
    latest: dict[tuple[str, str], tuple[int, int]] = {}  # a file's place in `found`, and its last page
    for scan in (each for each in stack.scans.values() if not each.origin):
        place, page = latest.get((scan.file, scan.by), (0, None))
        if page is None or scan.file_page <= page:  # a copier may give every file the same name
            place = len(found)
            found.append(Intake(times[scan.number], scan.file, scan.by))
        found[place] = found[place]._replace(pages=found[place].pages + 1)
        latest[scan.file, scan.by] = place, scan.file_page
    refused = (each for each in stack.decisions if each.action == "refused")
    unused = [Intake(each.at, each.details["file"], each.who, refusal=each.details["why"]) for each in refused]
    return sorted(unused + found, key=lambda each: each.at)[::-1]


def left_to_confirm(records: Records) -> Counter[str]:
    """How many answers each script has that are not yet confirmed, by its key."""
    return Counter(each.script.key for each in ClassAnswers(records).every() if each.waits)


def assignments_by_tag(course: Course) -> dict[str, IssuedAssignment]:
    """The course's assignments on paper, by what their corner codes call them."""
    releases = ((each, each.records.release) for each in course.assignments.values())
    return {release_tag(release.folders): each for each, release in releases if release.on_paper}
