"""Check that Markdown from a form only describes maths. An author's own file may hold any TeX, and is not checked.

Outside maths every character is escaped. Inside it, only the commands listed here may reach TeX.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from markdown_it.token import Token

from autograder.core.errors import AuthorError
from autograder.render.text import latex
from autograder.render.text.glyphs import escape, unicode_maths
from autograder.render.text.markdown import block_tokens, inline_tokens, possible_maths
from autograder.render.text.symbols import ORDINARY, SPACED

_LAYOUT = r"""
    frac dfrac tfrac cfrac binom dbinom tbinom sqrt left right middle big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr
    Biggl Biggr quad qquad displaystyle textstyle scriptstyle limits nolimits overset underset stackrel substack boxed
    phantom allowbreak hline not mathop mathrel mathbin hat widehat bar overline underline tilde widetilde vec dot ddot
    check breve acute grave overbrace underbrace overrightarrow xrightarrow xleftarrow operatorname text textrm textbf
    textit texttt textsf mbox mathrm mathbf mathit mathsf mathtt mathcal mathbb mathfrak boldsymbol
    , ; : ! { } | \ _ % # & $
"""
_NAMES = """
    log ln lg exp sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh max min arg sup inf lim limsup liminf
    det dim ker deg gcd Pr mod bmod pmod
"""
_SIGNS = """
    vert lvert rvert lbrace rbrace lbrack rbrack backslash prime colon ddots dotsc dotsb bigcup bigcap bigvee bigwedge
    bigoplus bigotimes iint iiint oint coprod nmid nleq ngeq nexists lnot cong doteq triangleq lesssim gtrsim prec succ
    preceq succeq subsetneq ni vdash models longrightarrow longleftarrow longmapsto Longrightarrow Longleftarrow
    Longleftrightarrow nearrow searrow dagger intercal therefore because diamond varpi aleph hbar imath jmath Re Im
"""
_COMMANDS = frozenset((*_LAYOUT.split(), *_NAMES.split(), *_SIGNS.split(), *ORDINARY, *SPACED, " "))
# `\begin{name}` runs the command of that name, so these are listed too.
_ENVIRONMENT = re.compile(
    r"\{([pbBvV]?matrix|smallmatrix|cases|array|aligned|gathered|split|(?:align|gather|equation|multline)\*?)\}"
)
_PIECE = re.compile(r"\\([a-zA-Z]+|.|$)|\^\^|[{}]", re.DOTALL)


def check_maths(markdown: str) -> None:
    """Refuse maths that could do more than be printed, or whose braces could reach the page around it."""
    # A page may read it as paragraphs, as one line, or with its line breaks removed, and each finds its own maths.
    for text in dict.fromkeys((markdown, " ".join(markdown.split()))):
        for tex in _maths_in([*block_tokens(text), *inline_tokens(text)]):
            _check_commands(tex)
            _check_braces(tex)
        # A course's symbols are put in later, which could break the link that a formula seemed to be part of.
        for tex in possible_maths(text):
            _check_commands(tex)


def _maths_in(tokens: Iterable[Token]) -> Iterator[str]:
    for token in tokens:
        if token.type.startswith("math_"):
            yield token.content
        yield from _maths_in(token.children or ())


def _shown(tex: str) -> str:
    return f"${tex.strip()[:60]}{'…' * (len(tex.strip()) > 60)}$"


def _check_commands(tex: str) -> None:
    # What TeX would be given is checked, since a Greek or an invisible letter can become part of a command's name.
    written, letters = latex.maths(tex), tex.replace("\\", " ")
    for_letters = {found[1] for found in _PIECE.finditer(escape(letters) + unicode_maths(letters))}
    for found in _PIECE.finditer(written):
        if found[0] == "^^":
            raise AuthorError(f"{_shown(tex)} has two ^ signs in a row. Remove one.")
        if found[1] in ("begin", "end"):
            if not _ENVIRONMENT.match(written, found.end()):
                raise AuthorError(f"the environment in {_shown(tex)} cannot be used. Use bmatrix, cases or aligned.")
        elif found[1] is not None and found[1] not in _COMMANDS and found[1] not in for_letters:
            raise AuthorError(
                f"{found[0][:40]} cannot be used in {_shown(tex)}. Maths that is typed here may use the usual symbols, "
                "fractions, accents, fonts and matrices, and no other TeX commands."
            )


def _check_braces(tex: str) -> None:
    pieces = _PIECE.finditer(latex.maths(tex))
    depths = list(accumulate(({"{": 1, "}": -1}.get(found[0], 0) for found in pieces), initial=0))
    if min(depths) < 0 or depths[-1]:
        raise AuthorError(f"the braces in {_shown(tex)} do not match. Give every {{ its }}.")
