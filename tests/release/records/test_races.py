"""Marking is done before the write lock is taken, so these tests make things happen in between."""

import threading
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import partial

import pytest

from autograder.core.errors import StudentError
from autograder.release.changes.regrade_planning import plan_regrade
from autograder.release.records import attempts, book
from autograder.release.records.book import Outdated
from autograder.release.records.database import StorageError
from autograder.release.records.store import Store
from autograder.release.use_cases.handing_in import Closed
from autograder.release.use_cases.portal import Portal
from autograder.release.use_cases.rush import Waiting, hand_in_together
from tests.release.homework import FIRST, SECOND, THIRD
from tests.release.records.course import DUE, ONE_PART, RIGHT, SLIP, submit

ACCEPT_50 = ("regrade", "1c", "--accept", "50")


class Marker:
    """Watches the real marker. Another thread runs `meanwhile` to its end just after the first sheet is marked."""

    def __init__(self, monkeypatch, records, meanwhile):
        self.under_lock = []  # for each sheet that this thread marked
        thread, mark_sheet = threading.current_thread(), attempts.mark_sheet

        def watched(*arguments):
            result = mark_sheet(*arguments)
            if threading.current_thread() is thread:
                self.under_lock.append(records.store.database.is_writing)
                if self.under_lock == [False]:
                    with ThreadPoolExecutor(1) as other:
                        other.submit(meanwhile).result()
            return result

        monkeypatch.setattr(attempts, "mark_sheet", watched)


def hand_in(portal, student, answers):
    return portal.hand_in(portal.records.release.find(student), answers.encode(), "form", DUE)


def stored_scores(records, student):
    return [each.result.score for each in records.attempts(student)]


def test_a_hand_in_is_marked_once_while_others_hand_in(course, monkeypatch):
    with course.records() as records:
        portal = Portal(records)
        marker = Marker(monkeypatch, records, lambda: hand_in(portal, SECOND, SLIP))
        hand_in(portal, FIRST, RIGHT)
        assert marker.under_lock == [False]
        assert [stored_scores(records, each) for each in (FIRST, SECOND)] == [[6], [4]]


@pytest.mark.parametrize(
    ("earlier", "meanwhile", "score"),
    [
        ((), ACCEPT_50, 4),
        ((ACCEPT_50,), ("undo", "1"), 2),
        ((), ("override", FIRST, "1c", "1.5"), Fraction(7, 2)),
    ],
)
def test_a_change_between_marking_and_storing_is_in_the_stored_mark(course, monkeypatch, earlier, meanwhile, score):
    for change in earlier:
        course.change(*change)
    with course.records() as records:
        portal = Portal(records)
        hand_in(portal, FIRST, "1c: 50")
        marker = Marker(monkeypatch, records, lambda: course.change(*meanwhile))
        hand_in(portal, FIRST, ONE_PART)
        assert marker.under_lock == [False, True]
        assert stored_scores(records, FIRST) == [score - 2, score]


def test_a_limit_that_is_set_between_marking_and_storing_holds(course, monkeypatch):
    with course.records() as records:
        submit(records, FIRST, SLIP.encode(), "form", DUE)
        Marker(monkeypatch, records, lambda: course.change("settings", "--attempts", "1"))
        with pytest.raises(Closed, match="no attempts left"):
            submit(records, FIRST, RIGHT.encode(), "form", DUE)
        assert stored_scores(records, FIRST) == [4]


@pytest.mark.parametrize("is_retry", [False, True])
def test_two_that_are_marked_together_use_the_last_attempt_once(course, monkeypatch, is_retry):
    course.change("settings", "--attempts", "1")
    both_marked, mark_sheet = threading.Barrier(2, timeout=60), attempts.mark_sheet
    monkeypatch.setattr(attempts, "mark_sheet", lambda *given: (mark_sheet(*given), both_marked.wait())[0])
    with course.records() as one, course.records() as other, ThreadPoolExecutor(2) as pool:
        work = {one: RIGHT, other: RIGHT if is_retry else SLIP}
        sent = [pool.submit(submit, records, FIRST, text.encode(), "form", DUE) for records, text in work.items()]
        refusals = [type(each.exception()) for each in sent if each.exception()]
        (stored,) = one.attempts(FIRST)
        assert {(each.result().number, each.result().sha256) for each in sent if not each.exception()} == {
            (1, stored.sha256)
        }
        assert refusals == [Closed] * (not is_retry)
        assert len(one.store.refused_files()) == len(refusals)


def test_a_regrade_that_was_rolled_back_marks_nothing_later(course):
    with course.records() as records:
        portal = Portal(records)
        with pytest.raises(InterruptedError), records.writing():
            records.change(plan_regrade(records, ["1c"], "accept", "50", False, ()), "Sample", "A test")
            portal.sheet(records.release.find(FIRST).variant)
            raise InterruptedError
        course.change("regrade", "1c", "--accept", "51")
        hand_in(portal, FIRST, ONE_PART)
        assert stored_scores(records, FIRST) == [2]


def waiting(portal, *work):
    find = portal.records.release.find
    return [Waiting(partial(portal.offer, find(student), text.encode(), "form", DUE)) for student, text in work]


def outcomes(batch):
    return [type(each.receipt.exception(0) or each.receipt.result()["attempt"]) for each in batch]


def test_those_stored_together_are_judged_one_by_one_and_get_receipts_after_the_commit(course):
    course.change("settings", "--attempts", "1")
    with course.records() as records, course.records() as elsewhere:
        portal, committed = Portal(records), []
        batch = waiting(portal, (FIRST, SLIP), (SECOND, "?"), (FIRST, RIGHT), (FIRST, SLIP), (THIRD, ONE_PART))
        batch[0].receipt.add_done_callback(lambda _: committed.append(elsewhere.store.attempt_counts()))
        hand_in_together(portal, batch)
        assert outcomes(batch) == [int, StudentError, Closed, int, int]
        assert batch[0].receipt.result() == batch[3].receipt.result()
        assert committed == [{FIRST: 1, THIRD: 1}]
        assert [stored_scores(records, each) for each in (FIRST, SECOND, THIRD)] == [[4], [], [2]]
        assert sorted(each.student for each in records.store.refused_files()) == [FIRST, SECOND]


@pytest.mark.parametrize(
    ("fault", "expected", "stored"),
    [(KeyError, [int, KeyError, int], {FIRST: 1, THIRD: 1}), (StorageError, [StorageError] * 3, {})],
)
def test_only_those_who_are_stored_get_receipts_when_one_of_a_batch_fails(course, monkeypatch, fault, expected, stored):
    add_marks = Store.add_marks

    def failing(store, marked, after_change):
        add_marks(store, marked, after_change)
        if marked[0][0] == SECOND:
            raise fault("A test")

    monkeypatch.setattr(Store, "add_marks", failing)
    with course.records() as records:
        portal = Portal(records)
        batch = waiting(portal, (FIRST, RIGHT), (SECOND, RIGHT), (THIRD, RIGHT))
        hand_in_together(portal, batch)
        assert outcomes(batch) == expected
        assert records.store.attempt_counts() == stored


def regrade_while(monkeypatch, records, meanwhile, *, previewed=False):
    """Accept 50 for 1c, which two students gave. Says which sheets were marked under the lock."""
    for student in (FIRST, SECOND):
        submit(records, student, ONE_PART.encode(), "form", DUE)
    edit = plan_regrade(records, ["1c"], "accept", "50", False, ())
    digest = records.change(edit, "Sample", "", preview=True).digest if previewed else None
    marker = Marker(monkeypatch, records, meanwhile)
    records.change(edit, "Sample", "A test", previewed=digest)
    return marker.under_lock


def test_a_regrade_marks_under_the_lock_only_what_came_in_meanwhile(course, monkeypatch):
    with course.records() as records:
        arrival = lambda: submit(records, FIRST, b"1c: 50", "form", DUE)  # noqa: E731
        assert regrade_while(monkeypatch, records, arrival) == [False, False, True]
        assert [stored_scores(records, each) for each in (FIRST, SECOND)] == [[4, 2], [4]]


@pytest.mark.parametrize(
    ("meanwhile", "marked_again", "scores"),
    [
        (("override", FIRST, "1b", "1.5"), 1, [[Fraction(11, 2)], [4]]),
        (("regrade", "1b", "--full-marks"), 2, [[6], [6]]),
        (("excuse", THIRD), 0, [[4], [4]]),
    ],
)
def test_a_regrade_keeps_a_change_that_was_made_while_it_marked(course, monkeypatch, meanwhile, marked_again, scores):
    with course.records() as records:
        under_lock = regrade_while(monkeypatch, records, lambda: course.change(*meanwhile))
        assert under_lock == [False, False] + [True] * marked_again
        assert [stored_scores(records, each) for each in (FIRST, SECOND)] == scores


def test_a_previewed_regrade_is_refused_if_work_comes_in_while_it_marks(course, monkeypatch):
    with course.records() as records:
        arrival = lambda: submit(records, THIRD, ONE_PART.encode(), "form", DUE)  # noqa: E731
        with pytest.raises(Outdated):
            regrade_while(monkeypatch, records, arrival, previewed=True)
        assert [stored_scores(records, each) for each in (FIRST, SECOND, THIRD)] == [[2]] * 3
        assert records.history().changes == ()


def test_a_regrade_adds_up_under_the_lock_only_the_scores_that_changed_meanwhile(course, monkeypatch):
    with course.records() as records:
        for student in (FIRST, SECOND):
            submit(records, student, ONE_PART.encode(), "form", DUE)
        edit, grade_of, under_lock = plan_regrade(records, ["1c"], "accept", "50", False, ()), book.grade_of, set()

        def watched(release, seat, *rest):
            if records.store.database.is_writing:
                under_lock.add(seat.student.id)
            return grade_of(release, seat, *rest)

        monkeypatch.setattr(book, "grade_of", watched)
        Marker(monkeypatch, records, lambda: course.change("override", FIRST, "1b", "1.5"))
        moves = records.change(edit, "Sample", "A test").moves
    assert under_lock == {FIRST}
    assert [(each.seat.student.id, each.before, each.after) for each in moves] == [(FIRST, 3.5, 5.5), (SECOND, 2, 4)]
