"""Browsing the bank, writing a draft, and publishing and withdrawing it."""

import csv
import re
from html import unescape

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from autograder.core.errors import StaffError
from autograder.course.drafts import publishing, trial
from autograder.release.build import building
from autograder.render.pdf import find_engine
from tests.course.term import COURSE, FIRST, in_days
from tests.programs import require
from tests.web.course.site import words
from tests.web.course.writing import LATER, QUESTION, Writer
from tests.web.pages import PHONE, assert_accessible


@pytest.fixture(autouse=True)
def no_tex(monkeypatch):
    for module in (trial, building):
        monkeypatch.setattr(module, "find_engine", lambda: None)


@pytest.fixture
def with_tex(no_tex, monkeypatch):
    require("pdflatex")
    for module in (trial, building):
        monkeypatch.setattr(module, "find_engine", find_engine)


@pytest.fixture
def site(term, serve):
    """The usual course, with nothing issued, which is quicker."""
    return serve(term)


@pytest.fixture
def quiz(site):
    writer = Writer(site)
    writer.ask()
    return writer


def said(reply):
    return unescape(words(reply))


def test_an_instructor_makes_previews_and_publishes_an_assignment(site, tab):
    page = tab(site, "/teach/drafts", site.staff(), viewport=PHONE)

    def press(name, role="button"):
        page.wait_for_load_state()
        assert_accessible(page)
        page.get_by_role(role, name=name, exact=True).click()

    page.get_by_label("Title").fill("Quiz 1")
    press("Start the draft")
    page.get_by_label("Attempts").fill("2")
    page.get_by_role("button", name="Add from the bank").click()
    page.get_by_role("searchbox").fill("gini impurity split")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("match")
    press("Choosing a split by Gini impurity", "link")
    press("Add to draft")
    press("Edit problem 1")
    page.get_by_label("Difficulty").select_option("easy")
    press("Save")
    page.get_by_role("button", name="Student’s view").click()
    expect(page.locator(".facts")).to_contain_text("2 of 2 left")
    assert page.locator("[data-part]").count() > 1
    press("Publish…", "link")
    press("Open it now")
    expect(page.get_by_text("Students can see it now.")).to_be_visible(timeout=60_000)
    assert "Choosing a split by Gini impurity" in site.client.get(site.sheet("quiz-1", FIRST)).text


def test_staff_see_bank_problems_that_practice_withholds(site):
    Writer(site).add("ucla-weather").publish()
    assert site.client.get("/practice/ucla-weather/0").status_code == 403
    assert "0.247" in said(site.staff().get("/teach/bank/ucla-weather"))
    assert "No problem matches" in said(site.staff().get("/teach/bank?q=zebra"))
    assert site.staff().submit("/teach/bank", entry="../hw1.toml").status_code == 404
    assert list(site.term.root.glob("drafts/*")) == []


def test_a_draft_from_a_ready_assignment_takes_the_courses_name_and_lets_free_days_be_used(term, serve):
    term.set_course("free_late_days = 3")
    table = Writer(serve(term), "", "ready:homework-03").table
    assert (table["title"], table["late_penalty"], len(table["problems"])) == ("Homework 3: The Perceptron", "10%", 5)
    assert "course" not in table


def test_a_copy_finds_the_files_beside_its_original(term, serve):
    term.write("own.toml", 'family = "least-squares"\ntitle = "My own"\n')
    term.write("hw1.toml", 'title = "One"\ndue = "2020-01-01 09:00"\n[[problems]]\nuse = "own.toml"\n')
    copy = Writer(serve(term), "", "copy:hw1")
    assert copy.table == {"title": "Copy of One", "problems": [{"use": "own.toml"}]}
    assert "My own" in said(copy.client.get(f"{copy.path}/view?solution=1"))


def test_two_tabs_merge_different_fields_and_are_told_of_a_clash(quiz):
    older = quiz.form()
    quiz.send(title="Theirs", attempts="3")
    quiz.send(shown=older, title="Quiz 1", attempts="", late_days="0")
    assert [quiz.table[name] for name in ("title", "attempts", "late_days")] == ["Theirs", 3, 0]
    refused = quiz.send(shown=older, title="Mine")
    assert (refused.status_code, quiz.table["title"]) == (422, "Theirs")
    assert "Title: Theirs" in said(refused)
    assert 'value="Mine"' in refused.text


def test_an_outdated_tab_changes_only_the_problem_that_it_showed(quiz):
    older, question = quiz.add("least-squares").form(), quiz.form("/problems/1")
    quiz.send(action="down:1")
    quiz.send(shown=older, action="remove:2")
    assert [each["title"] for each in quiz.table["problems"]] == ["Why"]
    quiz.send("/problems/1", **QUESTION | {"prompt": "Theirs"})
    refused = quiz.send("/problems/1", question, **QUESTION | {"prompt": "My long question"})
    assert "My long question" in refused.text
    assert quiz.table["problems"][0]["data"]["parts"][0]["prompt"] == "Theirs"


def test_a_problem_keeps_the_data_that_it_borrows(site):
    writer = Writer(site)
    uses = ('"least-squares"', '"split-table"', '"id3-tree"\ndata_from = 2')
    writer.file.write_text('title = "T"\n' + "".join(f"[[problems]]\nuse = {each}\n" for each in uses))
    for action in ("up:3", "remove:2"):
        assert "Problem 3 uses the data of problem 2" in said(writer.send(action=action))
    writer.send(action="remove:1")
    assert writer.table["problems"] == [{"use": "split-table"}, {"use": "id3-tree", "data_from": 1}]


def test_settings_are_written_only_where_changed_and_a_fault_shows_beside_its_problem(site):
    writer = Writer(site).add("perceptron-trace", "concept-svm")
    writer.send("/problems/1", points="10")
    assert writer.table["problems"][0] == {"use": "perceptron-trace", "points": 10}
    reply = writer.send("/problems/1", points="2.5", ask=["w", "b"], **{"conventions.bias": "False"})
    assert writer.table["problems"][0]["conventions"] == {"bias": False}
    assert re.search("1.*cannot be drawn. No part matches 'b'.* 2.", said(reply))
    assert "cannot be published yet" in said(writer.client.get(f"{writer.path}/publish"))
    assert "cannot be drawn" not in said(writer.send("/problems/1", points="2.5"))
    assert "2 parts" in said(writer.send("/problems/2", points="4", questions="2"))
    assert writer.send("/problems/1", points="1", **{"conventions.bias": "other"}).status_code == 422


def test_bad_details_are_named_and_kept(quiz):
    before = quiz.file.read_text()
    for name, text, label in [
        ("due", "soon", "The due date should"),
        ("attempts", "0", "The number of attempts should"),
        ("late_penalty", "150", "The late penalty should"),
        ("points-1", "1e999", "Points for problem 1 should"),
        ("title", "\x00", "Title:"),
    ]:
        reply = quiz.send(**{name: text, "instructions": "Typed with care"})
        assert (reply.status_code, label in said(reply), "Typed with care" in reply.text) == (422, True, True)
    assert quiz.file.read_text() == before


def test_an_assignment_is_hidden_until_its_date_and_can_be_withdrawn_until_then(each_term, serve):
    site = serve(each_term)
    quiz = Writer(site)
    quiz.ask()
    assert "Students will see it from" in said(quiz.publish(group="", new_group="Quizzes", weight="10"))
    course = site.term.course
    assert course.file.groups[-1].assignments == ["quiz-1.toml"]
    assert (quiz.file.exists(), "# A comment" in course.path.read_text()) == (False, True)
    assert course.assignments["quiz-1"].sheet(site.term.seat("quiz-1", FIRST).variant).problems[0].parts[0].why == (
        "It is convex."
    )
    sheet = site.sheet("quiz-1", FIRST)
    assert site.client.get(sheet).status_code == 404

    quiz.client.submit("/teach/assignments/quiz-1/withdraw")
    assert "quiz-1" not in site.term.course.file.entries
    quiz.ask(prompt="A second question.")
    quiz.publish(when="now", opens="")
    assert site.client.get(sheet).status_code == 404
    assert "A second question." in site.client.get(site.sheet("quiz-1", FIRST)).text
    assert "has opened" in said(quiz.client.submit("/teach/assignments/quiz-1/withdraw"))


def test_work_that_was_handed_in_prevents_withdrawing(site):
    site.term.build()
    site.term.hand_in("hw1", FIRST)
    site.term.set_course(end=f'[opens]\nhw1 = "{LATER}"')
    assert "Work has been handed in or marked" in said(site.staff().submit("/teach/assignments/hw1/withdraw"))
    assert "hw1" in site.term.course.assignments


def test_publishing_refuses_what_would_surprise(site, quiz):
    older = quiz.form("/publish")
    quiz.send(due=f"{in_days(3):%Y-%m-%d}T09:00")
    assert "changed in another tab" in said(quiz.send("/publish", older, group="Homework", when="now"))
    assert "due before it opens" in said(quiz.publish())
    assert "Clear the date" in said(quiz.publish(when="now"))
    assert "The opening date should be a date" in said(quiz.publish(opens=""))
    assert "that time has passed" in said(quiz.publish(opens="2020-01-01T09:00"))
    quiz.send(due="2020-01-01T09:00")
    assert "due date has passed" in said(quiz.publish())
    quiz.send(due="", title="sample HW1")
    assert "already has an assignment" in said(quiz.publish())
    assert site.term.course.path.read_text().strip() == COURSE.strip()


def test_a_name_takes_no_other_files_place(site):
    for title, name in [("Course", "course-2"), ("Roster", "roster-2"), ("../HW1", "hw1-2"), ("作业", "assignment")]:
        writer = Writer(site, title)
        writer.ask()
        writer.publish()
        assert site.term.course.assignments[name].title == title


def test_with_no_roster_and_no_zone_it_asks_for_a_zone_and_is_issued_later(term, serve):
    term.write("course.toml", 'title = "New"\n[[groups]]\nname = "Homework"\nweight = 100\n')
    roster = (term.root / "roster.csv").rename(term.root / "aside")
    writer = Writer(serve(term))
    writer.ask()
    writer.send(due="2099-07-01T17:00")
    assert "Time zone: choose" in said(writer.publish())
    assert "when you load a roster" in said(writer.publish(timezone="Asia/Tokyo"))
    roster.rename(term.root / "roster.csv")
    term.build()
    assert term.course.assignments["quiz-1"].records.policy().due.isoformat() == "2099-07-01T17:00:00+09:00"


@pytest.mark.parametrize("error", [StaffError("No variant fits."), RuntimeError("stopped dead")])
def test_issuing_that_fails_loses_nothing_and_can_be_tried_again(site, quiz, monkeypatch, error):
    text = quiz.file.read_text()

    def fail(*_):
        raise error

    with monkeypatch.context() as patch:
        patch.setattr(building, "write_documents", fail)
        reply = quiz.publish()
    if isinstance(error, StaffError):
        assert "still a draft. No variant fits." in said(reply)
        assert quiz.file.read_text() == text
        quiz.publish()
    else:
        assert "quiz-1" in publishing.unseen(site.term.course)
        assert "Make the sheets" in said(quiz.client.get("/teach/drafts"))
        quiz.client.submit("/teach/assignments/quiz-1/issue")
    assert len(site.term.course.assignments["quiz-1"].records.release.seats) == 3
    assert (site.term.root / "quiz-1.toml").read_text() == text


def test_maths_that_tex_refuses_keeps_it_a_draft(site, with_tex):
    writer = Writer(site)
    writer.ask(prompt="$x^a^b$")
    assert "Double superscript" in said(writer.publish())
    assert (writer.file.exists(), "quiz-1" in site.term.course.file.entries) == (True, False)


def test_nothing_typed_reads_a_file_or_runs_a_command(term, serve, with_tex):
    canary = term.write("canary.txt", "CANARY-CONTENTS")
    reading = rf"$\pdfcompresslevel=0\immediate\pdfobj stream file{{{canary}}}$"
    short = r'$\input{canary.txt}$ ^^5c ((( 7*7 ))) {{ 7*7 }} """ <b>'
    term.write("course.toml", f"title = '{reading}'\ntimezone = 'UTC'\n[[groups]]\nname = 'Homework'\nweight = 100\n")
    with (term.root / "roster.csv").open("w") as roster:
        csv.writer(roster).writerows([("Name", "Email"), (reading, FIRST)])
    writer = Writer(serve(term), short)
    for field in ("statement", "prompt", "answer"):
        assert r"\pdfcompresslevel cannot be used" in said(writer.ask(**{field: reading}))
    assert writer.send(instructions=reading).status_code == 422
    assert "an image cannot be added" in said(writer.ask(statement="![a](canary.txt)"))
    assert "two opening braces" in said(writer.ask(statement="{{ 7*7 }}"))
    assert writer.table == {"title": short}

    prose = f'{reading.strip("$")}\n"""\ncsv = "canary.txt"\n[[problems]]\nuse = "canary.txt"'
    writer.ask(title=reading, statement=prose, prompt=prose, answer=prose, csv="canary.txt", use="canary.txt")
    writer.send(instructions=prose)
    assert [each.keys() for each in writer.table["problems"]] == [{"family", "title", "points", "data"}]
    assert "is published" in said(writer.publish())
    pdfs = list(term.root.glob("releases/**/*.pdf"))
    assert len(pdfs) == 2
    for pdf in pdfs:
        assert b"CANARY" not in pdf.read_bytes()
        assert r"\pdfobj" not in pdf.with_suffix(".tex").read_text()
        assert r"\input{canary.txt}$" in PdfReader(pdf).pages[0].extract_text().replace(" ", "")
        assert "7*7" in PdfReader(pdf).pages[0].extract_text()


def test_an_authors_own_file_may_still_hold_any_tex(term, serve, with_tex):
    term.set_assignment("hw1", r"instructions = '$\def\own{8675309}\own\own$'")
    term.write(
        "course.toml",
        "title = 'C'\ntimezone = 'UTC'\n[[groups]]\nname = 'Homework'\nweight = 1\nassignments = 'hw1.toml'",
    )
    term.write("roster.csv", f"Name,Email\nSample Student 01,{FIRST}\n")
    copy = Writer(serve(term), "Again", "copy:hw1")
    assert copy.send(instructions=copy.table["instructions"], attempts="2").status_code == 200
    assert "is published" in said(copy.publish())
    assert term.course.file.groups[0].assignments == ["hw1.toml", "again.toml"]
    pdf = next(term.root.glob("releases/again/handouts/*/worksheet.pdf"))
    assert "86753098675309" in PdfReader(pdf).pages[0].extract_text()
