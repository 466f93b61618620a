from contextlib import closing

import pytest

from tests.course.term import CopiedTerm, Term
from tests.release.records.conftest import database_url  # noqa: F401


@pytest.fixture
def term(tmp_path, tmp_path_factory, request):
    """A course on SQLite that is not built yet."""
    root, copies = tmp_path / "course", tmp_path_factory.getbasetemp() / "built-terms"
    with closing(CopiedTerm(root, copies) if "serve" in request.fixturenames else Term(root)) as made:
        yield made


@pytest.fixture
def each_term(tmp_path, database_url):  # noqa: F811
    """The same, on each database."""
    with closing(Term(tmp_path / "course", database_url)) as made:
        yield made
