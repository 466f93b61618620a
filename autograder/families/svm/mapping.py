"""A feature map that an instructor writes as formulas."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from pydantic import Field

from autograder.core.formula.build import given, named, substitute, vector, when
from autograder.core.formula.reader import Unreadable, read_condition, read_formula
from autograder.core.formula.tex import formula_tex
from autograder.core.formula.tree import Expr, Tree
from autograder.families.points import feature_names
from autograder.solver.family import Fields, Word


class FeatureMap(Fields):
    map: list[Word] = Field(min_length=1, max_length=20)
    when: str | None = None

    def trees(self, features: int) -> tuple[list[Tree], Tree | None]:
        names = feature_names(features)
        if self.when is not None and len(self.map) != features:
            raise ValueError("feature_map: where `when` is false a point stays as it is, so map must keep its length")
        try:
            entries = [read_formula(entry, variables=names) for entry in self.map]
            return entries, None if self.when is None else read_condition(self.when, variables=names)
        except Unreadable as reason:
            raise ValueError(f"feature_map: {reason} Its variables are {', '.join(names)}") from None

    def apply(self, point: Sequence[Fraction], always: bool = False) -> Expr:
        entries, condition = self.trees(len(point))
        values = dict(zip(feature_names(len(point)), map(given, point), strict=True))
        mapped = named(formula_tex(vector(map(Expr, entries))), vector(substitute(entry, values) for entry in entries))
        return mapped if condition is None or always else when(substitute(condition, values), mapped, given(point))

    def definition(self, features: int) -> str:
        """As Markdown."""
        entries, condition = self.trees(features)
        mapped = rf"$\Phi(\mathbf{{x}}) = {formula_tex(vector(map(Expr, entries)))}$"
        if condition is None:
            return mapped
        return rf"{mapped} where ${formula_tex(Expr(condition))}$, and $\Phi(\mathbf{{x}}) = \mathbf{{x}}$ elsewhere"
