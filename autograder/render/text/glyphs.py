"""Any text as ASCII LaTeX that pdflatex can set with its basic fonts."""

import re
import unicodedata
from functools import cache, lru_cache

from autograder.core.formula.text import TEX_ESCAPES
from autograder.render.text.symbols import BLACKBOARD, ORDINARY, SPACED, SUBSCRIPTS, SUPERSCRIPTS, pairs

MISSING = r"\missingglyph{}"

_MATHS = {sign: f"\\{name} " for name, sign in reversed([*ORDINARY.items(), *SPACED.items()])}
_MATHS |= {sign: rf"\mathbb{{{letter}}}" for letter, sign in BLACKBOARD.items()}
_MATHS |= {sign: rf"\mathrm{{{like}}}" for sign, like in zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧ", "ABEZHIKMNOPTX", strict=True)}
_MATHS |= {"ο": "o", "−": "-", "·": r"\cdot ", "µ": r"\mu ", "∆": r"\Delta ", "′": "'", "″": "''", "°": r"^\circ "}
_MATHS |= {"•": r"\bullet ", "●": r"\bullet ", "✔": r"\checkmark ", "✗": r"\times ", "✘": r"\times ", "⁄": "/"}
_SCRIPTS = {sign: ("^", plain) for plain, sign in SUPERSCRIPTS.items()}
_SCRIPTS |= {sign: ("_", plain) for plain, sign in SUBSCRIPTS.items()}
_COMMANDS = """
    ß ss æ ae Æ AE œ oe Œ OE ø o Ø O ł l Ł L å aa Å AA ı i đ dj Đ DJ ð dh Ð DH þ th Þ TH ŋ ng Ŋ NG § S ¶ P £ pounds
    € texteuro ¥ textyen ¢ textcent © textcopyright ® textregistered ™ texttrademark † dag ‡ ddag … dots
    « guillemotleft » guillemotright „ quotedblbase ¡ textexclamdown ¿ textquestiondown – textendash — textemdash
    ‘ textquoteleft ’ textquoteright “ textquotedblleft ” textquotedblright ʻ textquoteleft ʼ textquoteright
    < textless > textgreater | textbar " textquotedbl ` textasciigrave
"""
_TEXT = {letter: f"\\{name}{{}}" for letter, name in pairs(_COMMANDS).items()}
# Brackets and stars are braced because `\\` and `\item` would take them for their own.
_TEXT |= {**TEX_ESCAPES, "[": "{[}", "]": "{]}", "*": "{*}", "\u00a0": "~", "‐": "-", "‑": "-"}
_ABOVE = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c", "`'^~=u.\"rHv", strict=True))
_ELSEWHERE = {"\u0323": "d", "\u0327": "c", "\u0328": "k", "\u0331": "b", "\u0326": "textcommabelow", "\u031b": "horn"}
_HOOK = "\u0309"
_MATHS_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0303": "tilde", "\u20d7": "vec", "\u0307": "dot"}
_CLUSTER = re.compile(r".[\u0300-\u036f\u20d7]*", re.DOTALL)
_SCRIPT_RUN = re.compile(f"[{''.join(SUPERSCRIPTS.values())}]+|[{''.join(SUBSCRIPTS.values())}]+")


@cache
def _glyph(cluster: str) -> str:
    """One character with its accents."""
    if cluster in _TEXT:
        return _TEXT[cluster]
    if cluster.isspace():
        return " "
    if unicodedata.category(cluster[0]) in ("Cc", "Cf") or "\ufe00" <= cluster[0] <= "\ufe0f":
        return ""
    if cluster.isascii():
        return cluster
    if cluster in _MATHS or cluster in _SCRIPTS:
        return rf"\ensuremath{{{unicode_maths(cluster).strip()}}}"
    base, *marks = list(unicodedata.normalize("NFD", cluster))
    if marks:
        return _accented(base, marks)
    folded = unicodedata.normalize("NFKC", cluster)
    return escape(folded) if folded != cluster else MISSING


def _accented(base: str, marks: list[str]) -> str:
    tex = _glyph(base)
    if tex == MISSING or not base.isalpha():
        return MISSING
    above = [mark for mark in marks if mark not in _ELSEWHERE]
    if any(mark not in _ABOVE and mark != _HOOK for mark in above):
        return MISSING
    if above and base in "ij":
        tex = "\\" + base
    for mark in above:
        if mark == _HOOK:
            tex = rf"\hookabove{{{tex}}}"
        elif mark == above[0] and base not in _MATHS:
            tex = f"\\{_ABOVE[mark]}{{{tex}}}"
        else:  # TeX's own accents sit only on a bare letter
            tex = rf"\stackaccent{{\{_ABOVE[mark]}}}{{{tex}}}"
    for mark in marks:
        if mark in _ELSEWHERE:
            tex = f"\\{_ELSEWHERE[mark]}{{{tex}}}"
    return tex


@lru_cache(maxsize=16384)
def escape(text: str) -> str:
    """LaTeX that shows `text` as it is. A character that the fonts lack becomes an empty box."""
    tex = "".join(map(_glyph, _CLUSTER.findall(unicodedata.normalize("NFC", text))))
    return re.sub(r"([-,'])(?=\1)", r"\1\\kern0pt", tex)  # no ligatures: "--" is two hyphens


def unicode_maths(tex: str, *, keep_others: bool = False) -> str:
    """Maths in which θ, ≤ and the like are spelt as commands. Other characters are kept, or set as text."""
    if tex.isascii():
        return tex

    def script(run: re.Match[str]) -> str:
        return _SCRIPTS[run[0][0]][0] + "{" + "".join(_SCRIPTS[sign][1] for sign in run[0]) + "}"

    def symbol(found: re.Match[str]) -> str:
        cluster = found[0]
        if cluster.isascii() or cluster in _MATHS:
            return _MATHS.get(cluster, cluster)
        base, *marks = list(unicodedata.normalize("NFD", cluster))
        if len(marks) == 1 and marks[0] in _MATHS_ACCENTS:
            return f"\\{_MATHS_ACCENTS[marks[0]]}{{{unicode_maths(base)}}}"
        return " " if cluster.isspace() else cluster if keep_others else rf"\text{{{escape(cluster)}}}"

    return _CLUSTER.sub(symbol, _SCRIPT_RUN.sub(script, tex))


def missing_glyphs(text: str) -> list[str]:
    """The characters of `text` that pdflatex cannot set, in order and without repeats."""
    if text.isascii():
        return []
    clusters = dict.fromkeys(_CLUSTER.findall(unicodedata.normalize("NFC", text)))
    return [cluster for cluster in clusters if MISSING in _glyph(cluster)]
