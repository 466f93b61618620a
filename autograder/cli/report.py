"""The `report` command, which writes the class report."""

from pathlib import Path

import click

from autograder.cli import options, output
from autograder.course.sharing.releases import free_days_in


@click.command()
@options.release
@options.out("Where to write it.  [default: RELEASE/private/report.html]")
def report(release: Path, out: Path | None) -> None:
    """Write a page on how the class did, and what to teach next.

    It has the scores, the commonest mistakes, each part's difficulty and discrimination, unexplained wrong answers,
    variants that scored oddly, and sheets whose answers suit another student's variant. It changes no mark. It names
    students and shows keys, so keep it to staff.

    \b
    Example:
      autograder report release
    """
    from autograder.release.workers import collect_garbage_rarely

    collect_garbage_rarely()  # before the slow imports, which would start it a hundred times
    from autograder.release.report import write_report

    with output.progress_bars() as progress:
        page = write_report(release, out, progress, free_days_in(release))
    output.print_places([(page, "the class report, for staff only")])
