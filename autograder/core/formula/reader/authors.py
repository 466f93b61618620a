"""Read an instructor's formula. It has all that a student may type, with arrays, indices and conditions as well.

What a sign means can depend on its operands: `w x` is a dot product of vectors. So parsing leaves such signs open,
and `settled` decides them once the operands' values are known.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from autograder.core.formula.operations import OPERATIONS
from autograder.core.formula.reader.formulas import read_condition, read_formula
from autograder.core.formula.reader.functions import is_vector
from autograder.core.formula.reader.limits import Unreadable
from autograder.core.formula.reader.parser import Parser, transposed
from autograder.core.formula.reader.readings import normalised
from autograder.core.formula.reader.tokens import Token, tokens_of
from autograder.core.formula.tree import LEAVES, Tree
from autograder.core.formula.values import Mismatch

AUTHORS_FUNCTIONS = [name for name, operation in OPERATIONS.items() if operation.typed_by == "authors"]
_QUOTED = re.compile(r""""([^"]*)"|(?<==) *'([^']*)'""")
_DOT = re.compile(r"(?<![0-9])[·⋅∙•]|[·⋅∙•](?![0-9])|\\cdot\b")


class _AuthorsParser(Parser):
    functions: tuple[str, ...] = ()  # among the names; a variable keeps its name though a function has it too
    indexes = True

    def whole_formula(self) -> Tree:
        depth = 0
        for at, token in enumerate(self.tokens):
            depth += (token.kind in ("(", "[")) - (token.kind in (")", "]"))
            if token.kind == "=" and depth:  # a comparison, and not the sign of an equation
                self.tokens[at] = Token("==", token.text, None, token.spaced)
        return super().whole_formula()

    def enclosed(self, closer: str, spaces_separate: bool) -> list[list[Tree]]:
        before_angle = (first for first, second in pairwise(self.tokens) if second.kind == "<")
        has_angle_brackets = closer == ">" or any(
            each.kind not in ("number", "name", ")", "]", "|") for each in before_angle
        )
        outside, self.conditions = self.conditions, self.conditions or not has_angle_brackets
        rows = super().enclosed(closer, spaces_separate)
        self.conditions = outside
        return rows

    def atom(self) -> Tree:
        tree = super().atom()
        if self.ahead(-1).kind == "name" and (name := tree[1]) in self.functions and self.accept("("):
            tree = [name, *self.enclosed(")", False)[0]]
            if len(tree) - 1 != (count := OPERATIONS[name].arguments):
                raise Unreadable(f"Write {name} as {name}({', '.join('abc'[:count])}).")
        while self.indexes and self.ahead(-1).kind != "number" and not self.next.spaced and self.accept("["):
            tree = ["index", tree, *(index for row in self.enclosed("]", False) for index in row)]
        return tree

    def bars(self) -> Tree:
        name, inner = super().bars()
        return ["bars" if name == "abs" else name, inner]

    def multiplied(self, sign: str, left: Tree, right: Tree, again: bool) -> Tree:
        return ["times", sign, left, right]

    def raised(self, sign: Token, base: Tree, exponent: Tree) -> Tree:
        return ["pow" if sign.text == ".^" else "power", base, exponent]

    def transposed(self, tree: Tree) -> Tree:
        return ["prime", tree]


@lru_cache(maxsize=1024)
def parsed(
    text: str, names: tuple[str, ...], log_base: str | None, condition: bool, indexes: bool = True
) -> tuple[Tree, dict[str, str]]:
    """Return the unsettled tree, and the quoted word that each of some made-up variables stands for."""
    words: dict[str, str] = {}

    def stand_in(found: re.Match[str]) -> str:
        words[name := f"quoted{len(words) + 1}"] = found[1] if found[2] is None else found[2]
        return f" {name} "

    if re.search("[=!]=?", text):
        text = _QUOTED.sub(stand_in, text)
    text = normalised(re.sub(r"⊙|\\odot\b", " .* ", _DOT.sub("@", text)))
    if "T" not in names:
        text = re.sub(r" ?\^ ?(?:T\b|\(T\))", "'", text)
    called = tuple(name for name in AUTHORS_FUNCTIONS if name not in names and re.search(rf"{name} ?\(", text))
    names += (*called, *words)
    # A student's `ab` is a times b. In a key it is more likely a misspelt name, and would be wrong without a word.
    for first, second in pairwise(tokens_of(text, names, None, False)):
        if first.kind == second.kind == "name" and not second.spaced:
            raise Unreadable(
                f"Nothing is named {first.text + second.text!r}. For a product, write {first.text}*{second.text}."
            )
    parser = type("Parser", (_AuthorsParser,), {"functions": called, "indexes": indexes})
    read = read_condition if condition else read_formula
    return read(text, variables=names, log_base=log_base, parser=parser), words


class NotAnIndex(Mismatch):
    """Square brackets follow a number, as in sqrt(2)[1, 1]. The text may be a product."""


def settled(tree: Tree, rank: Callable[[Tree], int | None]) -> Tree:
    """Decide each open sign. `rank` gives 0 for a number, 1 for a vector, 2 for a matrix and None for no value."""
    if not isinstance(tree, list) or tree[0] in LEAVES:
        return tree
    match [settled(each, rank) for each in tree]:
        case ["times", sign, left, right]:
            ranks = rank(left), rank(right)
            if sign == "*" and ranks == (2, 2) and not (is_vector(left) and is_vector(right)):
                raise Mismatch("* between matrices is not clear: write dot(A, B), or A .* B for entry by entry")
            is_dot = sign in ("@", "") or (sign == "*" and is_vector(left) and is_vector(right))
            return ["dot" if is_dot and 0 not in ranks and any(ranks) else "mul", left, right]
        case ["power", base, exponent]:
            if rank(base) == 2:
                raise Mismatch("a matrix's power is not clear: write dot(A, A), or A.^2 for entry by entry")
            return ["pow", base, exponent]
        case ["prime", array]:
            is_written_out = is_vector(array) and (rank(array) != 2 or all(map(is_vector, array[1:])))
            return transposed(array) if is_written_out else ["transpose", array]
        case ["bars", inner]:
            return ["norm" if rank(inner) else "abs", inner]
        case ["index", array, *indices]:
            if rank(array) == 0:
                raise NotAnIndex("an index needs a vector or a matrix, not a number")
            return ["entry", array, 1, *indices]
        case node:
            return node
