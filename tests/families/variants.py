"""The problems that the contract is checked on: every bank entry, and each oracle's further `SETTINGS`."""

from functools import cache
from importlib import import_module

from autograder.bank import list_bank
from autograder.bank.catalogue import family_names
from autograder.bank.source import bank_sources, source_of
from tests.issued import bank_variant


def oracle_of(family):
    """A module with `expected(data, conventions)`, which gives a value, or a test of one, for each part id."""
    return import_module(f"tests.families.oracles.{family.replace('-', '_')}")


def problem(family, seed=0, **table):
    return source_of({"family": family, **table}, family).issue(seed)


def _tables():
    for family in family_names():
        for number, table in enumerate(oracle_of(family).SETTINGS):
            yield f"{family}#{number}", {"family": family, **table}


TABLES = dict(_tables())
NAMES = [*(entry.name for entry in list_bank()), *TABLES]


@cache
def source(name):
    return source_of(TABLES[name], name) if name in TABLES else bank_sources()[name]


@cache
def variant(name, seed):
    """Each variant is issued once, for all the tests in a process."""
    if seed and not source(name).random:
        return variant(name, 0)
    return source(name).issue(seed) if name in TABLES else bank_variant(name, seed)


def variants(name, count):
    return [variant(name, seed) for seed in range(count if source(name).random else 1)]
