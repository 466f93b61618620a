"""`build`, `grade` and `report` beside version 0.1.0, which is taken from git and run with today's libraries."""

from __future__ import annotations

import compileall
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from classes import Setting, build_command
from measuring import Cost, Line, expect, faster, measure, typical

from autograder.release.samples.sample_class import ASSIGNMENT

COMMIT = "141ce8b"
_REPOSITORY = Path(__file__).resolve().parents[1]
_AIMS = {"`build --no-pdf`": 2, "`grade`, with feedback pages": 2, "`report`": 3}
_COMMAND = "from autograder.cli import main; main()"
_ANSWER = "import sys, pathlib, simulated; simulated.write_submissions(*map(pathlib.Path, sys.argv[1:]), 1)"


class _Version:
    """One source tree, with a class of its own: each version marks the sheets that it issued."""

    def __init__(self, tree: Path, folder: Path, students: int) -> None:
        self._settings = {"PYTHONPATH": f"{tree}:{tree / 'benchmarks'}"}
        self._folder, self._students = folder, students

    def _python(self, *arguments: object) -> Cost:
        return measure(sys.executable, "-P", "-c", *arguments, settings=self._settings)

    def build(self) -> Cost:
        _, *build = build_command(self._folder, ASSIGNMENT, self._students)
        cost = self._python(_COMMAND, *build, "--no-pdf", "--jobs", 1)
        self._python(_ANSWER, self._folder / "release", self._folder / "submissions")
        return cost

    def grade(self) -> Cost:
        graded = self._folder / "graded"
        shutil.rmtree(graded, ignore_errors=True)
        shutil.copytree(
            self._folder / "release/private", graded / "private", ignore=shutil.ignore_patterns("solutions")
        )
        cost = self._python(_COMMAND, "grade", graded, self._folder / "submissions", "--jobs", 1)
        expect(len(list((graded / "feedback").rglob("*.html"))) == self._students, "`grade` left students out.")
        return cost

    def report(self) -> Cost:
        return self._python(_COMMAND, "report", self._folder / "graded")


def first_version(setting: Setting) -> Iterator[Line]:
    tree = setting.scratch / COMMIT
    archive = tree.with_suffix(".tar")
    if subprocess.run(["git", "-C", _REPOSITORY, "archive", "-o", archive, COMMIT], check=False).returncode:
        yield Line("", "", f"version 0.1.0: not measured, since git has no commit {COMMIT} here", "")
        return
    shutil.unpack_archive(archive, tree)
    compileall.compile_dir(tree / "autograder", quiet=1)
    versions = [
        _Version(source, setting.scratch / name, setting.students)
        for name, source in (("today", _REPOSITORY), ("first", tree))
    ]
    repeats = min(setting.repeats, 3)
    runs = ((_Version.build, 1), (_Version.grade, repeats), (_Version.report, repeats))
    for (work, aim), (run, times) in zip(_AIMS.items(), runs, strict=True):
        turns = [[run(version) for version in versions] for _ in range(times)]
        ours, theirs = (typical(costs).cpu_seconds for costs in zip(*turns, strict=True))
        yield faster(f"{work}, {setting.students:,} students, in processor time", ours, "version 0.1.0", theirs, aim)
