"""Write the class report as one HTML page."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache, partial
from pathlib import Path

import jinja2
import numpy as np

from autograder.core.errors import StaffError
from autograder.files.paths import write_atomically
from autograder.release.destinations import check_destination
from autograder.release.records import Grade, Records, records_at
from autograder.release.report import findings, plots
from autograder.release.report.lookalikes import LISTED_BELOW, Lookalikes
from autograder.release.report.relations import NO_PATTERN
from autograder.release.report.statistics import histogram, summarise
from autograder.release.report.tally import Tally
from autograder.release.report.wording import one_in, percent
from autograder.release.workers import Progress, no_progress
from autograder.render.points import points_text
from autograder.render.templating import html_environment
from autograder.resources import shipped

_SUFFIXES = (".html", ".htm")
_FINE_BINS_FROM = 100  # students


def report_page(records: Records, progress: Progress = no_progress, back: str = "") -> str:
    """One HTML page that needs no other file and no script. It names students and shows keys, so it is for staff.

    On a staff site, `back` is the path of the assignment's pages, to which it then links in place of naming commands.
    It is then only the inside of a page, for an element of the class `report-frame`.
    """
    release = records.release

    def grades() -> Iterator[Grade]:
        for done, grade in enumerate(records.grades(), 1):
            yield grade
            progress("Reading marks", done, len(release.seats))

    history = records.history()
    sheet = lru_cache(8)(partial(records.sheet, history=history, pages=False))
    outline = lru_cache(8)(partial(records.outline, history=history))
    tally = Tally(grades(), outline, Lookalikes(release.seats, release.spares, sheet))
    lookalikes = tally.lookalikes.find(lru_cache(8)(records.grade), tally.fixed)
    explained = {(each.seat.student.id, problem.number) for each in lookalikes for problem in each.problems}
    parts, wrong = findings.parts(tally), findings.wrong_answers(tally)
    scores, most = np.array(tally.scores).reshape(-1, 2).T
    return _template().render(
        release=release,
        back=back,
        tally=tally,
        summary=summarise(scores) if len(scores) else None,
        most=most.max(initial=0),
        bins=histogram(scores / np.where(most, most, 1), 20 if len(scores) >= _FINE_BINS_FROM else 10),
        parts=parts,
        scatter=plots.scatter(parts),
        plots=plots,
        reliable=len(tally.answered) >= findings.RELIABLE_FROM,
        mistakes=findings.common_mistakes(tally),
        patterns=[each for each in wrong if each.how != NO_PATTERN],
        patternless=[each for each in wrong if each.how == NO_PATTERN],
        odd=findings.odd_variants(tally, explained),
        lookalikes=lookalikes,
        listed_below=round(1 / LISTED_BELOW),
    )


def write_report(
    root: Path, target: Path | None = None, progress: Progress = no_progress, free_days: Mapping[str, int] | None = None
) -> Path:
    """Write the report, by default among the release's private files, and return its path."""
    with records_at(root) as records:
        target = target or records.release.folders.private / "report.html"
        if target.is_dir() or target.suffix.lower() not in _SUFFIXES:
            raise StaffError(f"{target}: the report is one HTML page. Give a file name that ends in .html.")
        check_destination(records.release.folders, target, "names and keys", _SUFFIXES)
        page = report_page(records.with_free_days(free_days), progress)
        write_atomically(target, page.encode("utf-8", "replace"))
    return target


@cache
def _template() -> jinja2.Template:
    environment = html_environment(jinja2.FileSystemLoader(shipped("templates")))
    environment.filters.update(percent=percent, one_in=one_in, number=_number, points=points_text)
    return environment.get_template("report.html")


def _number(value: float, places: int = 1) -> str:
    return f"{float(value):,.{places}f}".removesuffix("." + "0" * places)
