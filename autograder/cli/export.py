"""`export`: a release in another system's format."""

from __future__ import annotations

from importlib import import_module

import click

# A format's name, and its module and function.
FORMATS: dict[str, str] = {
    "gradescope": "gradescope:export_gradescope",
    "moodle": "quizzes:export_moodle",
    "canvas": "quizzes:export_canvas",
    "canvas-grades": "gradebooks:canvas_grades",
    "moodle-grades": "gradebooks:moodle_grades",
}


class Formats(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(FORMATS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in FORMATS:
            return None
        module, function = FORMATS[cmd_name].split(":")
        command: click.Command = getattr(import_module(f"autograder.cli.{module}"), function)
        return command


@click.group(cls=Formats)
def export() -> None:
    """Write a release for Gradescope, Moodle or Canvas."""
