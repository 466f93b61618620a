"""Entropy, Gini impurity and their averages over branches, as formulas."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from pydantic import BeforeValidator

from autograder.core.formula.build import E, given, log, named, total, worked
from autograder.core.formula.tree import Expr, Like
from autograder.core.problem.blocks import Table
from autograder.core.problem.model import Mistake
from autograder.solver.work import Work

LogBase = Annotated[Literal[2, "e", 10], BeforeValidator(lambda base: {"2": 2, "10": 10}.get(str(base), base))]

LOG_TEX = {2: r"\log_2", "e": r"\ln", 10: r"\log_{10}"}
UNITS = {2: "base 2, so entropy is in bits", "e": "natural, so entropy is in nats", 10: "base 10"}
LOGS_ACROSS = 8
CLEAR_LEAD = 0.03  # of the best split over the next, in drawn data
CRITERIA = {
    "gain": ("highest information gain", r"\operatorname{argmax}_A \mathrm{Gain}(A)"),
    "gain-ratio": ("highest gain ratio", r"\operatorname{argmax}_A \mathrm{GainRatio}(A)"),
    "gini": ("lowest weighted Gini impurity", r"\operatorname{argmin}_A \mathrm{Gini}(S \mid A)"),
}
OTHER_BASES: dict[LogBase, Mistake] = {
    "e": Mistake("natural-log", "You used natural logarithms (ln). Check the base that the conventions give."),
    10: Mistake("log-ten", "You used base 10, as a calculator's log key does. To change base, divide by log(base)."),
    2: Mistake("log-two", "You used base 2. Check the base that the conventions give."),
}
NO_MINUS = Mistake("no-minus", "Entropy is never negative: the logarithm of a share is, so the sum has a minus sign.")
UNWEIGHTED = Mistake("unweighted", "You took a plain average. Weight each branch by its share of the rows.")
PURITY = Mistake("purity", "That is the sum of the squared shares. Gini impurity is what it leaves of 1.")
REMAINDER = Mistake("remainder", "That is the entropy left after the split. The gain is how much the split removes.")
WORST = Mistake("worst-split", "That is the worst split. Check whether this criterion should be high or low.")


def shares(counts: Iterable[int]) -> list[Expr]:
    listed = [count for count in counts if count]
    return [given(count) / sum(listed) for count in listed]


def entropy_of(parts: Iterable[Expr], base: LogBase) -> Expr:
    return total(worked(-(each * log(each, E if base == "e" else base))) for each in parts)


def entropy(counts: Iterable[int], base: LogBase, share: str = "p_c", over: str = "c") -> Expr:
    return named(rf"-\sum_{over} {share} {LOG_TEX[base]} {share}", entropy_of(shares(counts), base))


def entropy_mistakes(counts: Sequence[int], base: LogBase) -> dict[Mistake, Like]:
    wrong_bases = {mistake: entropy(counts, other) for other, mistake in OTHER_BASES.items() if other != base}
    return {**wrong_bases, NO_MINUS: -entropy(counts, base)}


def purity(counts: Iterable[int]) -> Expr:
    return total(each**2 for each in shares(counts))


def gini(counts: Iterable[int]) -> Expr:
    return named(r"1 - \sum_c p_c^2", 1 - purity(counts))


def weighted(sizes: Sequence[int], values: Sequence[Like]) -> Expr:
    return total(share * value for share, value in zip(shares(sizes), values, strict=True))


def is_simple(impurity: float) -> bool:
    """Whether it is a fraction that can be worked with by hand."""
    return any(abs(impurity * parts - round(impurity * parts)) < 1e-9 for parts in (100, *range(11, 21)))


def logarithms(base: LogBase) -> str:
    return rf"Logarithms are {UNITS[base]}, and $0 \log 0 = 0$."


def log_table(rows: int, base: LogBase, work: Work) -> None:
    """Tabulate the logarithm of every count. A table of just the shares that occur would give the counts away."""
    name = LOG_TEX[base]
    work.say(rf"No calculator is needed: use these values, and ${name} \frac{{a}}{{b}} = {name} a - {name} b$.")
    across = math.ceil(rows / math.ceil(rows / LOGS_ACROSS))
    for start in range(1, rows + 1, across):
        counts = range(start, min(start + across, rows + 1))
        values = (f"{math.log(count, math.e if base == 'e' else base):.4f}" for count in counts)
        work.say(Table(("$n$", *map(str, counts)), ((f"${name} n$", *values),)))
    work.has_lookup = True
