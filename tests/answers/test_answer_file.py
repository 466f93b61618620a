import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.core.answers.answer_file import MAX_FILE_BYTES, MAX_LINES, MAX_NOTES, Matched, parse_answers
from autograder.core.answers.writing import write_answers
from autograder.core.errors import InputError
from autograder.core.kinds import KINDS
from autograder.core.problem.model import Problem, Sheet, Step


def problem(number, kinds, options=("Outlook", "C#", "#1")):
    letters = [*"abcdefghijklmnopqrstuvwxyz", "aa", "ab"]
    steps = tuple(
        Step(name, kind, 0, [0], 0, label=f"{number}{letter}", spec={"options": options} if kind == "choice" else {})
        for letter, (name, kind) in zip(letters, kinds.items(), strict=False)
    )
    return Problem("custom", "A problem", (), steps, number)


def sheet(*problems):
    return Sheet("Homework 3", "K7Q2", problems)


def numbers(*ids):
    return sheet(problem(1, dict.fromkeys(ids, "number")))


FIRST = problem(1, {"gain.Outlook": "number", "best": "choice", "gram": "matrix", "tree": "tree", "why": "manual"})
SECOND = problem(2, {"support": "set", "w": "vector", "b": "number", "boundary": "line"})
SHEET = sheet(FIRST, SECOND)


def match(text, on=SHEET):
    return parse_answers(text.encode(), "answers.txt").match(on)


@pytest.mark.parametrize(
    "line",
    [
        *(
            f"{name}: 0.25"
            for name in ["1a", "1A", "1(a)", "1.a", "1a)", "Q1a", "q1 (A)", "(1a)", "1a.", "１ａ", "1-a"]
        ),
        *(f"{name}: 0.25" for name in ["Question 1a", "1.gain.Outlook", "1.GAIN.outlook", "1a (gain)", "- 1a"]),
        *["1a=0.25", "1a ： 0.25", "1a＝0.25", "1a := 0.25", "\t1a\xa0:\xa00.25 ", "**1a:** 0.25", "`1a`: 0.25"],
        *["1a) 0.25", "1(a) 0.25", "1a. 0.25", "1a 0.25", "1a\t0.25", "1a,0.25", "1.gain.Outlook\t0.25"],
        *["1a: 0.25 # I think", "1a: 0.25#sure", "1a:\n0.25", "1a:\n\n  0.25", "1a\n0.25", "1a: # below\n0.25"],
        *["1a:\n1a: 0.25", "1a: 0.25\n1(A) = 0.25", "Problem 1\n(a) 0.25", "## Question 1\na: 0.25"],
        *[
            "Name: Sample Student\nDate: 3 May 2026\n1a: 0.25\nThanks!",
            "1a: 0.25\n=======",
            "1a: 0.25\n1a took me ages",
        ],
        *["1b:\n-----\n1a: 0.25", "1b:\nProblem 2\n1a: 0.25", "1b:\n\nSent from my phone\n1a: 0.25"],
    ],
)
def test_ways_to_give_one_answer(line):
    assert match(line) == Matched({"1.gain.Outlook": "0.25"})


@pytest.mark.parametrize(
    ("text", "part", "answer"),
    [
        ("1a: H = 1/2 = 0.5", "1.gain.Outlook", "H = 1/2 = 0.5"),
        ("1a:\nH = 0.5", "1.gain.Outlook", "H = 0.5"),
        ("1a: 1/2 +\n1/4", "1.gain.Outlook", "1/2 + 1/4"),
        ("1a: 1/2\n  - 1/4\n  = 0.25", "1.gain.Outlook", "1/2 - 1/4 = 0.25"),
        ("1b: C# # the language", "1.best", "C#"),
        ("1b: #1", "1.best", "#1"),
        ("1b:\n\noutlook", "1.best", "outlook"),
        ("1c: [[1. 2.]  # first\n [3. 4.]]\nThanks", "1.gram", "[[1. 2.]\n[3. 4.]]"),
        ("1c: array([[1, 2],\n       [3, 4]])", "1.gram", "array([[1, 2], [3, 4]])"),
        ("1c:\n   1  2\n  -3  4", "1.gram", "1  2\n-3  4"),
        ("1d:\n  Outlook = Sunny:\n    a: Yes", "1.tree", "Outlook = Sunny:\n  a: Yes"),
        ("1e: Row #3 decides.\nNote: it ties.\n\nSo no.", "1.why", "Row #3 decides.\nNote: it ties.\n\nSo no."),
        ("2d:\n2y = 4", "2.boundary", "2y = 4"),
        ("2d = x1 + x2 = 3", "2.boundary", "x1 + x2 = 3"),
    ],
)
def test_an_answer_is_read_whole(text, part, answer):
    assert match(text) == Matched({part: answer})


@pytest.mark.parametrize("typed", ["[[1. 2.]\n [3. 4.]]", "\n 1 2\n 3 4", "[1 2;\n 3 4]", "[1, 2]\n[3, 4]"])
def test_a_matrix_over_several_lines_reaches_the_reader_intact(typed):
    step = Step("gram", "matrix", 0, [["vec", ["vec", 0, 0], ["vec", 0, 0]]], 0)
    read = KINDS["matrix"].read
    assert read(match(f"1c: {typed}").answers["1.gram"], step).value == read("[[1, 2], [3, 4]]", step).value


def test_an_unclosed_bracket_does_not_swallow_the_next_answer():
    assert match("2b: (1, 2\n2c: 3").answers == {"2.w": "(1, 2", "2.b": "3"}


@pytest.mark.parametrize("stray", ["-1", "42"])
def test_a_stray_number_is_noted_and_changes_no_answer(stray):
    matched = match(f"1a: 0.5\n{stray}\n2b: (1, 2)\n{stray}")
    assert matched.answers == {"1.gain.Outlook": "0.5", "2.w": "(1, 2)"}
    assert [note[:8] for note in matched.notes] == ["Line 2: ", "Line 4: "]


def test_two_different_answers_are_refused():
    matched = match("1a: 0.2\n2c: 1\n1.gain.Outlook: 0.3")
    assert matched.answers == {"2.b": "1"}
    assert '"0.2" on line 1 and "0.3" on line 3' in matched.refused["1.gain.Outlook"]


def test_a_dash_after_a_label_is_not_guessed_at():
    assert "minus sign" in match("1a - 0.5").refused["1.gain.Outlook"]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("3a: 1", "The sheet has 1a to 1e, 2a to 2d."),
        ("1a:\n1z: 1", '"1z" is not a label'),
        ("1.gain.Outlok: 1", "Did you mean 1a (gain.Outlook)?"),
        ("boundary: x1 = 1", "Did you mean 2d (boundary)?"),
        ("Problem 2\nb: 1", "Did you mean 2c (b)?"),
        ("Problem 1: 0.5", "is not a label"),
        ("# 1a: 0.5", "Line 1 is a comment"),
        ("student: a\nstudent: b", "differ"),
        ("assignment: HW2", 'for "HW2", but this is "Homework 3"'),
    ],
)
def test_what_was_not_read_is_noted(text, note):
    matched = match(text)
    assert matched.answers == {}
    assert [note in each for each in matched.notes] == [True]


def test_notes_are_bounded():
    assert len(match("9z: 1\n" * 500).notes) == MAX_NOTES + 1


def test_one_problem_takes_bare_ids_and_letters_and_an_id_wins():
    matched = match("a: {1}\nW = (1, 2)\nb: 3\n(d) x1 = 2", sheet(SECOND))
    assert matched == Matched({"2.support": "{1}", "2.w": "(1, 2)", "2.b": "3", "2.boundary": "x1 = 2"})


def test_an_equation_under_an_empty_label_is_that_labels_answer():
    assert match("1a:\nb = 3", numbers("b.1", "b")).answers == {"1.b.1": "b = 3"}


def test_a_dotted_label_that_is_also_an_id():
    assert match("2.b: 3").answers == {"2.b": "3"}
    assert match("2.b: (1, 2)\n2.c: 3") == Matched({"2.w": "(1, 2)", "2.b": "3"})
    assert "For part 2b, write 2b" in match("2.a: {1}\n2.b: (1, 2)").notes[0]


def test_exact_case_comes_before_any_case():
    on = numbers("x.A", "x.a")
    assert match("x.a: 1\nx.A: 2", on).answers == {"1.x.a": "1", "1.x.A": "2"}
    assert "Did you mean 1a (x.A) or 1b (x.a)?" in match("X.A: 1", on).notes[0]


def test_ids_may_hold_symbols():
    ids = ["e.Price.$$", "e.Price.$", "e.Age.<=30", "e.Time.9", "e.Time.9:30", "e.Room.# 4", "e.Blood type.A"]
    text = "\n".join(f"{name}: {index}" for index, name in enumerate(ids))
    assert match(text, numbers(*ids)) == Matched({f"1.{name}": str(index) for index, name in enumerate(ids)})


def test_letters_go_on_after_z():
    assert match("1aa: 1\n1(ab) = 2", numbers(*(f"p{n}" for n in range(28)))).answers == {"1.p26": "1", "1.p27": "2"}


def test_a_part_called_student_is_not_the_opening_line():
    on = numbers("student", "other")
    assert match("student: 5", on).answers == {"1.student": "5"}
    assert match("student: s@example.edu\nvariant: K\n1a: 5", on) == Matched({"1.student": "5"})
    assert match("student: s@example.edu\nvariant: K\nstudent: 5", on) == Matched({"1.student": "5"})
    assert match(write_answers(on, "s@example.edu"), on) == Matched()


def test_claims():
    answers = parse_answers(b"# student: no\nStudent = S1 # me\nVARIANT: k7\nassignment: Homework 3", "a")
    assert (answers.student, answers.variant, answers.assignment) == ("S1", "k7", "Homework 3")
    assert answers.match(SHEET) == Matched()
    assert parse_answers(b"student:\n1a: 2", "a").student is None


@pytest.mark.parametrize(
    "text",
    [
        '{"student": "s1", "answers": {"1a": 0.250, "2b": [1, -2], "2c": null}}',
        '{"student": "s1", "1.gain.Outlook": "0.250", "2(b)": "[1, -2]"}',
        '{"student": "s1", "answers": {"1": {"a": 0.250}, "2": {"w": [1, -2]}}}',
        '{"student": "s1", "answers": [{"label": "1a", "answer": 0.250}, {"id": "2.w", "answer": [1, -2]}]}',
        '// mine\n{"student": "s1", "1a": 0.250, // sure\n "2b": [1, -2],}',
        "{'student': 's1', '1a': 0.250, '2b': [1, -2], '2c': None}",
        "```json\n{“student”: “s1”, “1a”: 0.250, “2b”: [1, -2]}\n```",
    ],
)
def test_json(text):
    assert parse_answers(text.encode(), "any.name").student == "s1"
    assert match(text) == Matched({"1.gain.Outlook": "0.250", "2.w": "[1, -2]"})


def test_a_repeated_json_key_is_refused():
    assert list(match('{"1a": 1, "1a": 2}').refused) == ["1.gain.Outlook"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"1a": 1\n"1b": 2}', "line 3: this is not valid JSON"),
        ('{"1a": ' + "[" * 5000 + "]" * 5000 + "}", "nested"),
        ('{"cells": [], "nbformat": 4}', "Jupyter notebook"),
        ("<!DOCTYPE html><p>1a: 2", "a web page"),
        ("% sheet\n\\documentclass{article}", "LaTeX"),
        ("x" * (MAX_FILE_BYTES + 1), "over 1 MB"),
        ("%PDF-" + "x" * MAX_FILE_BYTES, "a PDF"),
        ("x\n" * (MAX_LINES + 1), "10,000 lines"),
        (json.dumps(dict.fromkeys(range(MAX_LINES + 1))), "10,000 lines"),
    ],
    ids=lambda value: value[:12],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=f"answers.txt.*{cause}"):
        match(text)


def test_the_blank_file_is_blank():
    text = write_answers(SHEET, "s1", {}, {"2.w": "The weights\n2c: 1"})
    assert text.startswith("student: s1\nvariant: K7Q2\n")
    assert "# The weights 2c: 1\n2b: \n" in text
    assert match(text) == Matched()
    assert "student:" not in write_answers(SHEET, None)


def test_a_written_file_reads_back():
    answers = {
        "1.best": "#1",
        "1.gram": "[[1 2]\n[3 4]]",
        "1.tree": "A\n  b: No\nB",
        "1.why": "Yes.\n\n# 2",
        "2.b": "-1",
    }
    assert match(write_answers(SHEET, "s1", answers)) == Matched(answers)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.from_regex(r"[1abAB]([1ab.:=# $]{0,3}[1ab$])?", fullmatch=True), min_size=1, max_size=5, unique=True)
)
def test_a_key_reads_back_whatever_the_ids(ids):
    on = numbers(*ids)
    answers = {f"1.{name}": str(index) for index, name in enumerate(ids)}
    assert match(write_answers(on, "s1", answers), on) == Matched(answers)


PIECES = ["1a", "1c", "1d", "1e", "2.b", "b", "student", "Problem 2", *':=#\n\n\t ([{}])"-+,1', "\\ud800"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_no_text_crashes_the_reader(text):
    try:
        matched = match(text)
    except InputError as error:
        assert "answers.txt" in str(error)
    else:
        assert all(matched.answers.values())
        assert matched.answers.keys() | matched.refused.keys() <= dict(SHEET.parts()).keys()


@pytest.mark.parametrize("members", ["#3, #4, #5", "3, #4, #5"])
def test_a_hash_before_a_member_does_not_cut_a_set_short(members):
    assert match(f"2a: {members} # sure").answers == {"2.support": members}


def test_working_below_a_number_is_refused_rather_than_marked_on_its_first_line():
    matched = match("1a:\n141\n141/4 = 35.25")
    assert not matched.answers
    assert "Line 3 carries on from 1a" in matched.refused["1.gain.Outlook"]


def test_scratch_work_does_not_undo_an_answer_under_its_label():
    matched = match("2b: (1, 2)\n2c: 3\n\nMy working:\nw = sum alpha y x\nb = y - w.x", sheet(SECOND))
    assert (matched.answers, matched.refused) == ({"2.w": "(1, 2)", "2.b": "3"}, {})
    assert "taken as working" in matched.notes[0]
