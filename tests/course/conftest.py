from contextlib import closing

import pytest

from tests.course.term import Term
from tests.release.records.conftest import database_url  # noqa: F401


@pytest.fixture
def term(tmp_path):
    """A course on SQLite that is not built yet."""
    with closing(Term(tmp_path / "course")) as made:
        yield made


@pytest.fixture
def each_term(tmp_path, database_url):  # noqa: F811
    """The same, on each database."""
    with closing(Term(tmp_path / "course", database_url)) as made:
        yield made
