"""The pages that have no test of their own, and what holds for every page."""

import re
from pathlib import Path
from typing import get_args

import pytest
import tomllib
from pypdf import PdfReader

from autograder.bank import list_bank
from autograder.bank.catalogue import family_names, shipped_family
from autograder.bank.source import source_of
from tests.places import ROOT
from tests.programs import require

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!http)([\w./-]+\.\w+)', text_of(page))
    assert [link for link in links if not (page.parent / link).exists()] == []
    for name, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", text_of(page)):
        headings = re.findall(r"(?m)^#+ (.*)", text_of(page.parent / (name or page.name)))
        assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], name


def test_the_readme_lists_every_page():
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"docs/{page.name}" not in text_of("README.md")] == []


def test_the_readme_works_as_written(follow):
    follow("../README.md")
    assert ",marked," in Path("release/grades.csv").read_text(encoding="utf-8")


def test_the_page_on_problem_files_works_as_written(follow):
    assert "".join(follow("problems.md")).count("Fit to hand out") == 2


def test_each_recitation_is_one_command_and_fits_in_ten_pages(follow):
    require("pdflatex")
    follow("families/README.md")
    for folder in ("classification", "trees-and-svms"):
        assert all(len(PdfReader(f"{folder}/{name}.pdf").pages) <= 10 for name in ("handout", "solution"))


def test_the_page_on_the_term_works_as_written(follow):
    printed = "".join(follow("term.md"))
    assert 'Made the handout "Recitation 3' in printed
    assert 'Issued "Homework 3' in printed
    assert 'Drew 4 versions of "Midterm' in printed


def test_the_table_of_families_names_them_all_and_only_what_exists():
    page = re.sub(r"(?ms)^## Stories.*?^## ", "", text_of("docs/families/README.md"))
    named = set(re.findall(r"`([a-z\d]+(?:-[a-z\d]+)*)`", page)) - {"build"}
    assert set(family_names()) <= named <= {*family_names(), *(entry.name for entry in list_bank())}


def test_the_table_of_stories_has_every_ready_story():
    rows = re.findall(
        r"(?m)^\| `([a-z-]+)` \| (`.*) \|$", text_of("docs/families/README.md").partition("## Stories")[2]
    )
    fields = {name: shipped_family(name).data.model_fields.get("story") for name in family_names()}
    ready = {name: get_args(get_args(field.annotation)[0]) for name, field in fields.items() if field}
    listed = {name: tuple(re.findall(r"`(\w+)`", stories)) for name, stories in rows}
    assert listed == {name: stories for name, stories in ready.items() if stories}


@pytest.mark.parametrize("page", ["neighbours", "perceptron", "regression", "svm"])
def test_a_familys_examples_can_be_solved(page):
    tables = map(tomllib.loads, re.findall(r"(?ms)^```toml\n(.*?)^```", text_of(f"docs/families/{page}.md")))
    problems = [source_of(table, page).issue() for table in tables]
    assert problems
    assert all(problem.parts for problem in problems)


@pytest.mark.parametrize(
    ("typed", "offered"), [("gr", "plain,grade"), ("solve cmu-pe", "plain,cmu-perceptron"), ("solve ./my", "file,./my")]
)
def test_shell_completion(run, typed, offered):
    words = {"COMP_WORDS": f"autograder {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert run(env={"_AUTOGRADER_COMPLETE": "bash_complete", **words}).stdout.split() == [offered]


def test_the_tutorial_works_as_written(follow):
    require("pdflatex")
    printed = "".join(follow("tutorial.md"))
    assert "1 placed, in 1 script" in printed and "Blank sheets (1 script)" in printed
    assert re.search(r"Sample Student 02 +100 +50 +80\n.*Sample Student 03 +- +0 +0\n", printed)
    assert Path("grades.xlsx").is_file()


def test_the_page_on_a_course_works_as_written(follow):
    follow("course.md")
    assert len(list(Path("ready").glob("*.toml"))) == 17
    assert Path("ml101/releases/homework-01/private/release.json").is_file()
    assert Path("next-term/homework-01.toml").is_file()
