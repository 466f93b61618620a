"""A small course whose keys can be worked out in the head."""

import shutil
from contextlib import ExitStack
from datetime import datetime, timedelta, timezone

from autograder.course.building import build_course
from autograder.course.course import open_course
from autograder.release.samples.starter import sample_roster
from tests.commands import json_lines, run_command
from tests.release.homework import snapshot

COURSE = """\
# A comment that every edit must keep.
title = "Sample Course"
roster = "roster.csv"
timezone = "America/New_York"

[[groups]]
name = "Homework"
weight = 60
drop_lowest = 1
assignments = ["hw1.toml", "hw2.toml", "hw3.toml"]

[[groups]]
name = "Exam"
weight = 40
assignments = ["exam.toml"]
"""
# Five parts of 2 points each, whose keys are 1 to 5 times the length.
PROBLEM = """
[[problems]]
family = "custom"
points = 10
[problems.data]
statement = "A length is {length}."
""" + "".join(
    f'[[problems.data.parts]]\nid = "times{n}"\nprompt = "{n} times it."\nanswer = "{n} * {{length}}"\n'
    for n in range(1, 6)
)
ESSAY = """
[[problems]]
family = "custom"
points = 4
[problems.data]
statement = "Explain."
parts = [{ id = "proof", prompt = "Why?", kind = "manual" }]
"""
LENGTHS = {"hw1": 7, "hw2": 11, "hw3": 13, "exam": 17}
FIRST, SECOND, THIRD = (f"student{number:02}@example.edu" for number in (1, 2, 3))


def in_days(days):
    """A time so many days from now, to the minute. It is in the past for a negative number."""
    return (datetime.now(timezone.utc) + timedelta(days=days)).replace(second=0, microsecond=0)


def answers(name, right=5):
    """Answers by label, of which the first so many are right and the rest are blank or wrong."""
    return {f"1{'abcde'[n]}": str((n + 1) * LENGTHS[name]) for n in range(right)} or {"1a": "1000"}


class Term:
    """The files of a course with three students. Change them, then `build`; `course` is then the open course."""

    def __init__(self, root, url=None):
        self.root, self.url, self._opened, self._course = root, url, ExitStack(), None
        self.write("course.toml", COURSE)
        self.write("roster.csv", sample_roster(3))
        for name in LENGTHS:
            self.set_assignment(name)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def set_course(self, top="", end=""):
        """Write course.toml with more settings at its top, and more tables at its end."""
        self.write("course.toml", f"{top}\n{COURSE}\n{end}")

    def set_assignment(self, name, settings="", *, due=None, essay=False):
        """`due` is in days from now. With `essay` there is a part 2a, worth 4 points, to mark by hand."""
        dated = "" if due is None else f"due = {in_days(due).isoformat()}\n"
        problems = PROBLEM.format(length=LENGTHS[name]) + ESSAY * essay
        self.write(f"{name}.toml", f'title = "Sample {name}"\n{dated}{settings}\n{problems}')

    @property
    def course(self):
        self._course = self._course or self._opened.enter_context(open_course(self.root, self.url))
        self._course.refresh()
        return self._course

    def close(self):
        self._opened.close()

    def build(self):
        built = build_course(self.course, "a test", pdf=False)
        assert built.faults == {}
        return built

    def seat(self, name, student):
        return self.course.assignments[name].seat_of(self.course.people.find(student))

    def hand_in(self, name, student, right=5, *, days=0, more=None):
        """Hand in as the service would, `days` from now. `more` has other answers by label."""
        work = answers(name, right) | (more or {})
        return self.course.assignments[name].hand_in(self.seat(name, student), work, "The form", in_days(days))

    def editor(self, name):
        return self.course.assignments[name].editor("a test", "a reason")

    def run(self, *words, succeeds=True):
        return run_command(*words, succeeds=succeeds)

    def grades(self, *options):
        rows = json_lines(self.run("course", "grades", self.root, "--json", *options))
        return {row["student"]: row for row in rows}


class CopiedTerm(Term):
    """For tests of pages. Its first build is a copy, if a term with the very same files has been built before."""

    _built = {}  # noqa: RUF012

    def __init__(self, root, copies):
        super().__init__(root)
        self._copies = copies

    def build(self):
        if (self.root / "private").exists():
            return super().build()
        files = frozenset(snapshot(self.root).items())
        if files in self._built:
            shutil.copytree(self._built[files][0], self.root, dirs_exist_ok=True)
        else:
            built = super().build()
            self._built[files] = shutil.copytree(self.root, self._copies / str(len(self._built))), built
        return self._built[files][1]
