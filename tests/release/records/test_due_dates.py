"""Due dates as people write them, times as forms export them, and the pages that print them."""

import json
import shutil
import subprocess
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest

import autograder
from autograder.core.rules.policy import read_policy
from autograder.release.intake.times import read_time
from autograder.release.policy import due_warnings
from autograder.release.use_cases.portal import Portal
from tests.programs import require
from tests.release.homework import FIRST, SECOND, THIRD
from tests.release.records.course import ASSIGNMENT, DUE, RIGHT, SLIP, Course

DAY = timedelta(days=1)
UNDATED = ASSIGNMENT.replace('due = 2026-03-06T17:00:00\ntimezone = "America/New_York"\n', "")


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=timezone.utc)


def built_from(folder, assignment):
    course = Course(folder)
    course.write("assignment.toml", assignment)
    return course


def as_first_issued(course):
    """Make the release's sheets say what those of the first rules do: nothing of their rules."""

    def without_rules(table):
        return {name: value for name, value in table.items() if name != "rules"}

    for path in (course.release / "private/variants").glob("*.json"):
        path.write_text(json.dumps(json.loads(path.read_bytes(), object_hook=without_rules)))


@pytest.mark.parametrize(
    "due",
    [
        *("2026-02-13 23:59", "2026-02-13", "2/13/2026", "13.02.2026 23:59", "2026/02/13", "2/13", "13.2.", "Feb 13"),
        *("Friday, February 13th at 5 pm", "13 Feb", "the 13th of May", "13 février 2026", "2026-02-13 23:59 EST"),
        *("2026-02-30", "13-Feb-26", "2026年2月13日", datetime(2026, 2, 13, 23, 59)),
    ],
)
def test_a_date_that_is_not_enforced_is_pointed_out(due):
    (warning,) = due_warnings({"due": due})
    assert "not enforced" in warning and "--timezone" in warning


@pytest.mark.parametrize("due", ["next class", "Week 3", "before lecture 4.2", "TBA", "see Canvas", "Market day 2", ""])
def test_free_text_is_not_pointed_out(due):
    assert due_warnings({"due": due, "late_penalty": 0.1}) == []


def test_a_weekday_is_pointed_out_only_where_lateness_should_cost():
    assert not due_warnings({"due": "Friday, 5 pm"}) and due_warnings({"due": "Friday, 5 pm", "late_days": 1})


def test_the_warning_asks_only_for_what_is_lacking():
    assert "--due" not in due_warnings({"due": "2026-02-13 23:59"})[0]
    (warning,) = due_warnings({"due": "2/13/2026", "timezone": "Europe/Berlin"})
    assert "--due" in warning and "--timezone" not in warning
    assert not due_warnings({"due": "2026-02-13 23:59", "timezone": "Europe/Berlin"})


def test_build_links_and_serve_warn_until_the_date_is_enforced(tmp_path, monkeypatch):
    monkeypatch.setattr("autograder.web.serving.run", lambda *_: None)
    course = built_from(tmp_path, 'due = "2026-02-13 23:59"\n' + UNDATED)
    assert "it has no timezone" in course.build()["warnings"][0]
    assert "it has no timezone" in course.run("links").stderr and "timezone" in course.run("links", "--json").stderr
    assert "it has no timezone" in course.run("serve", "--port", "0").stderr
    assert not course.change("settings", "--timezone", "Europe/Berlin").stderr
    assert not course.run("links").stderr and not course.build()["warnings"]
    assert "not enforced" in course.change("settings", "--timezone", "none").stderr


@pytest.mark.parametrize(
    ("zone", "text", "moment"),
    [
        ("Europe/Berlin", "2026-02-13 23:30:00", "2026-02-13 22:30"),
        ("Europe/Berlin", "13.07.2026 23:30", "2026-07-13 21:30"),
        ("Europe/Berlin", "2026/02/13 11:30:00 PM MEZ", "2026-02-13 22:30"),
        ("Europe/Berlin", "2026-02-13 23:30 (Europe/Berlin)", "2026-02-13 22:30"),
        ("Europe/Berlin", "2026-10-25 02:30 CEST", "2026-10-25 00:30"),
        ("Europe/Berlin", "2026-10-25 02:30 CET", "2026-10-25 01:30"),
        ("Europe/Berlin", "2026-02-13 17:30 EST", "2026-02-13 22:30"),
        ("Europe/Berlin", "2026/02/13 5:30:00 PM GMT-5", "2026-02-13 22:30"),
        ("Europe/Berlin", "2026-02-13 22:30:00.000000000 Z", "2026-02-13 22:30"),
        ("America/Chicago", "2026/02/13 11:30:00 PM CST", "2026-02-14 05:30"),
        ("America/Chicago", "2026-07-13 23:30 CT", "2026-07-14 04:30"),
        ("Asia/Shanghai", "2026-02-13 23:30 CST", "2026-02-13 15:30"),
        ("Asia/Kolkata", "2026-02-13 23:30 IST", "2026-02-13 18:00"),
        ("Europe/Dublin", "2026-07-13 23:30 IST", "2026-07-13 22:30"),
        ("Asia/Manila", "2026-02-13 23:30 PST", "2026-02-13 15:30"),
        ("Australia/Sydney", "2026-02-13 23:30 AEDT", "2026-02-13 12:30"),
        ("Europe/London", "2026-07-13 23:30 BST", "2026-07-13 22:30"),
        ("Europe/London", "2026-07-13 23:30 GMT", "2026-07-13 23:30"),
        ("Europe/Berlin", "2026-02-13 23:30 IST", None),
    ],
)
def test_a_time_is_read_in_the_courses_zone(zone, text, moment):
    assert read_time(text, ZoneInfo(zone)) == (moment and utc(moment))


def test_grade_extend_and_the_api_read_times_in_the_courses_zone(local):
    local.change("settings", "--timezone", "Asia/Kolkata", "--due", "2026-03-06 17:00 IST", "--late-penalty", "0.1")
    rows = f"Timestamp,Email Address,1c\n2026-03-06 16:30,{FIRST},49\n2026-03-06 17:30 IST,{SECOND},49\n"
    local.grade(local.write("form.csv", rows))
    assert local.scores()[:2] == ["2", "1.8"]
    assert "until 2026-03-06 17:30 IST" in local.change("extend", SECOND, "--until", "2026-03-06 17:30 IST").stdout
    assert local.scores()[1] == "2"
    receipt = autograder.hand_in(local.release, THIRD, {"1c": "49"}, at=datetime(2026, 3, 6, 17))
    assert (receipt["submitted_at"], receipt["days_late"]) == ("2026-03-06T17:00:00+05:30", 0)
    local.change("settings", "--due", "none", "--timezone", "none")
    with pytest.raises(autograder.StaffError, match="needs a time zone"):
        autograder.hand_in(local.release, THIRD, {"1c": "48"}, at=datetime(2026, 3, 6, 17))


@pytest.mark.parametrize(
    ("due", "at", "days", "days_at_first"),
    [
        ("2026-02-13 23:59", "2026-02-13 23:59:40-05:00", 0, 1),
        ("2026-02-13 23:59", "2026-02-13 23:59:59.900-05:00", 0, 1),
        ("2026-02-13 23:59", "2026-02-14 00:00:00-05:00", 1, 1),
        ("2026-02-13 23:59", "2026-02-14 23:59:40-05:00", 1, 2),
        ("2026-02-13", "2026-02-14 00:00:00-05:00", 1, 1),
        ("2026-03-07 23:59", "2026-03-08 23:59:00-04:00", 1, 1),  # a day of 23 hours
        ("2026-03-07 23:59", "2026-03-09 00:30:00-04:00", 2, 1),
        ("2026-10-31 23:59", "2026-11-01 23:30:00-05:00", 1, 2),  # and one of 25
        ("2026-10-31 23:59", "2026-11-02 00:00:00-05:00", 2, 2),
        ("2026-11-01 01:30", "2026-11-01 01:10:00-05:00", 1, 1),  # the second time that the clocks show 1:10
        ("2026-01-01 12:00", "2026-07-01 12:00:30-04:00", 181, 181),
    ],
)
def test_the_due_minute_is_on_time_and_days_follow_the_clock(due, at, days, days_at_first):
    settings, at = {"due": due, "timezone": "America/New_York"}, datetime.fromisoformat(at)
    assert [read_policy(settings, rules).days_late(at) for rules in (2, 1)] == [days, days_at_first]


@pytest.mark.parametrize(("penalty", "last_day"), [(1, 0), (0.5, 1), (0.3, 3), (0.25, 3), (0.1, 9)])
def test_work_that_would_lose_everything_is_too_late(penalty, last_day):
    policy = read_policy({"due": DUE, "late_penalty": penalty})
    assert not policy.is_too_late(DUE + last_day * DAY) and policy.share_kept(DUE + last_day * DAY) > Fraction(0)
    assert policy.is_too_late(DUE + last_day * DAY + timedelta(minutes=1))


@pytest.mark.parametrize(("is_old", "scores"), [(False, ["6", "6"]), (True, ["0", "3"])])
def test_a_release_keeps_the_deadline_rules_that_it_was_issued_under(local, is_old, scores):
    if is_old:
        as_first_issued(local)
    local.change("settings", "--late-penalty", "50%")
    local.hand_in_at(FIRST, RIGHT, DUE)
    local.hand_in_at(FIRST, SLIP, DUE + 5 * DAY)
    local.hand_in_at(SECOND, RIGHT, DUE + timedelta(seconds=40))
    assert local.scores()[:2] == scores
    with pytest.raises(autograder.StudentError, match="has closed"):
        autograder.hand_in(local.release, SECOND, {"1c": "49"}, at=DUE + 5 * DAY)


def printed(course, student):
    """The due date on each of a student's pages."""
    handout, solution = (course.release / folder / student for folder in ("handouts", "private/solutions"))
    pages = [handout / "worksheet.html", handout / "worksheet.tex", solution / "solution.html"]
    texts = [page.read_text(encoding="utf-8").replace("{}", "") for page in pages]
    return {text.partition("Due ")[2][:16] for text in texts}


def test_pages_follow_a_changed_due_date(local):
    issued = (local.release / "handouts" / SECOND / "worksheet.html").read_bytes()
    local.hand_in(FIRST, RIGHT)
    local.change("extend", FIRST, "--days", "3")
    assert printed(local, FIRST) == {"2026-03-09 17:00"} and "Due 2026-03-09 17:00 EDT" in local.page(FIRST)
    assert printed(local, SECOND) == {"2026-03-06 17:00"}
    local.change("settings", "--due", "2026-03-07 12:00")
    assert [printed(local, each) for each in (FIRST, SECOND)] == [{"2026-03-09 17:00"}, {"2026-03-07 12:00"}]
    local.run("mail-merge", "-o", local.folder / "merge.csv")
    merge = (local.folder / "merge.csv").read_text(encoding="utf-8")
    assert (merge.count("2026-03-09 17:00 EDT"), merge.count("2026-03-07 12:00 EST")) == (1, 2)
    local.change("undo", "2")
    assert (local.release / "handouts" / SECOND / "worksheet.html").read_bytes() == issued
    local.change("settings", "--due", "none")
    assert printed(local, FIRST) == {""}


def test_restored_pages_and_late_joiners_show_the_due_date_in_force(local):
    local.write("assignment.toml", ASSIGNMENT.replace("2026-03-06", "2026-04-01"))
    local.write("roster.csv", local.roster.read_text(encoding="utf-8") + "Late,late@example.edu\n")
    local.build()
    assert printed(local, "late@example.edu") == {"2026-03-06 17:00"}
    local.change("settings", "--due", "2026-03-07 12:00")
    shutil.rmtree(local.release / "handouts" / FIRST)
    local.write("roster.csv", local.roster.read_text(encoding="utf-8") + "Later,later@example.edu\n")
    local.build()
    assert printed(local, FIRST) == printed(local, "later@example.edu") == {"2026-03-07 12:00"}


def test_a_reissued_sheet_shows_the_students_extension(tmp_path):
    course = built_from(tmp_path, ASSIGNMENT + '[[problems]]\nuse = "knn-classify"\n')
    course.build()
    course.change("extend", FIRST, "--days", "3")
    course.run("reissue", FIRST, "--no-pdf")
    assert printed(course, FIRST) == {"2026-03-09 17:00"}


def test_the_pdf_follows_a_changed_due_date(local, monkeypatch):
    require("pdflatex")
    local.build(pdf=True)
    pdf = local.release / "handouts" / FIRST / "worksheet.pdf"
    local.change("extend", FIRST, "--days", "3")
    text = subprocess.run([require("pdftotext"), pdf, "-"], capture_output=True, text=True, check=True).stdout
    assert "Due 2026-03-09 17:00 EDT" in text and "03-06" not in text
    monkeypatch.setenv("PATH", "")
    assert "were removed" in local.change("extend", FIRST, "--days", "4").stderr and not pdf.exists()


def test_the_bundle_says_whose_marks_it_cannot_show(local):
    export = ("export gradescope", "-o", local.folder / "bundle.zip")
    assert "mark that counts" not in local.run(*export).stderr
    local.change("override", SECOND, "total", "3")
    assert f"the mark that counts for {SECOND}." in local.run(*export).stderr


def test_extend_warns_of_a_solution_that_was_open(local):
    assert "solution" not in local.change("extend", THIRD, "--days", "1").stderr
    local.change("settings", "--show-solutions", "after-due")
    assert f"already been open to {FIRST}" in local.change("extend", FIRST, "--until", "2099-01-01").stderr
    # The first extension hid it again, from everyone.
    assert f"already been open to {SECOND}" in local.change("extend", SECOND, "--until", "2099-01-01").stderr


def test_extend_warns_when_it_holds_back_classmates_marks(local):
    local.change("excuse", THIRD)
    said = local.change("extend", FIRST, "--until", "2099-01-01 12:00").stderr
    assert "holds back the marks of 1 classmate until 2099-01-01 12:00 EST" in said
    assert not local.change("extend", SECOND, "--until", "2099-01-01 12:00").stderr
    local.change("settings", "--show-marks", "now")
    assert not local.change("extend", FIRST, "--until", "2099-02-01").stderr


def test_an_extension_on_drawn_data_holds_nothing_back(tmp_path):
    course = built_from(tmp_path, ASSIGNMENT.partition("[[")[0] + '[[problems]]\nuse = "knn-classify"\n')
    course.build()
    assert not course.change("extend", FIRST, "--until", "2099-01-01").stderr


def test_going_through_the_class_holds_back_the_marks_of_those_who_share_a_problem(local):
    local.change("extend", FIRST, "--days", "2")
    local.change("extend", THIRD, "--days", "9")
    local.change("excuse", THIRD)
    with local.records() as records:
        portal, history = Portal(records), records.history()
        first, second, _ = records.release.seats
        during, afterwards = (portal.disclosures_of_marks(history, DUE + days * DAY) for days in (1, 3))
        assert during(first, None).note.startswith("Marks appear after")
        assert during(second, None).note == "Marks appear once the assignment has closed for everyone."
        assert afterwards(first, None).shown and afterwards(second, None).shown
