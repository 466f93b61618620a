"""Count a class's marks and mistakes in one pass, keeping no sheet in memory."""

from __future__ import annotations

import math
import sys
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from autograder.core.problem.model import Problem, Sheet
from autograder.release.manifest import Seat
from autograder.release.records.grade import Grade
from autograder.release.report.answers import Answer, Token, as_float
from autograder.release.report.lookalikes import Lookalikes
from autograder.release.report.relations import relation


@dataclass
class Pattern:
    """A kind of wrong answer, and the first that was seen."""

    student: str
    example: Answer
    count: int = 0


@dataclass
class PartTally:
    outcomes: Counter[str] = field(default_factory=Counter)
    # By student who answered:
    points: array[float] = field(default_factory=lambda: array("d"))
    worth: array[float] = field(default_factory=lambda: array("d"))
    prompts: list[str] = field(default_factory=list)  # empty where the student has no such part
    by_relation: dict[str, Pattern] = field(default_factory=dict)
    by_value: dict[tuple[Token, str], Pattern] = field(default_factory=dict)  # and by relation

    def pad(self, size: int) -> None:
        """Fill in for the students whose variants do not have this label."""
        if lacking := size - len(self.points):
            self.points.extend([math.nan] * lacking)
            self.worth.extend([math.nan] * lacking)
            self.prompts.extend([""] * lacking)


@dataclass
class ProblemTally:
    title: str
    parts: defaultdict[str, PartTally] = field(default_factory=lambda: defaultdict(PartTally))
    draws: dict[int, int] = field(default_factory=dict)  # a number for each different set of data and keys
    # By student who answered:
    drawn: list[int] = field(default_factory=list)
    tried: list[bool] = field(default_factory=list)
    puzzling: list[bool] = field(default_factory=list)  # no blank, zero or named mistake accounts for the marks lost
    mistakes: Counter[tuple[str, str]] = field(default_factory=Counter)  # students, by id and feedback
    mistaken_parts: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))

    @property
    def is_fixed(self) -> bool:
        return len(self.draws) == 1


class Tally:
    def __init__(self, grades: Iterable[Grade], outline: Callable[[str], Sheet], lookalikes: Lookalikes) -> None:
        self.course = ""
        self.statuses: Counter[str] = Counter()
        self.typed = 0  # the scores that have a mark typed for a whole problem
        self.typed_shares: dict[int, list[float]] = defaultdict(list)  # those marks, by problem
        self.missing: list[tuple[Seat, bool]] = []  # and whether each sent a file that could not be used
        self.to_review: list[tuple[Seat, Fraction | None, tuple[str, ...]]] = []  # each with the score, and why
        self.scores: list[tuple[float, float]] = []  # each with its maximum
        self.answered: list[tuple[Seat, str]] = []  # each with the variant
        self.repeats: list[bool] = []  # whether an earlier member of a group handed in the same file
        self.problems: dict[int, ProblemTally] = {}
        self.lookalikes = lookalikes
        self._files: set[tuple[str, str]] = set()
        for grade in grades:
            self._add(grade, outline(grade.variant))
        for problem in self.problems.values():
            for part in problem.parts.values():
                part.pad(len(self.answered))

    @property
    def fixed(self) -> list[int]:
        return [number for number, problem in self.problems.items() if problem.is_fixed]

    def _add(self, grade: Grade, sheet: Sheet) -> None:
        self.course = sheet.course
        self.statuses[grade.status] += 1
        if grade.typed and grade.score is not None:
            self.typed += 1
            for number, each in grade.typed.items():
                self.typed_shares[number].append(float((each.typed or 0) / each.out_of))
        if grade.status == "missing":
            self.missing.append((grade.seat, bool(grade.review)))
        elif grade.status == "review":
            self.to_review.append((grade.seat, grade.score, grade.review))
        if grade.score is not None:
            self.scores.append((float(grade.score), float(grade.max_score)))
        attempt = grade.attempt if grade.status not in ("excused", "dropped") else None
        marks = {part.id: part for part in attempt.result.parts} if attempt and not attempt.is_blank else {}
        work = {}
        for problem in sheet.problems:
            answers = [Answer(step, marks.get(f"{problem.number}.{step.id}")) for step in problem.parts]
            work[problem.number] = answers
            if problem.number not in self.problems:
                self.problems[problem.number] = ProblemTally(problem.title)
            tally = self.problems[problem.number]
            draw = hash((repr(sorted(problem.data.items())), *[each.key_tokens for each in answers]))
            tally.draws.setdefault(draw, len(tally.draws))
            if marks:
                tally.drawn.append(tally.draws[draw])
                self._add_problem(tally, problem, answers, grade.seat)
        self.lookalikes.add(grade, sheet, work)
        if attempt and marks:
            self.answered.append((grade.seat, grade.variant))
            self.repeats.append((attempt.sha256, attempt.variant) in self._files)
            self._files.add((attempt.sha256, attempt.variant))

    def _add_problem(self, tally: ProblemTally, problem: Problem, answers: Sequence[Answer], seat: Seat) -> None:
        made, wrong, excuses = set(), 0, 0
        for answer in answers:
            if (marked := answer.marked) is None:
                continue
            part = tally.parts[marked.label]
            part.pad(len(self.answered))
            part.prompts.append(sys.intern(answer.step.prompt))
            part.outcomes[marked.status] += 1
            worth = 0 if marked.status == "manual" else as_float(marked.max_score)
            part.points.append(as_float(marked.score) if worth else math.nan)
            part.worth.append(worth or math.nan)
            excuses += bool(marked.mistake) or marked.status == "blank"
            if marked.mistake:
                made.add((marked.mistake, problem.feedback.get(marked.mistake, marked.feedback)))
                tally.mistaken_parts[marked.mistake].add(marked.label)
            elif answer.is_unexplained:
                how = relation(answer, answers)
                wrong += 1
                excuses += how == "Zero"
                part.by_relation.setdefault(how, Pattern(seat.student.id, answer)).count += 1
                if tally.is_fixed:
                    part.by_value.setdefault((answer.token, how), Pattern(seat.student.id, answer)).count += 1
        tally.mistakes.update(sorted(made))
        tally.tried.append(any(answer.marked and answer.marked.typed for answer in answers))
        tally.puzzling.append(bool(wrong) and not excuses)
