from contextlib import ExitStack, closing

import pytest
from argon2 import PasswordHasher, profiles

from autograder.course.people import staff
from autograder.web.serving import app_for
from tests.course.conftest import database_url, each_term, term  # noqa: F401
from tests.web.course.site import Site
from tests.web.servers import running


@pytest.fixture(autouse=True)
def quick_passwords(monkeypatch):
    monkeypatch.setattr(staff, "_hasher", PasswordHasher.from_parameters(profiles.CHEAPEST))


@pytest.fixture
def serve():
    """Serves a `Term` as it stands, on a loopback port."""
    with ExitStack() as opened:

        def serve(term):
            app = app_for(term.root, term.url)
            return opened.enter_context(closing(Site(term, opened.enter_context(running(app)), app)))

        yield serve


@pytest.fixture
def site(term, serve):  # noqa: F811
    """The usual course, built and served."""
    term.build()
    return serve(term)


@pytest.fixture
def tab(open_page):
    """Opens a path in a new browser, as a `StaffClient` if given."""

    def tab(site, path, member=None, **options):
        return open_page(site.address, path, cookies=[member.cookie] if member else [], **options)

    return tab
