"""Compare candidate splits of a node, given only how many examples of each class go down each branch."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import Cell, Dice, Expr, Family, Fields, Hint, Lesson, Like, Mistake, Redraw, Table, Text
from autograder.authoring import Topic, Work, algorithms, argmax, argmin, check_distinct, listing, literal, mean, named
from autograder.authoring import tex
from autograder.families.trees.shared import BACKWARDS, CLEAR_LEAD, IMPURITIES, MOST_COLUMNS, MOST_VALUES, STORIES
from autograder.families.trees.shared import UNWEIGHTED, WORST, LogBase, entropy, entropy_mistakes, log_table
from autograder.families.trees.shared import logarithms, shares, wants_log_table, weighted

REMAINDER = Mistake("remainder", "That is the impurity left after the split. The gain is the decrease in impurity.")

Counts = list[Annotated[int, Field(ge=0, le=10**9, strict=True)]]
MOST_CLASSES = 8
MOST_TABULATED = 40  # examples, for a table of logarithms
LEAST_GAIN = 0.01
TRIES = 60


class Data(Fields):
    story: str | None = None  # Markdown
    classes: list[Text] = Field(min_length=2, max_length=MOST_CLASSES)
    splits: dict[str, dict[str, Counts]] = Field(min_length=1, max_length=MOST_COLUMNS)  # by attribute, then by branch
    log_table: bool | None = None  # the sheet tabulates the logarithms needed

    @model_validator(mode="after")
    def _divide_one_node(self) -> Self:
        check_distinct("class", self.classes)
        check_distinct("attribute", list(self.splits))
        for name, branches in self.splits.items():
            if not all(each.strip() for each in (name, *branches)):
                raise ValueError("every attribute and branch in splits needs a name")
            if not 2 <= len(branches) <= MOST_VALUES:
                raise ValueError(f"the split on {name} needs 2 to {MOST_VALUES} branches, but has {len(branches)}")
            check_distinct(f"branch of {name}", list(branches))
            for value, counts in branches.items():
                if len(counts) != len(self.classes):
                    raise ValueError(f"{name} = {value} needs {len(self.classes)} counts, one for each class")
                if not any(counts):
                    raise ValueError(f"{name} = {value} has no examples. Leave that branch out")
            if (totals := _totals(branches)) != self.totals:
                raise ValueError(
                    f"the counts of {name} add up to {totals}, but those of {next(iter(self.splits))} to "
                    f"{self.totals}. Every split must divide the same examples"
                )
        if self.log_table and sum(self.totals) > MOST_TABULATED:
            raise ValueError(f"log_table can cover at most {MOST_TABULATED} examples")
        return self

    @property
    def totals(self) -> list[int]:
        return _totals(next(iter(self.splits.values())))


def _totals(branches: dict[str, list[int]]) -> list[int]:
    return [sum(column) for column in zip(*branches.values(), strict=True)]


class Conventions(Fields):
    criterion: Literal["gain", "gini", "misclassification"] = "gain"
    log_base: LogBase = 2


class Options(Lesson):
    attributes: int | None = Field(None, ge=2, le=4)
    classes: int = Field(2, ge=2, le=3)


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Share one node's examples among the branches of each attribute, so that one split is clearly the best."""
    story, criterion = dice.choice(STORIES), conventions.criterion
    size = dice.choice(options.sized((20, 25), (30, 40, 50), (60, 80, 100)) if options.calculator else (16, 20))
    totals = _shared_out(dice, size - 4 * options.classes, options.classes)
    totals = [count + 4 for count in totals]
    narrow = dice.sample(story.two_valued.items(), options.attributes or options.sized(2, 2, 3))
    if options.difficulty != "easy":
        narrow[0] = dice.choice(list(story.three_valued.items()))
    splits = {name: _split(dice, totals, words.split(), criterion) for name, words in dice.shuffled(narrow)}
    *_, second, best = sorted(_gain(list(each.values()), criterion) for each in splits.values())
    if best - second < CLEAR_LEAD or len(set(totals)) == 1:
        raise Redraw("a clear winner")
    return Data(
        story=story.text,
        classes=(story.two_classes if options.classes == 2 else story.three_classes).split(),
        splits=splits,
        log_table=wants_log_table(options, criterion),
    )


def _shared_out(dice: Dice, count: int, ways: int) -> list[int]:
    cuts = sorted(dice.integer(0, count) for _ in range(ways - 1))
    return [high - low for low, high in zip([0, *cuts], [*cuts, count], strict=True)]


def _split(dice: Dice, totals: list[int], values: list[str], criterion: str) -> dict[str, list[int]]:
    """Draw a split that gains something, and in which forgetting to weight the branches would show."""
    for _ in range(TRIES):
        columns = [_shared_out(dice, count, len(values)) for count in totals]
        # Later values go with the later class, as in the story.
        branches = sorted(map(list, zip(*columns, strict=True)), key=lambda counts: counts[-1] / (sum(counts) or 1))
        if min(map(sum, branches)) < 3:
            continue
        each, gain = [algorithms.impurity(counts, criterion) for counts in branches], _gain(branches, criterion)
        unweighted = algorithms.impurity(totals, criterion) - sum(each) / len(each)
        if min(gain, abs(gain - unweighted)) >= LEAST_GAIN and each.count(0) < 2:
            return dict(zip(values, branches, strict=True))
    raise Redraw("splits that each lower the impurity")


def _gain(branches: Sequence[list[int]], criterion: str) -> float:
    totals = [sum(column) for column in zip(*branches, strict=True)]
    after = sum(sum(counts) * algorithms.impurity(counts, criterion) for counts in branches) / sum(totals)
    return algorithms.impurity(totals, criterion) - after


def ask(data: Data, conventions: Conventions) -> list[str]:
    return ["impurity", "weighted.*", "gain.*", "best"]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    measure, base = IMPURITIES.get(conventions.criterion), conventions.log_base
    noun, symbol = (measure.name, measure.symbol) if measure else ("entropy", "H")
    gain_noun = f"gain (the decrease in {noun})" if measure else "information gain"
    _say(data, work)
    work.state(measure.defined if measure else logarithms(base))
    if data.log_table and not measure:
        log_table(sum(data.totals), base, work)

    def impurity(name: str, counts: list[int], **settings: Any) -> Expr:
        parts = shares(counts)
        mistakes: dict[Mistake, Like] = measure.mistakes(parts) if measure else entropy_mistakes(parts, base)
        formula = measure.of(parts) if measure else entropy(parts, base)
        hint = Hint("Divide each count by the total to get the class proportions $p_c$.")
        return work.step(name, formula, mistakes=mistakes, hint=hint, **settings)

    before = impurity(
        "impurity",
        data.totals,
        symbol=f"{symbol}(S)",
        prompt=f"Compute the {noun} ${symbol}(S)$ of the node before it is split.",
        why=f"Adding up the branches of any one split gives {_in_words(data, data.totals)}.",
    )
    wanted = {"weighted": f"the weighted {noun} of its branches", "gain": f"its {gain_noun}"}
    asked = [words for start, words in wanted.items() if any(work.asks(f"{start}.{name}") for name in data.splits)]
    task = f"For each split, compute {listing(asked)}." if asked else ""
    gains = {}
    for name, branches in data.splits.items():
        shown = literal(name)
        table, instruction = f"The {noun} of each branch of {shown}", f"Compute the {noun} of each branch of {shown}."
        each = [
            impurity(
                f"impurity.{name}.{value}",
                counts,
                symbol=rf"{symbol}(S \mid {tex.text(name)} = {tex.text(value)})",
                prompt=f"Compute the {noun} of the branch where {shown} is {literal(value)}.",
                why=f"The branch where {shown} is {literal(value)} has {_in_words(data, counts)}.",
                cell=Cell(table, shown, literal(value), f"${symbol}(S_v)$", instruction),
            )
            for value, counts in branches.items()
        ]
        after = work.step(
            f"weighted.{name}",
            named(rf"\sum_v \frac{{|S_v|}}{{|S|}} {symbol}(S_v)", weighted(list(map(sum, branches.values())), each)),
            symbol=rf"{symbol}(S \mid {tex.text(name)})",
            prompt=f"Compute the weighted {noun} after splitting on {shown}.",
            why="Weight each branch $S_v$ by its fraction of the examples.",
            mistakes={UNWEIGHTED: mean(each)},
            hint=Hint(),
            cell=Cell("The score of each split", "Attribute", shown, f"Weighted {noun}", task),
        )
        gains[name] = work.step(
            f"gain.{name}",
            before - after,
            symbol=rf"\mathrm{{Gain}}({tex.text(name)})",
            prompt=f"Compute the {gain_noun} of the split on {shown}.",
            why=f"Subtract the {noun} after the split from its value before.",
            mistakes={REMAINDER: after, BACKWARDS: after - before},
            hint=Hint(),
            cell=Cell("The score of each split", "Attribute", shown, "Gain", task),
        )
    if len(gains) > 1:
        _best(gains, noun, work)


def _best(gains: dict[str, Expr], noun: str, work: Work) -> None:
    work.step(
        "best",
        named(r"\operatorname{argmax}_A \mathrm{Gain}(A)", argmax(gains)),
        symbol=r"\text{best split}",
        prompt=f"Which split is best by {noun if noun != 'entropy' else 'information gain'}?",
        why="Choose the attribute $A$ whose split has the highest gain.",
        mistakes={WORST: argmin(gains)},
        options=list(gains),
        hint=Hint(),
    )
    if len(winners := work.values(argmax(gains))) > 1 and work.asks("best"):
        work.warn(f"{listing(winners)} tie for the best split, so each of them is marked right.")


def _in_words(data: Data, counts: list[int]) -> str:
    named_counts = zip(data.classes, counts, strict=True)
    return listing([f"{count} labelled “{literal(name)}”" for name, count in named_counts if count])


def _say(data: Data, work: Work) -> None:
    rows = tuple(
        ("" if index else literal(name), literal(value), *map(str, counts))
        for name, branches in data.splits.items()
        for index, (value, counts) in enumerate(branches.items())
    )
    work.say(
        data.story or "We are growing a decision tree.",
        f"A set $S$ of {sum(data.totals)} training examples reaches one node of the tree. For each candidate split, "
        "the table shows how many examples of each class go down each branch.",
        Table(("Split on", "Branch", *map(literal, data.classes)), rows, "ll" + "r" * len(data.classes)),
    )


TOPIC = Topic(
    "Decision trees",
    "Splits from class counts",
    "Compare candidate splits, given how many examples of each class go down each branch.",
    order=115,
)
FAMILY = Family("Comparing splits from class counts", Data, Conventions, Options, draw, solve, ask, topic=TOPIC)
