"""Checks that a formula means what its author intended, made once at issue."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from autograder.core.formula.tree import Tree


def check_choices(formula: Tree, options: Mapping[str, Sequence[str]]) -> None:
    """Raise `Undefined` where a formula branches on a word that a choice does not offer. `options` is by step id."""
