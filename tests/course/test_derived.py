"""What is derived from a release is only a cache: it spares work, and nothing that befalls it changes an answer."""

import threading
import zlib
from contextlib import suppress
from itertools import permutations

import pytest

from autograder.course import schema
from autograder.course.course import open_course
from autograder.course.derived import scores, shelf
from autograder.course.derived.shelf import Shelf
from autograder.release.manifest import Folders
from autograder.release.overlap import fingerprints
from autograder.release.samples.starter import sample_roster
from tests.course.term import FIRST, SECOND, THIRD


def one_assignment(term, settings="", due=None):
    term.write("course.toml", 'title = "T"\ngroups = [{ name = "G", weight = 1, assignments = "hw1.toml" }]')
    term.set_assignment("hw1", settings, due=due)
    term.build()
    return term.course.assignments["hw1"]


def points(assignment):
    return [ladder[0].points for ladder in assignment.scores.of_class(assignment.records).values()]


def after_a_start(term, ask):
    with open_course(term.root, term.url) as course:
        return ask(course.assignments["hw1"])


def in_the_sheets(assignment):
    release = assignment.records.release
    sheets = map(release.folders.sheet, release.variants)
    return {each for sheet in sheets for problem in sheet.problems for each in fingerprints(problem)}


@pytest.fixture
def worked_out(monkeypatch):
    """The students whose ladders have been worked out."""
    students, ladders = [], scores.ladders

    def noting(records, history, seats, absent):
        students.extend(seat.student.id for seat in seats)
        return ladders(records, history, seats, absent)

    monkeypatch.setattr(scores, "ladders", noting)
    return students


@pytest.fixture
def sheets_read(monkeypatch):
    """The variants that have been read in full. Opening a release only looks at the rules in its first."""
    codes, sheet = [], Folders.sheet

    def noting(folders, code, *, pages=True):
        codes.extend([code] * pages)
        return sheet(folders, code, pages=pages)

    monkeypatch.setattr(Folders, "sheet", noting)
    return codes


def test_a_new_process_works_out_only_what_has_changed(each_term, worked_out):
    assignment = one_assignment(each_term)
    each_term.hand_in("hw1", FIRST, 3)
    assert points(assignment) == [6, None, None]
    worked_out.clear()
    assert (after_a_start(each_term, points), worked_out) == ([6, None, None], [])
    each_term.hand_in("hw1", SECOND, 4)
    assert (after_a_start(each_term, points), worked_out) == ([6, 8, None], [SECOND])
    assert (points(assignment), worked_out) == ([6, 8, None], [SECOND])
    each_term.editor("hw1").regrade(["1e"], "full-marks", "", False, ())
    worked_out.clear()
    assert (after_a_start(each_term, points), worked_out) == ([8, 10, None], [])


def test_rows_that_cannot_be_trusted_are_passed_over(term, worked_out, sheets_read, monkeypatch):
    assignment, database, table = one_assignment(term), term.course.database, schema.derived
    term.hand_in("hw1", FIRST, 3)
    expected = points(assignment), in_the_sheets(assignment)

    def swap():
        for row, other in permutations(database.find(table)):
            database.update(table, table.c.kind == row.kind, seal=other.seal, content=other.content)

    for spoil in (
        lambda: database.delete(table),
        lambda: database.update(table, content=zlib.compress(b"{}")),
        swap,
        lambda: monkeypatch.setattr(shelf, "_CODE", b"another version"),
    ):
        with database.writing():
            spoil()
        worked_out.clear()
        sheets_read.clear()
        for _ in range(2):  # the second finds what the first has stored
            assert after_a_start(term, lambda each: (points(each), each.fingerprints())) == expected
            assert (worked_out, len(sheets_read)) == ([FIRST, SECOND, THIRD], 3)


def test_nothing_is_kept_from_a_transaction_that_rolls_back(term):
    assignment = one_assignment(term)
    with suppress(ZeroDivisionError), term.course.database.writing():
        term.hand_in("hw1", FIRST, 5)
        assert points(assignment) == [10, None, None]
        raise ZeroDivisionError
    term.hand_in("hw1", FIRST, 1)  # as many attempts as were rolled back
    assert after_a_start(term, points) == points(assignment) == [2, None, None]


def test_storing_gives_way_to_a_writer(each_term):
    database, stored = each_term.course.database, []
    own = Shelf(database, "a release", "scores")
    assert own.store("before")
    with database.writing():
        database.delete(schema.derived)
        reader = threading.Thread(target=lambda: stored.append(own.store("during")))
        reader.start()
        reader.join()
    assert (stored, own.load()) == ([False], None)
    assert (own.store("after"), own.load()) == (True, "after")


def test_no_sheet_is_read_to_withhold_practice_or_marks(term, sheets_read):
    one_assignment(term, "attempts = 1\nlate_penalty = 0.1\nlate_days = 3", due=-1)
    term.write("roster.csv", sample_roster(4))
    term.build()
    term.hand_in("hw1", FIRST, days=-2)
    expected, seat = in_the_sheets(term.course.assignments["hw1"]), term.seat("hw1", FIRST)
    sheets_read.clear()
    assert after_a_start(term, lambda each: each.fingerprints()) == expected
    assert after_a_start(term, lambda each: each.editor("a test", "", preview=True).extend([SECOND], None, 9, 0))
    assert sheets_read == []
    assert "closed for everyone" in after_a_start(term, lambda each: each.work(seat).marks.note)
    assert sheets_read == [seat.variant]


def test_a_variant_whose_file_was_replaced_is_read_again(term, sheets_read):
    term.write("course.toml", 'title = "T"\n[[groups]]\nname = "G"\nweight = 1\nassignments = ["hw1.toml", "hw2.toml"]')
    term.build()
    hw1, hw2 = (term.course.assignments[name] for name in ("hw1", "hw2"))
    ours, theirs = (each.records.release.folders.variant(term.seat(each.name, FIRST).variant) for each in (hw1, hw2))
    ours.write_bytes(theirs.read_bytes())
    expected = hw1.fingerprints() | hw2.fingerprints()
    sheets_read.clear()
    assert after_a_start(term, lambda each: each.fingerprints()) == expected != hw1.fingerprints()
    assert sheets_read == [ours.stem]
