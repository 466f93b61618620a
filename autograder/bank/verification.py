"""Proofread a problem over many variants."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from statistics import median
from typing import Any

from autograder.bank.assignment import is_assignment, load_assignment
from autograder.bank.fairness import Fairness, fairness
from autograder.bank.groups import Group
from autograder.bank.source import Source, fingerprint, load_problem
from autograder.core.errors import InputError
from autograder.core.formula.checks import type_errors
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.operations import effort
from autograder.core.formula.values import numbers_in, single
from autograder.core.kinds import kind_of
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.core.marking.simulate import careful_answers
from autograder.core.problem.model import Problem
from autograder.solver.dice import Dice
from autograder.solver.screening import defects

# Simulating a slip in every part is the slow check, so it takes a sample.
SIMULATED = 40
LARGEST_KEY = 100_000
MOST_WITHOUT_WORK, MOST_FOR_COPYING, LEAST_SLIPS_CONTAINED = 0.20, 0.30, 0.95
MOST_FOR_GUESSING, _SAMPLING_ERROR = 0.45, 0.10


@dataclass(frozen=True)
class Finding:
    unfit: bool  # else it is only worth knowing
    message: str
    seeds: tuple[int, ...] = ()


@dataclass(frozen=True)
class Verification:
    problem: str
    random: bool
    variants: int
    distinct: int
    parts: tuple[int, ...]  # the fewest and the most
    operations: tuple[int, ...]  # the fewest, the median and the most that a variant's working has
    earned: Fairness | None
    findings: tuple[Finding, ...]

    @property
    def fit(self) -> bool:
        return not any(finding.unfit for finding in self.findings)

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "fit": self.fit}


def verify(
    source: Source,
    count: int,
    first_seed: int = 0,
    progress: Callable[[int], None] = lambda done: None,
    group: Group | None = None,
) -> Verification:
    """Check the variants that `solve --seed` gives, from `first_seed` up. Fixed data has only one.

    A problem that shares its data is checked on the datasets that its `group` draws.
    """
    seeds_of: dict[tuple[bool, str], list[int]] = {}
    sample: list[Problem] = []
    fingerprints: list[str] = []
    parts, operations = [], []
    for seed in range(first_seed, first_seed + (count if source.random else 1)):
        try:
            dice = Dice("seed", seed)
            drawn = group.settled(dice)[group.sources.index(source)] if group else source
            candidate = drawn.recipe.candidate(dice)
            problem = source.recipe.freeze(candidate)
        except InputError as error:
            seeds_of.setdefault((True, str(error)), []).append(seed)
            break
        for fault in dict.fromkeys(_faults(problem)):
            seeds_of.setdefault((True, fault), []).append(seed)
        found = (f"{each[0].upper()}{each[1:]}." for each in defects(candidate.work, candidate.steps, _in_general))
        for flaw in dict.fromkeys([*found, *_large_keys(problem)]):
            seeds_of.setdefault((False, flaw), []).append(seed)
        fingerprints.append(fingerprint(problem))
        parts.append(len(problem.parts))
        operations.append(sum(effort(step.formula) for step in problem.steps))
        if len(sample) < SIMULATED:
            sample.append(problem)
        progress(len(fingerprints))

    findings = [Finding(unfit, message, tuple(seeds)) for (unfit, message), seeds in seeds_of.items()]
    if not sample:
        return Verification(source.place, source.random, 0, 0, (), (), None, tuple(findings))
    earned = fairness(sample)
    notes = [*_spread(fingerprints, parts, operations), *_unfairness(earned, len(sample))]
    return Verification(
        problem=source.place,
        random=source.random,
        variants=len(fingerprints),
        distinct=len(set(fingerprints)),
        parts=(min(parts), max(parts)),
        operations=(min(operations), round(median(operations)), max(operations)),
        earned=earned,
        findings=tuple(sorted([*findings, *(Finding(False, note) for note in notes)], key=lambda each: not each.unfit)),
    )


def _faults(problem: Problem) -> Iterator[str]:
    yield from problem.warnings
    keys = {step.id: single(evaluate(step.key[0])) for step in problem.steps}
    for step in problem.steps:
        for name, tree in {"": step.formula, **step.mistakes}.items():
            where = f"The mistake {name} in {step.id}" if name else f"A case of {step.id}"
            yield from (f"{where} has a type error: {reason}." for reason in type_errors(tree, keys))
    for who, answers in (("The key", key_answers), ("A student who rounds every step", careful_answers)):
        marked = zip(mark_problem(problem, answers(problem)).parts, problem.parts, strict=True)
        lost = [part.id for part, step in marked if part.status != "correct" and not kind_of(step).by_hand]
        if lost:
            yield f"{who} loses marks in {', '.join(lost)}. Widen the tolerance."


def _in_general(step: str) -> str:
    """One name for `gain.Wind` and `gain.Sky`, since each drawn table has its own words."""
    stem, _, rest = step.partition(".")
    return f"{stem}.*" if rest and not rest[0].isdecimal() else step


def _large_keys(problem: Problem) -> Iterator[str]:
    for part in problem.parts:
        if any(not -LARGEST_KEY < number < LARGEST_KEY for number in numbers_in(evaluate(part.key[0]))):
            yield f"The key of {part.id} is over {LARGEST_KEY:,}, which is awkward by hand."


def _spread(fingerprints: list[str], parts: list[int], operations: list[int]) -> Iterator[str]:
    if repeats := sum(count - 1 for count in Counter(fingerprints).values()):
        yield f"{repeats} of {len(fingerprints)} variants repeat an earlier one. `build` avoids repeats where it can."
    if min(parts) != max(parts):
        yield f"Variants have from {min(parts)} to {max(parts)} parts. Name the parts in `ask` to even them out."
    if max(operations) > 2 * min(operations):
        yield "The longest working is more than twice the shortest. Set the sizes in [draw] to even them out."


def _unfairness(earned: Fairness, variants: int) -> Iterator[str]:
    idle = {
        "Typing 0 everywhere": earned.zeros,
        "Typing one number everywhere": earned.constant * (earned.constant > earned.zeros),
        "Copying the sheet's data into the boxes": earned.givens,
        "Repeating the previous box": earned.previous,
    }
    yield from (f"{way} earns {share:.0%}." for way, share in idle.items() if share > MOST_WITHOUT_WORK)
    if earned.guesses > MOST_FOR_GUESSING:
        yield f"Guessing among the options earns {earned.guesses:.0%}. Offer more, or have some answers written in."
    # Where there are options, a copied letter is right by chance as often as a guessed one.
    if variants > 1 and earned.neighbour > max(MOST_FOR_COPYING, earned.guesses + _SAMPLING_ERROR):
        yield f"Copying a neighbour's answers earns {earned.neighbour:.0%}. Ask more parts that depend on the data."
    if earned.slips_contained < LEAST_SLIPS_CONTAINED:
        yield f"A single slip costs more than its own step in {1 - earned.slips_contained:.0%} of cases."


def sources_in(name: str) -> list[tuple[Source, Group | None]]:
    """The problems of an assignment, each with the group that it is drawn in, or a problem alone."""
    if not is_assignment(name):
        return [(load_problem(name), None)]
    assignment = load_assignment(name)
    groups = {number: group for group in assignment.groups for number in group.numbers}
    return [(source, groups[number]) for number, source in enumerate(assignment.sources, 1)]
