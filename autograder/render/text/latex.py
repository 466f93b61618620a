"""Markdown and maths as LaTeX."""

import re
from collections.abc import Iterable
from functools import lru_cache

from markdown_it.token import Token

from autograder.render.text.glyphs import escape, unicode_maths
from autograder.render.text.markdown import block_tokens, inline_tokens, rewrite_maths

_FIXED = {
    "paragraph_close": "\n\n",
    "em_open": r"\emph{",
    "em_close": "}",
    "strong_open": r"\textbf{",
    "strong_close": "}",
    "softbreak": " ",
    "hardbreak": r"\leavevmode\newline{}",
    "heading_open": r"\textbf{",
    "heading_close": "}\\par\\nopagebreak\n",
    "bullet_list_open": "\\begin{bullets}{\\ensuremath{\\bullet}}\n",
    "bullet_list_close": "\\end{bullets}\n",
    "ordered_list_open": "\\begin{bullets}{}\n",
    "ordered_list_close": "\\end{bullets}\n",
    "blockquote_open": "\\begin{bullets}{}\\item\\relax ",
    "blockquote_close": "\\end{bullets}\n",
    "hr": "\\noindent\\hrulefill\\par\n",
}
_WHOLE_DISPLAY = re.compile(r"\s*\\begin\{(align|gather|equation|multline)\*?\}(.*)\\end\{\1\*?\}\s*", re.DOTALL)
_ARRAY = re.compile(r"\\begin\{([pbvBV]?matrix|cases|array)\}.*?\\end\{\1\}")
_TALL = re.compile(r"\\([dt]?frac|binom|begin|sqrt)(?![a-zA-Z])")
_RISKY_IN_WORDS = re.compile(r"\\[a-zA-Z]+|\\.|\$[^$]*\$|([^\\{}$~]+)", re.DOTALL)


class TeX(str):
    """LaTeX source, which a template prints as it is. Any other string is escaped."""

    __slots__ = ()


def is_tall(tex: str) -> bool:
    """Whether maths is tall enough to touch the next row of a table or a matrix."""
    return bool(_TALL.search(tex))


def _rows_apart(array: re.Match[str]) -> str:
    return re.sub(r"\\\\(?!\[)", r"\g<0>[.3em]", array[0]) if is_tall(array[0][1:]) else array[0]


@lru_cache(maxsize=16384)
def maths(tex: str) -> TeX:
    """Make maths safe for LaTeX. The result goes between dollar signs."""

    def symbols(part: str) -> str:
        return unicode_maths(re.sub(r"\\.|([%#])", lambda found: "\\" * bool(found[1]) + found[0], part))

    def words(command: str, contents: str) -> str:
        safe = _RISKY_IN_WORDS.sub(lambda found: escape(found[1]) if found[1] else symbols(found[0]), contents)
        return f"\\{command}{{{safe}}}"

    return TeX(rewrite_maths(_ARRAY.sub(_rows_apart, re.sub(r"\s*\n\s*", " ", tex)), symbols, words))


def _prose(text: str) -> str:
    text = re.sub(r'(?:^|(?<=[\s(]))"([^"]+)"(?=$|[\s.,;:!?)])', r"“\1”", text)
    # A long unbroken word, such as an address, may break anywhere rather than run off the page.
    return " ".join(
        r"\allowbreak{}".join(map(escape, re.findall(r".{1,8}[\u0300-\u036f]*", word)))
        if len(word) > 32
        else escape(word)
        for word in text.split(" ")
    )


def _displayed(tex: str) -> str:
    if whole := _WHOLE_DISPLAY.fullmatch(tex):
        return f"\\begin{{{whole[1]}*}}{maths(whole[2])}\\end{{{whole[1]}*}}\n"
    return f"\\displayed{{{maths(tex.strip())}}}\n"


def _tokens(tokens: Iterable[Token], *, one_line: bool = False) -> str:
    pieces = []
    address = ""
    numbers: list[int] = []
    for token in tokens:
        if token.type == "ordered_list_open":
            numbers.append(int(token.attrs.get("start", 1)))
        elif token.type == "ordered_list_close":
            numbers.pop()
        match token.type:
            case "text":
                pieces.append(_prose(token.content))
            case "inline":
                pieces.append(_tokens(token.children or []))
            case "math_block" if not one_line:
                pieces.append(_displayed(token.content))
            case "math_inline" | "math_block":
                pieces.append(f"${maths(token.content)}$")
            case "code_inline":
                pieces.append(rf"\texttt{{{escape(token.content)}}}")
            case "fence" | "code_block":
                lines = (escape(line).replace(" ", "~") for line in token.content.expandtabs(4).splitlines())
                pieces.append(
                    "\\begin{code}\n" + "".join(f"\\mbox{{}}{line}\\par\n" for line in lines) + "\\end{code}\n"
                )
            case "list_item_open" if token.info:
                pieces.append(f"\\item[{numbers[-1]}.] ")
                numbers[-1] += 1
            case "list_item_open":
                pieces.append("\\item ")
            case "link_open":
                address = "" if token.markup == "autolink" else str(token.attrs["href"])
            case "link_close" if address:
                pieces.append(rf" (\texttt{{{_prose(address)}}})")
            case _:
                pieces.append(_FIXED.get(token.type, ""))
    return "".join(pieces)


@lru_cache(maxsize=16384)
def inline(markdown: str) -> TeX:
    return TeX(_tokens(inline_tokens(markdown), one_line=True))


@lru_cache(maxsize=4096)
def paragraphs(markdown: str) -> TeX:
    return TeX(_tokens(block_tokens(markdown)).strip() + "\n")
