"""Markdown and maths as HTML."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup

from autograder.render.markdown import PARSER, inline_tokens
from autograder.render.mathml import breakable, mathml


class _Writer(RendererHTML):
    def math_inline(self, tokens: Sequence[Token], index: int, *_: object) -> str:
        return breakable(tokens[index].content)

    def math_block(self, tokens: Sequence[Token], index: int, *_: object) -> str:
        return '<span class="displayed">' + mathml(tokens[index].content, ' display="block"') + "</span>"

    # The page's own headings are h1 and h2.
    def heading_open(self, *_: object) -> str:
        return "<h3>"

    def heading_close(self, *_: object) -> str:
        return "</h3>"


_WRITER = _Writer()


def maths(tex: str) -> Markup:
    return Markup(breakable(tex, large=True))


@lru_cache(maxsize=16384)
def inline(markdown: str) -> Markup:
    return Markup(_WRITER.renderInline(inline_tokens(markdown), PARSER.options, {}))


@lru_cache(maxsize=4096)
def paragraphs(markdown: str) -> Markup:
    return Markup(_WRITER.render(PARSER.parse(markdown), PARSER.options, {}))
