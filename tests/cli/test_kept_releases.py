"""Every later version must open the releases in tests/fixtures, and give their students the same marks.

If one of these fails, mend the code. tests/fixtures/make_release.py is for a version that is not yet published.
"""

import csv
import json
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

from tests.commands import json_lines
from tests.places import FIXTURES


@pytest.fixture(params=sorted(FIXTURES.glob("release-*.zip")), ids=lambda path: path.stem)
def expected(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    return json.loads((tmp_path / "expected.json").read_bytes())


def assert_holds(found, kept):
    """Later versions may add fields."""
    assert [{name: new[name] for name in old} for new, old in zip(found, kept, strict=True)] == kept


def assert_marks(done, expected):
    marks = {
        mark["student"]: {
            "score": mark["score_after_penalty"],
            "parts": {part["id"]: [part["status"], part["score"]] for part in mark["parts"]},
        }
        for mark in json_lines(done)
    }
    assert marks == expected["marks"]
    with Path("release/grades.csv").open(encoding="utf-8-sig", newline="") as file:
        written = {row["student"]: float(row["score"]) for row in csv.DictReader(file)}
    assert written == pytest.approx({student: mark["score"] for student, mark in marks.items()}, abs=0.00501)


def test_this_version_has_a_fixture():
    assert (FIXTURES / f"release-{version('autograder')}.zip").is_file()


def test_it_lists_what_was_recorded_and_reports_on_it(run, expected):
    assert_holds(json_lines(run("students", "release", "--json")), expected["students"])
    assert_holds(json_lines(run("log", "release", "--json")), expected["log"])
    assert_marks(run("grade", "release", "submissions", "--json"), expected)
    for number, student in enumerate(expected["marks"], 1):
        assert len(json_lines(run("attempts", "release", student, "--json"))) == 1
        handed_in = Path(f"submissions/submission_{number}/answers.txt").read_bytes()
        assert run("attempts", "release", student, "--show", 1).stdout_bytes == handed_in
    run("report", "release")
    report = Path("release/private/report.html").read_text(encoding="utf-8")
    assert "3 students" in report and f"Problem {len(expected['families'])}." in report


def test_its_submissions_get_the_same_marks_afresh(run, expected):
    for path in Path("submissions").glob("*/answers.txt"):
        # A file that is on record would be given its stored marks.
        path.write_bytes(path.read_bytes() + b"\n# again\n")
    assert_marks(run("grade", "release", "submissions", "--json"), expected)
    assert len(json_lines(run("attempts", "release", "student01@example.edu", "--json"))) == 2


def test_its_keys_earn_full_marks_and_its_pages_can_be_made_again(run, expected):
    student = expected["students"][0]
    run("build", "assignment.toml", "--roster", "roster.csv", "--out", "release", "--no-pdf")
    assert student["variant"] in Path("release", student["handout"], "worksheet.html").read_text(encoding="utf-8")
    Path("key.txt").write_bytes(run("key", "release", student["student"]).stdout_bytes)
    (mark,) = json_lines(run("grade", "release", "key.txt", "--json", "--dry-run"))
    assert mark["score"] == mark["max_score"] == 10 * len(expected["families"])
