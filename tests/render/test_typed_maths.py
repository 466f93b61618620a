"""What maths from a form may hold."""

import random
import re

import pytest

from autograder.core.errors import InputError
from autograder.render.pdf import typeset
from autograder.render.text import latex, typed
from autograder.render.text.typed import check_maths
from autograder.solver.notation import Notation
from tests.programs import require


@pytest.mark.parametrize(
    "text",
    [
        r"$\input{a}$",
        r"$$\openin1=a \read1 to\x$$",
        "$$\n\\immediate\\write1{a}\n$$",
        r"$\pdfobj file{a}$",
        r"$\def\a{b}$",
        r"$\csname input\endcsname$",
        r"$^^5cinput{a}$",
        "$^²$",
        r"$\begin{input}{a}\end{input}$",
        r"$\begin {input}$",
        r"$a\end{document}$",
        r"$\text{\input{a}}$",
        "$\\text{\\in\u200bput{a}}$",
        "$\\\u03bfpenin$",
        "$$ \\text{a $^^5cinput$} $$",
        r"$\\\input{a}$",
        r"$a}{b$",
        r"$\frac{a$",
        r"- > **$\input{a}$**",
        "    $\\input{a}$",
        r"[a](https://example.edu/$\parameters\input{a}$)",
    ],
)
def test_maths_that_could_do_more_than_print_is_refused(text):
    with pytest.raises(InputError):
        check_maths(text)


@pytest.mark.parametrize(
    "text",
    [
        r"$\frac{1}{n}\sum_{i=1}^n \left\lVert \mathbf{x}_i - \bar{x} \right\rVert^2 \le 5\%$",
        r"$$\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}$$",
        r"$θ² ≤ \text{Größe, a--b ^ 50%}$",
        r"Save $x$ in C:\input\data, and $y$ too. It costs $5 or $6. `print('\n')` \def {",
        r"$\{x : x \in A\}$",
    ],
)
def test_ordinary_maths_and_any_prose_pass(text):
    check_maths(text)


def test_no_mixture_that_passes_gives_tex_a_command_of_its_own():
    pieces = [*"$$$$`\\{}^ \n[]()<>*", "$$", "\n\n", "    ", "\u200b", "https://a/", "&#92;", "&#36;", "![", "5c"]
    pieces += [r"\input", r"\input", r"\in", "put", r"\text{", r"\weights", r"\parameters", "w"]
    dice, notation, passed = random.Random(0), Notation({"weights": "w", "bias": "b"}), 0
    for _ in range(3000):
        text = "".join(dice.choices(pieces, k=dice.randint(3, 10)))
        try:
            check_maths(text)
        except InputError:
            continue
        passed += 1
        for each in (notation.markdown(text), notation.markdown(" ".join(text.split()))):
            tex = latex.paragraphs(each) + latex.inline(each)
            assert not {r"\input", "^^"} & set(re.findall(r"\\[a-zA-Z]+|\\.|\^\^", tex)), text
    assert 1000 < passed < 3000


def test_tex_knows_every_command_that_is_allowed(tmp_path):
    require("pdflatex")
    names = [name for name in typed._COMMANDS if name.isalpha()]
    checks = "\n".join(rf"\ifdefined\{name}\else\errmessage{{no {name}}}\fi" for name in names)
    path = tmp_path / "all.tex"
    path.write_text(
        rf"\documentclass{{article}}\usepackage{{amsmath,amssymb}}\begin{{document}}a {checks}\end{{document}}"
    )
    typeset([("The commands", path)])
    assert path.with_suffix(".pdf").is_file()
