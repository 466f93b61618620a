"""How surprising it is that one problem's answers suit another variant.

Variants are drawn independently, so an honest answer suits another variant with the chance p that any variant has that
value. Each answer multiplies the odds by MISS + (1 - MISS) / p where it suits, and by MISS where it does not. That
averages 1 under chance, so by Markov's inequality odds of k or more come at most once in k comparisons.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from autograder.core.formula.tree import names_in, walk
from autograder.core.problem.model import Problem
from autograder.release.report.answers import Answer, Token
from autograder.release.report.value_index import Rows, ValueIndex

MISS = 0.1  # the share of a copy's answers that are expected to differ from the original
_FEWEST_PAIRS = 3  # from which a rate of agreement is believed


@dataclass(frozen=True, slots=True)
class Clue:
    label: str
    token: Token
    slack: float
    follows: tuple[str, ...] | None  # the parts that fix this one; None where it also needs the sheet's data


def clues_of(problem: Problem, answers: Sequence[Answer]) -> tuple[Clue, ...]:
    typed = [answer for answer in answers if answer.typed]
    numbers = [number for answer in typed if not isinstance(answer.token, str) for number in answer.token]
    places = next((count for count in (1, 2) if all(round(each, count) == each for each in numbers)), 3)
    slack = max(0.0021, 0.5 * 10**-places + 0.0006)  # a copy may be a rounding of what was already rounded
    follows = _fixed_by(problem)
    return tuple(Clue(answer.step.label, answer.token, slack, follows[answer.step.id]) for answer in typed)


def _fixed_by(problem: Problem) -> dict[str, tuple[str, ...] | None]:
    follows: dict[str, tuple[str, ...] | None] = {}
    labels = {step.id: step.label for step in problem.steps}
    for step in problem.steps:
        inputs = [(labels[name],) if labels[name] else follows[name] for name in names_in(step.formula, "ref")]
        needs_data = not inputs or None in inputs or any(node[0] == "given" for node in walk(step.formula))
        follows[step.id] = None if needs_data else tuple(label for each in inputs for label in each or ())
    return follows


def _log_factor(chance: float) -> float:
    return math.log(MISS + (1 - MISS) / chance)


class Coincidences:
    """The values of every variant in a class, by label."""

    def __init__(self) -> None:
        self.size = 0
        key_numbers: dict[Token, int] = {}
        self.parts: defaultdict[str, ValueIndex] = defaultdict(lambda: ValueIndex(key_numbers))
        self._agreeing: dict[frozenset[str], int] = {}

    def look_up(self, clues: Sequence[Clue]) -> list[Rows]:
        return [self.parts[clue.label].suited(clue.token, clue.slack) for clue in clues]

    def ceilings(self, suited: Sequence[Rows]) -> NDArray[np.float64]:
        """Each variant's log odds if parts were independent. `log_odds` is never more, so this makes a shortlist."""
        found = np.full(self.size, len(suited) * math.log(MISS))
        for rows in suited:
            if len(rows):
                found[rows] += _log_factor(len(rows) / self.size) - math.log(MISS)
        return found

    def log_odds(self, clues: Sequence[Clue], suited: Sequence[Rows], row: int) -> float:
        matched: list[tuple[Clue, Rows]] = []
        total = 0.0
        for clue, rows in zip(clues, suited, strict=True):
            if row in rows:
                total += _log_factor(max(self._chances(clue, rows, matched)))
                matched.append((clue, rows))
            else:
                total += math.log(MISS)
        return total

    def _chances(self, clue: Clue, rows: Rows, matched: Sequence[tuple[Clue, Rows]]) -> Iterator[float]:
        """Estimates of the chance of this match, given the earlier ones. The largest is used."""
        alone = len(rows) / self.size
        yield alone
        labels = [earlier.label for earlier, _ in matched]
        if clue.follows is not None and set(clue.follows) <= set(labels):
            yield 1.0
            return
        # The same value again suits as often as a variant's two keys are equal.
        for label in (earlier.label for earlier, _ in matched if earlier.token == clue.token):
            yield float(np.mean(self.parts[label].keys(self.size) == self.parts[clue.label].keys(self.size)))
        for count in range(1, len(labels) + 1):
            for given in (labels[count - 1 : count], labels[:count], labels[-count:]):
                if (pairs := self._pairs_agreeing(given)) >= _FEWEST_PAIRS:
                    yield self._pairs_agreeing([*given, clue.label]) / pairs
        all_so_far = None
        for _, earlier_rows in matched:
            all_so_far = earlier_rows if all_so_far is None else np.intersect1d(all_so_far, earlier_rows, True)
            for among in (earlier_rows, all_so_far):
                # The variant in question is in both by selection, so it counts only as any variant would.
                yield (len(np.intersect1d(among, rows, True)) - 1 + alone) / len(among)

    def _pairs_agreeing(self, labels: Sequence[str]) -> int:
        """How many pairs of variants have the same keys for all of these parts."""
        name = frozenset(labels)
        if name not in self._agreeing:
            groups = np.zeros(self.size, np.int64)
            for label in name:
                keys = self.parts[label].keys(self.size)
                groups = np.unique(groups * (self.size + 1) + keys + 1, return_inverse=True)[1]
            counts = np.bincount(groups)
            self._agreeing[name] = int((counts * (counts - 1) // 2).sum())
        return self._agreeing[name]
