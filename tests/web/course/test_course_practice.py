"""Practice in a course: what is withheld, and what is aimed at a student's mistakes."""

import html
import re

import pytest
from playwright.sync_api import expect

from autograder.core.marking.marker import mark_problem
from autograder.core.marking.simulate import mistaken_answers
from autograder.practice.library import Library, NoSuchProblem
from autograder.release.samples.starter import sample_roster
from tests.course.term import FIRST, SECOND, in_days
from tests.web.course.site import words
from tests.web.pages import PHONE, assert_accessible


def use(term, name, problems, due, settings=""):
    listed = "".join(f'[[problems]]\nuse = "{each}"\npoints = 6\n' for each in problems)
    term.write(f"{name}.toml", f'title = "Sample {name}"\ndue = {in_days(due).isoformat()}\n{settings}\n{listed}')


def test_every_unfinished_assignment_is_withheld(term, serve):
    term.write("roster.csv", sample_roster(2))
    listed = ", ".join(f'"hw{number}.toml"' for number in range(1, 6))
    group = f'[[groups]]\nname = "Homework"\nweight = 1\nassignments = [{listed}]'
    term.write("course.toml", f'title = "Sample Course"\n{group}\n[opens]\nhw3 = {in_days(1).isoformat()}')
    entries = "ucla-weather", "cmu-perceptron", "ucla-logistic", "cmu-least-squares", "ucla-svm-linear"
    for number, (entry, due) in enumerate(zip(entries, (1, 2, 3, -1, -1), strict=True), 1):
        use(term, f"hw{number}", [entry], due)
    term.build()
    term.editor("hw5").extend([SECOND], None, 3, 0)
    site = serve(term)
    home = site.client.get("/")
    for entry, status in zip(entries, (403, 403, 403, 200, 403), strict=True):
        assert site.client.get(f"/practice/{entry}/0").status_code == status
        assert site.client.post("/api/check", json={"problem": entry, "seed": 0, "answers": {}}).status_code == status
        assert (f'"/practice/{entry}"' in home.text) == (status == 200)
    assert "Sample Course" in words(home)
    assert '<a href="/teach">Staff sign-in</a>' in home.text


def test_a_mistake_leads_to_a_problem_that_would_show_it_and_back(term, serve, tab):
    term.write("roster.csv", sample_roster(1))
    use(term, "hw1", ["svm-alphas"], -1, '[conventions]\nmargin = "half"')
    term.build()
    assignment, seat = term.course.assignments["hw1"], term.seat("hw1", FIRST)
    (problem,) = assignment.sheet(seat.variant).problems
    made = ((name, mistaken_answers(problem, name)) for name in problem.feedback)
    name, typed = next(each for each in made if any(p.mistake == each[0] for p in mark_problem(problem, each[1]).parts))
    assignment.hand_in(seat, {f"1.{part}": text for part, text in typed.items()}, "The form", in_days(-2))
    site = serve(term)
    page = tab(site, site.home(FIRST), viewport=PHONE)
    assert_accessible(page)
    page.get_by_role("listitem").filter(has_text=problem.feedback[name]).get_by_role("link").click()
    expect(page).to_have_url(re.compile(r"/practice/svm-alphas[^/]*margin=half[^/]*/\d+$"))
    *_, entry, seed = page.url.split("/")
    drawn = site.app.state.issuer.library.variant(entry, int(seed)).problem
    assert (drawn.conventions["margin"], drawn.data == problem.data) == ("half", False)
    assert name in [part.mistake for part in mark_problem(drawn, mistaken_answers(drawn, name)).parts]
    assert site.token(FIRST) not in site.client.get(page.url).text
    assert page.evaluate("document.referrer") == ""
    page.get_by_role("button", name="Check all").click()
    page.get_by_role("link", name="Your course page").click()
    expect(page.locator("h1")).to_have_text("Your course page")


@pytest.mark.parametrize("due", [-1, 1])
def test_written_questions_are_offered_only_while_no_open_assignment_has_them(term, serve, due):
    term.write("roster.csv", sample_roster(1))
    use(term, "hw1", ["proof-steps"], -1)
    use(term, "hw2", ["proof-steps"], due)
    term.build()
    term.course.assignments["hw1"].hand_in(term.seat("hw1", FIRST), {"1a": "A"}, "The form", in_days(-2))
    site = serve(term)
    offered = re.findall(r'href="([^"]*/practice/hw1/1)"', site.client.get(f"{site.home(FIRST)}/practice").text)
    assert [site.client.get(html.unescape(each)).status_code for each in offered] == ([303] if due < 0 else [])


def test_only_conventions_that_an_entry_has_make_a_name():
    library = Library()
    name = library.name_under("perceptron-trace", {"bias": False, "zero_score": "mistake", "margin": "half"})
    assert name == "perceptron-trace~bias=False"
    assert library.variant(name, 1).problem.conventions["bias"] is False
    for wrong in ("~", "~bias", "~bias=True", "~bias=2", "~margin=half", "~bias=False~bias=False"):
        with pytest.raises(NoSuchProblem):
            library.variant(f"perceptron-trace{wrong}", 1)
