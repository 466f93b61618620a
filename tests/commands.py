"""Run the command line in this process."""

import json

from click.testing import CliRunner

from autograder.cli import main


def run_command(*words, succeeds=True, **options):
    """An exception that would show as a traceback fails the test."""
    done = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False, **options)
    assert (done.exit_code == 0) == succeeds, done.output
    return done


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]
