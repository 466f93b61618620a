"""Set numeric parts as multiple choice, with wrong options that students really arrive at.

The key's rank among the options is drawn first, so that "pick a middle value" earns no more than any other guess. Each
side of the key is then filled with named mistakes, with what follows from earlier wrong options, and last with slips.
"""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain
from typing import Any

from autograder.core.errors import AuthorError
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.values import (
    Gap,
    Number,
    Value,
    decimal_places,
    map_numbers,
    numbers_in,
    round_half_up,
    shape_of,
    single,
)
from autograder.core.kinds import kind_of
from autograder.core.kinds.picked.numeric_choice import DRIFT, distance, is_near, offering
from autograder.core.marking.carry import Carry
from autograder.core.marking.evidence import givens_of
from autograder.core.problem.model import Step, mistakes_reaching, upstream
from autograder.core.problem.tolerance import places_needed
from autograder.solver.dice import Dice
from autograder.solver.settings import Settings
from autograder.solver.work import matches

_MOST_ENTRIES = 9  # in an option; more cannot be compared by eye
_MOST_SLIPS = 400
_LARGEST = 10**15
_SIMPLE = 30  # the largest denominator of a fraction that a student would recognise
_FACTORS = tuple(map(Fraction, ("1/2", "2", "2/3", "3/2", "3/4", "4/3")))  # a factor lost, or a count out by one


def with_choices(steps: Sequence[Step], settings: Settings, data: Mapping[str, Any]) -> tuple[Step, ...]:
    """The steps, with those parts as multiple choice that `settings` asks for. The same data gives the same options."""
    if not settings.choices and not any(part.choices for part in settings.parts.values()):
        return tuple(steps)
    typed = {step.id: step for step in steps}
    _check_named_parts(typed, settings)
    wrong: dict[str, list[Value]] = {}
    picked = {}
    for step in steps:
        if (count := _count(step, settings)) and _is_numeric(step) and not _follows_a_tie(step, typed):
            dice = Dice("choices", json.dumps(data, sort_keys=True), step.id)
            options = _Options(step, typed, dice)
            wrong[step.id] = options.wrong(count - 1, wrong)
            values = dice.shuffled([options.key, *wrong[step.id]])
            picked[step.id] = offering(step, values, max(options.places, *map(_places_in, values)))
    labels = {step.label for step in picked.values()}
    return tuple(picked.get(step.id) or _repeating_none_of(labels, step) for step in steps)


def _count(step: Step, settings: Settings) -> int:
    """How many options the part is to have. Its own id wins over a glob, and that over the problem's setting."""
    patterns = sorted((each for each in settings.parts if matches(each, step.id)), key=lambda each: each == step.id)
    counts = [settings.choices, *(settings.parts[each].choices for each in patterns)]
    return [count for count in counts if count is not None][-1]


def _is_numeric(step: Step) -> bool:
    is_plain = bool(step.label) and kind_of(step).quiz == "numbers"
    return is_plain and len(list(numbers_in(single(evaluate(step.key[0]))))) <= _MOST_ENTRIES


def _follows_a_tie(step: Step, steps: Mapping[str, Step]) -> bool:
    """Whether the answer depends on how the student broke a tie, so that no one option is right for everybody."""
    return len(step.key) > 1 and any(len(each.key) > 1 for each in upstream(steps, [step]))


def _check_named_parts(steps: Mapping[str, Step], settings: Settings) -> None:
    for pattern, own in settings.parts.items():
        named = [step for step in steps.values() if step.label and matches(pattern, step.id)]
        if own.choices and named and not any(map(_is_numeric, named)):
            raise AuthorError(
                f"parts.{pattern}.choices: only a number, or a vector or matrix of up to {_MOST_ENTRIES} entries, "
                "can be set as multiple choice. Remove the setting."
            )


def _repeating_none_of(labels: set[str], step: Step) -> Step:
    """A typed part cannot be answered "unchanged" from a letter."""
    if step.spec.get("previous") not in labels:
        return step
    return replace(step, spec={name: value for name, value in step.spec.items() if name != "previous"})


def _places_in(value: Value) -> int:
    return max(decimal_places(number) or 0 for number in numbers_in(value))


def _negated(value: Value) -> Value:
    return map_numbers(lambda number: -number, value)


def _rounded(value: Value, places: int) -> Value:
    return map_numbers(lambda number: round_half_up(number, places), value)


class _Options:
    """Finds one part's wrong options."""

    def __init__(self, step: Step, steps: Mapping[str, Step], dice: Dice) -> None:
        self._step, self._steps, self._dice = step, steps, dice
        keys = [evaluate(key) for key in step.key]
        self._right = [*keys, *Carry(steps, {}, rounding=True).values(step)]
        self._exact = exact = single(keys[0])
        self.places = max(map(self._places_for, numbers_in(exact)))
        if isinstance(keys[0], Gap):
            self.places = max(self.places, decimal_places(exact) or 0)
        self.key = _rounded(exact, self.places)
        self._size = max(abs(Fraction(number)) for number in numbers_in(self.key))
        self._is_rounded = distance(self.key, exact) > 1e-12
        # Among other decimals, a key in exact halves or quarters would stand out.
        common = math.lcm(*(Fraction(number).denominator for number in numbers_in(self.key)))
        self._grain = Fraction(1, common if common in (2, 4, 8) and not self._is_rounded else 10**self.places)
        self._is_whole = not kind_of(step).rounded
        self._mistaken = list(self._mistakes())
        self._is_signed = min(numbers_in(self.key)) < 0 or (not self._is_whole and self._may_be_negative())

    def _places_for(self, number: Number) -> int:
        tolerance = {} if self._step.tolerance.get("exact") else self._step.tolerance
        needed = places_needed(number, tolerance)
        short = round_half_up(number, needed)
        return _places_in(short) if math.isclose(short, number, rel_tol=1e-12) else needed

    def _mistakes(self) -> Iterator[Value]:
        """What each named mistake comes to, those of the part itself first."""
        for name in mistakes_reaching(self._steps, self._step):
            yield from map(single, Carry(self._steps, {}, mistakes=[name]).values(self._step)[:1])

    def _may_be_negative(self) -> bool:
        """Whether other signs in what the part rests on could make it negative, as they cannot a distance or a loss."""
        inputs = {name: single(evaluate(self._steps[name].key[0])) for name in self._step.inputs}
        met = [*inputs.values(), *givens_of(self._step, self._steps)]
        if not any(number < 0 for value in met for number in numbers_in(value)):
            return False
        flipped = ({name: _negated(value)} for name, value in inputs.items())
        found = chain(self._mistaken, *(Carry(self._steps, typed).values(self._step) for typed in flipped))
        return any(number < 0 for value in found for number in numbers_in(value))

    def wrong(self, count: int, earlier: Mapping[str, Sequence[Value]]) -> list[Value]:
        """So many wrong options. `earlier` holds those of the parts before this one."""
        below = self._dice.integer(0, count)
        wanted = {True: below, False: count - below}
        chosen = [self.key]
        followed = [
            single(value)
            for each in reversed(upstream(self._steps, [self._step]))
            for option in earlier.get(each.id, ())
            for value in Carry(self._steps, {each.id: option}).values(self._step)[:1]
        ]
        # Nothing lies below a count of 0, so the second round takes options from either side.
        for keeps_rank in (True, False):
            for found in chain(self._mistaken, followed, self._miscounts(), self._slips(chosen)):
                if len(chosen) > count:
                    return self._unmirrored(chosen)[1:]
                value = self._as_option(found, chosen)
                if value is not None and (wanted[value < self.key] or not keeps_rank):
                    wanted[value < self.key] -= 1
                    chosen.append(value)
        raise AuthorError(
            f"choices: the part {self._step.id!r} has no {count} wrong options outside its tolerance. "
            "Ask for fewer choices, or narrow the tolerance."
        )

    def _unmirrored(self, chosen: list[Value]) -> list[Value]:
        """Move a sign error to any of the options, since a pair x and -x would otherwise always hold the key."""
        if (mirror := _negated(self.key)) not in chosen[1:]:
            return chosen
        others = [each for each in chosen if each != mirror]
        mirrors = (self._as_option(_negated(each), others) for each in others)
        fitting = [each for each in mirrors if each is not None and (each < self.key) == (mirror < self.key)]
        return [*others, self._dice.choice(fitting or [mirror])]

    def _as_option(self, found: Value, chosen: Sequence[Value]) -> Value | None:
        """The value as it would be printed, unless it could be taken for a right one or for another option."""
        if shape_of(found) != shape_of(self.key) or not all(
            -_LARGEST < number < _LARGEST for number in numbers_in(found)
        ):
            return None
        places = max(self.places, 2)
        value = _rounded(found, places)
        if self._is_whole and _places_in(value):
            return None
        if any(is_near(value, other, self._step.tolerance, places) for other in (*self._right, *chosen)):
            return None
        # Rounding early must not lead from one option to the next.
        gap = max(6 / 10**self.places, 2 * DRIFT * self._size) * (self.places > 2)
        return None if any(distance(value, other) < gap for other in chosen) else value

    def _is_possible(self, number: Number) -> bool:
        """Whether a slip stays in the key's range: one that does not is ruled out with no work."""
        is_share = _places_in(self.key) > 0 and all(0 <= each <= 1 for each in numbers_in(self.key))
        return (self._is_signed or number >= 0) and not (is_share and number > 1)

    def _miscounts(self) -> list[Value]:
        """Where the key is a simple fraction or a square root, others with the same denominator or under a root."""
        exact, errors = self._exact, self._dice.shuffled([-5, -4, -3, -2, -1, 1, 2, 3, 4, 5])
        if not self._is_rounded or isinstance(exact, tuple):
            return []
        if isinstance(exact, Fraction):
            found = [exact + Fraction(error, exact.denominator) for error in errors if exact.denominator <= _SIMPLE]
            return [each for each in found if self._is_possible(each)]
        square = round(exact**2)
        is_root = math.isclose(square, exact**2)
        return [math.copysign(math.sqrt(square + error), exact) for error in errors if is_root and square + error > 0]

    def _slips(self, chosen: Sequence[Value]) -> Iterator[Value]:
        """Slips of any option chosen so far. Were they all slips of the key, it would be the one most like the rest."""
        is_symmetric = len(shape_of(self.key) or ()) == 2 and self.key == tuple(zip(*self.key, strict=True))
        for tries in range(_MOST_SLIPS):
            entries = [Fraction(number) for number in numbers_in(self._dice.choice(chosen))]
            place = self._dice.integer(0, len(entries) - 1)
            entries[place] = slipped = self._slipped(entries[place], reach=2 + tries // 25)
            if is_symmetric:
                row, column = divmod(place, len(self.key))
                entries[column * len(self.key) + row] = slipped
            # Only a number that was rounded looks like a key that was.
            if self._is_possible(slipped) and not (self._is_rounded and _places_in(slipped) < self.places - 1):
                yield _shaped_like(self.key, iter(entries))

    def _slipped(self, number: Fraction, reach: int) -> Fraction:
        way = self._dice.integer(0, 5)
        if way == 0 and self._is_signed:
            return -number
        if way < 3 and number:
            return round(number * self._dice.choice(_FACTORS) / self._grain) * self._grain
        # A miscount moves a small whole number by one or two, and any other number by up to a fifth or so.
        error = self._dice.integer(1, max(reach, int(self._size / self._grain * reach / 10)))
        return (round(number / self._grain) + self._dice.choice((-1, 1)) * error) * self._grain


def _shaped_like(value: Value, entries: Iterator[Fraction]) -> Value:
    return map_numbers(lambda _: next(entries), value)
