"""How parts are asked on paper: tables to fill in, options to tick, and notes that are printed once."""

import json
import re
import subprocess
from dataclasses import replace

import pytest

from autograder.bank import load_problem
from autograder.core.formula.text import literal
from autograder.core.problem.blocks import Table
from autograder.core.problem.frozen import sheet_from_json, sheet_to_json
from autograder.core.problem.model import Cell
from autograder.release.build.answer_forms import blank_answers
from autograder.render.pages import Addressee, Layout, Renderer
from autograder.render.paper import grids
from autograder.render.tables import latex_table
from autograder.render.text.plain import plain_text
from autograder.render.views import show_problem
from tests.programs import require
from tests.render.samples import HOSTILE, sheet_of, step

LETTERS = [first + second for first in ("", "a", "b", "c", "d") for second in "abcdefghijklmnopqrstuvwxyz"]


def labelled(*steps):
    parts = (replace(each, id=letter, label=f"1{letter}") for each, letter in zip(steps, LETTERS, strict=False))
    return sheet_of("Some data.", steps=tuple(parts))


def shown(*steps):
    return show_problem(labelled(*steps).problems[0], solution=False)


def blank(table, row, column="Value", kind="number", value=1, **more):
    return step("", kind, value, prompt="A lone prompt.", cell=Cell(table, "Row", str(row), column, **more))


def choice(options, **more):
    return step("", "choice", options[0], prompt="Which?", spec={"options": list(options), **more})


def pages(sheet, **settings):
    return Renderer(**settings).latex(sheet, Addressee()), Renderer(**settings).html(sheet, Addressee())


def test_a_table_gathers_its_parts_with_their_givens_and_points():
    first = blank("T", 1, "A", instruction="Fill it in.", given=(("Point", "p"),))
    (table,) = shown(first, blank("T", 1, "B"), blank("T", 2, "B", given=(("Point", "q"),))).groups
    assert (table.label, table.instruction, table.worth) == ("1a–c", "Fill it in.", "3")
    assert (table.corner, table.given, table.columns) == ("Row", ("Point",), ("A", "B"))
    assert [(row.name, row.given, [part and part.label for part in row.parts]) for row in table.rows] == [
        ("1", ("p",), ["1a", "1b"]),
        ("2", ("q",), [None, "1c"]),
    ]


def test_a_table_follows_the_tables_that_feed_it_and_precedes_the_parts_that_use_it():
    fed = shown(blank("A", 1), blank("A", 2), blank("Sum", 1), blank("B", 1), blank("B", 2), blank("Sum", 2))
    assert [group.label for group in fed.groups] == ["1a–b", "1d–e", "1c and 1f"]
    assert [group.label for group in shown(blank("T", 1), step(""), blank("T", 2)).groups] == ["1a and 1c", "1b"]


@pytest.mark.parametrize(("instruction", "labels"), [("", ["1a", "1b"]), ("Fill it in.", ["1a–b"])])
def test_one_row_is_a_table_only_with_an_instruction(instruction, labels):
    problem = shown(*(blank("T", 1, column, instruction=instruction) for column in "AB"))
    assert [group.label for group in problem.groups] == labels


def test_a_part_with_lettered_choices_leaves_its_table():
    lettered = replace(choice("AB", choices=["one", "two"]), cell=Cell("T", "Row", "3", "Value"))
    assert [group.label for group in shown(blank("T", 1), blank("T", 2), lettered).groups] == ["1a–b", "1c"]


def test_a_cell_is_stored_whole():
    sheet = labelled(blank("T", 1, instruction="Fill it in.", given=(("Point", "$(1, 2)$"),)))
    assert sheet_from_json(json.loads(json.dumps(sheet_to_json(sheet)))) == sheet


def test_a_column_of_numbers_runs_across_the_page_in_even_pieces():
    (table,) = shown(*(blank("T", row) for row in range(1, 11))).groups
    assert [[slot.text for slot in grid.rows[0]] for grid in grids(table, 43)] == [
        ["Row", "1", "2", "3", "4", "5"],
        ["Row", "6", "7", "8", "9", "10"],
    ]


def test_a_trace_keeps_its_columns_together_in_large_print():
    for seed in range(5):
        table = show_problem(load_problem("perceptron-trace").issue(seed), solution=False).groups[0]
        assert [len(grid.shares) for grid in grids(table, 29)] == [5]


def awkward_tables():
    wordy = (("Claim", "A long claim that has to wrap, since it is far wider than half of any line. " * 2),)
    return labelled(
        *(blank("Across", row, given=(("At", "$(-10, -12)$"),)) for row in range(15)),
        *(blank("Long", row, "Weights", "vector", (1, 2)) for row in range(40)),
        *(blank("Wide", row, f"Column {column}", "vector", (1, 2)) for row in range(2) for column in range(7)),
        *(blank("Wordy", row, given=wordy) for row in range(2)),
        *(blank("Tall", row, "Matrix", "matrix", ((1, 2), (3, 4))) for row in range(2)),
        *(blank("Odd", row, given=(("Name", literal(text)),)) for row, text in enumerate(HOSTILE)),
        choice(["a rather long option", "another long option", "a third", "and a fourth", "the last of all"]),
        choice("ABCD", choices=["$1$", "$2$", "$3$", "$4$"]),
        choice(["yes", "no"]),
    )


@pytest.mark.parametrize("layout", [Layout(), Layout("a4", large_print=True)], ids=["letter", "a4-large"])
def test_any_table_fits_the_page_and_has_each_label_once(layout, tmp_path):
    sheet = awkward_tables()
    (tmp_path / "a.tex").write_text(Renderer(layout=layout).latex(sheet, Addressee()), encoding="utf-8")
    command = [require("pdflatex"), "-interaction=nonstopmode", "a.tex"]
    log = subprocess.check_output(command, cwd=tmp_path, encoding="utf-8", errors="replace")
    assert not re.findall(r"Overfull.*", log)
    words = subprocess.check_output([require("pdftotext"), "a.pdf", "-"], cwd=tmp_path, encoding="utf-8").split()
    assert {words.count(part.label) for _, part in sheet.parts()} == {1}
    assert "lone" not in words


@pytest.mark.parametrize("exam", [False, True])
def test_only_the_answer_file_says_how_to_type(exam):
    sheet = labelled(step("", "vector", (1, 2)), step("", "matrix", ((1, 2), (3, 4))))
    for form in ("a vector", "row by row"):
        assert form in blank_answers(sheet, None)
        assert not any(form in page for page in pages(sheet, exam=exam))


def test_a_few_options_are_ticked_and_have_no_box():
    latex, html = pages(labelled(choice(["jay", "owl"]), choice("AB", choices=["One.", "Two."])))
    assert latex.count(r"\bigcirc") == html.count('class="tick radio"') == 4
    assert r"\emptybox" not in latex.partition(r"\begin{document}")[2] and 'class="box"' not in html


def test_a_long_list_of_options_is_stated_once():
    parts = shown(*[choice([str(number) for number in range(1, 12)])] * 3, step("")).parts
    assert [part.note for part in parts] == ["In 1a–c, give a number from 1 to 11.", "", "", ""]
    assert not any(part.ticked for part in parts)


def test_a_long_list_of_lettered_choices_is_printed_once():
    for page in pages(labelled(*[choice("ABCDEF", choices=[f"Reason {each}." for each in range(6)])] * 3)):
        assert page.count("Reason 5.") == page.count("c, choose from the options of 1a.") == 1


def test_a_table_states_its_options():
    cells = (replace(choice(["jay", "owl"]), cell=Cell("T", "Row", row, "Class")) for row in "12")
    (table,) = shown(*cells).groups
    assert table.note == "Answer jay or owl."
    assert [part.hint for part in table.parts] == ["Write jay or owl.", ""]


def test_a_tolerance_that_parts_share_is_stated_once():
    coarse = step("", tolerance={"decimals": 1})
    parts = shown(step(""), coarse, step(""), coarse, step("")).parts
    said = "In 1b and 1d, give an answer that is correct to 1 decimal place."
    assert [part.note for part in parts] == ["", said, "", "", ""]


def test_a_long_prompt_gets_the_width_of_the_page():
    short, long = shown(step("", prompt="Find it."), step("", prompt="Find it. " * 30)).parts
    assert long.below and not short.below


@pytest.mark.parametrize(("rows", "environment"), [(1, "tabular"), (6, "longtable")])
def test_a_wide_table_of_words_and_maths_wraps_and_breaks_across_pages_only_if_it_is_tall(rows, environment):
    table = Table(("Reason",), (("The weights $w + b$ made a mistake on this example, " * 3,),) * rows)
    assert rf"\begin{{{environment}}}{{>{{\centering\arraybackslash}}p{{27.9em}}" in latex_table(table, 29)


def test_a_negative_option_has_a_minus_sign_and_keeps_its_typed_value():
    (part,) = shown(choice(["-1", "x-ray"])).parts
    assert [(option.value, plain_text(option.name)) for option in part.offered] == [("-1", "−1"), ("x-ray", "x-ray")]


def test_a_table_of_choices_keeps_each_ones_reason_in_the_solution():
    cells = (replace(choice("AB"), why=f"Because of fact {row}.", cell=Cell("T", "Row", row, "Why")) for row in "1234")
    page = Renderer().html(labelled(*cells), Addressee(), solution=True)
    assert all(f"Because of fact {row}." in page for row in "1234")
