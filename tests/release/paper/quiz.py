"""A small quiz on paper, whose keys can be worked out in the head, and a class that writes on it."""

import io
import json
import random
import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from autograder.bank import load_assignment
from autograder.release.build.building import build_release, new_secret
from autograder.release.paper.copies import open_copy
from autograder.release.records.scans import Reading, Scan, ScanStore
from autograder.release.roster import read_roster
from autograder.release.samples.filling import filled_in
from autograder.release.samples.starter import sample_roster
from autograder.release.scans.reading.files import ScanFile
from autograder.release.scans.sorting.stack import Stack
from autograder.release.use_cases.confirming import confirm
from autograder.release.use_cases.scanning import take_in
from autograder.release.workers import Workers
from tests.programs import require

# Two pages: problem 1 is on the first, and problem 2 on the second. Each part is worth 2 points.
QUIZ = r"""
title = "Sample Quiz"
answers = "paper"

[[problems]]
family = "custom"
points = 8
[problems.data]
statement = "A rod is {7} metres long."
[[problems.data.parts]]
id = "double"
prompt = "Double its length."
answer = "2 * 7"
[[problems.data.parts]]
id = "more"
prompt = "Add 3 to that."
answer = "double + 3"
[[problems.data.parts]]
id = "pair"
prompt = "Give half of its length, and 4."
kind = "vector"
answer = "[7 / 2, 4]"
[[problems.data.parts]]
id = "parity"
prompt = "Is 7 odd or even?"
kind = "choice"
options = ["odd", "even"]
answer = "odd"

[[problems]]
family = "custom"
points = 4
[problems.data]
statement = "PADDING A square has a side of {5}."
[[problems.data.parts]]
id = "area"
prompt = "Find its area."
answer = "5 * 5"
[[problems.data.parts]]
id = "proof"
prompt = "Why?"
kind = "manual"
""".replace("PADDING", "This text fills the page. " * 110)
COURSE = """
title = "Sample Course"
timezone = "America/New_York"
groups = [{ name = "Quizzes", weight = 100, assignments = ["quiz.toml"] }]
"""
RIGHT = {"1a": "14", "1b": "17", "1c": "[3.5, 4]", "1d": "odd", "2a": "25", "2b": "5 rows of 5"}
FIRST, SECOND, THIRD = (f"student{number:02}@example.edu" for number in (1, 2, 3))


@cache
def _printed():
    require("pdflatex")
    folder = TemporaryDirectory()
    root = Path(folder.name)
    (root / "quiz.toml").write_text(QUIZ, encoding="utf-8")
    (root / "roster.csv").write_text(sample_roster(3), encoding="utf-8")
    build_release(load_assignment(root / "quiz.toml"), read_roster([root / "roster.csv"]), root / "quiz")
    return folder


def print_quiz(root):
    """Put the quiz, as it was built once for three students, at `root`."""
    shutil.copytree(Path(_printed().name) / "quiz", root)
    return root


def add_quiz(term, *, for_postgres=False):
    """Make the quiz a `Term`'s only assignment, without typesetting it again. Gives it as issued.

    Tests share one PostgreSQL database, so there it needs a secret of its own, and its PDFs then cannot be scanned.
    """
    term.write("quiz.toml", QUIZ)
    term.write("course.toml", COURSE)
    print_quiz(term.root / "releases" / "quiz")
    if for_postgres or term.url:
        term.write("releases/quiz/private/secret.txt", new_secret())
    term.build()
    return term.course.assignments["quiz"]


def copy_of(release, student):
    """The printed copy that has the student's name on it."""
    stored = (json.loads(path.read_bytes()) for path in (release.folders.private / "copies").iterdir())
    (code,) = (each["code"] for each in stored if each["student"] == student)
    return open_copy(release.folders, code)


def written(release, student, answers=RIGHT, *, seed=0, **how):
    """The student's own pages as pictures, with these answers on them."""
    copy, pdf = copy_of(release, student), release.folders.handout(release.find(student)) / "worksheet.pdf"
    return filled_in(pdf, copy, release.folders.sheet(copy.variant), answers, random.Random(seed), **how)


def as_pdf(pages, path):
    pages[0].save(path, save_all=True, append_images=pages[1:], resolution=218)
    return path


def scan(records, pages):
    """Take pictures in as a copier's PDF, and give each page's outcome."""
    with TemporaryDirectory() as folder:
        file = ScanFile(as_pdf(pages, Path(folder) / "stack.pdf"), "stack.pdf")
        return list(take_in(records, [file], "a test", Workers()))


@cache
def picture(shade):
    Image.new("L", (1295, 1676), shade).save(written := io.BytesIO(), "JPEG")
    return written.getvalue()


def store_scan(records, scan, readings):
    """Store a scan as if it had been read, which is far quicker. Its picture is a shade of its own."""
    store = ScanStore(records.store.database)
    with records.writing():
        number = store.last_number() + 1
        return store.add_scan(scan._replace(sha256=str(number)), readings, picture(10 * number)).number


def store_pages(records, copy, sender=""):
    """Store each page of a copy, with writing in every part. Gives the scans' numbers."""
    numbers = []
    for page in range(1, copy.pages + 1):
        readings = {each.label: Reading("written") for each in copy.parts if each.page == page}
        made = Scan("", "stack.pdf", page, copy.code, page, inked=tuple(readings), sender=sender)
        numbers.append(store_scan(records, made, readings))
    return numbers


def collect(records, copy, answers):
    """Store a copy's pages, and confirm these answers on them. Gives the script's key."""
    store_pages(records, copy)
    confirm_as(records, Stack(records).scripts[copy.code], answers)
    return copy.code


def script_of(records, student):
    """The script that has the student's name printed on it."""
    return Stack(records).scripts[copy_of(records.release, student).code]


def confirm_as(records, script, answers):
    """Confirm these answers by label, as a person who types each one."""
    known = ScanStore(records.store.database).confirmations()
    for part, page in script.answered():
        if part.label in answers and part.way != "by-hand":
            text, last = answers[part.label], known.get((page.number, part.label))
            how = "typed" if text else "blank"
            confirm(records, page.number, part.label, how, text, "a test", seen=last.version if last else 0)
