"""A course with one quiz on paper, and the stack that its sample class hands back."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from pypdf import PdfReader

from autograder.core.errors import StaffError
from autograder.release.manifest import Release, Seat
from autograder.release.paper.copies import ID_BOX, Spot
from autograder.release.paper.stamping import copy_in
from autograder.release.records import Records
from autograder.release.records.scans import How
from autograder.release.samples.filling import filled_in
from autograder.release.samples.pen import Pen
from autograder.release.samples.sample_class import CAST, Character, make_demo_folder
from autograder.release.samples.scanner import Capture, captured
from autograder.release.samples.starter import sample_roster
from autograder.release.scans.sorting.stack import Stack
from autograder.release.use_cases.confirming import confirm
from autograder.render.pdf import find_engine

QUIZ = "quiz"
_COURSE = f"""\
title = "Introduction to Machine Learning"
roster = "roster.csv"

[[groups]]
name = "Quizzes"
weight = 100
assignments = ["{QUIZ}.toml"]
"""
_ASSIGNMENT = """\
title = "Quiz 2: Splits and Steps"
answers = "paper"
in_class = true

[[problems]]
use = "split-table"
points = 5
ask = ["entropy", "gain.*", "best"]

[[problems]]
use = "gradient-step"
points = 5
ask = ["loss.0", "gradient.1", "theta.1", "loss.1"]
"""
_DOTS = 200
_MARKER = "Sample Assistant"


class Writer(NamedTuple):
    """A simulated student, and what becomes of their script."""

    character: Character
    story: str
    is_confirmed: bool = False  # by a simulated assistant, so that there is a marked script to see


_RIGHT, _CAREFUL, _MISTAKEN, _SLIPPED, *_, _ABSENT = CAST
RETURNED = Writer(_SLIPPED, "slipped once, and carried it through", is_confirmed=True)
_WROTE_ID = Writer(_CAREFUL, "wrote an id on a named sheet")
_FED_TWICE = Writer(_MISTAKEN, "has a page that went through the copier twice")
_CROSSED_OUT = Writer(_CAREFUL, "crossed an answer out, and used an extra sheet")
WRITERS = (
    RETURNED,
    Writer(_RIGHT, "got everything right", is_confirmed=True),
    _CROSSED_OUT,
    _FED_TWICE,
    _WROTE_ID,
    Writer(_ABSENT, "was absent, so their sheet is blank"),
)


def write_paper_course(root: Path) -> None:
    if not find_engine():
        raise StaffError("Sheets that can be scanned need pdflatex. Install TeX Live, MacTeX or MiKTeX, and try again.")
    make_demo_folder(root)
    files = {"course.toml": _COURSE, f"{QUIZ}.toml": _ASSIGNMENT, "roster.csv": sample_roster(len(WRITERS))}
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")


def cast_of(release: Release) -> dict[Seat, Writer]:
    return dict(zip(release.seats, WRITERS, strict=True))


def write_stack(release: Release, path: Path) -> None:
    """Fill in everyone's sheet, and save the pages as a copier would: shuffled, a little askew, some upside down."""
    dice = random.Random(0)
    pages = [page for seat, writer in cast_of(release).items() for page in _pages(release, seat, writer, dice)]
    dice.shuffle(pages)
    fed = [
        captured(page, Capture(_DOTS, dice.choice((0, 0, 2)), skew=dice.uniform(-2, 2), blur=0.4, noise=3), dice)
        for page in pages
    ]
    fed[0].save(path, save_all=True, append_images=fed[1:], resolution=_DOTS)


def confirm_some(records: Records) -> None:
    """Confirm what some students wrote, as an assistant would. The rest is left for whoever tries the demo."""
    cast = {seat.student.id: (seat, writer) for seat, writer in cast_of(records.release).items()}
    for script in Stack(records).in_use:
        seat, writer = cast[script.copy.student]
        answers = _answers(records.release, seat, writer)
        for part, scan in script.answered() if writer.is_confirmed else ():
            how: How = "typed" if answers.get(part.label) else "blank"
            confirm(records, scan.number, part.label, how, answers.get(part.label, ""), _MARKER, seen=0)


def _answers(release: Release, seat: Seat, writer: Writer) -> dict[str, str]:
    sheet = release.folders.sheet(seat.variant)
    by_id = writer.character.answers(sheet)
    return {step.label: by_id[name] for name, step in sheet.parts() if name in by_id}


def _pages(release: Release, seat: Seat, writer: Writer, dice: random.Random) -> Iterator[Image.Image]:
    pdf, answers = release.folders.handout(seat) / "worksheet.pdf", _answers(release, seat, writer)
    copy, sheet = copy_in(PdfReader(pdf), release.folders), release.folders.sheet(seat.variant)
    answers |= {ID_BOX: seat.student.id.partition("@")[0]} if writer is _WROTE_ID else {}
    pages = filled_in(pdf, copy, sheet, answers, dice, first_tries={"1a": "0.5"} if writer is _CROSSED_OUT else {})
    yield from pages
    if writer is _FED_TWICE:
        yield pages[-1]
    if writer is _CROSSED_OUT:
        extra = Image.new("L", pages[0].size, 255)
        pen = Pen(extra, extra.width / copy.size[0], dice)
        for line, text in enumerate((seat.student.name, f"2a {answers['2a']}")):
            pen.write(text, Spot(30, 30 + 16 * line, 120, 12))
        yield extra
