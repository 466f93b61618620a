import pickle

import pytest

from autograder.bank import fingerprint, list_bank, load_assignment, load_problem
from autograder.bank.catalogue import family_names
from autograder.core.errors import InputError
from autograder.core.marking.key import key_answers

ASSIGNMENT = """
title = "Homework"
due = 2027-01-15
tolerance = { abs = 0.01 }
[conventions]
margin = "half"
[[problems]]
use = "svm-alphas"
points = 10
[[problems]]
use = "svm-alphas"
ask = ["w", "margin"]
conventions = { margin = "full" }
parts.margin = { weight = 6, tolerance = { exact = true } }
points = 4
"""


@pytest.fixture
def write(tmp_path):
    def write_file(text, name="file.toml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write_file


def test_every_family_has_a_random_entry_of_its_own_name():
    random = {entry.name for entry in list_bank() if entry.random and entry.family == entry.name}
    assert random >= set(family_names()) - {"custom"}


def test_the_most_specific_setting_wins(write):
    sheet = load_assignment(write(ASSIGNMENT)).issue("secret", "student", "V", set())
    first, second = sheet.problems
    assert (first.conventions["margin"], second.conventions["margin"]) == ("half", "full")
    assert [(part.label, part.points, part.tolerance) for part in second.parts] == [
        ("2a", 1, {"abs": "1/100"}),
        ("2b", 3, {"exact": True}),
    ]
    assert (sheet.points, sheet.due) == (14, "2027-01-15")


def test_a_sheet_depends_on_the_secret_and_the_student_and_avoids_what_is_taken(write):
    assignment = pickle.loads(pickle.dumps(load_assignment(write(ASSIGNMENT))))

    def first(secret="secret", student="one", taken=()):
        return fingerprint(assignment.issue(secret, student, "V", set(taken)).problems[0])

    assert first() == first()
    assert len({first(), first(secret="other"), first(student="two"), first(taken=[first()])}) == 4


def test_the_digest_ignores_how_the_file_was_saved(write):
    digest = load_assignment(write(ASSIGNMENT)).digest
    assert load_assignment(write("# A comment\n" + ASSIGNMENT.replace(" = ", "="))).digest == digest
    assert load_assignment(write(ASSIGNMENT.replace("points = 4", "points = 5"))).digest != digest


def test_a_csv_gives_x_and_y(write):
    write("size,price\n1,2\n2,5\n", "homes.csv")
    path = write('family = "gradient-step"\n[data]\ncsv = "homes.csv"\ntheta = [0, 1]\nrate = "1/10"')
    problem = load_problem(path).issue()
    assert (problem.data["x"], problem.data["y"]) == ([[1], [2]], [2, 5])
    assert key_answers(problem)["loss.0"] == "5"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('family = "split-tabel"', "Did you mean 'split-table'"),
        ('ask = ["*"]', "family is missing"),
        ('family = "split-table"\nask = ["gian.*"]', r"no part matches 'gian.\*'"),
        ('family = "split-table"\n[draw]\nrow = 8', "draw.row: there is no such setting. Did you mean 'rows'"),
        ('family = "split-table"\n[conventions]\ncriterion = "best"', "conventions.criterion: it should be 'gain'"),
        ('family = "split-table"\n[data]\ncsv = "absent.csv"', "absent.csv"),
        ('family = "split-table"\ntolerance = { abs = 1, digits = 2 }', "set one of"),
        (ASSIGNMENT, "this is an assignment"),
    ],
)
def test_a_faulty_problem_file_names_the_file_and_the_fix(write, text, message):
    with pytest.raises(InputError, match=f"(?s)file.toml: .*{message}"):
        load_problem(write(text)).issue()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('margin = "half"', 'margn = "half"', "conventions.margn: no family has this setting. Did you mean 'margin'"),
        ("points = 4", "points = -4", r"problem 2 \(svm-alphas\): points: it cannot be negative"),
        ('use = "svm-alphas"\npoints', 'use = "svm-alpha"\npoints', "problem 1 .*Did you mean 'svm-alphas'"),
        ('title = "Homework"', "", "title is missing"),
    ],
)
def test_a_faulty_assignment_names_the_place_and_the_fix(write, old, new, message):
    with pytest.raises(InputError, match=f"file.toml: {message}"):
        load_assignment(write(ASSIGNMENT.replace(old, new)))


def test_a_csv_headed_like_the_sheet_has_no_extra_feature(write):
    write("i,x1,x2,y,α\n1,0,0,-1,0.5\n2,2,0,+1,0.5\n", "points.csv")
    problem = load_problem(write('family = "svm-alphas"\n[data]\ncsv = "points.csv"')).issue()
    assert (key_answers(problem)["w"], problem.warnings) == ("[1, 0]", ())


@pytest.mark.parametrize(
    ("table", "x"), [("index,y\n1,2\n2,5\n", [[1], [2]]), ("index,age,y\n1.5,3,2\n2,4,5\n", [[1.5, 3], [2, 4]])]
)
def test_a_feature_that_happens_to_be_called_index_is_kept(write, table, x):
    write(table, "points.csv")
    data = f'csv = "points.csv"\ntheta = {[0] * (len(x[0]) + 1)}\nrate = 0.01'
    assert load_problem(write(f'family = "gradient-step"\n[data]\n{data}')).issue().data["x"] == x
