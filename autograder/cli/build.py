"""The `build` command, which issues an assignment to a class."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from autograder.cli import options, output
from autograder.core.formula.text import counted
from autograder.course.sharing.releases import issuing_sheets

if TYPE_CHECKING:
    from autograder.release.build.building import Built
    from autograder.release.build.exam_mode import ExamRequest


@click.command()
@click.argument("assignment")
@click.option(
    "--roster",
    "rosters",
    type=options.PATH,
    multiple=True,
    required=True,
    metavar="FILE",
    help="The class, as CSV, TSV or xlsx. Repeat it to join two rosters by id.",
)
@click.option("--out", type=options.PATH, required=True, metavar="RELEASE", help="The folder to make, or to add to.")
@click.option(
    "--spares",
    type=click.IntRange(0, 1000),
    metavar="N",
    help="Also freeze N variants for students who join late. Gradescope shows one to an email that it does not know.",
)
@click.option("--drop-absent", is_flag=True, help="The roster is the whole class: whoever it lacks has dropped.")
@click.option(
    "--large-print", multiple=True, metavar="STUDENT", help="Give this student large print, from now on; repeatable."
)
@options.no_pdf
@options.jobs
def build(
    assignment: str,
    rosters: tuple[Path, ...],
    out: Path,
    spares: int | None,
    drop_absent: bool,
    large_print: tuple[str, ...],
    no_pdf: bool,
    jobs: int,
) -> None:
    """Issue a different worksheet to every student.

    RELEASE/handouts has a folder for each student, and is safe to give out. Keys, solutions and the secret are in
    RELEASE/private.

    Issued work is never overwritten. Run the same command again to add new students or missing PDFs, or to drop
    those whose status in the roster is Dropped.

    \b
    Example:
      autograder build assignment.toml --roster roster.csv --out release
    """
    built = run_build(
        assignment,
        rosters,
        out,
        pdf=not no_pdf,
        jobs=jobs,
        spares=spares,
        drop_absent=drop_absent,
        large_print=large_print,
    )
    click.echo(summary(built))
    if built.release.on_paper:
        advise_on_paper(built)
        return
    output.print_places(
        [(out / "handouts", "a folder to give to each student"), (out / "private", "keys and solutions: keep these")]
    )
    output.heading("To hand them out:")
    output.print_places(
        [
            (output.command_line("print", out), "one PDF for the printer"),
            (output.command_line("mail-merge", out), "a CSV of emails and attachments"),
        ]
    )
    output.heading("When the answers are in:")
    click.echo("  " + output.command_line("grade", out, "SUBMISSIONS"))


def advise_on_paper(built: Built) -> None:
    """Say what to do next with sheets that are to be scanned."""
    from autograder.release.build.exam_mode import key_file

    release, folders = built.release, built.release.folders
    lacking = sum(not (folders.handout(seat) / "worksheet.pdf").exists() for seat in release.enrolled)
    places = [
        (folders.root / "handouts", "a folder for each student"),
        (folders.private, "keys and solutions: keep these"),
    ]
    if release.exam:
        suffix = ".pdf" if key_file(release, "key", ".pdf").exists() else ".html"
        places.append((key_file(release, "key", suffix), "the versions' answers, side by side"))
        places.append((key_file(release, "rubric", suffix), "the wrong value that each common mistake gives"))
    output.print_places(places)
    if lacking:
        output.heading(f"There is no PDF for {counted(lacking, 'student')}, and only a PDF can be scanned.")
        click.echo("  Run the same command again without --no-pdf, on a computer that has pdflatex.")
        return
    output.heading("To print them, with a few spares:")
    click.echo("  " + output.command_line("print", folders.root))
    output.heading("When they have been written on, scan them, and then:")
    click.echo("  " + output.command_line("scan", folders.root, "SCANS.pdf"))


def run_build(
    assignment: str | Path,
    rosters: Sequence[Path],
    out: Path,
    *,
    pdf: bool,
    jobs: int,
    spares: int | None = None,
    drop_absent: bool = False,
    large_print: Sequence[str] = (),
    exam: ExamRequest | None = None,
) -> Built:
    from autograder.release.workers import collect_garbage_rarely

    collect_garbage_rarely()  # before the slow imports, which would start it a hundred times
    from autograder.bank import load_assignment
    from autograder.release.build.building import build_release
    from autograder.release.roster import read_roster

    loaded, roster = load_assignment(assignment), read_roster(rosters)
    with issuing_sheets(out), output.progress_bars() as progress:
        built = build_release(
            loaded,
            roster,
            out,
            spares=spares,
            drop_absent=drop_absent,
            large_print=large_print,
            exam=exam,
            pdf=pdf,
            jobs=jobs,
            progress=progress,
        )
    output.warn(built.warnings)
    return built


def summary(built: Built) -> str:
    kept = len(built.release.enrolled) - len(built.added)
    dropped = len(built.release.seats) - len(built.release.enrolled)
    spares = len(built.release.spares)
    versions = len(built.release.unnamed) if built.release.exam and built.added else 0
    large = sum(seat.large_print for seat in built.release.enrolled)
    sentences = [
        (
            built.added,
            f'Issued "{output.printable(built.release.title)}" to {counted(len(built.added), "student")}.',
        ),
        (versions > 1, f"They share {versions} versions."),
        (kept, f"Kept the worksheets already issued to {counted(kept, 'student')}."),
        (dropped, f"Left out {counted(dropped, 'student')} who dropped."),
        (large, f"{counted(large, 'student')} {'has' if large == 1 else 'have'} large print."),
        (spares, f"The release has {counted(spares, 'spare variant')}."),
        (built.restored, f"Restored missing files for {counted(built.restored, 'student')}."),
        (built.pdfs, f"Typeset {counted(built.pdfs, 'PDF')}."),
    ]
    return " ".join(sentence for applies, sentence in sentences if applies)
