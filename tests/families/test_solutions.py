"""What the worked solution of every bank entry owes its reader."""

import re
from decimal import Decimal
from functools import cache

import pytest

from autograder.bank import list_bank, load_problem
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.operations import OPERATIONS
from autograder.core.formula.tex import BREAK
from autograder.core.formula.values import numbers_in
from autograder.core.kinds import kind_of
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Figure
from autograder.render.text.plain import plain_maths, plain_text
from autograder.render.views import show_problem
from autograder.solver.working import worked_steps
from tests.families.variants import problem, variants

every_entry = pytest.mark.parametrize("name", [entry.name for entry in list_bank()])
IN_TEXTBOOKS = {"sign", "softmax", "round"}
INTERNAL = "|".join(re.escape(name.replace("_", "-")) for name in OPERATIONS.keys() - IN_TEXTBOOKS)


def issued(name):
    return variants(name, 2)


@cache
def steps(name):
    return [worked for each in issued(name) for worked in worked_steps(each)]


def tables(working):
    return [block for step in working for block in step.blocks if isinstance(block, Table)]


def answered(table, parts):
    """The labels that a table's caption names, such as "1a–c and 1f". Each must have a value in bold."""
    labels, named = [part.label for part in parts], []
    if found := re.search(r"Answers to (.*) are in bold", plain_text(table.caption)):
        for number, first, last in re.findall(r"(\d+)([a-z]+)(?:–([a-z]+))?", found[1]):
            named += labels[labels.index(number + first) : labels.index(number + (last or first)) + 1]
        assert sum(bool(re.search(r"\\(math|text)bf", cell)) for row in table.rows for cell in row) >= len(named)
    return named


def part_of(solved, name):
    return next(part for part in show_problem(solved, solution=True).parts if part.id == name)


@every_entry
def test_no_stage_shows_the_machinery(name):
    for worked in steps(name):
        written = [line.tex.replace(BREAK, "") for line in worked.lines]
        assert len({*written, worked.symbol}) == len(written) + 1, written
        for tex in written:
            assert not re.search(rf"\\operatorname\{{({INTERNAL})\}}|\\begin\{{cases\}}|[-+] -", tex), tex
        if worked.step.label and isinstance(evaluate(worked.step.key[0]), str):
            assert len(written) <= 1 and not re.fullmatch(r"\\text\{[^{}]*\}", worked.symbol), worked.step.id


@every_entry
def test_no_line_breaks_inside_a_bracket(name):
    for worked in steps(name):
        for tex in (each for line in worked.lines for each in (line.tex, line.narrow)):
            pieces = re.sub(r"\\text\{[^{}]*\}", "", tex).split(BREAK)
            is_a_long_list = tex.count(",") >= 12 and tex in (worked.lines[-1].tex, worked.lines[-1].narrow)
            for piece in pieces * (not is_a_long_list):
                assert sum(map(piece.count, "([{")) == sum(map(piece.count, ")]}")), tex


def as_python(tex):
    """A stage as Python, if it is plain arithmetic."""
    text = re.sub(r"\\(Big[lr]|allowbreak)", "", tex).replace(r"\cdot ", "*").replace(r"\,", "*")
    for _ in range(4):
        text = re.sub(r"\^\{([^{}]*)\}", r"**(\1)", text)
        text = re.sub(r"\\sqrt\{([^{}]*)\}", r"((\1)**0.5)", text)
        text = re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}", r"((\1)/(\2))", text)
    is_plain = re.fullmatch(r"[-+*/(). \d]+", text) and not re.search(r"[\d)] *\(|[\d)] +\d|\)\d", text)
    return text if is_plain else None


def test_the_arithmetic_shown_comes_to_the_key():
    checked = 0
    for worked in (worked for entry in list_bank() for worked in steps(entry.name) if worked.step.kind == "number"):
        for line in worked.lines[:-1]:
            if text := as_python(line.tex):
                key, margin = float(evaluate(worked.step.key[0])), 1e-9 if line.relation == "=" else 5e-3
                assert eval(text) == pytest.approx(key, rel=margin, abs=margin), line.tex
                checked += 1
    assert checked > 300


@every_entry
def test_a_fraction_has_its_decimal_beside_it(name):
    for worked in steps(name):
        if found := re.match(r"(-?)\\frac\{(\d+)\}\{(\d+)\}(?: |$)(?![-+])", worked.answer):
            decimal = worked.answer.rpartition(BREAK)[2]
            assert float(decimal) == pytest.approx(int(found[1] + found[2]) / int(found[3]), abs=5e-4)


def test_every_rounded_key_has_the_digits_that_the_sheet_asks_for():
    small = 0
    for worked in (worked for entry in list_bank() for worked in steps(entry.name)):
        step = worked.step
        keys = list(map(evaluate, step.key))
        sizes = {abs(float(number)) for key in keys for number in numbers_in(key)}
        if step.label and step.kind in ("number", "vector", "matrix") and sizes:
            asked = {f"{round(size, max(3, 2 - size.adjusted())):f}" for size in map(Decimal, sizes) if size > 1e-20}
            for text in re.findall(r"\d+\.\d+", f"{kind_of(step).write(keys[0], step)} {worked.answer}"):
                if all(float(text) != pytest.approx(size, rel=1e-12) for size in sizes):
                    assert text in asked, (step.id, worked.answer)
                    small += float(text) < 0.1
    assert small > 40


@every_entry
def test_every_part_is_answered_under_its_label_or_in_a_table(name):
    for each in issued(name):
        parts = show_problem(each, solution=True).parts
        in_tables = {label for part in parts for table in tables(part.working) for label in answered(table, parts)}
        for part in parts:
            answers = [step.answer for step in part.working if step.answer]
            assert len(answers) == 1 or part.label in in_tables or not part.answer, part.id


@every_entry
def test_working_shown_alone_has_what_it_points_to_and_no_other_answer(name):
    pointers = {Table: r"table (below|at the end)", Figure: r"(figure|plot) (below|at the end)"}
    for each in issued(name):
        for part in show_problem(each, solution=True).parts:
            working = part.working_alone()
            assert sum(bool(step.answer) for step in working) == bool(part.answer)
            for step in working:
                for kind, words in pointers.items():
                    assert not re.search(words, step.text) or any(isinstance(block, kind) for block in step.blocks)
            assert {label for table in tables(working) for label in answered(table, each.parts)} <= {part.label}


def test_distances_are_solved_in_one_table_after_the_first():
    data = {"x": [[3, 4], [1, 1], [0, 2], [6, 8]], "y": ["a", "b", "b", "a"], "query": [0, 0], "k": [1]}
    parts = show_problem(problem("knn-classify", data=data, ask=["distance.*"]), solution=True).parts
    assert [bool(part.working) for part in parts] == [True, False, False, False]
    (table,) = tables(parts[0].working)
    assert [plain_text(row[-1]).split()[-1] for row in table.rows] == ["5", "1.414", "2", "10"]
    assert answered(table, parts) == ["1a", "1b", "1c", "1d"]
    assert not tables(parts[1].working_alone())


def test_a_choice_of_the_best_reads_as_a_sentence():
    (step,) = part_of(load_problem("ucla-weather-tree").issue(), "root").working_alone()[-1:]
    assert "largest value is Gain(Outlook) ≈ 0.247, against Gain(Temperature) ≈ 0.029" in plain_text(step.text)
    assert not step.stages and plain_maths(step.answer.tex) == "Outlook"


def test_a_trees_working_has_its_scores_and_not_the_prediction():
    working = part_of(load_problem("id3-tree").issue(0), "tree").working_alone()
    assert [table.header[0] for table in tables(working)] == ["Node"]
    assert not any("From the root" in step.text for step in working)


def test_a_template_that_knows_only_the_explanation_still_gets_the_tree():
    shown = show_problem(load_problem("id3-tree").issue(0), solution=True)
    assert [type(block) for block in shown.explanation] == [Table, Figure]
    assert not shown.closing


def test_the_final_perceptron_comes_with_the_visits_that_remain():
    # By hand: from zero, visits 1, 2 and 3 are mistakes, and leave w = (2, 0) and b = -1, which separates the points.
    data = {"x": [[1, 0], [0, 1], [-1, -1]], "y": [1, -1, -1]}
    solved = problem("perceptron-trace", data=data, ask=["w.1", "w", "b"])
    for name in ("w", "b"):
        table = tables(part_of(solved, name).working_alone())[-1]
        assert [(row[0], row[4]) for row in table.rows[:3]] == [("2", "yes"), ("3", "yes"), ("4", "no")]
        assert plain_text(" ".join(table.rows[-1][-2:])) == "[2, 0] −1"
    assert sum(len(tables(part.working)) for part in show_problem(solved, solution=True).parts) == 1


def test_working_that_answers_a_whole_table_is_headed_as_the_table_is():
    data = {"x": [[3, 4], [1, 1], [0, 2]], "y": ["a", "b", "b"], "query": [0, 0], "k": [1]}
    shown = show_problem(problem("knn-classify", data=data, ask=["distance.*", "predict.1"]), solution=True)
    assert [shown.heading(part)[0] for part in shown.parts if part.working] == ["1a–c", "1d"]


def test_an_impure_leaf_names_its_rows_as_the_table_numbers_them():
    rows = [list(row) for row in ("qbn", "pay", "pbn", "pby", "pbn")]
    solved = problem("id3-tree", data={"columns": ["Site", "A", "Class"], "rows": rows, "where": {"Site": "p"}})
    (reason,) = (block for block in show_problem(solved, solution=True).explanation if isinstance(block, str))
    assert reason.startswith("Rows 3, 4 and 5 (A = b) agree") and reason.endswith("majority class, “n”.")


def test_the_mistake_bound_shows_the_exact_margin_and_ends_in_a_whole_number():
    # By hand: R² = 50 and the margin is 7/√13, so the bound is 650/49.
    solved = problem("mistake-bound", data={"x": [[5, -5], [4, 5]], "y": [1, -1], "w": [2, -3]})
    assert r"Point 2 is nearest, at exactly $7 / \sqrt{13}$" in part_of(solved, "margin").why
    assert solved.explanation[0].endswith("at most 13 mistakes.")
