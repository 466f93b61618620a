"""The records' small class, served. Its keys can be worked out in the head."""

import pytest

from autograder.web.serving import app_for
from tests.release.records.conftest import built, course, database_url, local  # noqa: F401
from tests.web.graded.site import Site
from tests.web.servers import running


def _served(course, url):  # noqa: F811
    course.change("settings", "--due", "2099-03-06 17:00", "--attempts", "2")
    app = app_for(course.release, url)
    with running(app) as client:
        yield Site(course, client, app)
    app.state.portal.records.store.database.close()


@pytest.fixture
def site(local):  # noqa: F811
    yield from _served(local, None)


@pytest.fixture
def each_site(course, database_url):  # noqa: F811
    """On each database."""
    yield from _served(course, database_url)
