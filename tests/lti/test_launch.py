"""Launches: what is checked, who the user is, and where they land."""

import re
import time
from datetime import timedelta

import pytest

from autograder.course.people import staff, team
from autograder.lti import tickets
from autograder.lti.messages import role_of
from autograder.release.records.store import now
from tests.course.term import FIRST, SECOND, THIRD, in_days
from tests.lti.campus import begin_login, value
from tests.lti.stand_in import ASSISTANT, CLIENT, LEARNER, LTI, ROLE, TEACHER, key
from tests.web.course.site import PAGE, PASSWORD, words


def test_a_student_lands_on_their_page_or_sheet_with_no_cookie(campus):
    term, client = campus.term, campus.client
    home = campus.launch("s1", email=FIRST.upper()).headers["location"]
    assert home.startswith("/my/") and home != campus.site.home(FIRST)
    sheet = client.get(campus.launch("s1", assignment="hw2").headers["location"])
    assert "Sample hw2" in sheet.text and term.seat("hw2", FIRST).variant in sheet.text
    assert "cookie" not in sheet.request.headers

    term.set_course(end=f"[opens]\nhw3 = {in_days(2).isoformat()}")
    assert "Sample hw3 is not open It opens on" in words(campus.launch("s1", assignment="hw3"))
    assert "has not published it" in words(campus.launch("s1", assignment="gone"))
    term.write("roster.csv", f"email\n{SECOND}\n")
    term.build()
    assert "no longer on the roster" in words(campus.launch("s1"))


def test_a_message_with_any_fault_is_refused(campus):
    faults = [
        ({"signer": key("another")}, "not signed with its registered key"),
        ({"iss": "https://other.example"}, "another issuer"),
        ({"aud": "another"}, "another tool"),
        ({"aud": [CLIENT, "another"]}, "another tool"),
        ({"azp": "another"}, "another tool"),
        ({"nonce": "another"}, "another request"),
        ({"exp": int(time.time()) - 600}, "out of date"),
        ({"iat": int(time.time()) + 600}, "out of date"),
        ({"exp": None}, "no date"),
        ({"sub": None}, "sub is missing"),
        ({f"{LTI}version": "1.1"}, "version is not valid"),
        ({f"{LTI}context": None}, "context is missing"),
        ({f"{LTI}deployment_id": "another"}, "another course in the LMS"),
        ({"roles": [f"{ROLE}#Mentor"]}, "Only the course"),
    ]
    for claims, said in faults:
        reply = campus.launch("s1", email=FIRST, **claims)
        assert (reply.status_code, said in words(reply)) == (422, True), claims
    for token in ("", "a.b.c", "eyJhbGciOiJub25lIn0.e30.", "é"):
        query, headers = begin_login(campus.client, campus.lms.login())
        reply = campus.client.post("/lti/launch", data={"state": query["state"], "id_token": token}, headers=headers)
        assert "not signed" in words(reply)
    assert campus.who("s1", email=FIRST, aud=[CLIENT, "another"], azp=CLIENT) == FIRST
    campus.lms.key = key("another")
    assert campus.who("s1") == FIRST, "a platform may change its key"
    for asked in (campus.lms.login(client_id="another"), campus.lms.login(iss="https://other.example")):
        assert "is not registered" in words(campus.client.get("/lti/login", params=asked, headers=PAGE))


def test_a_login_works_once_at_any_worker_and_only_in_its_own_browser(campus, serve, monkeypatch):
    lms, other = campus.lms, serve(campus.term).client

    def answered(**asked):
        query, headers = begin_login(campus.client, lms.login(**asked))
        return lms.authorize(query, lms.message("s1", LEARNER, email=FIRST)), headers

    form, headers = answered()
    assert other.post("/lti/launch", data=form, headers=headers).status_code == 303
    assert "used already" in words(campus.client.post("/lti/launch", data=form, headers=headers))
    assert "Open in a new window" in words(other.post("/lti/launch", data=answered()[0], headers=PAGE))

    for is_own, sent_from, status in (
        (True, "same-origin", 303),
        (False, "same-origin", 403),
        (True, "cross-site", 403),
    ):
        form, headers = answered(lti_storage_target="_parent")
        asking, proof = other.post("/lti/launch", data=form, headers=PAGE), headers["Cookie"].partition("=")[2]
        assert proof not in asking.text
        form = {"ticket": value(asking, "ticket"), "proof": proof if is_own else ""}
        assert campus.client.post("/lti/proof", data=form, headers={"Sec-Fetch-Site": sent_from}).status_code == status

    form, headers = answered()
    monkeypatch.setattr(tickets, "now", lambda: now() + timedelta(minutes=11))
    assert "left open for too long" in words(other.post("/lti/launch", data=form, headers=headers))


def test_students_are_matched_by_what_is_vouched_for_and_never_guessed(campus):
    term, teacher = campus.term, campus.teacher
    rows = (f"Sample Student 0{n},{email},00{n}7,{n}1" for n, email in enumerate((FIRST, SECOND, THIRD), 1))
    term.write("roster.csv", "name,email,sid,canvas id\n" + "\n".join(rows))
    term.build()
    assert campus.who("both", email=FIRST, **{f"{LTI}lis": {"person_sourcedid": "0027"}}) is None
    assert campus.who("named", name="Sample Student 03") is None
    assert campus.who("31", **{f"{LTI}custom": {"canvas_user_id": "$Canvas.user.id"}}) is None
    assert campus.who("s1", **{f"{LTI}lis": {"person_sourcedid": "17"}}) == FIRST
    assert campus.who("s2", **{f"{LTI}custom": {"canvas_user_id": 21}}) == SECOND
    assert campus.who("s1", email=THIRD) == FIRST, "the stored identity comes first"
    assert campus.who("second account", email=SECOND) is None
    assert "4 LMS users could not be matched" in words(teacher.get("/teach/lms"))

    def act(action, shown, **fields):
        page = teacher.get("/teach/lms/students").text
        user = re.search(rf'<div>{shown}.*?name="user" value="(\w+)"', page, re.DOTALL)[1]
        return words(teacher.submit(f"/teach/lms/students/{action}", user=user, **fields))

    assert "has no student" in act("link", "Sample Student 03", student="nobody")
    assert "is now Sample Student 03" in act("link", "Sample Student 03", student=THIRD)
    assert campus.who("named") == THIRD
    visit = campus.launch("named", assignment="hw1").headers["location"]
    assert "no longer linked" in act("unlink", "Sample Student 03 is")
    assert campus.client.get(visit).status_code == 404 and campus.who("named", email=THIRD) is None
    assert "has the same email or ID" in act("add", SECOND)
    assert SECOND not in act("dismiss", SECOND)
    assert "is in the class" in act("add", "LMS user 31")
    assert term.seat("hw1", campus.who("31")) and len(term.course.people.enrolled) == 4


def test_another_lms_course_is_refused_until_one_of_our_instructors_links_it(campus):
    assert campus.who("s1", email=FIRST) == FIRST
    assert "belongs to another course in the LMS" in words(campus.launch("s1", context="term-2"))
    assert "term-2" not in campus.teacher.get("/teach/lms").text, "a student's launch offers nothing"
    for choosing in (None, {}):
        refused = campus.launch("t2", TEACHER, context="term-2", choosing=choosing)
        assert "is linked to Machine Learning, term-1" in words(refused) and "ticket" not in refused.text
    campus.link(context="term-2", **{f"{LTI}deployment_id": "new"})
    assert campus.who("s1", context="term-2", **{f"{LTI}deployment_id": "new"}) == FIRST
    assert campus.who("s1") is None
    campus.teacher.submit("/teach/lms/unlink")
    assert "not linked to the LMS yet" in words(campus.launch("s1"))


def enter(campus, launched, **fields):
    reply = campus.client.post("/teach/lms/enter", data={"ticket": value(launched, "ticket"), **fields}, headers=PAGE)
    token = next((each.value for each in campus.client.cookies.jar if not each.name.endswith("browser")), "")
    campus.client.cookies.clear()
    session = staff.session(campus.term.course, token)
    return reply, session and session.member


def test_staff_sign_in_with_their_role_and_the_log_names_them(campus):
    course = campus.term.course
    launched = campus.launch("t2", ASSISTANT, name="Sample Helper", email="helper@example.edu", assignment="hw1")
    assert 'target="_blank"' in launched.text
    reply, member = enter(campus, launched)
    assert (reply.headers["location"], member.role) == ("/teach/assignments/hw1", "assistant")
    assert course.events()[-1][1:] == ("Sample Helper <helper@example.edu>", "Sign in from the LMS")
    assert enter(campus, launched)[1] is None, "it works once"
    assert staff.authenticated(course, "helper@example.edu", "") is None

    promoted = enter(campus, campus.launch("t2", ["Instructor"]))[1]
    assert (promoted.number, promoted.role) == (member.number, "instructor")
    assert enter(campus, campus.launch("t3", TEACHER))[1].signature == "LMS user t3"
    team.set_active(course, campus.teacher.member, member, False)
    for choosing in (None, {}):
        assert "deactivated" in words(campus.launch("t2", TEACHER, choosing=choosing))


def test_an_email_address_alone_opens_no_account(campus):
    owner = campus.teacher.member
    launched = campus.launch("t2", ASSISTANT, email=owner.email)
    for fields, said in (({}, "Give its password once"), ({"password": "not the password"}, "That is not this")):
        reply, member = enter(campus, launched, **fields)
        assert member is None and said in words(reply)
    assert enter(campus, launched, password=PASSWORD)[1] == owner
    assert enter(campus, campus.launch("t2", ASSISTANT))[1] == owner
    assert enter(campus, campus.launch("t3", TEACHER, email=owner.email))[1] is None


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        (["Learner"], "student"),
        (["urn:lti:role:ims/lis/Instructor"], "instructor"),
        (["Instructor", "TeachingAssistant"], "assistant"),
        ([f"{ROLE}#Administrator"], "instructor"),
        ([*LEARNER, "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"], "student"),
        (["http://purl.imsglobal.org/vocab/lis/v2/system/person#Administrator"], "other"),
        ([f"{ROLE}/Learner#Instructor"], "student"),
        ([], "other"),
    ],
)
def test_only_a_role_in_the_course_counts(roles, role):
    assert role_of(roles) == role


def test_only_registered_platforms_may_frame_us_and_never_the_staff_site(strangers):
    site, teacher = strangers.site, strangers.teacher
    framed = ["/", "/practice/split-table", "/lti/login", site.home(FIRST), site.sheet("hw1", FIRST)]

    def ancestors(paths):
        policies = (teacher.get(path).headers["content-security-policy"] for path in paths)
        return {policy.partition("frame-ancestors ")[2] for policy in policies}

    assert ancestors(framed) == {"'none'"}
    strangers.register()
    assert ancestors(framed) == {strangers.lms.address}
    assert ancestors(["/teach", "/teach/lms", "/teach/sign-in", "/staff/none"]) == {"'none'"}
    teacher.submit("/teach/lms/platforms/1/remove")
    assert ancestors(framed) == {"'none'"}


def test_an_instructor_picks_links_that_come_with_their_columns(campus):
    lms = campus.lms

    def choose(picker, **fields):
        return campus.client.post("/lti/choose", data={"ticket": value(picker, "ticket"), **fields}, headers=PAGE)

    def returned(reply):
        assert lms.handle("POST", "/chosen", {}, f"JWT={value(reply, 'JWT')}")[0] == 200
        return lms.chosen

    for roles in (LEARNER, ASSISTANT):
        assert "Only an instructor" in words(campus.launch("t2", roles, choosing={}))
    picker = campus.launch("t1", TEACHER, choosing={})
    assert "Choose what to add first" in words(choose(picker))
    assert "no longer in the course" in words(choose(picker, chosen="other"))
    home, sheet = returned(choose(picker, chosen=["/", "hw2"]))
    assert home == {"type": "ltiResourceLink", "title": "Sample Course", "url": f"{campus.site.address}/lti/launch"}
    assert (sheet["custom"], sheet["lineItem"]["scoreMaximum"]) == ({"assignment": "hw2"}, 10)
    assert "used already" in words(choose(picker, chosen="hw1"))

    picker = campus.launch("t1", TEACHER, choosing={"accept_multiple": False, "accept_lineitem": False})
    assert "only one link" in words(choose(picker, chosen=["hw1", "hw2"]))
    assert "lineItem" not in returned(choose(picker, chosen="hw1"))[0]
    assert returned(choose(campus.launch("t1", TEACHER, choosing={}), chosen="hw1", cancel="on")) == []
