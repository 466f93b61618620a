"""Commands that change marks: `regrade`, `override`, `pending` and `undo`."""

from pathlib import Path
from typing import Any

import click

from autograder.cli import changing, options, output
from autograder.core.formula.text import counted
from autograder.course.sharing.releases import graded_records

_ANSWER_SHOWN = 50


@click.command()
@options.release
@click.argument("parts", nargs=-1, required=True, metavar="PART...")
@click.option("--tolerance", metavar="RULE", help="Also accept what meets abs=0.01, rel=0.02, decimals=2 or digits=2.")
@click.option("--accept", metavar="ANSWER", help="Accept this answer too, typed as a student would.")
@click.option("--accept-mistake", metavar="ID", help="Accept whatever a named mistake gives.")
@click.option("--accept-formula", metavar="FORMULA", help="Accept a formula of each variant's key, such as key/2.")
@click.option("--convention", metavar="NAME=VALUE", help="Mark the whole problem this way too, and keep the better.")
@click.option("--full-marks", is_flag=True, help="For everyone who handed in.")
@click.option("--drop", is_flag=True, help="The problem's other parts share its points.")
@click.option("--only", multiple=True, metavar="STUDENT", help="Only this student's variant. May be repeated.")
@click.option("--never-lower", is_flag=True, help="Whoever would lose keeps the old marking.")
@click.option("--apply", is_flag=True, help="Go ahead. Without it, this only shows what would change.")
@changing.logged
def regrade(release: Path, parts: tuple[str, ...], only: tuple[str, ...], never_lower: bool, **asked: Any) -> None:
    """Correct a question for the whole class.

    A PART is a label (1c), an id (1.best), a glob ('1.gain.*') or a problem's number. This first shows who gains and
    who loses. Once applied it also holds for later submissions, leaves marks given by hand alone, and can be undone.

    \b
    Examples:
      autograder regrade release 2 --convention margin=half
      autograder regrade release '1.gain.*' --tolerance abs=0.01
      autograder regrade release 1c --drop --never-lower --apply --why "Typo"
    """
    logged = {name: asked.pop(name) for name in ("why", "by", "as_json", "apply")}
    chosen = [(name.replace("_", "-"), given) for name, given in asked.items() if given not in (None, False)]
    if len(chosen) != 1:
        raise click.UsageError(
            "Give one of --tolerance, --accept, --accept-mistake, --accept-formula, --convention, --full-marks, --drop."
        )
    option, given = chosen[0]
    value = given if isinstance(given, str) else ""
    changing.run_change(release, lambda editor: editor.regrade(parts, option, value, never_lower, only), **logged)


@click.command()
@options.release
@click.argument("mark", nargs=-1, metavar="[STUDENT PART POINTS]")
@click.option("--from", "table", type=options.EXISTING_FILE, help="A table from `pending -o` or `marks-table`.")
@click.option("--comment", default="", metavar="TEXT", help="Shown on the student's feedback page.")
@changing.logged
def override(release: Path, mark: tuple[str, ...], table: Path | None, comment: str, **logged: Any) -> None:
    """Give a mark by hand.

    PART is a label, an id, a problem's number, or `total` for the final score. The mark stands through any regrade.
    For a whole problem, `none` as the POINTS takes the mark away.

    \b
    Examples:
      autograder override release student07@example.edu 2c 1.5 --why "Appeal"
      autograder override release student07@example.edu 2 7 --why "On paper"
      autograder override release --from proofs.csv --why "Proofs marked"
    """
    from autograder.release.changes.hand_marks import HandMark

    if len(mark) != (0 if table else 3) or (table and comment):
        raise click.UsageError("Give either STUDENT PART POINTS, or --from with a file that holds any comments.")
    if table:
        changing.run_change(release, lambda editor: editor.override_from(table), **logged)
    else:
        marks = [HandMark(mark[0], mark[1], mark[2], comment)]
        changing.run_change(release, lambda editor: editor.override(marks), **logged)


@click.command()
@options.release
@click.option("-o", "--out", type=options.PATH, help="Write a new CSV to fill in and give to `override --from`.")
@options.as_json
def pending(release: Path, out: Path | None, as_json: bool) -> None:
    """List the answers that await a person.

    These are the parts that are marked by hand, and answers that could not be read.
    """
    from autograder.files.safe_csv import write_csv
    from autograder.release.changes import hand_marks
    from autograder.release.destinations import check_destination
    from autograder.release.use_cases import looking_up

    if out and out.exists():
        raise click.ClickException(f"{out} already exists, and may hold marks. Give another name, or remove it.")
    with graded_records(release) as records:
        if out:
            check_destination(records.release.folders, out, "the class's answers")
        rows = list(looking_up.pending(records))
    if out:
        write_csv(out, [hand_marks.PENDING_COLUMNS, *(map(row.get, hand_marks.PENDING_COLUMNS) for row in rows)])
    if as_json:
        output.print_lines(rows)
    elif out:
        click.echo(f"Wrote {counted(len(rows), 'answer')} to {out}. Fill in the points, and then run:")
        click.echo(f"  {output.command_line('override', release, '--from', out, '--why', 'REASON')}")
    elif rows:
        shown = (
            [row["student"], row["part"], f"{row['out_of']:g}", row["status"], _cut(row["answer"])] for row in rows
        )
        output.print_table(("Student", "Part", "Out of", "Status", "Answer"), shown, right=("Out of",))
    else:
        click.echo("No answer awaits a person.")


def _cut(text: str) -> str:
    return text if len(text) <= _ANSWER_SHOWN else text[: _ANSWER_SHOWN - 3] + "..."


@click.command()
@options.release
@click.argument("number", type=int)
@changing.logged
def undo(release: Path, number: int, **logged: Any) -> None:
    """Take back one change.

    NUMBER is from `autograder log`. Later changes stay in force, and the log keeps both the change and its undoing.
    """
    changing.run_change(release, lambda editor: editor.undo(number), **logged)
