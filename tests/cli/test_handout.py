"""The `handout` command, and an assignment's teaching text wherever else it is shown."""

import json
import re
import zipfile
from pathlib import Path

import pytest
from pypdf import PdfReader

import autograder
from autograder.bank import load_assignment, load_problem
from autograder.core.problem.blocks import Callout, Heading, Table
from autograder.release.samples.sample_class import sample_roster
from tests.programs import require

NOTES = r"""
title = "Week 3"
[symbols]
weights = "v"

[[problems]]
section = "Sectionword & 100%"
before = '''
Proseword about $\weights$.

::: definition Titleword
Definedword.

::: answer
Secretnested.
:::
:::

## Subsectionword
'''
use = "mistake-bound"
points = 7
after = '''
::: solution
::: takeaway
Secrettakeaway.
:::

| Secrethead |
|---|
| Secretcell |
:::
'''

[[problems]]
section = "Secondword"
subsection = "Part"
use = "concept-trees"
draw = { take = ["tree-overfitting"] }

[closing]
text = '''
| Headword | $|x|$ |
|---|:-:|
| Cellword | a \| b |
Table: Captionword
'''
"""
SHOWN = ["Sectionword", "Proseword", "Titleword", "Definedword", "Subsectionword", "Secondword", "Cellword"]
HIDDEN = ["Secretnested", "Secrettakeaway", "Secrethead", "Secretcell"]
BUILD = ("build", "notes.toml", "--roster", "roster.csv", "--out", "release", "--no-pdf")


def read(path):
    return Path(path).read_text(encoding="utf-8")


def write(text, name="notes.toml"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def words_in(text):
    """The test's own words, in the order that a page has them."""
    return [word for word in re.findall(r"[A-Z][a-z]+", text) if word in SHOWN + HIDDEN]


def check_pages(paths, *, solution):
    assert paths
    for path in paths:
        assert words_in(read(path)) == (
            [*SHOWN[:4], HIDDEN[0], SHOWN[4], *HIDDEN[1:], *SHOWN[5:]] if solution else SHOWN
        )


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(run):
    write(NOTES)
    write(sample_roster(1), "roster.csv")


def test_the_text_is_read_into_numbered_headings_callouts_and_tables():
    first, second = load_assignment("notes.toml").passages
    assert first.before == (
        Heading(1, "1", "Sectionword & 100%"),
        r"Proseword about $\mathbf{v}$.",
        Callout("definition", "Titleword", ("Definedword.", Callout("answer", "", ("Secretnested.",)))),
        Heading(2, "1.1", "Subsectionword"),
    )
    assert second.before == (Heading(1, "2", "Secondword"), Heading(2, "2.1", "Part"))
    assert second.after == (Table(("Headword", "$|x|$"), (("Cellword", r"a \| b"),), "lc", "Captionword"),)


def test_a_question_gets_room_by_the_length_of_its_answer():
    after = [block for each in load_assignment("cmu-recitation").passages for block in each.after]
    rows = {each.blocks[0].split()[0]: each.rows for each in after if getattr(each, "kind", "") == "question"}
    assert (rows["With"], rows["Prove"]) == (1, 7)


def test_a_handout_has_the_text_and_nothing_of_marking(run):
    require("pdflatex")
    run("handout", "notes.toml", "--out", "week")
    for name in ("handout", "solution"):
        printed = " ".join(page.extract_text() for page in PdfReader(f"week/{name}.pdf").pages)
        pages = [f"week/{name}.tex", f"week/{name}.html", write(printed, "printed.txt")]
        check_pages(pages, solution=name == "solution")
        for text in (printed, re.sub(r"<[^>]*>", "", read(pages[1]).partition("<body>")[2])):
            assert "Sectionword &" in text
            assert not re.search(r"\d points\b(?! )|7 points|\[[\d.]+\]|Name|Variant|answers\.txt|\bearn", text)


def test_a_seed_gives_the_variant_that_it_does_everywhere():
    write('title = "T"\n' + '[[problems]]\nuse = "mistake-bound"\n' * 2)
    first, second = load_assignment("notes.toml").common_sheet(5).problems
    assert first.data == load_problem("mistake-bound").issue(5).data != second.data


def test_a_second_run_replaces_only_what_nobody_edited(run):
    assert autograder.handout("notes.toml", "week", pdf=False)["handout"] == str(Path("week/handout.html"))
    first = read("week/handout.tex")
    write("of the first run", "week/handout.pdf")
    run("handout", "notes.toml", "--out", "week", "--no-pdf", "--seed", 1, "--room", "none")
    assert read("week/handout.tex").count("\\writingroom{") == 0 < first.count("\\writingroom{")
    assert not Path("week/handout.pdf").exists()
    edited = write(read("week/solution.tex").replace("Week 3", "Week three"), "week/solution.tex")
    assert "has been edited" in run("handout", "notes.toml", "--out", "week", "--no-pdf", succeeds=False).stderr
    assert "Week three" in read(edited)


def test_graded_work_shows_the_text_and_keeps_the_solutions_part_private(run):
    run(*BUILD)
    run("exam", "notes.toml", "--out", "exam", "--versions", 1, "--no-pdf")
    for folder in map(Path, ("release", "exam")):
        public = [path for path in (folder / "handouts").rglob("*") if path.is_file()]
        check_pages([path for path in public if path.suffix in (".tex", ".html")], solution=False)
        assert not any("Secret" in read(path) for path in public)
        check_pages(list((folder / "private").rglob("solution*.*")), solution=True)
    run("export", "gradescope", "release", "-o", "bundle.zip")
    with zipfile.ZipFile("bundle.zip") as bundle:
        code = autograder.students("release")[0]["variant"]
        stored = bundle.read(next(name for name in bundle.namelist() if code in name))
    assert words_in(json.loads(stored)["problems"]) == SHOWN and b"Secret" not in stored
    assert "text between the problems" in " ".join(run("export", "moodle", "release", "-o", "quiz.xml").stdout.split())
    assert "release or an exam" in run("handout", "notes.toml", "--out", "release/handouts", succeeds=False).stderr


def test_the_text_can_be_reworded_after_issuing(run):
    run(*BUILD)
    write(NOTES.replace("Proseword", "Reworded"))
    write(sample_roster(2), "roster.csv")
    assert "text between the problems has changed" in " ".join(run(*BUILD).stderr.split())
    pages = sorted(Path("release/handouts").glob("*/worksheet.html"))
    assert ["Reworded" in read(page) for page in pages] == [False, True]


def test_an_own_template_that_drops_the_text_is_pointed_out(run):
    Path("templates").mkdir()
    write("{{ sheet.title }}", "templates/worksheet.html")
    assert "Your worksheet.html leaves out the text" in " ".join(run(*BUILD).stderr.split())


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        (
            "before = '''\n::: soluton\nx\n:::'''",
            "problem 1: before: there is no callout called 'soluton'. Did you mean",
        ),
        ("after = '''\n::: solution\nx'''", "after: ::: solution is never closed"),
        ("after = '''x\n:::'''", "closes nothing"),
        ("after = '''```\n::: solution\nx\n:::'''", "a block of code is never closed"),
        ("after = '''So. ::: solution x'''", "on a line of its own"),
        ("after = '''> ::: answer\n> x\n> :::'''", "on a line of its own"),
        ("after = '''::: takeaway solution\nx\n:::'''", "put it between lines of `::: solution`"),
        ("statement = '''::: answer\nx\n:::'''", "statement: students see all of this text"),
        ("before = '''| a | b |\n|-|-|\n| 1 |'''", "has 2 columns, and this row has 1"),
        ("before = '![](absent.png)'", "absent.png does not exist"),
        ("before = 3", "before: it should be a valid string"),
        ("befor = 'x'", "Did you mean 'before'?"),
        ("closing = 'x'", "write [closing]"),
    ],
)
def test_faulty_text_is_refused_with_its_place(run, setting, said):
    write(f'title = "T"\n[[problems]]\nuse = "logistic"\n{setting}')
    assert said in " ".join(run("handout", "notes.toml", "--out", "week", succeeds=False).stderr.split())
    assert not Path("week").exists()


def test_the_guide_works_as_written(follow):
    require("pdflatex")
    follow("handouts.md")
    assert "both double" in read("week3/solution.html") and "both double" not in read("week3/handout.html")


@pytest.mark.parametrize(
    ("use", "figures", "is_in_place"), [("tree-regions", 1, True), ("svm-alphas-mapped", 2, False)]
)
def test_a_solved_figure_replaces_only_a_plot_of_the_same_points(run, use, figures, is_in_place):
    write(f'title = "T"\n[[problems]]\nuse = "{use}"')
    run("handout", "notes.toml", "--out", "week", "--no-pdf")
    (blank,), solved = (
        re.findall(r"(?s)<figure>.*?</figure>", read(f"week/{n}.html")) for n in ("handout", "solution")
    )
    assert len(solved) == figures and (solved[0] != blank) == is_in_place
