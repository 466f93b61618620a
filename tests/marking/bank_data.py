"""A bank entry's data as a problem that asks every part."""

from autograder.bank import load_problem
from autograder.bank.source import source_of


def issued(name, **settings):
    fixed = load_problem(name).issue()
    table = {"family": fixed.family, "conventions": fixed.conventions, "data": fixed.data, "ask": ["*"]}
    return source_of(table | settings, name).issue()
