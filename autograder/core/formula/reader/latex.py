"""Turn LaTeX into the calculator notation that the parser reads."""

import re

from autograder.core.formula.reader.characters import GREEK
from autograder.core.formula.reader.limits import MAX_NESTING, TOO_DEEP, Unreadable, quoted
from autograder.core.patterns import lazy_pattern

_SAME = {
    "": "left right big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr displaystyle textstyle rm bf it ! ( ) [ ]",
    " ": ", ; : quad qquad",
    "*": "cdot times ast",
    "/": "div",
    "=": "approx simeq sim cong doteq equiv",
    "=>": "Rightarrow Longrightarrow rightarrow implies iff Leftrightarrow to therefore",
    "<=": "le leq leqslant",
    ">=": "ge geq geqslant",
    "!=": "ne neq",
    "<": "lt langle",
    ">": "gt rangle",
    "|": "vert lvert rvert mid",
    "||": "| Vert lVert rVert",
    "{": "{ lbrace",
    "}": "} rbrace",
    "[": "lbrack",
    "]": "rbrack",
    "{}": "emptyset varnothing",
    "T": "top intercal",
    "...": "dots ldots cdots",
    "±": "pm mp",
    "%": "%",
    "_": "_",
    "#": "#",
    "∂": "partial",
    "∇": "nabla",
    " and ": "land wedge",
    " or ": "lor vee",
}
_SYMBOLS = {name: plain for plain, names in _SAME.items() for name in names.split()} | {" ": " "}
_SYMBOLS |= {name: name for name in GREEK.values()} | {"vartheta": "theta", "Theta": "theta"}
_STYLES = lazy_pattern(r"text(?:bf|it|rm|tt)?|math(?:rm|bf|it|sf|tt|cal)|operatorname|boldsymbol|bm|mbox|boxed|vec|hat")
_FRACTIONS = ("frac", "dfrac", "tfrac", "cfrac", "nicefrac", "sfrac")
_MATRICES = ("matrix", "bmatrix", "pmatrix", "Bmatrix", "smallmatrix", "array")
_WRAPPERS = ("equation", "equation*", "align", "align*", "aligned", "math", "displaymath")
_COMMAND = lazy_pattern(r"\\([A-Za-z]+|.?)", re.DOTALL)
_ONE_DIGIT_BASE = lazy_pattern(r"\\log_2(?=[0-9][0-9.]*(?![0-9.({]))")  # \log_28
_ROW_SPACING = lazy_pattern(r"\\\\\[[0-9.]+(?:pt|em|ex|mm)\]")
_RECURRING = lazy_pattern(r"(?<![\d.])(\d{0,20})\.(\d{0,20})\\(?:overline|bar|dot)\s*(?:\{(\d{1,20})\}|(\d))")
_MIXED = lazy_pattern(r"(?<![\w.,^])(\d{1,20})\s*\\[dt]?frac\s*(?:\{(\d{1,20})\}|(\d))\s*(?:\{(\d{1,20})\}|(\d))")


def without_latex(text: str) -> str:
    text = text.replace("$", " ")
    if "\\" not in text and "{" not in text:
        return text
    text = re.sub(r"(?<=\d)\\,(?=\d{3}(?!\d))", "", text.replace("{,}", ","))
    text = _ONE_DIGIT_BASE.sub(r"\g<0> ", _ROW_SPACING.sub(";", text))
    text = _MIXED.sub(_mixed, _RECURRING.sub(_recurring, text))
    return _Source(text).until("", 0)


def _recurring(found: re.Match[str]) -> str:
    fixed, repeated = found[1] + found[2], found[3] or found[4]
    return f"({int(fixed + repeated) - int(fixed or 0)}/{'9' * len(repeated)}{'0' * len(found[2])})"


def _mixed(found: re.Match[str]) -> str:
    top, bottom = found[2] or found[3], found[4] or found[5]
    return f"({found[1]}+{top}/{bottom})" if int(top) < int(bottom) else found[0]


class _Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def until(self, closer: str, depth: int) -> str:
        """Everything up to `closer`, which is consumed; to the end where it is empty."""
        if depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP)
        pieces: list[str] = []
        while self.at < len(self.text):
            if closer and self.text.startswith(closer, self.at):
                self.at += len(closer)
                return "".join(pieces)
            pieces.append(self.piece(depth))
        if closer:
            raise Unreadable(f"A closing {closer} is missing. Check that the brackets pair up.")
        return "".join(pieces)

    def piece(self, depth: int) -> str:
        if command := _COMMAND.match(self.text, self.at):
            self.at = command.end()
            return self.command(command[1], depth + 1)
        letter = self.text[self.at]
        self.at += 1
        if letter in "^_" and self.text.startswith("{", self.at):
            inner = self.argument(depth + 1).strip()
            if inner == "T" or (letter == "_" and inner.isalnum()):
                return letter + inner + (" " if self.text[self.at : self.at + 1].isalnum() else "")
            return f"{letter}({inner})"
        if letter == "{":
            return "{" + self.until("}", depth + 1) + "}"
        return " " if letter == "~" and "\\" in self.text else letter

    def argument(self, depth: int) -> str:
        while self.text[self.at : self.at + 1].isspace():
            self.at += 1
        if self.at >= len(self.text):
            raise Unreadable(r"A LaTeX command is missing its argument. Write it as in \frac{1}{2} or \sqrt{2}.")
        if self.text[self.at] != "{":
            return self.piece(depth)
        self.at += 1
        return self.until("}", depth)

    def command(self, name: str, depth: int) -> str:
        if depth > MAX_NESTING:
            raise Unreadable(TOO_DEEP)
        if name in _SYMBOLS:
            return _SYMBOLS[name]
        if name in _FRACTIONS:
            return f"(({self.argument(depth)})/({self.argument(depth)}))"
        if name in ("binom", "dbinom"):  # the short way to typeset a column of two
            return f"[({self.argument(depth)}); ({self.argument(depth)})]"
        if name == "sqrt":
            return self.root(depth)
        if _STYLES.fullmatch(name):
            return self.argument(depth)
        if name == "begin":
            return self.environment(depth)
        if name == "\\":
            return ";"
        if name.isalpha() and name != "end":
            return name  # \log and \max are words that the parser knows; it names any other
        raise Unreadable(f"The LaTeX {quoted(chr(92) + name)} is out of place. Write plain maths, as in sqrt(2)/2.")

    def root(self, depth: int) -> str:
        if self.text.startswith("[", self.at):
            self.at += 1
            degree = self.until("]", depth)
            return f"(({self.argument(depth)})^(1/({degree})))"
        # People who write \sqrt(5) or \sqrt12 mean what the parser makes of it, not what TeX does.
        return f"sqrt({self.argument(depth)})" if self.text[self.at :].lstrip().startswith("{") else "sqrt"

    def environment(self, depth: int) -> str:
        name = self.argument(depth)
        if name not in _MATRICES + _WRAPPERS:
            raise Unreadable(f"The LaTeX environment {quoted(name)} is not one for a vector or matrix. Use bmatrix.")
        if name == "array":
            self.argument(depth)
        body = self.until(rf"\end{{{name}}}", depth)
        if name in _WRAPPERS:
            return body.replace("&", "").replace(";", " ")
        rows = [", ".join(f"({cell})" for cell in row.split("&")) for row in body.split(";") if row.strip()]
        return f"[{'; '.join(rows)}]"
