"""Fill in a confusion matrix, and score a classifier by accuracy, precision, recall, specificity and F1."""

from typing import Annotated, Literal, Self

from pydantic import AliasChoices, Field, model_validator

from autograder.authoring import AuthorError, Cell, Dice, Expr, Family, Fields, Hint, Lesson, Like, Mistake, Redraw
from autograder.authoring import Table, Text, Topic, Work, any_of, given, largest, listing, literal, maths, mean, named
from autograder.authoring import ratio, size_of, spelling, worked
from autograder.families.evaluation.shared import MOST_EXAMPLES, STORIES, SUBJECT, StoryName, examples_across, opening

ERRORS_SWAPPED = Mistake(
    "errors-swapped",
    "The two kinds of error are swapped. A false positive is predicted positive but is actually negative.",
)
WRONG_TOTAL = Mistake(
    "wrong-total",
    "This divides by the wrong total. Precision is a share of the predicted positives; recall and specificity are "
    "shares of an actual class.",
)
OVER_ALL = Mistake("over-all", "This divides by all the examples. The score looks at only one row or column.")
POSITIVES_ONLY = Mistake("positives-only", "True negatives are correct predictions too. Count both classes.")
FALSE_ALARMS = Mistake(
    "false-positive-rate", "This is the false positive rate. Specificity counts the negatives that are predicted right."
)
PLAIN_MEAN = Mistake("plain-mean", "This is the ordinary mean of precision and recall. F1 is their harmonic mean.")
NO_TWO = Mistake("no-two", "A factor is missing. A mean of two values must lie between them.")

# Each cell's name, and whether its examples are actually positive and predicted positive.
CELLS = {
    "tp": ("true positives", True, True),
    "fn": ("false negatives", True, False),
    "fp": ("false positives", False, True),
    "tn": ("true negatives", False, False),
}
USUAL_CLASSES = (("1", "0"), ("1", "-1"), ("yes", "no"), ("true", "false"), ("positive", "negative"), ("+", "-"))

Count = Annotated[int, Field(ge=0, le=10**12, strict=True)]
Classes = Annotated[list[Text], Field(min_length=1, max_length=MOST_EXAMPLES)]


class Data(Fields):
    tp: Count | None = None
    fn: Count | None = None
    fp: Count | None = None
    tn: Count | None = None
    y: Classes | None = Field(default=None, validation_alias=AliasChoices("y", "labels"))
    predictions: Classes | None = None
    positive: Text | None = None
    story: StoryName | None = None

    @model_validator(mode="after")
    def _counts_or_labels(self) -> Self:
        missing = [name for name in CELLS if getattr(self, name) is None]
        if self.y is None and self.predictions is None:
            if missing:
                raise ValueError(f"there is no {listing(missing, 'or')}. Give all four counts, or y and predictions")
            if not any(getattr(self, name) for name in CELLS):
                raise ValueError("every count is 0, so there is nothing to score")
        elif len(missing) < len(CELLS):
            raise ValueError("give the four counts, or y and predictions, but not both")
        elif self.y is None or self.predictions is None or len(self.y) != len(self.predictions):
            raise ValueError("y and predictions need the same number of entries: one for each example")
        else:
            self.positive_class()
        return self

    def positive_class(self) -> str:
        """The positive label: the one named, or else the usual one, such as 1 or yes."""
        classes = {spelling.by_value(each): each for each in (*(self.predictions or ()), *(self.y or ()))}
        if len(classes) > 2:
            raise ValueError(f"there are {len(classes)} classes, such as {listing([*classes.values()][:3])}. Use two")
        if self.positive is not None:
            if len(classes) == 2 and spelling.by_value(self.positive) not in classes:
                raise ValueError(f"positive is {self.positive!r}, but the classes are {listing([*classes.values()])}")
            return self.positive
        for usual, other in USUAL_CLASSES:
            if classes.keys() <= set(map(spelling.by_value, (usual, other))):
                return str(classes.get(spelling.by_value(usual), usual))
        raise ValueError(f"it is not clear which of {listing([*classes.values()])} is positive. Set positive")

    def examples_in(self, cell: str) -> list[int]:
        positive = spelling.by_value(self.positive_class())
        pairs = enumerate(zip(self.y or (), self.predictions or (), strict=True), 1)
        return [at for at, pair in pairs if tuple(spelling.by_value(c) == positive for c in pair) == CELLS[cell][1:]]


class Conventions(Fields):
    rows: Literal["actual", "predicted"] = "actual"


class Options(Lesson):
    given: Literal["labels", "counts"] | None = None
    goal: Literal["rare-class"] | None = None

    @model_validator(mode="after")
    def _rare_needs_counts(self) -> Self:
        if self.goal and self.given == "labels":
            raise ValueError('a rare class needs too many examples to list. Use given = "counts"')
        return self


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    story = dice.choice(list(STORIES))
    if options.goal:
        size = dice.choice(options.sized((200, 250), (400, 500, 800, 1000), (2000, 2500, 4000, 5000)))
        positives = dice.integer(size // 30, size // 10)
        tp = dice.integer(positives // 3 + 1, positives - 2)
        fp = dice.integer(tp + 2, 3 * tp)  # more false alarms than finds, so that doing nothing is more accurate
        counts = [tp, positives - tp, fp, size - positives - fp]
    else:
        size = options.sized(40, 100, 500) if options.given == "counts" else options.sized(12, 16, 20)
        cuts = [0, *sorted(dice.sample(range(1, size), 3)), size]
        counts = [cuts[at + 1] - cuts[at] for at in range(4)]
    tp, fn, fp, tn = counts
    if min(tp, tn) < max(2, size // 100) or fn == fp or tp == tn or tp + tn <= fn + fp:
        raise Redraw
    if not options.goal and 4 * min(tp + fn, fp + tn) < size:
        raise Redraw
    if options.goal or options.given == "counts":
        return Data(tp=tp, fn=fn, fp=fp, tn=tn, story=story)
    pairs = dice.shuffled([cell[1:] for cell, count in zip(CELLS.values(), counts, strict=True) for _ in range(count)])
    y, predictions = ([str(int(each)) for each in side] for side in zip(*pairs, strict=True))
    return Data(y=y, predictions=predictions, story=story)


def ask(data: Data, conventions: Conventions) -> list[str]:
    tp, fn, fp, tn = (len(data.examples_in(cell)) if data.y else getattr(data, cell) for cell in CELLS)
    divisors = {"precision": tp + fp, "recall": tp + fn, "specificity": tn + fp, "f1": tp + fp + fn}
    scores = ["accuracy", *(name for name, divisor in divisors.items() if divisor)]
    return [*CELLS, *scores] if data.y else [*scores, "baseline"]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    work.say(opening(data.story))
    tp, fn, fp, tn = _tallied(data, conventions, work) if data.y else _counted(data, conventions, work)
    everything = tp + fn + fp + tn

    def of_all(count: Expr) -> Expr:
        """A student who has miscounted a cell may divide by their own total, or by the number of examples."""
        return any_of(ratio(count, everything), count / given(len(data.y))) if data.y else ratio(count, everything)

    accuracy = work.step(
        "accuracy",
        of_all(tp + tn),
        symbol=r"\text{accuracy}",
        prompt="Compute the accuracy.",
        why="Accuracy is the share of all the predictions that are correct.",
        mistakes={POSITIVES_ONLY: of_all(tp)},
        hint=Hint(),
    )

    def share(name: str, right: Expr, wrong: Expr, other: Expr, among: str, prompt: str) -> Expr | None:
        if not work.value(right + wrong):
            _leave_out(name, f"there are no {among}", work)
            return None
        mistakes: dict[Mistake, Like] = {WRONG_TOTAL: right / (right + other), OVER_ALL: of_all(right)}
        return work.step(
            name,
            ratio(right, right + wrong),
            symbol=rf"\text{{{name}}}",
            prompt=prompt,
            why=f"{name.capitalize()} is the share of the {among} that are classified correctly.",
            mistakes=mistakes | ({FALSE_ALARMS: wrong / (right + wrong)} if name == "specificity" else {}),
            hint=Hint(),
        )

    precision = share("precision", tp, fp, fn, "predicted positives", "Compute the precision.")
    recall = share("recall", tp, fn, fp, "actual positives", "Compute the recall (the sensitivity).")
    share("specificity", tn, fp, fn, "actual negatives", "Compute the specificity (the true negative rate).")

    formula = ratio(2 * tp, 2 * tp + fp + fn)
    mistakes: dict[Mistake, Like] = {}
    if precision is not None and recall is not None and work.value(tp):
        formula = any_of(2 * precision * recall / (precision + recall), formula)
        mistakes = {PLAIN_MEAN: mean([precision, recall]), NO_TWO: precision * recall / (precision + recall)}
    if work.value(tp + fp + fn):
        why = "$F_1$ is the harmonic mean of precision and recall, so it is high only if both are."
        work.step(
            "f1", formula, symbol="F_1", prompt="Compute the $F_1$ score.", why=why, mistakes=mistakes, hint=Hint()
        )
    else:
        _leave_out("f1", "there are no actual or predicted positives", work)

    larger = named(r"\text{size of the larger class}", worked(largest([tp + fn, fp + tn])))
    baseline = work.step(
        "baseline",
        of_all(larger),
        symbol=r"\text{baseline}",
        prompt="A baseline always predicts the class that is more common in the test set. Compute its accuracy.",
        why="The baseline is correct on every example of the larger actual class, and on no other.",
        mistakes={WRONG_TOTAL: largest([tp + fp, fn + tn]) / everything},
        hint=Hint(),
    )
    if work.asks("baseline") and work.value(baseline) > work.value(accuracy):
        work.explain(
            "The baseline is more accurate than the classifier, though it never finds an example of the smaller "
            "class. When one class is rare, judge a classifier by its precision and recall, not by accuracy alone."
        )


def _leave_out(name: str, reason: str, work: Work) -> None:
    if work.asks(name, exactly=True):
        raise AuthorError(f"ask: {name} is undefined, since {reason}. Leave it out, or change the data.")


def _headings(conventions: Conventions) -> tuple[str, str]:
    return ("Actual", "Predicted") if conventions.rows == "actual" else ("Predicted", "Actual")


def _place(cell: str, conventions: Conventions) -> tuple[bool, ...]:
    """Whether a cell's row, and then its column, is that of the positive class."""
    return CELLS[cell][1:][:: 1 if conventions.rows == "actual" else -1]


def _symbol(cell: str) -> str:
    return rf"\text{{{cell.upper()}}}"


def _counted(data: Data, conventions: Conventions, work: Work) -> list[Expr]:
    names = {True: "positive", False: "negative"}
    if data.story:
        names = {True: STORIES[data.story].positive, False: STORIES[data.story].negative}
        work.state(f"The positive class is “{names[True]}”.")
    down, across = _headings(conventions)
    counts = {_place(cell, conventions): maths(getattr(data, cell)) for cell in CELLS}
    rows = tuple((f"{down}: {names[row]}", *(counts[row, column] for column in names)) for row in names)
    header = ("", *(f"{across}: {name}" for name in names.values()))
    work.say("The confusion matrix counts the results.", Table(header, rows, "lcc"))
    return [given(getattr(data, cell), _symbol(cell)) for cell in CELLS]


def _tallied(data: Data, conventions: Conventions, work: Work) -> list[Expr]:
    lines = {"Actual": list(map(literal, data.y or ())), "Predicted": list(map(literal, data.predictions or ()))}
    longest = max(len(each) for line in lines.values() for each in line)
    work.say(
        "The table gives the actual class and the predicted class of each example.",
        *examples_across(lines, 16 if longest <= 2 else max(2, 60 // (longest + 3))),
    )
    meaning = f" ({STORIES[data.story].positive})" if data.story else ""
    work.state(f"The positive class is {literal(data.positive_class())}{meaning}.")
    names, (down, across) = {True: "positive", False: "negative"}, _headings(conventions)
    members = {cell: data.examples_in(cell) for cell in CELLS}
    counts = {cell: size_of(given(frozenset(found))) for cell, found in members.items()}
    steps = {}
    for cell in sorted(CELLS, key=lambda cell: _place(cell, conventions), reverse=True):
        (name, actual, predicted), (row, column) = CELLS[cell], _place(cell, conventions)
        meaning = f"actually {names[actual]} and predicted {names[predicted]}"
        steps[cell] = work.step(
            cell,
            counts[cell],
            symbol=_symbol(cell),
            prompt=f"Count the {name}.",
            why=f"The {name} are the examples that are {meaning}.",
            mistakes={ERRORS_SWAPPED: counts["fp" if actual else "fn"]} if actual != predicted else {},
            kind="count",
            hint=f"Count the examples that are {meaning}. The four counts must add up to the number of examples.",
            cell=Cell(
                "Confusion matrix",
                "",
                f"{down} {names[row]}",
                f"{across} {names[column]}",
                "Fill in the confusion matrix with the number of examples in each cell.",
            ),
        )
    return [steps[cell] for cell in CELLS]


TOPIC = Topic(
    SUBJECT,
    "Precision, recall and F1",
    "Fill in a confusion matrix, and score a classifier from it.",
    order=1410,
)
FAMILY = Family("Scoring a classifier", Data, Conventions, Options, draw, solve, ask, topic=TOPIC)
