import os
from contextlib import ExitStack, closing

import pytest
from sqlalchemy import make_url

from autograder.release.records import location
from tests.course.sharing.machines import DRAWN, Machine
from tests.release.records.conftest import POSTGRES


@pytest.fixture
def a(tmp_path, postgres):
    """A built course on PostgreSQL, whose hw1 differs for each student."""
    with closing(Machine(tmp_path / "a", postgres)) as machine:
        machine.start(hw1=DRAWN)
        machine.build()
        yield machine


@pytest.fixture
def join(a, tmp_path):
    """Starts another machine from an empty folder."""
    with ExitStack() as opened:

        def join(name):
            a.run("course", "join", tmp_path / name, POSTGRES, "--course", location.key_of(a.course.folders)[:8])
            return opened.enter_context(closing(Machine(tmp_path / name)))

        yield join


@pytest.fixture
def b(join):
    return join("b")


@pytest.fixture
def postgres(monkeypatch):
    if not (POSTGRES or os.environ.get("CI")):
        pytest.skip("needs PostgreSQL")
    assert POSTGRES, "In CI these tests need AUTOGRADER_TEST_POSTGRES: run them under .ci/with-postgres."
    monkeypatch.setenv("AUTOGRADER_DATABASE_PASSWORD", make_url(POSTGRES).password or "")
    return POSTGRES
