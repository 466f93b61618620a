"""An expression in the part's variables, right in any equivalent form."""

from collections.abc import Sequence

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.plain import plain
from autograder.core.formula.polynomial import expand, polynomial_tree
from autograder.core.formula.reader.readings import normalised, readings
from autograder.core.formula.reader.working import members
from autograder.core.formula.text import listing
from autograder.core.formula.tree import Symbolic, Tree, has_leaf, symbolic, tree_of
from autograder.core.formula.values import Undefined, Value
from autograder.core.kinds.algebraic.shared import (
    agree,
    agree_on_domain,
    first_reading,
    match_coefficients,
    sample_points,
    variables_of,
)
from autograder.core.kinds.algebraic.shorthand import without_constant, written_out
from autograder.core.kinds.base import RIGHT, WRONG, Box, Kind, Match, NoField, Reading, Syntax
from autograder.core.kinds.numeric.shared import has_decimals, has_floats, is_number, notation_of
from autograder.core.problem.model import Step


class ExpressionKind(Kind):
    by_value = True
    syntax = Syntax.EQUATION
    quiz = NoField("a quiz cannot compare expressions")

    def hint(self, step: Step) -> str:
        return f"an expression in {listing(list(variables_of(step)))}"

    def parse(self, text: str, step: Step) -> Reading:
        variables = variables_of(step)
        text = without_constant(normalised(text)) if step.spec.get("up_to_constant") else normalised(text)
        if shorthands := step.spec.get("shorthands"):
            text = written_out(text, shorthands, variables)
        trees = readings(members(text, variables)[-1], notation_of(step, variables))
        return first_reading(trees, lambda tree: _expression(tree, variables), f"This part needs {self.hint(step)}.")

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        typed, key, variables = tree_of(reading.value), tree_of(target), variables_of(step)
        if "domain" in step.spec:
            return RIGHT if agree_on_domain(typed, key, step) or _has_same_terms(typed, key, step) else WRONG
        try:
            return match_coefficients(expand(typed, variables), expand(key, variables), step)
        except Undefined:
            return RIGHT if agree(typed, key, variables, step.tolerance) else WRONG

    def write(self, value: Value, step: Step) -> str:
        try:
            tree = polynomial_tree(expand(tree_of(value), variables_of(step)), variables_of(step))
        except Undefined:
            tree = tree_of(value)
        if has_floats([tree]) and step.exact is not None and step.key and evaluate(step.key[0]) == value:
            return plain(step.exact)
        return plain(tree)

    def slip(self, value: Value, step: Step) -> Value:
        return symbolic("mul", 3, value) if step.spec.get("up_to_constant") else symbolic("add", value, 1)

    def fault(self, step: Step, keys: Sequence[Value]) -> str:
        if "domain" in step.spec and len(step.spec["domain"]) != len(variables_of(step)):
            return "needs a range in its domain for each of its variables"
        return "needs a domain, to be judged up to a constant" * (
            "domain" not in step.spec and bool(step.spec.get("up_to_constant"))
        )

    def box(self, step: Step) -> Box:
        return Box("wide", below=True)


def _has_same_terms(typed: Tree, key: Tree, step: Step) -> bool:
    """Whether two polynomials differ only by the rounding of coefficients, which can move their values a long way."""
    try:
        polynomials = [expand(tree, variables_of(step)) for tree in (typed, key)]
    except Undefined:
        return False
    if step.spec.get("up_to_constant"):
        polynomials = [{powers: size for powers, size in each.items() if any(powers)} for each in polynomials]
    return all(polynomials) and match_coefficients(polynomials[0], polynomials[1], step).right


def _expression(tree: Tree, variables: tuple[str, ...]) -> Reading | None:
    """Read the tree, unless it is a list. Raises `Undefined` where it has no value at all."""
    reason = None
    for point in sample_points(variables):
        try:
            value = evaluate(tree, variables=point)
        except Undefined as error:
            reason = reason or error
            continue
        read = Symbolic(tree) if has_leaf(tree, "var") else value
        return Reading(read, plain(tree), not has_decimals(tree)) if is_number(value) else None
    raise reason or Undefined("it has no value")
