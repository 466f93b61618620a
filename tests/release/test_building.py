import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from pypdf import PdfReader

import autograder
from autograder import InputError
from autograder.bank import Source, fingerprint, load_assignment
from autograder.release import workers
from autograder.release.build import building
from autograder.release.manifest import Release
from autograder.release.roster import read_roster
from autograder.release.samples.starter import sample_roster, write_starter
from autograder.release.staging import locked
from autograder.solver.dice import Dice
from tests.programs import require
from tests.release.homework import ASSIGNMENT, FIRST, SECOND, Homework, snapshot


@pytest.fixture
def homework(tmp_path):
    return Homework(tmp_path)


def sheets(root):
    release = Release.open(root)
    return [release.folders.sheet(seat.variant) for seat in release.seats]


def fingerprints(root):
    return [fingerprint(problem) for sheet in sheets(root) for problem in sheet.problems]


def test_each_student_gets_a_handout_with_their_own_data(homework):
    assert len(homework.build()["added"]) == 3
    files = {path.name for path in homework.handout(FIRST).iterdir()}
    assert files == {"worksheet.tex", "worksheet.html", "answers.txt", "worksheet.json"}
    assert len(set(fingerprints(homework.release))) == 6


def test_two_builds_of_one_assignment_differ(homework):
    homework.build()
    autograder.build(homework.assignment, homework.roster, homework.folder / "again", pdf=False)
    assert fingerprints(homework.release) != fingerprints(homework.folder / "again")


def test_handouts_hold_no_secret_and_do_not_depend_on_the_key(homework):
    homework.build()
    release = Release.open(homework.release)
    before = snapshot(homework.release / "handouts")
    secret = release.folders.secret.read_bytes().strip()
    assert len(secret) == 64 and not any(secret in content for content in before.values())

    for sheet in sheets(homework.release):
        problems = []
        for problem in sheet.problems:
            steps = (
                replace(step, key=scrambled(step.key), exact=scrambled(step.exact), why="", mistakes={})
                for step in problem.steps
            )
            problems.append(replace(problem, steps=tuple(steps), explanation=(), feedback={}))
        release.folders.freeze(replace(sheet, problems=tuple(problems)))
    keys = snapshot(homework.release / "private" / "solutions")
    shutil.rmtree(homework.release / "handouts")
    shutil.rmtree(homework.release / "private" / "solutions")
    homework.build()
    assert snapshot(homework.release / "private" / "solutions") != keys
    assert snapshot(homework.release / "handouts") == before


def scrambled(tree):
    if isinstance(tree, list):
        return [scrambled(each) for each in tree]
    return tree + 17 if isinstance(tree, (int, float)) else tree


def test_building_again_changes_nothing(homework):
    homework.build()
    before = snapshot(homework.release)
    assert homework.build() == {"added": [], "warnings": []}
    assert snapshot(homework.release) == before


def test_a_late_student_is_added_and_nobody_else_changes(homework):
    homework.build()
    before = snapshot(homework.release)
    homework.write("roster.csv", "name,email\nLate Student,late@example.edu\nSample Student 02,STUDENT02@example.edu\n")
    built = homework.build()
    assert built["added"] == ["late@example.edu"]
    assert FIRST in built["warnings"][0]
    after = snapshot(homework.release)
    assert {name for name in before if after[name] != before[name]} == {"private/release.json"}
    assert len(autograder.students(homework.release)) == 4


def test_a_lost_file_is_restored_and_an_edited_one_is_kept(homework):
    homework.build()
    lost, edited = homework.handout(FIRST) / "answers.txt", homework.handout(FIRST) / "worksheet.tex"
    original = lost.read_bytes()
    lost.unlink()
    edited.write_text("edited", encoding="utf-8")
    homework.build()
    assert (lost.read_bytes(), edited.read_bytes()) == (original, b"edited")


def test_a_changed_assignment_is_refused(homework):
    homework.build()
    before = snapshot(homework.release)
    homework.write("assignment.toml", ASSIGNMENT.replace("points = 6", "points = 7"))
    with pytest.raises(InputError, match="give --out a new folder"):
        homework.build()
    assert snapshot(homework.release) == before


def test_a_new_due_date_changes_no_issued_sheet(homework):
    homework.build()
    before = snapshot(homework.release)
    homework.write("assignment.toml", f'due = "Monday"\n{ASSIGNMENT}')
    assert "`due` has changed" in homework.build()["warnings"][0]
    assert snapshot(homework.release) == before


def test_shared_data_is_reported_unless_it_is_fixed(homework, monkeypatch):
    homework.write("fixed.toml", autograder.generate("gradient-step"))
    homework.write("assignment.toml", ASSIGNMENT.replace('"gradient-step"', '"fixed.toml"'))
    monkeypatch.setattr(Source, "roll", lambda self, _, number, roll=Source.roll: roll(self, Dice(0), number))
    (warning,) = homework.build()["warnings"]
    assert warning.startswith("Problem 2 has too few variants: 2 of")


def test_someone_elses_folder_is_refused_untouched(homework):
    homework.write("release/notes.txt", "mine")
    with pytest.raises(InputError, match="not a release"):
        homework.build()
    assert snapshot(homework.release) == {"notes.txt": b"mine"}


def test_a_release_that_is_being_changed_is_refused(homework):
    homework.build()
    with locked(homework.release), pytest.raises(InputError, match="Another autograder command"):
        homework.build()


def test_a_moved_release_works_without_its_sources(homework, tmp_path_factory):
    homework.build()
    key = homework.key(FIRST)
    moved = Path(shutil.move(homework.release, tmp_path_factory.mktemp("elsewhere") / "moved"))
    homework.assignment.unlink()
    assert autograder.key(moved, FIRST.upper()) == key
    assert autograder.grade(moved, homework.write("in.txt", key))["marks"][0]["score"] == 10
    assert not any(str(homework.release).encode() in content for content in snapshot(moved).values())


@pytest.mark.parametrize("late", [False, True])
def test_an_interrupted_build_issues_nothing(homework, late):
    if late:
        homework.build()
        homework.write("roster.csv", sample_roster(6))
    before = snapshot(homework.release)

    def interrupt(task, done, total):
        if (task, done) == ("Writing pages", 2):
            raise KeyboardInterrupt

    assignment, roster = load_assignment(homework.assignment), read_roster([homework.roster])
    with pytest.raises(KeyboardInterrupt):
        building.build_release(assignment, roster, homework.release, pdf=False, progress=interrupt)
    assert snapshot(homework.release) == before
    assert homework.release.exists() == late


DIE_AT_MOVE = """
import os, pathlib, sys, autograder
moves = iter(range(int(sys.argv[1])))
def dying(move):
    def moved(source, target):
        if ".staging" in source.parts and ".staging" not in pathlib.Path(target).parts and next(moves, None) is None:
            os._exit(9)
        return move(source, target)
    return moved
pathlib.Path.rename, pathlib.Path.replace = dying(pathlib.Path.rename), dying(pathlib.Path.replace)
autograder.build("assignment.toml", "roster.csv", "release", pdf=False)
"""


@pytest.mark.parametrize(("late", "moves"), [(False, 0), (False, 1), (True, 1), (True, 2), (True, 3)])
def test_a_killed_build_leaves_no_handout_that_cannot_be_marked(homework, late, moves):
    if late:
        homework.build()
        homework.write("roster.csv", sample_roster(4))
    killed = subprocess.run([sys.executable, "-c", DIE_AT_MOVE, str(moves)], cwd=homework.folder)
    assert killed.returncode == 9
    given_out = snapshot(homework.release / "handouts")

    homework.build()
    assert given_out.items() <= snapshot(homework.release / "handouts").items()
    blanks = [homework.handout(each["student"]) / "answers.txt" for each in autograder.students(homework.release)]
    assert len(blanks) == len(list((homework.release / "handouts").iterdir())) == 3 + late
    assert len(homework.grade(*blanks)["marks"]) == len(blanks)
    assert all(homework.key(each["student"]) for each in autograder.students(homework.release))


def test_worker_processes_issue_what_one_process_does(homework, monkeypatch):
    monkeypatch.setattr(workers, "ITEMS_PER_PROCESS", 1)
    monkeypatch.setattr(building, "new_secret", lambda: "fixed")
    homework.build(jobs=2)
    autograder.build(homework.assignment, homework.roster, homework.folder / "serial", pdf=False)
    assert fingerprints(homework.release) == fingerprints(homework.folder / "serial")
    graded = homework.grade(*(homework.write(f"{who}.txt", homework.key(who)) for who in (FIRST, SECOND)), jobs=2)
    assert [mark["score"] for mark in graded["marks"]] == [10, 10]


def test_students_who_draw_the_same_data_are_drawn_again(homework, monkeypatch):
    assignment = type(load_assignment(homework.assignment))
    issue = assignment.issue
    monkeypatch.setattr(assignment, "issue", lambda self, secret, _, *rest: issue(self, secret, "anyone", *rest))
    homework.build()
    homework.write("roster.csv", sample_roster(4))
    homework.build()
    assert len(set(fingerprints(homework.release))) == 8


def test_without_tex_the_build_succeeds_and_a_later_one_adds_the_pdfs(homework, monkeypatch):
    with monkeypatch.context() as no_programs:
        no_programs.setenv("PATH", str(homework.folder))
        assert homework.build(pdf=True)["warnings"] == [building.NO_TEX]
    before = snapshot(homework.release)
    require("pdflatex")
    assert homework.build(pdf=True) == {"added": [], "warnings": []}
    after = snapshot(homework.release)
    assert before.items() < after.items()
    assert sorted(Path(name).name for name in after.keys() - before) == ["solution.pdf"] * 3 + ["worksheet.pdf"] * 3
    text = PdfReader(homework.handout(SECOND) / "worksheet.pdf").pages[0].extract_text()
    assert "Sample Student 02" in text


def edit_templates(homework, suffix, old, new):
    write_starter(homework.folder, templates=True)
    for path in (homework.folder / "templates").rglob(f"*{suffix}*"):
        path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_a_tex_failure_names_the_student_and_issues_nothing(homework):
    require("pdflatex")
    edit_templates(homework, ".tex", r"\begin{document}", r"\begin{document}\nosuchmacro")
    with pytest.raises(InputError, match=r"student0\d@example\.edu"):
        homework.build(pdf=True)
    assert not homework.release.exists()


def test_a_broken_template_is_named_where_the_instructor_keeps_it(homework):
    template = homework.write("templates/worksheet.html", "{{ no_such_name }}")
    with pytest.raises(InputError) as raised:
        homework.build()
    assert str(raised.value).startswith(f"{template.resolve()}, line 1")
    assert not homework.release.exists()


def test_a_release_keeps_its_own_templates(homework):
    edit_templates(homework, ".html", "</body>", "<p>Department footer</p></body>")
    homework.build()
    shutil.rmtree(homework.folder / "templates")
    homework.grade(homework.write("in.txt", homework.key(FIRST)))
    pages = [homework.handout(FIRST) / "worksheet.html", *(homework.release / "feedback").iterdir()]
    assert [b"Department footer" in page.read_bytes() for page in pages] == [True, True]
    assert "templates have changed" in homework.build()["warnings"][0]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_other_users_cannot_read_the_keys(homework):
    homework.build()
    assert (homework.release / "private").stat().st_mode & 0o077 == 0


def test_a_damaged_or_newer_release_is_named(homework):
    homework.build()
    release = Release.open(homework.release)
    variant = release.folders.variant(release.find(FIRST).variant)
    variant.write_bytes(variant.read_bytes()[:100])
    with pytest.raises(InputError, match=f"{variant.name} is missing or damaged"):
        homework.key(FIRST)
    release.folders.manifest.write_text(json.dumps({"format": 99}), encoding="utf-8")
    with pytest.raises(InputError, match="newer version"):
        homework.key(FIRST)
