"""A student hands in photos of their own sheet, and confirms the readings. Nothing here looks at a key or a mark."""

import io
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from PIL import Image

from autograder.core.errors import StudentError
from autograder.core.marking.on_paper import on_paper, scan_named
from autograder.release.manifest import Seat
from autograder.release.paper.copies import Copy, open_copy
from autograder.release.records import Records
from autograder.release.records.scans import Reading, Scan, ScanStore
from autograder.release.scans.attempt_pages import AttemptPages, arranged, pages_of
from autograder.release.scans.reading.examining import Examined, examine, jpeg_of
from autograder.release.scans.reading.files import ScanFile, UnusableScan, count_pages
from autograder.release.scans.reading.ink import darkness
from autograder.release.use_cases.handing_in import Closed, answer_file
from autograder.release.use_cases.portal import NotFound, Portal, Work

SOURCE = "Photos"
MOST_AT_ONCE = 20  # pages
MOST_EXTRAS = 10
_LEAST_KEPT, _KEPT_FOR_A_PAGE = 40, 6  # photos of one student: sending them uses no attempt
_RETAKE = "Lay the page flat in good light, and take it from straight above with all four corner codes in view."
_NOT_YOURS = "This is not a page of your own sheet for this assignment. Print the sheet that this page links to."
_FAULTS = {
    "blank": "This picture is blank. Photograph the side that has the questions.",
    "no-codes": f"The codes in the page's corners could not be found. {_RETAKE}",
    "damaged": f"A corner of the page is cut off, bent or blurred. {_RETAKE}",
    "several-pages": "This picture shows more than one page. Take one photo of each page.",
    "other-release": _NOT_YOURS,
}


class Sent(NamedTuple):
    """What became of one photo, or of one page of a PDF."""

    name: str
    page: int = 0  # of the sheet; 0 for an extra sheet
    refusal: str = ""


class Photos(NamedTuple):
    """A student's newest photo of each page of their sheet."""

    pages: AttemptPages
    copy: Copy | None  # of the newest; None until there is one

    @property
    def lacking(self) -> list[int]:
        """The pages that have answer boxes and no photo."""
        parts = self.copy.parts if self.copy else ()
        return sorted({part.page for part in parts if not self.pages.scan_of(part.label)})


def open_work(portal: Portal, seat: Seat) -> Work:
    """The student's work, if their sheet is one that they print and photograph."""
    work = portal.work(seat)
    if work.in_class or not portal.records.release.on_paper:
        raise NotFound("This assignment is not handed in as photos.")
    return work


def photos_of(records: Records, seat: Seat, among: Sequence[int] | None = None) -> Photos:
    """What the student has sent of their present sheet, or those of it with these numbers."""
    folders = records.release.folders
    own = [
        each
        for each in ScanStore(records.store.database).scans(sender=seat.student.id)
        if (among is None or each.number in among)
        and (each.fault or open_copy(folders, each.copy).variant == seat.variant)
    ]
    newest = next((each for each in reversed(own) if not each.fault), None)
    return Photos(arranged(folders, own), newest and open_copy(folders, newest.copy))


def add_photos(portal: Portal, seat: Seat, files: Sequence[ScanFile], *, are_extra: bool = False) -> list[Sent]:
    """Keep each usable page. One that is refused is not stored, and does not stop the others."""
    if closed := open_work(portal, seat).closed:
        raise Closed(closed)
    if not files:
        raise StudentError("Choose a photo or a PDF first.")
    records, sent, pages = portal.records, [], list[tuple[ScanFile, int, str]]()
    for file in files:
        try:
            count = count_pages(file)
        except UnusableScan as error:
            sent.append(Sent(file.name, refusal=str(error)))
        else:
            pages += [
                (file, page, f"{file.name}, page {page}" if count > 1 else file.name) for page in range(1, count + 1)
            ]
    if len(pages) > MOST_AT_ONCE:
        raise StudentError(f"These files have {len(pages):,} pages. Send at most {MOST_AT_ONCE} at a time.")
    for file, page, name in pages:
        examined = examine(records.release.folders, (file, page))
        refusal = _why_unusable(records, seat, examined.scan, are_extra) or _keep(records, seat, examined)
        sent.append(Sent(name, 0 if refusal else examined.scan.page, refusal))
    return sent


def _why_unusable(records: Records, seat: Seat, scan: Scan, is_extra: bool) -> str:
    if scan.copy:
        copy = open_copy(records.release.folders, scan.copy)
        if copy.student == seat.student.id and copy.variant in seat.replaced:
            return "This page is from a sheet that has been replaced. Print your new sheet, which has different data."
        if copy.student not in ("", seat.student.id) or copy.variant != seat.variant:
            return _NOT_YOURS
    if not scan.fault or (is_extra and scan.fault == "no-codes"):
        return ""
    return _FAULTS.get(scan.fault) or scan.note or _RETAKE


def _keep(records: Records, seat: Seat, examined: Examined) -> str:
    """Store a photo unless it is in use already. Gives why it was not, if there is no room."""
    store, student = ScanStore(records.store.database), seat.student.id
    scan, image = examined.scan._replace(sender=student, by=student), _without_shadows(records, examined)
    with records.writing():
        photos, kept = photos_of(records, seat), store.scans(sender=student)
        if any(each.sha256 == scan.sha256 for each in photos.pages.scans):
            return ""
        if scan.fault and len(photos.pages.extras) >= MOST_EXTRAS:
            return f"You have sent {MOST_EXTRAS} extra sheets, which is the limit."
        most = max(_LEAST_KEPT, _KEPT_FOR_A_PAGE * photos.copy.pages if photos.copy else 0)
        if len(kept) >= most:
            return f"You have sent {most} photos, which is the limit. Use those, or type your answers instead."
        store.add_scan(scan, examined.readings, image)
    return ""


def _without_shadows(records: Records, examined: Examined) -> bytes:
    """A photo with its paper made evenly white. One that may have a drawing is left alone, since shading would go."""
    scan, _, jpeg = examined
    if scan.fault or "by-hand" in (
        each.way for each in open_copy(records.release.folders, scan.copy).fields_on(scan.page)
    ):
        return jpeg
    shades = 255 * (1 - darkness(Image.open(io.BytesIO(jpeg)).convert("L")))
    return jpeg_of(Image.fromarray(shades.astype("uint8")))


def readings_of(records: Records, pages: AttemptPages) -> dict[str, Reading]:
    """What the reader made of each part that has a photo, by label."""
    stored = ScanStore(records.store.database).readings([each.number for each in pages.pages])
    return {field.label: stored[scan.number][field.label] for field, scan in pages.parts}


def first_answers(records: Records, work: Work, pages: AttemptPages) -> dict[str, str]:
    """What to offer for each part, by id: what they last handed in, unless a newer photo has been read."""
    last = next((each for each in reversed(work.attempts) if each.variant == work.sheet.variant), None)
    before, readings = pages_of(records, work.seat.student.id, last), readings_of(records, pages)
    answers = {}
    for name, step in work.sheet.parts():
        scan, given = pages.scan_of(step.label), last.matched.answers.get(name, "") if last else ""
        if scan and scan != before.scan_of(step.label):
            given = readings[step.label].text if readings[step.label].ink == "written" else ""
        answers[name] = "" if scan_named(given) else given
    return answers


def hand_in_photos(
    portal: Portal, seat: Seat, pages: AttemptPages, confirmed: Mapping[str, str], at: datetime, **told: Any
) -> dict[str, Any]:
    """Hand in the answers that the student confirmed, by id, with these pages. `told` is as in `Portal.hand_in`."""
    records, student, sheet = portal.records, seat.student.id, portal.sheet(seat.variant)
    if not pages.pages:
        raise StudentError("Send a photo of your sheet first.")
    by_hand = {field.label: on_paper(scan.number) for field, scan in pages.parts if field.way == "by-hand"}
    answers = {name: by_hand.get(step.label) or confirmed.get(name, "") for name, step in sheet.parts()}
    numbers = [each.number for each in pages.scans]
    # With this line the receipt covers the photos, and the same answers on other photos are no retry.
    raw = f"# photos: {numbers}\n".encode() + answer_file(seat, sheet, answers, told.pop("variant", None))
    receipt = portal.hand_in(seat, raw, SOURCE, at, **told)
    details = {"script": "", "student": student, "attempt": receipt["attempt"], "scans": numbers}
    store = ScanStore(records.store.database)
    with records.writing():  # if this fails there is no receipt, and the retry records it
        if all(each.details != details for each in store.decisions()):
            store.add_decision(student, "handed-in", details)
    return receipt
