"""Choose a decision tree's root by information gain, gain ratio or Gini impurity."""

from __future__ import annotations

from autograder.core.errors import InputError
from autograder.core.formula.build import argmax, argmin, named
from autograder.core.formula.text import listing, literal
from autograder.core.formula.tree import Expr
from autograder.core.problem.model import Mistake
from autograder.families.trees.impurity import (
    CLEAR_LEAD,
    CRITERIA,
    PURITY,
    WORST,
    entropy,
    entropy_mistakes,
    gini,
    log_table,
    logarithms,
    purity,
)
from autograder.families.trees.split_data import Conventions, Options, draw
from autograder.families.trees.split_scores import gain_ratio_steps, gain_steps, gini_steps, rows_in_words
from autograder.families.trees.table import Sample, TableData, values_in_words
from autograder.solver.family import Family
from autograder.solver.work import Work

ALL_ROWS = Mistake("all-rows", "You counted the whole table. Count only the rows that reach this node.", True)
PLAIN_GAIN = Mistake("plain-gain", "That attribute has the highest gain. Here the gain ratio decides.")
FEWEST_ROWS_OF_AN_ID = 5


def ask(data: TableData, conventions: Conventions) -> list[str]:
    if conventions.criterion == "gini":
        return ["gini", "gini.*", "best"]
    if conventions.criterion == "gain-ratio":
        return ["entropy", "gain.*", "split_info.*", "gain_ratio.*", "best"]
    sample = data.sample()
    first = sample.attributes[0]
    return [
        "entropy",
        *(f"entropy.{first}.{value}" for value in sample.split(first)),
        f"info.{first}",
        "gain.*",
        "best",
    ]


def solve(data: TableData, conventions: Conventions, work: Work) -> None:
    sample, base = data.sample(), conventions.log_base
    kept = values_in_words(data.where or {})
    work.say(
        data.story or "A decision tree is to be learnt from the table below.",
        f"The class is **{literal(sample.target)}**. "
        + (f"Let $S$ be only the rows where {kept}." if kept else f"Let $S$ be all {len(sample)} rows."),
        data.block(),
    )

    counts = list(sample.classes.values())
    all_rows = {ALL_ROWS: entropy(data.whole().classes.values(), base)} if kept else {}
    before = work.step(
        "entropy",
        entropy(counts, base),
        symbol="H(S)",
        prompt="The entropy of the class, $H(S)$",
        why=f"{rows_in_words(sample)} Entropy measures how mixed these are.",
        mistakes={**entropy_mistakes(counts, base), **all_rows},
    )
    gains = {name: gain_steps(sample, name, before, base, work) for name in sample.attributes}
    ratios = {
        name: ratio
        for name in sample.attributes
        if (ratio := gain_ratio_steps(sample, name, gains[name], base, work)) is not None
    }
    work.step(
        "gini",
        gini(counts),
        symbol=r"\mathrm{Gini}(S)",
        prompt=r"The Gini impurity of the class, $\mathrm{Gini}(S)$",
        why=f"{rows_in_words(sample)} This is the chance that two rows drawn with replacement differ in class.",
        mistakes={PURITY: purity(counts)},
    )
    impurities = {name: gini_steps(sample, name, work) for name in sample.attributes}
    scores = {"gain": gains, "gain-ratio": ratios, "gini": impurities}[conventions.criterion]
    _best(scores, gains, sample, conventions, work)
    if data.log_table:
        log_table(len(sample), base, work)
    _state_conventions(conventions, work)


def _best(
    scores: dict[str, Expr], gains: dict[str, Expr], sample: Sample, conventions: Conventions, work: Work
) -> None:
    if not scores:
        raise InputError("No attribute has two values in these rows, so none has a gain ratio. Use other rows.")
    words, formula = CRITERIA[conventions.criterion]
    best, worst = (argmin, argmax) if conventions.criterion == "gini" else (argmax, argmin)
    mistakes = {WORST: worst(scores)}
    if conventions.criterion == "gain-ratio":
        by_gain, by_ratio = work.values(argmax(gains)), work.values(best(scores))
        if not set(by_gain) & set(by_ratio):
            mistakes = {PLAIN_GAIN: argmax(gains), **mistakes}
            work.explain(
                f"Gain and gain ratio disagree here. {literal(by_gain[0])} has the highest gain, but it also scatters "
                f"the rows more, so its split information is larger. The gain ratio prefers {literal(by_ratio[0])}."
            )
    work.step(
        "best",
        named(formula, best(scores)),
        symbol="A^*",
        prompt="The attribute to split on",
        why=f"The tree takes the attribute with the {words}.",
        mistakes=mistakes,
        options=list(sample.attributes),
    )
    winners = work.valid["best"]
    if len(winners) > 1 and work.asks("best"):
        work.warn(f"{listing(winners)} tie for the best split, so each of them is marked right.")
    if len(sample.split(winners[0])) == len(sample) >= FEWEST_ROWS_OF_AN_ID and work.asks("best"):
        work.warn(f"{winners[0]} wins only because it differs in every row, as an id does. Drop it if it is one.")
    top = work.value(scores[winners[0]])
    lead = min((abs(top - work.value(score)) for name, score in scores.items() if name != winners[0]), default=1)
    work.prefer(lead >= CLEAR_LEAD, "a clear winner")


def _state_conventions(conventions: Conventions, work: Work) -> None:
    asked = {name.split(".")[0] for name in work.askable if work.asks(name)}
    if asked - {"gini", "best"} or conventions.criterion != "gini":
        work.state(logarithms(conventions.log_base))
    if "best" in asked:
        work.state(f"The best attribute has the {CRITERIA[conventions.criterion][0]}.")


def fit(data: TableData, options: Options, work: Work) -> None:
    ratios = (name for name in work.askable if name.startswith("gain_ratio."))
    decides = work.asks("best") and PLAIN_GAIN.id in work.steps["best"].mistakes
    if options.goal == "gain-ratio-disagrees" and not decides and not any(map(work.asks, ratios)):
        raise InputError(
            'draw: goal = "gain-ratio-disagrees" shows only where a gain ratio is asked. '
            'Set criterion = "gain-ratio" under [conventions], or add "gain_ratio.*" to ask.'
        )


FAMILY = Family("Choosing a split", TableData, Conventions, Options, draw, solve, ask, fit)
