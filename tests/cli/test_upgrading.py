"""Work from version 0.1.0, and work issued before the bank is reworded, goes on as it was.

That version made bank-release-0.1.0.zip (`build`) and templates-0.1.0.zip (`init --templates`). Never make them again.
"""

import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import astuple, replace
from pathlib import Path

import pytest

import autograder
from autograder.bank.finding import BANK
from autograder.core.problem.frozen import sheet_from_json, sheet_to_json
from autograder.core.problem.model import Cell
from autograder.practice.library import Library
from autograder.release.changes.regrade import Regrade
from autograder.release.manifest import Release
from autograder.release.overlap import fingerprints
from autograder.release.samples.starter import sample_roster
from autograder.web.form import build_form
from tests.commands import run_command
from tests.places import FIXTURES
from tests.programs import require

BUILD = ("build", "assignment.toml", "--roster", "roster.csv", "--out", "release", "--no-pdf")
REWORDINGS = {
    "split-table.toml": ("title = ", 'statement = "Reworded."\ncredit = '),
    "concept-trees.toml": ('prompt = "', 'prompt = "Reworded. '),
    "concept-svm.toml": ('hint = "', 'hint = "Reworded. '),
    "ucla-weather.toml": ("A club has", "Reworded. A club has"),
    "custom-neuron.toml": ("A sigmoid neuron has", "Reworded. A sigmoid neuron has"),
    "assignments/cmu-recitation.toml": ('title = "', 'title = "Reworded. '),
}


def unpack(name):
    with zipfile.ZipFile(FIXTURES / name) as archive:
        archive.extractall()


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), encoding="utf-8")


def sheets():
    release = Release.open(Path("release"))
    return [release.folders.sheet(seat.variant) for seat in release.seats]


def enrol(count):
    Path("roster.csv").write_text(sample_roster(count), encoding="utf-8")


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """Runs a copy of the program whose bank is reworded."""
    site = tmp_path_factory.mktemp("site")
    package = shutil.copytree(Path(autograder.__file__).parent, site / "autograder")
    for folder in ("problem_bank", "templates"):
        shutil.copytree(BANK.parent / folder, package / folder, dirs_exist_ok=True)
    for name, change in REWORDINGS.items():
        edit(package / "problem_bank" / name, *change)
    script = f"import sys; sys.path.insert(0, {str(site)!r}); from autograder.cli import main; main()"

    def upgraded(*words):
        return subprocess.run([sys.executable, "-c", script, *words], capture_output=True, encoding="utf-8")

    assert "Reworded." in upgraded("solve", "ucla-weather").stdout
    return upgraded


@pytest.fixture(scope="module")
def rebuilt(tmp_path_factory):
    """The folder of bank-release-0.1.0.zip, with its release built by this version."""
    folder = tmp_path_factory.mktemp("rebuilt")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr("autograder.release.build.building.new_secret", lambda: "the same draws in every run")
        unpack("bank-release-0.1.0.zip")
        shutil.rmtree("release")
        run_command(*BUILD)
    return folder


@pytest.fixture(params=["0.1.0", "this version"])
def issued(request, run):
    """Three students' release of bank entries, the course's own problem files and its own family."""
    if request.param == "0.1.0":
        unpack("bank-release-0.1.0.zip")
    else:
        shutil.copytree(request.getfixturevalue("rebuilt"), ".", dirs_exist_ok=True)


def test_late_joiners_get_the_classs_wording_and_data_of_their_own(issued, upgraded):
    enrol(5)
    done = upgraded(*BUILD)
    assert done.returncode == 0, done.stderr
    assert "has changed" not in done.stderr
    everyone = sheets()
    assert len(everyone) == 5 and "Reworded" not in repr(everyone)
    assert len({tuple(problem.points for problem in sheet.problems) for sheet in everyone}) == 1
    # The coin has just five variants.
    assert sorted(sheet.problems[3].data["variables"]["n"] for sheet in everyone) == [2, 3, 4, 5, 6]


def test_a_variant_is_reissued_after_a_rewording(issued, upgraded):
    done = upgraded("reissue", "release", "student01@example.edu", "--assignment", "assignment.toml", "--no-pdf")
    assert done.returncode == 0, done.stderr
    assert "Reworded" not in repr(sheets())


@pytest.mark.parametrize(
    "change",
    [
        ("assignment.toml", "points = 9", "points = 8"),
        ("assignment.toml", "ucla-weather", "ucla-weather-sunny"),
        ("coin.toml", "2^n", "3^n"),
        ("quiz.toml", "concept-svm", "concept-trees"),
    ],
    ids=lambda change: change[2],
)
def test_the_instructors_own_change_is_still_refused(issued, run, change):
    edit(*change)
    assert "has changed since release was issued" in " ".join(run(*BUILD, succeeds=False).stderr.split())


def test_a_ready_assignment_and_an_exam_outlast_a_rewording(run, upgraded):
    enrol(1)
    commands = [("build", "cmu-recitation", *BUILD[2:]), ("exam", "cmu-recitation", "--out", "exam", "--no-pdf")]
    for command in commands:
        run(*command)
    enrol(2)
    assert [upgraded(*command).returncode for command in commands] == [0, 0]
    assert len({sheet.title for sheet in sheets()}) < len(sheets())


def test_build_names_the_parts_in_which_a_changed_family_differs(issued, run):
    edit("families/double.py", '$n$.")\n', '$n$.")\n    work.step("thrice", 3 * given(data.n), prompt="Thrice.")\n')
    enrol(4)
    warned = " ".join(run(*BUILD).stderr.split())
    assert "Problem 6: the family 'double' has changed" in warned and "their points: thrice." in warned


def test_a_family_whose_data_has_changed_shape_still_takes_a_late_joiner(issued, run):
    edit("families/double.py", "    n: int", "    n: int\n    m: int")
    edit("families/double.py", "Data(n=", "Data(m=1, n=")
    enrol(4)
    assert "'double' cannot solve the class's data again" in " ".join(run(*BUILD).stderr.split())
    assert len(sheets()) == 4


def test_every_family_of_the_old_release_takes_a_late_joiner_with_the_same_parts(run):
    unpack("release-0.1.0.zip")
    enrol(4)
    assert "has changed" not in run(*BUILD).stderr
    assert len(sheets()) == 4


def test_late_joiners_get_only_the_concept_questions_that_the_bank_had_at_issue(run):
    unpack("bank-release-0.1.0.zip")
    enrol(5)
    run(*BUILD)
    with zipfile.ZipFile(BANK / "archive" / "0.1.0.zip") as archive:
        then = "".join(archive.read(name).decode() for name in archive.namelist() if "concept-" in name)
    asked = [
        part.id for sheet in sheets() for each in sheet.problems if each.family == "concept" for part in each.parts
    ]
    assert len(asked) >= 20 and all(f'id = "{name}"' in then for name in asked)


def test_a_sheet_of_format_1_keeps_its_answer_tables(run):
    unpack("release-0.1.0.zip")
    stored = json.loads(Path("release/private/variants/J4W8DQ.json").read_bytes())
    sheet = sheet_from_json(stored)
    # As version 0.1.0 laid this sheet out: how many parts were in tables, and the last of them.
    assert {each.family: (len(each.cells), [*each.cells.values()][-1]) for each in sheet.problems if each.cells} == {
        "knn-classify": (7, Cell("Each point's distance to the query", "Point $i$", "7", "$d_i$")),
        "knn-cv": (6, Cell("The error on each fold with $k = 3$", "Fold", "3", "Error")),
        "perceptron-trace": (10, Cell("The state after each visit", "Visit", "5", "Bias $b$")),
        "split-table": (7, Cell("Score each split", "Attribute", "Gears", "Gain")),
    }
    assert "Score each split" in [group.shown.instruction for group in build_form(sheet.problems[14], {}).groups]
    again = json.loads(json.dumps(sheet_to_json(sheet)))
    assert (stored["format"], again["format"]) == (1, 3)
    assert sheet_from_json(again) == sheet


def test_a_sheet_of_format_1_is_withheld_and_regraded_as_before(run):
    unpack("bank-release-0.1.0.zip")
    problems, library = sheets()[0].problems, Library()
    assert [problem.family for problem in problems if problem.own_family] == ["double"]
    assert astuple(problems[1].roles) == astuple(library.variant("concept", 0).problem.roles)
    closed = frozenset().union(*map(fingerprints, problems))
    names = ("ucla-weather-tree", "concept-trees", "concept-perceptron", "split-table")
    shared = [any(closed & fingerprints(library.variant(name, n).problem) for n in range(4)) for name in names]
    assert shared == [True, True, False, False]
    reworded = [question | {"prompt": "Reworded."} for question in problems[1].data["questions"]]
    assert closed & fingerprints(replace(problems[1], data={"questions": reworded}))
    regrade = Regrade("convention", ["*"], {"log_base": "2"})
    assert [each.number for each in problems if regrade.steps(each, "V")] == [1, 3, 4, 7]


def test_the_templates_that_were_copied_then_still_make_every_page(run):
    require("pdflatex")
    unpack("release-0.1.0.zip")
    shutil.rmtree("release")
    every_family = Path("assignment.toml").read_bytes()
    unpack("templates-0.1.0.zip")
    Path("assignment.toml").write_bytes(every_family)
    edit("templates/page.html", "</body>", "<p>Our footer</p></body>")
    edit("templates/preamble.tex", "\\documentclass", "% Our preamble\n\\documentclass")
    enrol(1)
    run(*BUILD[:-1])
    Path("key.txt").write_bytes(run("key", "release", "student01@example.edu").stdout_bytes)
    run("grade", "release", "key.txt")
    run("exam", "assignment.toml", "--out", "exam", "--versions", 1)
    for folder in (
        "release/handouts",
        "release/private/solutions",
        "release/feedback",
        "exam/handouts",
        "exam/private",
    ):
        pages, sources = (
            [path for path in Path(folder).rglob(pattern) if "templates" not in path.parts]
            for pattern in ("*.html", "*.tex")
        )
        assert pages and all("Our footer" in page.read_text(encoding="utf-8") for page in pages), folder
        assert sources or folder == "release/feedback"
        for source in sources:
            assert "Our preamble" in source.read_text(encoding="utf-8") and source.with_suffix(".pdf").is_file()


def test_a_late_joiner_gets_the_marking_rules_of_the_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unpack("bank-release-0.1.0.zip")
    count = len(sheets())
    enrol(count + 1)
    autograder.build("assignment.toml", "roster.csv", "release", pdf=False)
    assert [{problem.rules for problem in sheet.problems} for sheet in sheets()] == [{1}] * (count + 1)
    enrol(1)
    autograder.build("assignment.toml", "roster.csv", "new", pdf=False)
    release = Release.open(Path("new"))
    assert {problem.rules for problem in release.folders.sheet(release.seats[0].variant).problems} == {2}
