"""The `serve` command, which runs the practice pages, graded work and the API."""

from __future__ import annotations

import socket
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options
from autograder.cli.output import command_line, print_places, warn
from autograder.core.errors import InputError

if TYPE_CHECKING:
    from autograder.course.course import Course


@click.command()
@click.argument("release", type=options.PATH, required=False, metavar="[COURSE|RELEASE]")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, metavar="P", help="0 picks a free one.  [default: 8000]"
)
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other computers connect.")
@click.option("--workers", type=click.IntRange(min=1), default=1, metavar="N", show_default=True, help="Processes.")
@options.database
def serve(release: Path | None, port: int, host: str, workers: int, database: str | None) -> None:
    """Serve practice, graded work and the staff site.

    With a COURSE, a folder that has a course.toml, staff sign in at /teach and each student has one private link.
    With a RELEASE, a student's link opens their sheet of that one assignment, and `autograder links` lists the links.

    \b
      autograder serve
      autograder serve ml101
      autograder serve release --host 0.0.0.0 --workers 4
    """
    from autograder.web.serving import app_for, run

    port = _free_port(host, port)
    app = app_for(release, database)
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    address = f"http://{shown}:{port}"
    click.echo("Serving until you press Ctrl+C.")
    print_places([(f"{address}/", "practice"), (f"{address}/openapi.json", "the API")])
    library = app.state.issuer.library
    warn(library.warnings)
    if library.own:
        click.echo(f"Practice also offers the course's own families: {', '.join(library.own)}.")
    if hasattr(app.state, "course"):
        _announce_course(app.state.course, address)
    elif release:
        warn(app.state.portal.records.due_warnings())
        click.echo("For each student's private link, and yours to the live report, run:")
        click.echo(f"  {command_line('links', release, '--url', address)}")
    run(app, release, host, port, workers, database)


def _announce_course(course: Course, address: str) -> None:
    from autograder.course.people.staff import first_invitation

    if token := first_invitation(course):
        click.echo("To make your instructor's account, open this link. It works once:")
        click.echo(f"  {address}/teach/join/{token}")
    else:
        print_places([(f"{address}/teach", "the staff site")])


def _free_port(host: str, port: int) -> int:
    """Try the address first, so that a failure is explained before anything is announced."""
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            return int(trial.getsockname()[1])
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from None
