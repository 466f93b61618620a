import math
import re
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest
from pypdf import PdfReader

from autograder import InputError
from autograder.bank import load_assignment, load_problem
from autograder.core.marking.key import sheet_key
from autograder.core.problem.blocks import Table
from autograder.core.problem.model import Sheet
from autograder.release.build import building
from autograder.release.exams import making
from autograder.release.exams import pages as exam_pages
from autograder.release.exams.making import make_exam
from autograder.release.exams.scoring import scored
from autograder.release.exams.versions import draw_versions, shortcomings
from autograder.render.exam import side_by_side
from autograder.render.pages import Layout
from tests.programs import require
from tests.release.homework import snapshot


@pytest.fixture(autouse=True)
def fixed_secret(monkeypatch):
    monkeypatch.setattr(building, "new_secret", lambda: "fixed")


def assignment(folder, *names, top="", each=""):
    problems = "".join(f'[[problems]]\nuse = "{name}"\n{each}\n' for name in names)
    (folder / "exam.toml").write_text(f'title = "R&D Midterm"\n{top}\n{problems}', encoding="utf-8")
    return load_assignment(folder / "exam.toml")


@pytest.fixture(scope="module")
def splits(tmp_path_factory):
    """This family's tables vary in size from draw to draw."""
    return draw_versions(assignment(tmp_path_factory.mktemp("exam"), "split-table"), "fixed", 4)


def test_versions_have_one_shape_and_different_answers(splits):
    assert [sheet.variant for sheet in splits] == list("ABCD")
    tables = [block for sheet in splits for block in sheet.problems[0].statement if isinstance(block, Table)]
    assert len(tables) == 4 and len({len(table.rows) for table in tables}) == 1
    numbers = ([answer for part, answer in sheet_key(sheet).items() if part != "1.best"] for sheet in splits)
    assert all(len(set(answers)) == 4 for answers in zip(*numbers, strict=True))
    assert not list(shortcomings(splits))


def test_the_key_and_rubric_agree_with_entropies_worked_from_each_table(splits):
    row = side_by_side(splits)[0].rows[0]
    natural = next(wrong for wrong in row.wrong if wrong.mistake == "natural log")
    for sheet, right, wrong in zip(splits, row.cells, natural.cells, strict=True):
        classes = [cells[-1] for cells in sheet.problems[0].data["rows"]]
        nats = -sum(count / len(classes) * math.log(count / len(classes)) for count in Counter(classes).values())
        assert float(right.value) == pytest.approx(nats / math.log(2), abs=5e-4)
        assert (float(wrong.value), wrong.earns) == (pytest.approx(nats, abs=5e-4), "")
    carried = [wrong for row in side_by_side(splits)[0].rows for wrong in row.wrong if wrong.carried]
    assert {cell.earns for wrong in carried for cell in wrong.cells if cell.value} == {"1"}


def test_unlike_or_repeated_versions_are_reported(splits):
    other = Sheet("", "B", (load_problem("logistic").issue(),))
    assert "differs between versions" in str(list(shortcomings([splits[0], other])))
    assert "same in every version" in str(list(shortcomings([other, other])))
    twin = replace(other, problems=(replace(other.problems[0], data={}),))
    assert "the same answer to 1a" in str(list(shortcomings([other, twin])))


@pytest.mark.parametrize(("layout", "width"), [(Layout(), 612), (Layout("a4", large_print=True), 595)])
def test_versions_have_one_page_count_though_one_is_longer(tmp_path, monkeypatch, layout, width):
    require("pdflatex")

    def uneven(*arguments):
        first, second = draw_versions(*arguments)
        long = replace(second.problems[0], statement=(*["More to read:"] * 80, *second.problems[0].statement))
        return [first, replace(second, problems=(long, second.problems[1]))]

    monkeypatch.setattr(making, "draw_versions", uneven)
    monkeypatch.setattr(exam_pages, "_ROOMS", (1,))
    made = make_exam(assignment(tmp_path, "logistic", "svm-alphas"), tmp_path / "out", 2, layout)
    for letter, (path, _) in zip("AB", made.places, strict=False):
        pages = PdfReader(path).pages
        texts = [re.sub(r"\s", "", page.extract_text()) for page in pages]
        assert len(pages) == made.pages and round(pages[0].mediabox.width) == width
        assert all(f"Version{letter}" in text for text in texts)
        assert "initsbox" in texts[0] and "answers.txt" not in texts[0] and f"on{made.pages}pages" in texts[0]
        assert ("Extraspace" in texts[-1]) == (letter == "A")


def test_the_cover_of_a_long_exam_is_one_page_and_no_page_is_blank(tmp_path):
    require("pdflatex")
    loaded = assignment(tmp_path, *["ucla-logistic"] * 25, top='course = "CS 1"', each='ask = ["score"]')
    made = make_exam(loaded, tmp_path / "out", 1, Layout("a4"), total=Fraction(60), large_copies=["A"])
    papers = [path for path, _ in made.places if path.parent.name == "handouts"]
    assert [path.name for path in papers] == ["sheet-a4.pdf", "sheet-a4-large.pdf"]
    for path in papers:
        cover, *others = (re.sub(r"\s", "", page.extract_text()) for page in PdfReader(path).pages)
        assert all(words in cover for words in ("CS1", "R&DMidterm", "Name", "StudentID", "25Total", "60Score"))
        assert "Problem1." in others[0] and all(re.search(r"\[[23]\]", text) for text in others)


def test_versions_ask_the_same_questions_in_another_order_for_the_same_points(tmp_path):
    loaded = assignment(tmp_path, "concept-trees", "proof-steps", each="points = 13")
    sheets = scored(draw_versions(loaded, "fixed", 4))
    questions = [sheet.problems[0].parts for sheet in sheets]
    asked = {frozenset((part.id, part.points, frozenset(part.spec["choices"])) for part in each) for each in questions}
    assert len(asked) == 1 and len({part.points for part in questions[0]}) > 1
    assert len({tuple(part.id for part in each) for each in questions}) > 1
    proofs = [sheet.problems[1].data for sheet in sheets]
    assert len({(each["false_line"], frozenset(each["reasons"])) for each in proofs}) == 1
    assert len({str(sheet_key(sheet)) for sheet in sheets}) == 4


def test_perceptron_versions_make_as_many_updates(tmp_path):
    def updates(data):
        weights, bias, count = data["w0"], data["b0"], 0
        for x, y in list(zip(data["x"], data["y"], strict=True)) * 20:
            if y * (sum(w * each for w, each in zip(weights, x, strict=True)) + bias) <= 0:
                weights, bias, count = [w + y * each for w, each in zip(weights, x, strict=True)], bias + y, count + 1
        return len(data["x"]), count

    sheets = draw_versions(assignment(tmp_path, "perceptron-trace"), "fixed", 4)
    assert len({updates(sheet.problems[0].data) for sheet in sheets}) == 1 and not list(shortcomings(sheets))


def test_problems_that_share_data_share_it_in_each_version(tmp_path):
    text = '[[problems]]\nuse = "least-squares"\n[[problems]]\nuse = "gradient-step"\ndata_from = 1'
    sheets = draw_versions(assignment(tmp_path, top=text), "fixed", 2)
    (a, also_a), (b, also_b) = ([problem.data["x"] for problem in sheet.problems] for sheet in sheets)
    assert a == also_a != b == also_b


def test_a_total_is_shared_among_the_problems_and_then_kept(tmp_path):
    loaded = assignment(tmp_path, "logistic", "gradient-step", "least-squares", each="points = 7")
    (sheet,) = scored(draw_versions(loaded, "fixed", 1), Fraction(100))
    assert sorted(problem.points for problem in sheet.problems) == [33, 33, 34]
    with pytest.raises(InputError, match=r"at least 1\.5"):
        scored([sheet], Fraction(1))
    make_exam(loaded, tmp_path / "out", 1, Layout(), total=Fraction(50), pdf=False)
    with pytest.raises(InputError, match="total of 50 points"):
        make_exam(loaded, tmp_path / "out", 1, Layout(), total=Fraction(60), pdf=False)
    with pytest.raises(InputError, match="no version B"):
        make_exam(loaded, tmp_path / "out", 1, Layout(), large_copies=["B"], pdf=False)


def test_another_run_keeps_the_versions_and_any_edits(tmp_path):
    out = tmp_path / "out"
    make_exam(assignment(tmp_path, "logistic"), out, 2, Layout(), pdf=False)
    frozen = snapshot(out / "private" / "variants")
    (out / "handouts" / "version-A-letter.tex").write_text("mine", encoding="utf-8")
    (out / "handouts" / "version-B-letter.pdf").write_text("stale", encoding="utf-8")

    made = make_exam(assignment(tmp_path, "logistic", top='instructions = "No notes."'), out, None, Layout(), pdf=False)
    pages = snapshot(out / "handouts")
    assert snapshot(out / "private" / "variants") == frozen and "has been edited" in str(made.warnings)
    assert pages["version-A-letter.tex"] == b"mine" and b"No notes." in pages["version-B-letter.tex"]
    assert "version-B-letter.pdf" not in pages

    for changed, count in ((assignment(tmp_path, "svm-alphas"), 2), (assignment(tmp_path, "logistic"), 3)):
        with pytest.raises(InputError, match="new folder"):
            make_exam(changed, out, count, Layout(), pdf=False)
    with pytest.raises(InputError, match="is not an exam"):
        make_exam(changed, tmp_path, 2, Layout(), pdf=False)


@pytest.mark.parametrize("points", [3, 10, 20, 7.5])
def test_a_common_sheet_has_no_version_and_prints_whole_or_half_points(tmp_path, points):
    loaded = assignment(tmp_path, "gradient-step", each=f"points = {points}")
    made = make_exam(loaded, tmp_path / "out", 1, Layout(), pdf=False)
    page = made.places[0][0].read_text(encoding="utf-8")
    printed = re.findall(r'class="worth".*?\[(.*?)\]', page)
    assert not re.search("Version|Variant", page) and "points" not in str(made.warnings)
    assert sum(map(float, printed)) == points and all(re.fullmatch(r"\d+(\.5)?", each) for each in printed)


def test_too_few_points_are_reported(tmp_path):
    made = make_exam(assignment(tmp_path, "gradient-step", each="points = 1"), tmp_path / "out", 1, Layout(), pdf=False)
    assert "its parts share them by weight" in str(made.warnings)


def test_a_table_with_too_few_points_prints_its_total_and_other_problems_keep_theirs(tmp_path):
    loaded = assignment(tmp_path, "perceptron-trace", "logistic", each="points = 5")
    made = make_exam(loaded, tmp_path / "out", 1, Layout(), pdf=False)
    printed = re.findall(r">\[([\d.]+)\]<", made.places[0][0].read_text(encoding="utf-8"))
    assert "cells of a table share" in str(made.warnings)
    assert sum(map(float, printed)) == 10 and all(re.fullmatch(r"\d+(\.5)?", each) for each in printed)


def test_no_exam_template_can_reach_the_key(tmp_path):
    (tmp_path / "templates").mkdir()
    (tmp_path / "templates" / "exam.html").write_text("{{ sheet }} {{ key is defined }}", encoding="utf-8")
    made = make_exam(assignment(tmp_path, "logistic"), tmp_path / "out", 1, Layout(), pdf=False)
    page = made.places[0][0].read_text(encoding="utf-8")
    assert page.endswith("False") and set(re.findall(r"answer=(.*?),", page)) == {"&#39;&#39;"}
