"""A term played through the pages in Chromium, by people who have nothing but the link that `serve` printed."""

import csv
import re
import subprocess
import sys
from datetime import timedelta
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from tests.course.term import in_days
from tests.web.course.site import PASSWORD
from tests.web.pages import PHONE, assert_accessible
from tests.web.servers import LOOPBACK

ROSTER = "name, email\nSample One, one@example.edu\nSample Two, two@example.edu\nSample Three, three@example.edu"
CHECKED = set()


@pytest.fixture
def printed_link(term, tmp_path):
    """The first account's link, from a real `serve` of a new, empty course."""
    term.run("course", "init", tmp_path / "new", "--timezone", "UTC")
    command = [sys.executable, "-u", "-m", "autograder", "serve", tmp_path / "new", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = next(line.strip() for line in server.stdout if "/teach/join/" in line)
            with httpx.Client(transport=httpx.HTTPTransport(retries=7), **LOOPBACK) as client:
                client.get(httpx.URL(link).join("/healthz"))  # the link is printed just before the server listens
            yield link
        finally:
            server.kill()


def press(page, name, role="button"):
    """Leave the page by this button or link. Each page's accessibility is checked the first time."""
    if page.title() not in CHECKED:
        CHECKED.add(page.title())
        assert_accessible(page)
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def fill(page, **fields):
    for name, text in fields.items():
        page.locator(f"[name={name}]:visible").first.fill(text)


def join(page, name):
    fill(page, name=name, email=f"{name.split()[-1].lower()}@example.org", password=PASSWORD)
    press(page, "Make the account")
    return page


def test_from_an_empty_course_to_its_gradebook(printed_link, tab):
    site = SimpleNamespace(address=printed_link.partition("/teach")[0])
    teacher = join(tab(site, printed_link), "Sample Instructor")

    teacher.goto("/teach/roster")
    fill(teacher, lines=ROSTER)
    press(teacher, "Preview the changes")
    press(teacher, "Apply these changes")
    expect(teacher.get_by_role("status")).to_contain_text("3 joined")
    with teacher.expect_download() as download:
        teacher.get_by_role("button", name=re.compile("Download")).first.click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        links = {row["name"]: row["link"] for row in csv.DictReader(file)}

    # Publish: a problem from the bank for 6 points, and a written question for 4.
    teacher.goto("/teach/drafts")
    fill(teacher, title="Quiz 1")
    press(teacher, "Start the draft")
    fill(teacher, due=f"{in_days(1):%Y-%m-%dT%H:%M}")
    teacher.locator("[name=show_marks]").select_option("now")
    press(teacher, "Add from the bank")
    teacher.get_by_role("searchbox").fill("cmu-least-squares")
    with teacher.expect_navigation():
        teacher.keyboard.press("Enter")
    press(teacher, "Add")
    press(teacher, "Back to the draft", "link")
    press(teacher, "Edit problem 1")
    fill(teacher, points="6")
    press(teacher, re.compile("^Save$"))
    press(teacher, "Write a question")
    fill(teacher, prompt="Why square the errors?", answer="So that they cannot cancel.", points="4")
    press(teacher, re.compile("^Save$"))
    press(teacher, "Publish…")
    fill(teacher, opens=f"{in_days(0) + timedelta(hours=2):%Y-%m-%dT%H:%M}")
    press(teacher, "Publish on this date")
    expect(teacher.get_by_role("status").first).to_contain_text("Quiz 1", timeout=120_000)
    students = {name: tab(site, link, viewport=PHONE) for name, link in links.items()}
    expect(students["Sample One"].locator("main")).not_to_contain_text("Quiz 1")
    teacher.goto("/teach/assignments/quiz-1/settings")
    press(teacher, "Open now")

    for name, essay in (("Sample One", "So that they do not cancel."), ("Sample Two", "It looks tidy.")):
        page = students[name]
        page.reload()
        press(page, "Open", "link")
        page.locator('[data-label="2a"] .typed').fill(essay)
        page.once("dialog", lambda asked: asked.accept())  # some answers are blank
        press(page, re.compile("^Hand in$"))
        expect(page.locator("h1")).to_have_text("Attempt 1 is handed in")

    teacher.goto("/teach/assignments/quiz-1")
    teacher.get_by_label("Tick Sample Three").check()
    fill(teacher, days="2", why="Travel")
    press(teacher, "Give an extension")
    students["Sample Three"].reload()
    expect(students["Sample Three"].locator("main")).to_contain_text(f"{in_days(3):%Y-%m-%d}")

    # Two assistants start at once, and are given different answers.
    assistants = []
    for name in ("Sample Assistant", "Sample Tutor"):
        teacher.goto("/teach/staff")
        teacher.get_by_label("Their name").fill(name)
        press(teacher, "Make an invitation")
        page = join(tab(site, teacher.get_by_label("Invitation link").input_value()), name)
        page.goto("/teach/assignments/quiz-1/marking")
        press(page, "Start marking")
        assistants.append(page)
    good, poor = sorted(assistants, key=lambda page: "tidy" in page.inner_text(".written"))
    assert (good.inner_text(".written"), poor.inner_text(".written")) == (
        "So that they do not cancel.",
        "It looks tidy.",
    )
    press(good, "Full marks")
    fill(poor, **{"text-new": "Gives a reason", "points-new": "1"})
    press(poor, re.compile("^Add$"))
    press(poor, re.compile("^Save$"))

    asking = students["Sample Two"]
    asking.goto(links["Sample Two"])
    press(asking, "Feedback for Quiz 1", "link")
    expect(asking.locator("main")).to_contain_text("Gives a reason")
    press(asking, "Ask for a regrade of 2a", "link")
    asking.get_by_label("Why do you think").fill("I meant that it can be differentiated.")
    press(asking, "Send the request")
    good.goto("/teach/requests")
    good.get_by_label("Reply").fill("That earns one more.")
    good.get_by_label("New points").fill("2")
    press(good, "Send the reply")
    asking.goto(links["Sample Two"])
    expect(asking.locator("#requests")).to_contain_text("That earns one more.")
    expect(asking.locator("main")).to_contain_text("2 / 10")
    assert_accessible(asking)

    teacher.goto("/teach/gradebook")
    assert_accessible(teacher)
    for name, total in (("Sample One", "40.00"), ("Sample Two", "20.00"), ("Sample Three", "–")):
        expect(teacher.get_by_role("row", name=name).get_by_role("cell").first).to_have_text(total)
    teacher.goto("/teach/log")
    for who in ("Sample Instructor", "Sample Assistant", "Sample Tutor"):
        expect(teacher.locator("main")).to_contain_text(who)
    assert good.goto("/teach/gradebook").status == 403
