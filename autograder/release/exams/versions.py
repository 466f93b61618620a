"""Choose an exam's versions among many draws: the same questions and amount of work, with different answers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, cycle, islice
from string import ascii_uppercase

from autograder.bank import Assignment, fingerprint
from autograder.bank.groups import Group
from autograder.bank.plugins import faults_of
from autograder.bank.validation import located, validated
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.text import listing
from autograder.core.formula.values import Value
from autograder.core.kinds import kind_of
from autograder.core.problem.model import Problem, Sheet
from autograder.release.exams.workload import DIFFERENCES, Workload, calculations
from autograder.release.workers import Progress, no_progress
from autograder.solver.dice import Dice

_ROUNDS = 10
_DRAWS_A_VERSION = 4  # in each round
# A shared pick or single digit is often unavoidable, and tells a neighbour less than a shared number does.
_SHARED_VALUE, _SHARED_PICK = 10, 1
_COMMON = tuple(range(-9, 10))  # answers that count as picks
_LETTERS_A_PICK = 200  # a difference of this much text, about two lines, is as bad as a shared pick
_MOST_EXTRA_WORK = 0.2  # of one version's calculations over another's


@dataclass(frozen=True)
class _Draw:
    """One draw of a problem, with any others that share its data."""

    problems: tuple[Problem, ...]
    answers: dict[str, Value]  # by label
    picks: frozenset[str]  # the labels of the parts that have few possible answers
    length: int
    workload: tuple[object, ...]  # each field of `Workload`, for all the problems
    calculations: int

    @staticmethod
    def of(*problems: Problem) -> _Draw:
        parts = [part for problem in problems for part in problem.parts]
        answers: dict[str, Value] = {}
        picks = set()
        for part in (part for part in parts if not kind_of(part).by_hand):
            answers[part.label] = key = evaluate(part.key[0])
            if "values" in part.spec:  # a neighbour sees both the value and its letter
                answers[f"{part.label} letter"] = kind_of(part).write(key, part)
                picks.add(f"{part.label} letter")
            if ("options" in part.spec and "values" not in part.spec) or key in _COMMON:
                picks.add(part.label)
        texts = [block for problem in problems for block in problem.statement if isinstance(block, str)]
        texts += [text for part in parts for text in (part.prompt, *part.spec.get("choices", ()))]
        return _Draw(
            problems,
            answers,
            frozenset(picks),
            sum(map(len, texts)),
            tuple(zip(*map(Workload.of, problems), strict=True)),
            sum(map(calculations, problems)),
        )

    def shared(self, other: _Draw) -> list[str]:
        return [label for label, answer in self.answers.items() if other.answers.get(label) == answer]

    def clash(self, other: _Draw) -> float:
        shared = sum(_SHARED_PICK if label in self.picks else _SHARED_VALUE for label in self.shared(other))
        unequal = _SHARED_VALUE * _extra_work([self, other]) / _MOST_EXTRA_WORK
        return shared + unequal + abs(self.length - other.length) / _LETTERS_A_PICK


def _extra_work(draws: Sequence[_Draw]) -> float:
    """How much more calculation the longest has than the shortest, as a share. A few more never count for much."""
    counts = [draw.calculations for draw in draws]
    return (max(counts) - min(counts)) / max(min(counts), 20)


def draw_versions(assignment: Assignment, secret: str, count: int, progress: Progress = no_progress) -> list[Sheet]:
    """The versions, with each part's points in exact proportion to its weight."""
    chosen: list[list[_Draw]] = []
    for group in (groups := assignment.groups):
        progress("Choosing versions", len(chosen), len(groups))
        roll = _roller(group, secret)
        chosen.append(_choose(roll, count) if count > 1 and group.random else [roll(0)] * count)
    heading = assignment.course, assignment.due, assignment.instructions, assignment.passages
    sheets = []
    for letter, draws in zip(ascii_uppercase, zip(*chosen, strict=True), strict=False):
        problems = sorted((problem for draw in draws for problem in draw.problems), key=lambda each: each.number)
        sheets.append(Sheet(assignment.title, letter, tuple(problems), *heading))
    return sheets


def _roller(group: Group, secret: str) -> Callable[[int], _Draw]:
    """Make the draw of each index. Where the family can rearrange its data, all are the first in another order."""
    source, number = group.sources[0], group.numbers[0]
    family = source.recipe.family
    first = group.roll(Dice(secret, "exam", number, 0))

    def roll(index: int) -> _Draw:
        dice = Dice(secret, "exam", number, index)
        if not index:
            return _Draw.of(*first)
        if not family.rearrange or len(first) > 1:
            return _Draw.of(*group.roll(dice))
        with located(source.place), faults_of(family):
            data = family.rearrange(validated(family.data, first[0].data, "data"), dice)
        return _Draw.of(replace(source, recipe=replace(source.recipe, data=data)).roll(dice, number))

    return roll


def _choose(roll: Callable[[int], _Draw], count: int) -> list[_Draw]:
    draws: dict[str, _Draw] = {}
    size = count * _DRAWS_A_VERSION
    for start in range(0, _ROUNDS * size, size):
        draws |= {"".join(map(fingerprint, draw.problems)): draw for draw in map(roll, range(start, start + size))}
        best = _best_set(list(draws.values()), count)
        if not _differences(best) and not _shared_values(best):
            break
    return best


def _best_set(draws: list[_Draw], count: int) -> list[_Draw]:
    """The set that clashes least, of those that agree in as much of their workload as any do."""
    for depth in range(len(Workload._fields), -1, -1):
        groups: dict[object, list[_Draw]] = defaultdict(list)
        for draw in draws:
            groups[draw.workload[:depth]].append(draw)
        sets = [_grown(first, group, count) for group in groups.values() if len(group) >= count for first in group[:20]]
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
    """The parts, other than picks, whose answer is the same in some two of the draws."""
    shared = {label for one, other in combinations(draws, 2) for label in one.shared(other) if label not in one.picks}
    return sorted(shared, key=lambda label: (len(label), label))


def _differences(draws: Sequence[_Draw]) -> list[str]:
    fields = zip(*(draw.workload for draw in draws), strict=True)
    found = [name for name, values in zip(DIFFERENCES, fields, strict=True) if len(set(values)) > 1]
    if (extra := _extra_work(draws)) > _MOST_EXTRA_WORK:
        found.append(f"the amount of arithmetic (by {extra:.0%})")
    return found


def shortcomings(sheets: Sequence[Sheet]) -> Iterator[str]:
    """Where the versions fall short of being alike in their work and different in their answers."""
    for problems in zip(*(sheet.problems for sheet in sheets), strict=True):
        name, distinct = f"Problem {problems[0].number}", len(set(map(fingerprint, problems)))
        draws = list(map(_Draw.of, problems))
        yield from (f"{name}: {text}" for problem in problems for text in problem.warnings)
        if distinct == 1 < len(problems):
            yield f"{name} is the same in every version. For different answers, use a problem with random data."
        elif distinct < len(problems):
            yield f"{name} has too few variants, so some versions share it. Widen its `draw`."
        elif shared := _shared_values(draws):
            yield f"{name}: some versions have the same answer to {listing(shared)}. No better set of draws was found."
        if differences := _differences(draws):
            yield f"{name} differs between versions in {listing(differences)}. Narrow its `draw`."
