"""Every shipped problem, in every output."""

import io
import re
import subprocess

import pytest
from rich.console import Console

from autograder.core.problem.model import Sheet
from autograder.render.pages import Addressee, Renderer
from autograder.render.terminal import show_problem
from autograder.resources import shipped
from tests.families.variants import variant
from tests.programs import require


@pytest.fixture(scope="module")
def sheet():
    names = sorted(path.stem for path in shipped("problem_bank").glob("*.toml"))
    assert names
    return Sheet("The whole bank", "V1", tuple(variant(name, 1) for name in names))


@pytest.mark.parametrize("solution", [False, True])
def test_it_typesets_within_the_margins(sheet, solution, tmp_path):
    (tmp_path / "bank.tex").write_text(Renderer().latex(sheet, Addressee(), solution=solution), encoding="utf-8")
    command = [require("pdflatex"), "-interaction=nonstopmode", "bank.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="latin-1")
    assert run.returncode == 0, run.stdout[-2000:]
    assert not re.findall(r"Overfull.*", run.stdout)
    assert Renderer().warnings(sheet, Addressee()) == []


def test_no_raw_tex_reaches_a_page_or_the_terminal(sheet):
    console = Console(file=io.StringIO())
    for problem in sheet.problems:
        show_problem(problem, console, solution=True)
    page = Renderer().html(sheet, Addressee(), solution=True).partition("<main>")[2]
    assert not re.findall(r"\\[a-zA-Z]+", page + console.file.getvalue())
