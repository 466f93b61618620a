"""What keeps the whole suite quick."""

import gc

import pytest

from autograder.bank.finding import bank_files
from autograder.release.workers import collect_garbage_rarely

collect_garbage_rarely()


@pytest.hookimpl(tryfirst=True)  # some versions of xdist read the groups in this same hook
def pytest_collection_modifyitems(items):
    """Keep tests in one process where they share work: an entry's variants, or else their file's fixtures."""
    entries = bank_files()
    for item in items:
        name = str(item.callspec.params.get("name")) if hasattr(item, "callspec") else ""
        is_problem = name in entries or "#" in name  # `families/variants.py` adds `family#number`
        shares_variants = is_problem and {"variant", "variants"} & vars(item.module).keys()
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(name if shares_variants else item.module.__name__))


def pytest_collection_finish():
    """Spare the collector from rescanning the libraries and the tests themselves."""
    gc.freeze()
