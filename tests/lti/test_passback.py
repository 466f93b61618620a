"""Marks on their way to the LMS. Each sheet has five parts of 2 points, so the expected marks are plain to see."""

import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime, timedelta

import httpx
import pytest

from autograder.course.schema import lti_sender
from autograder.lti import outbox, sender
from autograder.lti.sender import Sender
from autograder.release.changes.hand_marks import HandMark
from autograder.release.records.store import now
from autograder.web.serving import app_for
from tests.course.term import FIRST, SECOND, THIRD, Term, answers, in_days
from tests.lti import stand_in
from tests.lti.campus import STUDENTS
from tests.lti.stand_in import CANVAS
from tests.web.course.site import words
from tests.web.servers import running

SHOWN = 'show_marks = "now"'


@pytest.fixture
def site(term, serve):
    term.set_course(top="free_late_days = 1")
    term.set_assignment("hw1", SHOWN, due=2)
    term.set_assignment("hw2", 'show_marks = "after-due"', due=2)
    term.set_assignment("hw3", f"{SHOWN}\nlate_penalty = 0.1\nlate_days = 3", due=-5)
    term.set_assignment("exam", SHOWN, essay=True)
    term.build()
    return serve(term)


@pytest.fixture
def lms(campus):
    """It knows the three students, and has a column for hw1 that nobody has launched."""
    campus.meet_the_class()
    campus.lms.add_column("hw1")
    return campus.lms


def hand_in_whole(term, name, student, right):
    """Hand in, and give the exam's written answer 0, since no mark is sent before that is marked."""
    term.hand_in(name, student, right)
    if name == "exam":
        term.editor(name).override([HandMark(student, "2a", "0")])


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_copy_of_the_folder_sends_no_marks_until_an_instructor_says_so(campus, lms, serve, tmp_path):
    campus.term.hand_in("hw1", FIRST, 3)
    with closing(Term(tmp_path / "copy")) as copy:
        shutil.copytree(campus.term.root, copy.root, dirs_exist_ok=True)
        with closing(Sender(copy.course)) as one:
            one.round()
            assert lms.cells == {}
            instructor = serve(copy).staff(number=2)
            assert "copied or moved" in words(instructor.get("/teach/lms"))
            assert "copied or moved" not in words(instructor.submit("/teach/lms/resume"))
            one.round()
    assert list(lms.cells.values()) == [(6, 10)]


def test_the_lms_follows_every_change_to_a_mark(campus, lms):
    term, release = campus.term, campus.term.course.release_folder("hw1")
    with closing(Sender(term.course)) as one:

        def marks():
            one.round()
            return {subject: mark for (_, subject), mark in lms.cells.items()}

        assert marks() == {}
        term.hand_in("hw1", FIRST, 3, days=-1)
        assert marks() == {"s1": (6, 10)}
        assert datetime.fromisoformat(lms.posts[0][2]["submission"]["submittedAt"]) < in_days(-0.9)
        term.hand_in("hw1", FIRST, 4)
        lines = "".join(f"{label}: {text}\n" for label, text in answers("hw1", 1).items())
        sheet = f"student: {SECOND}\nvariant: {term.seat('hw1', SECOND).variant}\n{lines}"
        term.run("grade", release, term.write("in/answers.txt", sheet))
        assert marks() == {"s1": (8, 10), "s2": (2, 10)}
        term.run("regrade", release, "1e", "--drop", "--apply", "--why", "a reason")  # four parts share the 10 points
        assert marks() == {"s1": (10, 10), "s2": (2.5, 10)}
        term.editor("hw1").undo(len(term.course.assignments["hw1"].records.history().changes))
        term.editor("hw1").override([HandMark(SECOND, "total", "7.5")])
        assert marks() == {"s1": (8, 10), "s2": (7.5, 10)}
        term.editor("hw1").excuse([FIRST, THIRD])
        assert marks() == {"s2": (7.5, 10)}
        term.editor("hw1").undo(len(term.course.assignments["hw1"].records.history().changes))
        assert marks() == {"s1": (8, 10), "s2": (7.5, 10)}
    sent = len(lms.posts)
    campus.retry()
    assert len(lms.posts) == sent == lms.requests.count("scores"), "nothing is refused, or sent again"
    assert lms.submissions["hw1", "s1"] == 1 and "s3" not in [subject for _, subject, _ in lms.posts]
    assert "Sample hw1 Has a column 2 0 0" in words(campus.teacher.get("/teach/lms"))


def test_a_mark_goes_as_the_course_counts_it_and_only_once_its_student_may_see_it(campus, lms):
    term = campus.term
    for name in ("hw2", "hw3", "exam"):
        lms.add_column(name)
    term.hand_in("hw2", FIRST, days=-3)
    term.hand_in("hw3", FIRST, days=-3.5)  # two days late, of which one is free
    term.hand_in("exam", FIRST, more={"2a": "Because."})
    campus.send()
    known = {("hw3", "s1"): (9, 10), ("hw3", "s2"): (0, 10), ("hw3", "s3"): (0, 10)}
    assert lms.cells == known and lms.submissions["hw3", "s2"] == 0
    term.editor("exam").override([HandMark(FIRST, "2a", "3")])
    known["exam", "s1"] = (13, 14)
    term.editor("hw2").settings({"due": in_days(-1).isoformat()})
    campus.send()
    assert lms.cells == known | {("hw2", "s1"): (10, 10), ("hw2", "s2"): (0, 10), ("hw2", "s3"): (0, 10)}
    term.editor("hw2").settings({"show_marks": "never"})
    campus.send()
    assert lms.cells == known


def test_failures_are_shown_and_tried_again_after_longer_and_longer(campus, lms, monkeypatch):
    campus.term.hand_in("hw1", FIRST)
    lms.faults["scores"] = [503, 429, 500, 500]
    clock, pauses = now(), []
    with monkeypatch.context() as patch:
        patch.setattr(outbox, "now", lambda: clock)
        campus.send()
        page = words(campus.teacher.get("/teach/lms"))
        assert "1 mark did not go" in page and "answered 503: Something went wrong. For Sample Student 01" in page
        assert "Has a column 0 1 0" in page
        for tries in (1, 2, 3, 4):
            campus.send()
            assert lms.requests.count("scores") == tries, "it is not due yet"
            (entry,) = outbox.troubled(campus.term.course)
            pauses.append((entry.next_at - clock).total_seconds())
            clock = entry.next_at
            campus.send()
    assert pauses == [40, 40, 60, 120], "15, 30, 60 and 120 seconds, but never less than Retry-After"
    assert lms.cells == {("hw1", "s1"): (10, 10)}

    lms.unpublished.add("hw1")
    campus.term.hand_in("hw1", SECOND, 2)
    campus.send()
    page = words(campus.teacher.get("/teach/lms"))
    assert "422: This assignment is still unpublished" in page and "Has a column 1 0 1" in page
    lms.unpublished.clear()
    lms.audience = "https://changed.example"
    campus.retry()
    assert "gave no access token" in words(campus.teacher.get("/teach/lms"))
    lms.audience = stand_in.AUDIENCE
    campus.teacher.submit("/teach/lms/keeping", keeps="on")
    campus.retry()
    assert (lms.cells["hw1", "s2"], lms.submissions["hw1", "s2"]) == ((4, 10), 1)
    assert [score[CANVAS]["prioritize_non_tool_grade"] for *_, score in lms.posts] == [False, True]
    assert "did not go" not in words(campus.teacher.get("/teach/lms"))


def test_a_mark_arrives_and_counts_once_whatever_becomes_of_its_message(campus, lms, monkeypatch):
    lms.add_column("exam")
    cells = [(name, subject) for name in ("hw1", "exam") for subject in STUDENTS]
    for fault, (name, subject) in zip(["hang", "take and hang", "take and drop", "repeat", 401], cells, strict=False):
        hand_in_whole(campus.term, name, STUDENTS[subject], 4)
        lms.faults["scores"] = [fault]
        with closing(Sender(campus.term.course)) as one, monkeypatch.context() as patch:
            if "hang" in str(fault):
                patch.setattr(sender.Services, "request", impatient(sender.Services.request))
            one.round()
        if "hang" in str(fault):
            assert lms.hanging.wait(60)
            lms.hanging.clear()
        assert bool(outbox.troubled(campus.term.course)) == (fault != 401), "a withdrawn token is replaced at once"
        campus.retry()
        assert lms.cells[name, subject][0] == 8 and outbox.troubled(campus.term.course) == []
        assert lms.submissions[name, subject] == (fault != "hang"), "one that may have arrived is not announced again"


def impatient(request):
    """Gives up on a score after a second."""
    waits = {"GET": 60, "POST": httpx.Timeout(60, read=1)}
    return lambda self, method, *given, **more: request(self, method, *given, **more, timeout=waits[method])


def test_columns_come_and_go_and_a_student_who_has_left_is_left_alone(campus, lms):
    term = campus.term
    term.hand_in("hw1", FIRST)
    term.hand_in("hw1", SECOND)
    lms.columns["hw1"]["tag"] = "added by hand"
    campus.send()
    assert lms.cells == {}
    campus.launch("s1", assignment="hw1")
    lms.faults["scores"] = [None, 500]
    campus.retry()
    assert len(lms.cells) == 1
    term.write("roster.csv", f"email\n{THIRD}\n")
    term.build()
    campus.retry()
    assert len(lms.cells) == 1 and outbox.troubled(term.course) == []
    del lms.columns["hw1"]
    lms.faults["lineitems"] = [500]
    campus.retry()
    assert "Sample hw1 Has a column" in words(campus.teacher.get("/teach/lms"))
    campus.retry()
    assert "Sample hw1 Not added" in words(campus.teacher.get("/teach/lms"))


def test_a_sender_that_was_replaced_records_and_sends_nothing_more(campus, lms, monkeypatch):
    term = campus.term
    term.hand_in("hw1", FIRST, 1)
    term.hand_in("hw1", SECOND, 1)
    lms.faults["scores"] = ["take and hang"]
    with closing(Sender(term.course)) as slow:
        thread = threading.Thread(target=slow.round)
        thread.start()
        assert lms.hanging.wait(60)
        term.hand_in("hw1", FIRST, 5)
        term.hand_in("hw1", SECOND, 5)
        campus.send()
        assert len(lms.posts) == 1, "the lease is still held"
        monkeypatch.setattr(sender, "LEASE", timedelta(0))
        campus.send()
        lms.wake.set()
        thread.join()
    assert lms.cells == {("hw1", "s1"): (10, 10), ("hw1", "s2"): (10, 10)} and len(lms.posts) == 3
    assert outbox.counts(term.course) == {(1, "sent"): 2}


def test_the_sender_lives_as_long_as_the_app_and_is_idle_with_no_platform(term):
    def senders():
        return sum(thread.name == "lti-sender" for thread in threading.enumerate())

    before, app = senders(), app_for(term.root)
    with closing(app.state.course.database), running(app) as client:
        client.get("/healthz")
        assert senders() == before + 1
        term.course.database.writing = None  # so that any write fails
        Sender(term.course).round()
    assert senders() == before


def test_after_a_kill_in_mid_passback_every_mark_arrives_and_none_counts_twice(campus, lms, serve, monkeypatch):
    term, expected = campus.term, {}
    lms.add_column("exam")
    for first, (name, out_of) in enumerate((("hw1", 10), ("exam", 14)), 1):
        for right, (subject, email) in enumerate(STUDENTS.items(), first):
            hand_in_whole(term, name, email, right)
            expected[name, subject] = 2 * right, out_of
    lms.faults["scores"] = [None, None, "take and hang"]
    command = [sys.executable, "-m", "autograder", "serve", str(term.root), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            assert lms.hanging.wait(120)
        finally:
            server.kill()
    assert (server.returncode, len(lms.cells)) == (-9, 3)

    # Two workers start again, as if after the dead one's lease has run out.
    monkeypatch.setattr(sender, "PAUSE_SECONDS", 0.2)
    with term.course.database.writing():
        term.course.database.update(lti_sender, beat_at=now() - sender.LEASE)
    for _ in range(2):
        serve(term)
    until(lambda: outbox.counts(term.course) == {(1, "sent"): 3, (2, "sent"): 3})
    assert lms.cells == expected
    assert dict(lms.submissions) == dict.fromkeys(expected, 1)
    assert len(lms.posts) == lms.requests.count("scores") == 7, "only the one that was in doubt goes again"


class TestOnEachDatabase:
    @pytest.fixture
    def term(self, each_term):
        return each_term

    def test_several_senders_that_start_at_once_send_each_mark_once(self, campus, lms):
        for right, email in enumerate(STUDENTS.values(), 1):
            campus.term.hand_in("hw1", email, right)
        lms.faults["scores"] = [422]
        for _ in range(2):
            with ThreadPoolExecutor(4) as workers:
                list(workers.map(lambda _: campus.send(), range(4)))
            page = words(campus.teacher.submit("/teach/lms/retry"))
        assert lms.cells == {("hw1", "s1"): (2, 10), ("hw1", "s2"): (4, 10), ("hw1", "s3"): (6, 10)}
        assert lms.requests.count("scores") == 4 and "Has a column 3 0 0" in page
