"""The kinds of answer. Each is one file, and one line here; code outside asks the kind, and never names it."""

from collections.abc import Iterator, Mapping
from importlib import import_module

from autograder.core.formula.tree import Symbolic
from autograder.core.formula.values import Value
from autograder.core.kinds.base import Kind
from autograder.core.problem.model import Step

BY_HAND = "manual"
_CLASSES = {
    "number": "numeric.number.NumberKind",
    "count": "numeric.count.CountKind",
    "vector": "numeric.vector.VectorKind",
    "matrix": "numeric.matrix.MatrixKind",
    "direction": "numeric.direction.DirectionKind",
    "points": "numeric.points.PointsKind",
    "shape": "numeric.shape.ShapeKind",
    "multipliers": "numeric.multipliers.MultipliersKind",
    "line": "algebraic.line.LineKind",
    "expression": "algebraic.expression.ExpressionKind",
    "feature-map": "algebraic.feature_map.FeatureMapKind",
    "factorisation": "algebraic.factorisation.FactorisationKind",
    "choice": "picked.choice.ChoiceKind",
    "numeric-choice": "picked.numeric_choice.NumericChoiceKind",
    "set": "picked.sets.SetKind",
    "set-of-sets": "grouped.set_of_sets.SetOfSetsKind",
    "partition": "grouped.partition.PartitionKind",
    "support": "picked.support.SupportKind",
    "selection": "picked.selection.SelectionKind",
    "matching": "picked.matching.MatchingKind",
    "order": "picked.order.OrderKind",
    "sequence": "picked.sequence.SequenceKind",
    "tree": "tree.TreeKind",
    "drawn-lines": "drawn.lines.LinesKind",
    "placed-points": "drawn.placed.PlacedKind",
    "circled-points": "drawn.circled.CircledKind",
    "drawn-steps": "drawn.steps.StepsKind",
    "drawn-regions": "drawn.regions.RegionsKind",
    BY_HAND: "manual.ManualKind",
}


class _Kinds(dict[str, Kind]):
    """The kinds by name. Each is imported when it is first looked up, since a sheet has only a few of them."""

    def __missing__(self, name: str) -> Kind:
        module, _, kind = _CLASSES[name].rpartition(".")
        return self.setdefault(name, getattr(import_module(f"{__name__}.{module}"), kind)())

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*_CLASSES, *super().__iter__()]))

    def __len__(self) -> int:
        return len(set(iter(self)))

    # Those of `dict` would see only the kinds that are loaded.
    __contains__, get = Mapping.__contains__, Mapping.get  # type: ignore[assignment]
    keys, values, items = Mapping.keys, Mapping.values, Mapping.items  # type: ignore[assignment]


KINDS: Mapping[str, Kind] = _Kinds()


def kind_of(step: Step) -> Kind:
    """A step's kind. One that only a newer version knows is left to a person."""
    try:
        return KINDS[step.kind]
    except KeyError:
        return KINDS[BY_HAND]


def default_kind(value: Value) -> str:
    """The name of the kind that a step with this value has, unless its family gives another."""
    if isinstance(value, tuple):
        return "matrix" if value and isinstance(value[0], tuple) else "vector"
    if isinstance(value, Symbolic):
        return "line" if value.tree[0] == "equation" else "expression"
    if isinstance(value, frozenset) and any(isinstance(member, frozenset) for member in value):
        return "set-of-sets"
    return "set" if isinstance(value, frozenset) else "choice" if isinstance(value, str) else "number"
