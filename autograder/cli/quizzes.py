"""Commands that write LMS quizzes: `export moodle` and `export canvas`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options, output
from autograder.core.formula.text import counted

if TYPE_CHECKING:
    from autograder.exports.quizzes.exporting import Site
    from autograder.exports.quizzes.pools import Pool

_variants = click.option(
    "--variants",
    type=click.IntRange(min=1),
    default=20,
    show_default=True,
    metavar="N",
    help="The most variants of each problem to take from the release.",
)


@click.command("moodle")
@options.release
@options.out("The XML file to write.", required=True)
@_variants
def export_moodle(release: Path, out: Path, variants: int) -> None:
    """Write cloze questions for a Moodle question bank.

    Each problem is a category, and each variant a question with its worked solution. Parts that Moodle cannot mark
    are left out, with their points, and listed.

    \b
    Example:
      autograder export moodle release -o questions.xml --variants 30
    """
    _export("moodle", release, out, variants)
    click.echo(f'  Question bank > Import: choose "Moodle XML format", keep "Get category from file", add {out.name}.')
    click.echo("  In a quiz, add one random question from each category, and set its maximum mark to the points above.")
    click.echo('  The solutions are the "General feedback": under Review options, hide it until the quiz closes.')


@click.command("canvas")
@options.release
@options.out("The zip to write.", required=True)
@_variants
def export_canvas(release: Path, out: Path, variants: int) -> None:
    """Write a Canvas Classic Quiz, as a QTI zip.

    Each part is a group from which Canvas draws one question. Parts that Canvas cannot mark are left out, with
    their points, and listed.

    \b
    Example:
      autograder export canvas release -o quiz.zip
    """
    _export("canvas", release, out, variants)
    click.echo(f'  Settings > Import Course Content: choose "QTI .zip file", and add {out.name}.')
    click.echo("  Preview the quiz, set its dates, and publish it.")


def _export(site: Site, release: Path, out: Path, most: int) -> None:
    from autograder.core.formula.values import exact_sum
    from autograder.exports.quizzes.exporting import LIMITS, quiz_warnings, write_quiz
    from autograder.render.points import points_text

    pools = write_quiz(site, release, out, most)
    carried, whole = exact_sum([pool.points for pool in pools]), exact_sum([pool.problem.points for pool in pools])
    worth = points_text(carried) + (f" of the assignment's {points_text(whole)}" if carried != whole else "")
    click.echo(f"Wrote {out}, worth {worth} points. It holds keys.\n")
    rows = [
        (
            f"{pool.problem.number}. {pool.problem.title}",
            str(len(pool.variants)) if pool.points else "left out",
            points_text(pool.points),
            points_text(pool.problem.points),
        )
        for pool in pools
    ]
    output.print_table(("Problem", "Variants", "Points", "On the sheet"), rows, ("Variants", "Points", "On the sheet"))
    output.section("Left out, and worth no points", _changes(pools, left_out=True))
    output.section("Changed", _changes(pools, left_out=False))
    output.section("Variants passed over", [_passed_over(pool) for pool in pools if pool.passed_over])
    output.section(f"{site.title()} cannot carry", LIMITS[site])
    output.warn(quiz_warnings(release))
    output.heading(f"In {site.title()}")


def _changes(pools: list[Pool], *, left_out: bool) -> list[str]:
    labels: dict[tuple[int, str], list[str]] = {}
    for pool in pools:
        for label, is_left_out, why in pool.changes():
            if is_left_out == left_out:
                labels.setdefault((pool.problem.number, why), []).append(label)
    return [f"{', '.join(each)}: {why}." for (_, why), each in labels.items()]


def _passed_over(pool: Pool) -> str:
    reasons = "; ".join(pool.reasons_to_pass_over()) or "it does not fit"
    count = counted(len(pool.passed_over), "variant")
    return f"Problem {pool.problem.number}: {count} would lose another part, since {reasons}."
