"""What keeps the whole suite quick."""

import compileall
import gc
import os
import sqlite3
from contextlib import suppress

import pytest
from sqlalchemy import Engine, event

import autograder
from autograder.bank.finding import bank_files
from autograder.release.workers import collect_garbage_rarely
from tests.browsers import browser, open_page  # noqa: F401
from tests.issued import issued_once  # noqa: F401

collect_garbage_rarely()


def pytest_configure(config):
    """Compile the package once, even where Python keeps no bytecode, since many tests start it in a new process."""
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(autograder.__path__[0], quiet=2)


@pytest.fixture(scope="session", autouse=True)
def no_waiting_for_the_disk():
    """Only a power cut could tell. A process that a test starts, and perhaps kills, waits as it does in use."""

    @event.listens_for(Engine, "connect")
    def unsynchronised(connection, _):
        if isinstance(connection, sqlite3.Connection):
            with suppress(sqlite3.DatabaseError):  # a damaged or locked file is for the product to find
                connection.execute("PRAGMA synchronous = OFF")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: None)
        yield


@pytest.hookimpl(tryfirst=True)  # some versions of xdist read the groups in this same hook
def pytest_collection_modifyitems(items):
    """Keep tests in one process where they share work: an entry's variants, or else their file's fixtures.

    The entries' groups are all short. They go last, so that the processes finish together.
    """
    entries, last = bank_files(), set()
    for item in items:
        if item.get_closest_marker("xdist_group"):
            continue
        name = str(item.callspec.params.get("name")) if hasattr(item, "callspec") else ""
        is_problem = name in entries or "#" in name  # `families/variants.py` adds `family#number`
        if is_problem and ("issued_once" in item.fixturenames or {"variant", "variants"} & vars(item.module).keys()):
            last.add(item)
        item.add_marker(pytest.mark.xdist_group(name if item in last else item.module.__name__))
    items.sort(key=last.__contains__)


def pytest_collection_finish():
    """Spare the collector from rescanning the libraries and the tests themselves."""
    gc.freeze()
