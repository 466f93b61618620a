import json
import math
from fractions import Fraction

import pytest
import tomli_w

import autograder
from autograder.core.marking.marker import mark_sheet
from autograder.core.problem.frozen import sheet_from_json, sheet_to_json
from tests.release.homework import FIRST, SECOND, THIRD, snapshot
from tests.release.records.course import ONE_PART, RIGHT, SLIP, Course


def test_a_regrade_is_shown_first_then_applied_and_undone(course):
    course.hand_in(FIRST, "1a: 2.3\n1b: 4.6\n1c: 49\n")
    course.hand_in(SECOND, SLIP)
    before, page = snapshot(course.release), course.page(FIRST)
    words = ("1a", "--tolerance", "abs=0.05")
    assert course.json("regrade", *words) == [{"student": FIRST, "before": 4, "after": 6}]
    assert "Marks rise for 1 student, and fall for none." in course.run("regrade", *words).stdout
    assert snapshot(course.release) == before and course.json("log") == []

    assert "--why" in course.run("regrade", *words, "--apply", succeeds=False).stderr
    course.change("regrade", *words, "--by", "Head TA")
    assert course.scores() == ["6", "4", ""] and "<b>6 / 10</b>" in course.page(FIRST)
    assert course.hand_in(THIRD, "1a: 2.38\n")["marks"][0]["score"] == 2

    course.change("undo", 1)
    assert course.scores() == ["4", "4", "0"] and course.page(FIRST) == page
    first, second = course.json("log")
    assert (first["who"], first["why"], first["undone_by"], second["action"]) == ("Head TA", "A test", 2, "undo")
    for number, message in ((1, "already undone"), (2, "itself an undo"), (3, "no change 3")):
        assert message in course.change("undo", number, succeeds=False).stderr


@pytest.mark.parametrize(
    "words",
    [("1a", "--accept", "7/2"), ("1.third", "--accept-mistake", "halved"), ("th*", "--accept-formula", "3*key/2")],
)
def test_what_follows_from_an_accepted_answer_is_correct(course, words):
    course.hand_in(FIRST, "1a: 3.5\n1b: 7\n1c: 49\n")
    course.hand_in(SECOND, SLIP)
    course.hand_in(THIRD, RIGHT)
    course.change("regrade", *words)
    assert course.scores() == ["6", "4", "6"]
    with course.records() as records:
        assert [part.status for part in records.grade(FIRST).result.parts[:3]] == ["correct"] * 3


def test_an_accepted_formula_follows_through(course):
    course.hand_in(FIRST, "1a: 1\n1b: -2\n1c: 49\n")
    course.change("regrade", "double", "--accept-formula", "-key")
    with course.records() as records:
        assert [part.status for part in records.grade(FIRST).result.parts[:2]] == ["incorrect", "follow_through"]


def test_a_narrower_tolerance_takes_nothing_away(course):
    course.hand_in(FIRST, "1a: 2.333\n")
    assert course.json("regrade", "1", "--tolerance", "exact=true") == []


def test_full_marks_go_to_all_who_handed_in(course):
    course.hand_in(FIRST, ONE_PART)
    course.change("regrade", "1b", "2", "--full-marks")
    assert course.scores() == ["8", "", ""] and course.gradebook()[FIRST]["status"] == "marked"


def test_dropping_a_part_shares_out_its_points_and_can_lower_nobody(course):
    course.hand_in(FIRST, SLIP)
    course.hand_in(SECOND, ONE_PART)
    assert f"{SECOND}       2      0      -2" in course.run("regrade", "1a", "--drop").stdout
    course.change("regrade", "1a", "--drop")
    assert course.scores() == ["6", "0", ""]
    course.change("undo", 1)
    course.change("regrade", "1a", "--drop", "--never-lower")
    assert course.scores() == ["6", "2", ""]
    assert {row["max_score"] for row in course.gradebook().values()} == {"10"}

    with course.records() as records:
        frozen = json.dumps(sheet_to_json(records.sheet(records.grade(SECOND).variant)))
    sheet = sheet_from_json(json.loads(frozen))
    assert mark_sheet(sheet, {"1.third": "7/3"}).score == 2
    assert mark_sheet(sheet, {"1.square": "49"}).score == 3


def test_dropping_a_whole_problem_lowers_the_total(course):
    course.hand_in(FIRST, RIGHT)
    assert "--full-marks" in course.change("regrade", "2", "--drop", "--never-lower", succeeds=False).stderr
    assert "come off the total" in course.change("regrade", "2", "--drop").stderr
    assert [(row["status"], row["max_score"]) for row in course.gradebook().values()][:2] == [
        ("marked", "6"),
        ("missing", "6"),
    ]


def test_marks_by_hand_survive_regrades(course):
    course.hand_in(FIRST, ONE_PART)
    course.change("override", FIRST, "1c", "1", "--comment", "Nearly <there>")
    course.change("override", FIRST, "proof", "3")
    assert course.scores()[0] == "6" and "Nearly &lt;there&gt;" in course.page(FIRST)
    course.change("regrade", "1c", "--accept", "50")
    assert course.scores()[0] == "6"
    course.change("regrade", "1b", "--drop")
    assert course.scores()[0] == "7.5"  # 3, half of 3, and 3
    course.change("override", FIRST, "total", "9.5")
    course.change("regrade", "*", "--full-marks")
    assert course.scores()[0] == "9.5" and "<b>9.5 / 10</b>" in course.page(FIRST)


def test_a_mark_by_hand_belongs_to_the_answer_that_was_seen(course):
    course.hand_in(FIRST, RIGHT + "2a: By induction\n")
    course.change("override", FIRST, "2a", "4")
    course.hand_in(FIRST, SLIP + "2a: By induction\n")
    assert course.scores()[0] == "8"
    course.hand_in(FIRST, SLIP + "2a: Obvious\n")
    assert course.scores()[0] == "4" and "was for another answer" in course.gradebook()[FIRST]["notes"]


def test_what_awaits_a_person_is_marked_from_a_table(course):
    course.hand_in(FIRST, RIGHT + "2a: =1+1\n")
    course.hand_in(SECOND, "1a: see my notes\n1c: 49\n")
    waiting = [(each["student"], each["part"], each["status"]) for each in course.json("pending")]
    assert waiting == [(FIRST, "2a", "manual"), (SECOND, "1a", "unreadable"), (SECOND, "2a", "manual")]
    table = course.folder / "marks.csv"
    course.run("pending", "-o", table)
    assert "already exists" in course.run("pending", "-o", table, succeeds=False).stderr
    header, *rows = table.read_text(encoding="utf-8-sig").splitlines()

    def fill(*points, title=""):
        filled = (f"{row.removesuffix(',')}{each}," for row, each in zip(rows, points, strict=True))
        course.write("marks.csv", "\n".join([title + header, *filled]))

    fill("3", "", "5")
    refusal = course.change("override", "--from", table, succeeds=False).stderr
    assert "line 4: the points should be a number from 0 to 4" in refusal and course.scores() == ["6", "2", ""]
    fill('"3,5"', "", "0", title="Homework 1, marks\nStudent,work\n")
    course.change("override", "--from", table)
    assert course.scores() == ["9.5", "2", ""]
    assert [each["part"] for each in course.json("pending")] == ["1a"]
    assert "nothing changed" in course.change("override", "--from", table).stdout
    course.hand_in(FIRST, SLIP)
    assert "not the one that counts" in course.change("override", "--from", table, succeeds=False).stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["9z", "--drop"], "1a (third)"),
        (["1a"], "Give one of"),
        (["1a", "--accept", "a lot"], "cannot be read"),
        (["1a", "--accept-mistake", "halfed"], "halved"),
        (["1a", "--accept-formula", "2"], "the word key"),
        (["1a", "--tolerance", "0.1"], "abs=0.01"),
        (["1a", "--tolerance", "abs=-1"], "negative"),
        (["1", "--convention", "margin=half"], "no convention 'margin'. Choose from: log_base"),
        (["1a", "--drop", "--only", "nobody"], "no student"),
    ],
)
def test_a_bad_regrade_says_what_to_do_and_changes_nothing(local, words, message):
    assert message in local.change("regrade", *words, succeeds=False).stderr
    assert local.json("log") == []


def entropy_in_nats(rows):
    labels = [row[-1] for row in rows]
    return -sum(labels.count(each) / len(labels) * math.log(labels.count(each) / len(labels)) for each in set(labels))


def test_another_convention_is_solved_on_each_variants_own_data(tmp_path, database_url):
    course = Course(tmp_path, size=2)
    problems = '[[problems]]\nuse = "split-table"\n[[problems]]\nuse = "gradient-step"\npoints = 6\n'
    course.write("assignment.toml", f'title = "Drawn"\n{problems}')
    course.build()

    def frozen(student):
        with course.records(database_url) as records:
            return records.sheet(records.grade(student).variant).problems

    def under_half_mse(student):
        problem = frozen(student)[1]
        table = {"family": problem.family, "conventions": {"loss": "half-mse"}, "data": problem.data}
        table["ask"] = [part.id for part in problem.parts]
        solved = autograder.solve(course.write("other.toml", tomli_w.dumps(table)))
        return "".join(f"2.{part['id']}: {part['answer']}\n" for part in solved["parts"])

    def second_problem(student):
        return course.gradebook()[student]["problem 2"]

    course.hand_in(FIRST, under_half_mse(FIRST) + f"1.entropy: {entropy_in_nats(frozen(FIRST)[0].data['rows'])}\n")
    course.grade(course.write("key.txt", course.key(SECOND)))
    assert second_problem(FIRST) != "6" and course.gradebook()[FIRST]["problem 1"] == "0"
    assert "was issued" in course.change("regrade", "2", "--convention", "loss=mse", succeeds=False).stderr
    course.change("regrade", "2", "--convention", "loss=half-mse")
    course.change("regrade", "*", "--convention", "log_base=e")
    assert (second_problem(FIRST), second_problem(SECOND)) == ("6", "6")
    assert Fraction(course.gradebook()[FIRST]["problem 1"]) > 0

    Course(tmp_path, size=3).write("assignment.toml", f'title = "Drawn"\n{problems}')
    course.build()
    assert course.hand_in(THIRD, under_half_mse(THIRD))["marks"][0]["score"] == 6
