"""The `verify` command, which checks that a problem is fit to issue."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from autograder.cli import options, output
from autograder.core.formula.text import counted

if TYPE_CHECKING:
    from autograder.bank.verification import Finding, Verification

_SEEDS_SHOWN = 3
_FINDINGS_SHOWN = 12


@click.command()
@click.argument("problem", metavar="PROBLEM_OR_ASSIGNMENT", shell_complete=options.bank_names)
@click.option(
    "--count", type=click.IntRange(min=1), default=100, metavar="K", show_default=True, help="How many variants."
)
@options.seed
@options.as_json
def verify(problem: str, count: int, seed: int, as_json: bool) -> None:
    """Proofread a problem or an assignment over many variants.

    It looks for ties and other faults in the data, keys that a careful student would miss, awkward numbers,
    mistakes that cannot be told from the key, repeats, uneven workload, and what a sheet without work earns.
    The exit status is 1 where a variant is unfit to hand out.

    \b
    Examples:
      autograder verify homework1/assignment.toml
      autograder verify perceptron-trace --count 500
    """
    from autograder.bank import verification

    unfit = []
    for source, group in verification.sources_in(problem):
        with output.progress_bars() as progress:
            report = verification.verify(source, count, seed, lambda done: progress("Proofreading", done, count), group)
        if as_json:
            output.print_json(report.to_json())
        else:
            _show(report)
        unfit += [f"{report.problem}: {finding.message}" for finding in report.findings if finding.unfit][:1]
    if unfit:
        raise click.ClickException(output.printable("\n  ".join(["Not fit to hand out.", *unfit])))
    if not as_json:
        click.secho("\nFit to hand out.", fg="green")


def _show(report: Verification) -> None:
    output.heading(output.printable(report.problem))
    if report.earned:
        earned, (least, usual, most) = report.earned, report.operations
        copying = f", a neighbour's answers {earned.neighbour:.0%}" * (report.variants > 1)
        restating = f"the givens {earned.givens:.0%}, the previous box {earned.previous:.0%}"
        facts = [
            ("Variants", f"{report.variants} checked, {report.distinct} different" if report.random else "fixed data"),
            ("Parts", " to ".join(map(str, dict.fromkeys(report.parts)))),
            ("Workload", f"{usual} operations" + f" (from {least} to {most})" * (least != most)),
            ("No work", f"zeros earn {earned.zeros:.0%}, the best constant {earned.constant:.0%}, {restating}"),
            ("Guessing", f"random picks earn {earned.guesses:.0%}{copying}"),
            ("One slip", f"costs only its own step in {earned.slips_contained:.0%} of cases"),
        ]
        output.print_places(facts)
    for finding in report.findings[:_FINDINGS_SHOWN]:
        verdict = click.style("Unfit:", fg="red") if finding.unfit else click.style("Note: ", fg="yellow")
        click.echo(f"  {verdict} {output.printable(finding.message)}{_where(finding) if report.random else ''}")
    if len(report.findings) > _FINDINGS_SHOWN:
        click.echo(f"  ... and {len(report.findings) - _FINDINGS_SHOWN} more; --json lists them all.")


def _where(finding: Finding) -> str:
    if not finding.seeds:
        return ""
    seeds = ", ".join(map(str, finding.seeds[:_SEEDS_SHOWN])) + ", ..." * (len(finding.seeds) > _SEEDS_SHOWN)
    return f" ({counted(len(finding.seeds), 'variant')}: seed {seeds})"
