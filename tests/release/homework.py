"""A small assignment and class in a scratch folder."""

import csv
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import autograder
from autograder.release.samples.starter import sample_roster

ASSIGNMENT = """\
title = "Homework 1"
[[problems]]
use = "gradient-step"
points = 6
[[problems]]
use = "svm-alphas"
points = 4
"""
FIRST, SECOND, THIRD = (f"student{number:02}@example.edu" for number in (1, 2, 3))


@dataclass
class Homework:
    folder: Path
    size: int = 3

    def __post_init__(self):
        self.assignment = self.write("assignment.toml", ASSIGNMENT)
        self.roster = self.write("roster.csv", sample_roster(self.size))
        self.release = self.folder / "release"

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def build(self, pdf=False, **options):
        return autograder.build(self.assignment, self.roster, self.release, pdf=pdf, **options)

    def grade(self, *paths, **options):
        return autograder.grade(self.release, paths, **options)

    def handout(self, student):
        return next(
            self.release / each["handout"] for each in autograder.students(self.release) if each["student"] == student
        )

    def key(self, student):
        return autograder.key(self.release, student)

    def first_problem_only(self, student):
        return "".join(line for line in self.key(student).splitlines(keepends=True) if not line.startswith("2"))

    def gradebook(self):
        with (self.release / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}


@cache
def _built(roster):
    folder = TemporaryDirectory()
    homework = Homework(Path(folder.name))
    homework.write("roster.csv", roster)
    homework.build()
    return folder


def built_homework(folder, roster=None):
    """The usual homework, as a copy of one that is built once for each roster."""
    homework = Homework(folder)
    shutil.copytree(_built(roster or sample_roster(homework.size)).name, folder, dirs_exist_ok=True)
    return homework


def snapshot(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
