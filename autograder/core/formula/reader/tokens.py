"""Cut normalised text into numbers, names and signs."""

import re
from functools import lru_cache
from itertools import repeat
from typing import Any

from autograder.core.formula.reader.characters import plain_characters
from autograder.core.formula.reader.functions import ALSO_NAMES, CONSTANTS, FUNCTIONS, PREFIXES, PYTHON_LOG
from autograder.core.formula.reader.limits import Unreadable, quoted
from autograder.core.formula.reader.numerals import COMMA_NUMERAL, POINT_NUMERAL, numeral_tree
from autograder.core.formula.text import listing
from autograder.core.patterns import lazy_pattern


class Token:
    """A number, name or sign. Tokens are shared between texts, so none is ever changed."""

    __slots__ = ("kind", "spaced", "text", "value")

    def __init__(self, kind: str, text: str, value: Any, spaced: bool) -> None:
        self.kind = kind  # "number", "name", "function", "end", or the sign itself
        self.text = text
        self.value = value  # a number's or name's tree; a function's usual name
        self.spaced = spaced  # there is a space before it


_SIGN = r"[-+/^()\[\]{},;|%'_@√∛]|\*\*?|[<>=]=?|!=|&&?|\.(?:[*/^]|T\b)"
_SAME_SIGN = {"**": "^", ".^": "^", ".*": "*", "./": "/", ".T": "'", "==": "=", "&&": "and", "&": "and"}
_ROOTS = {"√": "sqrt", "∛": "cbrt"}
_LOOSE_EXPONENT = r" [eE] ?[-+][0-9]|[eE] [-+][0-9]"
_END, _SPACED_END = (Token("end", "", None, spaced) for spaced in (False, True))
_MODULE = lazy_pattern(r"(?:(?:np|numpy|math|sympy|sp|torch|linalg|fractions)\.)+(?=[a-z])", re.IGNORECASE)
_WORD = lazy_pattern(r"[^\W\d_]\w*")
_ENDS_OPERAND = ("number", "name", ")", "]", "%")


@lru_cache(maxsize=256)
def _vocabulary(variables: tuple[str, ...]) -> tuple[re.Pattern[str], dict[str, str]]:
    """A pattern for every known word, longest first, and each variable by its spellings."""
    spellings = {_bare(name).lower(): name for name in variables if _bare(name).lower() not in CONSTANTS}
    spellings |= {_bare(name): name for name in variables if _bare(name)}
    spellings.pop("", None)
    words = {word: re.escape(word) for word in (*FUNCTIONS, *CONSTANTS)}
    for bare in spellings:
        stem = bare.rstrip("0123456789")
        index = bare[len(stem) :]
        words[bare] = "_?".join(map(re.escape, stem))
        words[bare] += rf"(?:_?{index}(?![0-9])|_?\({index}\)|\[{index}\])" if index else ""
    longest_first = sorted(words, key=len, reverse=True)
    return lazy_pattern("|".join(words[word] for word in longest_first), re.IGNORECASE | re.ASCII), spellings


@lru_cache(maxsize=1024)
def _bare(name: str) -> str:
    return re.sub(r"[_()\[\] ]", "", plain_characters(name))


@lru_cache(maxsize=256)
def _pieces(variables: tuple[str, ...], commas_in_numbers: bool) -> re.Pattern[str]:
    """A pattern for a sign, a number, a lone variable or a common call in arithmetic, with the spaces before it.

    Any other word depends on what is around it, so the rest of the text from there is one empty piece.
    """
    numeral = COMMA_NUMERAL if commas_in_numbers else POINT_NUMERAL
    names = [name for name in _vocabulary(variables)[1] if name[0].isalpha() and name.isalnum()]
    alone = "".join(rf"|{name}(?![\w(\[.])" for name in names if name.lower() not in ("and", "or"))
    alone += "" if variables else rf"|(?:{'|'.join(PREFIXES)})(?=\()"
    return re.compile(rf"(\s*(?:{_SIGN}|{numeral}(?:{_LOOSE_EXPONENT})?{alone}))|.+", re.DOTALL)


def tokens_of(text: str, variables: tuple[str, ...], decimal: str | None, commas_in_numbers: bool) -> list[Token]:
    pattern = _pieces(variables, commas_in_numbers)
    tokens: list[Token] = []
    at = 0
    while pieces := pattern.findall(text, at):
        tokens += map(_token, filter(None, pieces), repeat(variables), repeat(decimal))
        if pieces[-1]:
            break
        at += len("".join(pieces))
        if spaced := text[at].isspace():
            at = len(text) - len(text[at:].lstrip())
        if at == len(text):
            return [*tokens, _SPACED_END]
        if not text[at].isalpha():
            raise Unreadable(f"The character {quoted(text[at])} has no meaning here. Use digits and + - * / ^ ( ).")
        if module := _MODULE.match(text, at):
            at = module.end()
        token = _word(text, at, variables, bool(tokens) and tokens[-1].kind in _ENDS_OPERAND, spaced)
        if module and token.value == "log" and text.startswith("(", at + len("log")):
            token = Token(token.kind, token.text, PYTHON_LOG, spaced)
        tokens.append(token)
        at += len(token.text)
    tokens.append(_END)
    return tokens


@lru_cache(maxsize=4096)
def _token(piece: str, variables: tuple[str, ...], decimal: str | None) -> Token:
    text = piece.lstrip()
    spaced = text != piece
    if text in _ROOTS:
        return Token("function", text, _ROOTS[text], spaced)
    if text[0].isalpha() and not variables:
        return Token("function", text, text, spaced)
    if text[0].isalpha():
        return Token("name", text, ["var", _vocabulary(variables)[1][text]], spaced)
    if not text.lstrip(".")[:1].isdecimal():
        return Token(_SAME_SIGN.get(text, text), text, None, spaced)
    if " " in text:
        raise Unreadable("It is not clear what e means. Write 2.5e-3 without spaces, or 2.5*e - 3.")
    return Token("number", text, numeral_tree(text, decimal), spaced)


def _word(text: str, at: int, variables: tuple[str, ...], after_operand: bool, spaced: bool) -> Token:
    pattern, spellings = _vocabulary(variables)
    whole = found[0] if (found := _WORD.match(text, at)) else text[at]
    if whole.lower() in ("and", "or"):
        return Token(whole.lower(), whole, None, spaced)
    if whole in spellings and not text.startswith(("(", "["), at + len(whole)):  # a variable, as it is usually written
        return Token("name", whole, ["var", spellings[whole]], spaced)
    if found := pattern.match(text, at):
        word, following = found[0], text[found.end() : found.end() + 1]
        bare = _bare(word)
        is_call = following == "(" and word.lower() in ALSO_NAMES
        if not is_call and (name := spellings.get(bare) or spellings.get(bare.lower())):
            if not following.isdigit():
                return Token("name", word, ["var", name], spaced)
        elif function := FUNCTIONS.get(word.lower()):
            runs_on = following.isalpha() and not pattern.match(text, found.end())
            if (function in PREFIXES and not runs_on) or text[found.end() :].lstrip().startswith(("(", "[", "{")):
                return Token("function", word, function, spaced)
        elif not following.isdigit() and (not following.isalpha() or pattern.match(text, found.end())):
            return Token("name", word, ["const", word.lower()], spaced)
    if after_operand and text[at] in "xX" and _means_times(text, at, variables, spaced):
        return Token("*", text[at], None, spaced)
    start = at
    while start and text[start - 1].isalpha():
        start -= 1
    known = f"The variables here are {listing(list(variables))}." if variables else "Give the answer alone, in numbers."
    raise Unreadable(f"{quoted(text[start:at] + whole)} is not a word or symbol that can be read here. {known}")


def _means_times(text: str, at: int, variables: tuple[str, ...], spaced: bool) -> bool:
    """Whether a letter x is the sign in "1.25 x 10^3"."""
    if not re.match(r"\s*[0-9.(\[√]|\s+[a-z]|\s+-[0-9.]", text[at + 1 :]):
        return False
    return not variables or (spaced and text[at + 1].isspace() and not re.match(r"\s+[0-9](?![0-9.])", text[at + 1 :]))
