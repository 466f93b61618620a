"""Courses that earlier versions stored open whole. Never remake their zips: add another for a later format.

They lack the pages that a build writes again, and the archived bank, which their problems do not use. That of 0.2.0 has
late work, an accommodation, an excusal, a rubric, a photo and a regrade request. The later ones have work on paper.
"""

import json
import re
import zipfile

import pytest

from autograder.course.people import staff
from tests.course.term import FIRST, THIRD
from tests.places import FIXTURES
from tests.release.paper.quiz import RIGHT, confirm_as, script_of
from tests.web.course.site import PASSWORD, StaffClient, words


def open_with_the_same_marks(version, term, tmp_path):
    with zipfile.ZipFile(FIXTURES / f"course-{version}.zip") as archive:
        archive.extractall(tmp_path / "stored")
    term.root, expected = tmp_path / "stored" / "course", json.loads((tmp_path / "stored/expected.json").read_bytes())
    for _ in ("as stored", "after a build"):
        for row, stored in zip(term.grades().values(), expected["grades"], strict=True):
            assert {name: row[name] for name in stored} == stored
        assert term.build().enrolment.summary == ""
    return expected


def test_its_marks_links_accounts_rubric_and_requests_are_all_there(term, serve, tmp_path):
    expected, site = open_with_the_same_marks("0.2.0", term, tmp_path), serve(term)
    assert "The gap is real." in words(site.client.get(expected["links"][FIRST]))
    assert site.home(THIRD) == expected["links"][THIRD]
    receipt = site.client.get(f"{site.sheet('hw1', THIRD)}/receipts/1").text
    assert site.client.get(re.search(r'href="([^"]*/attachments/[^"]+)"', receipt)[1]).content.startswith(b"\xff\xd8")
    member = staff.authenticated(term.course, "assistant1@example.edu", PASSWORD)
    with StaffClient(site.address, term.course, member) as assistant:
        question = re.search(
            r'"(/teach/assignments/hw1/marking/\w+)', assistant.get("/teach/assignments/hw1/marking").text
        )
        assert "A gap" in words(assistant.get(question[1]))


@pytest.mark.parametrize("version", ["0.3.0", "0.4.0"])
def test_its_scripts_are_all_there_and_a_page_that_it_printed_still_scans(version, term, serve, tmp_path):
    open_with_the_same_marks(version, term, tmp_path)
    records, site, fourth = term.course.assignments["quiz"].records, serve(term), "student04@example.edu"
    assert [each.score for each in records.grades()] == [9.5, None, 10, None]
    script = site.client.get(f"{site.sheet('quiz', FIRST)}/scripts/{records.grade(FIRST).attempt.number}")
    assert "Follows from" in words(script)
    assert site.client.get(re.search(r'href="([^"]*/pages/[0-9]+)', script.text)[1]).content.startswith(b"\xff\xd8")

    assert script_of(records, fourth).missing == [2]
    scanned = term.run("scan", records.release.folders.root, tmp_path / "stored/unscanned.png", "--json").stdout
    assert [json.loads(scanned)[name] for name in ("status", "student", "sheet_page")] == ["placed", fourth, 2]
    confirm_as(records, script_of(records, fourth), RIGHT)
    assert records.grade(fourth).score == 10
