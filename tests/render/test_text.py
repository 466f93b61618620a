"""Markdown and maths in each output."""

import html as entities
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.core.formula.text import literal, tex_text
from autograder.render.text import html, latex
from autograder.render.text.glyphs import escape, missing_glyphs
from autograder.render.text.plain import plain_text
from autograder.render.text.symbols import ORDINARY, SPACED
from tests.render.samples import HOSTILE


def shown(markup):
    return entities.unescape(re.sub(r"<[^>]*>", "", markup)).replace("\u00a0", " ")


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        (r"The **entropy** $H(S_{\text{sunny}})$", "The entropy H(S_sunny)"),
        (r"$-\frac{3}{8}\log_2\frac{3}{8} \allowbreak - \frac{5}{8}$", "−(3/8) log₂(3/8) − 5/8"),
        (r"$\frac{2}{\lVert\mathbf{w}\rVert}$", "2/‖w‖"),
        (r"$\frac{1}{2n}\sum_i (\hat y_i-y_i)^2$", "(1/(2n))∑ᵢ(ŷᵢ − yᵢ)²"),
        (r"$\frac{a+b}{\sqrt{2}} \le \theta_1$", "(a + b)/√2 ≤ θ₁"),
        (r"$\operatorname{Gain}(S,\text{a\_b})$", "Gain(S, a_b)"),
        (r"$\begin{bmatrix}1&-2\\3&4\end{bmatrix}$", "[1, −2; 3, 4]"),
        (r"$\mathbf{w}^{(2)}=\bigl(1,-2\bigr)$", "w⁽²⁾ = (1, −2)"),
        (r"$\{1, 2\}$ or $P(y|x)$", "{1, 2} or P(y|x)"),
        (r"$-\sum_c p_c \log_2 p_c$", "−∑_c p_c log₂ p_c"),
        ("from $5 to $6", "from $5 to $6"),
    ],
)
def test_plain_text(markdown, expected):
    assert plain_text(markdown) == expected


def test_plain_text_loads_no_heavy_library():
    heavy = {"rich", "jinja2", "sympy", "latex2mathml"}
    code = f"import sys, autograder.render.text.plain; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("words", HOSTILE)
def test_words_stay_words(words):
    for markdown in (literal(words), f"${tex_text(words)}$"):
        assert plain_text(markdown) == words
        assert shown(html.inline(markdown)) == words


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"\\{}$&#_%^~<>[]*`!()\"'a1 é王", "\\text{", "&lt;"]), min_size=1).map("".join))
def test_any_words_read_back_from_html(words):
    for markdown in (literal(words), f"${tex_text(words)}$"):
        assert shown(html.inline(markdown)) == " ".join(words.split())


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"\\{}$^_&<b> \n", r"\frac", r"\sqrt[", r"\left", r"\begin", r"\text{"])).map("".join))
def test_broken_maths_never_crashes_or_becomes_markup(tex):
    assert "<b>" not in html.paragraphs(f"${tex}$")
    assert latex.paragraphs(f"${tex}$").isascii()
    assert "\n" not in plain_text(f"${tex}$")


@pytest.mark.parametrize(
    "markdown",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "![cat](https://example.org/cat.png)",
        "[x](javascript:alert(1))",
        "[x](data:text/html,hi)",
        r"$\href{javascript:alert(1)}{x}$",
        r"$\style{background:url(x)}{x}$",
        r"$\text{<img src=x>}$",
    ],
)
def test_markdown_adds_no_script_image_or_odd_link(markdown):
    assert not re.search(r"<(script|img|a)\b|<[^>]*(href|style|src)=", html.paragraphs(markdown))


def test_a_web_link_is_kept_in_both_outputs():
    assert '<a href="https://example.org/a_b">notes</a>' in html.inline("[notes](https://example.org/a_b)")
    assert latex.inline("[notes](https://example.org/a_b)") == r"notes (\texttt{https://example.org/a\_b})"


def test_long_maths_is_split_so_that_it_wraps():
    markup = html.maths(r"a + \allowbreak b \allowbreak - c")
    assert markup.count("<math") == 3
    assert shown(markup) == "a+b−c"


def test_unicode_maths_becomes_commands():
    assert latex.inline("$θ≤x²⁰ + ŷ₁ + 5%$") == r"$\theta \le x^{20} + \hat{y}_{1} + 5\%$"


def test_every_unicode_sign_in_maths_is_drawn_by_both_outputs():
    for sign in {*ORDINARY.values(), *SPACED.values(), *"ℝ−·µ∆′°•✔"}:
        assert missing_glyphs(sign) == []
        assert "\\" not in html.inline(f"$a{sign}b$"), sign


def test_composed_and_decomposed_accents_agree():
    assert escape("Zoe\u0308") == escape("Zoë") == r"Zo\"{e}"


def test_missing_glyphs():
    assert missing_glyphs("Nguyễn Phương Łąka Ştefan Þór θ") == []
    assert missing_glyphs("王 Wei 王 Ян") == ["王", "Я", "н"]
