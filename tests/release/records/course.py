"""A class whose keys can be worked out in the head, and commands run on it."""

from datetime import datetime

from autograder.release.manifest import Release
from autograder.release.records import open_records
from autograder.release.use_cases.handing_in import Offer
from tests.commands import json_lines, run_command
from tests.release.homework import Homework

ASSIGNMENT = """\
title = "Homework 1"
due = 2026-03-06T17:00:00
timezone = "America/New_York"

[[problems]]
family = "custom"
points = 6
[problems.data]
statement = "A length is 7."
[[problems.data.parts]]
id = "third"
prompt = "A third of it."
answer = "7/3"
mistakes = [{ id = "halved", answer = "7/2", feedback = "That is a half." }]
[[problems.data.parts]]
id = "double"
prompt = "Twice that."
answer = "2 * third"
[[problems.data.parts]]
id = "square"
prompt = "The length squared."
answer = "49"

[[problems]]
family = "custom"
points = 4
[problems.data]
statement = "Explain."
parts = [{ id = "proof", prompt = "Why?", kind = "manual" }]
"""
DUE = datetime.fromisoformat("2026-03-06T17:00:00-05:00")
RIGHT = "1a: 7/3\n1b: 14/3\n1c: 49\n"  # 6 points
SLIP = "1a: 1\n1b: 2\n1c: 49\n"  # 4 points, with follow-through
ONE_PART = "1a: 7/3\n1c: 50\n"  # 2 points


def submit(records, student, raw, source, at):
    return Offer(records, records.release.find(student), raw, source, at).hand_in()


class Course(Homework):
    def records(self, url=None):
        return open_records(Release.open(self.release), url)

    def hand_in(self, student, answers, **options):
        return self.grade(self.write("in.txt", f"student: {student}\n{answers}"), **options)

    def hand_in_at(self, student, answers, at):
        """Through a form's export, which says when."""
        labels, typed = zip(*(line.split(": ") for line in answers.splitlines()), strict=True)
        rows = f"Timestamp,Email Address,{','.join(labels)}\n{at.isoformat()},{student},{','.join(typed)}\n"
        graded = self.grade(self.write("form.csv", rows))
        return graded["marks"][0]

    def run(self, command, *words, succeeds=True):
        return run_command(*command.split(), self.release, *words, succeeds=succeeds)

    def change(self, command, *words, **options):
        return self.run(command, *words, *["--apply"] * (command == "regrade"), "--why", "A test", **options)

    def json(self, command, *words):
        return json_lines(self.run(command, *words, "--json"))

    def scores(self):
        return [row["score"] for row in self.gradebook().values()]

    def page(self, student):
        return (self.release / "feedback" / f"{student}.html").read_text(encoding="utf-8")
