"""What the tree families share: tables, labelled points, stories, and measures of impurity."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from autograder.authoring import AuthorError, Dataset, E, Expr, Fields, Gap, Label, Lesson, Like, Mistake, Table, Word
from autograder.authoring import Work, algorithms, any_of, argmax, argmin, gap, given, largest, listing, literal, log
from autograder.authoring import maths, named, number_text, spelling, total, worked

SUM_NOT_MEAN = Mistake("sum-not-mean", "That is the sum of the leaf's targets. A leaf predicts their mean.")
SWAPPED = Mistake("swapped-branches", "That belongs to the other branch. Check which points pass the test.")
ON_THE_POINT = Mistake(
    "on-the-point", "A point that lies on the threshold goes left. Check which side each point falls on.", True
)
OTHER_BASES: dict[LogBase, Mistake] = {
    "e": Mistake("natural-log", "You used natural logarithms (ln). Check the base that the conventions give."),
    10: Mistake("log-ten", "You used base 10, as a calculator's log key does. To change base, divide by log(base)."),
    2: Mistake("log-two", "You used base 2. Check the base that the conventions give."),
}
NO_MINUS = Mistake("no-minus", "Entropy is never negative. Check the minus sign in front of the sum.", True)
UNWEIGHTED = Mistake("unweighted", "You took a plain average. Weight each branch by its fraction of the examples.")
PURITY = Mistake("purity", "That is the sum of the squared class proportions. Subtract it from 1.")
GINI_GAIN = Mistake("gini-gain", "That is the decrease in impurity. Give the impurity after the split.", True)
ACCURACY = Mistake("accuracy", "That is the fraction that the majority class gets right. Subtract it from 1.")
ERROR_DROP = Mistake("error-drop", "That is the decrease in the error rate. Give the rate after the split.", True)
BACKWARDS = Mistake("backwards", "A gain is never negative. Subtract the value after the split from the value before.")
REMAINDER = Mistake("remainder", "That is the entropy left after the split. The gain is the decrease in entropy.")
WORST = Mistake("worst-split", "That is the worst split. Check whether this criterion should be high or low.")

MOST_ROWS = 2000
MOST_COLUMNS = 30
MOST_VALUES = 50
MOST_ACROSS = 16
WIDEST = 90  # characters
LogBase = Annotated[Literal[2, "e", 10], BeforeValidator(lambda base: {"2": 2, "10": 10}.get(str(base), base))]
LOG_TEX = {2: r"\log_2", "e": r"\ln", 10: r"\log_{10}"}
UNITS = {2: "base-2 logarithms (bits)", "e": "natural logarithms (nats)", 10: "base-10 logarithms"}
RATIO_DEFINED = "The gain ratio is the gain divided by the split information, which is the entropy of the branch sizes."
LOGS_ACROSS = 8
CLEAR_LEAD = 0.03  # of the best split over the next, in drawn data
CRITERIA = {
    "gain": ("highest information gain", r"\operatorname{argmax}_A \mathrm{Gain}(A)"),
    "gain-ratio": ("highest gain ratio", r"\operatorname{argmax}_A \mathrm{GainRatio}(A)"),
    "gini": ("lowest weighted Gini impurity", r"\operatorname{argmin}_A \mathrm{Gini}(S \mid A)"),
    "misclassification": ("lowest weighted misclassification rate", r"\operatorname{argmin}_A \mathrm{Err}(S \mid A)"),
}
Criterion = Literal["gain", "gain-ratio", "gini", "misclassification"]


def spelling_of(word: str, known: Sequence[str], what: str) -> str:
    for each in known:
        if spelling.folded(each) == spelling.folded(word):
            return each
    raise ValueError(f"{word!r} is not {what}. Choose from: {', '.join(dict.fromkeys(known))}")


def values_in_words(values: Mapping[str, str]) -> str:
    """Some attributes' values as Markdown: `Sky is clear and Wind is calm`."""
    return listing([f"{literal(name)} is {literal(value)}" for name, value in values.items()])


class TableData(Fields):
    story: str | None = None  # Markdown
    columns: list[Word] = Field(min_length=2, max_length=MOST_COLUMNS)
    rows: list[list[Word]] = Field(min_length=1, max_length=MOST_ROWS)
    target: Word | None = None
    where: dict[str, Word] | None = None
    log_table: bool | None = None  # the sheet tabulates the logarithms needed

    @field_validator("rows")
    @classmethod
    def _one_spelling(cls, rows: list[list[str]]) -> list[list[str]]:
        """Spell each value in a column as it first was, so that `Yes` and `yes` are one."""
        first: dict[tuple[int, str], str] = {}
        return [
            [first.setdefault((index, spelling.folded(cell)), cell) for index, cell in enumerate(row)] for row in rows
        ]

    @model_validator(mode="after")
    def _is_a_table(self) -> Any:
        if "" in self.columns or len(set(map(spelling.folded, self.columns))) < len(self.columns):
            raise ValueError(f"every column needs a name of its own, but they are {self.columns}")
        for number, row in enumerate(self.rows, 1):
            if len(row) != len(self.columns):
                raise ValueError(f"row {number} has {len(row)} values but there are {len(self.columns)} columns")
            if "" in row:
                raise ValueError(f"row {number} has no value for {self.columns[row.index('')]}. Fill it in")
        for name, values in zip(self.columns, zip(*self.rows, strict=True), strict=True):
            if len(set(values)) > MOST_VALUES:
                raise ValueError(f"{name} has more than {MOST_VALUES} different values. Group them, or drop the column")
        if len(self.table()[0]) < 2:
            raise ValueError("where leaves no attribute to split on")
        return self

    def table(self, whole: bool = False) -> list[list[str]]:
        """The column names and then the rows, with the class last. Unless `whole`, only what `where` leaves."""
        target = self.columns[-1] if self.target is None else spelling_of(self.target, self.columns, "a column")
        attributes = [name for name in self.columns if name != target]
        rows = [dict(zip(self.columns, row, strict=True)) for row in self.rows]
        for name, value in () if whole else (self.where or {}).items():
            attribute = spelling_of(name, attributes, "an attribute that where can use")
            kept = spelling_of(value, [row[attribute] for row in rows], f"a value of {attribute} in these rows")
            attributes.remove(attribute)
            rows = [row for row in rows if row[attribute] == kept]
        names = [*attributes, target]
        return [names, *([row[name] for name in names] for row in rows)]

    def introduce(self, task: str, work: Work) -> None:
        rows = tuple((str(number), *map(literal, row)) for number, row in enumerate(self.rows, 1))
        scene = self.story or "We want to learn a decision tree from the training set below."
        work.say(scene, task, Table(("Row", *map(literal, self.columns)), rows, "r" + "l" * len(self.columns)))


@dataclass(frozen=True)
class Story:
    """A setting to draw a table from. Values and classes run from least to most favourable."""

    text: str
    target: str
    two_classes: str
    three_classes: str
    three_valued: dict[str, str]
    two_valued: dict[str, str]


STORIES = (
    Story(
        "A bakery has noted how its bread sold on recent days, and wants a decision tree to plan the next batch.",
        "Sales",
        "slow brisk",
        "slow steady brisk",
        {"Weather": "stormy cloudy sunny", "Price": "high usual low"},
        {"Day": "weekday weekend", "Market": "closed open", "Advert": "no yes", "Loaf": "rye sourdough"},
    ),
    Story(
        "A garden centre has recorded how its seedlings grew, and wants a decision tree to advise its customers.",
        "Growth",
        "weak strong",
        "weak fair strong",
        {"Light": "shade dappled full", "Soil": "clay sand loam"},
        {"Watering": "weekly daily", "Pot": "small large", "Fed": "no yes", "Place": "yard greenhouse"},
    ),
    Story(
        "A bus company has logged some recent trips, and wants a decision tree to predict when a bus arrives.",
        "Arrival",
        "late punctual",
        "late punctual early",
        {"Traffic": "heavy medium light", "Sky": "snow rain clear"},
        {"Hour": "peak quiet", "Route": "long short", "Roadworks": "yes no", "Bus": "old new"},
    ),
    Story(
        "A film club has recorded how its screenings went, and wants a decision tree to choose the next film.",
        "Turnout",
        "poor good",
        "poor fair good",
        {"Genre": "horror drama comedy", "Reviews": "bad mixed glowing"},
        {"Length": "long short", "Night": "Monday Friday", "Snacks": "no yes", "Ticket": "paid free"},
    ),
    Story(
        "A birdwatching group has kept notes on its walks, and wants a decision tree to predict what it will see.",
        "Sightings",
        "few many",
        "few some many",
        {"Habitat": "town forest marsh", "Time": "noon dusk dawn"},
        {"Wind": "gusty calm", "Season": "winter spring", "Group": "large small", "Guide": "no yes"},
    ),
    Story(
        "A second-hand shop has listed the bicycles that it sold, and wants a decision tree to predict the next sale.",
        "Sale",
        "slow quick",
        "slow average quick",
        {"Condition": "worn fair mint", "Price": "high middle low"},
        {"Frame": "steel alloy", "Gears": "no yes", "Season": "autumn spring", "Photo": "blurry sharp"},
    ),
)


class Labelled(Dataset):
    story: str | None = None  # Markdown
    y: list[Label]

    def column(self, feature: int) -> list[Fraction]:
        """The values of one feature. Features count from 1."""
        return [point[feature - 1] for point in self.x]

    def classes(self) -> list[str]:
        """The labels as words, each spelt as it first was, so that `Yes` and `yes` are one class."""
        return spelling.one_spelling(label if isinstance(label, str) else number_text(label) for label in self.y)

    def targets(self) -> list[Fraction]:
        for number, label in enumerate(self.y, 1):
            if isinstance(label, str):
                place = self.place_of_y(number)
                raise AuthorError(
                    f"{place}: squared error needs a number in every row, but row {number} has {label!r}."
                )
        return list(self.y)

    def table(self, features: Sequence[str], is_real: bool) -> Table:
        """The points, with a column for each where they fit across a page, and otherwise a row."""
        labels = map(maths, self.targets()) if is_real else map(literal, self.classes())
        down = [("Point", *(f"${name}$" for name in features), "$y$")]
        down += [(str(row), *map(maths, x), y) for row, (x, y) in enumerate(zip(self.x, labels, strict=True), 1)]
        width = sum(max(len(cell.strip("$")) for cell in cells) + 2 for cells in down)
        header, *body = list(zip(*down, strict=True)) if len(self.x) <= MOST_ACROSS and width <= WIDEST else down
        return Table(header, tuple(body))


def any_gap(gaps: Iterable[Gap]) -> Expr:
    return any_of(*(gap(each.low, each.high) for each in gaps))


def census(classes: Iterable[str], noun: str = "point") -> str:
    """The size of each class as Markdown: `3 points labelled “red” and 1 labelled “blue”`."""
    sizes = Counter(classes).items()
    nouns = [f" {noun}{'s' * (count > 1)}" * (at == 0) for at, (_, count) in enumerate(sizes)]
    return listing([f"{count}{of} labelled “{literal(name)}”" for (name, count), of in zip(sizes, nouns, strict=True)])


def shares(counts: Iterable[int]) -> list[Expr]:
    listed = [count for count in counts if count]
    return [given(count) / sum(listed) for count in listed]


def entropy(parts: Sequence[Expr], base: LogBase, share: str = "p_c", over: str = "c") -> Expr:
    terms = total(worked(-(each * log(each, E if base == "e" else base))) for each in parts)
    return named(rf"-\sum_{over} {share} {LOG_TEX[base]} {share}", terms)


def entropy_mistakes(parts: Sequence[Expr], base: LogBase) -> dict[Mistake, Like]:
    wrong_bases = {mistake: entropy(parts, other) for other, mistake in OTHER_BASES.items() if other != base}
    return {**wrong_bases, NO_MINUS: -entropy(parts, base)}


def purity(parts: Sequence[Expr]) -> Expr:
    return total(each**2 for each in parts)


@dataclass(frozen=True)
class Impurity:
    """A measure that is 1 minus a node's purity, and so needs no logarithms. A split should leave little of it."""

    id: str  # starts the ids of its parts
    name: str
    symbol: str
    definition: str
    purity: Callable[[Sequence[Expr]], Expr]
    not_subtracted: Mistake
    decrease: Mistake

    @property
    def defined(self) -> str:
        return f"The {self.name} of a node with class proportions $p_c$ is ${self.definition}$."

    def of(self, parts: Sequence[Expr]) -> Expr:
        return named(self.definition, 1 - self.purity(parts))

    def mistakes(self, parts: Sequence[Expr]) -> dict[Mistake, Like]:
        return {self.not_subtracted: self.purity(parts)}


def majority_share(parts: Sequence[Expr]) -> Expr:
    return largest(parts) if len(parts) > 1 else parts[0]


IMPURITIES = {
    "gini": Impurity("gini", "Gini impurity", r"\mathrm{Gini}", r"1 - \sum_c p_c^2", purity, PURITY, GINI_GAIN),
    "misclassification": Impurity(
        "error", "misclassification rate", r"\mathrm{Err}", r"1 - \max_c p_c", majority_share, ACCURACY, ERROR_DROP
    ),
}


def weighted(sizes: Sequence[int], values: Sequence[Like]) -> Expr:
    return total(share * value for share, value in zip(shares(sizes), values, strict=True))


def clear_winner(rows: algorithms.Rows) -> str | None:
    """The attribute with the best split, unless the next best comes close."""
    merits = rows.merits()
    first, *others = sorted(merits, key=lambda name: -merits[name])
    return first if all(merits[first] - merits[name] >= CLEAR_LEAD for name in others) else None


def best_and_worst(scores: Mapping[str, Expr], criterion: str) -> tuple[Expr, Expr]:
    """The attributes that a criterion ranks first and last."""
    best, worst = (argmin, argmax) if criterion in IMPURITIES else (argmax, argmin)
    return named(CRITERIA[criterion][1], best(scores)), worst(scores)


def is_simple(impurity: float) -> bool:
    """Whether it is a fraction that can be worked with by hand."""
    return any(abs(impurity * parts - round(impurity * parts)) < 1e-9 for parts in (100, *range(11, 21)))


def logarithms(base: LogBase) -> str:
    return rf"Use {UNITS[base]}, and take $0 \log 0 = 0$."


def wants_log_table(lesson: Lesson, criterion: str) -> bool | None:
    """The `log_table` field for drawn data. It is None rather than False, so that a saved file leaves it out."""
    return (not lesson.calculator and criterion in ("gain", "gain-ratio")) or None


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
