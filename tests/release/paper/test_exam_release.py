"""An exam with a roster: shared versions, printed with spares, and marked like any other release."""

import io
import json
import shutil
from pathlib import Path

import pytest
from pypdf import PdfReader

from autograder.core.marking.key import sheet_key
from autograder.release.manifest import Release
from autograder.release.overlap import Overlaps
from autograder.release.paper.copies import open_copy
from autograder.release.records import records_at
from autograder.release.samples.starter import sample_roster
from autograder.release.scans.reading.files import ScanFile, picture_of
from autograder.release.scans.reading.locating import find_codes
from autograder.release.use_cases.printing import PrintRequest, _planned
from tests.cli.conftest import run  # noqa: F401
from tests.course.conftest import database_url, term  # noqa: F401
from tests.programs import require
from tests.release.paper.quiz import FIRST, SECOND, THIRD

EXAM = """
title = "Sample Exam"
[[problems]]
family = "custom"
points = 6
[problems.data]
statement = "A rod is {n} metres long."
variables = { n = { min = 101, max = 999 } }
parts = [
  { id = "double", prompt = "Double it.", answer = "2 * n" },
  { id = "square", prompt = "Square it.", answer = "n * n" },
  { id = "seven", prompt = "Multiply it by 7.", answer = "7 * n" },
]
"""
MAKE = ("exam", "exam.toml", "--out", "exam", "--roster", "roster.csv", "--no-pdf", "--jobs", "1")


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "exam.toml").write_text(EXAM)
    (tmp_path / "roster.csv").write_text(sample_roster(5))


def versions(run):  # noqa: F811
    return "".join(json.loads(line)["variant"] for line in run("students", "exam", "--json").stdout.splitlines())


def hand_in(run, student, version, answers_of=None):  # noqa: F811
    key = sheet_key(Release.open(Path("exam")).folders.sheet(answers_of or version))
    lines = [f"student: {student}", f"variant: {version}", *(f"{part}: {text}" for part, text in key.items())]
    Path("answers.txt").write_text("\n".join(lines))
    done = run("grade", "exam", "answers.txt", "--json")
    return {row["student"]: row["score"] for row in map(json.loads, done.stdout.splitlines())}.get(student), done.stderr


def test_students_share_the_versions_and_are_marked_against_their_own(run):  # noqa: F811
    assert "There is no PDF for 5 students, and only a PDF can be scanned" in run(*MAKE, "--points", "12").stdout
    release = Release.open(Path("exam"))
    assert (versions(run), release.on_paper, release.in_class) == ("ABCDA", True, True)
    assert sorted(path.name for path in Path("exam/handouts").iterdir()) == [seat.folder for seat in release.seats]
    page = (release.folders.handout(release.seats[1]) / "worksheet.html").read_text()
    assert "Version B" in page and SECOND in page and "answers.txt" not in page
    assert Path("exam/private/rubric-letter.html").exists()

    assert hand_in(run, FIRST, "A")[0] == hand_in(run, "student05@example.edu", "A")[0] == 12
    score, said = hand_in(run, SECOND, "A")
    assert score is None and "Check whose work it is" in said
    assert hand_in(run, SECOND, "B", answers_of="A")[0] == 0
    regrade = run("regrade", "exam", "1a", "--full-marks", "--only", SECOND, "--why", "a test")
    assert "This reaches everyone who sat version B" in regrade.output
    run("report", "exam", "-o", "report.html")
    assert "which was issued to" not in Path("report.html").read_text()
    assert "only after the class has sat them" in run("export", "gradescope", "exam", "-o", "bundle.zip").output
    assert "would send students its questions" in run("mail-merge", "exam", succeeds=False).stderr
    assert not Path("exam/mail-merge.csv").exists()
    run("export", "moodle", "exam", "-o", "quiz.xml")

    Path("roster.csv").write_text(sample_roster(7))
    assert run(*MAKE).stderr == ""
    assert versions(run) == "ABCDABC"
    for change in (("--versions", "2"), ("--points", "20"), ("--paper", "a4"), ("--no-cover",)):
        assert "new folder" in run(*MAKE, *change, succeeds=False).stderr
    assert "is an exam with a roster" in run(*MAKE[:4], succeeds=False).stderr


def test_a_make_up_version_has_the_same_points_and_large_print_keeps_the_cover(run):  # noqa: F811
    run(*MAKE, "--points", "12", "--unnamed")
    run("reissue", "exam", FIRST, "--no-pdf")
    run("large-print", "exam", SECOND)
    release = Release.open(Path("exam"))
    make_up, large = release.seats[:2]
    assert [step.points for _, step in release.folders.sheet(make_up.variant).parts()] == [4, 4, 4]
    source = (release.folders.handout(large) / "worksheet.tex").read_text()
    assert "17.28" in source and "This exam has 1 problem" in source
    assert _planned(release, PrintRequest()) == ([make_up, large], [1, 2, 3, 4, 5, 6])
    assert "was replaced" in hand_in(run, FIRST, "A")[1]
    assert hand_in(run, THIRD, "D")[0] == 12  # with no names on them, anyone may sit any version
    Path("bare.txt").write_text("student: student04@example.edu\n1a: 7")
    run("grade", "exam", "bare.txt")
    doubts = [row for row in Path("exam/grades.csv").read_text().splitlines() if "names no version" in row]
    assert [row.partition(",")[0] for row in doubts] == ["student04@example.edu"]
    with records_at(Path("exam")) as records:
        sharers = Overlaps(release.folders).classmates(release.seats, release.seats[2], records.history())
        assert list(sharers) == [large, *release.seats[3:]]


def test_sections_that_are_printed_apart_share_no_copy(run):  # noqa: F811
    rows = (f"student{n:02}@example.edu,{'Tue' if n % 2 else 'Wed'}" for n in range(1, 6))
    Path("roster.csv").write_text("\n".join(["email,section", *rows]))
    run(*MAKE, "--unnamed", "--versions", "2")
    assert versions(run) == "ABBAA"  # Tuesday's three are printed first
    release = Release.open(Path("exam"))
    tuesday, wednesday = (_planned(release, PrintRequest(sections=[each], spares=1))[1] for each in ("tue", "Wed"))
    assert (tuesday, wednesday) == ([10001, 10002, 10003, 10004], [20001, 20002, 20003])
    assert _planned(release, PrintRequest([FIRST])) == ([release.seats[0]], [])


def test_a_roster_keeps_the_versions_of_an_earlier_exam(run):  # noqa: F811
    run(*MAKE[:4], "--no-pdf", "--versions", "3")
    drawn = {path.name: path.read_bytes() for path in Path("exam/private/variants").iterdir()}
    assert "again with --roster" in run("students", "exam", succeeds=False).stderr
    assert "cannot be scanned" in run(*MAKE).stderr
    assert {path.name: path.read_bytes() for path in Path("exam/private/variants").iterdir()} == drawn
    assert (versions(run), hand_in(run, THIRD, "C")[0]) == ("ABCAB", 6)


def test_a_course_issues_an_exam_and_adopts_one(run, term):  # noqa: F811
    Path("exam.toml").write_text(EXAM)
    Path("roster.csv").write_text(sample_roster(3))
    run(*MAKE, "--versions", "2")
    shutil.move("exam", "midterm")
    term.write("exam.toml", "versions = 3\nunnamed = true\n" + EXAM)
    term.build()
    run("course", "adopt", term.root, "midterm", "--group", "Exam", "--no-pdf")
    term.write("roster.csv", sample_roster(4))
    assert term.build().warnings == ()
    exam, midterm = (term.course.assignments[name].records.release for name in ("exam", "midterm"))
    assert ["".join(seat.variant for seat in each.seats) for each in (exam, midterm)] == ["ABCA", "ABAB"]
    assert (exam.exam.named, exam.in_class, midterm.exam.named) == (False, True, True)


@pytest.mark.parametrize(
    ("top", "said"),
    [
        ('versions = 2\nanswers = "typed"', "on paper and in class"),
        ("unnamed = true", "Add versions"),
        ("versions = 7", "versions"),
    ],
)
def test_settings_that_make_no_exam_are_refused(run, top, said):  # noqa: F811
    Path("exam.toml").write_text(f"{top}\n{EXAM}")
    assert said in run("build", *MAKE[1:], succeeds=False).stderr


def test_every_printed_page_has_codes_of_its_own_and_keeps_them(run, monkeypatch):  # noqa: F811
    require("pdflatex")
    monkeypatch.setattr("os.cpu_count", lambda: 1)  # so that TeX starts once for each batch
    Path("roster.csv").write_text(sample_roster(1))
    run(*MAKE[:6], "--jobs", "1", "--versions", "2", "--extra-pages", "1")
    assert "1 worksheet and 3 copies with no name on 16 pages" in run("print", "exam").stdout
    pdf, folders = Path("exam/print.pdf"), Release.open(Path("exam")).folders
    seen = []
    for number in (1, 4, 5, 9, 12, 13):
        ((code, page),) = {each.stamp[1:3] for each in find_codes(picture_of(ScanFile(pdf, pdf.name), number))}
        copy = open_copy(folders, code)
        seen.append((copy.student, copy.serial, copy.variant, page))
    own, spares = [(FIRST, 0, "A", 1), (FIRST, 0, "A", 4)], [(1, "A", 1), (2, "B", 1), (2, "B", 4), (3, "A", 1)]
    assert seen == own + [("", *each) for each in spares]
    texts = [page.extract_text() for page in PdfReader(pdf).pages]
    assert all("Sample Student 01" in text for text in texts[:4]) and all("Copy 2" in text for text in texts[8:12])
    assert "Room for working" in texts[3] and "Page 3 of 3" in texts[2]
    first = pdf.read_bytes()
    run("print", "exam")
    assert [page.get_contents().get_data() for page in PdfReader(pdf).pages] == [
        page.get_contents().get_data() for page in PdfReader(io.BytesIO(first)).pages
    ]
