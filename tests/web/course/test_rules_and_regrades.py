"""An assignment's dates and rules, regrades, and the log."""

from datetime import datetime, timezone
from urllib.parse import urlencode

from autograder.release.changes.hand_marks import HandMark
from tests.course.term import COURSE, FIRST, SECOND, THIRD, in_days
from tests.web.course.forms import hidden
from tests.web.course.site import words
from tests.web.pages import assert_accessible

HW1 = "/teach/assignments/hw1"
RULES = f"{HW1}/settings"


def preview(**choices):
    return f"{HW1}/regrade/preview?{urlencode(choices)}"


def scores(term):
    assignment = term.course.assignments["hw1"]
    return [assignment.grade(term.seat("hw1", each)).score for each in (FIRST, SECOND, THIRD)]


def history(term):
    return term.course.assignments["hw1"].records.history()


def test_dates_are_read_on_the_clocks_of_the_course_and_printed_on_the_sheets(site):
    me, term = site.staff(), site.term
    dates = {"opens": "2090-06-01T09:00", "due": "2090-07-01T23:59"}
    rules = {"attempts": "2", "counts": "best", "late_penalty": "12.5", "late_days": "0", "show_solutions": "after-due"}
    for fault, said in (
        ({"due": "2090-05-01T10:00"}, "due before it opens"),
        ({"due": "\\input{x}"}, "should be a date and a time"),
        ({"late_penalty": "101"}, "from 0 to 100"),
        ({"attempts": "0"}, "from 1 to 1,000"),
        ({"counts": "first"}, "one of last, best"),
    ):
        refused = me.submit(RULES, **dates | rules | fault, why="Typed")
        assert (refused.status_code, said in refused.text, 'value="Typed"' in refused.text) == (422, True, True)
    assert (history(term).changes, term.course.file.opens) == ((), {})

    assert "The changes are saved" in me.submit(RULES, **dates | rules, why="The plan").text
    policy, assignment = history(term).policy, term.course.assignments["hw1"]
    assert policy.due == datetime(2090, 7, 2, 3, 59, tzinfo=timezone.utc)
    assert assignment.opens == datetime(2090, 6, 1, 13, tzinfo=timezone.utc)
    assert (policy.attempts, policy.counts, policy.late_penalty, policy.late_days) == (2, "best", 0.125, 0)
    handout = assignment.records.release.folders.handout(term.seat("hw1", FIRST)) / "worksheet.html"
    assert "2090-07-01 23:59 EDT" in handout.read_text()
    assert site.client.get(site.sheet("hw1", FIRST)).status_code == 404
    me.submit(f"{HW1}/open")
    assert site.client.get(site.sheet("hw1", FIRST)).status_code == 200
    assert "# A comment that every edit must keep." in (term.root / "course.toml").read_text()

    undo = f"{HW1}/log/1/undo"
    me.submit(undo, **hidden(me.get(undo)), why="Not the plan")
    assert history(term).policy.due is None
    assert "2090" not in handout.read_text()


def test_with_no_time_zone_dates_are_in_utc_and_stay_put_and_a_stale_page_reverts_nothing(term, serve):
    term.write("course.toml", COURSE.replace('timezone = "America/New_York"', ""))
    term.build()
    me = serve(term).staff()
    page = me.get(RULES)
    assert "Times are in UTC" in page.text
    stale = hidden(page, "was_due")
    untouched = {name.removeprefix("was_"): value for name, value in stale.items()}
    assert "Nothing was changed" in me.submit(RULES, **stale | untouched).text
    me.submit(RULES, opens="2090-06-01T09:00", due="2090-07-01T23:59", why="The plan")
    me.submit(RULES, **stale | untouched | {"attempts": "4"}, why="From an old page")
    term.write("course.toml", 'timezone = "Asia/Tokyo"\n' + (term.root / "course.toml").read_text())
    assert term.course.assignments["hw1"].opens == datetime(2090, 6, 1, 9, tzinfo=timezone.utc)
    policy = history(term).policy
    assert (policy.due, policy.attempts) == (datetime(2090, 7, 1, 23, 59, tzinfo=timezone.utc), 4)


def test_a_regrade_does_what_was_previewed_or_nothing_and_can_be_undone(each_term, serve):
    term = each_term
    term.set_course("free_late_days = 1")
    term.set_assignment("hw1", 'late_penalty = "50%"', due=-0.5)
    term.build()
    term.hand_in("hw1", FIRST, 4, days=-0.1)  # late, on a free day
    term.hand_in("hw1", SECOND, 0, days=-1, more={"1e": "35"})
    me, path = serve(term).staff(), preview(part="1e", way="drop")
    page = me.get(path)
    assert "1 score would rise, and 1 would fall" in words(page)
    assert "Sample Student 02 2 0 −2 Sample Student 01 8 10 +2" in words(page)
    term.hand_in("hw1", THIRD, 2, days=-1)
    page = me.submit(path, **hidden(page), why="A typo")
    assert "changed since the preview" in page.text
    assert "Sample Student 03 4 5 +1" in words(page)
    assert me.submit(path, why="Never previewed").status_code == 422
    assert (scores(term), history(term).changes) == ([8, 2, 4], ())
    assert "2 scores rose and 1 score fell" in me.submit(path, **hidden(page), why="A typo").text
    assert scores(term) == [10, 0, 5]

    undo = f"{HW1}/log/1/undo"
    page = me.get(undo)
    assert "Sample Student 01 10 8 −2" in words(page)
    assert scores(term) == [10, 0, 5]
    assert "Undone by 2" in me.submit(undo, **hidden(page), why="No typo").text
    assert scores(term) == [8, 2, 4]
    assert [me.get(f"{HW1}/log/{number}/undo").status_code for number in (1, 2, 3)] == [422, 422, 404]


def test_each_way_to_regrade_and_what_is_typed_stays_text(site, tmp_path):
    me, term, trace = site.staff(), site.term, tmp_path / "ran"
    for student, typed in ((FIRST, "7.2"), (SECOND, "14"), (THIRD, "14")):
        term.hand_in("hw1", student, 0, more={"1a": typed})
    assert "14 2 Preview accepting it 7.2 1" in words(me.get(f"{HW1}/regrade?wrong=1a"))
    for choices, rises in (
        ({"way": "tolerance", "rule": "abs", "tolerance": "0.3"}, "1 score"),
        ({"way": "accept", "accept": "14"}, "2 scores"),
        ({"way": "accept-formula", "accept-formula": "2*key", "only": SECOND}, "1 score"),
        ({"way": "full-marks"}, "3 scores"),
    ):
        assert f"{rises} would rise" in me.get(preview(part="1a", **choices)).text
    code = f"__import__('pathlib').Path('{trace}').touch()"
    for way in ("tolerance", "accept", "accept-formula", "accept-mistake", "convention", "other"):
        for typed in (code, f"csv={term.root}/roster.csv", "\\input{roster.csv}<b>", ""):
            refused = me.get(preview(part="1a", way=way, **{way: typed}))
            said = refused.text.partition('role="alert">')[2].partition("</p>")[0]
            assert refused.status_code == 422
            assert not any(each in said for each in ("--", "`autograder", "<b>", FIRST))
    assert not trace.exists()
    assert history(term).changes == ()


def test_a_convention_and_a_named_mistake_of_a_bank_problem_can_be_accepted(term, serve):
    data = "x = [[1, 0], [-1, 0]]\ny = [1, -1]\nalpha = [0.5, 0.5]\nquery = [2, 1]"
    problem = f'family = "svm-alphas"\npoints = 2\nask = ["margin"]\n[problems.data]\n{data}'
    term.write("hw1.toml", f'title = "Margins"\n[[problems]]\n{problem}')
    term.build()
    term.hand_in("hw1", FIRST, 0, more={"1a": "1"})  # the half margin
    me = serve(term).staff()
    mistake = term.course.assignments["hw1"].records.grade(FIRST).result.parts[0].mistake
    page = me.get(f"{HW1}/regrade?wrong=1a").text
    assert "margin=full" in page
    assert f"accept-mistake={mistake}" in page
    assert "1 score would rise" in me.get(preview(part="1a", way="accept-mistake", **{"accept-mistake": mistake})).text
    assert me.get(preview(part="1", way="convention", convention="margin=../roster.csv")).status_code == 422
    path = preview(part="1", way="convention", convention="margin=half")
    form = hidden(me.get(path))
    me.submit(path, **form, why="The lecture's")
    assert "in force already" in me.submit(path, **form, why="A second click").text
    assert (scores(term)[0], len(history(term).changes)) == (2, 1)


def test_the_log_joins_the_course_and_its_assignments_newest_first(site):
    me, term = site.staff(), site.term
    term.editor("hw2").excuse([SECOND])
    with term.course.database.writing():
        for number in range(60):
            term.editor("hw1").override([HandMark(FIRST, "total", str(number / 10))])
    page = words(me.get("/teach/log"))
    assert page.index("Set the total of Sample Student 01 to 5.9") < page.index("Sample Student 01 to 5.8")
    assert "1 to 50 of" in page
    page = words(me.get("/teach/log?kind=unmarked"))
    assert ("to 5.9" in page, "Excuse Sample Student 02" in page, "Issue Sample exam" in page) == (False, True, True)
    page = words(me.get("/teach/log?q=student+02"))
    assert ("to 5.9" in page, "Excuse Sample Student 02" in page, "Issue Sample exam" in page) == (
        False,
        True,
        False,
    )
    assert "51 to 60 of 60" in words(me.get(f"{HW1}/log?page=2"))
    assert site.staff("assistant").get("/teach/log").status_code == 403


def test_an_instructor_extends_marks_regrades_and_undoes_on_a_phone(term, serve, tab):
    term.set_assignment("hw1", due=1)
    term.build()
    term.hand_in("hw1", FIRST, 3)
    site = serve(term)
    page = tab(site, "/teach", site.staff(), viewport={"width": 390, "height": 800})

    def follow(role, name):
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        with page.expect_navigation():
            page.get_by_role(role, name=name).first.click()

    follow("link", "Sample hw1")
    page.get_by_label("Tick Sample Student 02").check()
    page.get_by_label("More days").fill("2")
    page.get_by_label("Reason").fill("Travel")
    follow("button", "Give an extension")
    assert history(term).policy_for(SECOND).due > in_days(2.9)
    page.get_by_role("link", name="Sample Student 01").click()
    page.get_by_text("Change the mark for 1d").click()
    page.locator("details[open] [name=points]").fill("1")
    page.locator("details[open] [name=why]").fill("On paper")
    follow("button", "Save the mark")
    assert page.locator("#score").inner_text().startswith("7 / 10")
    page.goto(RULES)
    follow("link", "Regrade")
    page.get_by_role("checkbox", name="1e").check()
    page.get_by_label("Give full marks").check()
    follow("button", "Preview the regrade")
    page.get_by_label("Reason").fill("Unclear")
    follow("button", "Apply this regrade")
    assert scores(term)[0] == 9
    page.goto("/teach/log?kind=regrade")
    follow("link", "Undo")
    page.get_by_label("Reason").fill("It was clear")
    with page.expect_navigation():
        page.get_by_role("button", name="Undo this change").click()
    assert scores(term)[0] == 7
