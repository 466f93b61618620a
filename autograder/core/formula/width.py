"""Estimate how wide TeX maths is when set, and find the places where a line of it may break."""

import re
from functools import lru_cache

from autograder.core.formula.notation import BREAK

_COMMAND = r"\\text\{(?:\\.|\{\}|[^{}])*\}|\\(?:begin|end)\{[^{}]*\}|\\allowbreak ?|\\[a-zA-Z]+|\\."
_TOKEN = re.compile(rf"{_COMMAND}|.", re.S)
_BRACKET_OR_BREAK = re.compile(rf"{_COMMAND}|[][(){{}}]", re.S)
_SILENT = re.compile(r"\s|\\(left|right|[bB]igg?[lr]?|allowbreak ?|math[a-z]+|boldsymbol|operatorname|hat|bar|tilde|!)")
_WIDTHS = {  # in ems, with the space on either side
    **dict.fromkeys(("=", "<", ">", r"\approx", r"\leq", r"\geq", r"\neq", r"\in", r"\sum", r"\dots", r"\cdots"), 1.35),
    **dict.fromkeys(("+", "-", r"\times", r"\odot", r"\quad", r"\sqrt", r"\ln"), 1.15),
    **dict.fromkeys((r"\log", r"\exp", r"\min", r"\max", r"\tanh", r"\Rightarrow"), 1.8),
    **dict.fromkeys(("(", ")", "[", "]", ",", "|", "\\ "), 0.4),
    **dict.fromkeys((".", r"\,"), 0.25),
    r"\cdot": 0.75,
}
_ONE_DIGIT = str.maketrans("123456789", "0" * 9)  # all are as wide, so a class's formulas share a few measurements
_OPENING, _CLOSING = ("(", "[", "{", r"\{", r"\begin"), (")", "]", "}", r"\}", r"\end")


def width(tex: str) -> float:
    """Roughly how wide maths is on one line, in ems."""
    return _width(tex.translate(_ONE_DIGIT))


@lru_cache(maxsize=8192)
def _width(tex: str) -> float:
    return _group_width(_TOKEN.findall(tex)[::-1])


def _group_width(tokens: list[str]) -> float:
    """Measure up to the end of a group or a matrix. The next token is the last of `tokens`."""
    columns, column, cell = [0.0], 0, 0.0
    while tokens and not (token := tokens.pop()).startswith(("}", r"\end")):
        if token in ("&", r"\\"):
            column, cell = column + 1 if token == "&" else 0, 0.0
            columns += [0.0] * (column == len(columns))
        else:
            cell += _item_width(token, tokens)
            columns[column] = max(columns[column], cell)
    return sum(columns) + len(columns) - 1


def _item_width(token: str, tokens: list[str]) -> float:
    def argument() -> float:
        return _item_width(tokens.pop(), tokens) if tokens else 0

    if token == "{":
        return _group_width(tokens)
    if token.startswith(r"\begin"):
        return _group_width(tokens) + 1.8
    if token.startswith(r"\text{"):
        return 0.5 * (len(token) - len(r"\text{}"))
    if token in (r"\frac", r"\dfrac", r"\tfrac", r"\binom"):
        return max(argument(), argument()) + 0.3
    if token in ("^", "_"):
        return 0.7 * argument()
    return 0 if _SILENT.fullmatch(token) else _WIDTHS.get(token, 0.5 if token.isdigit() else 0.6)


def whole_brackets(tex: str) -> str:
    """Take away the breaks that are inside a bracket, a fraction or a matrix."""
    kept, start, depth = [], 0, 0
    for found in _BRACKET_OR_BREAK.finditer(tex) if BREAK.strip() in tex else ():
        token = found[0]
        depth += token.startswith(_OPENING) - token.startswith(_CLOSING)
        if depth > 0 and token.strip() == BREAK.strip():
            kept.append(tex[start : found.start()])
            start = found.end()
    return "".join(kept) + tex[start:]


def widest_piece(tex: str) -> float:
    """The width of the longest stretch that cannot be broken, in ems."""
    return max(map(width, tex.split(BREAK)))
