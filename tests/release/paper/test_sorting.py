"""No order of decisions loses a page, or leaves a mark with a student whose work it is not."""

import random
import shutil
from contextlib import suppress
from dataclasses import replace

import pytest
from PIL import Image, ImageDraw, ImageFilter

from autograder.core.errors import StaffError
from autograder.release.records import Records, records_at
from autograder.release.records.book import Outdated
from autograder.release.scans.sorting.stack import Stack
from autograder.release.use_cases.sorting import Sorter
from tests.release.paper.quiz import (
    FIRST,
    RIGHT,
    SECOND,
    THIRD,
    confirm_as,
    copy_of,
    print_quiz,
    scan,
    script_of,
    written,
)

# The scans, by number: FIRST's pages; the same fed again; another student's print of them; a sheet of working.
ONE, TWO, ONE_AGAIN, TWO_AGAIN, OTHER_ONE, OTHER_TWO, LOOSE = range(1, 8)


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    root = print_quiz(tmp_path_factory.mktemp("sorting") / "quiz")
    with records_at(root) as records:
        own, other = written(records.release, FIRST), written(records.release, FIRST, seed=1)
        again = [page.rotate(181, Image.BICUBIC, True, fillcolor=255).filter(ImageFilter.BoxBlur(1)) for page in own]
        loose = Image.new("L", (850, 1100), 255)
        ImageDraw.Draw(loose).line((200, 300, 700, 700), 0, 6)
        scan(records, [*own, *again, *other, loose])
    return root


@pytest.fixture
def records(scanned, tmp_path):
    with records_at(shutil.copytree(scanned, tmp_path / "quiz")) as opened:
        yield opened


@pytest.fixture
def sorter(records):
    return Sorter(records, "a test")


def scores(records):
    return [grade.score for grade in records.grades()]


def marked(records, sorter):
    """FIRST's script, with only its first scans, confirmed."""
    sorter.set_aside([ONE_AGAIN, TWO_AGAIN, OTHER_ONE, OTHER_TWO])
    confirm_as(records, script_of(records, FIRST), RIGHT)
    assert scores(records) == [10, None, None]
    return script_of(records, FIRST)


def test_a_page_fed_twice_is_told_from_the_same_answers_in_another_hand(records, sorter):
    assert [each.twin for each in Stack(records).scans.values()] == [0, 0, ONE, TWO, 0, 0, 0]
    with pytest.raises(Outdated):
        sorter.set_twins_aside([ONE_AGAIN, TWO_AGAIN])  # not while the script has another student's pages too
    sorter.move([OTHER_ONE, OTHER_TWO])
    sorter.set_twins_aside([ONE_AGAIN, TWO_AGAIN])
    assert [each.holds for each in Stack(records).scripts.values()] == [[], ["doubtful-name"]]


def test_a_name_does_not_pass_to_another_page_that_takes_the_place_of_the_one_that_was_seen(records, sorter):
    sorter.name(script_of(records, FIRST).key, SECOND)
    kept = sorter.set_aside([ONE, ONE_AGAIN, TWO, TWO_AGAIN])
    confirm_as(records, script_of(records, FIRST), RIGHT)
    assert (script_of(records, FIRST).holds, scores(records)) == (["doubtful-name"], [None] * 3)
    sorter.undo(kept.number)
    assert script_of(records, FIRST).student == SECOND


def test_a_mark_goes_with_the_page_that_it_came_from(records, sorter):
    marked(records, sorter)
    sorter.bring_back([OTHER_TWO])
    assert scores(records) == [10, None, None]
    moved = sorter.move([TWO])
    assert (script_of(records, FIRST).holds, scores(records)) == ([], [None] * 3)
    sorter.undo(moved.number)
    sorter.set_aside([OTHER_TWO])
    assert scores(records) == [10, None, None]


def test_a_mark_without_a_page_goes_when_that_decision_is_undone(records, sorter):
    key = marked(records, sorter).key
    sorter.set_aside([TWO])
    assert scores(records) == [None] * 3
    without = sorter.do_without({key: [2]})
    assert scores(records) == [8, None, None]
    sorter.undo(without.number)
    assert scores(records) == [None] * 3


def test_writing_that_joins_an_unused_script_brings_it_back(records, sorter):
    key = marked(records, sorter).key
    sorter.unused([key], "absent")
    extra = sorter.add_extra([LOOSE], key)
    assert not script_of(records, FIRST).is_unused
    sorter.undo(extra.number)
    assert (script_of(records, FIRST).unused, scores(records)) == ("absent", [None] * 3)
    sorter.bring_back([OTHER_TWO])
    assert script_of(records, FIRST).holds == ["repeated"]


def test_an_extra_sheet_for_a_student_with_no_pages_waits_and_can_go_to_another(records, sorter):
    code = copy_of(records.release, THIRD).code
    sorter.add_extra([LOOSE], code)
    with pytest.raises(Outdated):
        sorter.do_without({code: [1, 2]})
    assert script_of(records, THIRD).holds == ["missing"]
    sorter.set_aside([LOOSE])
    sorter.bring_back([LOOSE])
    assert [each.number for each in Stack(records).waiting] == [LOOSE]


def test_the_second_of_two_people_is_told_and_changes_nothing(records):
    script = script_of(records, FIRST)
    one, other = (Sorter(records, who, {script.key: script.stamp}) for who in ("one", "other"))
    one.set_aside([ONE_AGAIN, OTHER_ONE])
    Sorter(records, "one", {}).add_extra([LOOSE], script.key)
    made = len(Stack(records).decisions)
    for late in (
        lambda: other.set_aside([ONE]),
        lambda: other.name(script.key, THIRD),
        lambda: Sorter(records, "other", {}).set_aside([LOOSE]),
    ):
        with pytest.raises(Outdated):
            late()
    assert len(Stack(records).decisions) == made


def test_a_dropped_students_sheet_asks_who_wrote_on_it(records, sorter):
    sorter.set_aside([ONE_AGAIN, TWO_AGAIN, OTHER_ONE, OTHER_TWO])
    first, *others = records.release.seats
    left = Records(replace(records.release, seats=(replace(first, dropped=True), *others)), records.store.database)
    confirm_as(left, script_of(left, FIRST), RIGHT)
    assert script_of(left, FIRST).holds == ["doubtful-name"]
    Sorter(left, "a test").name(script_of(left, FIRST).key, THIRD)
    assert scores(left) == [None, None, 10]


def test_whatever_is_decided_and_undone_each_page_is_in_one_place_and_each_mark_has_its_script(records, sorter):
    dice, most_marked = random.Random(3), 0
    marked(records, sorter)
    for _ in range(70):
        stack = Stack(records)
        key, page = dice.choice([*stack.scripts, copy_of(records.release, FIRST).code]), [dice.choice([*stack.scans])]
        step, *details = dice.choice(
            [
                (sorter.set_aside, page),
                (sorter.bring_back, page),
                (sorter.move, page, dice.choice([key, None])),
                (sorter.add_extra, [each.number for each in stack.waiting], key, dice.randrange(2)),
                (sorter.name, key, dice.choice([FIRST, SECOND, THIRD])),
                (sorter.unused, [key]),
                (sorter.present, [key]),
                (sorter.do_without, {key: [1, 2]}),
                (sorter.undo, dice.choice(stack.decisions).number),
                *((confirm_as, records, script, RIGHT) for script in stack.in_use[:1]),
            ]
        )
        with suppress(StaffError):
            step(*details)
        stack = Stack(records)
        held = [*stack.aside, *stack.waiting, *(each for script in stack.scripts.values() for each in script.pages)]
        assert sorted(each.file_page for each in held) == list(range(ONE, LOOSE + 1))
        graded = [grade.seat.student.id for grade in records.grades() if grade.score is not None]
        handed_in = [script for script in stack.scripts.values() if script.handed_in]
        assert graded == sorted(script.student for script in handed_in)
        assert not any(script.is_unused or script.missing for script in handed_in)
        most_marked += len(graded)
    assert most_marked > 10
