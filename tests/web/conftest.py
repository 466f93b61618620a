"""The practice site, and a browser on whichever `client` a test has."""

from functools import partial

import pytest

from autograder.web.app import create_app
from tests.web.servers import running


@pytest.fixture(scope="module")
def client():
    with running(create_app()) as client:
        yield client


@pytest.fixture
def visit(open_page, client, issued_once):
    return partial(open_page, str(client.base_url))
