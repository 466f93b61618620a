"""The thresholds on one feature at which two leaves make the least training error."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from autograder.core.formula.arithmetic import Arithmetic
from autograder.core.formula.values import AnyOf, Gap, Undefined, Value


def running_errors(labels: Iterable[Any]) -> list[Fraction]:
    """The error of a leaf with the first label, the first two, and so on: words missed, or summed squared error."""
    errors = []
    tally: Counter[str] = Counter()
    total = squares = Fraction(0)
    for count, label in enumerate(labels, 1):
        if isinstance(label, str):
            tally[label] += 1
            errors.append(Fraction(count - max(tally.values())))
        else:
            total, squares = total + label, squares + label * label
            errors.append(squares - total * total / count)
    return errors


def split_errors(values: Sequence[Fraction], labels: Sequence[Any]) -> dict[Gap, Fraction]:
    """The error of the two leaves, for each gap between neighbouring values, from low to high."""
    order = sorted(range(len(values)), key=values.__getitem__)
    left = running_errors(labels[index] for index in order)
    right = running_errors(labels[index] for index in reversed(order))[::-1]
    gaps = {cut: Gap(values[order[cut - 1]], values[order[cut]]) for cut in range(1, len(order))}
    return {gap: left[cut - 1] + right[cut] for cut, gap in gaps.items() if gap.low < gap.high}


def least(errors: dict[Gap, Fraction]) -> list[Gap]:
    lowest = min(errors.values(), default=0)
    return [gap for gap, error in errors.items() if error == lowest]


def best_threshold(maths: Arithmetic, values: Value, labels: Value, kept: Value) -> AnyOf:
    """Find the best gaps for a threshold, among the points whose entry in `kept` is not 0."""
    rows = [index for index, keep in enumerate(kept) if keep != 0]
    # By way of text, since each arithmetic has its own type for a fraction.
    exact = [label if isinstance(label, str) else Fraction(str(label)) for label in labels]
    gaps = least(split_errors([Fraction(str(values[index])) for index in rows], [exact[index] for index in rows]))
    if not gaps:
        raise Undefined("no threshold divides the points that reach it")
    return AnyOf(tuple(Gap(maths.number(gap.low), maths.number(gap.high)) for gap in gaps))
