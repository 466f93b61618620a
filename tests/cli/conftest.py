import pytest
from click.testing import CliRunner

from autograder.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command in a scratch folder. An exception that would show as a traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*words, succeeds=True, **options):
        done = CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False, **options)
        assert (done.exit_code == 0) == succeeds, done.output
        return done

    return run
