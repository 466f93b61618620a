"""Commands that write a Gradescope bundle and try it: `export gradescope` and `try-gradescope`."""

from datetime import datetime
from pathlib import Path
from typing import Any

import click

from autograder.cli import options, output
from autograder.core.formula.text import counted

# Each choice, Gradescope's word for it, and when a student sees their marks.
_VISIBILITIES = {
    "now": ("visible", "at once"),
    "after-due": ("after_due_date", "after the due date set in Gradescope"),
    "after-published": ("after_published", "once you publish the grades"),
    "never": ("hidden", "never"),
}
_WHEN = dict(_VISIBILITIES.values())


@click.command("gradescope")
@options.release
@options.out("The zip to write.", required=True)
@click.option(
    "--show-marks",
    type=click.Choice(list(_VISIBILITIES)),
    help="When students see their marks.  [default: the release's setting, at first after-due]",
)
@click.option(
    "--attempts", type=click.IntRange(min=0), metavar="N", help="0 for no limit.  [default: the release's setting]"
)
@click.option(
    "--counts", type=click.Choice(["last", "best"]), help="Which attempt counts.  [default: the release's setting]"
)
@click.option("--staff", multiple=True, metavar="EMAIL", help="An account that may test any variant. Repeat for more.")
def export_gradescope(
    release: Path, out: Path, show_marks: str | None, attempts: int | None, counts: str | None, staff: tuple[str, ...]
) -> None:
    """Write the autograder zip for a Gradescope programming assignment.

    The zip holds every key, so give it to Gradescope only. Export and upload it again after a regrade, a reissue or
    a change to the roster.

    \b
    Examples:
      autograder export gradescope release -o autograder.zip
      autograder export gradescope release -o autograder.zip --show-marks now --attempts 3 --counts best
    """
    from autograder.exports.gradescope.bundle import Settings, write_bundle
    from autograder.render.points import points_text

    settings = Settings(_VISIBILITIES[show_marks][0] if show_marks else None, attempts, counts, staff)
    with output.progress_bars() as progress:
        done = write_bundle(release, out, settings, progress)
    output.warn(done.warnings)
    spares = f" and {counted(len(done.release.spares), 'spare')}" if done.release.spares else ""
    limit = counted(done.attempts, "attempt") if done.attempts else "any number of attempts"
    click.echo(f"Wrote {out} for {counted(len(done.release.enrolled), 'student')}{spares}. It holds every key.")
    click.echo(f"Students have {limit}, and the {done.counts} counts. They see their marks: {_WHEN[done.visibility]}.")
    output.heading("In Gradescope")
    click.echo(
        f"  Create a programming assignment with {points_text(done.points - done.manual_points)} autograder points."
    )
    if done.manual_points:
        click.echo(f"  Enable manual grading, for the {points_text(done.manual_points)} points that a person marks.")
    click.echo(f"  Under Configure Autograder, upload {out.name} on the Ubuntu 22.04 base image.")
    output.heading("To try it here first")
    click.echo(f"  {output.command_line('try-gradescope', out, 'answers.txt', '--as', 'EMAIL')}")


@click.command()
@click.argument("bundle", type=options.EXISTING_FILE)
@click.argument("files", type=options.PATH, nargs=-1, metavar="[FILE]...")
@click.option("--as", "emails", multiple=True, metavar="EMAIL", help="Who submits. Repeat for a group.")
@click.option("--history", type=options.PATH, metavar="FILE", help="Keep submissions here, to try several attempts.")
@click.option(
    "--at",
    type=click.DateTime(["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M%z"]),
    metavar="TIME",
    help='When it is handed in: "2026-02-03 17:00" in local time, or 2026-02-03T17:00-05:00.  [default: now]',
)
@options.as_json
def try_gradescope(
    bundle: Path,
    files: tuple[Path, ...],
    emails: tuple[str, ...],
    history: Path | None,
    at: datetime | None,
    as_json: bool,
) -> None:
    """Run an exported Gradescope zip on this computer.

    The FILEs are one submission. With none, you see what an empty file shows: the student's problems. Without --as
    this is a staff test run, and the file chooses the variant. --json prints results.json.

    \b
    Examples:
      autograder try-gradescope autograder.zip answers.txt --as student01@example.edu
      autograder try-gradescope autograder.zip --as student01@example.edu
    """
    from autograder.exports.gradescope.trial import try_bundle

    results, printed = try_bundle(bundle, files, emails, history, at)
    if printed:
        click.echo(output.printable(printed), err=True)
    if as_json:
        output.print_json(results)
        return
    for visibility in dict.fromkeys(test["visibility"] for test in results["tests"]):
        click.secho(f"The student sees this: {_WHEN[visibility]}", fg="cyan")
        for test in results["tests"]:
            if test["visibility"] == visibility:
                _show(test)
        click.echo()
    click.secho(f"Score: {_short(results['score'])}", bold=True)


def _show(test: dict[str, Any]) -> None:
    from autograder.exports.gradescope.terminal import as_text

    score = f" ({_short(test['score'])}/{_short(test['max_score'])})" if "score" in test else ""
    output.heading(output.printable(test["name"]) + score)
    for piece in as_text(test["output"]):
        if isinstance(piece, list):
            output.print_table(piece[0], piece[1:])
        else:
            click.echo("\n".join(f"  {line}".rstrip() for line in output.printable(piece).splitlines()))


def _short(points: float) -> str:
    return f"{round(points, 2):g}"
