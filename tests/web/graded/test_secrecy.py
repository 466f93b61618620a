import re
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from autograder.core.marking.key import sheet_key
from autograder.core.rules.disclosure import marks_disclosure, solution_disclosure
from autograder.practice.library import Library
from autograder.release.overlap import fingerprints
from autograder.release.records.history import Change, Edit, History
from autograder.release.records.links import STAFF
from autograder.web.serving import app_for
from tests.release.homework import FIRST, SECOND
from tests.release.records.course import Course
from tests.web.graded.site import HALVED, PAGE, RIGHT, Site
from tests.web.servers import running

DUE = datetime.fromisoformat("2026-03-06T17:00:00-05:00")


def everything(site, student):
    pages = [site.page(student, path) for path in ("", "/receipts/1", "/solution", "/answers.txt")]
    return pages + [site.get(student, what) for what in ("sheet", "marks", "solution", "class")]


def test_nothing_tells_a_right_answer_from_a_wrong_one_before_marks_are_shown(site):
    site.settings("--counts", "best")
    seen = []
    for student, typed in ((FIRST, "7/3"), (SECOND, "7/2")):
        receipt = site.submit(student, {"1a": typed}).json()
        reading = site.client.post(site.homes[student] + "/read", json={"part": "1a", "text": typed}).json()
        assert receipt["marks"] is None
        assert reading.keys() == {"read_as", "error"}
        marks = site.get(student, "marks").json()
        assert (marks["shown"], marks["score"], marks["counted_attempt"]) == (False, None, None)
        assert marks["note"] == "Marks appear after 2099-03-06 17:00 EST."
        seen += [response.text for response in everything(site, student)]
    for secret in ("That is a half", r"(?i)\b(in)?correct", "halved", r"4\.667", "14/3", " / 10", r"\(counts"):
        assert not any(re.search(secret, text) for text in seen), secret


def test_a_link_reaches_only_its_own_work_and_is_never_cached_or_passed_on(site):
    site.submit(SECOND, {"2a": "my own proof"})
    responses = everything(site, FIRST) + [site.page(FIRST, f"/{name}") for name in ("key.txt", "solution.html")]
    responses += [site.client.get(f"/staff/{site.tokens[FIRST]}"), site.client.get(f"/work/{site.tokens[STAFF]}")]
    assert [each.status_code for each in responses] == [200, 404, 403, 200, 200, 200, 403, 404, 404, 404, 404, 404]
    for response in responses:
        assert "my own proof" not in response.text
        assert SECOND not in response.text
        assert (response.headers["cache-control"], response.headers["referrer-policy"]) == ("no-store", "no-referrer")
    assert site.client.get("/api/graded/sheet").status_code == 401


def test_a_damaged_release_is_not_described_to_a_student(site):
    for file in (site.course.release / "private" / "variants").iterdir():
        file.write_bytes(b"{")
    for response in (site.page(FIRST), site.submit(FIRST, RIGHT)):
        assert response.status_code == 503
        assert "variants" not in response.text


def test_shared_marks_and_solutions_wait_for_a_classmates_extension(site):
    site.submit(FIRST, HALVED)
    site.course.change("extend", SECOND, "--until", "2099-06-01")
    site.settings("--due", "2020-03-06 17:00", "--show-solutions", "after-due")
    assert [site.get(student, "marks").json()["shown"] for student in (FIRST, SECOND)] == [False, False]
    assert site.get(FIRST, "marks").json()["note"] == "Marks appear once the assignment has closed for everyone."
    assert not any(re.search("That is a half|2099-06", each.text) for each in everything(site, FIRST))
    site.settings("--show-marks", "now")
    assert "That is a half" in site.page(FIRST, "/receipts/1").text
    site.settings("--show-marks", "after-due")
    waiting = site.page(FIRST, "/solution")
    assert waiting.status_code == 403
    assert "2099" not in waiting.text
    site.course.change("excuse", SECOND)
    assert "That is a half" in site.page(FIRST, "/receipts/1").text
    assert site.get(FIRST, "solution").json()["parts"][2] == {"id": "1.square", "label": "1c", "answer": "49"}
    assert "49" in site.page(FIRST, "/solution").text


@pytest.mark.parametrize(
    ("settings", "days", "left", "marks", "solution"),
    [
        ({}, 0, 0, False, False),
        ({}, 0.001, 1, True, True),
        ({"due": None}, 99, 0, False, False),
        ({"late_days": 2}, 2, 1, False, False),
        ({"late_days": 2}, 1, 0, True, False),
        ({"late_days": 2}, 2.001, 1, True, True),
        ({"late_penalty": "25%"}, 3, None, False, False),
        ({"late_penalty": "25%"}, 3.001, None, True, True),
        ({"late_penalty": 0}, 99, None, False, False),
        ({"show_marks": "never", "show_solutions": "never"}, 99, 0, False, False),
        ({"show_marks": "now", "show_solutions": "now"}, -1, 1, True, False),
        ({"show_solutions": "now"}, -1, 0, False, True),
        ({"show_solutions": "now"}, -1, None, False, True),
    ],
)
def test_when_marks_and_solutions_appear(settings, days, left, marks, solution):
    history, at = History({"due": DUE, "show_solutions": "after-due", **settings}), DUE + timedelta(days=days)
    assert marks_disclosure(history.policy, left, [], at).shown == marks
    assert solution_disclosure(history.policy, True, left, [], at).shown == solution


def test_an_extension_holds_back_only_the_solutions_that_it_shares():
    extension = Edit("extend", "", {SECOND: {"attempts": 0, "until": (DUE + timedelta(days=5)).isoformat()}})
    history = History({"due": DUE, "show_solutions": "after-due"}, [Change(1, DUE, "", "", extension)])
    at = DUE + timedelta(days=1)
    first, second = map(history.policy_for, (FIRST, SECOND))
    cases = ((first, []), (first, [second]), (second, []))
    shown = [solution_disclosure(policy, True, 0, sharing, at).shown for policy, sharing in cases]
    assert shown == [True, False, False]


@pytest.fixture(scope="module")
def library():
    return Library()


def test_problems_overlap_by_their_data_whatever_they_are_called(library):
    def overlap(one, other):
        return not fingerprints(one).isdisjoint(fingerprints(other))

    def problem(name, seed=0):
        return library.variant(name, seed).problem

    weather, svm = problem("ucla-weather"), problem("ucla-svm-solve")
    reordered = [[cell.upper() for cell in row[::-1]] for row in weather.data["rows"][::-1]]
    assert overlap(weather, replace(weather, data={"columns": list("ABCDE"), "rows": reordered}))
    respelt = {"x": [[float(a), f"{2 * b}/2"] for a, b in svm.data["x"][::-1]], "y": svm.data["y"][::-1]}
    assert overlap(svm, replace(svm, data=respelt))
    assert overlap(svm, problem("ucla-svm-linear"))
    assert overlap(problem("cmu-perceptron"), problem("cmu-mistake-bound"))
    assert overlap(problem("proof-steps", 1), problem("proof-steps", 2))
    assert not overlap(svm, problem("ucla-svm-mapped"))
    assert not overlap(problem("split-table", 1), problem("split-table", 2))
    assert not overlap(problem("concept-trees", 1), problem("concept-svm", 1))


@pytest.fixture(scope="module")
def mixed(tmp_path_factory, library):
    """One student, with every kind of field."""
    names = "ucla-weather ucla-svm-solve concept-trees proof-steps id3-tree tree-regions feature-map kernel-values"
    course = Course(tmp_path_factory.mktemp("mixed"), size=1)
    problems = "".join(f'[[problems]]\nuse = "{name}"\n' for name in names.split())
    course.write("assignment.toml", f'title = "Mixed"\nshow_marks = "now"\n{problems}')
    course.build()
    app = app_for(course.release)
    with running(app) as client:
        yield Site(course, client, app)


def test_what_is_graded_is_withheld_from_practice(mixed, library):
    def status(name, seed=0):
        return mixed.client.post("/api/solve", json={"problem": name, "seed": seed}).status_code

    closed = ("ucla-weather", "ucla-weather-tree", "ucla-weather-sunny", "ucla-svm-linear", "proof-steps")
    assert [status(name) for name in closed] == [403] * 5
    offered = re.findall('href="/practice/([^"]+)', mixed.client.get("/", headers=PAGE).text)
    assert set(offered).isdisjoint(closed)
    assert {"concept-svm", "split-table"} <= set(offered)
    assert mixed.client.get("/practice/ucla-weather/7", headers=PAGE).status_code == 403
    assert [status(name) for name in ("cmu-perceptron", "split-table", "concept-svm")] == [200] * 3
    graded = {part["id"][2:] for part in mixed.get(FIRST, "sheet").json()["problems"][2]["parts"]}
    for shares in (True, False):
        drawn = ((seed, library.variant("concept", seed).problem.parts) for seed in range(500))
        seeds = (seed for seed, parts in drawn if any(part.id in graded for part in parts) == shares)
        assert [status("concept", next(seeds)) for _ in range(2)] == [403 if shares else 200] * 2


def test_the_key_earns_full_marks_through_the_form_for_every_kind(mixed):
    served = mixed.app.state.portal
    sheet = served.sheet(served.records.release.seats[0].variant)
    sent = {f"answer:{name}": text.replace("\n", "\r\n") for name, text in sheet_key(sheet).items()}
    assert mixed.client.post(mixed.homes[FIRST], data=sent, headers=PAGE).status_code == 303
    marks = mixed.get(FIRST, "marks").json()
    assert marks["score"] == marks["max_score"] > 0
    assert mixed.page(FIRST).status_code == 200


def test_only_an_error_that_is_meant_for_students_reaches_one(site):
    """The same reader refuses the student's upload and the release's own file, when the manifest is read again."""
    upload = site.client.post(site.homes[FIRST], files={"file": ("scan.pdf", b"%PDF-1.4\n")})
    assert (upload.status_code, "scan.pdf is a PDF" in upload.text) == (422, True)
    private = site.course.release / "private"
    issued = (private / "assignment.toml").read_bytes()
    (private / "assignment.toml").write_bytes(b"%PDF-1.4\n")
    (private / "release.json").write_bytes((private / "release.json").read_bytes() + b"\n")
    for response in (site.page(FIRST), site.submit(FIRST, RIGHT), site.get(FIRST, "marks")):
        assert (response.status_code, "PDF" in response.text) == (503, False)
    (private / "assignment.toml").write_bytes(issued)
    assert site.submit(FIRST, RIGHT).json()["attempt"] == 1
