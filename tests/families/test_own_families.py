"""A course's own families: their names, their data's roles, and what practice offers of them."""

import re
from pathlib import Path

import pytest

import autograder
from autograder.bank import load_assignment, load_problem
from autograder.core.errors import InputError
from autograder.practice.hints import hint
from autograder.practice.library import Library
from autograder.release.changes.regrade_solving import solve_again
from autograder.release.manifest import Release
from autograder.release.overlap import fingerprints
from autograder.release.samples.starter import sample_roster
from autograder.web.serving import app_for
from tests.web.servers import running

FAMILY = """
from autograder.authoring import *

class Data(Fields):
    x: list[list[Exact]]
    y: list[Exact]

class Conventions(Fields):
    margin: str = "full"

def draw(dice, *_):
    return Data(x=[[1], [2]], y=[dice.integer(2, 9), dice.integer(10, 999)])

def solve(data, conventions, work):
    work.say("Add the labels.")
    work.step("w", total(given(each) for each in data.y), prompt="Their sum.")

FAMILY = Family("Sums", Data, Conventions, Lesson, draw, solve)
"""


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("families").mkdir()
    write("roster.csv", sample_roster(2))


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def build(*problems):
    write("a.toml", 'title = "Own"\n' + "".join(f"[[problems]]\n{problem}\n" for problem in problems))
    autograder.build("a.toml", "roster.csv", "release", pdf=False)
    release = Release.open(Path("release"))
    return release, release.folders.sheet(release.variants[0])


def test_it_wins_over_a_shipped_family_but_not_in_the_banks_entries():
    write("families/svm_solve.py", FAMILY)
    write("p.toml", 'family = "svm-solve"')
    _, sheet = build('family = "svm-solve"', 'use = "p.toml"', 'use = "svm-solve"', 'use = "ucla-svm-solve"')
    assert [problem.title == "Sums" for problem in sheet.problems] == [True, True, False, False]
    assert [problem.own_family for problem in sheet.problems] == [True, True, False, False]
    assert load_problem("svm-solve").issue().title != "Sums" == load_problem("p.toml").issue().title
    own, shipped = (next(each for each in sheet.problems[n].parts if each.id == "w") for n in (0, 2))
    assert "support vector" in hint(sheet.problems[2], shipped).why
    assert "support vector" not in hint(sheet.problems[0], own).why


def test_a_regrade_solves_with_the_family_that_issued_the_problem():
    write("families/svm_solve.py", FAMILY)
    release, sheet = build('family = "svm-solve"', 'use = "svm-solve"')
    own, shipped = (solve_again(each, {"margin": "half"}, release.folders, "V") for each in sheet.problems)
    assert own.parts[0].key == sheet.problems[0].parts[0].key
    assert "margin" in [part.id for part in shipped.parts]
    Path("families/svm_solve.py").unlink()
    with pytest.raises(InputError, match="own family 'svm-solve' was not found"):
        solve_again(sheet.problems[0], {"margin": "half"}, release.folders, "V")


def test_a_late_joiner_does_not_get_another_family_of_the_same_name():
    build('family = "svm-solve"')
    write("families/svm_solve.py", FAMILY)
    write("roster.csv", sample_roster(3))
    with pytest.raises(InputError, match="was the shipped one when the class's sheets were issued"):
        build('family = "svm-solve"')


def test_a_family_that_declares_no_roles_reads_a_csv_file_and_overlaps_by_the_usual_names():
    write("families/sums.py", FAMILY)
    write("t.csv", "a,b,label\n1,1,1\n3,4,-1\n")
    own = load_problem(write("p.toml", 'family = "sums"\ndata.csv = "t.csv"')).issue()
    assert own.data == {"x": [[1, 1], [3, 4]], "y": [1, -1]}
    shipped = load_problem(write("q.toml", 'family = "perceptron-trace"\ndata.csv = "t.csv"')).issue()
    assert fingerprints(own) & fingerprints(shipped)


def test_declared_roles_steer_the_csv_file_and_the_overlap():
    renamed = re.sub(r"\by\b", "price", re.sub(r"\bx\b", "sizes", FAMILY))
    roles = 'roles=Roles(features="sizes", labels="price", aliases=(("Cost", "price"),))'
    write("families/sums.py", renamed.replace("draw, solve)", f"draw, solve, {roles})"))
    write("t.csv", "COST,size\n5,1\n7,2\n")
    own = load_problem(write("p.toml", 'family = "sums"\ndata.csv = "t.csv"')).issue()
    assert own.data == {"sizes": [[1], [2]], "price": [5, 7]}
    shipped = load_problem(write("q.toml", 'family = "least-squares"\ndata = { x = [2, 1], y = [7, 5] }')).issue()
    assert fingerprints(own) & fingerprints(shipped)


def test_practice_offers_only_the_families_that_draw_and_work():
    write("families/sums.py", FAMILY)
    write("families/secret.py", FAMILY.replace("draw, solve)", "draw, solve, practice=False)"))
    write("families/undrawn.py", FAMILY.replace("Lesson, draw,", "Lesson, None,"))
    write("families/constant.py", FAMILY.replace("dice.integer", "max"))
    write("families/faulty.py", FAMILY.replace("data.y", "data.z"))
    write("families/_draft.py", "raise RuntimeError")
    write("exam.toml", 'family = "sums"\ndata = { x = [[1]], y = [7] }')
    library = Library()
    assert [(topic.subject, topic.title) for topic in library.topics if topic.id.startswith("course:")] == [
        ("More", "Sums")
    ]
    assert [entry.name for entry in library.topics[-1].entries] == ["sums"]
    constant, faulty = library.warnings
    assert "'constant' is left out of practice: it draws the same data every time" in constant
    assert re.search(r"faulty\.py, line \d+: AttributeError", faulty)
    with pytest.raises(InputError, match="no problem named"):
        library.entry("exam")


def test_practice_keeps_a_family_apart_from_the_banks_entry_of_its_name():
    write("families/svm_solve.py", FAMILY)
    library = Library()
    own, shipped = library.variant("svm-solve", 1), library.variant("bank-svm-solve", 1)
    assert (own.problem.title, shipped.problem.own_family) == ("Sums", False)
    assert own.topic.id != shipped.topic.id == "svm-solve"
    assert shipped.topic.entries[0] == shipped.entry


def test_an_open_releases_data_is_withheld_from_the_familys_practice():
    write("families/sums.py", FAMILY)
    drawn = write(
        "p.toml", load_problem(write("q.toml", 'family = "sums"')).problem_file(Library().variant("sums", 4).problem)
    )
    build(f'use = "{drawn}"')
    assert not load_assignment("a.toml").sources[0].random
    with running(app_for(Path("release"))) as client:
        statuses = [client.post("/api/solve", json={"problem": "sums", "seed": seed}).status_code for seed in (4, 5)]
    assert statuses == [403, 200]


def test_a_fault_at_one_seed_is_shown_to_the_server_and_not_to_the_student(caplog):
    write("families/sums.py", FAMILY.replace('work.say("Add the labels.")', "work.say(f'{1 / (data.y[0] - 7)}')"))
    with running(app_for(None)) as client:
        replies = [client.post("/api/issue", json={"problem": "sums", "seed": seed}) for seed in range(30)]
    assert {reply.status_code for reply in replies} == {200, 500}
    assert not any("sums.py" in reply.text for reply in replies)
    assert "sums.py, line" in caplog.text
