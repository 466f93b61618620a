"""Entropy, Gini impurity and their averages over branches, as formulas."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from pydantic import BeforeValidator

from autograder.formula.build import E, given, log, named, total, worked
from autograder.formula.tree import Expr, Like
from autograder.problem.model import Mistake

LogBase = Annotated[Literal[2, "e", 10], BeforeValidator(lambda base: {"2": 2, "10": 10}.get(str(base), base))]

LOG_TEX = {2: r"\log_2", "e": r"\ln", 10: r"\log_{10}"}
UNITS = {2: "base 2, so entropy is in bits", "e": "natural, so entropy is in nats", 10: "base 10"}
OTHER_BASES = {
    "e": Mistake("natural-log", "You used natural logarithms (ln). Check the base that the conventions give."),
    10: Mistake("log-ten", "You used base 10, as a calculator's log key does. To change base, divide by log(base)."),
    2: Mistake("log-two", "You used base 2. Check the base that the conventions give."),
}
NO_MINUS = Mistake("no-minus", "Entropy is never negative: the logarithm of a share is, so the sum has a minus sign.")
UNWEIGHTED = Mistake("unweighted", "You took a plain average. Weight each branch by its share of the rows.")
PURITY = Mistake("purity", "That is the sum of the squared shares. Gini impurity is what it leaves of 1.")


def shares(counts: Iterable[int]) -> list[Expr]:
    listed = [count for count in counts if count]
    return [given(count) / sum(listed) for count in listed]


def entropy(counts: Iterable[int], base: LogBase, share: str = "p_c", over: str = "c") -> Expr:
    formula = total(worked(-(each * log(each, E if base == "e" else base))) for each in shares(counts))
    return named(rf"-\sum_{over} {share} {LOG_TEX[base]} {share}", formula)


def entropy_mistakes(counts: Sequence[int], base: LogBase) -> dict[Mistake, Like]:
    wrong_bases = {mistake: entropy(counts, other) for other, mistake in OTHER_BASES.items() if other != base}  # type: ignore[arg-type]
    return {**wrong_bases, NO_MINUS: -entropy(counts, base)}


def purity(counts: Iterable[int]) -> Expr:
    return total(each**2 for each in shares(counts))


def gini(counts: Iterable[int]) -> Expr:
    return named(r"1 - \sum_c p_c^2", 1 - purity(counts))


def weighted(sizes: Sequence[int], values: Sequence[Like]) -> Expr:
    return total(share * value for share, value in zip(shares(sizes), values, strict=True))
