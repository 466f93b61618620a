"""A course of any size, made cheaply: one typed assignment that is handed in, and one on paper that is scanned."""

from __future__ import annotations

import base64
import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from measuring import expect
from simulated import attempt, write_roster
from term import VARIANTS, seat_the_rest

from autograder.course.building import build_course
from autograder.course.course import open_course
from autograder.course.issued import IssuedAssignment
from autograder.course.people.students import enrol, plan_enrolment
from autograder.release.manifest import Release
from autograder.release.paper.copies import Field, open_copy, printed_codes
from autograder.release.records.history import Change, Edit
from autograder.release.records.scans import Reading, Scan, ScanStore
from autograder.release.records.store import now
from autograder.release.roster import read_roster
from autograder.release.use_cases.handing_in import answer_file
from autograder.solver.dice import Dice

TYPED, PAPER = "typed", "paper"
_RULES = 'due = "2099-01-05 23:59"\nattempts = 3\n'
_PROBLEM = '[[problems]]\nuse = "perceptron-trace"\n'
_FILES = {
    "course.toml": f"""\
title = "Scale"
timezone = "America/New_York"
free_late_days = 3
groups = [{{ name = "All", weight = 100, assignments = ["{TYPED}.toml", "{PAPER}.toml"] }}]
""",
    f"{TYPED}.toml": f'title = "Typed"\n{_RULES}{_PROBLEM}[[problems]]\nuse = "explain.toml"\n',
    f"{PAPER}.toml": f'title = "Paper"\nanswers = "paper"\n{_PROBLEM}',
    "explain.toml": """\
family = "custom"
title = "Explain"
statement = "A perceptron is trained on data that no line separates."
[[data.parts]]
id = "why"
kind = "manual"
prompt = "Why does it never stop?"
answer = "Some point is always misclassified."
""",
}


def kept_class(cache: Path, students: int) -> Path:
    """The folder that holds the `course` and its `submissions`, which are not yet graded. It outlives the run."""
    folder = cache / f"copied-{students}-{hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:8]}"
    if not (folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        _make(folder, students)
        (folder / "complete").touch()
    return folder


def _make(folder: Path, students: int) -> None:
    root = folder / "course"
    root.mkdir(parents=True)
    for name, text in _FILES.items():
        (root / name).write_text(text, encoding="utf-8")
    write_roster(root / "roster.csv", VARIANTS)
    with open_course(root) as course:
        faults = build_course(course, "Sample").faults
        expect(not faults, str(faults))
        with course.changing():
            roster = read_roster([write_roster(root / "roster.csv", students)])
            enrol(course.database, plan_enrolment(course.people, roster))
        for assignment in course.assignments.values():
            seat_the_rest(course, assignment)
            _link_pages(assignment.records.release)
        first_answers = _write_answers(course.assignments[TYPED].records.release, folder / "submissions")
        _add_scans(course.assignments[PAPER])
        _log(course.assignments[TYPED], _marks_and_extensions(course.assignments[TYPED], first_answers))
        _log(course.assignments[PAPER], _typed_marks(course.assignments[PAPER]))


def _link_pages(release: Release) -> None:
    for seat, drawn in zip(release.seats[VARIANTS:], cycle(release.seats[:VARIANTS])):
        for folder_of in (release.folders.handout, release.folders.solution):
            shutil.copytree(folder_of(drawn), folder_of(seat), copy_function=os.link)


def _write_answers(release: Release, folder: Path) -> list[tuple[str, str]]:
    """No two students explain in the same words. Gives each one's first part and their answer to it."""
    folder.mkdir()
    first_answers = []
    sheets = [release.folders.sheet(seat.variant) for seat in release.seats[:VARIANTS]]
    ways = [[attempt(sheet.problems[0], Dice(way)) for way in range(40)] for sheet in sheets]
    for seat, sheet, own_ways in zip(release.seats, cycle(sheets), cycle(ways)):
        answers = {f"1.{part}": text for part, text in Dice(seat.student.id).choice(own_ways).items()}
        answers["2.why"] = f"Some point is always on the wrong side, says {seat.student.name}."
        raw = answer_file(seat, replace(sheet, variant=seat.variant), answers)
        (folder / f"{seat.folder}.txt").write_bytes(raw)
        first_answers.append((part := f"1.{sheet.problems[0].parts[0].id}", answers.get(part, "")))
    return first_answers


def _marks_and_extensions(assignment: IssuedAssignment, first_answers: list[tuple[str, str]]) -> Iterator[Edit]:
    """A mark by hand for each student who answered the first part, and an extension for one in twenty."""
    for number, (seat, (part, typed)) in enumerate(zip(assignment.records.release.seats, first_answers, strict=True)):
        student = seat.student.id
        if typed:
            yield Edit("override", f"Give a mark to {student}", {student: {part: ["1/2", "", seat.variant, typed]}})
        if number % 20 == 19:
            yield Edit("extend", f"Give {student} 1 more attempt", {student: {"until": None, "attempts": 1}})


def _typed_marks(assignment: IssuedAssignment) -> Iterator[Edit]:
    for seat in assignment.records.release.seats[::2]:
        yield Edit("type", f"Mark {seat.student.id}", {seat.student.id: {"1": ["1", "", "10"]}})


def _log(assignment: IssuedAssignment, edits: Iterable[Edit]) -> None:
    """Each edit is an entry of its own, as the staff site makes them, so the log grows with the class."""
    records = assignment.records
    with records.writing():
        for number, edit in enumerate(edits, len(records.history().changes) + 1):
            records.store.add_change(Change(number, now(), "Sample", "Scale", edit))


def _add_scans(assignment: IssuedAssignment) -> None:
    """Every page of everyone's copy, with no picture, and with readings that wait to be confirmed."""
    records = assignment.records
    release, store = records.release, ScanStore(records.store.database)
    printed = {
        copy.student: copy for code in printed_codes(release.folders) if (copy := open_copy(release.folders, code))
    }
    drawn = [printed[seat.student.id] for seat in release.seats[:VARIANTS]]
    with records.writing():
        for number, (seat, model) in enumerate(zip(release.seats, cycle(drawn))):
            code = base64.b32encode(hashlib.sha256(seat.folder.encode()).digest()).decode()[:10]
            copy = replace(model, code=code, student=seat.student.id, variant=seat.variant)
            copy = replace(copy, fields=tuple(_like_no_other(field, number) for field in copy.fields))
            copy.save(release.folders)
            for page in range(1, copy.pages + 1):
                readings = {field.label: Reading("written", "1") for field in copy.fields_on(page)}
                digest = hashlib.sha256(f"{code}{page}".encode()).hexdigest()
                store.add_scan(Scan(digest, "stack.pdf", page, code, page, inked=list(readings)), readings, b"")


def _like_no_other(field: Field, number: int) -> Field:
    """Drawn variants differ in where their boxes are. Equal fields would share memory, and flatter the figures."""
    spots = tuple(spot._replace(top=spot.top + number / 1e6) for spot in field.spots)
    return replace(field, spots=spots, printed=f"{field.printed}{number}")
