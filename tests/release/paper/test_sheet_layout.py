"""The printed sheet: every part has a place that can be scanned, and the key can be written there."""

import io
import random
import re
import zipfile
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
from pypdf import PdfReader

from autograder.bank import load_assignment
from autograder.bank.assignment import assignment_of, ready_assignments
from autograder.core.errors import StaffError
from autograder.core.kinds import KINDS, kind_of
from autograder.core.marking.key import sheet_key
from autograder.core.marking.marker import mark_sheet
from autograder.release.build.documents import worksheet
from autograder.release.paper.stamping import layout_of
from autograder.release.style import Style
from autograder.render.pages import Addressee, Layout
from autograder.render.pdf import typeset
from tests.programs import require
from tests.release.paper.quiz import QUIZ

STUDENT = Addressee("Sample Student 01", "student01@example.edu")
# What no ready assignment asks: prose, sketches on a given plot, and an SVM with many optimal multipliers.
RARE = (
    QUIZ
    + """
[[problems]]
family = "svm-solve"
ask = ["support", "alpha"]
data = { x = [[0, 0], [0, 1], [2, 0], [2, 1]], y = [-1, -1, 1, 1] }
[[problems]]
use = "knn-cv"
ask = ["sketch.boundary"]
[[problems]]
use = "knn-regress"
ask = ["sketch.curve.*"]
conventions = { weights = "distance" }
data = { x = [1, 3, 4, 8], y = [2, 5, 3, 1], query = [5], k = [2, 3] }
"""
)


def laid_out(folder, sheets, style):
    """Each sheet with its layout and its PDF. They are typeset together."""
    require("pdflatex")
    paths = [folder / f"{number}.tex" for number in range(len(sheets))]
    for path, sheet in zip(paths, sheets, strict=True):
        path.write_text(worksheet(style, ".tex", sheet, STUDENT), encoding="utf-8")
    typeset([(path.name, path) for path in paths])
    pdfs = (path.with_suffix(".pdf").read_bytes() for path in paths)
    return [(sheet, layout_of(PdfReader(io.BytesIO(pdf)), sheet), pdf) for sheet, pdf in zip(sheets, pdfs, strict=True)]


@pytest.fixture(scope="module")
def sheets():
    assignments = {name: load_assignment(name) for name in ready_assignments()}
    assignments["rare"] = assignment_of(RARE, "rare", Path("rare.toml"))
    return {name: each.issue("secret", STUDENT.id, "K7B2QX", set()) for name, each in assignments.items()}


@pytest.fixture(scope="module")
def printed(sheets, tmp_path_factory):
    usual, large = Style(None, Layout(scanned=True), 0), Style(None, Layout("a4", True, True), 0, room=0.7)
    crowded = [sheets[name] for name in ("homework-03", "homework-09")]
    return laid_out(tmp_path_factory.mktemp("usual"), [*sheets.values()], usual) + laid_out(
        tmp_path_factory.mktemp("large"), crowded, large
    )


def test_every_part_has_room_inside_the_margins_and_apart_from_the_others(printed):
    for sheet, copy, _ in printed:
        assert [field.label for field in copy.fields] == ["id", *(step.label for _, step in sheet.parts())]
        width, height = copy.size
        for page in range(1, copy.pages + 1):
            spots = [(field, spot) for field in copy.fields_on(page) for spot in field.spots]
            for field, spot in spots:
                where = sheet.title, copy.size, field.label
                # The codes and the white round them end 21.4 mm from the sides.
                assert 21.5 < spot.left < spot.left + spot.width < width - 21.5, where
                assert 15 < spot.top < spot.top + spot.height < height - 20, where
                least = (4, 4) if field.way in ("one", "several") else (8, 9.9)
                assert spot.width >= least[0] and spot.height >= least[1], where
                assert spot.width >= 12 or not field.alphabet.startswith("0"), where
            for (field, a), (other, b) in combinations(spots, 2):
                across = max(a.left - b.left - b.width, b.left - a.left - a.width)
                down = max(a.top - b.top - b.height, b.top - a.top - a.height)
                least = 1.5 if field is other and field.way in ("one", "several") else 3.5
                assert max(across, down) >= least, (sheet.title, copy.size, field.label, other.label)


def by_pen(field, key):
    """The key as it is read back from the field, having been put there as a student would."""
    if field.way == "boxes":
        entries = [key] if len(field.spots) == 1 and field.pattern == "{}" else re.findall(r"[^][(), ]+", key)
        assert len(entries) == len(field.spots) and set("".join(entries)) <= set(field.alphabet or key), key
        return field.pattern.format(*entries)
    if field.way == "several":
        chosen = [spot.option for spot in field.spots if spot.option in key[1:-1].split(", ")]
        return ", ".join(chosen or [field.spots[-1].option])
    rows = key.split(", ") if field.spots[0].row else [key]
    return ", ".join(
        spot.option for spot in field.spots if spot.option == (f"{spot.row}-{rows[spot.row - 1]}" if spot.row else key)
    )


def test_the_key_earns_full_marks_through_the_fields_of_every_kind(printed):
    kinds = set()
    for sheet, copy, _ in printed:
        answers, steps = sheet_key(sheet), dict(sheet.parts())
        for name, step in steps.items():
            kinds.add(step.kind)
            if (field := copy.field(step.label)).way == "by-hand":
                assert kind_of(step).handwritten(step).by_hand
            else:
                answers[name] = by_pen(field, answers[name])
        wrong = [part for part in mark_sheet(sheet, answers).parts if part.status != "correct"]
        assert [(part.label, part.typed) for part in wrong if not kind_of(steps[part.id]).by_hand] == [], sheet.title
    assert kinds == set(KINDS)


def test_recorded_places_are_where_the_frames_and_plots_are_printed(printed):
    scale, checked = 4, set()  # pixels to a millimetre
    rare = next(each for each in printed if each[0].title == "Sample Quiz")
    for sheet, copy, pdf in (rare, *random.Random(0).sample(printed[:-3], 2), printed[-2]):
        plots = {step.label for _, step in sheet.parts() if {"plot", "on_plot"} & step.spec.keys()}
        for number, page in enumerate(pypdfium2.PdfDocument(pdf), 1):
            dark = np.asarray(page.render(scale * 25.4 / 72, grayscale=True).to_pil().convert("L")) < 200
            assert number == 1 or STUDENT.name in page.get_textpage().get_text_range()
            for field, spot in ((each, spot) for each in copy.fields_on(number) for spot in each.spots):
                left, top = round(spot.left * scale), round(spot.top * scale)
                right, bottom = round((spot.left + spot.width) * scale), round((spot.top + spot.height) * scale)
                checked.add("plot" if field.label in plots else field.way)
                if field.label in plots:  # a plot's frame is two long upright lines
                    assert (dark[top:bottom, left:right].sum(axis=0) > 25 * scale).sum() >= 2, field.label
                    continue
                x, y = (left + right) // 2, (top + bottom) // 2
                edges = [dark[y, at - 2 : at + 2] for at in (left, right)]
                edges += [dark[at - 2 : at + 2, x] for at in (top, bottom)]
                assert all(edge.any() for edge in edges), field.label
                inset = 4 if field.way in ("boxes", "by-hand") else (right - left) // 3  # a bubble is round
                assert not dark[top + inset : bottom - inset, left + inset : right - inset].any(), field.label
    assert checked == {"boxes", "one", "several", "by-hand", "plot"}


def test_the_web_page_says_that_only_the_pdf_is_scanned(sheets):
    page = worksheet(Style(None, Layout(scanned=True), 0), ".html", sheets["rare"], STUDENT)
    assert "Only the PDF can be scanned" in page and "answers.txt" not in page


@pytest.mark.parametrize(("in_class", "said"), [(True, "Not your sheet?"), (False, "Leave empty if your name")])
def test_only_a_sheet_that_is_handed_out_in_class_expects_another_student(records, in_class, said):
    release = replace(records.release, in_class=in_class)
    page = worksheet(Style.of(release), ".tex", records.sheet(release.seats[0].variant), STUDENT)
    assert [each for each in ("Not your sheet?", "Leave empty if your name") if each in page] == [said]


def test_templates_from_before_paper_are_refused_by_name(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[2] / "fixtures" / "templates-0.1.0.zip") as old:
        old.extractall(tmp_path)
    quiz = assignment_of(QUIZ, "quiz", Path("quiz.toml")).common_sheet(1)
    with pytest.raises(StaffError, match=r"Part 1a has no answer box that can be scanned.*remove your worksheet\.tex"):
        laid_out(tmp_path, [quiz], Style(tmp_path / "templates", Layout(scanned=True), 1))
