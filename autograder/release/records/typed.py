"""What the marks that a person typed for whole problems make of one student's work."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from autograder.core.formula.values import exact_sum
from autograder.core.marking.result import PartResult, Result
from autograder.core.problem.model import Sheet
from autograder.release.manifest import Release
from autograder.release.records.history import History, TypedMark
from autograder.render.points import points_text


class ProblemPoints(NamedTuple):
    """One problem of one student's grade."""

    number: int
    out_of: Fraction
    parts: Fraction | None  # what its parts earn; None if no work and no mark for a part is on record
    typed: Fraction | None = None  # it counts in place of the parts
    is_disputed: bool = False  # the parts have come to something else since it was typed

    @property
    def points(self) -> Fraction | None:
        """None while it has no mark."""
        if not self.out_of:
            return Fraction(0)
        return self.parts if self.typed is None else self.typed


def problem_of(part_id: str) -> int:
    return int(part_id.partition(".")[0])


def problem_scores(
    release: Release,
    history: History,
    typed: Mapping[int, TypedMark],
    result: Result | None,
    sheet: Callable[[], Sheet],
    *,
    has_work: bool,
) -> Iterator[ProblemPoints]:
    """Score each problem. Without `has_work`, a result holds only the marks that were given to parts by hand."""
    is_waived = any(each.action in ("drop", "full-marks") for each in history.regrades.values())
    steps = list(sheet().parts()) if is_waived else []
    for number, issued in enumerate(release.points, 1):
        own = [step for name, step in steps if problem_of(name) == number]
        parts = [part for part in result.parts if problem_of(part.id) == number] if result else []
        worth = [part.max_score for part in parts] or [step.points for step in own] or [issued]
        is_marked = has_work or any(part.has_hand_mark for part in parts)
        score = ProblemPoints(number, exact_sum(worth), exact_sum(part.score for part in parts) if is_marked else None)
        if score.out_of and (mark := typed.get(number)):
            given_to_all = exact_sum(step.points for step in own if step.waived == "full-marks")
            points = max(mark.share * score.out_of, min(given_to_all, score.out_of))
            is_new = score.parts is not None and score.parts / score.out_of != mark.seen
            score = score._replace(typed=points, is_disputed=is_new and not _may_come_to(parts, points))
        yield score


def _may_come_to(parts: list[PartResult], points: Fraction) -> bool:
    """Whether the parts agree with a mark as it is shown, or could once a person had marked the written ones."""
    least = exact_sum(part.score for part in parts)
    most = exact_sum(part.max_score if part.status in ("manual", "unreadable") else part.score for part in parts)
    return least <= points <= most or points_text(points) in (points_text(least), points_text(most))


def outside_typed(result: Result, problems: tuple[ProblemPoints, ...]) -> Result:
    """The result without the parts that a typed mark stands for."""
    typed = {each.number for each in problems if each.typed is not None}
    if not typed:
        return result
    return Result(tuple(part for part in result.parts if problem_of(part.id) not in typed), result.notes)


def typed_total(problems: tuple[ProblemPoints, ...]) -> Fraction | None:
    """None while any problem has no mark, since that is not a zero."""
    points = [each.points for each in problems if each.points is not None]
    return exact_sum(points) if len(points) == len(problems) else None


def typed_remarks(problems: tuple[ProblemPoints, ...]) -> list[str]:
    if unmarked := [str(each.number) for each in problems if each.points is None]:
        return [f"Still to be marked: problem{'s' * (len(unmarked) > 1)} {', '.join(unmarked)}."]
    marks = [
        f"problem {each.number}, {points_text(each.typed)} of {points_text(each.out_of)}"
        for each in problems
        if each.typed is not None
    ]
    return [f"Marks given for whole problems: {'; '.join(marks)}."] if marks else []


def disputes(problems: tuple[ProblemPoints, ...]) -> Iterator[str]:
    for each in problems:
        if each.is_disputed and each.typed is not None and each.parts is not None:
            typed, parts = points_text(each.typed), points_text(each.parts)
            yield f"the typed mark of {typed} counts for problem {each.number}, but its answers now earn {parts}"
