"""The steps of `split-table` that score one attribute: its gain, its gain ratio and its Gini impurity."""

from __future__ import annotations

from autograder.core.formula.build import mean, named
from autograder.core.formula.text import listing, literal, tex_text
from autograder.core.formula.tree import Expr
from autograder.core.problem.model import Mistake
from autograder.families.trees.impurity import (
    PURITY,
    REMAINDER,
    UNWEIGHTED,
    LogBase,
    entropy,
    entropy_mistakes,
    gini,
    purity,
    weighted,
)
from autograder.families.trees.table import Sample
from autograder.solver.work import Work

BACKWARDS = Mistake("backwards", "A gain is never negative. Take the entropy after the split from the entropy before.")
INVERTED = Mistake("inverted-ratio", "The ratio is upside down: the split information goes underneath.")


def rows_in_words(sample: Sample) -> str:
    tally = listing([f"{count} {literal(name)}" for name, count in sample.classes.items()])
    return f"There {'is one row' if len(sample) == 1 else f'are {len(sample)} rows'}: {tally}."


def gain_steps(sample: Sample, name: str, before: Expr, base: LogBase, work: Work) -> Expr:
    branches = sample.split(name)
    each = [
        work.step(
            f"entropy.{name}.{value}",
            entropy(branch.classes.values(), base),
            symbol=rf"H(S \mid {tex_text(name)} = {tex_text(value)})",
            prompt=f"The entropy of the rows where {literal(name)} is {literal(value)}",
            why=rows_in_words(branch) + (" A pure branch has no uncertainty." if len(branch.classes) == 1 else ""),
            mistakes=entropy_mistakes(list(branch.classes.values()), base),
        )
        for value, branch in branches.items()
    ]
    after = work.step(
        f"info.{name}",
        named(r"\sum_v \frac{|S_v|}{|S|} H(S_v)", weighted(list(map(len, branches.values())), each)),
        symbol=rf"H(S \mid {tex_text(name)})",
        prompt=f"The expected information (weighted entropy) after splitting on {literal(name)}",
        why="Each branch counts in proportion to its rows.",
        mistakes={UNWEIGHTED: mean(each)},
    )
    return work.step(
        f"gain.{name}",
        before - after,
        symbol=rf"\mathrm{{Gain}}({tex_text(name)})",
        prompt=f"The information gain of {literal(name)}",
        why="The gain is the uncertainty that the split removes.",
        mistakes={REMAINDER: after, BACKWARDS: after - before},
    )


def gain_ratio_steps(sample: Sample, name: str, gain: Expr, base: LogBase, work: Work) -> Expr | None:
    sizes = list(map(len, sample.split(name).values()))
    spread = work.step(
        f"split_info.{name}",
        entropy(sizes, base, share=r"\frac{|S_v|}{|S|}", over="v"),
        symbol=rf"\mathrm{{SplitInfo}}({tex_text(name)})",
        prompt=f"The split information of {literal(name)}",
        why="This is the entropy of the branch sizes; the classes play no part.",
        mistakes=entropy_mistakes(sizes, base),
    )
    if len(sizes) == 1:
        return None
    return work.step(
        f"gain_ratio.{name}",
        gain / spread,
        symbol=rf"\mathrm{{GainRatio}}({tex_text(name)})",
        prompt=f"The gain ratio of {literal(name)}",
        why="Dividing offsets the gain's liking for attributes with many values.",
        mistakes={INVERTED: spread / gain},
    )


def gini_steps(sample: Sample, name: str, work: Work) -> Expr:
    branches = sample.split(name)
    each = [
        work.aside(
            f"branch_gini.{name}.{value}",
            gini(branch.classes.values()),
            symbol=rf"\mathrm{{Gini}}(S \mid {tex_text(name)} = {tex_text(value)})",
            why=rows_in_words(branch),
            mistakes={PURITY: purity(branch.classes.values())},
        )
        for value, branch in branches.items()
    ]
    return work.step(
        f"gini.{name}",
        named(r"\sum_v \frac{|S_v|}{|S|} \mathrm{Gini}(S_v)", weighted(list(map(len, branches.values())), each)),
        symbol=rf"\mathrm{{Gini}}(S \mid {tex_text(name)})",
        prompt=f"The weighted Gini impurity after splitting on {literal(name)}",
        why="Each branch counts in proportion to its rows.",
        mistakes={UNWEIGHTED: mean(each)},
    )
