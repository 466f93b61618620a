"""What counts in a row of the gradebook, with real releases and records."""

import random
from contextlib import suppress
from datetime import timedelta
from fractions import Fraction

import pytest

from autograder.course.course import open_course
from autograder.course.derived.scores import Scores
from autograder.course.gradebook.book import class_rows, own_row, staff_row
from autograder.release.changes.hand_marks import HandMark
from autograder.release.samples.starter import sample_roster
from autograder.release.use_cases.reissuing import reissue_variant
from tests.course.gradebook import oracle
from tests.course.term import COURSE, FIRST, LENGTHS, SECOND, THIRD, answers, in_days

LATE = "late_penalty = 0.1\nlate_days = 6\n"


def rows(term, **options):
    return {row.person.student.id: row for row in class_rows(term.course, **options)}


def states(row):
    return [cell.state for cell in row.cells.values()]


def own(term, student):
    return own_row(term.course, term.course.people.find(student))


def due_of(term, name, student):
    return term.course.assignments[name].records.history().policy_for(student).due


def test_missing_work_counts_once_it_can_no_longer_be_handed_in(term):
    term.set_assignment("hw1", due=-9)
    term.set_assignment("hw2", due=-8)
    term.set_assignment("hw3", LATE, due=-1)
    term.set_assignment("exam", due=5)
    term.build()
    term.hand_in("hw1", FIRST, 4, days=-10)
    term.hand_in("hw1", SECOND, 4, days=-10)
    term.hand_in("hw2", SECOND, 1, days=-10)
    term.editor("hw2").extend([THIRD], None, 20, 0)
    so_far, final = rows(term), term.grades("--final")
    assert states(so_far[FIRST]) == ["marked", "missing", "pending", "pending"]
    assert states(so_far[THIRD]) == ["missing", "pending", "pending", "pending"]
    assert [row.total.percent for row in so_far.values()] == [80, 80, 0]
    assert [group.share for group in so_far[FIRST].total.groups] == [1, 0]
    assert [row["total"] for row in final.values()] == [24, 30, 0]


def test_an_excused_assignment_uses_no_drop(term):
    term.build()
    for name, right in (("hw1", 5), ("hw2", 1), ("hw3", 3), ("exam", 2)):
        term.hand_in(name, FIRST, right)
    term.editor("hw1").excuse([FIRST])
    assert rows(term)[FIRST].total.groups[0].dropped == {"hw2"}
    assert rows(term)[FIRST].total.percent == 52
    term.editor("exam").excuse([FIRST])
    assert rows(term)[FIRST].total.percent == 60


def test_a_new_weight_reaches_rows_that_were_kept(term):
    term.build()
    term.hand_in("exam", FIRST, 5)
    assert rows(term)[FIRST].total.percent == 40
    term.course.edit_file(lambda file: file["groups"][1].update(weight=60), "a test", "Change a weight")
    assert rows(term)[FIRST].total.percent == 50


def test_a_dropped_problem_and_a_total_set_by_hand(term):
    term.set_assignment("exam", essay=True)
    term.build()
    term.hand_in("exam", FIRST, 4, more={"2a": "Because."})
    term.editor("exam").override([HandMark(SECOND, "total", "7")])
    marks = [row.cells["exam"] for row in rows(term).values()]
    assert [(cell.state, *cell.mark) for cell in marks] == [("review", 8, 14), ("marked", 7, 14), ("missing", 0, 14)]
    term.editor("exam").regrade(["2a"], "drop", "", False, ())
    assert [row.cells["exam"].mark for row in rows(term).values()] == [(8, 10), (7, 10), (0, 10)]
    assert [row.total.percent for row in rows(term).values()] == [32, 28, 0]


def test_students_who_join_drop_and_return(term):
    term.set_assignment("hw1", due=-3)
    term.build()
    term.hand_in("exam", THIRD, 5)
    term.write("roster.csv", sample_roster(2))
    term.build()
    assert list(rows(term)) == [FIRST, SECOND]
    term.write("roster.csv", sample_roster(4))
    term.build()
    *_, returned, joined = rows(term).values()
    assert (returned.total.percent, joined.cells["hw1"].state, joined.total.percent) == (40, "missing", 0)


def test_free_late_days_against_the_oracle(term):
    """The file lists the assignments in another order than they are due in."""
    term.write("course.toml", "free_late_days = 3\n" + COURSE.replace("America/New_York", "UTC"))
    term.write("roster.csv", sample_roster(12))
    tenth = Fraction(1, 10)
    rules = {"hw3": ("best", tenth), "hw1": ("last", tenth), "exam": ("last", 0), "hw2": ("best", 2 * tenth)}
    for weeks, (name, (counts, penalty)) in enumerate(rules.items()):
        settings = f'counts = "{counts}"\nlate_penalty = {float(penalty)}\nlate_days = 4'
        term.set_assignment(name, settings, due=7 * weeks - 40)
    term.build()
    dice, course, expected = random.Random(1), term.course, {}
    for person in course.people.enrolled:
        student, left, cells = person.student.id, 3, {}
        for name, rule in rules.items():
            assignment = course.assignments[name]
            due, seat = assignment.records.policy().due, assignment.seat_of(person)
            hours = sorted(dice.sample([-30, -1, 0, 1, 24, 25, 48, 60, 96], dice.choice([0, 1, 2, 2, 3])))
            rights = [dice.choice([3, 4, 5]) for _ in hours]
            for number, (right, hour) in enumerate(zip(rights, hours, strict=True)):
                work = answers(name, right) | {"1a": f"{LENGTHS[name]}.0{'0' * number}"}  # so that none is a retry
                assignment.hand_in(seat, work, "The form", due + timedelta(hours=hour))
            fate, extra = dice.choice(["excused", "by hand", "extended", "extended", *[""] * 6]), 0
            if fate == "extended":
                extra = dice.randint(1, 2)
                term.editor(name).extend([student], None, extra, 0)
            attempts = [(2 * right, hour - 24 * extra) for right, hour in zip(rights, hours, strict=True)]
            cells[name] = oracle.spend(attempts, *rule, left) if attempts else (None, 0)
            if fate == "excused":
                term.editor(name).excuse([student])
                cells[name] = None, 0
            elif fate == "by hand":
                term.editor(name).override([HandMark(student, "total", "5")])
                cells[name] = 5, 0
            left -= cells[name][1]
        expected[student] = cells, left

    assert {left for _, left in expected.values()} == {0, 1, 2, 3}
    for student, row in rows(term).items():
        found = {name: (cell.score.points, cell.score.free_days) for name, cell in row.cells.items()}
        assert (found, row.free_days_left) == expected[student], student
        assert staff_row(course, row.person) == row
        assert own_row(course, row.person) == row
        for name, assignment in course.assignments.items():
            seat = assignment.seat_of(row.person)
            assert assignment.work(seat).grade.score == assignment.grade(seat).score == found[name][0]


def test_a_late_attempt_that_only_ties_spends_no_free_day(term):
    term.set_course("free_late_days = 2")
    term.set_assignment("hw1", f'{LATE}counts = "best"', due=-20)
    term.build()
    term.hand_in("hw1", FIRST, 4, days=-21)
    term.hand_in("hw1", FIRST, 4, days=-19.5, more={"1e": "1000"})
    assert rows(term)[FIRST].free_days_left == 2


def test_an_accommodation_follows_the_due_date_and_is_not_lessened_after_it(term):
    term.set_course(end=f'[[accommodations]]\nstudent = "{FIRST}"\ndays = 2\nattempts = 1')
    term.set_assignment("hw1", "attempts = 1", due=-20)
    term.set_assignment("hw2", due=5)
    term.build()
    term.hand_in("hw1", FIRST, 1, days=-21)
    term.hand_in("hw1", FIRST, 4, days=-18.5)
    term.editor("hw2").settings({"due": in_days(9).isoformat()})
    assert round((due_of(term, "hw2", FIRST) - due_of(term, "hw2", SECOND)) / timedelta(days=1)) == 2
    term.set_course()
    term.build()
    assert due_of(term, "hw2", FIRST) == due_of(term, "hw2", SECOND)
    score = rows(term)[FIRST].cells["hw1"].score
    assert (score.points, score.days_late) == (8, 0)


def test_a_students_own_row_hides_what_is_not_shown(term):
    term.set_course(end=f"[opens]\nexam = {in_days(3).isoformat()}")
    term.set_assignment("hw1", 'show_marks = "now"', due=4)
    term.set_assignment("hw2", due=4)
    term.set_assignment("hw3", 'show_marks = "never"', due=-4)
    term.build()
    for name, right in (("hw1", 2), ("hw2", 5), ("hw3", 4)):
        term.hand_in(name, FIRST, right, days=-5)
    row = own(term, FIRST)
    assert states(row) == ["marked", "hidden", "hidden"]
    assert [cell.score.points for cell in row.cells.values()] == [4, None, None]
    assert (row.total.percent, row.total.groups[0].dropped) == (40, frozenset())
    assert rows(term)[FIRST].total.percent == 90


def test_a_hidden_mark_does_not_tell_which_attempt_is_best(term):
    term.set_course("free_late_days = 3")
    term.set_assignment("hw1", f'{LATE}counts = "best"', due=-2)
    term.set_assignment("hw2", LATE, due=5)
    term.build()
    early, late = in_days(-3), in_days(-0.5)
    for student, right in ((FIRST, 1), (SECOND, 5)):
        for work, at in ((answers("hw1", 3), early), (answers("hw1", right), late)):
            term.course.assignments["hw1"].hand_in(term.seat("hw1", student), work, "The form", at)
    assert [row.free_days_left for row in rows(term).values()] == [3, 1, 3]
    assert own(term, FIRST)[1:] == own(term, SECOND)[1:]
    later = term.course.assignments["hw2"]
    seats = [term.seat("hw2", each) for each in (FIRST, SECOND, THIRD)]
    shown = [later.free_days_shown(seat, later.free_days(seat)) for seat in seats]
    assert shown == [1, 1, 3]


@pytest.mark.parametrize("seed", [1, 2])
def test_the_kept_scores_always_equal_fresh_ones(term, seed):
    term.write("course.toml", 'title="T"\nfree_late_days=2\ngroups = [{name="G", weight=1, assignments="hw1.toml"}]')
    problem = '[[problems]]\nuse = "kernel-values"'  # it is drawn, so it can be reissued
    term.write("hw1.toml", f'title = "T"\ndue = {in_days(-3).isoformat()}\n{LATE}{problem}')
    term.build()
    dice, assignment, root = random.Random(seed), term.course.assignments["hw1"], term.course.release_folder("hw1")

    def work(student):
        lines = assignment.records.release.key(student).splitlines()
        return "\n".join(lines[: -dice.randint(1, 2)] if dice.random() < 0.6 else lines)

    def hand_in(student):
        assignment.hand_in(term.seat("hw1", student), work(student).encode(), "A file", in_days(dice.randint(-4, 0)))

    def undo(_):
        history = assignment.records.history()
        standing = [each for each in history.changes if each.number not in history.undone]
        for each in [each for each in standing if each.edit.action not in ("undo", "reissue")][-2:-1]:
            term.run("undo", root, each.number, "--why", "a test")

    def roll_back(student):
        with suppress(ZeroDivisionError), term.course.database.writing():
            term.editor("hw1").override([HandMark(student, "total", "0.125")])
            assert assignment.scores.of_class(assignment.records) == Scores().of_class(assignment.records)
            raise ZeroDivisionError

    def change_roster(_):
        term.write("roster.csv", sample_roster(dice.randint(2, 5)))
        term.build()

    steps = [
        *[hand_in] * 4,
        *[undo] * 2,
        roll_back,
        change_roster,
        lambda student: term.run("grade", root, term.write("sent.txt", work(student))),
        lambda student: term.editor("hw1").override([HandMark(student, dice.choice(["1a", "total"]), "0.25")]),
        lambda student: term.editor("hw1").extend([student], None, dice.randint(1, 3), 0),
        lambda student: term.editor("hw1").excuse([student]),
        lambda student: term.editor("hw1").settings({"counts": dice.choice(["best", "last"])}),
        lambda student: term.editor("hw1").regrade(["1b"], "full-marks", "", False, ()),
        lambda student: reissue_variant(root, student, pdf=False),
    ]
    for step in [*dice.sample(steps, len(steps)), *dice.sample(steps, len(steps))]:
        step(dice.choice(term.course.people.enrolled).student.id)
        with open_course(term.root) as restarted:  # it starts from what was stored before the step
            other = restarted.assignments["hw1"]
            assert other.scores.of_class(other.records) == Scores().of_class(other.records)
        records = term.course.assignments["hw1"].records
        kept = assignment.scores.of_class(records)
        assert kept == Scores().of_class(records)
        assert all(row == staff_row(term.course, row.person) for row in class_rows(term.course))
        plain = {each.seat.student.id: (each.status, each.score) for each in records.grades()}
        assert {student: ladder[0][:2] for student, ladder in kept.items()} == plain


def test_new_course_settings_leave_issued_assignments_alone(term):
    term.set_course(end="[defaults]\nattempts = 2")
    term.set_assignment("hw1", 'due = "2099-01-31 17:00"')
    term.build()
    before = term.course.assignments["hw1"].records.policy()
    changed = COURSE.replace("Sample Course", "Renamed").replace("America/New_York", "Asia/Tokyo")
    term.write("course.toml", changed.replace('"exam.toml"', '"exam.toml", "new.toml"') + "[defaults]\nlate_days = 1")
    term.write("new.toml", (term.root / "hw2.toml").read_text(encoding="utf-8"))
    term.write("roster.csv", sample_roster(4))
    assert term.build().warnings == ()
    assert term.course.assignments["hw1"].records.policy() == before
    new = term.course.assignments["new"].records.policy()
    assert (new.attempts, new.late_days, new.timezone) == (None, 1, "Asia/Tokyo")
