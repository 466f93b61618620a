"""Cut normalised text into numbers, names and signs."""

import re
from functools import cache, lru_cache
from typing import Any, NamedTuple

from autograder.core.formula.reader.characters import plain_characters
from autograder.core.formula.reader.functions import ALSO_NAMES, CONSTANTS, FUNCTIONS, PREFIXES, PYTHON_LOG
from autograder.core.formula.reader.limits import Unreadable, quoted
from autograder.core.formula.reader.numerals import COMMA_NUMERAL, POINT_NUMERAL, numeral_value
from autograder.core.formula.text import listing
from autograder.core.formula.tree import tree_of


class Token(NamedTuple):
    kind: str  # "number", "name", "function", "end", or the sign itself
    text: str
    value: Any  # a number's or name's tree; a function's usual name
    spaced: bool  # there is a space before it


_SIGN = re.compile(r"\*\*|\.[*/^]|\.T\b|<=|>=|==|!=|&&|[-+*/^()\[\]{}<>=,;|%'_&@]")
_SAME_SIGN = {"**": "^", ".^": "^", ".*": "*", "./": "/", ".T": "'", "==": "=", "&&": "and", "&": "and"}
# The signs that never begin a longer one, by their text and whether a space comes before them.
_LONE_SIGNS = {(sign, spaced): Token(sign, sign, None, spaced) for sign in "-+/^()[]{},;|" for spaced in (False, True)}
_ROOTS = {"√": "sqrt", "∛": "cbrt"}
_MODULE = re.compile(r"(?:(?:np|numpy|math|sympy|sp|torch|linalg|fractions)\.)+(?=[a-z])", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]\w*")
_LOOSE_EXPONENT = re.compile(r" [eE] ?[-+][0-9]|[eE] [-+][0-9]")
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
    return re.compile("|".join(words[word] for word in longest_first), re.IGNORECASE | re.ASCII), spellings


@lru_cache(maxsize=1024)
def _bare(name: str) -> str:
    return re.sub(r"[_()\[\] ]", "", plain_characters(name))


def tokens_of(text: str, variables: tuple[str, ...], decimal: str | None, commas_in_numbers: bool) -> list[Token]:
    numeral = COMMA_NUMERAL if commas_in_numbers else POINT_NUMERAL
    tokens: list[Token] = []
    at, spaced = 0, False
    while at < len(text):
        letter = text[at]
        if token := _LONE_SIGNS.get((letter, spaced)):
            tokens.append(token)
            at, spaced = at + 1, False
            continue
        if letter.isspace():
            at, spaced = at + 1, True
            continue
        if found := numeral.match(text, at):
            if _LOOSE_EXPONENT.match(text, found.end()):
                raise Unreadable("It is not clear what e means. Write 2.5e-3 without spaces, or 2.5*e - 3.")
            token = _number(found[0], found[1], found[2], decimal, spaced)
        elif found := _SIGN.match(text, at):
            token = _sign(found[0], spaced)
        elif letter in _ROOTS:
            token = Token("function", letter, _ROOTS[letter], spaced)
        elif letter.isalpha():
            if module := _MODULE.match(text, at):
                at = module.end()
            token = _word(text, at, variables, bool(tokens) and tokens[-1].kind in _ENDS_OPERAND, spaced)
            if module and token.value == "log" and text.startswith("(", at + len("log")):
                token = token._replace(value=PYTHON_LOG)
        else:
            raise Unreadable(f"The character {quoted(letter)} has no meaning here. Use digits and + - * / ^ ( ).")
        tokens.append(token)
        at, spaced = at + len(token.text), False
    return [*tokens, Token("end", "", None, spaced)]


@lru_cache(maxsize=4096)
def _number(text: str, digits: str, exponent: str | None, decimal: str | None, spaced: bool) -> Token:
    return Token("number", text, tree_of(numeral_value(digits, exponent, decimal)), spaced)


@cache
def _sign(text: str, spaced: bool) -> Token:
    return Token(_SAME_SIGN.get(text, text), text, None, spaced)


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
