"""Take in scans and photos. Every page is kept; nothing is marked until its answers are confirmed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, Literal, NamedTuple

from autograder.core.errors import StaffError
from autograder.release.paper.copies import open_copy
from autograder.release.records import Records
from autograder.release.records.scans import Scan, ScanStore
from autograder.release.scans.reading.examining import Examined, examine
from autograder.release.scans.reading.files import ScanFile, count_pages
from autograder.release.scans.reading.twins import same_writing
from autograder.release.scans.sorting.stack import Stack
from autograder.release.use_cases.confirming import settle_all
from autograder.release.workers import Workers

_MOST_COMPARED = 3  # of one page's scans; a sheet that was photocopied for a class has hundreds


class TakenIn(NamedTuple):
    scan: Scan  # with the file that it came in this time
    status: Literal["placed", "repeated", "unknown"]
    student: str  # whose name is printed on it, or whose a person has said it is
    is_new: bool

    def to_json(self) -> dict[str, Any]:
        scan, is_known = self.scan, self.status != "unknown"
        where = {"student": self.student or None, "sheet_page": scan.page if is_known else None}
        return {"file": scan.file, "page": scan.file_page, "status": self.status, **where, "reason": scan.fault}


def take_in(records: Records, files: Sequence[ScanFile], who: str, workers: Workers) -> Iterator[TakenIn]:
    """Store each page as it is read. One that is on record is not stored again, so a run that stops can be repeated.

    A file that is no scan, or is over a limit, refuses them all before any work is done.
    """
    release = records.release
    if not release.on_paper:
        raise StaffError(
            f'{release.title} was not printed for scanning. Build it with answers = "paper" at the top of its '
            "file, or with `autograder exam --roster`."
        )
    pages = [(file, page) for file in files for page in range(1, count_pages(file) + 1)]
    stack = Stack(records)
    held: dict[tuple[str, int], list[Scan]] = defaultdict(list)
    for each in (each for script in stack.scripts.values() for each in script.pages if not each.fault):
        held[each.copy, each.page].append(each)
    for examined in workers.map("Reading pages", partial(examine, release.folders), pages):
        earlier = [] if examined.scan.fault else held[examined.scan.copy, examined.scan.page]
        signed = examined.scan._replace(by=who, twin=_twin(records, examined, earlier))
        stored, is_new = keep(records, examined._replace(scan=signed))
        scan = stored._replace(file=examined.scan.file, file_page=examined.scan.file_page)
        if scan.fault:
            yield TakenIn(scan, "unknown", "", is_new)
            continue
        script = stack.script_of(scan) or stack.scripts.get(scan.copy)
        student = (script and script.named) or open_copy(release.folders, scan.copy).student
        yield TakenIn(scan, "placed" if is_new and not earlier else "repeated", student, is_new)
        earlier += [stored] if is_new else []
    settle_all(records, who)


def _twin(records: Records, examined: Examined, earlier: Sequence[Scan]) -> int:
    """The first scan of this very page, if it was scanned before and its writing looks the same."""
    store, scan = ScanStore(records.store.database), examined.scan
    if any(each.sha256 == scan.sha256 for each in earlier):
        return 0  # it will not be stored
    for other in [each for each in earlier if not each.twin][:_MOST_COMPARED]:
        fields = open_copy(records.release.folders, scan.copy).fields_on(scan.page)
        if same_writing(store.image(other.number), examined.image, fields):
            return other.number
    return 0


def keep(records: Records, examined: Examined) -> tuple[Scan, bool]:
    """Store a page, unless the same sender's same picture is on record. Gives the stored scan, and if it is new."""
    store = ScanStore(records.store.database)
    with records.writing():
        known = store.scans(sha256=examined.scan.sha256, sender=examined.scan.sender)
        return (known[0], False) if known else (store.add_scan(*examined), True)
