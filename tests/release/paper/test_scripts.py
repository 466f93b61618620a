"""Scanned pages become a student's marks, and only once a person has settled whatever is in doubt."""

from dataclasses import replace
from unittest.mock import patch

import pytest
from PIL import Image, ImageDraw

from autograder.release.records.book import Outdated
from autograder.release.records.scans import ScanStore
from autograder.release.scans.sorting.stack import Stack
from autograder.release.use_cases import sorting
from autograder.release.use_cases.changing import Editor
from autograder.release.use_cases.confirming import confirm
from autograder.release.use_cases.sorting import Sorter
from tests.release.paper.quiz import FIRST, RIGHT, SECOND, THIRD, confirm_as, copy_of, scan, script_of, written


def outcomes(pages):
    return [(page.status, page.student, page.to_json()["sheet_page"]) for page in pages]


def test_pages_in_any_order_and_any_way_up_are_marked_once_confirmed_with_follow_through(records):
    slipped = RIGHT | {"1a": "12", "1b": "15"}
    (a1, a2), (b1, b2) = written(records.release, FIRST), written(records.release, SECOND, slipped)
    stack = [b2.rotate(180), a1.rotate(90, expand=True), b1, a2.rotate(2, expand=True, fillcolor=255)]
    expected = [(SECOND, 2), (FIRST, 1), (SECOND, 1), (FIRST, 2)]
    assert outcomes(scan(records, stack)) == [("placed", *each) for each in expected]
    assert records.grade(FIRST).status == "pending"

    confirm_as(records, script_of(records, FIRST), RIGHT)
    confirm_as(records, script_of(records, SECOND), slipped)
    assert [(each.score, each.awaiting) for each in records.grades()] == [(10, ("2b",)), (8, ("2b",)), (None, ())]
    assert records.grade(SECOND).result.parts[1].status == "follow_through"

    before = Stack(records)
    assert outcomes(scan(records, stack)) == [("repeated", *each) for each in expected]
    assert (Stack(records).scans, Stack(records).decisions) == (before.scans, before.decisions)


def test_a_corrected_reading_replaces_the_mark_even_where_the_best_attempt_counts(records):
    Editor(records.release.folders.root, "why", served=records).settings({"counts": "best", "attempts": 1})
    scan(records, written(records.release, FIRST))
    script = script_of(records, FIRST)
    for text, score in (("25", 10), ("26", 8), ("25", 10)):
        confirm_as(records, script, RIGHT | {"2a": text})
        assert records.grade(FIRST).score == score
    with pytest.raises(Outdated, match="a test has confirmed this since"):
        confirm(records, script.scan_of(2).number, "2a", "typed", "24", "another", seen=1)


def test_a_sheet_that_another_student_took_waits_and_is_marked_for_whoever_a_person_names(records):
    scan(records, written(records.release, FIRST, RIGHT | {"id": "student03"}))
    script, sorter = script_of(records, FIRST), Sorter(records, "a test")
    confirm_as(records, script, RIGHT)
    assert script.holds == ["doubtful-name"]
    assert [each.score for each in records.grades()] == [None, None, None]
    wrong = sorter.name(script.key, SECOND)
    assert [each.score for each in records.grades()] == [None, 10, None]
    sorter.undo(wrong.number)
    assert [each.status for each in records.grades()] == ["pending"] * 3
    sorter.name(script.key, THIRD)
    assert (records.grade(THIRD).score, records.grade(THIRD).variant) == (10, records.release.find(FIRST).variant)


def test_a_blank_sheet_is_never_scored_until_a_person_says_that_the_student_was_there(records):
    scan(records, written(records.release, FIRST, {}))
    script, sorter = script_of(records, FIRST), Sorter(records, "a test")
    assert (script.holds, Stack(records).in_use) == (["blank"], [])
    sorter.present([script.key])
    confirm_as(records, script, dict.fromkeys(RIGHT, ""))
    assert records.grade(FIRST).score == 0
    sorter.unused([script.key])
    assert records.grade(FIRST).status == "pending"
    scan(records, written(records.release, FIRST)[:1])
    assert script_of(records, FIRST).holds == ["repeated"]


def test_missing_repeated_and_damaged_pages_hold_a_script_and_none_is_dropped(records):
    (first, second), (again, _) = written(records.release, FIRST), written(records.release, FIRST, seed=1)
    ImageDraw.Draw(second).rectangle((0, 0, second.width, 260), 255)
    loose = Image.new("L", first.size, 255)
    ImageDraw.Draw(loose).line((200, 300, 900, 700), 0, 6)
    taken = scan(records, [first, again, second, loose, Image.new("L", first.size, 250)])
    assert [(each.status, each.scan.fault) for each in taken] == [
        *(("placed", None), ("repeated", None)),
        *(("unknown", "damaged"), ("unknown", "no-codes"), ("unknown", "blank")),
    ]
    sorter, script = Sorter(records, "a test"), script_of(records, FIRST)
    assert script.holds == ["repeated", "missing"]
    sorter.set_aside([1, 5])
    with pytest.raises(Outdated):
        sorter.set_aside([1])
    sorter.place(3, copy_of(records.release, FIRST).code, 2)
    sorter.add_extra([4], script.key)
    script = script_of(records, FIRST)
    assert (script.holds, Stack(records).waiting, script.scan_of(2).inked) == ([], [], ["2a", "2b"])
    confirm_as(records, script, RIGHT)
    assert records.grade(FIRST).score == 10
    assert all(map(ScanStore(records.store.database).image, range(1, 7)))


def test_only_sure_readings_that_are_right_are_accepted_unseen_and_only_while_that_is_on(records):
    scan(records, [*written(records.release, FIRST), *written(records.release, SECOND, RIGHT | {"1d": "even"})])
    store, sorter = ScanStore(records.store.database), Sorter(records, "a test")
    assert store.confirmations() == {}
    sorter.accept_unseen(True)
    assert {key: each.how for key, each in store.confirmations(label="1d").items()} == {(1, "1d"): "unseen"}
    sorter.accept_unseen(False)
    assert {each.how for each in store.confirmations().values()} == {"withdrawn"}


def test_a_page_that_is_placed_by_hand_is_read_beside_the_print_that_the_stack_leaves_out(records):
    first, _ = written(records.release, FIRST)
    scan(records, [first, Image.new("L", first.size, 250)])
    whole = copy_of(records.release, FIRST)
    assert all(field.printed for field in whole.fields)
    assert script_of(records, FIRST).copy.fields == tuple(replace(field, printed="") for field in whole.fields)
    with patch.object(sorting, "placed_by_hand", wraps=sorting.placed_by_hand) as reading:
        Sorter(records, "a test").place(2, whole.code, 2)
    assert whole in reading.call_args.args
