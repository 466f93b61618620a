"""Choose a decision tree's root by information gain, gain ratio, Gini impurity or misclassification rate."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from statistics import fmean
from typing import Any, Literal

from pydantic import Field

from autograder.authoring import AuthorError, Cell, Dice, Expr, Family, Fields, Hint, Lesson, Like, Mistake, Redraw
from autograder.authoring import Reuse, Topic, Work, algorithms, argmax, listing, literal, mean, named, tex
from autograder.families.trees.shared import BACKWARDS, CLEAR_LEAD, CRITERIA, IMPURITIES, RATIO_DEFINED, REMAINDER
from autograder.families.trees.shared import STORIES, UNWEIGHTED, WORST, Criterion, Impurity, LogBase, TableData
from autograder.families.trees.shared import best_and_worst, census, clear_winner, entropy, entropy_mistakes, is_simple
from autograder.families.trees.shared import log_table, logarithms, shares, values_in_words, wants_log_table, weighted

ALL_ROWS = Mistake("all-rows", "You counted the whole table. Count only the rows that reach this node.", True)
PLAIN_GAIN = Mistake("plain-gain", "That attribute has the highest gain. Here the gain ratio decides.")
INVERTED = Mistake("inverted-ratio", "The ratio is upside down: divide the gain by the split information.")

TRIES = 24
TRIES_FOR_A_RARE_TABLE = 192
MOST_SWAPS = 8
GOALS = {
    "gain-ratio-disagrees": "gain and gain ratio choosing different attributes",
    "pure-branch": "a pure branch in the first attribute",
    "useless-attribute": "an attribute of no gain",
}
FEWEST_ROWS_OF_AN_ID = 5
ENTROPY_HINT = Hint("Find the proportion $p_c$ of each class among these rows. A class with no rows contributes 0.")
WEIGHTING = "Weight each branch $S_v$ by its fraction of the rows."
SCORES = {  # by the start of a part's id: its column in the table of scores, and its name in a sentence
    "info": ("Weighted entropy", "the weighted entropy"),
    "gain": ("Gain", "the information gain"),
    "split_info": ("Split information", "the split information"),
    "gain_ratio": ("Gain ratio", "the gain ratio"),
    "gini": ("Weighted Gini", "the weighted Gini impurity"),
    "error": ("Weighted error", "the weighted misclassification rate"),
}


class Conventions(Fields):
    criterion: Criterion = "gain"
    log_base: LogBase = 2


class Options(Lesson):
    rows: int | None = Field(None, ge=6, le=40)
    attributes: int | None = Field(None, ge=2, le=6)
    classes: int = Field(2, ge=2, le=3)
    goal: Literal["gain-ratio-disagrees", "pure-branch", "useless-attribute"] | None = None


def draw(dice: Dice, options: Options, conventions: Conventions) -> TableData:
    """Draw a table with a clear winner. Tables are screened with floats, which is far quicker than solving them."""
    by_hand = not options.calculator and conventions.criterion == "gini"
    sizes = (8, 8) if by_hand else options.sized((8, 9), (10, 12), (14, 16))
    fit = None
    is_rare = conventions.criterion == "misclassification" or options.goal == "gain-ratio-disagrees"
    for _ in range(TRIES_FOR_A_RARE_TABLE if is_rare else TRIES):
        size = options.rows or dice.integer(*sizes)
        story, table = draw_table(dice, size, options.attributes or options.sized(2, 3, 4), options.classes)
        if conventions.criterion == "misclassification":
            _mend_columns(dice, table)
        rows = algorithms.Rows.of(table, conventions.criterion)
        if by_hand and not _simple_impurities(rows):
            continue
        if clear_winner(rows) and _meets(rows, options.goal):
            fit = story, table
            if all(_shows_mistakes(rows, name) for name in rows.values) and _is_varied(rows):
                break
    if fit is None:
        sought = GOALS.get(options.goal or "", "a clear winner")
        raise Redraw(f"{sought} and answers that need no calculator" if by_hand else sought)
    story, (columns, *body) = fit
    return TableData(story=story, columns=columns, rows=body, log_table=wants_log_table(options, conventions.criterion))


def _meets(rows: algorithms.Rows, goal: str | None) -> bool:
    by_gain = replace(rows, criterion="gain")
    if goal == "gain-ratio-disagrees":
        winner = clear_winner(by_gain)
        return winner is not None and clear_winner(replace(rows, criterion="gain-ratio")) not in (None, winner)
    if goal == "pure-branch":
        return any(len(branch.classes) == 1 for branch in rows.split(next(iter(rows.values))).values())
    return goal is None or min(by_gain.merits().values()) < algorithms.TIE


def _simple_impurities(rows: algorithms.Rows) -> bool:
    nodes = [rows, *(branch for name in rows.values for branch in rows.split(name).values())]
    values = [*(algorithms.impurity(node.classes.values(), "gini") for node in nodes), *rows.merits().values()]
    return all(map(is_simple, values))


def _shows_mistakes(rows: algorithms.Rows, name: str) -> bool:
    """Whether an attribute's gain can be written to three decimals, and an unweighted average would be noticed."""
    branches = rows.split(name).values()
    each = [algorithms.impurity(branch.classes.values(), rows.criterion) for branch in branches]
    after = fmean(each, [len(branch.rows) for branch in branches])
    gain = algorithms.impurity(rows.classes.values(), rows.criterion) - after
    too_small = gain < 0.005 and rows.criterion not in IMPURITIES
    if gain > algorithms.TIE and after and (too_small or abs(after - fmean(each)) <= 0.002):
        return False
    # At one half, the accuracy equals the error rate. And a split of no gain is common by this measure.
    return rows.criterion != "misclassification" or not (
        any(abs(error - 0.5) < algorithms.TIE for error in (*each, after, after + gain))
        or (after and abs(after - fmean(each)) <= 0.002)
    )


def _mend_columns(dice: Dice, table: list[list[str]]) -> None:
    """Swap a few values in each column that hides a mistake. By misclassification rate, most tables have one."""
    rows = algorithms.Rows.of(table, "misclassification")
    for column, name in enumerate(rows.values):
        for swaps in range(MOST_SWAPS + 1):
            if _shows_mistakes(rows, name):
                break
            if swaps == MOST_SWAPS:
                return
            one, other = dice.sample(table[1:], 2)  # `rows` holds these same lists
            one[column], other[column] = other[column], one[column]


def _is_varied(rows: algorithms.Rows) -> bool:
    """Whether 0 and 1 are each at most one of the entropies and gains that a sheet asks for."""
    nodes = [rows, *rows.split(next(iter(rows.values))).values()]
    values = [*(algorithms.impurity(node.classes.values(), "gain") for node in nodes), *rows.merits().values()]
    return rows.criterion != "gain" or all([round(each, 6) for each in values].count(plain) < 2 for plain in (0, 1))


def draw_table(dice: Dice, rows: int, attributes: int, classes: int) -> tuple[str, list[list[str]]]:
    """Draw a story and its table, headings first.

    The first attribute has three values and the next four two, so that sheets take like work.
    """
    story = dice.choice(STORIES)
    wide, narrow = dice.shuffled(story.three_valued.items()), dice.shuffled(story.two_valued.items())
    chosen = {name: words.split() for name, words in [wide[0], *narrow, wide[1]][:attributes]}
    ranks = [
        dice.shuffled([*range(count)] * 2 + [dice.integer(0, count - 1) for _ in range(rows - 2 * count)])
        for count in map(len, chosen.values())
    ]

    # Any attribute may matter most, so the winner cannot be guessed from its place.
    pull = [dice.integer(0, 3) for _ in chosen]
    pull[dice.integer(0, attributes - 1)] = 8
    scales = [2 // (len(values) - 1) * weight for values, weight in zip(chosen.values(), pull, strict=True)]
    appeal = [
        sum(scale * column[row] for scale, column in zip(scales, ranks, strict=True)) + dice.integer(0, 26)
        for row in range(rows)
    ]
    names = (story.two_classes if classes == 2 else story.three_classes).split()
    labels = sorted([*range(classes)] * 2 + [dice.integer(0, classes - 1) for _ in range(rows - 2 * classes)])
    label_of = dict(zip(sorted(range(rows), key=appeal.__getitem__), labels, strict=True))
    table = [
        [*(values[column[row]] for values, column in zip(chosen.values(), ranks, strict=True)), names[label_of[row]]]
        for row in range(rows)
    ]
    if len({tuple(row[:-1]) for row in table}) < min(rows // 2, 2**attributes):
        raise Redraw
    return story.text, [[*chosen, story.target], *table]


def ask(data: TableData, conventions: Conventions) -> list[str]:
    if measure := IMPURITIES.get(conventions.criterion):
        return [measure.id, f"{measure.id}.*", "best"]
    if conventions.criterion == "gain-ratio":
        return ["entropy", "gain.*", "split_info.*", "gain_ratio.*", "best"]
    first, values = next(iter(algorithms.Rows.of(data.table(), "gain").values.items()))
    return ["entropy", *(f"entropy.{first}.{value}" for value in values), f"info.{first}", "gain.*", "best"]


def solve(data: TableData, conventions: Conventions, work: Work) -> None:
    table, base = data.table(), conventions.log_base
    sample = algorithms.Rows.of(table, conventions.criterion)
    kept = values_in_words(data.where or {})
    rows = f"rows where {kept}" if kept else f"all {len(sample.rows)} rows"
    data.introduce(f"The class to predict is **{literal(table[0][-1])}**. Let $S$ be the set of {rows}.", work)

    parts, whole = shares(sample.classes.values()), Counter(row[-1] for row in data.table(whole=True)[1:])
    all_rows = {ALL_ROWS: entropy(shares(whole.values()), base)} if kept else {}
    before = work.step(
        "entropy",
        entropy(parts, base),
        symbol="H(S)",
        prompt="Compute the entropy $H(S)$ of the class labels.",
        why=rows_in_words(sample),
        mistakes={**entropy_mistakes(parts, base), **all_rows},
        hint=ENTROPY_HINT,
    )
    gains = {name: gain_steps(sample, name, before, base, work) for name in sample.values}
    ratios = {
        name: ratio
        for name in sample.values
        if (ratio := gain_ratio_steps(sample, name, gains[name], base, work)) is not None
    }
    scores = {"gain": gains, "gain-ratio": ratios}
    for criterion, measure in IMPURITIES.items():
        if criterion == "gini" or _has_error_rate(sample, work):
            scores[criterion] = impurity_steps(sample, measure, work)
    _best(scores[conventions.criterion], gains, sample, conventions, work)
    if data.log_table:
        log_table(len(sample.rows), base, work)
    asked = {name.split(".")[0] for name in work.asked()}
    if asked - {"gini", "error", "best"} or conventions.criterion not in IMPURITIES:
        work.state(logarithms(base))
    deciding = conventions.criterion if "best" in asked else None
    work.state(*(each.defined for criterion, each in IMPURITIES.items() if each.id in asked or criterion == deciding))
    if asked & {"split_info", "gain_ratio"} or deciding == "gain-ratio":
        work.state(RATIO_DEFINED)


def _has_error_rate(sample: algorithms.Rows, work: Work) -> bool:
    """Whether the misclassification rate can be asked. `*` alone leaves it out, unless it is the criterion."""
    return sample.criterion == "misclassification" or any(each.startswith("error") for each in work.ask)


def _best(
    scores: dict[str, Expr], gains: dict[str, Expr], sample: algorithms.Rows, conventions: Conventions, work: Work
) -> None:
    if not scores:
        raise AuthorError("No attribute has two values in these rows, so none has a gain ratio. Use other rows.")
    best, worst = best_and_worst(scores, conventions.criterion)
    mistakes, winners, by_gain = {WORST: worst}, work.values(best), work.values(argmax(gains))
    if measure := IMPURITIES.get(conventions.criterion):
        mistakes[measure.decrease] = worst  # one who writes gains takes the highest
    if conventions.criterion == "gain-ratio" and not set(by_gain) & set(winners):
        mistakes = {PLAIN_GAIN: argmax(gains), **mistakes}
        work.explain(
            f"Gain and gain ratio disagree here. {literal(by_gain[0])} has the highest gain, but its split "
            f"information is also larger, so the gain ratio prefers {literal(winners[0])}."
        )
    work.step(
        "best",
        best,
        symbol=r"\text{best split}",
        prompt=f"Which attribute gives the best split by {CRITERIA[conventions.criterion][0].partition(' ')[2]}?",
        why=f"Choose the attribute with the {CRITERIA[conventions.criterion][0]}.",
        mistakes=mistakes,
        options=list(sample.values),
        hint=Hint(),
    )
    if len(winners) > 1 and work.asks("best"):
        work.warn(f"{listing(winners)} tie for the best split, so each of them is marked right.")
    if len(sample.split(winners[0])) == len(sample.rows) >= FEWEST_ROWS_OF_AN_ID and work.asks("best"):
        work.warn(f"{winners[0]} wins only because it differs in every row, as an id does. Drop it if it is one.")
    top = work.value(scores[winners[0]])
    lead = min((abs(top - work.value(score)) for name, score in scores.items() if name != winners[0]), default=1)
    work.prefer(lead >= CLEAR_LEAD, "a clear winner")


def fit(data: TableData, options: Options, work: Work) -> None:
    asks_a_ratio = any(name.startswith("gain_ratio.") for name in work.asked())
    decides = work.asks("best") and work.has_mistake("best", PLAIN_GAIN)
    if options.goal == "gain-ratio-disagrees" and not decides and not asks_a_ratio:
        raise AuthorError(
            'draw: goal = "gain-ratio-disagrees" shows only where a gain ratio is asked. '
            'Set criterion = "gain-ratio" under [conventions], or add "gain_ratio.*" to ask.'
        )


# A class's branches have few different counts, so each formula is built once.
@lru_cache(maxsize=1024)
def _entropy(counts: tuple[int, ...], base: LogBase) -> Expr:
    return entropy(shares(counts), base)


@lru_cache(maxsize=1024)
def _entropy_mistakes(counts: tuple[int, ...], base: LogBase) -> Mapping[Mistake, Like]:
    return entropy_mistakes(shares(counts), base)


def _sizes(branches: dict[str, algorithms.Rows]) -> list[int]:
    return [len(branch.rows) for branch in branches.values()]


def rows_in_words(sample: algorithms.Rows, subject: str = "The set $S$") -> str:
    return f"{subject} has {census(sample.classes.elements(), 'row')}."


def _branch_cell(name: str, value: str, branch: algorithms.Rows, measure: str, column: str) -> Cell:
    """A place in the one table of all the branches that are only worked, and not asked."""
    row, size = f"{literal(name)} = {literal(value)}", ("Rows", str(len(branch.rows)))
    return Cell(f"The {measure} of each branch", "Branch", row, column, given=(size,))


def _score_cell(sample: algorithms.Rows, name: str, score: str, work: Work) -> Cell:
    """A place in the table of scores, whose instruction names just what is asked."""
    wanted: dict[str, list[str]] = {}
    for start, (_, words) in SCORES.items():
        names = [literal(each) for each in sample.values if work.asks(f"{start}.{each}")]
        if names and (start != "error" or _has_error_rate(sample, work)):
            wanted.setdefault("each attribute" if len(names) == len(sample.values) else listing(names), []).append(
                words
            )
    tasks = ", and ".join(f"{listing(scores)} for a split on {names}" for names, scores in wanted.items())
    instruction = f"Compute {tasks}." if tasks else ""
    return Cell("The score of each split", "Attribute", literal(name), SCORES[score][0], instruction)


def gain_steps(sample: algorithms.Rows, name: str, before: Expr, base: LogBase, work: Work) -> Expr:
    branches = sample.split(name)
    task = f"Suppose we split on {literal(name)}. Compute the entropy of the class labels in each branch."
    is_asked = any(work.asks(f"entropy.{name}.{value}") for value in branches)
    each = [
        work.step(
            f"entropy.{name}.{value}",
            _entropy(tuple(branch.classes.values()), base),
            symbol=rf"H(S_{{{tex.text(value)}}})",
            prompt=f"Compute the entropy of the branch where {literal(name)} is {literal(value)}.",
            why=rows_in_words(branch, f"The branch {literal(name)} = {literal(value)}")
            + " It is pure." * (len(branch.classes) == 1),
            mistakes=_entropy_mistakes(tuple(branch.classes.values()), base),
            hint=ENTROPY_HINT,
            cell=Cell(f"The entropy of each branch of {literal(name)}", literal(name), literal(value), "Entropy", task)
            if is_asked
            else _branch_cell(name, value, branch, "entropy", "Entropy"),
        )
        for value, branch in branches.items()
    ]
    after = work.step(
        f"info.{name}",
        named(r"\sum_v \frac{|S_v|}{|S|} H(S_v)", weighted(_sizes(branches), each)),
        symbol=rf"H(S \mid {tex.text(name)})",
        prompt=f"Compute the weighted entropy (expected information) after splitting on {literal(name)}.",
        why=WEIGHTING,
        mistakes={UNWEIGHTED: mean(each)},
        hint=Hint(),
        cell=_score_cell(sample, name, "info", work),
    )
    return work.step(
        f"gain.{name}",
        before - after,
        symbol=rf"\mathrm{{Gain}}({tex.text(name)})",
        prompt=f"Compute the information gain of {literal(name)}.",
        why="The gain is the decrease in entropy.",
        mistakes={REMAINDER: after, BACKWARDS: after - before},
        hint=Hint(
            "The gain is the entropy before the split minus the entropy after it. For the second, weight each "
            "branch's entropy by its fraction of the rows."
        ),
        cell=_score_cell(sample, name, "gain", work),
    )


def gain_ratio_steps(sample: algorithms.Rows, name: str, gain: Expr, base: LogBase, work: Work) -> Expr | None:
    sizes = _sizes(sample.split(name))
    spread = work.step(
        f"split_info.{name}",
        entropy(shares(sizes), base, share=r"\frac{|S_v|}{|S|}", over="v"),
        symbol=rf"\mathrm{{SplitInfo}}({tex.text(name)})",
        prompt=f"Compute the split information of {literal(name)}.",
        why="The split information is the entropy of the branch sizes; the classes play no part.",
        mistakes=_entropy_mistakes(tuple(sizes), base),
        hint=Hint(),
        cell=_score_cell(sample, name, "split_info", work),
    )
    if len(sizes) == 1:
        return None
    return work.step(
        f"gain_ratio.{name}",
        gain / spread,
        symbol=rf"\mathrm{{GainRatio}}({tex.text(name)})",
        prompt=f"Compute the gain ratio of {literal(name)}.",
        why="Dividing by the split information penalises attributes with many values.",
        mistakes={INVERTED: spread / gain},
        hint=Hint(),
        cell=_score_cell(sample, name, "gain_ratio", work),
    )


def impurity_steps(sample: algorithms.Rows, measure: Impurity, work: Work) -> dict[str, Expr]:
    """Define the impurity before any split, and return the weighted impurity after each."""
    parts = shares(sample.classes.values())
    before = work.step(
        measure.id,
        measure.of(parts),
        symbol=f"{measure.symbol}(S)",
        prompt=f"Compute the {measure.name} ${measure.symbol}(S)$ before any split.",
        why=rows_in_words(sample),
        mistakes=measure.mistakes(parts),
        hint=Hint("Start by finding the proportion $p_c$ of each class."),
    )
    return {name: _weighted_impurity(sample, name, measure, before, work) for name in sample.values}


def _weighted_impurity(sample: algorithms.Rows, name: str, measure: Impurity, before: Expr, work: Work) -> Expr:
    branches = sample.split(name)
    each = [
        work.aside(
            f"branch_{measure.id}.{name}.{value}",
            measure.of(shares(branch.classes.values())),
            symbol=rf"{measure.symbol}(S_{{{tex.text(value)}}})",
            why=rows_in_words(branch, f"The branch {literal(name)} = {literal(value)}"),
            mistakes=measure.mistakes(shares(branch.classes.values())),
            cell=_branch_cell(name, value, branch, measure.name, f"${measure.symbol}(S_v)$"),
        )
        for value, branch in branches.items()
    ]
    return work.step(
        f"{measure.id}.{name}",
        named(rf"\sum_v \frac{{|S_v|}}{{|S|}} {measure.symbol}(S_v)", weighted(_sizes(branches), each)),
        symbol=rf"{measure.symbol}(S \mid {tex.text(name)})",
        prompt=f"Compute the weighted {measure.name} after splitting on {literal(name)}.",
        why=WEIGHTING,
        mistakes={UNWEIGHTED: mean(each), measure.decrease: before - weighted(_sizes(branches), each)},
        hint=Hint(),
        cell=_score_cell(sample, name, measure.id, work),
    )


def complete(dice: Dice, data: TableData, options: Options, conventions: Conventions) -> dict[str, Any]:
    return {"log_table": wants_log_table(options, conventions.criterion)}


def screen(data: TableData, options: Options, conventions: Conventions) -> Iterator[str]:
    rows = algorithms.Rows.of(data.table(), conventions.criterion)
    if not rows.best():
        raise Redraw("two classes, and an attribute that divides the rows")
    if not _meets(rows, options.goal):
        raise Redraw(GOALS[options.goal or ""])
    if not _is_varied(rows):
        yield "entropies and gains that are not mostly 0 or 1"


TOPIC = Topic(
    "Decision trees",
    "Entropy and information gain",
    "Choose the attribute to split on, by gain, gain ratio, Gini impurity or misclassification rate.",
    order=110,
)
REUSE = Reuse("Use {data}.", complete, screen)
FAMILY = Family("Choosing a split", TableData, Conventions, Options, draw, solve, ask, fit, topic=TOPIC, reuse=REUSE)
