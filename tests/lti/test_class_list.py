"""Loading the roster from the LMS."""

from autograder.lti import class_list
from autograder.release.records.links import new_token
from tests.course.term import FIRST, SECOND, THIRD
from tests.lti import stand_in
from tests.lti.campus import STUDENTS, value
from tests.lti.stand_in import ASSISTANT, LEARNER, TEACHER
from tests.web.course.site import words


def enrolled(campus):
    return {person.student.id: person.student.name for person in campus.term.course.people.enrolled}


def apply(campus, preview, **fields):
    return words(campus.teacher.submit(preview.url.path, digest=value(preview, "digest"), **fields))


def test_every_page_is_read_and_a_failed_page_is_not_an_empty_class(campus):
    lms, before = campus.lms, enrolled(campus)
    assert "lists no active students" in words(campus.teacher.submit("/teach/lms/roster"))
    for number in range(120):
        lms.enrol(f"u{number}")
    for faults in ([500], [None, 503], [None, None, "take and drop"], [None, 200]):
        lms.faults["members"] = faults
        assert "could not be fetched, so nothing was changed" in words(campus.teacher.submit("/teach/lms/roster"))
    assert enrolled(campus) == before
    class_list.fetch_class_list(campus.term.course, ticket := new_token())
    users = class_list.fetched_class_list(campus.term.course, ticket).users
    assert [user.subject for user in users] == [f"u{number}" for number in range(120)]


def test_a_list_is_previewed_then_applied_and_members_need_no_name_or_email(campus, monkeypatch):
    monkeypatch.setattr(stand_in, "PAGE_SIZE", 3)
    lms, before = campus.lms, enrolled(campus)
    assert campus.who("s2", email=SECOND) == SECOND
    lms.enrol("s1", email=FIRST, given_name="Renamed", family_name="Student", lis_person_sourcedid="0042")
    lms.enrol("s2", name=None)
    lms.enrol("new", ["Learner"], name='=Sample, "New"\nStudent', email="new@example.edu")
    lms.enrol("Anon")
    lms.enrol("anon")
    lms.enrol("s3", email=THIRD, status="Inactive")
    lms.enrol("t1", TEACHER)
    lms.enrol("t2", ASSISTANT)
    lms.enrol("preview", [*LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"])
    preview = campus.teacher.submit("/teach/lms/roster")
    assert "Join 3 Drop 1 Return 0 Change details 1" in words(preview) and enrolled(campus) == before
    assert "3 joined, 1 dropped, 1 updated" in apply(campus, preview)

    after = enrolled(campus)
    assert (after[FIRST], after[SECOND], THIRD in after) == ("Renamed Student", before[SECOND], False)
    assert after["new@example.edu"] == '=Sample, "New" Student'
    assert {campus.who(subject) for subject in ("s1", "s2", "new", "Anon", "anon")} == set(after) and len(after) == 5
    assert campus.term.seat("hw1", campus.who("anon"))
    assert "already matches" in words(campus.teacher.submit("/teach/lms/roster"))


def test_a_namesake_waits_and_nobody_drops_unseen(campus):
    lms, before = campus.lms, enrolled(campus)
    lms.enrol("s1", name=before[FIRST])
    lms.enrol("new", email="new@example.edu")
    preview = campus.teacher.submit("/teach/lms/roster")
    assert "Join 1 Drop 2" in words(preview) and "will wait to be matched by hand" in words(preview)
    assert "Tick the box" in apply(campus, preview)
    adding = campus.teacher.get(preview.url.path, params={"scope": "add"})
    assert "changed since that preview" in apply(campus, adding, sure="on")
    assert "1 LMS user could not be matched" in apply(campus, adding, scope="add")
    assert set(enrolled(campus)) == {*STUDENTS.values(), "new@example.edu"} and campus.who("s1") is None
