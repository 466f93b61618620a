"""The bank's variants, each issued once for all the tests in a process."""

from functools import cache

import pytest

from autograder.bank.source import Source, bank_sources

_issue = Source.issue


@cache
def bank_variant(name, seed):
    return _issue(bank_sources()[name], seed)


@pytest.fixture
def issued_once(monkeypatch):
    """The product gets the bank's variants from the same store. It is for tests of what is done with a variant."""

    def issue(source, seed=0):
        return bank_variant(source.place, seed) if source == bank_sources().get(source.place) else _issue(source, seed)

    monkeypatch.setattr(Source, "issue", issue)
