"""Downloading an assignment's sheets for the printer, and choosing paper in a draft."""

import io

from pypdf import PdfReader

from tests.release.paper.quiz import SECOND, add_quiz
from tests.web.course.site import words
from tests.web.course.writing import Writer

PRINT = "/teach/assignments/quiz/print"


def bookmarks(reply):
    return [each.title for each in PdfReader(io.BytesIO(reply.content)).outline]


def test_an_instructor_downloads_the_class_one_student_or_more_spares(term, serve):
    add_quiz(term)
    site = serve(term)
    instructor = site.staff()
    assert site.staff("assistant").get(PRINT).status_code == 403
    whole = instructor.submit(PRINT, what="class", spares="1")
    assert bookmarks(whole) == [*(f"Sample Student 0{number}" for number in (1, 2, 3)), "Copy 1"]
    more = [bookmarks(instructor.submit(PRINT, what="spares", count="1")) for _ in range(2)]
    assert more == [["Copy 5001"], ["Copy 5002"]]
    assert bookmarks(instructor.submit(PRINT, what="student", student=SECOND)) == ["Sample Student 02"]
    refused = instructor.submit(PRINT, what="spares", count="many")
    assert refused.status_code == 422 and "How many: give a whole number" in words(refused)


def test_a_missing_pdf_is_explained_without_a_command(site):
    refused = site.staff().submit("/teach/assignments/hw1/print", what="class")
    assert "There is no PDF for student01@example.edu" in words(refused) and "--no-pdf" not in refused.text


def test_a_draft_goes_on_paper_and_back(term, serve):
    writer = Writer(serve(term))
    for fields, settings in (
        ({"sitting": "in-class"}, {"answers": "paper", "in_class": True}),
        ({"sitting": "unnamed-exam", "versions": "3"}, {"unnamed": True, "versions": 3}),
        ({"sitting": "unnamed-exam", "versions": "2"}, {"unnamed": True, "versions": 2}),
        ({"sitting": "exam", "versions": "9"}, {"unnamed": True, "versions": 2}),
        ({"sitting": "typed", "versions": "2"}, {}),
    ):
        writer.send(**fields)
        assert {name: value for name, value in writer.table.items() if name not in ("title", "problems")} == settings
