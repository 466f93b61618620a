"""Whole commands, each timed as a process, in turn with its baseline."""

from __future__ import annotations

import json
import os
import shutil
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from classes import Setting
from measuring import AUTOGRADER, IMPORT_SYMPY, Cost, Line, expect, faster, measure, typical

_SYMPY = '`python -c "import sympy"`'


def _graded(release: Path, submissions: Path, students: int, *options: str) -> Cost:
    marks = release.with_name("marks.jsonl")
    cost = measure(AUTOGRADER, "grade", release, submissions, *options, output=marks)
    rows = (release / "grades.csv").read_text(encoding="utf-8-sig").splitlines()[1:]
    expect(len(rows) == students and not any(",missing," in row for row in rows), "`grade` left students out.")
    return cost


def grade(setting: Setting) -> Iterator[Line]:
    submissions, counted = setting.folder / "submissions", setting.scratch / "parsed.txt"
    marking, parsing = [], []
    for _ in range(min(setting.repeats, 3)):
        marking.append(_graded(setting.ungraded_copy(), submissions, setting.students, "--json"))
        parsing.append(
            measure(sys.executable, Path(__file__).with_name("parse_with_sympy.py"), submissions, output=counted)
        )
    ours, theirs = typical(marking), typical(parsing)
    beside = f"only parsing the {int(counted.read_bytes()):,} answers with sympy"
    yield faster(f"`grade --json`, {setting.students:,} students × 4 problems", ours.seconds, beside, theirs.seconds, 2)
    yield faster("… processor time, over all cores", ours.cpu_seconds, "the same", theirs.cpu_seconds)


def gradescope(setting: Setting) -> Iterator[Line]:
    root, seats = setting.scratch / "gradescope", setting.release.seats
    (root / "submission").mkdir(parents=True)
    measure(AUTOGRADER, "export", "gradescope", setting.ungraded_copy(), "-o", root / "bundle.zip")
    with zipfile.ZipFile(root / "bundle.zip") as bundle:
        bundle.extractall(root / "source")
    # The interpreter itself, since a version manager's python3 is a slow script.
    settings = {"AUTOGRADER_DIR": str(root), "PATH": f"{AUTOGRADER.parent}{os.pathsep}{os.defpath}"}
    measure("bash", root / "source" / "setup.sh", settings=settings)
    runs, imports = [], []
    for turn in range(setting.repeats):
        seat = seats[turn * len(seats) // setting.repeats]
        shutil.copy(setting.folder / "submissions" / f"{seat.folder}.txt", root / "submission" / "answers.txt")
        user = {"id": 1, "email": seat.student.email, "name": seat.student.name, "sid": ""}
        metadata = {"id": 1, "created_at": "2026-01-05T12:00:00.000000+00:00", "users": [user]}
        (root / "submission_metadata.json").write_text(json.dumps({**metadata, "previous_submissions": []}), "ascii")
        runs.append(measure("sh", root / "source" / "run_autograder", settings=settings))
        imports.append(measure(*IMPORT_SYMPY))
        results = json.loads((root / "results" / "results.json").read_bytes())
        expect(results["score"] > 0 or len(results.get("tests", ())) > 1, f"Gradescope marked nothing: {results}")
    ours, theirs = typical(runs), typical(imports)
    yield faster(f"one cold Gradescope run, in a release of {len(seats):,}", ours.seconds, _SYMPY, theirs.seconds, 3)
    yield faster("… processor time", ours.cpu_seconds, "the same", theirs.cpu_seconds)
    beside = f"the same: {theirs.megabytes:.0f} MB"
    yield Line("… its peak memory", f"{ours.megabytes:.0f} MB", beside, "", "under 50 MB", ours.megabytes < 50)


def start_up(setting: Setting) -> Iterator[Line]:
    release = setting.release
    key = (AUTOGRADER, "key", release.folders.root, release.seats[-1].student.id)
    commands = ((AUTOGRADER, "--help"), key, IMPORT_SYMPY)
    turns = [[measure(*command) for command in commands] for _ in range(setting.repeats)]
    helped, keyed, imported = (typical(costs).seconds for costs in zip(*turns, strict=True))
    yield faster("`autograder --help`", helped, _SYMPY, imported, 2)
    yield faster(f"`autograder key`, in a release of {setting.students:,}", keyed, _SYMPY, imported, 2)
