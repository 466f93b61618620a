"""Commands for a release's records: `log`, `attempts`, `unusable`, `feedback` and `database`."""

from pathlib import Path

import click

from autograder.cli import options, output
from autograder.core.formula.text import counted
from autograder.course.sharing.releases import graded_records


@click.command()
@options.release
@options.as_json
def log(release: Path, as_json: bool) -> None:
    """List every change, with who, when and why."""
    from autograder.core.rules.policy import time_text
    from autograder.release.records import records_at
    from autograder.release.use_cases import looking_up

    with records_at(release) as records:
        if as_json:
            output.print_lines(looking_up.log(records))
            return
        history = records.history()
    for change in history.changes:
        undone_by = history.undone.get(change.number)
        undone = f" (undone by change {undone_by})" if undone_by else ""
        click.secho(output.printable(f"{change.number:>3}  {change.edit.what}{undone}"), bold=not undone_by)
        click.echo(output.printable(f"     {change.who}, {time_text(change.at)}: {change.why}"))
    if not history.changes:
        click.echo("Nothing has been changed.")


@click.command()
@options.release
@click.argument("student")
@click.option("--show", type=click.IntRange(1, 10**6), metavar="N", help="Print attempt N's file, byte for byte.")
@options.as_json
def attempts(release: Path, student: str, show: int | None, as_json: bool) -> None:
    """List all that a student has handed in.

    Each score is after any late penalty. The last line gives the mark that counts.
    """
    from autograder.release.use_cases import looking_up
    from autograder.render.points import points_text

    with graded_records(release) as records:
        grade = records.grade(student)
        student = grade.seat.student.id
        if show:
            raw = records.store.raw(student, show)
            if raw is None:
                raise click.ClickException(f"{student} has no attempt {show}. Leave out --show to list theirs.")
            click.echo(raw, nl=False)
            return
        output.warn(records.store.refusals([student])[student])
        if as_json:
            output.print_lines(looking_up.attempts(records, student))
            return
        handed_in, policy = records.attempts(student), records.history_for(student).policy_for(student)
        standing = records.history().standing(student, handed_in)
    rows = []
    for each in handed_in:
        when = policy.local_text(each.submitted_at) if each.submitted_at else "unknown"
        counts = "yes" if each == grade.attempt else "" if each in standing else "withdrawn"
        kept = policy.share_kept(each.submitted_at)
        cost = f" ({points_text(each.result.score)} less {points_text(100 * (1 - kept))}%)" * (kept < 1)
        rows.append((str(each.number), when, points_text(each.result.score * kept) + cost, counts, each.source))
    if rows:
        output.print_table(("Attempt", "Handed in", "Score", "Counts", "File"), rows, right=("Attempt", "Score"))
    score = "" if grade.score is None else f", {points_text(grade.score)} / {points_text(grade.max_score)}"
    click.echo(output.printable(" ".join((f"{student}: {grade.status}{score}.", *grade.explanation))))


@click.command()
@options.release
@click.option("--show", type=click.IntRange(1, 10**6), metavar="N", help="Print file N, byte for byte.")
@options.as_json
def unusable(release: Path, show: int | None, as_json: bool) -> None:
    """List the files that were kept but not marked.

    \b
    Example:
      autograder unusable release --show 1 > scan.pdf
    """
    from autograder.release.records import records_at

    with records_at(release) as records:
        files = records.store.refused_files()
        if show and show > len(files):
            raise click.ClickException(f"There is no file {show}. Leave out --show to list them.")
        if show:
            click.echo(records.store.refused_raw(files[show - 1]), nl=False)
            return
    for number, file in enumerate(files, 1):
        if as_json:
            sender = file.student or None
            output.print_json({"number": number, "student": sender, "file": file.source, "reason": file.reason})
        else:
            click.secho(output.printable(f"{number:>3}  {file.student or 'unknown sender'}: {file.source}"), bold=True)
            click.echo(output.printable(f"     {file.reason}"))
    if not files and not as_json:
        click.echo("No file has been refused.")


@click.command()
@options.release
@options.students
@options.jobs
def feedback(release: Path, students: tuple[str, ...], jobs: int) -> None:
    """Write grades.csv and the feedback pages.

    They are made from the records, for everyone or for the students named. Pages that exist follow every change by
    themselves, so this is needed only after `grade --json`, or for work that was handed in through the service.
    """
    from autograder.release.results.gradebook import write_grades
    from autograder.release.staging import locked
    from autograder.release.workers import Workers

    with graded_records(release) as records, locked(release), output.progress_bars() as progress:
        folders, seats = records.release.folders, list(map(records.release.find, students)) or records.release.seats
        with Workers(jobs, progress) as workers:
            write_grades(records, workers, pages_for={seat.student.id for seat in seats}, afresh=True)
    pages = sum(folders.feedback(seat).exists() for seat in seats)
    output.print_places([(folders.grades, "every student's mark"), (release / "feedback", counted(pages, "page"))])


@click.command()
@options.release
@click.argument("url", required=False)
def database(release: Path, url: str | None) -> None:
    """Show where the records are kept, or move them.

    They start in a SQLite file inside the release, whose URL is `built-in`. Stop any service before moving them.
    The release remembers the URL without its password: put that in AUTOGRADER_DATABASE_PASSWORD.

    \b
    Example:
      autograder database release postgresql://grader@db.example.edu/course
    """
    from autograder.release.manifest import Release
    from autograder.release.records import location
    from autograder.release.staging import locked

    folders = Release.open(release).folders
    if url:
        with locked(release):
            location.move(folders, url)
    known = location.remembered(folders) or location.BUILT_IN
    places = {location.BUILT_IN: str(location.own_file(folders)), location.COURSE: "its course's database"}
    click.echo(f"The records are in {places.get(known, known)}")
