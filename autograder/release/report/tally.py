"""One pass over a class, which keeps counts and marks but no sheet."""

from __future__ import annotations

import json
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from autograder.core.problem.model import Problem, Sheet
from autograder.release.manifest import Seat
from autograder.release.records.standing import Standing
from autograder.release.report.answers import Answer
from autograder.release.report.lookalikes import Lookalikes
from autograder.release.report.relations import relation


@dataclass
class Pattern:
    count: int = 0
    example: tuple[str, Answer] | None = None  # whose, and what


@dataclass
class PartTally:
    prompts: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)
    # By student who answered:
    points: array[float] = field(default_factory=lambda: array("d"))
    worth: array[float] = field(default_factory=lambda: array("d"))
    asked: array[int] = field(default_factory=lambda: array("q"))  # the prompt's place in `prompts`, or -1
    places: dict[str, int] = field(default_factory=dict)
    by_relation: defaultdict[str, Pattern] = field(default_factory=lambda: defaultdict(Pattern))
    by_value: defaultdict[object, Pattern] = field(default_factory=lambda: defaultdict(Pattern))

    def pad(self, size: int) -> None:
        """Fill in for the students whose variants do not have this label."""
        lacking = size - len(self.points)
        self.points.extend([math.nan] * lacking)
        self.worth.extend([math.nan] * lacking)
        self.asked.extend([-1] * lacking)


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
    def __init__(
        self, seats: Sequence[Seat], spares: Sequence[str], standings: Iterable[Standing], sheet: Callable[[str], Sheet]
    ) -> None:
        self.course = ""
        self.statuses: Counter[str] = Counter()
        self.scores: list[tuple[float, float]] = []  # each with its maximum
        self.answered: list[tuple[Seat, str]] = []  # each with the variant
        self.repeats: list[bool] = []  # whether an earlier member of a group handed in the same file
        self.problems: dict[int, ProblemTally] = {}
        self.lookalikes = Lookalikes(seats, spares)
        self._files: set[tuple[str, str]] = set()
        for standing in standings:
            self._add(standing, sheet(standing.variant))
        for problem in self.problems.values():
            for part in problem.parts.values():
                part.pad(len(self.answered))

    @property
    def fixed(self) -> list[int]:
        return [number for number, problem in self.problems.items() if problem.is_fixed]

    def _add(self, standing: Standing, sheet: Sheet) -> None:
        self.course = sheet.course
        self.statuses[standing.status] += 1
        if standing.score is not None:
            self.scores.append((float(standing.score), float(standing.max_score)))
        attempt = standing.attempt if standing.status != "excused" else None
        marks = {part.id: part for part in attempt.result.parts} if attempt and not attempt.is_blank else {}
        work = {}
        for problem in sheet.problems:
            answers = [Answer(step, marks.get(f"{problem.number}.{step.id}")) for step in problem.parts]
            work[problem.number] = answers
            tally = self.problems.setdefault(problem.number, ProblemTally(problem.title))
            draw = hash((json.dumps(problem.data, sort_keys=True), *(tuple(each.key_tokens) for each in answers)))
            tally.draws.setdefault(draw, len(tally.draws))
            if marks:
                tally.drawn.append(tally.draws[draw])
                self._add_problem(tally, problem, answers, standing.seat)
        self.lookalikes.add(standing, sheet, work)
        if attempt and marks:
            self.answered.append((standing.seat, standing.variant))
            self.repeats.append((attempt.sha256, attempt.variant) in self._files)
            self._files.add((attempt.sha256, attempt.variant))

    def _add_problem(self, tally: ProblemTally, problem: Problem, answers: Sequence[Answer], seat: Seat) -> None:
        made, wrong, excuses = set(), 0, 0
        for answer in answers:
            if (marked := answer.marked) is None:
                continue
            part, prompt = tally.parts[marked.label], answer.step.prompt
            part.pad(len(self.answered))
            part.prompts[prompt] += 1
            part.asked.append(part.places.setdefault(prompt, len(part.places)))
            part.outcomes[marked.status] += 1
            counts = marked.status != "manual" and marked.max_score
            part.points.append(float(marked.score) if counts else math.nan)
            part.worth.append(float(marked.max_score) if counts else math.nan)
            excuses += bool(marked.mistake) or marked.status == "blank"
            if marked.mistake:
                made.add((marked.mistake, problem.feedback.get(marked.mistake, marked.feedback)))
                tally.mistaken_parts[marked.mistake].add(marked.label)
            elif answer.is_unexplained:
                how = relation(answer, answers)
                wrong += 1
                excuses += how == "Zero"
                for pattern in [part.by_relation[how]] + ([part.by_value[answer.token, how]] if tally.is_fixed else []):
                    pattern.count += 1
                    pattern.example = pattern.example or (seat.student.id, answer)
        tally.mistakes.update(sorted(made))
        tally.tried.append(any(answer.marked and answer.marked.typed for answer in answers))
        tally.puzzling.append(bool(wrong) and not excuses)
