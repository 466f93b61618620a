import re
from pathlib import Path

import pytest
from pypdf import PdfReader

from autograder.bank.assignment import ready_assignments
from autograder.cli import main
from tests.commands import json_lines
from tests.places import manual
from tests.programs import require
from tests.release.homework import FIRST, SECOND, Homework, built_homework

FAMILIES = ["split-table", "perceptron-trace", "gradient-step", "svm-alphas"]


@pytest.mark.parametrize("name", main.list_commands(None))
def test_each_command_is_listed_in_full_and_has_help(run, name):
    (line,) = (line for line in run("--help-all").stdout.splitlines() if line.startswith(f"  {name} "))
    assert line.split(maxsplit=1)[1] in run(name, "-h").stdout


def test_the_help_is_short_and_names_every_command(run):
    shown = run("--help").stdout
    assert len(shown.splitlines()) <= 40
    assert set(main.list_commands(None)) <= set(shown.replace(",", " ").split())


def test_version(run):
    assert run("--version").stdout.startswith("autograder 0.")


def test_list(run):
    entries = {entry["name"]: entry for entry in json_lines(run("list", "--json"))}
    assert [entries[name]["family"] for name in FAMILIES] == FAMILIES
    *subjects, footer = run("list").stdout.split("\n\n")
    listed = [(line.split()[0], each.splitlines()[0]) for each in subjects for line in each.splitlines()[1:]]
    assert sorted(listed) == [(name, entry["subject"]) for name, entry in entries.items()]
    assert len(subjects) == len({entry["subject"] for entry in entries.values()})
    heading, *ready = footer.splitlines()
    assert heading == "Ready assignments, for handout, build and exam"
    assert sorted(line.split()[0] for line in ready) == list(ready_assignments())


@pytest.mark.parametrize(
    ("words", "found", "left_out"),
    [
        ("Gini", "split-table-gini", "split-table-gain-ratio"),
        ("svms quadratic", "svm-alphas-kernel", "svm-alphas-soft"),
        ("nearest neighbors", "knn-cv", "logistic"),  # by its subject
        ("k-NN", "knn-regress", "kernel-values"),
        ("ID3", "ucla-weather-tree", "ucla-weather"),
        ("trace", "cmu-perceptron", "id3-tree"),
    ],
)
def test_list_searches(run, words, found, left_out):
    names = [entry["name"] for entry in json_lines(run("list", *words.split(), "--json"))]
    assert found in names and left_out not in names
    lines = run("list", *words.split()).stdout.partition("Ready assignments")[0].splitlines()
    assert sorted(line.split()[0] for line in lines if line.startswith(" ")) == names


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("perceptron", ["homework-03", "week-03"]),
        ("homework svms", ["homework-07"]),
        ("week-05", ["week-05"]),
        ("gini", []),
    ],
)
def test_list_searches_the_ready_assignments(run, words, found):
    _, heading, ready = run("list", *words.split()).stdout.partition("Ready assignments")
    assert [line.split()[0] for line in ready.splitlines()[1:]] == found
    assert bool(heading) == bool(found)


def test_list_matches_only_the_start_of_a_word_and_says_when_nothing_matches(run):
    assert run("list", "ceptron", "--json").stdout == ""
    assert run("list", "ceptron").stdout.startswith("No problem matches 'ceptron'.")


@pytest.mark.parametrize("name", FAMILIES)
def test_a_seed_gives_one_variant_in_every_command(run, name):
    solved = json_lines(run("solve", name, "--seed", 4, "--count", 3, "--json"))
    assert [each["seed"] for each in solved] == [4, 5, 6]
    Path("fixed.toml").write_text(run("generate", name, "--seed", 5).stdout, encoding="utf-8")
    assert json_lines(run("solve", "fixed.toml", "--json"))[0]["parts"] == solved[1]["parts"]

    for form in ("id", "label"):
        answers = "".join(f"{part[form]}: {part['answer']}\n" for part in solved[1]["parts"])
        (marked,) = json_lines(run("check", name, "-", "--seed", 5, "--json", input=answers))
        assert [(part["id"], part["status"]) for part in marked["parts"]] == [
            (part["id"], "correct") for part in solved[1]["parts"]
        ]
    assert solved[1]["parts"][-1]["label"] in run("solve", name, "--seed", 5).stdout


def test_a_worksheet_its_key_and_its_solution_can_be_written(run):
    run("generate", "gradient-step", "--seed", 2, "-o", "sheet.html", "-o", "sheet.tex", "-o", "blank.txt")
    run("solve", "gradient-step", "--seed", 2, "-o", "solution.html", "-o", "key.txt")
    assert r"\documentclass" in Path("sheet.tex").read_text(encoding="utf-8")
    assert Path("solution.html").read_bytes() != Path("sheet.html").read_bytes()
    blank, full = (
        json_lines(run("check", "gradient-step", name, "--seed", 2, "--json"))[0] for name in ("blank.txt", "key.txt")
    )
    assert (blank["score"], full["score"]) == (0, full["max_score"])
    assert "correct" in run("check", "gradient-step", "key.txt", "--seed", 2).stdout.lower()
    assert "--seed 2" in json_lines(run("check", "gradient-step", "key.txt", "--json"))[0]["notes"][0]
    assert "already exists" in run("generate", "gradient-step", "-o", "key.txt", succeeds=False).stderr


def test_a_solution_can_be_typeset(run, tmp_path):
    require("pdflatex")
    run("solve", "svm-alphas", "-o", "solution.pdf")
    assert "margin" in "".join(page.extract_text() for page in PdfReader("solution.pdf").pages)
    assert [path.name for path in tmp_path.iterdir()] == ["solution.pdf"]


def test_a_matrix_of_more_than_ten_columns_can_be_typeset(run, tmp_path):
    require("pdflatex")
    data = f'x = {list(range(1, 13))}\nkernel = {{ type = "linear" }}'
    (tmp_path / "gram.toml").write_text(f'family = "kernel-values"\n[data]\n{data}', encoding="utf-8")
    run("solve", "gram.toml", "-o", "solution.pdf")
    assert "120132144" in "".join(PdfReader("solution.pdf").pages[-1].extract_text().split())


def test_a_pdf_without_tex_offers_the_other_forms(run):
    assert ".html" in run("solve", "svm-alphas", "-o", "a.pdf", succeeds=False, env={"PATH": ""}).stderr


def test_the_starter_builds_and_init_overwrites_nothing(run):
    run("init", "hw")
    Path("hw/roster.csv").write_text("name,email\nMy Student,mine@example.edu\n", encoding="utf-8")
    suggested = run("init", "hw", "--templates").stdout.splitlines()[-1].split()
    assert "to 1 student." in run(*suggested[1:], "--no-pdf").stdout
    (student,) = json_lines(run("students", "hw/release", "--json"))
    assert (student["name"], student["email"]) == ("My Student", "mine@example.edu")
    assert student["variant"] in run("students", "hw/release").stdout
    assert any(Path("hw/templates").iterdir())


def test_init_copies_just_the_templates_that_can_be_replaced(run):
    run("init", "hw", "--templates")
    guide = manual("templates.md")
    listed = re.findall(r"`(\w+\.(?:tex|html|css))`", "".join(re.findall(r"(?m)^\| (`.*?) \|", guide)))
    assert {path.name for path in Path("hw/templates").iterdir()} == set(listed)


def test_grade_prints_only_json_and_lists_unusable_files_apart(run, tmp_path):
    homework = built_homework(tmp_path)
    homework.write("in/a.txt", run("key", "release", FIRST).stdout)
    homework.write("in/b.txt", homework.first_problem_only(SECOND))
    homework.write("in/stranger.txt", "student: nobody@example.edu\n1a: 3\n")
    done = run("grade", "release", "in", "--json")
    assert [(mark["student"], mark["score"]) for mark in json_lines(done)] == [(FIRST, 10), (SECOND, 6)]
    assert "stranger.txt" in done.stderr
    assert "Marked 2 of 3 students: mean 8, median 8, out of 10 points." in run("grade", "release", "in").stdout
    again = run("grade", "release", "in/a.txt").stdout
    assert "What is on record stands for 1 other student." in again and "Nothing yet from 1 student" in again
    assert "not yet marked" in run("check-format", "in/a.txt", "--handout", homework.handout(FIRST)).stdout


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("solve no-such-problem --json", "no-such-problem"),
        ("solve roster.csv", "roster.csv"),
        ("solve split-table -o out.docx", "out.docx"),
        ("solve split-table -o nowhere/out.html", "nowhere"),
        ("solve split-table --count 2 -o out.html", "--count"),
        ("check split-table absent.txt", "absent.txt"),
        ("check-format roster.csv", "worksheet.json"),
        ("build absent.toml --roster roster.csv --out new", "absent.toml"),
        ("build assignment.toml --roster absent.csv --out new", "absent.csv"),
        ("build assignment.toml --roster roster.csv --out roster.csv", "roster.csv"),
        ("build assignment.toml --roster roster.csv --out roster.csv/new", "roster.csv"),
        ("students .", "not a release"),
        ("key release nobody", "nobody"),
        ("grade release absent", "absent"),
        ("grade roster.csv assignment.toml", "not a release"),
        ("demo release", "already exists"),
        ("init roster.csv", "roster.csv"),
    ],
)
def test_bad_input_is_named_on_standard_error(run, tmp_path, command, named):
    homework = Homework(tmp_path, size=1)
    if "release" in command:
        homework.build()
    done = run(*command.split(), succeeds=False)
    assert named in done.stderr and not done.stdout
    assert not Path("new").exists()
