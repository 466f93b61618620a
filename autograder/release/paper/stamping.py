"""Make a typeset sheet into a copy that can be scanned: record where its boxes are, and put codes in its corners."""

import io
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import segno
from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, NameObject

from autograder.core.errors import StaffError
from autograder.core.kinds import kind_of
from autograder.core.kinds.picked.options import options_of
from autograder.core.problem.model import Sheet, Step
from autograder.release.manifest import Folders
from autograder.release.paper.copies import (
    CODE_MARGIN,
    CODE_SIZE,
    ID_BOX,
    MOST_PAGES,
    Copy,
    Field,
    Spot,
    Stamp,
    keyed_code,
    open_copy,
    release_tag,
)
from autograder.release.scans.reading.blanks import with_print

_POINTS_A_MILLIMETRE = 72 / 25.4
_QUIET = 2.4  # millimetres of white round a code, which a reader needs
_SPOT = re.compile(r"spot (\S+) (box|bubble|space|plot) ([0-9]+)")  # as templates/scanned.tex names one
_COPY_KEY = "/AutograderCopy"  # in a stamped PDF's metadata, which gives its copy's code
_MARGIN = 22  # millimetres from the page's side to its text
_HELVETICA = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica", "/Encoding": "/WinAnsiEncoding"}
_OWN_TEMPLATES = (
    "If you have templates of your own, remove your worksheet.tex, exam.tex, parts.tex and table.tex, or copy them "
    "again from the shipped ones."
)


class _Printed(NamedTuple):
    page: int
    role: str
    spot: Spot


class Master(NamedTuple):
    """A sheet that has been measured, from which any number of copies can be made."""

    layout: Copy  # nobody's, with no code
    fields: tuple[Field, ...]  # with the print near each, which a code does not depend on
    pages: PdfReader

    def stamp(self, folders: Folders, *, student: str = "", serial: int = 0) -> tuple[Copy, bytes]:
        copy, tag = replace(self.layout, student=student, serial=serial), release_tag(folders)
        copy = replace(copy, code=keyed_code(folders, asdict(copy), 10), fields=self.fields)
        writer = PdfWriter()
        writer.pdf_header = self.pages.pdf_header
        for number, page in enumerate(map(writer.add_page, self.pages.pages), 1):
            add_codes(page, copy, number, tag)
            if serial:
                _add_text(page, [(copy.size[1] - 7.5, 8, f"Copy {serial}")])
        writer.add_metadata({_COPY_KEY: copy.code})
        writer.write(written := io.BytesIO())
        return copy, written.getvalue()


def stamp(pdf: bytes, sheet: Sheet, folders: Folders, *, student: str = "", serial: int = 0) -> tuple[Copy, bytes]:
    """The copy, which must be saved before its PDF is given out, and that PDF."""
    return measure(pdf, sheet).stamp(folders, student=student, serial=serial)


def measure(pdf: bytes, sheet: Sheet) -> Master:
    reader = PdfReader(io.BytesIO(pdf))
    layout = layout_of(reader, sheet)
    return Master(layout, with_print(layout.fields, pdf), reader)


def layout_of(reader: PdfReader, sheet: Sheet) -> Copy:
    """Where a typeset sheet's boxes are. The annotations that say so are taken off its pages."""
    if len(reader.pages) >= MOST_PAGES:  # one number is kept for the back of the last sheet
        raise StaffError(f"{sheet.title} has {len(reader.pages)} pages, and at most {MOST_PAGES - 1} can be scanned.")
    printed: dict[str, dict[int, _Printed]] = defaultdict(dict)
    for number, page in enumerate(reader.pages, 1):
        _take_spots(page, number, printed)
    fields = [Field(ID_BOX, each.page, "boxes", (each.spot,)) for each in printed[ID_BOX].values()][:1]
    fields += [_field(step, printed[step.label]) for _, step in sheet.parts()]
    width, height = (round(float(side) / _POINTS_A_MILLIMETRE, 2) for side in reader.pages[0].mediabox.upper_right)
    copy = Copy("", "", 0, sheet.variant, (width, height), len(reader.pages), tuple(fields))
    _check_places(copy)
    return copy


def copy_in(pdf: PdfReader, folders: Folders) -> Copy:
    """The copy that a stamped PDF is. A PDF with no codes raises a KeyError."""
    details: Any = pdf.metadata or {}
    return open_copy(folders, str(details[_COPY_KEY]))


def add_back(page: PageObject, copy: Copy, tag: str, name: str = "") -> None:
    """Make a blank page the back of a copy's last sheet. It has codes, so that what is written there is kept."""
    add_codes(page, copy, copy.pages + 1, tag)
    is_printable = name == name.encode("cp1252", "replace").decode("cp1252")
    whose = f"Copy {copy.serial}" if copy.serial else name if name and is_printable else copy.student
    _add_text(
        page, [(13, 9, whose[:80]), (26, 11, "Room for working. Write your answers in the boxes on the other pages.")]
    )


def _add_text(page: PageObject, lines: Sequence[tuple[float, int, str]]) -> None:
    """Write lines at the left margin. Each has its distance from the top in millimetres, and its size in points."""
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in _HELVETICA.items()})
    resources = page.setdefault(NameObject("/Resources"), DictionaryObject()).get_object()
    resources.setdefault(NameObject("/Font"), DictionaryObject()).get_object()[NameObject("/Stamped")] = font
    drawing = ["q .3 g"]
    for down, size, text in lines:
        x, y = _MARGIN * _POINTS_A_MILLIMETRE, float(page.mediabox.top) - down * _POINTS_A_MILLIMETRE
        drawing.append(f"BT /Stamped {size} Tf {x:.2f} {y:.2f} Td <{text.encode('cp1252', 'replace').hex()}> Tj ET")
    _draw_over(page, drawing)


def add_codes(page: PageObject, copy: Copy, number: int, tag: str) -> None:
    """Draw a page's four corner codes over what it has."""
    drawing = [f"q {_POINTS_A_MILLIMETRE:.5f} 0 0 -{_POINTS_A_MILLIMETRE:.5f} 0 {float(page.mediabox.top):.3f} cm"]
    for corner in range(4):
        left, top = copy.corner(corner)
        # Any mask reads well, and choosing the best would take most of the time.
        modules = segno.make_qr(Stamp(tag, copy.code, number, corner).text, "M", 1, mask=2, boost_error=False).matrix
        side, clear = CODE_SIZE / len(modules), CODE_SIZE + 2 * _QUIET
        drawing.append(f"1 g {left - _QUIET:.2f} {top - _QUIET:.2f} {clear:.2f} {clear:.2f} re f 0 g")
        drawing.append(f"q {side:.5f} 0 0 {side:.5f} {left:.2f} {top:.2f} cm")
        for y, row in enumerate(modules):
            drawing += [f"{run.start()} {y} {len(run[0])} 1 re" for run in re.finditer(b"\x01+", row)]
        drawing.append("f Q")
    _draw_over(page, drawing)


def _draw_over(page: PageObject, drawing: Sequence[str]) -> None:
    """Add a drawing, which opens with `q`, on top of the page."""
    old, stream = page.get_contents(), DecodedStreamObject()
    stream.set_data(b"q\n%b\nQ\n%b\nQ\n" % (b"" if old is None else old.get_data(), "\n".join(drawing).encode("ascii")))
    page.replace_contents(stream.flate_encode())


def _take_spots(page: PageObject, number: int, printed: dict[str, dict[int, _Printed]]) -> None:
    """Move the annotations that mark boxes from the page into `printed`."""
    others = ArrayObject()
    annotation: Any
    for annotation in page.annotations or ():
        if found := _SPOT.fullmatch(annotation.get_object().get("/NM", "")):
            left, bottom, right, top = map(float, annotation.get_object()["/Rect"])
            sides = left, float(page.mediabox.top) - top, right - left, top - bottom
            x, y, width, height = (round(side / _POINTS_A_MILLIMETRE, 2) for side in sides)
            printed[found[1]][int(found[3])] = _Printed(number, found[2], Spot(x, y, width, height))
        else:
            others.append(annotation)
    page[NameObject("/Annots")] = others


def _field(step: Step, printed: Mapping[int, _Printed]) -> Field:
    kind, form = kind_of(step), kind_of(step).handwritten(step)
    places = {(each.page, each.role) for each in printed.values()}
    spots = tuple(printed[number].spot for number in sorted(printed))
    if len(places) == 1:
        ((page, role),) = places
        if role in ("space", "plot"):
            return Field(step.label, page, "by-hand", spots)
        if role == "bubble" and len(spots) == len(meanings := _meanings(step)):
            bubbles = (spot._replace(option=text, row=row) for spot, (row, text) in zip(spots, meanings, strict=True))
            return Field(step.label, page, "several" if kind.control(step).widget == "ticks" else "one", tuple(bubbles))
        if role == "box" and len(spots) == form.rows * form.columns:
            return Field(step.label, page, "boxes", spots, form.pattern, form.alphabet)
        if role == "box" and len(spots) == 1:
            return Field(step.label, page, "boxes", spots)
    raise StaffError(
        f"Part {step.label} has no answer box that can be scanned, or its boxes are not on one page. {_OWN_TEMPLATES}"
    )


def _check_places(copy: Copy) -> None:
    """Refuse a box that runs off its page or under a code, since part of an answer would be lost."""
    (width, height), corner = copy.size, CODE_MARGIN + CODE_SIZE + _QUIET
    for field in copy.fields:
        for spot in field.spots:
            across = min(spot.left, width - spot.left - spot.width)
            down = min(spot.top, height - spot.top - spot.height)
            if min(across, down) < CODE_MARGIN or max(across, down) < corner:
                raise StaffError(
                    f"The box of part {field.label} runs off page {field.page}, or under a corner code. Shorten the "
                    "part. If you have a preamble.tex of your own, give it margins of at least 22 mm at the sides."
                )


def _meanings(step: Step) -> list[tuple[int, str]]:
    """Each bubble's row, and what it adds to the answer. Where several may be filled, the last is "none of these"."""
    kind, options = kind_of(step), options_of(step)
    control = kind.control(step)
    if control.items:
        return [(row, kind.from_cells({row: each})) for row in range(1, len(control.items) + 1) for each in options]
    return [(0, each) for each in (*options, *["{}"] * (control.widget == "ticks"))]
