"""A head teaching assistant's week, through the commands.

The students work from their own data with the arithmetic below, and never see a key. Every part is worth 2 points,
so each expected mark can be counted in the head.
"""

import csv
import json
import math
from fractions import Fraction
from pathlib import Path

from autograder.release.manifest import Release
from autograder.release.samples.starter import sample_roster

ASSIGNMENT = """\
title = "Homework 3"
due = 2026-02-03T23:59:00-05:00
late_penalty = "10%"
attempts = 2

[[problems]]
use = "gradient-step"
points = 6
ask = ["loss.0", "gradient.1", "theta.1"]
parts = { "loss.0" = { weight = 1 }, "gradient.1" = { weight = 1 }, "theta.1" = { weight = 1 } }

[[problems]]
use = "svm-alphas"
points = 4
ask = ["w", "margin"]
parts = { w = { weight = 1 }, margin = { weight = 1 } }

[[problems]]
family = "custom"
points = 2
data = { statement = "Explain.", parts = [{ id = "why", prompt = "Why?", kind = "manual" }] }
"""
CLASS = [f"student{number:02}@example.edu" for number in range(1, 9)]
CAREFUL, HALF_MARGIN, SLIPPED, LATE, PERSISTENT, SENT_PDF, ABSENT, JOINED = CLASS


def exact(numbers):
    return [Fraction(str(number)) for number in numbers]


def dot(left, right):
    return sum(a * b for a, b in zip(left, right, strict=True))


def work(student, *, margin=2, slip=0, loss_error=0):
    """`slip` is added to the gradient, and carried into the step."""
    release = Release.open(Path("release"))
    variant = release.find(student).variant
    descent, svm, _ = (problem.data for problem in release.folders.sheet(variant).problems)

    rows = [[1, *exact(row if isinstance(row, list) else [row])] for row in descent["x"]]
    theta, (rate,) = exact(descent["theta"]), exact([descent["rate"]])
    errors = [dot(theta, row) - y for row, y in zip(rows, exact(descent["y"]), strict=True)]
    loss = dot(errors, errors) / len(rows) + loss_error
    gradient = [2 * dot(errors, column) / len(rows) + slip for column in zip(*rows, strict=True)]
    stepped = [old - rate * slope for old, slope in zip(theta, gradient, strict=True)]

    signed = [alpha * y for alpha, y in zip(exact(svm["alpha"]), exact(svm["y"]), strict=True)]
    w = [dot(signed, exact(column)) for column in zip(*svm["x"], strict=True)]
    vectors = [f"[{', '.join(map(str, vector))}]" for vector in (gradient, stepped, w)]
    return (
        f"student: {student}\nvariant: {variant}\n1a: {loss}\n1b: {vectors[0]}\n1c: {vectors[1]}\n"
        f"2a: {vectors[2]}\n2b: {margin / math.sqrt(dot(w, w)):.4f}\n3a: Because it is convex.\n"
    )


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")
    return name


def download(submissions):
    """As Gradescope exports them."""
    listed = ""
    for number, (student, day, text) in enumerate(submissions):
        write(f"download/submission_{number}/answers.{'pdf' if text.startswith('%PDF') else 'txt'}", text)
        listed += f"submission_{number}:\n  :submitters:\n  - :email: {student}\n"
        listed += f"  :created_at: 2026-02-0{day} 12:00:00.000000000 -05:00\n"
    write("download/submission_metadata.yml", listed)


def table(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))[1:]


def scores():
    return [row[7] or row[6] for row in table("release/grades.csv")]


def test_the_week(run, monkeypatch):
    monkeypatch.setattr("autograder.release.build.building.new_secret", lambda: "5" * 64)
    build = ("build", write("homework.toml", ASSIGNMENT), "--roster", "roster.csv", "--out", "release", "--no-pdf")
    write("roster.csv", sample_roster(7))
    run(*build, "--spares", 2)
    run("export", "gradescope", "release", "-o", "autograder.zip")

    def on_gradescope(student, day, text):
        when = f"2026-02-0{day}T12:00-05:00"
        words = (write("answers.txt", text), "--as", student, "--at", when, "--history", f"{student}.json", "--json")
        return json.loads(run("try-gradescope", "autograder.zip", *words).stdout)["score"]

    # A late add changes nobody else's files, and gets the variant that the bundle already gives them.
    issued = {path: path.read_bytes() for path in Path("release/handouts").glob("*/*")}
    write("roster.csv", sample_roster(8))
    run(*build)
    assert issued == {path: path.read_bytes() for path in issued}
    assert on_gradescope(JOINED, 3, work(JOINED)) == 10

    tries = [
        (PERSISTENT, 1, work(PERSISTENT, loss_error=100, margin=5)),
        (PERSISTENT, 2, "1a: ((?\n"),  # costs no attempt
        (PERSISTENT, 3, work(PERSISTENT, loss_error=100)),
        (PERSISTENT, 4, work(PERSISTENT)),  # over the limit
    ]
    two_days_late = (LATE, 5, work(LATE))
    assert [on_gradescope(*each) for each in (*tries, two_days_late)] == [6, 6, 8, 8, 8]
    download(
        [
            (CAREFUL, 3, work(CAREFUL)),
            (HALF_MARGIN, 3, work(HALF_MARGIN, margin=1)),
            (SLIPPED, 3, work(SLIPPED, slip=7)),
            (SENT_PDF, 3, "%PDF-1.4\n\0"),
            (JOINED, 3, work(JOINED)),
            two_days_late,
            *tries,
        ]
    )
    assert "answers.pdf is a PDF" in run("grade", "release", "download").stderr
    assert scores() == ["10", "8", "8", "8", "8", "missing", "missing", "10"]
    graded = Path("release/grades.csv").read_bytes()
    run("grade", "release", "download")
    assert Path("release/grades.csv").read_bytes() == graded

    # Everyone's explanation gets 1 of its 2 points, and one student wins an appeal.
    awaiting = [json.loads(line) for line in run("pending", "release", "--json").stdout.splitlines()]
    marks = "student,part,points\n" + "".join(f"{each['student']},{each['part']},1\n" for each in awaiting)
    run("override", "release", "--from", write("marks.csv", marks), "--why", "Marked by hand")
    run("override", "release", SLIPPED, "1b", 1.5, "--why", "Appeal")
    by_hand = ["11", "9", "10.5", "8.8", "9", "missing", "missing", "11"]
    assert scores() == by_hand

    # Dropping the loss makes the other two parts of problem 1 worth 3 each.
    assert "rise for 1 student, and fall for 1" in run("regrade", "release", "1a", "--drop").stdout
    assert scores() == by_hand
    run("regrade", "release", "1a", "--drop", "--apply", "--why", "A misprint")
    assert scores() == ["11", "9", "10.25", "8.8", "11", "missing", "missing", "11"]
    run("undo", "release", 3, "--why", "It was no misprint")
    assert scores() == by_hand

    run("report", "release")
    report = Path("release/private/report.html").read_text(encoding="utf-8")
    assert "8 students: 6 marked, 2 missing" in report
    assert "17%" in report.partition('id="mistakes"')[2].partition("</section>")[0]  # one in six halved the margin

    run("regrade", "release", 2, "--convention", "margin=half", "--apply", "--why", "As in the lecture")
    run("extend", "release", LATE, "--days", 1, "--why", "Illness")
    run("override", "release", SENT_PDF, "total", 7, "--why", "Marked from the PDF")
    run("excuse", "release", ABSENT, "--why", "In hospital")
    final = ["11", "11", "10.5", "9.9", "9", "7", "excused", "11"]
    assert scores() == final
    assert len(run("log", "release", "--json").stdout.splitlines()) == 8

    canvas = "Student,ID,SIS Login ID,Section,Homework 3 (812)\n    Points Possible,,,,12.00\n"
    canvas += "".join(f'"Student {n:02}, Sample",{40 + n},{student},A,\n' for n, student in enumerate(CLASS, 1))
    run("export", "canvas-grades", "release", write("canvas.csv", canvas), "-o", "import.csv")
    assert [row[-1] for row in table("import.csv")] == ["12", *final[:6], "EX", "11"]
    run("export", "moodle-grades", "release", "-o", "moodle.csv")
    expected = {student: score for student, score in zip(CLASS, final, strict=True) if student != ABSENT}
    assert {row[0]: row[2] for row in table("moodle.csv")} == expected
