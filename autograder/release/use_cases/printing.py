"""Print a class: each student's own sheet, and on paper some copies with no name. Printing again gives the same."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from autograder.core.errors import StaffError
from autograder.release.build.documents import worksheet
from autograder.release.build.handing_out import chosen_seats
from autograder.release.manifest import Release, Seat
from autograder.release.paper.copies import Copy, open_copy, printed_codes
from autograder.release.paper.printing import PrintFile
from autograder.release.paper.stamping import measure
from autograder.release.records import open_records
from autograder.release.style import Style
from autograder.release.workers import Progress, no_progress
from autograder.render.pages import Addressee
from autograder.render.pdf import typeset

PRINT_FILE = "print.pdf"
USUAL_SPARES, MOST_SPARES = 3, 1000
_SERIALS_A_SECTION = 10_000  # sections that are printed apart must not share a copy


@dataclass(frozen=True)
class PrintRequest:
    students: Sequence[str] = ()  # with neither these nor sections, the whole class
    sections: Sequence[str] = ()
    spares: int | None = None  # by default a few, unless only named students are printed
    first_copy: int | None = None  # print only spares, numbered from here
    duplex: bool = True


@dataclass(frozen=True)
class Printed:
    pages: int
    named: int  # how many sheets have a student's name
    serials: tuple[int, ...]  # of the others


def print_class(
    release: Release,
    pdf: BinaryIO,
    request: PrintRequest = PrintRequest(),
    *,
    changing: Callable[[], AbstractContextManager[object]] = nullcontext,
    progress: Progress = no_progress,
) -> Printed:
    """Write the PDF. Its new copies are saved in the release, inside `changing`, before it is whole and can be used."""
    seats, serials = _planned(release, request)
    file, total, new = PrintFile(release, pdf, duplex=request.duplex), len(seats) + len(serials), []
    for done, seat in enumerate(seats, 1):
        file.add_named(seat)
        progress("Joining", done, total)
    for done, (copy, stamped) in enumerate(_unnamed_copies(release, serials), len(seats) + 1):
        file.add_unnamed(copy, stamped)
        if not release.folders.copy(copy.code).exists():
            new.append(copy)
        progress("Joining", done, total)
    if new:
        with changing():
            for copy in new:
                copy.save(release.folders)
    file.finish()
    return Printed(file.pages, len(seats), tuple(serials))


def next_serial(release: Release) -> int:
    """Where to number more spares from: after those so far, and clear of the class's copies, printed yet or not."""
    serials = (open_copy(release.folders, code).serial for code in printed_codes(release.folders))
    return 1 + max([_SERIALS_A_SECTION // 2, *(serial for serial in serials if serial < _SERIALS_A_SECTION)])


def _planned(release: Release, request: PrintRequest) -> tuple[list[Seat], list[int]]:
    """Whose own sheets to print, and the serials of the copies with no name."""
    spares = USUAL_SPARES if request.spares is None else request.spares
    if not 0 <= spares <= MOST_SPARES:
        raise StaffError(f"The number of spares should be from 0 to {MOST_SPARES:,}.")
    if not release.unnamed:
        if request.spares or request.first_copy:
            raise StaffError("Spare copies are for sheets that are answered on paper, and these answers are typed.")
        return chosen_seats(release, request.students, request.sections), []
    if request.first_copy is not None:
        if request.students or request.sections or not spares or request.first_copy < 1:
            raise StaffError(
                "A first copy's number is for printing spares alone. Give 1 or more, and no student or section."
            )
        return [], list(range(request.first_copy, request.first_copy + spares))
    seats, asked_for = (
        chosen_seats(release, request.students, request.sections),
        set(map(release.find, request.students)),
    )
    sharing = {seat for seat in seats if release.takes_any_copy(seat) and seat not in asked_for}
    named = [seat for seat in seats if seat not in sharing]
    if not request.sections:
        count = len(sharing) + (0 if request.students and request.spares is None else spares)
        return named, list(range(1, count + 1))
    wanted, serials = set(map(str.casefold, request.sections)), list[int]()
    for number, section in enumerate(dict.fromkeys(seat.student.section.casefold() for seat in release.seats), 1):
        if section in wanted:
            count = spares + sum(seat.student.section.casefold() == section for seat in sharing)
            serials += (number * _SERIALS_A_SECTION + each for each in range(1, count + 1))
    return named, serials


def _unnamed_copies(release: Release, serials: Sequence[int]) -> Iterator[tuple[Copy, bytes]]:
    """Each copy with its PDF. The variants go in turn, so neighbours have different ones."""
    if not serials:
        return
    variants = {serial: release.unnamed[(serial - 1) % len(release.unnamed)] for serial in serials}
    sheets = {code: release.folders.sheet(code) for code in dict.fromkeys(variants.values())}
    with open_records(release) as records:
        due = records.history().due_text("")
    with TemporaryDirectory() as folder:
        paths = {code: Path(folder, f"{code}.tex") for code in sheets}
        for code, sheet in sheets.items():
            dated = sheet if due is None else replace(sheet, due=due)
            paths[code].write_bytes(worksheet(Style.of(release), ".tex", dated, Addressee()).encode("utf-8"))
        typeset([("A copy with no name", path) for path in paths.values()])
        masters = {code: measure(path.with_suffix(".pdf").read_bytes(), sheets[code]) for code, path in paths.items()}
    for serial, code in variants.items():
        yield masters[code].stamp(release.folders, serial=serial)
