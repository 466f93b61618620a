"""Look for a kind of leaf in a tree."""

from autograder.core.formula.tree import LEAVES, Tree


def has_leaf(tree: Tree, leaf: str) -> bool:
    """Whether a tree has a fraction (`leaf` is "num"), a variable ("var") or an earlier step ("ref") in it."""
    if type(tree) is not list:
        return False
    if tree[0] in LEAVES:
        return bool(tree[0] == leaf)
    for branch in tree[:0:-1]:  # noqa: SIM110 - from the right, where a long sum is shallow; `any` is twice as slow
        if type(branch) is list and has_leaf(branch, leaf):
            return True
    return False
