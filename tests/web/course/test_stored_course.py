"""A course that version 0.2.0 stored opens whole. Never remake its zip: add another for a later format.

It is the course of tests/course/term.py, less the pages that a build writes again and the archived bank, which its
problems do not use. It has late work, an accommodation, an excusal, a rubric, a photo and a regrade request.
"""

import json
import re
import zipfile
from pathlib import Path

from autograder.course.people import staff
from tests.course.term import FIRST, THIRD
from tests.web.course.site import PASSWORD, StaffClient, words


def test_its_marks_links_accounts_rubric_and_requests_are_all_there(term, serve, tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[2] / "fixtures" / "course-0.2.0.zip") as archive:
        archive.extractall(tmp_path / "stored")
    term.root, expected = tmp_path / "stored" / "course", json.loads((tmp_path / "stored/expected.json").read_bytes())
    for _ in ("as stored", "after a build"):
        for row, stored in zip(term.grades().values(), expected["grades"], strict=True):
            assert {name: row[name] for name in stored} == stored
        assert term.build().enrolment.summary == ""

    site = serve(term)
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
