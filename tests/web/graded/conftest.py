"""The records' small class, served. Its keys can be worked out in the head."""

from functools import partial

import pytest

from tests.release.homework import FIRST
from tests.release.records.conftest import built, course, database_url, local  # noqa: F401
from tests.web.graded.site import Site
from tests.web.servers import serving_release


def _served(course, url):  # noqa: F811
    course.change("settings", "--due", "2099-03-06 17:00", "--attempts", "2")
    with serving_release(course.release, url) as (client, app):
        yield Site(course, client, app)


@pytest.fixture
def site(local):  # noqa: F811
    yield from _served(local, None)


@pytest.fixture
def each_site(course, database_url):  # noqa: F811
    """On each database."""
    yield from _served(course, database_url)


@pytest.fixture
def visit(open_page, site):
    """Opens the first student's link."""
    return partial(open_page, str(site.client.base_url), site.homes[FIRST])
