"""The `serve` command, which runs the practice pages, graded work and the API."""

from __future__ import annotations

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options
from autograder.cli.output import command_line, print_places, warn
from autograder.core.errors import InputError

if TYPE_CHECKING:
    from fastapi import FastAPI

    from autograder.course.course import Course

_TRY_EVERY_SECONDS = 0.05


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
    from autograder.web.upload_folders import remove_abandoned_uploads

    port = _free_port(host, port)
    app = app_for(release, database)
    remove_abandoned_uploads()
    warn(app.state.issuer.library.warnings)
    if hasattr(app.state, "portal"):
        warn(app.state.portal.records.due_warnings())
    here = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = f"http://{f'[{here}]' if ':' in here else here}:{port}"
    with _once_listening(here, port, lambda: _announce(app, release, address)):
        run(app, release, host, port, workers, database)


def _announce(app: FastAPI, release: Path | None, address: str) -> None:
    click.echo("Serving until you press Ctrl+C.")
    print_places([(f"{address}/", "practice"), (f"{address}/openapi.json", "the API")])
    if own := app.state.issuer.library.own:
        click.echo(f"Practice also offers the course's own families: {', '.join(own)}.")
    if hasattr(app.state, "course"):
        _announce_course(app.state.course, address)
    elif release:
        click.echo("For each student's private link, and yours to the live report, run:")
        click.echo(f"  {command_line('links', release, '--url', address)}")


def _announce_course(course: Course, address: str) -> None:
    from autograder.course.people.staff import first_invitation

    if token := first_invitation(course):
        click.echo("To make your instructor's account, open this link. It works once:")
        click.echo(f"  {address}/teach/join/{token}")
    else:
        print_places([(f"{address}/teach", "the staff site")])


@contextmanager
def _once_listening(host: str, port: int, announce: Callable[[], None]) -> Iterator[None]:
    """While the block runs the server, wait for it to take connections, so that a link works when it is printed."""
    stopped = threading.Event()

    def wait() -> None:
        while not stopped.wait(_TRY_EVERY_SECONDS):
            with suppress(OSError):
                socket.create_connection((host, port), timeout=1).close()
                break
        if not stopped.is_set():
            announce()

    threading.Thread(target=wait, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def _free_port(host: str, port: int) -> int:
    """Try the address first, so that a failure is explained before anything is announced."""
    try:
        with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as trial:
            return int(trial.getsockname()[1])
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from None
