"""The gradebook read downwards: a column for each assignment, the class's means and the spread of its totals."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from statistics import fmean
from typing import NamedTuple

from autograder.course.course import Course
from autograder.course.course_file import CourseFile
from autograder.course.gradebook.book import Row
from autograder.course.gradebook.totals import letter_for
from autograder.course.issued import IssuedAssignment

_BANDS = {"90+": 90, "80s": 80, "70s": 70, "60s": 60, "0–59": 0}  # for a course that has no letters


class Column(NamedTuple):
    assignment: IssuedAssignment
    title: str  # which no other column has
    out_of: Fraction  # for most students; a regrade may have dropped a problem for only some
    mean: Fraction | None  # in points, of the marks that count

    @property
    def name(self) -> str:
        return self.assignment.name


def columns_of(course: Course, rows: Sequence[Row]) -> list[Column]:
    assignments, columns = course.assignments, []
    titles = Counter(each.title.casefold() for each in assignments.values())
    for name, assignment in assignments.items():
        cells = [row.cells[name] for row in rows if name in row.cells]
        usual = Counter(cell.score.out_of.as_integer_ratio() for cell in cells).most_common(1)
        out_of = Fraction(*usual[0][0]) if usual else sum(assignment.records.release.points, Fraction(0))
        marks = filter(None, (cell.mark for cell in cells))
        share = mean_of(_share(*mark) for mark in marks)
        title = assignment.title if titles[assignment.title.casefold()] == 1 else f"{assignment.title} [{name}]"
        columns.append(Column(assignment, title, out_of, share and share * out_of))
    return columns


def _share(points: Fraction, out_of: Fraction) -> float | None:
    (a, b), (c, d) = points.as_integer_ratio(), out_of.as_integer_ratio()  # several times as fast as dividing them
    return a * d / (b * c) if c else None


def mean_of(values: Iterable[Fraction | float | None]) -> Fraction | None:
    """The mean of those that are not None. It is only for showing, so it need not be exact."""
    numbers = [float(each) for each in values if each is not None]
    return Fraction(f"{fmean(numbers):.9f}") if numbers else None


def spread_of(file: CourseFile, rows: Sequence[Row]) -> dict[str, int]:
    """How many students have each letter, from the highest. Without letters, totals are counted in bands of ten."""
    letters = file.letters or {band: Fraction(least) for band, least in _BANDS.items()}
    totals = (row.total for row in rows if row.total.percent is not None)
    counts = Counter(each.letter or letter_for(each.percent, letters) for each in totals)
    spread = {letter: counts[letter] for letter in sorted(letters, key=letters.__getitem__, reverse=True)}
    return spread | ({"None": counts[""]} if counts[""] else {})
