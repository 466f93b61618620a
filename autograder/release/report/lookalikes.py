"""Sheets whose answers suit another student's variant. This is evidence for a person, and changes no mark."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from autograder.core.formula.values import is_zero
from autograder.core.kinds import kind_of
from autograder.core.kinds.base import Reading
from autograder.core.marking.judge import Judge
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.core.marking.result import PartResult
from autograder.core.problem.model import Problem, Sheet
from autograder.release.manifest import Seat, is_version
from autograder.release.records.grade import Grade
from autograder.release.report.answers import Answer
from autograder.release.report.coincidence import Clue, Coincidences, clues_of

LISTED_BELOW = 0.05  # a bound on the chance that an honest class would have any sheet listed
_COHERENT_SHARE = 0.8  # of that chance, which goes to the few sheets that are coherent as well as wrong
_SHORTLIST = 12


@dataclass(frozen=True)
class Line:
    label: str
    typed: str
    own_key: str
    other_key: str
    other_typed: str
    suits: bool


@dataclass(frozen=True)
class Compared:
    number: int
    own_score: Fraction
    other_score: Fraction  # what the same answers would earn on the other variant
    max_score: Fraction
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Lookalike:
    seat: Seat
    variant: str
    other_variant: str
    holders: tuple[Seat, ...]
    log_chance: float  # of so good a fit anywhere in an honest class
    problems: tuple[Compared, ...]


@dataclass(frozen=True)
class _Misfit:
    """A sheet with problems whose answers do not fit its own data."""

    seat: Seat
    variant: str
    file: str
    clues: dict[int, tuple[Clue, ...]]
    is_coherent: bool


def _fits_own_data(answers: Sequence[Answer]) -> bool:
    typed = [each.is_unexplained for each in answers if each.typed]
    return 2 * sum(typed) < len(typed)


def _is_misfit(answers: Sequence[Answer]) -> bool:
    """Whether the answers may be another sheet's. A copy earns follow-through, so a few unexplained ones suffice."""
    typed = [each for each in answers if each.typed]
    not_right = [each.is_unexplained for each in typed if not each.is_right]
    return sum(not_right) >= 2 and 2 * len(not_right) >= len(typed)


def _is_coherent(problem: Problem, answers: Sequence[Answer]) -> bool:
    """Whether there are several fresh wrong values, and others that follow: unlike one slip, and unlike guessing."""
    judge, fresh, follows = Judge(problem), set(), 0
    for answer in (each for each in answers if each.value is not None and each.marked):
        if answer.marked and answer.marked.status == "manual":
            continue
        outcome = judge.judge(judge.steps[answer.step.id], Reading(answer.value, "")).outcome
        if not is_zero(answer.value) and not kind_of(answer.step).guessable:
            by_luck = isinstance(answer.value, Fraction) and answer.value.denominator == 1
            follows += outcome == "follows" and not by_luck
            fresh |= {answer.token} if outcome == "wrong" else set()
    return follows >= 2 and len(fresh) >= 3


class Lookalikes:
    """Finds answers that fit another student's variant. Add every sheet's outline, then `find`."""

    def __init__(self, seats: Sequence[Seat], spares: Sequence[str], sheet: Callable[[str], Sheet]) -> None:
        """`sheet` gives a variant with its formulas, which few sheets need."""
        self._spares, self._sheet = spares, sheet
        self._holders: defaultdict[str, list[Seat]] = defaultdict(list)
        for seat in seats:
            for variant in (seat.variant, *seat.replaced):
                if not is_version(variant):  # a share of the class has each version, so none of them is named
                    self._holders[variant].append(seat)
        self._rows: dict[str, int] = {}
        self._values = Coincidences()
        self._misfits: list[_Misfit] = []
        self._senders: defaultdict[tuple[str, str], list[Seat]] = defaultdict(list)  # several, for a group's file

    @property
    def pairs(self) -> int:
        return len(self._misfits) * max(0, len(self._rows) - 1)

    def add(self, grade: Grade, sheet: Sheet, work: Mapping[int, Sequence[Answer]]) -> None:
        is_new = sheet.variant not in self._rows
        row = self._rows.setdefault(sheet.variant, len(self._rows))
        self._values.size = len(self._rows)
        clues, is_coherent = {}, False
        for index, problem in enumerate(sheet.problems):
            answers = work[problem.number]
            # Slips get copied too. Guesses and zeros are left out, since honest students share those.
            # So are the slips of all who share a version: among so many, any wrong value has its like.
            is_own_work = _fits_own_data(answers) and not is_version(sheet.variant)
            for answer in answers:
                if is_new and answer.keys:
                    self._values.parts[answer.step.label].add_key(row, answer.key_tokens)
                if is_own_work and answer.typed and not answer.is_right:
                    self._values.parts[answer.step.label].add(row, answer.token)
            if _is_misfit(answers):
                worked = self._sheet(sheet.variant).problems[index]
                clues[problem.number] = clues_of(worked, answers)
                is_coherent = is_coherent or _is_coherent(worked, answers)
        if grade.attempt:
            self._senders[grade.attempt.sha256, grade.variant].append(grade.seat)
            if clues:
                file = grade.attempt.sha256
                self._misfits.append(_Misfit(grade.seat, grade.variant, file, clues, is_coherent))

    def find(self, grade: Callable[[str], Grade], fixed: Sequence[int]) -> list[Lookalike]:
        """The lookalikes, the least likely first. The `fixed` problems are everyone's, so they are passed over."""
        variants, found = list(self._rows), []
        alike = Counter(misfit.is_coherent for misfit in self._misfits)
        for misfit in self._misfits if self.pairs else ():
            clues = {number: each for number, each in misfit.clues.items() if number not in fixed}
            if not clues:
                continue
            # Every comparison is paid for: each such sheet, with each other variant, on each choice of its problems.
            share = _COHERENT_SHARE if misfit.is_coherent else 1 - _COHERENT_SHARE
            log_tries = math.log(alike[misfit.is_coherent] * (len(variants) - 1) * (2 ** len(clues) - 1) / share)
            candidates = self._candidates(misfit, clues, log_tries - math.log(LISTED_BELOW))
            told: set[int] = set()
            for _, row, odds, suits in sorted(candidates, key=lambda each: -each[0]):
                holders = tuple(self._holders[variants[row]])
                own, other = self._sheet(misfit.variant), self._sheet(variants[row])
                theirs = [each for seat in holders if (each := grade(seat.student.id)).variant == other.variant]
                compared = [
                    _compare(mine, its, _by_label([grade(misfit.seat.student.id)]), _by_label(theirs), suits)
                    for mine, its in zip(own.problems, other.problems, strict=True)
                    if odds.get(mine.number, 0) > 0 and mine.number not in told
                ]
                # Which sheet the answers fit better tells a copy from its original.
                kept = {each.number: each for each in compared if each.other_score > each.own_score}
                total = sum(_either_way(odds[number]) for number in kept)
                if (log_chance := log_tries - total) < math.log(LISTED_BELOW):
                    told.update(kept)
                    problems = tuple(kept.values())
                    found.append(Lookalike(misfit.seat, own.variant, other.variant, holders, log_chance, problems))
        return sorted(found, key=lambda each: each.log_chance)

    def _candidates(
        self, misfit: _Misfit, clues: Mapping[int, Sequence[Clue]], needed: float
    ) -> Iterator[tuple[float, int, dict[int, float], set[str]]]:
        suited = {number: self._values.look_up(each) for number, each in clues.items()}
        ceilings = np.sum([np.logaddexp(0, self._values.ceilings(each)) for each in suited.values()], axis=0)
        partners = self._senders[misfit.file, misfit.variant]
        held = (code for seat in partners for code in (seat.variant, *seat.replaced))
        # Whoever sat another version than their seat's was never given that one.
        seen = {misfit.variant, *self._spares, *(code for code in held if not is_version(code))}
        ceilings[[self._rows[code] for code in seen if code in self._rows]] = -np.inf
        for row in sorted(map(int, np.flatnonzero(ceilings > needed)), key=lambda row: -ceilings[row])[:_SHORTLIST]:
            odds = {number: self._values.log_odds(clues[number], suited[number], row) for number in clues}
            if (total := sum(map(_either_way, odds.values()))) > needed:
                pairs = (pair for number in clues for pair in zip(clues[number], suited[number], strict=True))
                yield total, row, odds, {clue.label for clue, rows in pairs if row in rows}


def _either_way(log_odds: float) -> float:
    """The log odds where a problem may or may not be copied. Added over problems, this sums every choice."""
    return float(np.logaddexp(0, log_odds))


def _by_label(grades: Sequence[Grade]) -> dict[str, PartResult]:
    return {part.label: part for each in grades if each.result for part in each.result.parts}


def _compare(
    own: Problem, other: Problem, mine: Mapping[str, PartResult], theirs: Mapping[str, PartResult], suits: set[str]
) -> Compared:
    own_key, other_key = (
        {part.label: key.get(part.id, "") for part in problem.parts}
        for problem, key in ((own, key_answers(own)), (other, key_answers(other)))
    )
    own_marks, other_marks = (
        mark_problem(problem, {part.id: mine[part.label].typed for part in problem.parts if part.label in mine})
        for problem in (own, other)
    )
    typed = {label: part.typed for label, part in theirs.items()}
    lines = tuple(
        Line(label, mine[label].typed, key, other_key.get(label, ""), typed.get(label, ""), label in suits)
        for label, key in own_key.items()
        if key and label in mine
    )
    return Compared(own.number, own_marks.score, other_marks.score, own_marks.max_score, lines)
