"""The sizes of a run, and the class that its rows share."""

from __future__ import annotations

import hashlib
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from measuring import AUTOGRADER, measure
from simulated import write_roster, write_submissions

from autograder.release.manifest import Release
from autograder.release.samples.sample_class import ASSIGNMENT
from autograder.release.workers import all_cores


@dataclass(frozen=True)
class Setting:
    students: int
    worksheets: int
    pages: int
    repeats: int
    cache: Path  # outlives the run
    scratch: Path
    only: tuple[str, ...] = ()  # for `scale`: words from the names of the commands and pages to run

    @cached_property
    def folder(self) -> Path:
        """The demo's assignment, its `release`, and the simulated class's `submissions`."""
        folder = self.cache / f"{self.students}-{hashlib.sha256(ASSIGNMENT.encode()).hexdigest()[:8]}"
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            measure(*build_command(folder, ASSIGNMENT, self.students), "--no-pdf")
            write_submissions(folder / "release", folder / "submissions", all_cores())
            (folder / "complete").touch()
        return folder

    @cached_property
    def release(self) -> Release:
        return Release.open(self.folder / "release")

    def ungraded_copy(self) -> Path:
        """What `grade` reads of the release, so that each run marks and records everything afresh."""
        copy = self.scratch / "ungraded"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self.release.folders.private, copy / "private", ignore=shutil.ignore_patterns("solutions"))
        return copy


def build_command(folder: Path, assignment: str, students: int) -> tuple[object, ...]:
    """Write the inputs, and give the command that builds `folder`/release from them."""
    folder.mkdir(parents=True)
    (folder / "assignment.toml").write_text(assignment, encoding="utf-8")
    roster = write_roster(folder / "roster.csv", students)
    return AUTOGRADER, "build", folder / "assignment.toml", "--roster", roster, "--out", folder / "release"
