"""Draw the report's findings from a tally: hard parts, common mistakes, wrong answers and odd variants."""

from collections import Counter
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from autograder.core.kinds import kind_of
from autograder.release.manifest import Seat
from autograder.release.report.relations import NO_PATTERN
from autograder.release.report.statistics import Column, Outlier, discrimination, outliers
from autograder.release.report.tally import PartTally, Tally
from autograder.release.report.wording import describe

HARD_BELOW = 0.4
WEAK_BELOW = 0.1
RELIABLE_FROM = 30  # students; in a smaller class a correlation is mostly noise
_FEWEST_ASKED = 10


@dataclass(frozen=True)
class Part:
    problem: int
    label: str
    description: str  # inline Markdown
    students: int
    share: float | None  # of the points, on average; None where it is dropped or nobody has marked it
    discrimination: float | None
    blank: float

    @property
    def remark(self) -> str:
        if self.share is None:
            return "dropped or not yet marked"
        is_weak = self.discrimination is not None and self.discrimination < WEAK_BELOW
        weak = is_weak and self.students >= RELIABLE_FROM and self.share < 0.9
        return ", ".join(
            word for word, holds in (("hard", self.share < HARD_BELOW), ("check this part", weak)) if holds
        )


@dataclass(frozen=True)
class CommonMistake:
    problem: int
    id: str
    feedback: str
    labels: tuple[str, ...]
    students: int
    tried: int


@dataclass(frozen=True)
class WrongAnswers:
    label: str
    how: str
    by_value: bool
    students: int
    student: str  # whose the example is
    typed: str
    key: str


@dataclass(frozen=True)
class OddVariant:
    where: str
    prompt: str  # where it is one wording of a part, not one set of data
    sheets: tuple[tuple[Seat, str], ...]
    share: float
    expected: float
    z: float


def _all_parts(tally: Tally) -> Iterator[tuple[int, str, PartTally]]:
    for number, problem in tally.problems.items():
        for label, part in problem.parts.items():
            yield number, label, part


def _sums(tally: Tally, only: int | None = None) -> tuple[Column, Column]:
    """Each student's points, and what they were out of."""
    points, worth = np.zeros((2, len(tally.answered)))
    for number, _, part in _all_parts(tally):
        if only in (None, number):
            points += np.nan_to_num(part.points)
            worth += np.nan_to_num(part.worth)
    return points, worth


def _shares(points: Column, worth: Column) -> Column:
    return np.asarray(points / np.where(worth > 1e-9, worth, np.nan), np.float64)


def parts(tally: Tally) -> list[Part]:
    totals, found = _sums(tally)[0], []
    for number, label, part in _all_parts(tally):
        points = np.array(part.points)
        shares = _shares(points, np.array(part.worth))
        students = int((~np.isnan(shares)).sum())
        share = float(np.nanmean(shares)) if students else None
        blank = part.outcomes["blank"] / part.outcomes.total()
        asked = describe(Counter(filter(None, part.prompts)))
        found.append(Part(number, label, asked, students, share, discrimination(points, totals), blank))
    return found


def common_mistakes(tally: Tally) -> list[CommonMistake]:
    found = []
    for number, problem in tally.problems.items():
        for (name, feedback), students in problem.mistakes.items():
            labels = tuple(label for label in problem.parts if label in problem.mistaken_parts[name])
            found.append(CommonMistake(number, name, feedback, labels, students, sum(problem.tried)))
    return sorted(found, key=lambda each: -each.students / each.tried)


def wrong_answers(tally: Tally) -> list[WrongAnswers]:
    """Group the unexplained wrong answers, the largest groups first."""
    found = []
    for number, label, part in _all_parts(tally):
        by_value = tally.problems[number].is_fixed
        for name, pattern in (part.by_value if by_value else part.by_relation).items():
            answer, how = pattern.example, name if isinstance(name, str) else name[1]
            key = kind_of(answer.step).write(answer.keys[0], answer.step)
            how = "" if by_value and how == NO_PATTERN else how
            found.append(WrongAnswers(label, how, by_value, pattern.count, pattern.student, answer.typed, key))
    return sorted(found, key=lambda each: -each.students)


def odd_variants(tally: Tally, explained: Container[tuple[str, int]] = ()) -> list[OddVariant]:
    """Find variants that scored unlike the rest. `explained` has the students and problems listed elsewhere."""
    totals, most = _sums(tally)
    found = []

    def compare(points: Column, worth: Column, counts: list[bool], groups: Sequence[Hashable]) -> Iterator[Outlier]:
        shares = np.where(np.array(counts) & ~np.array(tally.repeats), _shares(points, worth), np.nan)
        yield from outliers(shares, _shares(totals - points, most - worth), groups)

    def note(where: str, prompt: str, odd: Outlier) -> None:
        sheets = tuple(tally.answered[row] for row in odd.members)
        found.append(OddVariant(where, prompt, sheets, odd.share, odd.expected, odd.z))

    for number, problem in tally.problems.items() if tally.answered else ():
        students = (seat.student.id for seat, _ in tally.answered)
        counts = [tried and (id, number) not in explained for tried, id in zip(problem.tried, students, strict=True)]
        for odd in compare(*_sums(tally, number), counts, problem.drawn):
            if sum(problem.puzzling[row] for row in odd.members) or len(odd.members) >= _FEWEST_ASKED:
                note(f"Problem {number}", "", odd)
        for label, part in problem.parts.items():
            for odd in compare(np.array(part.points), np.array(part.worth), counts, part.prompts):
                if len(odd.members) >= _FEWEST_ASKED:
                    note(label, part.prompts[odd.members[0]], odd)
    return sorted(found, key=lambda each: (len(each.sheets) == 1, -abs(each.z)))
