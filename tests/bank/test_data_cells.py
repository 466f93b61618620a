"""Numbers in data tables and in problem files."""

import pytest

import autograder
from autograder import InputError


@pytest.fixture
def solve(tmp_path):
    def solve_with(data, table="", head='family = "least-squares"'):
        (tmp_path / "t.csv").write_text(table, encoding="utf-8")
        (tmp_path / "p.toml").write_text(f"{head}\n[data]\n{data}\n", encoding="utf-8")
        return autograder.solve(tmp_path / "p.toml")["data"]

    return solve_with


@pytest.mark.parametrize(
    "cell",
    ["20-30", "30–20", "20 - 30", "(1.5)", "1/2/2026", "1/2/26", "02/13", "2026-02-13", "2^3", "1+1", "5 kg", "1,234"],
)
@pytest.mark.parametrize(("row", "column"), [("{};3", "Age"), ("3;{}", "Pay")])
def test_a_cell_that_is_not_one_number_is_named_by_file_line_and_column(solve, cell, row, column):
    with pytest.raises(InputError, match=f't.csv, line 5, column "{column}": '):
        solve('csv = "t.csv"', f"Survey\n\nAge;Pay\n1;2\n{row.format(cell)}\n4;4\n")


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("22/3", "22/3"),
        ("1e-3", 0.001),
        ("1,5", 1.5),
        ("−2", -2),
        ("−1/4", -0.25),
        ("50%", 0.5),
        ("1 1/2", 1.5),
        ("$5", 5),
    ],
)
def test_one_number_is_read_however_it_is_written(solve, cell, value):
    assert solve('csv = "t.csv"', f"x;y\n1;2\n2;{cell}\n4;4\n")["y"] == [2, value, 4]


def test_a_point_among_decimal_commas_is_not_guessed_at(solve):
    with pytest.raises(InputError, match=r't.csv, line 3, column "y": 1.200 could be 1200'):
        solve('csv = "t.csv"', "x;y\n1,5;2\n2;1.200\n4;4\n")
    assert solve('csv = "t.csv"', "x;y\n1.5;2\n2;1.200\n4;４．５\n")["y"] == [2, 1.2, 4.5]


def test_a_familys_own_check_names_the_cell(solve):
    with pytest.raises(InputError, match=r't.csv, line 3, column "y": a label is 1 or -1, not 0'):
        solve('csv = "t.csv"', "x,y\n1,1\n2,0\n", 'family = "perceptron-trace"')


def test_a_courses_family_may_use_a_cell_as_it_came(solve, tmp_path):
    (tmp_path / "families").mkdir()
    (tmp_path / "families" / "own.py").write_text(
        "from autograder.authoring import *\n"
        "class Data(Dataset):\n    y: list\n"
        "def solve(data, conventions, work):\n"
        "    work.say('Look.')\n"
        "    work.step('first', data.y[0], prompt='The first class', kind='choice', options=data.y)\n"
        "FAMILY = Family('Own', Data, Fields, Lesson, None, solve)\n",
        encoding="utf-8",
    )
    assert solve('csv = "t.csv"', "x,y\n1,red\n2,blue\n", 'family = "own"')["y"] == ["red", "blue"]


def test_a_trees_targets_may_have_decimal_commas_and_its_classes_may_be_ranges(solve):
    head = 'family = "threshold-split"'
    real = head + '\nconventions = { criterion = "squared-error" }'
    assert solve('csv = "t.csv"', "x;y\n1;0,125\n2;1,5\n3;9\n", real)["y"] == [0.125, 1.5, 9]
    assert solve('csv = "t.csv"', "x,y\n1,20-30\n2,20-30\n3,30-45\n", head)["y"] == ["20-30", "20-30", "30-45"]
    with pytest.raises(InputError, match=r't.csv, line 3, column "y"'):
        solve('csv = "t.csv"', "x,y\n1,5\n2,20-30\n3,9\n", real)


@pytest.mark.parametrize(
    ("text", "value"), [("2^-2", 0.25), ("1/3 + 1/6", 0.5), ("1-0.9", 0.1), ("(1.5)", 1.5), ("2 - 3", -1)]
)
def test_a_problem_file_may_still_hold_arithmetic(solve, text, value):
    assert solve(f'x = [1, 2, 4]\ny = [2, "{text}", 4]')["y"] == [2, value, 4]


@pytest.mark.parametrize(("text", "kind"), [("20-30", "range"), ("2026-02-13", "date"), ("1/2/2026", "date")])
def test_a_range_or_a_date_in_a_problem_file_is_no_sum(solve, text, kind):
    with pytest.raises(InputError, match=rf"data.y \(entry 2\): '{text}' looks like a {kind}"):
        solve(f'x = [1, 2, 4]\ny = [2, "{text}", 4]')
