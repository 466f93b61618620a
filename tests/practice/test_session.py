import pytest
from click.testing import CliRunner

from autograder import api
from autograder.cli import main
from autograder.practice import library, progress

LIBRARY = library.Library()
SUNNY = ["0.971", "0.571", "0.971", "0.020", "Humidity"]


@pytest.fixture(autouse=True)
def record(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "user_data_path", lambda *names, **options: tmp_path / "data")
    monkeypatch.setattr(library, "Library", lambda: LIBRARY)  # read the bank once
    return progress.usual_file()


def practise(arguments, *lines):
    run = CliRunner().invoke(main, ["practice", *arguments.split()], input="".join(f"{line}\n" for line in lines))
    assert run.exit_code == 0, run.output
    return " ".join(run.stdout.split())


def key(name, seed):
    return [part["answer"] for part in api.solve(name, seed)["parts"]]


def test_wrong_hint_right_and_another(record):
    said = practise("ucla-weather-sunny", "0.673", "?", "1 +", *SUNNY, "", ":q")
    expected = [
        "✗ Incorrect. Read as 0.673 You used natural logarithms",
        "H(S) = −∑_c p_c log₂ p_c",
        "? Could not be read.",
        "✓ Correct. Read as 0.971",
        "All correct. Well done. 1 more like this",
        "autograder practice split-table --seed",
    ]
    places = [said.index(each) for each in expected]
    assert places == sorted(places)
    assert progress.read_solved(record) == {"split-table": ["ucla-weather-sunny/0"]}


def test_mastery_needs_different_problems_and_no_working_and_outlasts_the_run():
    practise("ucla-weather-sunny", *SUNNY)
    assert "1 more like this" in practise("ucla-weather-sunny", *SUNNY)
    for peek in (":working", ":solution"):
        assert "You saw the working" in practise("split-table --seed 1", peek, *key("split-table", 1))
    assert "information gain 1 of 2" in practise("", ":quit")
    assert "You have mastered" in practise("split-table --seed 2", *key("split-table", 2))
    assert "information gain ✓ mastered" in practise("")


def test_a_retry_asks_only_what_is_not_right_and_back_asks_again():
    said = practise("ucla-weather-sunny", SUNNY[0], ":back", "", "", *SUNNY[2:], "", SUNNY[1])
    assert said.count("1a Compute the entropy") == said.count("1b Compute the information gain") - 1 == 2
    assert said.index("4 of 5 correct") < said.index("All correct")


def test_a_topic_is_chosen_by_number():
    said = practise("", "99", "3", ":topics")
    assert "Type a number from the list" in said
    assert "autograder practice id3-tree --seed" in said


@pytest.mark.parametrize("name", [entry["name"] for entry in api.list_problems()])
def test_every_entry_can_be_solved_and_shows_its_solution(name, issued_once):
    said = practise(f"{name} --seed 2", *key(name, 2), ":solution")
    assert said.index("All correct") < said.index("Worked solution") < said.rindex("Answer:")


def test_bad_input_is_explained(record):
    assert "split-table" in CliRunner().invoke(main, ["practice", "split-tabel"]).stderr
    record.parent.mkdir()
    record.write_text("{", encoding="utf-8")
    assert f"{record}: this record of your progress is damaged" in CliRunner().invoke(main, ["practice"]).stderr
    assert record.read_text(encoding="utf-8") == "{"


def test_a_command_without_its_colon_is_pointed_out_and_replaces_no_answer():
    said = practise("ucla-weather-sunny", "0.971", ":back", "Quit", "help", ":check", ":q")
    assert "type :quit" in said
    assert "type :help" in said
    assert "Could not be read" not in said
    assert "1a ✓ Correct" in said
