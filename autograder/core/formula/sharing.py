"""Keep a long chain of formulas small. Written out, one that uses each result twice doubles at every link."""

from collections import Counter
from collections.abc import Callable

from autograder.core.formula.operations import CALCULATIONS
from autograder.core.formula.tree import Tree

# In calculations: of a whole formula, and of a piece that is worth a step of its own.
LONG_FORMULA, LONG_PIECE = 300, 30


def is_longer(tree: Tree, calculations: int) -> bool:
    waiting = [tree] if type(tree) is list else []
    for node in waiting:  # the list grows as it is read
        calculations -= node[0] in CALCULATIONS
        if calculations < 0:
            return True
        for branch in node:
            if type(branch) is list:
                waiting.append(branch)
    return False


def hoisted(tree: Tree, define: Callable[[Tree], Tree]) -> Tree:
    """Replace the long pieces that a long formula repeats with what `define` returns: references to hidden steps."""
    if not is_longer(tree, LONG_FORMULA):
        return tree
    # A repeated piece is one list in several places, so comparing by identity visits each piece once.
    uses: Counter[int] = Counter()
    replaced: dict[int, Tree] = {}

    def count(node: Tree) -> None:
        uses[id(node)] += 1
        if uses[id(node)] == 1 and isinstance(node, list):
            for branch in node[1:]:
                count(branch)

    def shortened(node: Tree) -> Tree:
        if isinstance(node, list) and id(node) not in replaced:
            short = [node[0], *map(shortened, node[1:])]
            if uses[id(node)] > 1 and node[0] in CALCULATIONS and is_longer(short, LONG_PIECE):
                short = define(short)
            replaced[id(node)] = short
        return replaced.get(id(node), node)

    count(tree)
    return shortened(tree)
