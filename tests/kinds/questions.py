"""A `custom` problem of a few parts, and the mark for an answer to its first."""

from dataclasses import replace

from autograder.bank.source import source_of
from autograder.core.marking.marker import mark_problem


def custom(*parts, statement="Answer.", rules=2, **data):
    table = {"family": "custom", "data": {"statement": statement, "parts": list(parts), **data}}
    source = source_of(table, "problem")
    return replace(source, recipe=replace(source.recipe, rules=rules)).issue(0)


def marked(problem, typed):
    return mark_problem(problem, {problem.parts[0].id: typed}).parts[0]
