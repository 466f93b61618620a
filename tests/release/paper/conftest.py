import pytest

from autograder.release.records import records_at
from tests.release.paper.quiz import print_quiz


@pytest.fixture
def records(tmp_path):
    with records_at(print_quiz(tmp_path / "quiz")) as opened:
        yield opened
