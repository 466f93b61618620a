import json

import pytest
from click.testing import CliRunner

from autograder.bank import list_bank, load_problem
from autograder.bank.source import source_of
from autograder.bank.verification import verify
from autograder.cli import main


def messages(table, count=5):
    return {finding.message: finding.unfit for finding in verify(source_of(table, "file"), count).findings}


@pytest.mark.parametrize("name", [entry.name for entry in list_bank() if entry.random])
def test_a_sample_of_every_random_entry_is_fit(name, monkeypatch):
    # The simulated students are slow, and only add notes. `test_fairness.py` holds each entry to their bounds.
    monkeypatch.setattr("autograder.bank.verification.SIMULATED", 1)
    report = verify(load_problem(name), 8, first_seed=1000)
    assert report.fit, report.findings
    assert report.variants == 8


def test_a_rising_loss_is_unfit_unless_it_is_the_lesson(tmp_path):
    assert verify(load_problem("cmu-gradient-step"), 1).fit
    unmeant = CliRunner().invoke(main, ["generate", "cmu-gradient-step"]).stdout.replace("overshoots = true", "")
    (tmp_path / "step.toml").write_text(unmeant, encoding="utf-8")
    result = CliRunner().invoke(main, ["verify", str(tmp_path / "step.toml")])
    assert result.exit_code == 1
    assert "The loss rises" in result.stderr


def test_clean_fixed_data_is_fit_and_a_hidden_mistake_is_a_note():
    report = verify(load_problem("ucla-weather"), 50)
    assert (report.fit, report.variants) == (True, 1)
    assert "The mistake unweighted cannot be told apart in info.*." in [finding.message for finding in report.findings]


def test_a_tie_is_unfit():
    data = {"columns": ["A", "B", "Y"], "rows": [["p", "s", "no"], ["q", "t", "yes"]]}
    assert messages({"family": "split-table", "data": data})[
        "A and B tie for the best split, so each of them is marked right."
    ]


def test_awkward_numbers_are_noted():
    data = {"x": [1, 2], "y": [1000, 3000], "theta": [0, 0], "rate": 1e-7}
    found = " ".join(messages({"family": "gradient-step", "data": data}))
    assert "over 100,000" in found
    assert "too small for three decimals" in found


def test_what_copying_earns_is_noted():
    found = messages({"family": "perceptron-trace", "ask": ["mistakes"], "draw": {"mistakes": 3}})
    assert found == {"Copying a neighbour's answers earns 100%. Ask more parts that depend on the data.": False}


def test_an_assignment_gets_a_line_for_each_problem(tmp_path):
    path = tmp_path / "homework.toml"
    path.write_text('title = "H"\n[[problems]]\nuse = "svm-alphas"\n[[problems]]\nuse = "cmu-perceptron"', "utf-8")
    result = CliRunner().invoke(main, ["verify", str(path), "--count", "3", "--json"])
    assert result.exit_code == 0
    assert [(line["variants"], line["fit"]) for line in map(json.loads, result.stdout.splitlines())] == [
        (3, True),
        (1, True),
    ]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("when(v[0] > 0, v, v + [1, 2, 3])", "A case of a has a type error"),
        ("2 * v, mistakes={Mistake('m', 'No.'): dot(v, 2)}", "The mistake m in a has a type error"),
    ],
)
def test_a_type_error_that_the_key_does_not_reach_is_unfit(tmp_path, arguments, said):
    (tmp_path / "families").mkdir()
    (tmp_path / "families" / "own.py").write_text(
        "from autograder.authoring import *\n"
        "def solve(data, conventions, work):\n"
        "    v = given([1, 2])\n"
        f"    work.step('a', {arguments}, prompt='a')\n"
        "FAMILY = Family('Own', Fields, Fields, Lesson, lambda *_: Fields(), solve)\n"
    )
    (tmp_path / "p.toml").write_text('family = "own"')
    report = verify(load_problem(tmp_path / "p.toml"), 1)
    assert [each.message.startswith(said) for each in report.findings if each.unfit] == [True]


def test_what_a_sheet_without_work_earns_is_noted():
    parts = [{"id": name, "prompt": "Find it.", "answer": "max(a, 1)"} for name in "pq"]
    table = {"family": "custom", "data": {"variables": {"a": 2}, "parts": parts}}
    assert {each.message for each in verify(source_of(table, "p"), 1).findings} == {
        "Typing one number everywhere earns 100%.",
        "Copying the sheet's data into the boxes earns 100%.",
        "Repeating the previous box earns 100%.",
    }
