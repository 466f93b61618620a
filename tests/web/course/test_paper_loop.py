"""Paper from start to finish: print, write with real digits, scan badly, confirm in a browser, and see the marks."""

import io
import json
import random

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from autograder.course.building import build_course
from autograder.release.build import building
from autograder.release.paper.stamping import copy_in
from autograder.release.samples.filling import entries_of, filled_in
from autograder.release.samples.sample_class import CAST
from autograder.release.samples.scanner import photographed, scanned
from autograder.release.samples.starter import sample_roster
from autograder.release.scans.sorting.stack import Stack
from tests.programs import require
from tests.release.paper.digits import real_hand
from tests.release.paper.quiz import COURSE
from tests.web.course.site import words

PAPER = "/teach/assignments/quiz/paper"
QUIZ = """
title = "Sample Quiz"
answers = "paper"
in_class = true
problems = [
  { use = "split-table", points = 4, ask = ["entropy", "info.*", "best"] },
  { use = "gradient-step", points = 6, ask = ["loss.0", "gradient.1", "theta.1"] },
]
"""
_, CAREFUL, MISTAKEN, SLIPPED, *_ = CAST
# Each student's way of working, the parts that they leave blank, those that they strike out, and their first tries.
CLASS = (
    (CAREFUL, (), (), {"1a": "0.25"}),
    (SLIPPED, ("2c",), (), {}),
    (MISTAKEN, (), ("2a",), {}),
    (CAREFUL, ("1a", "2b"), ("1b",), {}),
)


def test_scripts_get_the_marks_that_the_same_answers_get_when_typed(term, serve, tab, tmp_path, monkeypatch):
    require("pdflatex")
    monkeypatch.setattr(building, "new_secret", lambda: "fixed")
    for name, text in {"course.toml": COURSE, "quiz.toml": QUIZ, "roster.csv": sample_roster(len(CLASS))}.items():
        term.write(name, text)
    build_course(term.course, "a test").raise_faults()
    site, records, dice = serve(term), term.course.assignments["quiz"].records, random.Random(1)
    release, instructor = records.release, site.staff()

    printed = tmp_path / "print.pdf"
    term.run("print", release.folders.root, "--single-sided", "-o", printed)
    pages, meant, crossed_out, first = [], {}, {}, 1
    for seat, (character, blank, struck, first_tries) in zip(release.seats, CLASS, strict=True):
        sheet, student = release.folders.sheet(seat.variant), seat.student.id
        copy = copy_in(PdfReader(release.folders.handout(seat) / "worksheet.pdf"), release.folders)
        labels = {name: step.label for name, step in sheet.parts()}
        written = {labels[name]: text for name, text in character.answers(sheet).items() if labels[name] not in blank}
        how = {"struck": struck, "first_tries": first_tries, "hand": real_hand, "first_page": first}
        pages += filled_in(printed, copy, sheet, written, dice, **how)
        meant[student] = {label: text for label, text in written.items() if label not in struck}
        crossed_out[student], first = struck, first + copy.pages

    dice.shuffle(pages)
    photo, (top, *fed) = photographed(pages.pop(), dice), [scanned(page, dice) for page in pages]
    top.save(stack := io.BytesIO(), "PDF", save_all=True, append_images=fed)
    photo.save(jpeg := io.BytesIO(), "JPEG")
    files = [("files", ("stack.pdf", stack.getvalue())), ("files", ("photo.jpg", jpeg.getvalue()))]
    instructor.submit(f"{PAPER}/upload", files=files)
    scripts = Stack(records)
    assert (len(scripts.scans), scripts.waiting) == (first - 1, [])
    assert {each.student: each.holds for each in scripts.scripts.values()} == {student: [] for student in meant}

    # The person accepts a reading that says what the paper does, and otherwise types what is there.
    page, accepted = tab(site, f"{PAPER}/confirm", site.staff("assistant")), 0
    page.get_by_role("button", name="Start confirming").click()
    place, answers = "", sum(len(each.copy.parts) for each in scripts.in_use)
    for _ in range(answers):
        card = page.locator(f'[data-seen]:not([data-place="{place}"])')
        number, label = (place := card.get_attribute("data-place")).split("/")
        script = scripts.script_of(scripts.scans[int(number)])
        field, text = script.copy.field(label), meant[script.student].get(label, "")
        if not text:
            page.keyboard.press("Alt+x" if label in crossed_out[script.student] else "Alt+b")
            continue
        if field.way == "boxes":
            entries, boxes = entries_of(field, text), card.locator("input[name=entry]").all()
            accepted += [box.input_value() for box in boxes] == entries
            for box, entry in zip(boxes, entries, strict=True):
                if box.input_value() != entry:
                    box.fill(entry)
        else:
            expect(card.locator("input:checked")).to_have_value(text)
        page.keyboard.press("Enter")
    expect(page.get_by_text("Everything is saved.")).to_be_visible()
    assert accepted > answers / 4  # the recogniser did real work

    for student, typed in meant.items():
        lines = [f"student: {student}", *(f"{label}: {text}" for label, text in typed.items())]
        term.write(f"typed/{student}.txt", "\n".join(lines))
    marked = term.run("grade", release.folders.root, term.root / "typed", "--dry-run", "--json").stdout.splitlines()
    when_typed = {each["student"]: each for each in map(json.loads, marked)}
    on_paper = {each.seat.student.id: each.result.to_json() for each in records.grades()}
    assert verdicts(on_paper) == verdicts(when_typed)
    assert {"correct", "follow_through", "incorrect", "blank"} <= {each[2] for each in verdicts(on_paper)}
    totals = {student: row["total"] for student, row in term.grades().items()}
    assert totals == pytest.approx({student: 10 * each["score"] for student, each in when_typed.items()}, abs=0.005)

    slipped = site.sheet("quiz", release.seats[1].student.id)
    assert "Follows from" not in words(site.client.get(slipped))
    term.editor("quiz").settings({"show_marks": "now"})
    assert "Follows from" in words(site.client.get(slipped, follow_redirects=True))


def verdicts(results):
    return sorted(
        (student, part["label"], part["status"], part["score"], part["feedback"])
        for student, result in results.items()
        for part in result["parts"]
    )
