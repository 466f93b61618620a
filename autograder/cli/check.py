"""Commands that read one answer file: `check` and `check-format`."""

from pathlib import Path
from typing import BinaryIO

import click

from autograder.cli import options, output


@click.command()
@options.problem
@click.argument("answers", type=click.File("rb"))
@options.seed
@options.as_json
def check(problem: str, answers: BinaryIO, seed: int, as_json: bool) -> None:
    """Mark one answer file against one problem.

    PROBLEM is a name from `autograder list`, or a problem file. ANSWERS has a `name: answer` line for each part,
    where the name is the label on the sheet or the part's id. Give - to read it from standard input.

    \b
    Example:
      autograder generate split-table --seed 7 -o worksheet.html -o answers.txt
      autograder check split-table answers.txt --seed 7
    """
    from autograder.bank import load_problem
    from autograder.practice.lone_problem import check_file

    source = load_problem(problem)
    name = getattr(answers, "name", "standard input")
    result = check_file(source.issue(seed), seed if source.random else None, answers.read(), name)
    if as_json:
        output.print_json(result.to_json())
    else:
        from autograder.render.terminal import show_result

        show_result(result, output.console())


@click.command("check-format")
@click.argument("answers", type=options.EXISTING_FILE)
@click.option(
    "--handout", type=options.PATH, metavar="FOLDER", help="Your worksheet's folder, if ANSWERS is somewhere else."
)
@options.as_json
def check_format(answers: Path, handout: Path | None, as_json: bool) -> None:
    """See how your answers will be read, before you hand them in.

    This has no key, so it marks nothing. It uses the worksheet.json that came with your worksheet.

    \b
    Example:
      autograder check-format answers.txt
    """
    from autograder.core.answers import format_check

    report = format_check.check_format(answers, handout)
    if as_json:
        output.print_json(report.to_json())
        return
    click.secho(output.printable(report.title), bold=True)
    rows = [(part.label, part.status, part.read_as or part.advice) for part in report.parts]
    output.print_table(("Part", "Format", "Read as, or what to do"), rows)
    click.echo()
    for note in report.notes:
        click.echo(output.printable(note))
    statuses = [part.status for part in report.parts]
    click.echo(", ".join(f"{statuses.count(each)} {each}" for each in ("readable", "unreadable", "blank")) + ".")
    click.secho(format_check.NOT_MARKED, bold=True)
