"""Markdown and maths as HTML."""

from collections.abc import Sequence
from functools import lru_cache

from markdown_it.token import Token
from markupsafe import Markup

from autograder.render.text.markdown import HtmlWriter
from autograder.render.text.mathml import breakable, mathml


class _Writer(HtmlWriter):
    def math_inline(self, tokens: Sequence[Token], index: int, *_: object) -> str:
        return breakable(tokens[index].content)

    def math_block(self, tokens: Sequence[Token], index: int, *_: object) -> str:
        return '<span class="displayed">' + mathml(tokens[index].content, ' display="block"') + "</span>"


_WRITER = _Writer()


def maths(tex: str) -> Markup:
    return Markup(breakable(tex, large=True))


@lru_cache(maxsize=16384)
def inline(markdown: str) -> Markup:
    return Markup(_WRITER.render_line(markdown))


@lru_cache(maxsize=4096)
def paragraphs(markdown: str) -> Markup:
    return Markup(_WRITER.render_paragraphs(markdown))
