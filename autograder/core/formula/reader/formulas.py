"""Read a formula or a condition that has no words around it, as an instructor writes one."""

from collections.abc import Collection

from autograder.core.formula.reader.limits import Unreadable, check_chain
from autograder.core.formula.reader.parser import Parser
from autograder.core.formula.reader.readings import Notation, normalised, readings
from autograder.core.formula.reader.tokens import tokens_of
from autograder.core.formula.tree import Tree
from autograder.core.patterns import lazy_pattern

_ONE_NUMBER_WITH_COMMAS = lazy_pattern(r"[-+]?[0-9.]+,[0-9.]+|[-+]?[1-9][0-9]{0,2}(?:,[0-9]{3})+(?:\.[0-9]*)?")
_COMPARISONS = ("lt", "le", "gt", "ge", "eq", "ne")
_SPACED_LIST = lazy_pattern(r"\[[^\[\]]*[0-9] [-+]?[0-9.][^\[\]]*\]")


def read_formula(
    text: str,
    *,
    variables: Collection[str] = (),
    log_base: str | None = None,
    decimal: str | None = None,
    parser: type[Parser] = Parser,
) -> Tree:
    """Read a number, vector, matrix, set, expression or equation. Raises `Unreadable`; does not evaluate.

    A bare `log` has the base `log_base` ("2", "e" or "10"), and `decimal` ("point" or "comma") settles 1,414.
    """
    text = normalised(text)
    is_list = (text[:1] in "[{<" and text.rstrip("'")[-1:] in "]}>") or bool(_SPACED_LIST.search(text))
    notation = Notation(tuple(variables), log_base, decimal, parser=parser)
    found = list(readings(text, notation, (True, False) if is_list else (False,)))
    if _ONE_NUMBER_WITH_COMMAS.fullmatch(text):
        found = [found[0 if decimal == "comma" else -1]]
    for tree in found:
        if not isinstance(tree, Unreadable):
            return tree
    raise found[0]


def read_condition(
    text: str, *, variables: Collection[str] = (), log_base: str | None = None, parser: type[Parser] = Parser
) -> Tree:
    """Read comparisons, joined by "and" and "or". The tree's value is 1 where they hold and 0 elsewhere."""
    tree = parser(tokens_of(normalised(text), tuple(variables), None, False), log_base).whole_condition()
    check_chain(tree)
    if not _is_condition(tree):
        raise Unreadable("It does not compare anything. Write a condition such as x1 + x2 > 4.")
    return tree


def _is_condition(tree: Tree) -> bool:
    if not isinstance(tree, list):
        return False
    return all(map(_is_condition, tree[1:])) if tree[0] in ("and", "or") else tree[0] in _COMPARISONS
