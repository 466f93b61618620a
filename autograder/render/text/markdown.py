"""The one reading of Markdown with `$maths$` that every output shares."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

_DISPLAYED = re.compile(r"\$\$((?:\\.|[^\\$])+)\$\$", re.DOTALL)
# No space just inside the dollars, so that "$5 and $6" stays money. A generated `\allowbreak ` may end in one.
_INLINE = re.compile(r"\$(?!\s)((?:\\[a-zA-Z]+ (?=\$)|\\.|[^\\$])+?)\$", re.DOTALL)
_ENDS_IN_SPACE = re.compile(r"\s$")
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]* $")
_WORDS = re.compile(r"\\(text|textrm|textbf|textit|texttt|textsf|mbox)\s*\{((?:\\.|[^\\{}]|\{[^{}]*\})*)\}", re.DOTALL)
_ESCAPED = re.compile(r"\\(textbackslash|textasciitilde|textasciicircum)(?:\{\})?|\\([^a-zA-Z])|(~)")
_NAMED = {"textbackslash": "\\", "textasciitilde": "~", "textasciicircum": "^"}


def _maths_at(text: str, start: int, end: int) -> re.Match[str] | None:
    if displayed := _DISPLAYED.match(text, start, end):
        return displayed
    found = _INLINE.match(text, start, end)
    return found if found and (not _ENDS_IN_SPACE.search(found[1]) or _ENDS_IN_COMMAND.search(found[1])) else None


def possible_maths(markdown: str) -> Iterator[str]:
    """Whatever would be maths if reading began at its dollar sign, also where that is now in a link or in code."""
    found = (_maths_at(markdown, dollar.start(), len(markdown)) for dollar in re.finditer(r"\$", markdown))
    return (each[1] for each in found if each)


def _maths(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "$" or not (found := _maths_at(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("math_block" if found.re is _DISPLAYED else "math_inline", "math", 0).content = found[1]
    state.pos = found.end()
    return True


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


def _parser() -> MarkdownIt:
    parser = _Parser("commonmark", {"html": False}).use(dollarmath_plugin, allow_labels=False)
    parser.inline.ruler.at("math_inline", _maths)
    parser.inline.ruler.at("image", _image_as_text)
    return parser


def _image_as_text(state: StateInline, silent: bool) -> bool:
    """Step over `![`, so that the rest is not read as a link either. A page must not load anything."""
    if not state.src.startswith("![", state.pos):
        return False
    if not silent:
        state.pending += "!["
    state.pos += 2
    return True


PARSER = _parser()


@lru_cache(maxsize=256)  # a sheet's text is written as LaTeX and as HTML
def inline_tokens(markdown: str) -> list[Token]:
    return PARSER.parseInline(markdown)[0].children or []


@lru_cache(maxsize=64)
def block_tokens(markdown: str) -> list[Token]:
    return PARSER.parse(markdown)


class HtmlWriter(RendererHTML):
    """Writes Markdown as HTML. A subclass says how maths is written, in `math_inline` and `math_block`."""

    heading = "h3"  # for every level: the page around it has the higher ones

    def render_line(self, markdown: str) -> str:
        return self.renderInline(inline_tokens(markdown), PARSER.options, {})

    def render_paragraphs(self, markdown: str) -> str:
        return self.render(block_tokens(markdown), PARSER.options, {})

    def heading_open(self, *_: object) -> str:
        return f"<{self.heading}>"

    def heading_close(self, *_: object) -> str:
        return f"</{self.heading}>"


def rewrite_maths(tex: str, maths: Callable[[str], str], words: Callable[[str, str], str]) -> str:
    r"""Pass each `\text{...}` to `words`, as its command and its contents, and the rest to `maths`."""
    pieces = _WORDS.split(tex)
    rewritten = [maths(pieces[0])]
    for command, contents, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        rewritten += [words(command, contents), maths(after)]
    return "".join(rewritten)


def unescape_words(contents: str) -> str:
    r"""The words that the contents of a `\text{...}` show."""

    def shown(found: re.Match[str]) -> str:
        return _NAMED[found[1]] if found[1] else " " if found[3] or found[2] in ",;:" else found[2]

    return _ESCAPED.sub(shown, contents)
