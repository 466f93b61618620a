"""What keeps the whole suite quick."""

import gc

import pytest

from autograder.bank.finding import bank_files
from autograder.release.workers import collect_garbage_rarely

collect_garbage_rarely()


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(items):
    """Run the tests of one bank entry in one process, so that they can share its variants."""
    entries = bank_files()
    for item in items:
        name = item.callspec.params.get("name") if hasattr(item, "callspec") else None
        is_shared = isinstance(name, str) and (name in entries or "#" in name)  # `variants.py` has `family#number`
        if is_shared and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(name))


def pytest_collection_finish():
    """Spare the collector from rescanning the libraries and the tests themselves."""
    gc.freeze()
