"""Runs the tutorial, docs/new-family.md, as it is written."""

import os
import pickle
import re
import shlex
import subprocess
import sys

import pytest
import tomllib
from click.testing import CliRunner
from sklearn import metrics

import autograder
from autograder.bank import list_bank, load_problem
from autograder.bank.fairness import fairness
from autograder.cli import main
from autograder.core.errors import InputError
from autograder.release.samples.starter import sample_roster
from autograder.release.workers import ITEMS_PER_PROCESS
from autograder.web.serving import app_for
from tests.places import manual
from tests.web.servers import running

GUIDE = manual("new-family.md")
(CODE,), (PRACTICE, COMMANDS), (RANDOM, FIXED, ENTRY_POINT) = (
    re.findall(f"(?s)```{language}\n(.*?)```", GUIDE) for language in ("python", "sh", "toml")
)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def run(folder, *arguments, **environment):
    command = [sys.executable, "-m", "autograder", *arguments]
    return subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, encoding="utf-8")


@pytest.fixture
def course(tmp_path):
    write(tmp_path / "families" / "confusion_matrix.py", CODE)
    write(tmp_path / "confusion.toml", RANDOM)
    return tmp_path


def test_the_tutorials_commands_run(course):
    for line in COMMANDS.splitlines():
        done = run(course, *shlex.split(line)[1:])
        assert done.returncode == 0, done.stderr
    assert "Predicted not spam" in (course / "worksheet.html").read_text(encoding="utf-8")
    assert [path.name for path in (course / "families").iterdir()] == ["confusion_matrix.py"]


def test_it_is_practised_in_the_terminal_with_no_other_file(course, monkeypatch):
    (course / "confusion.toml").unlink()
    write(course / "families" / "broken.py", "1 / 0")
    monkeypatch.chdir(course)
    monkeypatch.setattr("autograder.practice.progress.usual_file", lambda: course / "progress.json")
    done = CliRunner().invoke(main, shlex.split(PRACTICE.splitlines()[0])[1:], input="?\n:topics\n:quit\n")
    assert done.exit_code == 0
    assert "Hint: The share of all predictions that are right." in done.stdout
    assert re.search(r"Evaluation +\d+ +Precision and recall", done.stdout)
    assert re.search(r"'broken' is left out of practice: .*line 1: ZeroDivisionError", " ".join(done.stderr.split()))


def test_it_is_practised_on_the_web_with_its_hint_figure_and_table(course, monkeypatch):
    (course / "confusion.toml").unlink()
    monkeypatch.chdir(course)
    with running(app_for(None)) as client:
        assert re.search(
            r"(?s)<h2>Evaluation</h2>.*/practice/confusion-matrix.*Precision and recall", client.get("/").text
        )
        page = client.post("/practice/confusion-matrix/1", data={"do": "hint 1g"}).text
        assert "Mark your recall and precision" in page and "A dashed line" in page
        table = re.search(r"(?s)<caption[^>]*>Score each class.*?</table>", page)[0]
        assert len(re.findall('name="answer:', table)) == 4
        asked = {"problem": "confusion-matrix", "seed": 1}
        hints = [client.post("/api/hint", json=asked | {"part": part}).json() for part in ("f1", "target")]
        assert hints[0]["formula"].startswith("F_1 = ") and hints[1]["formula"] == ""


def test_its_keys_agree_with_scikit_learn_and_its_marks_are_fair(course):
    for seed in range(10):
        solved = autograder.solve(course / "confusion.toml", seed)
        weights = [solved["data"][name] for name in ("tp", "fp", "fn", "tn")]
        scores = (metrics.accuracy_score, metrics.precision_score, metrics.recall_score, metrics.f1_score)
        wanted = [score([1, 0, 1, 0], [1, 1, 0, 0], sample_weight=weights) for score in scores]
        wanted[3:3] = [score([0, 1, 0, 1], [0, 0, 1, 1], sample_weight=weights) for score in scores[1:3]]
        assert [part["value"] for part in solved["parts"][:6]] == pytest.approx(wanted)
    earned = fairness([load_problem(course / "confusion.toml").issue(seed) for seed in range(30)])
    assert earned.zeros <= 0.2 and earned.neighbour <= 0.35 and earned.slips_contained >= 0.95


def test_its_fixed_example_has_the_stated_answers_mistakes_and_follow_through(course):
    fixed = write(course / "fixed.toml", FIXED)
    stated = re.split(", | and ", re.search(r"the answers are (.*?)\. ", GUIDE)[1])
    assert [part["answer"] for part in autograder.solve(fixed)["parts"]] == stated
    parts = autograder.check(fixed, {"accuracy": 0.3, "precision.spam": 0.5, "recall.spam": 0.6, "f1": 0.545})["parts"]
    assert (parts[0]["mistake"], parts[5]["status"]) == ("error-rate", "follow_through")


def test_worker_processes_load_it_and_grading_does_without_it(course):
    write(course / "problems" / "fixed.toml", FIXED)
    problems = '[[problems]]\nuse = "confusion.toml"\n[[problems]]\nuse = "problems/fixed.toml"\n'
    assignment = write(course / "homework.toml", f'title = "Spam"\n[conventions]\nrows = "predicted"\n{problems}')
    roster = write(course / "roster.csv", sample_roster(2 * ITEMS_PER_PROCESS))
    built = autograder.build(assignment, roster, course / "release", pdf=False, jobs=2)
    assert len(built["added"]) == 2 * ITEMS_PER_PROCESS
    (course / "families" / "confusion_matrix.py").unlink()
    write(course / "in" / "answers.txt", autograder.key(course / "release", built["added"][-1]))
    assert '"score": 14' in run(course, "grade", "release", "in", "--json").stdout


def test_an_installed_package_offers_it_by_its_entry_point(tmp_path):
    ((group, points),) = tomllib.loads(ENTRY_POINT)["project"]["entry-points"].items()
    site = tmp_path / "site"
    write(site / "confusion_matrix.py", CODE)
    write(site / "spam-1.dist-info" / "METADATA", "Metadata-Version: 2.1\nName: spam\nVersion: 1\n")
    lines = [f"[{group}]", *(f"{name} = {module}" for name, module in points.items()), "broken = no_such_module"]
    lines.append("logistic = confusion_matrix")
    write(site / "spam-1.dist-info" / "entry_points.txt", "\n".join(lines))
    write(tmp_path / "homework.toml", 'title = "Spam"\n[[problems]]\nfamily = "confusion-matrix"\n')
    write(tmp_path / "roster.csv", sample_roster(2 * ITEMS_PER_PROCESS))
    build = ["build", "homework.toml", "--roster", "roster.csv", "--out", "release", "--no-pdf", "--jobs", "2"]
    done = run(tmp_path, *build, PYTHONPATH=str(site))
    assert done.returncode == 0, done.stderr
    done = run(tmp_path, "practice", "no-such-topic", PYTHONPATH=str(site))
    assert "confusion-matrix" in done.stderr and "'broken' is left out" in done.stderr
    write(tmp_path / "shadowed.toml", 'family = "logistic"')
    assert "spam filter" in run(tmp_path, "solve", "shadowed.toml", PYTHONPATH=str(site)).stdout
    assert "spam filter" not in run(tmp_path, "solve", "logistic", PYTHONPATH=str(site)).stdout
    write(tmp_path / "broken.toml", 'family = "broken"')
    done = run(tmp_path, "solve", "broken.toml", PYTHONPATH=str(site))
    assert done.returncode and "no_such_module" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def table(", "def table((", r"line \d+: SyntaxError"),
        ("import Literal", "import Literally", "line 3: ImportError"),
        ("from typing import Literal", "raise SystemExit(3)", "line 3: SystemExit"),
        ("FAMILY =", "family =", "defines no family"),
        ("options=Lesson", "options=Counts", "options must be Lesson"),
        ("dice.sample", "dice.simple", r"line \d+: AttributeError"),
        ("return Counts(", "return dict(", "draw must return a Counts, not dict"),
        ("2 * p * r", "2 * p * q", r"line \d+: NameError"),
        ('options=["yes", "no"],', "", "Give it options"),
        ('symbol="F_1"', 'kind="nmber"', "unknown kind"),
        ("hint=Hint(),", "hint=True,", "hint of the part 'accuracy' should be text or a Hint"),
        ('"Class", row,', '"Class", 1,', "should be a Cell of four strings"),
        ("name.title())", 'name.title(), given=("Rows", "4"))', "`given` as a tuple of pairs"),
        ('"Class", row,', '"Class", "",', "'precision.spam' and 'precision.not-spam' have the same cell"),
        ("topic=Topic(", "topic=(", "topic must be a Topic"),
        ('["*"]', "1 / 0", r"line \d+: ZeroDivisionError"),
    ],
)
def test_a_fault_in_the_file_is_an_error_that_names_it(course, old, new, message):
    write(course / "families" / "confusion_matrix.py", CODE.replace(old, new))
    with pytest.raises(InputError, match=rf"confusion_matrix\.py.*{message}"):
        autograder.solve(course / "confusion.toml")


def test_only_the_named_file_is_run(course):
    write(course / "families" / "custom.py", "raise RuntimeError")
    assert autograder.solve(course / "confusion.toml")["family"] == "confusion-matrix"
    with pytest.raises(InputError, match="Did you mean 'confusion-matrix'"):
        autograder.solve(write(course / "own.toml", 'family = "confusion_matrix"'))


def test_every_bank_entry_can_be_sent_to_a_worker():
    for entry in list_bank():
        source = load_problem(entry.name)
        assert pickle.loads(pickle.dumps(source)).description() == source.description()
