"""What a student is told before handing in late, and the one mark that every page then shows."""

import html
import re

import pytest

import autograder
from autograder.release.records.links import STAFF
from tests.release.homework import FIRST, SECOND, THIRD
from tests.web.graded.site import NOTICE, PAGE, RIGHT, make_late

WORSE = {"answer:1.square": "49"}  # 2 points


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def test_the_form_closes_when_the_penalty_is_the_whole_mark(site):
    make_late(site, "--late-penalty", "50%")
    assert "This assignment has closed." in words(site.page(FIRST).text) and 'id="hand-in"' not in site.page(FIRST).text
    assert not site.get(FIRST, "sheet").json()["open"]
    assert site.submit(FIRST, {"1c": "49"}).status_code == 409
    assert site.client.post(site.homes[FIRST], data={**WORSE, "late": "2"}, headers=PAGE).status_code == 409
    assert site.get(FIRST, "marks").json()["score"] == 6


@pytest.mark.parametrize("agreed", [{"late": "0"}, {"late": "1"}])
def test_late_work_replaces_nothing_until_the_student_has_been_told(site, agreed):
    make_late(site)
    assert words(site.page(FIRST).text).count(NOTICE) == 2
    asked = site.client.post(site.homes[FIRST], data={"answer:1.square": "48.5", **agreed}, headers=PAGE)
    assert asked.status_code == 409 and f"Not handed in. {NOTICE}" in words(asked.text) and "48.5" in asked.text
    uploaded = site.client.post(site.homes[FIRST], data=agreed, files={"file": ("a.txt", b"1c: 49")})
    assert (uploaded.status_code, uploaded.json()["detail"], len(site.attempts(FIRST))) == (409, NOTICE, 1)
    assert (
        "48.5" in site.course.run("unusable", "--show", "1").stdout + site.course.run("unusable", "--show", "2").stdout
    )
    assert site.client.post(site.homes[FIRST], data={**WORSE, "late": "2"}).status_code == 200
    assert autograder.grades(site.course.release)[0]["score"] == 1.6


def test_late_work_that_risks_nothing_is_taken_at_once(site):
    make_late(site)
    said = words(site.page(SECOND).text)
    assert "it can earn at most 8 of 10." in said and "replaces attempt" not in said
    assert site.client.post(site.homes[SECOND], data={**WORSE, "late": "0"}).status_code == 200
    site.settings("--counts", "best")
    assert "counts only if it then scores at least as much" in words(site.page(FIRST).text)
    assert site.client.post(site.homes[FIRST], data={**WORSE, "late": "0"}).status_code == 200
    assert autograder.grades(site.course.release)[0]["score"] == 6


def test_the_api_says_what_late_work_costs_and_takes_it_as_before(site):
    assert site.get(FIRST, "sheet").json()["late_notice"] is None
    make_late(site, "--show-marks", "now")
    assert site.get(FIRST, "sheet").json()["late_notice"] == NOTICE
    receipt = site.submit(FIRST, {"1c": "49"}).json()
    assert (receipt["marks"]["score"], receipt["score_after_penalty"], receipt["final_score"]) == (2, 1.6, 1.6)


def everywhere(site, student):
    """Each page and file that shows this student's mark, as text."""
    course = site.course
    graded = course.run("grade", course.write("again.txt", course.run("attempts", student, "--show", "1").stdout))
    course.run("export moodle-grades", "-o", course.folder / "moodle.csv")
    moodle = (course.folder / "moodle.csv").read_text(encoding="utf-8")
    return {
        "sheet": words(site.page(student).text),
        "receipt": words(site.page(student, "/receipts/1").text),
        "feedback": words(course.page(student)),
        "attempts": course.run("attempts", student).stdout,
        "grade": graded.stdout,
        "moodle": "".join(line for line in moodle.splitlines() if student in line),
    }


@pytest.mark.parametrize(("total", "mark"), [(None, "4.8"), ("3.5", "3.5")])
def test_every_page_shows_the_mark_that_counts(site, total, mark):
    make_late(site, "--show-marks", "now")
    site.submit(SECOND, {**RIGHT, "2a": "Because."})
    if total:
        site.course.change("override", SECOND, "total", total)
    for name, text in everywhere(site, SECOND).items():
        assert (mark if name in ("grade", "moodle") else f"{mark} / 10") in text and "6 / 10" not in text, name
        assert ("may rise" in text or "to mark by hand" in text) == (not total), name
    marks, row = site.get(SECOND, "marks").json(), site.get(STAFF, "class").json()[1]
    assert marks["score"] == marks["receipts"][0]["final_score"] == row["score"] == float(mark)
    assert site.course.scores()[1] == mark
    assert ("Still to be marked by hand, so the mark may rise: 2a." in marks["remarks"]) == (not total)


def test_the_receipt_of_an_attempt_that_does_not_count_shows_the_one_that_does(site):
    site.settings("--show-marks", "now")
    site.submit(FIRST, RIGHT)
    site.submit(FIRST, {"1c": "49"})
    said = words(site.page(FIRST, "/receipts/1").text)
    assert "Mark 2 / 10 Attempt 2 counts. This attempt does not count. It would earn 6." in said


def test_an_unreadable_answer_is_said_to_await_a_person_until_it_is_marked(site):
    site.settings("--show-marks", "now")
    site.submit(FIRST, {**RIGHT, "1b": "4 or 5"})
    assert "left for a person to look at: 1b." in words(site.page(FIRST).text)
    for part in ("1b", "2a"):
        site.course.change("override", FIRST, part, "1")
    assert site.get(FIRST, "marks").json()["remarks"] == []


def test_an_excused_student_is_shown_no_total(site):
    site.settings("--show-marks", "now")
    site.submit(FIRST, RIGHT)
    site.course.change("excuse", FIRST)
    for name, text in everywhere(site, FIRST).items():
        assert "6 / 10" not in text and (name == "moodle" or "excused" in text.lower()), name


def test_a_dropped_student_is_not_missing_has_no_link_and_holds_nothing_back(site):
    course = site.course
    make_late(site, "--late-penalty", "none")
    course.change("extend", SECOND, "--until", "2099-01-01")
    site.submit(SECOND, RIGHT)
    assert not site.get(FIRST, "marks").json()["shown"]
    autograder.build(
        course.assignment, course.write("one.csv", f"email\n{FIRST}\n"), course.release, drop_absent=True, pdf=False
    )
    assert site.get(FIRST, "marks").json()["shown"]
    assert site.page(SECOND).status_code == site.submit(THIRD, RIGHT).status_code == 404
    assert list(autograder.links(course.release, "http://localhost")["students"]) == [FIRST]
    with pytest.raises(autograder.StudentError, match="not enrolled"):
        autograder.hand_in(course.release, SECOND, {"1c": "49"})
    assert course.hand_in(SECOND, "1c: 49\n")["missing"] == []
    assert [(row["status"], row["score"]) for row in course.gradebook().values()][1:] == [("dropped", "")] * 2
    report = words(site.client.get(f"/staff/{site.tokens[STAFF]}").text)
    assert "leaves out 2 who dropped" in report and SECOND not in report and THIRD not in report
    course.build()
    assert site.page(SECOND).status_code == 200 and course.scores()[1] == "2"


def test_the_report_names_who_is_missing_and_who_needs_review(site):
    site.submit(FIRST, RIGHT)
    site.course.change("override", FIRST, "2a", "4")
    site.submit(SECOND, {**RIGHT, "2a": "Because."})
    report = site.client.get(f"/staff/{site.tokens[STAFF]}").text
    review, missing = (
        words(re.search(f'<section id="{name}">.*?</section>', report, re.S)[0]) for name in ("review", "missing")
    )
    assert f"{SECOND} 6 1 answer to mark by hand" in review and FIRST not in review and THIRD not in review
    assert THIRD in missing and FIRST not in missing and SECOND not in missing
