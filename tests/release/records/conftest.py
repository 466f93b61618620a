"""Each test of the records runs on SQLite, and on PostgreSQL where AUTOGRADER_TEST_POSTGRES gives a URL."""

import os
import secrets
import shutil

import pytest
from sqlalchemy import make_url

from tests.release.records.course import ASSIGNMENT, Course

POSTGRES = os.environ.get("AUTOGRADER_TEST_POSTGRES")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("built"))
    course.write("assignment.toml", ASSIGNMENT)
    course.build()
    return course.release


@pytest.fixture(params=["sqlite", *["postgres"] * bool(POSTGRES or os.environ.get("CI"))])
def database_url(request, monkeypatch):
    """None for the release's own file."""
    if request.param == "sqlite":
        return None
    assert POSTGRES, "In CI these tests need AUTOGRADER_TEST_POSTGRES: run them under .ci/with-postgres."
    if password := make_url(POSTGRES).password:
        monkeypatch.setenv("AUTOGRADER_DATABASE_PASSWORD", password)
    return POSTGRES


@pytest.fixture
def local(built, tmp_path):
    """A course that has recorded nothing yet."""
    course = Course(tmp_path)
    course.write("assignment.toml", ASSIGNMENT)
    shutil.copytree(built, course.release)
    # The secret tells apart the releases that share a database.
    course.write("release/private/secret.txt", secrets.token_hex(32))
    return course


@pytest.fixture
def course(local, database_url):
    with local.records(database_url):
        return local
