"""Typeset a class's worksheets, and check that an unchanged rebuild typesets nothing."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from classes import Setting, build_command
from measuring import Line, duration, expect, faster, measure

from autograder.release.samples.sample_class import ASSIGNMENT
from autograder.release.workers import all_cores
from autograder.render.pdf import find_engine, typeset

REBUILT_STUDENTS = 4
_NO_TEX = "not measured: pdflatex is not installed"


def _pdflatex(path: Path) -> None:
    command = ["pdflatex", "-no-shell-escape", "-interaction=batchmode", "-halt-on-error", path.name]
    subprocess.run(command, cwd=path.parent, capture_output=True, check=True)


def _copies(setting: Setting, name: str) -> list[Path]:
    (setting.scratch / name).mkdir()
    folders, seats = setting.release.folders, setting.release.seats[: setting.worksheets]
    return [
        Path(shutil.copy(folders.handout(seat) / "worksheet.tex", setting.scratch / name / f"worksheet{number}.tex"))
        for number, seat in enumerate(seats)
    ]


def typesetting(setting: Setting) -> Iterator[Line]:
    if not find_engine():
        yield Line("typesetting", "", "", _NO_TEX)
        return
    together, alone = _copies(setting, "together"), _copies(setting, "alone")
    start = time.perf_counter()
    typeset([(path.name, path) for path in together])
    middle = time.perf_counter()
    with ThreadPoolExecutor(all_cores()) as pool:
        list(pool.map(_pdflatex, alone))
    end = time.perf_counter()
    expect(all(path.with_suffix(".pdf").exists() for path in together + alone), "a PDF is missing.")
    beside = f"one pdflatex run a sheet, {all_cores()} at a time"
    yield faster(f"typesetting {len(together)} worksheets", middle - start, beside, end - middle, 5)


def rebuild(setting: Setting) -> Iterator[Line]:
    if not (engine := find_engine()):
        yield Line("an unchanged rebuild", "", "", _NO_TEX)
        return
    folder = setting.scratch / "rebuild"
    command, counter, log = build_command(folder, ASSIGNMENT, REBUILT_STUDENTS), folder / "pdflatex", folder / "runs"
    counter.write_text(f'#!/bin/sh\necho >> {shlex.quote(str(log))}\nexec {shlex.quote(engine)} "$@"\n', "utf-8")
    counter.chmod(0o700)

    def build() -> tuple[int, str]:
        log.write_bytes(b"")
        cost = measure(*command, settings={"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"})
        runs = len(log.read_bytes())
        return runs, f"{runs} pdflatex runs, {duration(cost.seconds)}"

    (first_runs, first), (runs, again) = build(), build()
    expect(first_runs, "the first build's pdflatex runs were not counted.")
    work = f"an unchanged rebuild, {REBUILT_STUDENTS} students"
    yield Line(work, again, f"the first build: {first}", "", "typesets nothing", runs == 0)
