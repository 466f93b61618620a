"""What makes any family's variant unfit to hand out."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from threading import Lock

from cachetools import LRUCache, cached

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.tree import Expr
from autograder.core.formula.values import Number, Undefined, Value, is_zero, numbers_in, single
from autograder.core.kinds import kind_of
from autograder.core.marking.carry import rounded
from autograder.core.marking.judge import best_match
from autograder.core.problem.model import Step
from autograder.solver.work import Work

SMALLEST_KEY = Fraction(5, 1000)
LONG_NUMBER = 10**25


def defects(work: Work, steps: Sequence[Step], named: Callable[[str], str] = str) -> Iterator[str]:
    """Find keys too small for three decimals, and mistakes that cannot be told from the key, zeros or each other.

    `named` gives what to call a step, from its id.
    """
    for step in steps:
        key = work.valid[step.id]
        if step.label and any(0 < abs(Fraction(number)) < SMALLEST_KEY for number in numbers_in(key[0])):
            yield f"the key of {step.id} is too small for three decimals"
        if kind_of(step).by_hand or is_zero(key[0]) or kind_of(step).guessable:
            continue
        # Rounded working moves both the key and the mistake: 1.0706 can come to 1.07, which is right for 1.065.
        others = [*key, *(rounded(each, step) for each in key if step.rules >= 2 and kind_of(step).rounded)]
        for name, tree in step.mistakes.items():
            if work.mistakes[name].occasional:
                continue
            try:
                value = work.value(Expr(tree))
            except Undefined:
                continue
            is_rounded = step.rules >= 2 and isinstance(value, float) and abs(value) >= 0.1
            worked = (value - 0.001, value, value + 0.001) if is_rounded else (value,)
            if is_zero(value) or any(_passes_for(each, others, step) for each in worked):
                yield f"the mistake {name} cannot be told apart in {named(step.id)}"
            others.append(value)


def needs_calculator(work: Work, step: Step) -> bool:
    """Whether the key has a number that is no simple fraction or root of one, with no table to look it up in."""
    return not work.has_lookup and not all(map(_is_simple, numbers_in(work.valid[step.id][0])))


def _is_simple(number: Number) -> bool:
    if isinstance(number, float):
        return abs(Fraction(number**2).limit_denominator(100) - number**2) < 1e-10
    return -1000 < number < 1000 and (number.denominator <= 20 or 100 % number.denominator == 0)


def can_be_typed(step: Step, key: Value) -> bool:
    """Whether the key, as it is written, reads back as right. Only one with a very long number can fail to."""
    if all(max(map(abs, number.as_integer_ratio())) < LONG_NUMBER for number in numbers_in(key)):
        return True
    kind = kind_of(step)
    try:
        return kind.compare(kind.read(kind.write(key, step), step), key, step).right
    except Unreadable:
        return False


# A class's variants share most of their entropies and counts. The key spells values out, since 1.0 is not 1 here.
@cached(
    LRUCache(8192),
    key=lambda value, targets, step: repr((value, targets, step.kind, step.key, step.exact, step.tolerance, step.spec)),
    lock=Lock(),
)
def _passes_for(value: Value, targets: list[Value], step: Step) -> bool:
    kind = kind_of(step)
    try:
        reading = kind.read(kind.write(rounded(single(value), step), step), step)
    except Unreadable:
        return False
    return best_match(reading, targets, step).right
