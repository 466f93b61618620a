"""Commands that get worksheets to students: `print`, `mail-merge`, `reissue` and `large-print`."""

from pathlib import Path

import click

from autograder.cli import options, output
from autograder.core.formula.text import counted
from autograder.course.sharing.releases import changing_release, issuing_sheets

_sections = click.option("--section", "sections", multiple=True, metavar="NAME", help="Only this section; repeatable.")


@click.command()
@options.release
@options.students
@_sections
@click.option("--single-sided", is_flag=True, help="Add no page to a sheet of an odd length.")
@click.option(
    "--spares", type=click.IntRange(min=0), metavar="N", help="On paper, how many copies with no name.  [default: 3]"
)
@click.option("--first-copy", type=click.IntRange(min=1), metavar="N", help="Print only spares, numbered from N.")
@options.out("The PDF.  [default: RELEASE/print.pdf]")
def print_worksheets(
    release: Path,
    students: tuple[str, ...],
    sections: tuple[str, ...],
    single_sided: bool,
    spares: int | None,
    first_copy: int | None,
    out: Path | None,
) -> None:
    """Join the worksheets into one PDF for the printer.

    Printed on both sides, each student starts on a fresh sheet. Sections stay together. Name students, by email,
    id or login, to print only theirs. Sheets that are answered on paper are followed by a few spares.

    \b
    Example:
      autograder print release
    """
    from autograder.files.paths import replacing
    from autograder.release.destinations import check_class_file
    from autograder.release.manifest import Release
    from autograder.release.use_cases.printing import PRINT_FILE, PrintRequest, print_class

    opened, path = Release.open(release), out or release / PRINT_FILE
    check_class_file(opened.folders, path, ".pdf")
    request = PrintRequest(students, sections, spares, first_copy, duplex=not single_sided)
    with replacing(path) as pdf, output.progress_bars() as progress:
        printed = print_class(opened, pdf, request, changing=lambda: changing_release(release), progress=progress)
    unnamed = f"{len(printed.serials)} {'copies' if printed.serials[1:] else 'copy'} with no name"
    what = [counted(printed.named, "worksheet")] * bool(printed.named) + [unnamed] * bool(printed.serials)
    paper = "" if single_sided else f" Print it on both sides: {counted(printed.pages // 2, 'sheet')} of paper."
    click.echo(f"Wrote {path}: {' and '.join(what)} on {counted(printed.pages, 'page')}.{paper}")
    if printed.serials:
        more = ("--first-copy", str(printed.serials[-1] + 1), "--spares", "10", "-o", "more.pdf")
        click.echo("Each copy has its own codes, so do not photocopy one. For more:")
        click.echo("  " + output.command_line("print", release, *more))


@click.command()
@options.release
@options.students
@_sections
@options.out("The CSV.  [default: RELEASE/mail-merge.csv]")
@click.option("--url", metavar="URL", help="Add each student's private link to the service at this address.")
def mail_merge(
    release: Path, students: tuple[str, ...], sections: tuple[str, ...], out: Path | None, url: str | None
) -> None:
    """List each student's email and attachments, as CSV.

    The paths are full ones, so run this on the computer that sends the mail. Name students, by email, id or login,
    to list only them.

    \b
    Example:
      autograder mail-merge release
    """
    from autograder.release.build.handing_out import MERGE_FILE, chosen_seats, write_mail_merge
    from autograder.release.manifest import Release

    opened, path = Release.open(release), out or release / MERGE_FILE
    seats = chosen_seats(opened, students, sections)
    links = None
    if url:
        from autograder.release.records import open_records
        from autograder.release.records.links import student_links

        with open_records(opened) as records:
            links = student_links(records, seats, url)
    left_out = write_mail_merge(opened, seats, path, links)
    output.warn([f"{seat.student.id} has no email, and is left out. Add one to the roster." for seat in left_out])
    click.echo(f"Wrote {path}: {counted(len(seats) - len(left_out), 'student')}.")


@click.command()
@options.release
@click.argument("student")
@click.option("--assignment", metavar="FILE", help="The assignment, where it uses problem or data files of your own.")
@options.no_pdf
def reissue(release: Path, student: str, assignment: str | None, no_pdf: bool) -> None:
    """Give one student a new variant.

    The old variant stays frozen and its marks stay on record, but a further file for it is refused, with the reason.
    Nobody else's work changes.

    \b
    Example:
      autograder reissue release student01@example.edu
    """
    from autograder.release.use_cases.reissuing import reissue_variant

    with issuing_sheets(release):
        done = reissue_variant(release, student, assignment, pdf=not no_pdf)
    seat, folders = done.seat, done.release.folders
    output.warn(done.warnings)
    click.echo(f"{output.printable(seat.student.id)} now has variant {seat.variant}, in place of {seat.replaced[-1]}.")
    output.print_places([(folders.handout(seat), "give them this")])
    click.echo("Any print file, mail merge or export made earlier has the old variant: make it again.")


@click.command()
@options.release
@click.argument("students", nargs=-1, required=True, metavar="STUDENT...")
@click.option("--off", is_flag=True, help="Go back to ordinary print.")
def large_print(release: Path, students: tuple[str, ...], off: bool) -> None:
    """Give some students their pages in large print.

    Their worksheets and solutions are made again, with the same variant. The release remembers the choice, and
    nobody else's files change.

    \b
    Example:
      autograder large-print release student01@example.edu
    """
    from autograder.release.use_cases.enlarging import set_large_print

    with changing_release(release):
        done = set_large_print(release, students, on=not off)
    output.warn(done.warnings)
    size = "ordinary" if off else "large"
    click.echo(f"{counted(len(done.seats), 'student')} now {'has' if len(done.seats) == 1 else 'have'} {size} print.")
    output.print_places([(done.release.folders.handout(seat), "give them this") for seat in done.seats])
    click.echo("Any print file made earlier has the old pages: make it again.")
