"""How a wrong answer relates to the student's own key, which is all that different variants have in common."""

import math
from collections.abc import Callable, Sequence

from autograder.core.formula.values import Value, numbers_in
from autograder.core.kinds import kind_of
from autograder.core.problem.tolerance import is_coarse_rounding
from autograder.release.report.answers import Answer, entries

NO_PATTERN = "No pattern found"
_FACTORS = {
    "Twice the key": 2,
    "Half the key": 1 / 2,
    **{f"The key times {factor}": factor for factor in (10, 100, 3, 4, 5)},
    **{f"The key divided by {factor}": 1 / factor for factor in (10, 100, 3, 4, 5)},
    "The key times −2": -2,
    "The key divided by −2": -1 / 2,
    "The key times ln 2": math.log(2),
    "The key divided by ln 2": 1 / math.log(2),
}
_OF_A_NUMBER: dict[str, Callable[[float], float]] = {
    "One more than the key": lambda key: key + 1,
    "One less than the key": lambda key: key - 1,
    "One minus the key": lambda key: 1 - key if 0 < key < 1 else math.nan,
    "One over the key": lambda key: 1 / key if key else math.nan,
    "The square of the key": lambda key: key * key,
    "The square root of the key": lambda key: math.sqrt(key) if key > 0 else math.nan,
}


def relation(answer: Answer, problem: Sequence[Answer]) -> str:
    """Describe how a wrong answer relates to its key, in the plainest way that fits."""
    if answer.value is None or not answer.keys:
        return "Could not be read"
    value, key = answer.value, answer.keys[0]
    if isinstance(value, frozenset) and isinstance(key, frozenset):
        return _of_sets(value, key)
    typed, wanted = entries(value), entries(key)
    if not typed or not wanted:
        is_one_pick = kind_of(answer.step).control(answer.step).widget == "radio"
        return "Another option" if is_one_pick else _of_lists(value, key) or NO_PATTERN
    if len(typed) != len(wanted):
        return "The wrong number of entries"
    if not any(typed):
        return "Zero"
    pairs = zip(numbers_in(value), numbers_in(key), strict=True)
    if all(one == other or is_coarse_rounding(one, other) for one, other in pairs):
        return "Rounded to too few digits"
    if _same(typed, [-each for each in wanted]):
        return "The opposite sign"
    if all(math.isclose(one, other, rel_tol=0.02) for one, other in zip(typed, wanted, strict=True)):
        return "Within 2% of the key, as from rounding early"
    if _same(sorted(typed), sorted(wanted)):
        return "The right entries in another order"
    if _same([abs(each) for each in typed], [abs(each) for each in wanted]):
        return "The opposite sign in some entries"
    for other in problem:
        if other is not answer and other.keys and _same(typed, entries(other.keys[0])):
            return f"The answer to {other.step.label}"
    return _of_sizes(typed, wanted)


def _same(typed: Sequence[float], wanted: Sequence[float]) -> bool:
    return len(typed) == len(wanted) and all(
        abs(one - other) <= max(0.002 * abs(other), min(0.002, abs(other) / 10))
        for one, other in zip(typed, wanted, strict=True)
    )


def _of_sizes(typed: Sequence[float], wanted: Sequence[float]) -> str:
    for name, factor in _FACTORS.items():
        if _same(typed, [factor * each for each in wanted]) or _same([each / factor for each in typed], wanted):
            return name
    if len(typed) == 1:
        return next((name for name, change in _OF_A_NUMBER.items() if _same(typed, [change(wanted[0])])), NO_PATTERN)
    wrong = sum(not _same([one], [other]) for one, other in zip(typed, wanted, strict=True))
    return "One entry wrong" if wrong == 1 else NO_PATTERN


def _of_sets(value: frozenset[Value], key: frozenset[Value]) -> str:
    if value < key:
        return "Some members left out"
    if value > key:
        return "Extra members"
    return "One member exchanged" if len(value - key) == len(key - value) == 1 else NO_PATTERN


def _of_lists(value: Value, key: Value) -> str:
    are_lists = isinstance(value, tuple) and isinstance(key, tuple)
    return (
        "The right entries in another order" if are_lists and sorted(map(str, value)) == sorted(map(str, key)) else ""
    )
