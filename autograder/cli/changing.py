"""What the commands that change marks have in common: who, why, and a table of who gains and who loses."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options, output
from autograder.core.formula.text import counted
from autograder.course.sharing.releases import editor_of

if TYPE_CHECKING:
    from autograder.release.records import Outcome
    from autograder.release.use_cases.changing import Editor

_MOST_GAINS_LISTED = 30
_NOT_APPLIED = 'Nothing has changed yet. To go ahead, add: --apply --why "..."'


def logged(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that `run_change` takes: `why`, `by` and `as_json`."""
    why = click.option("--why", default="", metavar="TEXT", help="The reason, for the log. Students do not see it.")
    by = click.option("--by", metavar="NAME", help="Who the log names.  [default: AUTOGRADER_USER, or your login]")
    return why(by(options.as_json(command)))


def run_change(
    release: Path, make: Callable[[Editor], Outcome | None], why: str, by: str | None, as_json: bool, apply: bool = True
) -> None:
    from autograder.release.workers import Workers, all_cores

    if apply and not why.strip():
        raise click.UsageError('Say why, for the log: --why "..."')
    with output.progress_bars() as progress, Workers(all_cores(), progress) as workers:
        outcome = make(editor_of(release, why, by, not apply, workers))
    output.warn(outcome.change.edit.warnings if outcome else ())
    if as_json:
        output.print_lines(move.to_json() for move in (outcome.moves if outcome else ()))
    elif outcome is None:
        click.echo("That is on record already, so nothing changed.")
    else:
        click.secho(output.printable(f"{outcome.change.edit.what}."), bold=True)
        if reach := outcome.change.edit.reach:
            click.echo(output.printable(f"This reaches {reach}."))
        _show_moves(outcome)
        click.echo(_recorded(release, outcome) if apply else _NOT_APPLIED)


def _recorded(release: Path, outcome: Outcome) -> str:
    undo = output.command_line("undo", release, outcome.change.number, "--why", "REASON")
    recorded = f"Recorded as change {outcome.change.number}."
    return recorded if outcome.change.edit.action == "undo" else f"{recorded} To take it back: {undo}"


def _show_moves(outcome: Outcome) -> None:
    from autograder.render.points import points_text

    moves = sorted(outcome.moves, key=lambda move: move.gain or 0)
    gains = [move for move in moves if (move.gain or 0) > 0][::-1]
    losses = [move for move in moves if (move.gain or 0) < 0]
    others = [move for move in moves if move.gain is None]
    rows = []
    for move in (*losses, *others, *gains[:_MOST_GAINS_LISTED]):  # everyone who loses is named
        before, after = ("none" if score is None else points_text(score) for score in (move.before, move.after))
        change = "" if move.gain is None else f"{'+' if move.gain > 0 else '-'}{points_text(abs(move.gain))}"
        rows.append((move.seat.student.id, before, after, change))
    click.echo()
    if rows:
        output.print_table(("Student", "Before", "After", "Change"), rows, right=("Before", "After", "Change"))
        if len(gains) > _MOST_GAINS_LISTED:
            click.echo(f"  ... and {len(gains) - _MOST_GAINS_LISTED:,} more who gain. --json lists them all.")
        click.echo()
    if gains or losses:
        click.echo(f"Marks rise for {counted(len(gains), 'student')}, and fall for {len(losses) or 'none'}.")
    elif not others:
        click.echo("Nobody's score changes.")
