"""`students` and `key`: look things up in a release."""

from pathlib import Path

import click

from autograder import api
from autograder.cli import options, output


@click.command()
@options.release
@options.as_json
def students(release: Path, as_json: bool) -> None:
    """List a release's students and their variants.

    \b
    Example:
      autograder students release
    """
    found = api.students(release)
    if as_json:
        output.print_lines(found)
        return
    columns = ("student", "name", "variant", "handout")
    rows = [
        [each[name] or "" for name in columns[:-1]] + ["(dropped)" if each["dropped"] else each["handout"]]
        for each in found
    ]
    output.print_table([name.title() for name in columns], rows)


@click.command()
@options.release
@click.argument("student")
def key(release: Path, student: str) -> None:
    """Print the answer file that earns a student full marks.

    STUDENT is their email, id or login, in any case.

    \b
    Example:
      autograder key release student01@example.edu
    """
    click.echo(api.key(release, student), nl=False)
