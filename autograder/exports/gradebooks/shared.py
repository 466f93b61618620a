"""A release's grades as every gradebook export takes them, and the account of what an export did."""

from dataclasses import dataclass, field, replace
from fractions import Fraction

from autograder.release.records import Records
from autograder.release.records.grade import Grade
from autograder.render.points import points_text


@dataclass
class Exported:
    """What a gradebook export did. Each list holds students, as they should be named to the instructor."""

    column: str
    out_of: Fraction
    is_new_column: bool = False
    written: int = 0
    unmatched: list[str] = field(default_factory=list)  # in the release, but not in the other system
    strangers: list[str] = field(default_factory=list)  # the reverse
    by_name: list[str] = field(default_factory=list)  # matched by nothing surer
    missing: list[str] = field(default_factory=list)  # left out
    pending: list[str] = field(default_factory=list)  # left out, and never written as 0
    excused: list[str] = field(default_factory=list)  # left out, where the format cannot say so
    dropped: list[str] = field(default_factory=list)  # left out
    above_maximum: list[str] = field(default_factory=list)  # left out, where one would abort the import
    to_review: list[str] = field(default_factory=list)

    def add(self, grade: Grade) -> None:
        self.written += 1
        if grade.status == "review":
            self.to_review.append(grade.seat.student.id)


def class_grades(records: Records, missing_as_zero: bool) -> list[Grade]:
    """The class's grades without the work behind them, which no export shows and which is most of their size."""
    grades = (replace(each, attempt=None, result=None) for each in records.grades())
    return [
        replace(each, score=Fraction(0)) if missing_as_zero and each.status == "missing" else each for each in grades
    ]


def scaled_score(grade: Grade, most: Fraction) -> str:
    return points_text((grade.score or 0) * most / grade.max_score if grade.max_score else Fraction(0))
