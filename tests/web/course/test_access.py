"""Who may reach each route. The routes come from the real app, and who may reach them is written out by hand here."""

import re
import sqlite3
import time
from contextlib import closing
from dataclasses import asdict, replace
from typing import NamedTuple

import pytest
from fastapi.routing import iter_route_contexts

from autograder.course.drafts.store import read_draft, start_draft
from autograder.course.jobs import Finished, read_job, start_job
from autograder.course.marking.questions import questions_of
from autograder.course.marking.regrade_requests import ask
from autograder.course.people import links, staff, team
from autograder.course.schema import lti_contexts
from autograder.lti import tickets
from autograder.lti.contexts import Context, link_context
from autograder.lti.keys import public_keys
from autograder.lti.platforms import Platform, save_platform
from autograder.release.records.links import new_token, staff_link
from autograder.release.records.scans import Scan
from autograder.release.samples.starter import sample_roster
from autograder.web import graded
from autograder.web.staff.access import cookie_name
from tests.course.term import COURSE, FIRST, SECOND, THIRD, in_days
from tests.release.paper.quiz import QUIZ, RIGHT, collect, copy_of, picture, print_quiz, store_pages, store_scan
from tests.web.course.attaching import names, photo, send
from tests.web.course.site import PAGE

# Each line has a route's methods and its path. Any other route under /teach is for instructors only.
ALLOWED = {
    "anyone": """
        GET,HEAD /
        GET /healthz
        GET,HEAD /openapi.json
        GET /static/{name}
        GET /practice/{name}
        GET,HEAD,POST /practice/{name}/{seed}
        GET /api/topics
        POST /api/issue
        POST /api/read
        POST /api/check
        POST /api/hint
        POST /api/solve
        GET,POST /teach/sign-in
        GET /lti/keys
    """,
    "the student": """
        GET,HEAD /my/{token}
        GET /my/{token}/practice
        GET /my/{token}/practice/{name}/{number}
        GET,POST /my/{token}/regrade/{name}/{label}
        GET,HEAD,POST /work/{token}
        POST /work/{token}/read
        GET /work/{token}/receipts/{number}
        GET /work/{token}/solution
        GET /work/{token}/attachments/{name}
        GET,POST /work/{token}/photos
        GET,POST /work/{token}/photos/confirm
        GET /work/{token}/scripts/{number}
        GET /work/{token}/pages/{number}
        GET /work/{token}/pages/{number}/{label}
        GET /work/{token}/{name}
        GET /api/graded/sheet
        POST /api/graded/read
        POST /api/graded/submit
        GET /api/graded/marks
        GET /api/graded/solution
    """,
    "the holder of a release's staff link": """
        GET /staff/{token}
        GET /api/graded/class
    """,
    "the holder of an invitation": """
        GET,POST /teach/join/{token}
    """,
    # These need what only a registered LMS can give. The tests in tests/lti show that it gets in.
    "the LMS": """
        GET,POST /lti/login
        POST /lti/launch
        POST /lti/proof
        POST /lti/choose
        GET,POST /lti/register/{token}
        POST /teach/lms/enter
    """,
    "assistants": """
        GET /teach
        POST /teach/sign-out
        GET /teach/account
        POST /teach/account/name
        POST /teach/account/password
        POST /teach/account/sign-out
        GET /teach/jobs/{number}
        GET /teach/assignments/{name}
        GET /teach/assignments/{name}/students/{number}
        GET /teach/assignments/{name}/files
        GET /teach/assignments/{name}/files/{digest}
        GET /teach/assignments/{name}/attachments/{file}
        GET /teach/marking
        GET,POST /teach/assignments/{name}/marking
        GET /teach/assignments/{name}/marking/{key}
        POST /teach/assignments/{name}/marking/{key}/next
        POST /teach/assignments/{name}/marking/{key}/apply
        GET,POST /teach/assignments/{name}/marking/{key}/answers/{answer_key}
        GET /teach/assignments/{name}/students/{number}/script
        GET,POST /teach/assignments/{name}/marks
        GET /teach/assignments/{name}/marks/blank.csv
        GET,POST /teach/assignments/{name}/marks/upload
        GET,POST /teach/assignments/{name}/paper
        POST /teach/assignments/{name}/paper/upload
        GET,POST /teach/assignments/{name}/paper/sort/{queue}
        GET,POST /teach/assignments/{name}/paper/pages/{number}
        GET,POST /teach/assignments/{name}/paper/aside
        GET,POST /teach/assignments/{name}/paper/decisions
        GET /teach/assignments/{name}/paper/absent
        GET,POST /teach/assignments/{name}/paper/scripts
        GET,POST /teach/assignments/{name}/paper/scripts/{key}
        GET /teach/assignments/{name}/paper/names/{number}
        GET /teach/assignments/{name}/paper/scans/{number}
        GET /teach/assignments/{name}/paper/scans/{number}/{label}
        GET /teach/assignments/{name}/paper/confirm
        GET /teach/assignments/{name}/paper/confirm/review
        POST /teach/assignments/{name}/paper/confirm/next
        POST /teach/assignments/{name}/paper/confirm/ahead
        GET,POST /teach/assignments/{name}/paper/confirm/answers/{scan}/{label}
        POST /teach/assignments/{name}/paper/confirm/answers/{scan}/{label}/reading
        GET /teach/requests
        GET,POST /teach/requests/{number}
    """,
}
LISTED = {
    (method, path): who
    for who, lines in ALLOWED.items()
    for methods, path in map(str.split, lines.strip().splitlines())
    for method in methods.split(",")
}
# What only the second student and the staff may see.
ESSAY, REASON, WRITTEN = "An essay that is private", "A reason that is private", "31415926"
# A form that several routes would act on, if they were reached.
FORM = {
    "sure": "on",
    "role": "instructor",
    "label": "A",
    "name": "A",
    "email": "a@example.edu",
    "why": "A",
    "days": "1",
}
# What a route must be sent, by form or by query, to know what is meant.
NEEDED = {
    "/teach/bank": {"entry": "kernel-values"},
    "/teach/assignments/{name}/regrade/preview": {"part": "1e", "way": "drop"},
    "/teach/lms/roster/{ticket}": {"scope": "add"},
}
# The routes that need an assignment on paper, and those that need one written in class.
ON_PAPER = re.compile(r"\}/(paper|marks|all-in|print|photos|scripts?|pages)\b")
IN_CLASS = re.compile(r"\}/return\b")
JSON = {"read": {"part": "1.times1", "text": "1"}, "submit": {"answers": {"1a": "1"}}}


class Route(NamedTuple):
    method: str
    path: str

    @property
    def who(self):
        return LISTED.get(self) or ("instructors" if self.path.startswith("/teach/") else None)

    def __str__(self):
        return f"{self.method} {self.path}"


def routes_of(app):
    found = list(iter_route_contexts(app.routes))
    assert all(each.methods for each in found), "This test cannot yet walk a mount or a WebSocket."
    return [Route(method, each.path) for each in found for method in sorted(each.methods)]


class Scene:
    """A served course with something behind every id in a path. All of it belongs to the second student."""

    def __init__(self, term, serve):
        term.set_assignment("hw1", essay=True)
        term.write("hw1.toml", (term.root / "hw1.toml").read_text() + '[[problems]]\nuse = "kernel-values"\n')
        term.set_assignment("exam", 'answers = "paper"\nin_class = true')
        term.write("quiz.toml", QUIZ)
        term.write("course.toml", COURSE.replace('"exam.toml"', '"exam.toml", "quiz.toml"'))
        print_quiz(term.root / "releases" / "quiz")
        term.build()
        self.term, self.site = term, serve(term)
        self.dropped_token = self.site.token(THIRD)
        term.write("roster.csv", sample_roster(2))
        term.build()
        self.replaced_token = self.site.token(FIRST)
        links.replace_links(term.course, [term.course.people.find(FIRST)], "a test", FIRST)
        self.instructor, self.assistant = self.site.staff(), self.site.staff("assistant")
        self.ids = self._work() | self._staff_things() | self._lms()
        self.paper_ids = self.ids | self._paper()
        self.routes = routes_of(self.site.app)
        seat = term.seat("hw1", SECOND)
        (term.course.assignments["hw1"].records.release.folders.handout(seat) / "worksheet.pdf").write_bytes(b"%PDF")
        self.private = (SECOND, seat.student.name, seat.variant, ESSAY, REASON, WRITTEN, self.site.token(SECOND))

    def _work(self):
        term, course = self.term, self.term.course
        term.hand_in("hw1", FIRST, right=1, days=-3)
        term.hand_in("hw1", SECOND, right=2, days=-3)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(graded, "now", lambda: in_days(-2))
            (attached,) = names(send(self.site, photo(), student=SECOND, **{"answer:2.proof": ESSAY}))
        self.site.staff().submit("/teach/assignments/hw1/files", {"files": ("stray.txt", b"1a: 7\n")})
        term.editor("hw1").settings({"due": in_days(-1).isoformat(), "show_solutions": "after-due"})
        assignment = course.assignments["hw1"]
        ask(assignment, course.people.find(SECOND), 2, "1b", REASON)
        ((key, question),) = questions_of(assignment).items()
        return {
            "assignments/{name}": "hw1",
            "students/{number}": 2,
            "receipts/{number}": 2,
            "attachments/{name}": attached,
            "attachments/{file}": attached,
            "files/{digest}": assignment.records.store.refused_files()[0].digest,
            "marking/{key}": key,
            "answers/{answer_key}": question.answers[-1].key,
            "requests/{number}": 1,
            "regrade/{name}/{label}": "hw1/1b",
            "practice/{name}/{number}": "hw1/3",
            "work/{token}/{name}": "{token}/answers.txt",
            "log/{number}": len(assignment.records.history().changes),
        }

    def _paper(self):
        """A script that is marked and shown, photos of another, and a page that waits."""
        quiz = self.term.course.assignments["quiz"]
        quiz.fingerprints()  # a build stores these, but this release was copied in
        records, copy = quiz.records, copy_of(quiz.records.release, SECOND)
        self.term.editor("quiz").settings({"show_marks": "now"})
        script = collect(records, copy, RIGHT | {"1a": WRITTEN})
        store_pages(records, copy, sender=SECOND)
        return {
            "assignments/{name}": "quiz",
            "paper/pages/{number}": f"pages/{store_scan(records, Scan('', 'stack.pdf', 3, fault='no-codes'), {})}",
            "sort/{queue}": "unknown",
            "scripts/{key}": script,
            "scripts/{number}": 1,
            "names/{number}": 1,
            **dict.fromkeys(("scans/{number}/{label}", "pages/{number}/{label}", "answers/{scan}/{label}"), "1/1a"),
            **dict.fromkeys(("scans/{number}", "pages/{number}"), 1),
        }

    def _staff_things(self):
        course = self.term.course
        draft = start_draft(course, {"problems": [{"use": "kernel-values"}]}, "Sample draft")
        job = start_job(course, self.assistant.member, "A job", "/teach", lambda progress: Finished(""))
        self.wait_for(job, self.assistant.member)
        return {
            "drafts/{name}": read_draft(course, draft).name,
            "problems/{number}": 1,
            "bank/{name}": "kernel-values",
            "jobs/{number}": job,
            "staff/{number}": self.site.staff("assistant", 2).member.number,
            "practice/{name}/{seed}": "kernel-values/1",
            "practice/{name}": "kernel-values",
            "static/{name}": "site.css",
        }

    def _lms(self):
        """A platform with a course on offer. It has no services, so nothing is sent to it."""
        course, address = self.term.course, self.site.address.replace("http:", "https:")
        platform = save_platform(course, Platform("Sample LMS", address, "client", *[address] * 3), "a test")
        offered = Context(1, platform.number, "deployment", "context", "Sample LMS course")
        with course.database.writing():
            course.database.insert(lti_contexts, [{"number": 1, "linked": False, "details": asdict(offered)}])
        link_context(course, 1, "a test")
        with course.database.writing():
            other = asdict(replace(offered, number=2, id="another"))
            course.database.insert(lti_contexts, [{"number": 2, "linked": False, "details": other}])
        public_keys(course)  # they are made on first use
        ticket = tickets.issue(course, "roster", {"context": offered.id, "users": []})
        return {"platforms/{number}": platform.number, "link/{number}": 2, "roster/{ticket}": ticket}

    def of(self, *whom):
        return [route for route in self.routes if route.who in whom]

    def address(self, route, token=""):
        path, ids = route.path, self.paper_ids if ON_PAPER.search(route.path) else self.ids
        for pattern, value in (ids | {"assignments/{name}": "exam"} if IN_CLASS.search(path) else ids).items():
            path = path.replace(f"/{pattern}", f"/{pattern.partition('/')[0]}/{value}")
        path = path.replace("{token}", token)
        assert "{" not in path, f"{route} needs a real id. Make one in Scene, and add it to `ids`."
        return path

    def student_token(self, route, token):
        """A course token as this route takes it. Work is sent to an open assignment, and read from a closed one."""
        if route.path.startswith("/my/"):
            return token
        name = "quiz" if ON_PAPER.search(route.path) else "hw2" if route.method == "POST" else "hw1"
        return f"{token}-{self.term.course.assignments[name].code}"

    def request(self, route, token="", cookie="", form=FORM, headers=None):
        """`token` goes wherever a route might look for one, and `cookie` stands where a staff session would."""
        sent = PAGE | (headers or {}) | ({"Authorization": f"Bearer {token}"} if token else {})
        sent["Connection"] = "close"  # on a kept one, each reply waits for a delayed acknowledgement
        sent["Cookie"] = f"{cookie_name(self.term.course)}={cookie}"
        as_json = JSON.get(route.path.rpartition("/")[2])
        body = {"json": as_json} if as_json else {"data": form}
        body |= {"files": {"files": ("scan.jpg", picture(0))}} if route.path.endswith("/paper/upload") else {}
        body = body if route.method == "POST" else {"params": NEEDED.get(route.path)}
        return self.site.client.request(route.method, self.address(route, token), headers=sent, **body)

    def as_member(self, route, member):
        """The reply to someone who has just signed in, once any job that it starts has ended."""
        session = staff.Session(staff.begin_session(self.term.course, member), member, [])
        form = NEEDED.get(route.path, {}) | {"form_key": session.form_key}
        reply = self.request(route, "", session.token, form)
        if job := re.fullmatch(r"/teach/jobs/(\d+)", reply.headers.get("location", "")):
            self.wait_for(int(job[1]), member)
        return reply

    def wait_for(self, job, member):
        while read_job(self.term.course, job, member).state == "running":
            time.sleep(0.05)

    def state(self):
        """Every row and every file, but for the sessions that the test begins and the grade sender's heartbeat."""
        files = [path for path in self.term.root.rglob("*") if path.is_file()]
        (database,) = (path for path in files if path.suffix in (".db", ".sqlite", ".sqlite3"))
        with closing(sqlite3.connect(database)) as connection:
            rows = {line for line in connection.iterdump() if not re.search("course_(sessions|lti_sender)", line)}
        return rows | {(path, hash(path.read_bytes())) for path in files if not path.name.startswith(database.name)}

    def secrets_in(self, reply):
        return [each for each in self.private if each in reply.text + str(reply.headers)]


@pytest.fixture
def scene(term, serve):
    return Scene(term, serve)


def is_sent_to_sign_in(reply):
    return reply.status_code == 303 and reply.headers["location"].startswith("/teach/sign-in?")


def is_let_in(route, reply):
    """A form may be refused for what it lacks, but a page must open."""
    fine = (200, 303, 307) if route.method != "POST" else (200, 303, 409, 422)
    return reply.status_code in fine and not is_sent_to_sign_in(reply)


def test_every_route_is_classified(term, serve):
    routes = routes_of(serve(term).app)
    unknown = [str(route) for route in routes if route.who is None]
    assert not unknown, f"Add these lines to ALLOWED in this file, under whoever may reach them: {unknown}"
    assert not LISTED.keys() - set(routes), "Remove from ALLOWED the routes that no longer exist."
    assert len(routes) == len(set(routes)), "Two routes have the same method and path."


def test_nobody_reaches_a_route_that_is_not_theirs(scene):
    course, site, student = scene.term.course, scene.site, scene.site.token(FIRST)
    instructor, assistant, former = scene.instructor, scene.assistant, site.staff(number=2).member
    team.set_active(course, instructor.member, former, False)
    left_open = staff.Session(staff.begin_session(course, former), former, [])
    before, faults = scene.state(), []

    def check(route, visitor, reply, is_refused):
        if not is_refused or scene.secrets_in(reply):
            faults.append(f"{route} is for {route.who}, but gave {visitor} {reply.status_code}")

    for route in scene.of("assistants", "instructors"):
        is_form = route.method not in ("GET", "HEAD")
        for visitor, token, key in (
            ("nobody", "", instructor.form_key),
            ("a student", student, staff.Session(student, former, []).form_key),
            ("a dropped student", scene.dropped_token, ""),
            ("a deactivated instructor", left_open.token, left_open.form_key),
        ):
            reply = scene.request(route, token, token, FORM | {"form_key": key})
            check(route, visitor, reply, reply.status_code == 403 if is_form else is_sent_to_sign_in(reply))
        signed_in = [("an assistant", assistant, assistant.form_key, {})] * (route.who == "instructors")
        signed_in += [
            ("a form with no key", instructor, "", {}),
            ("a form with another's key", instructor, assistant.form_key, {}),
            ("a form from another site", instructor, instructor.form_key, {"Sec-Fetch-Site": "cross-site"}),
        ] * is_form
        for visitor, client, key, headers in signed_in:
            reply = scene.request(route, "", client.cookie["value"], FORM | {"form_key": key}, headers)
            check(route, visitor, reply, reply.status_code == 403)

    strangers = {"a guess": new_token(), "a dropped student": scene.dropped_token, "an old link": scene.replaced_token}
    strangers["an assistant's session"] = assistant.cookie["value"]
    for route in scene.of("the student"):
        for visitor, token in strangers.items():
            reply = scene.request(route, scene.student_token(route, token), assistant.cookie["value"])
            check(route, visitor, reply, reply.status_code == 404)
    strangers |= {"a student": student, "a student's sheet": site.sheet("hw1", FIRST).rpartition("/")[2]}
    for route in scene.of("the holder of a release's staff link", "the holder of an invitation", "the LMS"):
        for visitor, token in strangers.items():
            form = FORM | dict.fromkeys(("password", "ticket", "state", "id_token", "proof", "chosen"), token)
            reply = scene.request(route, token, assistant.cookie["value"], form)
            check(
                route, visitor, reply, reply.status_code in ((400, 403, 404, 422) if route.who == "the LMS" else (404,))
            )
    for route in scene.of("anyone"):
        if route.method != "POST":
            check(route, "nobody", scene.request(route), True)

    assert not faults, "If a route is meant to be open to them, list it in ALLOWED:\n" + "\n".join(faults)
    assert list(scene.state() ^ before) == []


def test_a_student_reaches_nothing_of_anothers_and_everyone_reaches_their_own(scene):
    course, site = scene.term.course, scene.site

    def as_student(route, student):
        return scene.request(route, scene.student_token(route, site.token(student)), form={"answer:1.times1": "1"})

    for route in scene.of("the student"):
        reply = as_student(route, FIRST)
        assert scene.secrets_in(reply) == [], route
        assert reply.status_code == 404 or not re.search("receipts|attachments|scripts|pages", route.path), route
    assert [len(course.assignments["hw2"].records.attempts(each)) > 0 for each in (FIRST, SECOND)] == [True, False]
    assert scene.instructor.submit("/teach/requests/1").status_code == 422
    theirs = site.staff("assistant", 2).get(f"/teach/jobs/{scene.ids['jobs/{number}']}")
    assert theirs.status_code == 404

    tokens = {
        "the holder of a release's staff link": staff_link(course.assignments["hw1"].records, site.address)[-40:],
        "the holder of an invitation": staff.invite(course, "assistant"),
    }
    members = {"assistants": scene.assistant.member, "instructors": scene.instructor.member}

    def as_rightful(route):
        if route.who in members:
            return scene.as_member(route, members[route.who])
        return (
            as_student(route, SECOND) if route.who == "the student" else scene.request(route, tokens.get(route.who, ""))
        )

    routes = scene.of("anyone", "the student", *tokens, *members)
    for each in scene.term.course.assignments.values():  # a page would store these, which are only a cache
        each.scores.of_class(each.records)
    before, replies = scene.state(), {route: as_rightful(route) for route in routes if route.method != "POST"}
    assert list(scene.state() ^ before) == [], "A GET has changed something."
    own = {each for route, reply in replies.items() if route.who == "the student" for each in scene.secrets_in(reply)}
    assert own >= {ESSAY, REASON, WRITTEN, "Sample Student 02"}  # so finding none of them above means something
    forms = [route for route in routes if route.method == "POST"]
    for route in sorted(
        forms, key=lambda each: (each.who == "instructors", each.path.endswith(("delete", "withdraw", "remove")))
    ):
        replies[route] = as_rightful(route)
    assert [f"{route}: {reply.status_code}" for route, reply in replies.items() if not is_let_in(route, reply)] == []
