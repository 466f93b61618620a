"""Choose an exam's versions among many draws: alike to look at and to work, with different answers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, cycle, islice
from string import ascii_uppercase

from autograder.bank import Assignment, Source, fingerprint
from autograder.core.formula.text import listing
from autograder.core.marking.key import key_answers
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Figure
from autograder.core.problem.model import Problem, Sheet
from autograder.release.workers import Progress, no_progress
from autograder.solver.dice import Dice

_ROUNDS = 10
_DRAWS_A_VERSION = 4  # in each round
# A shared pick from a few options is often unavoidable, and tells a neighbour less than a shared number does.
_SHARED_VALUE, _SHARED_PICK = 10, 1
_LETTERS_A_PICK = 200  # a difference of this much text, about two lines, is as bad as a shared pick


@dataclass(frozen=True)
class _Draw:
    problem: Problem
    answers: dict[str, str]  # by label
    picks: frozenset[str]  # the labels of the parts that offer options
    length: int

    @staticmethod
    def of(problem: Problem) -> _Draw:
        key, parts = key_answers(problem), problem.parts
        texts = [block for block in problem.statement if isinstance(block, str)]
        texts += [text for part in parts for text in (part.prompt, *part.spec.get("choices", ()))]
        return _Draw(
            problem,
            {part.label: key[part.id] for part in parts if part.id in key},
            frozenset(part.label for part in parts if "options" in part.spec),
            sum(map(len, texts)),
        )

    def shared(self, other: _Draw) -> list[str]:
        return [label for label, answer in self.answers.items() if other.answers.get(label) == answer]

    def clash(self, other: _Draw) -> float:
        shared = sum(_SHARED_PICK if label in self.picks else _SHARED_VALUE for label in self.shared(other))
        return shared + abs(self.length - other.length) / _LETTERS_A_PICK


def shape(problem: Problem) -> tuple[object, ...]:
    """What an exam's versions should have in common, the most important first."""
    return (
        tuple(part.points for part in problem.parts),
        tuple((len(block.header), len(block.rows)) for block in problem.statement if isinstance(block, Table)),
        tuple(len(block.panels) for block in problem.statement if isinstance(block, Figure)),
        tuple(part.kind for part in problem.parts),
        len(problem.steps),  # the working that is not asked is work too
    )


def draw_versions(assignment: Assignment, secret: str, count: int, progress: Progress = no_progress) -> list[Sheet]:
    chosen = []
    for number, source in enumerate(assignment.sources, 1):
        progress("Choosing versions", number - 1, len(assignment.sources))
        chosen.append(_choose(source, secret, number, count))
    heading = assignment.course, assignment.due, assignment.instructions
    return [
        Sheet(assignment.title, letter, problems, *heading)
        for letter, problems in zip(ascii_uppercase, zip(*chosen, strict=True), strict=False)
    ]


def _choose(source: Source, secret: str, number: int, count: int) -> list[Problem]:
    def roll(index: int) -> Problem:
        return source.roll(Dice(secret, "exam", number, index), number)

    if count == 1 or not source.random:
        return [roll(0)] * count
    draws: dict[str, _Draw] = {}
    size = count * _DRAWS_A_VERSION
    for start in range(0, _ROUNDS * size, size):
        draws |= {fingerprint(problem): _Draw.of(problem) for problem in map(roll, range(start, start + size))}
        best = _best_set(list(draws.values()), count)
        if len({shape(draw.problem) for draw in best}) == 1 and not _shared_values(best):
            break
    return [draw.problem for draw in best]


def _best_set(draws: list[_Draw], count: int) -> list[_Draw]:
    """The set that clashes least, of those that agree in as much of their shape as any do."""
    for depth in range(len(shape(draws[0].problem)), -1, -1):
        groups: dict[object, list[_Draw]] = defaultdict(list)
        for draw in draws:
            groups[shape(draw.problem)[:depth]].append(draw)
        sets = [_grown(first, group, count) for group in groups.values() if len(group) >= count for first in group]
        if sets:
            return min(sets, key=lambda chosen: sum(one.clash(other) for one, other in combinations(chosen, 2)))
    return list(islice(cycle(draws), count))


def _grown(first: _Draw, group: list[_Draw], count: int) -> list[_Draw]:
    chosen = [first]
    while len(chosen) < count:
        rest = (draw for draw in group if all(draw is not each for each in chosen))
        chosen.append(min(rest, key=lambda draw: sum(map(draw.clash, chosen))))
    return chosen


def _shared_values(draws: Sequence[_Draw]) -> list[str]:
    """The parts, other than picks from options, whose answer is the same in some two of the draws."""
    shared = {label for one, other in combinations(draws, 2) for label in one.shared(other) if label not in one.picks}
    return sorted(shared, key=lambda label: (len(label), label))


def shortcomings(sheets: Sequence[Sheet]) -> Iterator[str]:
    """Where the versions fall short of being alike in form and different in their answers."""
    for problems in zip(*(sheet.problems for sheet in sheets), strict=True):
        name, distinct = f"Problem {problems[0].number}", len(set(map(fingerprint, problems)))
        yield from (f"{name}: {text}" for problem in problems for text in problem.warnings)
        if distinct == 1 < len(problems):
            yield f"{name} is the same in every version. For different answers, use a problem with random data."
        elif distinct < len(problems):
            yield f"{name} has too few variants, so some versions share it. Widen its `draw`."
        elif shared := _shared_values([_Draw.of(problem) for problem in problems]):
            yield f"{name}: some versions have the same answer to {listing(shared)}. No better set of draws was found."
        if len(set(map(shape, problems))) > 1:
            yield f"{name} differs between versions in its parts or the size of its data. Narrow its `draw`."
