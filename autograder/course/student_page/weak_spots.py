"""What a student should practise: the named mistakes that they made, and the problems where they lost most."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from autograder.core.marking.result import PartResult, Result
from autograder.core.problem.model import Problem
from autograder.course.issued import IssuedAssignment
from autograder.course.student_page.overview import Overview


@dataclass(frozen=True)
class WeakSpot:
    """A problem of theirs whose marks are shown, and one named mistake in it if `mistake` is set."""

    assignment: IssuedAssignment
    problem: Problem
    parts: tuple[PartResult, ...]  # those with the mistake, or else all that are marked
    mistake: str = ""

    @property
    def result(self) -> Result:
        return Result(self.parts)

    @property
    def share(self) -> Fraction:
        return self.result.score / self.result.max_score

    @property
    def feedback(self) -> str:
        return self.problem.feedback.get(self.mistake) or self.parts[0].feedback


def weak_spots(overview: Overview) -> tuple[list[WeakSpot], list[WeakSpot]]:
    """Their named mistakes, the latest first and each once, and the problems that lost points, the weakest first."""
    mistakes: dict[tuple[str, str], WeakSpot] = {}
    problems = list(_problems_that_lost_points(overview))
    for each in problems:
        faulty = [part for part in each.parts if part.status != "correct"]
        for name in filter(None, (part.mistake for part in faulty)):
            parts = tuple(part for part in faulty if part.mistake == name)
            spot = WeakSpot(each.assignment, each.problem, parts, name)
            mistakes.setdefault((each.problem.family, spot.feedback), spot)
    return list(mistakes.values()), sorted(problems, key=lambda each: each.share)


def _problems_that_lost_points(overview: Overview) -> Iterator[WeakSpot]:
    for own in overview.past:
        if own.counted is None or own.counted.result.score == own.counted.result.max_score:
            continue
        marked = [part for part in own.counted.result.parts if part.status != "manual"]
        for problem in own.assignment.sheet(own.counted.variant, own.history).problems:
            parts = tuple(part for part in marked if part.id.startswith(f"{problem.number}."))
            if any(part.score < part.max_score for part in parts):
                yield WeakSpot(own.assignment, problem, parts)
