"""The `exam` command, which prints versions of a paper exam."""

from fractions import Fraction
from pathlib import Path
from typing import Literal

import click

from autograder.cli import options, output
from autograder.cli.build import advise_on_paper, run_build, summary
from autograder.core.formula.text import counted


@click.command()
@click.argument("assignment")
@click.option("--out", type=options.PATH, required=True, metavar="FOLDER", help="The folder to make, or to add to.")
@click.option(
    "--roster",
    "rosters",
    type=options.PATH,
    multiple=True,
    metavar="FILE",
    help="The class. The folder is then a release, whose sheets can be scanned and marked.",
)
@click.option(
    "--unnamed/--named",
    default=None,
    help="With a roster: print shared copies with boxes for a name and an id, or each student's own.  [default: named]",
)
@click.option(
    "--versions", type=click.IntRange(1, 6), metavar="N", help="How many; 1 is a common sheet.  [default: 4, A to D]"
)
@click.option("--paper", type=click.Choice(["letter", "a4"], case_sensitive=False), help="In place of the file's own.")
@click.option("--large-print", is_flag=True, help="17 point type, with larger figures and boxes.")
@click.option("--large-copy", multiple=True, metavar="LETTER", help="Also set this version in large print. Repeatable.")
@click.option(
    "--points",
    type=click.FloatRange(0.5, 10_000),
    metavar="TOTAL",
    help="The exam's total, shared among the problems in proportion to their own points.",
)
@click.option("--no-cover", is_flag=True, help="A short heading in place of the cover page, as for a quiz.")
@click.option(
    "--extra-pages", type=click.IntRange(0, 20), default=0, metavar="N", help="Pages for working, at the end."
)
@options.no_pdf
@options.jobs
def exam(
    assignment: str,
    out: Path,
    rosters: tuple[Path, ...],
    unnamed: bool | None,
    versions: int | None,
    paper: Literal["letter", "a4"] | None,
    large_print: bool,
    large_copy: tuple[str, ...],
    points: float | None,
    no_cover: bool,
    extra_pages: int,
    no_pdf: bool,
    jobs: int,
) -> None:
    """Make an exam's versions, key and rubric.

    The versions have the same questions, points and amount of work, and different answers. FOLDER/handouts is for
    the students; the key, the rubric and the worked solutions are in FOLDER/private.

    The versions are drawn once. Run the command again to set the same ones on other paper or in large print.

    With --roster the folder is also a release, for `print`, `scan`, `grade` and the rest. Run the command again to
    add students who join late.

    \b
    Examples:
      autograder exam assignment.toml --out midterm
      autograder exam assignment.toml --out exam --roster roster.csv
      autograder exam assignment.toml --out midterm --large-copy A
      autograder exam assignment.toml --out final --points 100
      autograder exam assignment.toml --out quiz --versions 1 --no-cover
    """
    from autograder.bank import load_assignment
    from autograder.release.build.exam_mode import ExamRequest
    from autograder.release.exams.making import make_exam
    from autograder.release.exams.pages import Booklet
    from autograder.render.pages import Layout

    if points is not None and points % 0.5 != 0:
        raise click.BadParameter("give a whole or half number of points.", param_hint="--points")
    loaded = load_assignment(assignment)
    layout = Layout(paper or loaded.paper, large_print or loaded.large_print)
    versions, total = versions or loaded.versions, None if points is None else Fraction(points)
    booklet = Booklet(not no_cover, extra_pages)
    if rosters:
        if large_copy:
            raise click.UsageError(
                "With a roster, use `autograder large-print FOLDER STUDENT` in place of --large-copy."
            )
        request = ExamRequest(
            versions,
            ExamRequest.of(loaded).named if unnamed is None else not unnamed,
            total,
            booklet if no_cover or extra_pages else None,
            layout if paper or large_print else None,
        )
        built = run_build(assignment, rosters, out, pdf=not no_pdf, jobs=jobs, exam=request)
        click.echo(summary(built))
        advise_on_paper(built)
        return
    if unnamed is False:
        raise click.UsageError("--named needs the students' names. Add --roster.")
    with output.progress_bars() as progress:
        made = make_exam(
            loaded,
            out,
            versions,
            layout,
            total=total,
            booklet=booklet,
            large_copies=[letter.upper() for letter in large_copy],
            pdf=not no_pdf,
            progress=progress,
        )
    output.warn(made.warnings)
    what = "one common sheet" if made.versions == 1 else f"{made.versions} versions"
    length = f", of {counted(made.pages, 'page')}{' each' * (made.versions > 1)}" if made.pages else ""
    click.echo(f'{"Drew" if made.is_new else "Kept"} {what} of "{output.printable(loaded.title)}"{length}.')
    output.print_places(made.places)
