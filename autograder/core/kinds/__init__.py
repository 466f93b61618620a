"""The kinds of answer. Each is one file, and one line in `KINDS`; code outside asks the kind, and never names it."""

from autograder.core.formula.tree import Symbolic
from autograder.core.formula.values import Value
from autograder.core.kinds import manual, tree
from autograder.core.kinds.algebraic import expression, factorisation, feature_map, line
from autograder.core.kinds.base import Kind
from autograder.core.kinds.drawn import circled, lines, placed, regions, steps
from autograder.core.kinds.grouped import partition, set_of_sets
from autograder.core.kinds.numeric import count, direction, matrix, multipliers, number, points, shape, vector
from autograder.core.kinds.picked import choice, matching, numeric_choice, order, selection, sequence, sets, support
from autograder.core.problem.model import Step

BY_HAND = "manual"
KINDS: dict[str, Kind] = {
    "number": number.NumberKind(),
    "count": count.CountKind(),
    "vector": vector.VectorKind(),
    "matrix": matrix.MatrixKind(),
    "direction": direction.DirectionKind(),
    "points": points.PointsKind(),
    "shape": shape.ShapeKind(),
    "multipliers": multipliers.MultipliersKind(),
    "line": line.LineKind(),
    "expression": expression.ExpressionKind(),
    "feature-map": feature_map.FeatureMapKind(),
    "factorisation": factorisation.FactorisationKind(),
    "choice": choice.ChoiceKind(),
    numeric_choice.NAME: numeric_choice.NumericChoiceKind(),
    "set": sets.SetKind(),
    "set-of-sets": set_of_sets.SetOfSetsKind(),
    "partition": partition.PartitionKind(),
    "support": support.SupportKind(),
    "selection": selection.SelectionKind(),
    "matching": matching.MatchingKind(),
    "order": order.OrderKind(),
    "sequence": sequence.SequenceKind(),
    "tree": tree.TreeKind(),
    "drawn-lines": lines.LinesKind(),
    "placed-points": placed.PlacedKind(),
    "circled-points": circled.CircledKind(),
    "drawn-steps": steps.StepsKind(),
    "drawn-regions": regions.RegionsKind(),
    BY_HAND: manual.ManualKind(),
}


def kind_of(step: Step) -> Kind:
    """A step's kind. One that only a newer version knows is left to a person."""
    return KINDS.get(step.kind) or KINDS[BY_HAND]


def default_kind(value: Value) -> str:
    """The name of the kind that a step with this value has, unless its family gives another."""
    if isinstance(value, tuple):
        return "matrix" if value and isinstance(value[0], tuple) else "vector"
    if isinstance(value, Symbolic):
        return "line" if value.tree[0] == "equation" else "expression"
    if isinstance(value, frozenset) and any(isinstance(member, frozenset) for member in value):
        return "set-of-sets"
    return "set" if isinstance(value, frozenset) else "choice" if isinstance(value, str) else "number"
