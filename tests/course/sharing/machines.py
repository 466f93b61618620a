"""Folders that stand for machines."""

import subprocess
import sys
from contextlib import ExitStack

from autograder.release.samples.starter import sample_roster
from tests.course.term import Term

SMALL = 'title = "Sample Course"\ntimezone = "UTC"\n[[groups]]\nname = "Homework"\nweight = 100\nassignments = {}\n'
DRAWN = """\
title = "Sample hw1"
due = "2099-02-03 23:59"
attempts = 5
[[problems]]
family = "custom"
points = 10
[problems.data]
statement = "A length is {x}."
variables = { x = { min = 2, max = 999 } }
parts = [{ id = "twice", prompt = "Twice it.", answer = "2 * x" }]
"""
LATE = "student04@example.edu"
# Runs a command, and waits to be killed just after the first call of a method whose arguments show some text.
_PAUSING = """
import pkgutil, sys, time
from autograder.cli import main

owner, name, text = pkgutil.resolve_name(sys.argv[1]), *sys.argv[2:4]
real = getattr(owner, name)

def pausing(*arguments):
    outcome = real(*arguments)
    if text in repr(arguments):
        print("paused", flush=True)
        time.sleep(600)
    return outcome

setattr(owner, name, pausing)
main(sys.argv[4:])
"""


class Machine(Term):
    def __init__(self, root, url=None):
        self.root, self.url, self._opened, self._course = root, url, ExitStack(), None

    def start(self, **assignments):
        self.list(*assignments)
        self.enrol(3)
        for name, text in assignments.items():
            self.write(f"{name}.toml", text)

    def list(self, *names):
        self.write("course.toml", SMALL.format([f"{name}.toml" for name in names]))

    def enrol(self, size):
        self.write("roster.csv", sample_roster(size))

    def release(self, name="hw1"):
        return self.root / "releases" / name

    def variants(self, name="hw1"):
        """The sheet that this machine would serve to each student."""
        issued = self.course.assignments[name]
        seats = (issued.seat_of(person) for person in self.course.people.enrolled)
        return {seat.student.id: issued.sheet(seat.variant).variant for seat in seats if seat}

    def handout(self, student, file, name="hw1"):
        return self.course.assignments[name].handout(self.seat(name, student), file)

    def files(self):
        """All that is in the folder, once it has caught up, but for what is each machine's own."""
        self.course.refresh()
        own = ("database.json", "shared.json", "solution.pdf")
        found = (path for path in self.root.rglob("[!.]*") if path.is_file() and path.name not in own)
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in found}


def paused(owner, method, text, *command):
    """A process that has run the command as far as a call of the method. Kill it when done."""
    words = [sys.executable, "-c", _PAUSING, owner, method, text, *map(str, command)]
    process = subprocess.Popen(words, stdout=subprocess.PIPE)
    assert process.stdout.readline().strip() == b"paused"
    return process


def kill(process):
    with process:
        process.kill()
