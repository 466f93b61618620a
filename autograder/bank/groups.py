"""Draw together the problems that share a dataset through `data_from`, so that the data is fit for them all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

from autograder.bank.plugins import faults_of
from autograder.bank.printed_once import with_data_of
from autograder.bank.reuse import Fitted, Given, Reusing, checked, commonest, dataset_fields, row_fields
from autograder.bank.source import Source
from autograder.bank.validation import located
from autograder.core.errors import AuthorError
from autograder.core.problem.model import Problem
from autograder.solver.data_table import HEADINGS
from autograder.solver.dice import Dice
from autograder.solver.family import Fields

# Counts, not times, so that a student gets the same sheet on every machine.
MOST_DATASETS = 300
MOST_COMPARED = 6  # datasets that are fit for all, where none is faultless
MOST_REFUSED = 30  # datasets in a row whose very form a later problem refuses
TRIES_A_DATASET, TRIES_ON_FIXED_DATA = 8, 200  # at what a later problem adds, such as its query


@dataclass(frozen=True)
class Group:
    """A problem and those that take their data from it. Most groups are one problem."""

    numbers: tuple[int, ...]  # in the assignment, in order
    sources: tuple[Source, ...]

    @property
    def random(self) -> bool:
        return self.sources[0].random

    def roll(self, dice: Dice) -> tuple[Problem, ...]:
        """One variant of each problem. Only the first prints the data."""
        sources = self.settled(dice)
        first, *later = (source.roll(dice, number) for source, number in zip(sources, self.numbers, strict=True))
        shortened = (with_data_of(first, each, source.recipe) for each, source in zip(later, sources[1:], strict=True))
        return (first, *shortened)

    def settled(self, dice: Dice) -> tuple[Source, ...]:
        """The problems with one draw of their data fixed. A problem that shares nothing is left to draw its own."""
        if len(self.sources) == 1 or not self.random:
            return self.sources
        owner = self.sources[0]
        unmet: list[Counter[str]] = [Counter() for _ in self.sources[1:]]
        fit: list[tuple[int, list[Fields]]] = []
        refused = 0
        for _ in range(MOST_DATASETS):
            with located(owner.place), faults_of(owner.recipe.family):
                data = owner.recipe.candidate(dice, self.numbers[0]).data
            try:
                found = self._later_problems(data, dice, unmet)
            except _Refused:
                if (refused := refused + 1) == MOST_REFUSED and not fit:
                    raise
                continue
            refused = 0
            if found:
                fit.append((sum(each.faults for each in found), [data, *(each.candidate.data for each in found)]))
                if not fit[-1][0] or len(fit) == MOST_COMPARED:
                    break
        if not fit:
            source, reasons = max(zip(self.sources[1:], unmet, strict=True), key=lambda each: each[1].total())
            raise AuthorError(
                f"{source.place}: data_from: none of {MOST_DATASETS} datasets drawn for problem {self.numbers[0]} was "
                f"fit for this problem too. {commonest(reasons)} Change the settings of either, or remove data_from."
            )
        return tuple(map(_fixed, self.sources, min(fit, key=lambda each: each[0])[1]))

    def _later_problems(self, data: Fields, dice: Dice, unmet: list[Counter[str]]) -> list[Fitted] | None:
        found = []
        for source, number, reasons in zip(self.sources[1:], self.numbers[1:], unmet, strict=True):
            datasets = repeat(_handed_over(self.sources[0], data, source), TRIES_A_DATASET)
            with located(source.place), faults_of(source.recipe.family):
                fitted = _reusing(source).best_of(datasets, dice, number, reasons)
            if fitted is None:
                return None
            found.append(fitted)
        return found


class _Refused(AuthorError):
    """A later problem's family cannot hold a dataset, as when it needs labels of ±1 and they are words."""


def groups_of(sources: Sequence[Source]) -> list[Group]:
    """Sort an assignment's problems into groups, in the order of their first problems."""
    members: dict[int, list[int]] = {}
    for number, source in enumerate(sources, 1):
        members.setdefault(source.data_from or number, []).append(number)
    return [Group(tuple(numbers), tuple(sources[each - 1] for each in numbers)) for numbers in members.values()]


def lender(data_from: Any, earlier: Sequence[Source]) -> Source:
    """The problem that `data_from` names, in the problem that comes after the `earlier` ones."""
    if type(data_from) is not int or not 1 <= data_from <= len(earlier):
        advice = f"Give a number from 1 to {len(earlier)}." if earlier else "This is the first problem, so remove it."
        raise AuthorError(f"data_from: {data_from!r} is not the number of an earlier problem. {advice}")
    owner = earlier[data_from - 1]
    if owner.data_from:
        raise AuthorError(
            f"data_from: problem {data_from} takes its own data from problem {owner.data_from}. "
            f"Write data_from = {owner.data_from}."
        )
    return owner


def joined(owner: Source, source: Source, number: int) -> Source:
    """Check that a problem can have another's data. Where that data is fixed, so is all that this problem adds."""
    theirs, ours = _holds(owner), _holds(source)
    if not theirs or not ours or not (ours == theirs or (ours, theirs) == (_POINTS, _EXAMPLES)):
        raise AuthorError(
            f"data_from: problem {source.data_from} ({owner.recipe.name}) has {theirs or 'no dataset to share'}, "
            f"{'but' if theirs else 'and'} {source.recipe.name} takes {ours or 'no dataset'}. "
            "Choose problems with the same kind of data, or remove data_from."
        )
    if owner.recipe.data is None:
        return source
    unmet: Counter[str] = Counter()
    datasets = repeat(_handed_over(owner, owner.recipe.data, source), TRIES_ON_FIXED_DATA)
    with faults_of(source.recipe.family):
        fitted = _reusing(source).best_of(datasets, Dice("data_from", number), number, unmet, strict=False)
    if fitted is None:
        raise AuthorError(
            f"data_from: the data of problem {source.data_from} does not suit {source.recipe.name}. "
            + commonest(unmet).removeprefix("The usual fault: ")
        )
    return _fixed(source, fitted.candidate.data)


_WORDS, _EXAMPLES, _POINTS = "a table of categories", "points with labels", "points with no labels"


def _holds(source: Source) -> str:
    family = source.recipe.family
    names = row_fields(family)
    return "" if not names else _WORDS if family.roles.rows in names else _EXAMPLES if len(names) == 2 else _POINTS


def _handed_over(owner: Source, data: Fields, source: Source) -> Given:
    """The owner's dataset, under the names that the other family has for its fields."""
    lent, taken = owner.recipe.family, source.recipe.family
    written = data.model_dump(mode="json", exclude_none=True)
    roles = ("columns", "rows", "features", "labels")
    names = {getattr(lent.roles, role): getattr(taken.roles, role) for role in roles}
    dataset = {names.get(name, name): written[name] for name in dataset_fields(lent) if name in written}
    if HEADINGS in dataset and _holds(source) == _POINTS:
        dataset[HEADINGS] = dataset[HEADINGS][: len(written[lent.roles.features][0])]
    wanted = taken.data.model_fields.keys() - _reusing(source).given.keys()
    try:
        return checked(taken.data, {name: value for name, value in dataset.items() if name in wanted})
    except AuthorError as fault:
        reason = ": ".join(str(fault).splitlines()[0].split(": ")[:2]).rstrip(".")  # the rest is advice on typing it
        raise _Refused(
            f"{source.place}: data_from: {source.recipe.name} cannot use the data of problem {source.data_from} "
            f"({owner.recipe.name}). {reason}. Start from a problem whose data suits both, or remove data_from."
        ) from None


def _reusing(source: Source) -> Reusing:
    assert isinstance(source.recipe, Reusing)
    return source.recipe


def _fixed(source: Source, data: Fields) -> Source:
    return replace(source, recipe=replace(source.recipe, data=data))
