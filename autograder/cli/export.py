"""`export`: a release in another system's format."""

import click

from autograder.cli.lazy import LazyGroup

# A format's name, and its module and function.
FORMATS: dict[str, str] = {
    "gradescope": "gradescope:export_gradescope",
    "moodle": "quizzes:export_moodle",
    "canvas": "quizzes:export_canvas",
    "canvas-grades": "gradebooks:canvas_grades",
    "moodle-grades": "gradebooks:moodle_grades",
}


@click.group(cls=LazyGroup, places=FORMATS)
def export() -> None:
    """Write a release for Gradescope, Moodle or Canvas."""
