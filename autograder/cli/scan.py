"""The `scan` command, which takes in a copier's PDFs and photos."""

from collections import Counter
from pathlib import Path

import click

from autograder.cli import options, output
from autograder.core.formula.text import counted


@click.command()
@options.release
@click.argument("files", nargs=-1, required=True, type=options.EXISTING_FILE, metavar="FILE...")
@options.as_json
@options.jobs
def scan(release: Path, files: tuple[Path, ...], as_json: bool, jobs: int) -> None:
    """Take in scans and photos of sheets that were written on.

    The pages can be in any order and any way up. All are kept, and scanning them again changes nothing. Marks appear
    once the answers are confirmed, on the staff site.

    \b
    Example:
      autograder scan ml101/releases/midterm stack1.pdf stack2.pdf
    """
    from autograder.release.records import records_at
    from autograder.release.records.history import current_user
    from autograder.release.scans.files import ScanFile
    from autograder.release.use_cases.scanning import take_in
    from autograder.release.workers import Workers

    statuses: Counter[str] = Counter()
    with records_at(release) as records, output.progress_bars() as progress, Workers(jobs, progress) as workers:
        for page in take_in(records, [ScanFile(path, str(path)) for path in files], current_user(), workers):
            statuses[page.status] += 1
            if as_json:
                output.print_json(page.to_json())
    if not as_json:
        counts = ", ".join(f"{count} {status}" for status, count in statuses.items())
        click.echo(f"Read {counted(statuses.total(), 'page')}: {counts}.")
