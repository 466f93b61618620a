"""Commands for due dates and attempts: `settings`, `extend` and `excuse`."""

from pathlib import Path
from typing import Any

import click

from autograder.cli import changing, options, output

_WHEN = click.Choice(["now", "after-due", "never"])
students = click.argument("students", nargs=-1, required=True, metavar="STUDENT...")


@click.command()
@options.release
@click.option("--due", metavar="TIME", help='Such as "2026-02-03 23:59", in the time zone or with an offset.')
@click.option("--timezone", metavar="ZONE", help="Such as America/New_York.")
@click.option("--attempts", metavar="N", help="How many times a student may hand in.")
@click.option("--counts", type=click.Choice(["last", "best"]), help="Which attempt counts.")
@click.option("--late-penalty", metavar="SHARE", help="Of the mark, for each day or part of one: 0.1 or 10%.")
@click.option("--late-days", metavar="N", help="Work later than this does not count.")
@click.option("--show-marks", type=_WHEN, help="When students see their marks.")
@click.option("--show-solutions", type=_WHEN, help="When students see their solution.")
@changing.logged
def settings(release: Path, why: str, by: str | None, as_json: bool, **asked: str | None) -> None:
    """Show or change the due date, attempts and late penalty.

    They start as the assignment file gave them. The value `none` clears one. Scores follow at once.

    \b
    Example:
      autograder settings release --late-penalty 10% --why "As in the syllabus"
    """
    given = {name: _value(name, text) for name, text in asked.items() if text is not None}
    if given:
        changing.run_change(release, lambda editor: editor.settings(given), why, by, as_json)
    else:
        _show_settings(release, as_json)


def _value(name: str, text: str) -> Any:
    if text.lower() == "none":
        return None
    return int(text) if name in ("attempts", "late_days") and text.isascii() and text.isdigit() else text


def _show_settings(release: Path, as_json: bool) -> None:
    from autograder.release.records import records_at

    with records_at(release) as records:
        history = records.history()
    policy = history.policy
    if as_json:
        output.print_json(policy.to_json())
        return
    shown = {name: "none" if value is None else str(value) for name, value in policy.to_json().items()}
    if policy.due:
        shown["due"] = policy.local_text(policy.due)
    elif written := history.settings.get("due"):
        shown["due"] = f"{written} (not enforced: it needs a date, year first, and a timezone)"
    if policy.late_penalty is not None:
        shown["late_penalty"] = f"{100 * float(policy.late_penalty):g}% a day"
    output.print_table(("Setting", "Value"), shown.items())


@click.command()
@options.release
@students
@click.option("--until", metavar="TIME", help='Their own due date, such as "2026-02-06 23:59".')
@click.option("--days", type=click.IntRange(1, 3650), metavar="N", help="Days after the class's due date.")
@click.option("--attempts", type=click.IntRange(min=1), metavar="N", help="More attempts.")
@changing.logged
def extend(
    release: Path, students: tuple[str, ...], until: str | None, days: int | None, attempts: int | None, **logged: Any
) -> None:
    """Give students more time or more attempts.

    \b
    Example:
      autograder extend release student07@example.edu --days 2 --why "Illness"
    """
    if (until and days) or not (until or days or attempts):
        raise click.UsageError("Give --until or --days for more time, or --attempts for more attempts.")
    changing.run_change(release, lambda editor: editor.extend(students, until, days or 0, attempts or 0), **logged)


@click.command()
@options.release
@students
@changing.logged
def excuse(release: Path, students: tuple[str, ...], **logged: Any) -> None:
    """Excuse students from the assignment.

    They have no score, which is neither missing nor zero. Whatever they handed in is kept.
    """
    changing.run_change(release, lambda editor: editor.excuse(students), **logged)
