"""Mark one typed answer against a key, with no problem around it."""

from hypothesis import settings

from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.reader import Unreadable, read_formula
from autograder.core.formula.tree import tree_of
from autograder.core.kinds import KINDS
from autograder.core.problem.model import Step

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def part(kind, key, tolerance=None, **spec):
    """A step and its key's value. `key` is a formula's text, or the value itself where the step has options."""
    tree = tree_of(key) if "options" in spec else read_formula(key, variables=spec.get("variables", ("x1", "x2")))
    value = evaluate(tree)
    return Step("part", kind, tree, [tree_of(value)], tree, tolerance=tolerance or {}, spec=spec), value


def match(text, step, value):
    kind = KINDS[step.kind]
    return kind.compare(kind.read(text, step), value, step)


def verdict(text, step, value):
    try:
        return "right" if match(text, step, value).right else "wrong"
    except Unreadable:
        return "unreadable"
