import io
import re
from dataclasses import replace
from fractions import Fraction

import pytest
from rich.console import Console

from autograder.core.errors import InputError
from autograder.core.marking.result import PartResult, Result
from autograder.core.problem.figure import Figure, Line, Node
from autograder.render.pages import Addressee, Renderer
from autograder.render.terminal import show_problem, show_result
from tests.render.samples import HOSTILE, PLOT, gallery, sheet_of, step

STUDENT = Addressee("Sample Student 07", "s07")
RENDERER = Renderer()


def secretive(value, word):
    part = step("x", value=value, prompt="Find $x$.", symbol="x", why=word)
    unasked = step("hidden", value=value, label="", prompt=word)
    return sheet_of("Text.", steps=(unasked, part), explanation=(word,), warnings=(word,), feedback={"slip": word})


def printed(show, subject, **more):
    console = Console(file=io.StringIO(), width=120)
    show(subject, console, **more)
    return console.file.getvalue()


def test_a_worksheet_and_feedback_do_not_depend_on_the_key():
    one, other = secretive(4217, "alpaca"), secretive(-9, "badger")
    result = Result((PartResult("1.x", "1a", "incorrect", Fraction(0), Fraction(1), "3"),))
    assert RENDERER.latex(one, STUDENT) == RENDERER.latex(other, STUDENT)
    assert RENDERER.html(one, STUDENT) == RENDERER.html(other, STUDENT)
    assert RENDERER.feedback(one, STUDENT, result) == RENDERER.feedback(other, STUDENT, result)
    assert len({printed(show_problem, sheet.problems[0], solution=False) for sheet in (one, other)}) == 1


def test_a_solution_has_the_key_and_the_reasons():
    sheet = secretive(4217, "alpaca")
    for page in (
        RENDERER.latex(sheet, STUDENT, solution=True),
        RENDERER.html(sheet, STUDENT, solution=True),
        printed(show_problem, sheet.problems[0], solution=True),
    ):
        assert "4217" in page
        assert "alpaca" in page


def test_even_an_overriding_template_cannot_reach_the_key(tmp_path):
    (tmp_path / "worksheet.html").write_text("{{ sheet }}", encoding="utf-8")
    page = Renderer(tmp_path).html(secretive(4217, "alpaca"), STUDENT)
    assert "Find" in page
    assert not re.search("4217|alpaca", page)


def test_a_solution_drops_only_the_figures_that_it_redraws():
    bare = replace(PLOT, marks=PLOT.marks[6:8])
    statement = (
        Figure((bare,), "redrawn"),
        Figure((replace(bare, marks=(Line(1, 0, -1),)),), "other line"),
        Figure((Node("root"),), "given tree"),
    )
    page = RENDERER.html(sheet_of(*statement, explanation=(Figure((PLOT,), "full"),)), STUDENT, solution=True)
    assert re.findall('aria-label="(.*?)"', page) == ["other line", "given tree", "full"]


def test_each_tolerance_is_stated_once_where_it_applies():
    page = RENDERER.html(gallery(), STUDENT)
    assert page.count("three decimal places") == page.count("2 decimal places") == 1
    assert page.index("three decimal places") < page.index(">1b<") < page.index("2 decimal places") < page.index(">1c<")


def test_feedback_shows_each_verdict_in_words_and_typed_text_as_text():
    outcomes = [("correct", 1), ("follow_through", 1), ("incorrect", 0), ("incorrect", Fraction(1, 2))]
    outcomes += [("unreadable", 0), ("blank", 0), ("manual", 0)]
    sheet = sheet_of(steps=tuple(step(f"p{n}", label=f"1{'abcdefg'[n]}") for n in range(7)))
    parts = tuple(
        PartResult(
            f"1.p{n}", f"1{'abcdefg'[n]}", status, Fraction(score), Fraction(1), "<i>[red]", "1/2", None, "Look."
        )
        for n, (status, score) in enumerate(outcomes)
    )
    result = Result(parts, ("No part <9z>.",))
    page, terminal = RENDERER.feedback(sheet, STUDENT, result), printed(show_result, result)
    verdicts = ("Correct", "Follows from", "Incorrect", "Partly correct", "Could not be read", "No answer", "by hand")
    for words in (*verdicts, "2.5 / 7", "1/2", "Look."):
        assert words in page
        assert words in terminal
    assert page.count("&lt;i&gt;[red]") == terminal.count("<i>[red]") == 7
    assert "No part &lt;9z&gt;." in page


def test_the_terminal_shows_markup_and_control_codes_as_text():
    output = printed(show_problem, replace(gallery().problems[1], title="[/b]\x1b[2J"), solution=False)
    assert "\x1b" not in output
    assert all(words in output for words in ("[/b]", *HOSTILE))


def test_a_name_without_glyphs_gives_a_warning_and_the_id():
    student, sheet = Addressee("王小明", "w123"), sheet_of("Text.")
    (warning,) = RENDERER.warnings(sheet, student)
    assert "王小明" in warning
    assert "w123" in warning
    assert r"\texttt{w123}" in RENDERER.latex(sheet, student)
    assert "王小明" in RENDERER.html(sheet, student)
    assert RENDERER.warnings(gallery(), Addressee("Zoë Nguyễn", "z1")) == []


def test_text_without_glyphs_gives_a_warning_that_names_the_problem():
    (warning,) = RENDERER.warnings(sheet_of(Figure((Node("晴"),), "A tree")), STUDENT)
    assert "晴 in problem 1" in warning


def test_templates_are_overridden_file_by_file(tmp_path):
    (tmp_path / "header.tex").write_bytes("\ufeffFor ((( student.name )))\r\n".encode())
    renderer, student = Renderer(tmp_path), Addressee("A & B")
    assert "\\begin{document}\nFor A \\& B\n" in renderer.latex(gallery(), student)
    assert renderer.html(gallery(), student) == RENDERER.html(gallery(), student)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"{% if %}", "Expected an expression"),
        (b"{{ student.nmae }}", "nmae"),
        (b"{{ 1 | nope }}", "nope"),
        (b"{{ 1 / 0 }}", "division by zero"),
        (b'{% include "absent.html" %}', "absent.html"),
        (b"caf\xe9", "UTF-8"),
    ],
)
def test_a_broken_template_is_named_with_its_line(tmp_path, text, cause):
    (tmp_path / "header.html").write_bytes(b"one\ntwo\n" + text)
    with pytest.raises(InputError, match=rf"header\.html, line 3: .*{cause}"):
        Renderer(tmp_path).html(gallery(), STUDENT)


def test_a_missing_folder_of_templates_is_named(tmp_path):
    with pytest.raises(InputError, match="absent"):
        Renderer(tmp_path / "absent")
