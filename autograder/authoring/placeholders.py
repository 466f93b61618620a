"""Put variables' values where a text has `{{name}}`, and their symbols where it has `{{name.symbol}}`."""

import re

from autograder.authoring.scope import Scope
from autograder.core.errors import AuthorError
from autograder.core.formula.plain import plain
from autograder.core.formula.tex import Printer
from autograder.core.formula.text import INLINE_MATHS, literal, tex_text
from autograder.core.formula.tree import names_in

PLACEHOLDER = re.compile(r"\{\{([^{}]*)\}\}")
_MATHS = re.compile(rf"\\.|\$\$(?:\\.|[^\\$])+\$\$|{INLINE_MATHS}", re.DOTALL)
_AFTER_OPERATOR = re.compile(r"(?:[-+*/]|\\cdot|\\times)\s*$")
_AFTER_FACTOR = re.compile(r"(?:(?<![\\A-Za-z])[A-Za-z0-9]+|[)\]]|(?<!frac)(?<!binom)\{\{ *\w+ *\}\}|\}\{\w+\})\s*$")
_IN_WORDS = re.compile(r"\\(?:text[a-z]*|mbox)\s*\{(?:[^{}]|\{\{[^{}]*\}\})*$")


def _symbol_named(found: re.Match[str], scope: Scope) -> str | None:
    """The variable whose symbol a placeholder asks for."""
    name, _, wanted = found[1].strip().partition(".")
    return name if wanted == "symbol" and name in scope.symbols else None


def _name(found: re.Match[str], scope: Scope, place: str) -> str:
    name = found[1].strip()
    if name not in scope.words and name not in scope.variables:
        names = ", ".join([*scope.variables, *scope.words]) or "none"
        raise AuthorError(
            f"{place}: {found[0]} is not a variable (they are: {names}). If the braces are TeX's, write {{ {{."
        )
    if name in scope.variables and names_in(scope.variables[name].tree, "ref"):
        raise AuthorError(f"{place}: {name} is too long to print exactly. Give the variable `decimals` to round it.")
    return name


def filled(markdown: str, scope: Scope, place: str) -> str:
    maths = [found.span() for found in _MATHS.finditer(markdown) if found[0][0] == "$"]

    def value(found: re.Match[str]) -> str:
        start = next((start for start, end in maths if start < found.start() < end), None)
        before = "" if start is None else markdown[start : found.start()]
        in_maths = start is not None and not _IN_WORDS.search(before)
        if name := _symbol_named(found, scope):
            return f"{{{scope.symbols[name]}}}" if in_maths else f"${scope.symbols[name]}$" if start is None else name
        name = _name(found, scope, place)
        if name in scope.words:
            if start is None:
                return literal(scope.words[name])
            return tex_text(scope.words[name]) if in_maths else tex_text(scope.words[name])[len(r"\text{") : -1]
        tree = scope.variables[name].tree
        if start is not None and not in_maths:
            return plain(tree)
        tex = Printer(in_full=True).tex(tree)
        if in_maths:
            return _in_place(tex, before, markdown[found.end() :])
        return tex if re.fullmatch(r"[0-9.]+", tex) else f"${tex}$"

    return PLACEHOLDER.sub(value, markdown)


def _in_place(tex: str, before: str, after: str) -> str:
    """Add the brackets that keep its meaning: `2{{a}}` must not read 23, nor `{{a}}^2` read -3^2."""
    simple = re.fullmatch(r"[0-9.]+|(?:\\Bigl)?\[.*\]|\\begin\{bmatrix\}.*", tex)
    whole = simple or re.fullmatch(r"\\frac\{\d+\}\{\d+\}", tex)
    is_sum = not whole and re.search(" [-+] ", tex)
    needs_brackets = (
        (_AFTER_FACTOR.search(before) and tex[0] != "[")
        or (not simple and after.lstrip().startswith("^"))
        or (not whole and _AFTER_OPERATOR.search(before))
        or (is_sum and not re.match(r"\s*[-+=$,)}]", after))
    )
    return rf"{{\left({tex}\right)}}" if needs_brackets else f"{{{tex}}}"


def filled_plainly(text: str, scope: Scope, place: str) -> str:
    """Fill in text that is not Markdown: an option, or feedback."""

    def value(found: re.Match[str]) -> str:
        if name := _symbol_named(found, scope):
            return name
        name = _name(found, scope, place)
        return scope.words[name] if name in scope.words else plain(scope.variables[name].tree)

    return PLACEHOLDER.sub(value, text)
