"""Parse text whose commas and spaces may be separators or parts of numbers.

"[1,5]" has two entries, and "1,5" is one and a half. The shape that was asked for settles which, never the value.
"""

from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from autograder.core.formula.reader.characters import plain_characters
from autograder.core.formula.reader.latex import without_latex
from autograder.core.formula.reader.limits import MAX_CHAIN, Unreadable, check_chain, check_length
from autograder.core.formula.reader.parser import Parser
from autograder.core.formula.reader.tokens import tokens_of
from autograder.core.formula.tree import Tree
from autograder.core.patterns import lazy_pattern

COMMA_BETWEEN_DIGITS = lazy_pattern(r"[0-9],[0-9]")
_TOO_FEW_FOR_A_CHAIN = MAX_CHAIN // 5  # tokens; none stands for more than four operations
_TRANSPOSE = lazy_pattern(r"(?<=[\])>}])(?: ?\^ ?(?:[Tt]\b|\([Tt]\))|T\b)")
_DTYPE = lazy_pattern(r",\s*dtype\s*=\s*[\w.']+")
_QUOTED_NUMBER = lazy_pattern(r"""(?<=\()(['"])([-+0-9./eE]+)\1(?=\))""")


class Notation(NamedTuple):
    """What a problem has settled about how its answers are written."""

    variables: tuple[str, ...] = ()
    log_base: str | None = None
    decimal: str | None = None
    linear: bool = False
    parser: type[Parser] = Parser


def normalised(text: str) -> str:
    """The same text in calculator notation, on one line."""
    check_length(text)
    text = plain_characters(text)
    check_length(text)  # one character can fold to many
    text = " ".join(without_latex(text).split())
    if "(" in text or "^" in text or "T" in text:
        if "t" in text or "T" in text:
            text = _DTYPE.sub("", _TRANSPOSE.sub("'", text))
        if "'" in text or '"' in text:
            text = _QUOTED_NUMBER.sub(itemgetter(2), text)
    return text


def comma_roles(text: str, notation: Notation) -> tuple[bool, ...]:
    """Whether commas between digits belong to numbers: the possibilities, likeliest first."""
    if "," not in text or not COMMA_BETWEEN_DIGITS.search(text):
        return (False,)
    return (True, False) if notation.decimal == "comma" else (False, True)


def readings(
    text: str, notation: Notation, lists: tuple[bool, ...] = (False,), commas: tuple[bool, ...] = ()
) -> Iterator[Tree | Unreadable]:
    """Each way to parse normalised text, likeliest first, or why it fails. `lists` is as for `Parser`."""
    for commas_in_numbers in commas or comma_roles(text, notation):
        for as_lists in lists:
            try:
                tokens = tokens_of(text, notation.variables, notation.decimal, commas_in_numbers)
                tree = notation.parser(tokens, notation.log_base, as_lists, notation.linear).whole_formula()
                if len(tokens) > _TOO_FEW_FOR_A_CHAIN:
                    check_chain(tree)
            except Unreadable as refusal:
                yield refusal
            else:
                yield tree
