"""The `init` command, which writes the files that an instructor starts from."""

from pathlib import Path

import click

from autograder.cli import options, output


@click.command()
@click.argument("folder", type=options.PATH, default=".", metavar="[DIR]")
@click.option("--templates", is_flag=True, help="Also copy the page templates, to change how the sheets look.")
def init(folder: Path, templates: bool) -> None:
    """Write a starter assignment and a sample roster.

    DIR is by default the current folder. A file that is already there is left as it is.

    \b
    Examples:
      autograder init homework1
      autograder init homework1 --templates
    """
    from autograder.release.samples.starter import write_starter

    for path, written in write_starter(folder, templates=templates).items():
        click.echo(f"Wrote {path}" if written else f"Kept  {path}, which was already there")
    if templates:
        click.echo("Edit the templates that you want to change, and delete the rest.")
    output.heading("Edit the assignment, replace the roster with your own, and then:")
    paths = (folder / "assignment.toml", "--roster", folder / "roster.csv", "--out", folder / "release")
    click.echo("  " + output.command_line("build", *paths))
