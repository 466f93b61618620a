"""Select features forwards and backwards from a table of errors, and count the fits of nested cross-validation."""

import math
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from itertools import combinations
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from autograder.authoring import AuthorError, Cell, Dice, Exact, Expr, Family, Fields, Hint, Lesson, Like, Mistake
from autograder.authoring import Redraw, Table, Text, Topic, Work, any_of, as_list, ceil, check_distinct, constant
from autograder.authoring import earlier, floor, given, literal, maths, product_of, result_of, size_of, smallest, total
from autograder.authoring import when
from autograder.families.evaluation.shared import SUBJECT

TRAINING_ERROR = Mistake(
    "training-error",
    "This uses the training error, which favours every extra feature. Compare models by their validation error.",
    True,
)
GLOBAL_BEST = Mistake(
    "global-best",
    "This is the best set in the whole table. A greedy search sees only the sets that are one step from its own.",
    True,
)
STOPS_EARLY = Mistake("stops-early", "The search stopped too soon. It goes on while some step lowers the error.", True)
REMOVED = Mistake("removed", "This is the feature that is removed. Give the features that remain.", True)
LAST_ROUND = Mistake("last-round", "The round that finds no improvement also evaluates its sets. Count them too.", True)
ADDED = Mistake("added", "Every value of one hyperparameter is tried with every value of the others, so multiply.")
HELD_OUT = Mistake("held-out", "This is the size of the fold that is held out. A model trains on all the other folds.")
WHOLE_SET = Mistake(
    "whole-set", "The inner loop never sees the outer test fold. It splits only the outer training set."
)
NO_REFIT = Mistake("no-refit", "The best candidate is trained again before it is tested. Count those fits too.")
ONE_REFIT = Mistake("one-refit", "Each outer fold chooses its own best candidate, so each has a refit of its own.")

Features = frozenset[int]
Errors = Mapping[Features, Fraction]
NO_FEATURES: Features = frozenset()

TASKS = {
    "rent": "We want to predict the rent of a flat",
    "harvest": "We want to predict the yield of a wheat field",
    "bikes": "We want to predict the daily demand for hire bikes",
    "battery": "We want to predict the life of a battery",
}
GRIDS: tuple[dict[str, list[int]], ...] = (
    {"hidden units": [8, 16, 32, 64, 128, 256], "layers": [1, 2, 3, 4, 5], "batch size": [16, 32, 64]},
    {"trees": [20, 50, 100, 200, 500, 1000], "maximum depth": [2, 4, 6, 8, 10], "minimum leaf size": [1, 5, 10]},
    {"boosting rounds": [10, 25, 50, 100, 200, 400], "tree depth": [1, 2, 3, 4, 5], "features per split": [2, 4, 8]},
)


class Subset(Fields):
    features: Annotated[list[Annotated[int, Field(ge=1, le=99)]], BeforeValidator(as_list), Field(max_length=12)]
    error: Exact
    training: Exact | None = None


Values = Annotated[list[Text], Field(min_length=1, max_length=30)]


class Data(Fields):
    errors: list[Subset] | None = Field(None, min_length=2, max_length=128)
    outer: int | None = Field(None, ge=2, le=10**6)
    inner: int | None = Field(None, ge=2, le=10**6)
    candidates: int | None = Field(None, ge=1, le=10**6)
    grid: dict[Text, Values] | None = Field(None, min_length=1, max_length=6)
    examples: int | None = Field(None, ge=4, le=10**9)
    story: Literal["rent", "harvest", "bikes", "battery"] | None = None

    @model_validator(mode="after")
    def _one_exercise(self) -> Self:
        nested = (self.outer, self.inner, self.candidates, self.grid, self.examples)
        if self.errors is not None:
            if any(each is not None for each in nested):
                raise ValueError("give errors, or the settings of nested cross-validation, but not both")
            check_distinct("the feature set", (_braced(frozenset(row.features)) for row in self.errors))
            if len({row.training is None for row in self.errors}) > 1:
                raise ValueError("only some rows of errors have a training error. Give it in every row, or in none")
        elif self.outer is None or self.inner is None or (self.candidates is None) == (self.grid is None):
            raise ValueError("give errors, or else outer, inner and one of candidates and grid")
        elif self.examples and (
            self.examples % self.outer or (self.examples - self.examples // self.outer) % self.inner
        ):
            raise ValueError(f"{self.examples} examples do not split into equal outer folds and equal inner folds")
        for name, values in (self.grid or {}).items():
            check_distinct(f"in {name}, the value", values)
        return self

    def column(self, name: str) -> dict[Features, Fraction]:
        """The validation `error` or the `training` error of each feature set. It is empty if they are not given."""
        cells = ((frozenset(row.features), getattr(row, name)) for row in self.errors or ())
        return {features: error for features, error in cells if error is not None}


class Options(Lesson):
    task: Literal["features", "nested"] = "features"
    goal: Literal["greedy-misses"] | None = None

    @model_validator(mode="after")
    def _a_goal_for_the_task(self) -> Self:
        if self.goal and self.task == "nested":
            raise ValueError('the goal is about selecting features. Remove it, or use task = "features"')
        return self


class Search(NamedTuple):
    """A greedy search through a table of errors, which adds or removes one feature at a time."""

    errors: Errors
    is_forward: bool

    @property
    def everything(self) -> Features:
        return NO_FEATURES.union(*self.errors)

    @property
    def start(self) -> Features:
        return NO_FEATURES if self.is_forward else self.everything

    def tried(self, current: Features) -> list[Features]:
        """The sets one step away. A table may leave out the empty set, which is then no candidate."""
        sets = (current ^ {feature} for feature in sorted(self.everything - current if self.is_forward else current))
        return [each for each in sets if each or each in self.errors]

    def moves(self, current: Features) -> list[Features]:
        """The sets that tie as the best step. There are none where the search stops."""
        lowest = min(map(self.errors.__getitem__, self.tried(current)), default=math.inf)
        improves = lowest < (self.errors[current] if current else self.errors.get(current, math.inf))
        return [each for each in self.tried(current) if self.errors[each] == lowest and improves]

    def after_one_step(self) -> list[Features]:
        return self.moves(self.start) or [self.start]

    def ends(self, current: Features) -> list[Features]:
        """Every set that the search can stop at, however its ties are broken. Raises KeyError for a missing row."""
        reached, ends = [current], []
        for each in reached:
            moves = self.moves(each)
            reached += [move for move in moves if move not in reached]
            ends += [] if moves else [each]
        return ends

    def missing_from(self, current: Features) -> Features | None:
        """A set that the search needs, and that the table does not have."""
        try:
            self.ends(current)
        except KeyError as missing:
            return frozenset(missing.args[0])
        return None


def _lowest(errors: Errors) -> list[Features]:
    return [features for features, error in errors.items() if error == min(errors.values())]


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    story = dice.choice(list(TASKS))
    if options.task == "nested":
        outer, inner = dice.sample((3, 4, 5, 6, 8, 10), 2)
        names = list(dice.choice(GRIDS).items())[: options.sized(2, 2, 3)]
        grid = {name: values[: dice.integer(2, options.sized(3, len(values), len(values)))] for name, values in names}
        examples = outer * inner * dice.integer(2, options.sized(4, 9, 9))
        if outer * examples * math.prod(map(len, grid.values())) >= 100_000:
            raise Redraw
        table = {"outer": outer, "inner": inner, "grid": grid, "examples": examples}
        return Data.model_validate(table | {"story": story})

    errors = _draw_errors(dice, options)
    training: dict[Features, Fraction] = {}
    for each, error in errors.items():  # it is below the validation error, and a feature never raises it
        ceiling = min([error, *(training[each - {feature}] for feature in each)])
        training[each] = ceiling - Fraction(dice.integer(10, 45), 100)
    rows = [{"features": sorted(each), "error": errors[each], "training": training[each]} for each in errors]
    return Data.model_validate({"errors": rows, "story": story})


def _draw_errors(dice: Dice, options: Options) -> Errors:
    """Validation errors, with a falling path laid for each search. The two end in different places."""
    count = options.sized(4 if options.goal else 3, 4, 5)
    features = range(1, count + 1)
    sets = [frozenset(each) for size in range(count + 1) for each in combinations(features, size)]
    added, removed = dice.shuffled(features), dice.shuffled(features)
    forward = [frozenset(added[:size]) for size in range(1, options.sized(2, dice.choice((2, 3)), 3) + 1)]
    backward = [frozenset(removed[gone:]) for gone in range(1, count // 2 + 1)]

    # The ends of the paths get the lowest errors, then the steps before them, and the empty set the highest.
    ranks = {each: dice.integer(30, 100) for each in sets} | {NO_FEATURES: 101}
    for path in (forward, backward):
        ranks |= {each: 15 * back + dice.integer(1, 14) for back, each in enumerate(reversed(path))}
    if options.goal or dice.integer(0, 1):
        ranks[dice.choice(sets[1:-1])] = 0
    least = dice.integer(400, 650)
    levels = [Fraction(each, 100) for each in sorted(dice.sample(range(least, least + 300), len(sets)))]
    errors = dict(zip(sorted(sets, key=ranks.__getitem__), levels, strict=True))
    ends = [search.ends(search.start)[0] for search in (Search(errors, True), Search(errors, False))]
    if ends != [forward[-1], backward[-1]] or ends[0] == ends[1] or (options.goal and _lowest(errors)[0] in ends):
        raise Redraw
    return {each: errors[each] for each in sets}


def solve(data: Data, conventions: Fields, work: Work) -> None:
    if data.errors:
        _select_features(data, work)
    else:
        _count_fits(data, work)


def _braced(features: Features) -> str:
    return "{" + ", ".join(map(str, sorted(features))) + "}"


def _shown(features: Features) -> str:
    return maths(features) if features else "none"


def _error_text(data: Data) -> Callable[[Fraction], str]:
    """A writer of errors that gives all of them the same number of decimals, so that they are easy to compare."""
    errors = (*data.column("error").values(), *data.column("training").values())
    places = next((places for places in range(9) if all(each * 10**places % 1 == 0 for each in errors)), None)
    return lambda error: maths(error) if places is None else f"${float(error):.{places}f}$"


def _table_of_errors(data: Data) -> Table:
    columns = {"Training": data.column("training"), "Validation": data.column("error")}
    columns, text = {name: column for name, column in columns.items() if column}, _error_text(data)
    rows = [(_shown(each), *(text(column[each]) for column in columns.values())) for each in data.column("error")]
    header, align = ("Features", *columns), "l" + "c" * len(columns)
    if len(rows) <= 8 * len(columns):  # six columns are too wide for a small screen
        return Table(header, tuple(rows), align)
    half = (len(rows) + 1) // 2
    rows += [("",) * len(header)] * (len(rows) % 2)
    return Table(header * 2, tuple(a + b for a, b in zip(rows[:half], rows[half:], strict=True)), align * 2)


def _select_features(data: Data, work: Work) -> None:
    errors, training = data.column("error"), data.column("training")
    work.say(
        f"{TASKS[data.story] if data.story else 'We want to fit a model'}, and must choose which features to use.",
        f"The features are numbered. For each set of them, the table gives the {'training error and ' * bool(training)}"
        "validation error of a model that uses just those features.",
        _table_of_errors(data),
    )
    gaps, stated = [], False
    for name, search in (("forward", Search(errors, True)), ("backward", Search(errors, False))):
        if (missing := search.missing_from(search.start)) is not None:
            gaps.append(f"data.errors: {name} selection needs the error of {_braced(missing)}. Add that row.")
            if len(gaps) == 2 or any(pattern.startswith(name) for pattern in work.ask):
                raise AuthorError(gaps[0] if len(gaps) == 2 else gaps[-1])
            continue
        _greedy(name, search, data, work)
        if any(each.startswith(name) for each in work.asked()):
            stated = True
            work.state(
                "Forward selection starts with no features, and each step adds the one that gives the best model."
                if search.is_forward
                else "Backward selection starts with every feature, and each step removes the one whose removal gives "
                "the best model."
            )
    if stated:
        work.state("A search stops as soon as its best step would not improve the model.")
        if NO_FEATURES not in errors:
            work.state("A model must have at least one feature.")
    if "forward" in work.steps and NO_FEATURES in errors:
        _models_tried(Search(errors, True), work)
    best = _lowest(errors)
    work.step(
        "best",
        any_of(*best),
        prompt="Which set of features would an exhaustive search of the table select?",
        why=f"The lowest validation error in the whole table is {_error_text(data)(errors[best[0]])}. A greedy search "
        "is not certain to reach it, since it never undoes a step.",
        mistakes={TRAINING_ERROR: any_of(*_lowest(training))} if training else {},
        hint="An exhaustive search compares every row. Which error tells how a model will do on new data?",
    )


def _greedy(name: str, search: Search, data: Data, work: Work) -> None:
    errors, training, text = search.errors, data.column("training"), _error_text(data)
    misled = Search(training, search.is_forward)
    is_misleading = bool(training) and misled.missing_from(search.start) is None

    def cell(column: str) -> Cell:
        instruction = "Run each search, and fill in the table. Write a model as its set of features."
        if training:
            instruction += " Decide whether to compare models by training or by validation error, and give that error."
        return Cell("Greedy searches", "", f"{name.capitalize()} selection", column, instruction)

    firsts = search.after_one_step()
    mistakes: dict[Mistake, Like] = {TRAINING_ERROR: any_of(*misled.after_one_step())} if is_misleading else {}
    if not search.is_forward and firsts != [search.start]:
        mistakes[REMOVED] = any_of(*(search.start - each for each in firsts))
    first = work.step(
        f"{name}.1",
        any_of(*firsts),
        prompt=f"Give the set of features after the first step of {name} selection.",
        why=f"Compare the validation errors of the sets that {'have' if search.is_forward else 'lack'} just one "
        + (
            f"feature. None is below {text(errors[search.start])}, the error at the start, so the set stays as it is."
            if firsts == [search.start]
            else f"feature. The lowest is {text(errors[firsts[0]])}."
        ),
        mistakes=mistakes,
        hint="Compare the sets that differ from the starting set by one feature. Which error tells how a model will "
        "do on new data?",
        cell=cell("After one step"),
    )

    # A student who went wrong in the first step goes on from their own set.
    ends = search.ends(search.start)
    onward: Like = any_of(*ends)
    for each in errors:
        if len(each ^ search.start) <= 2 and search.missing_from(each) is None:
            onward = when(first == each, any_of(*search.ends(each)), onward)
    mistakes = {GLOBAL_BEST: any_of(*_lowest(errors)), STOPS_EARLY: first}
    if is_misleading:
        mistakes[TRAINING_ERROR] = any_of(*misled.ends(search.start))
    final = work.step(
        name,
        any_of(result_of(onward), *ends) if len(ends) > 1 else result_of(onward),
        prompt=f"Give the set of features that {name} selection ends with.",
        why="Take the best step for as long as it lowers the validation error. The table below has every step.",
        mistakes=mistakes,
        weight=2,
        hint=f"From your set after one step, try {'adding' if search.is_forward else 'removing'} each feature in "
        "turn. Take the best step only if it lowers the error, and repeat.",
        cell=cell("At the end"),
        chosen=[f"{name}.1"],
    )
    header = ("Step", "Current set", "Sets tried, with their errors", "Decision")
    work.explain(Table(header, tuple(_trace(search, work.value(final), text)), "clll"), under=name)

    def error_of(column: Errors) -> Expr:
        return result_of(smallest(map(given, column.values()), where=[final == each for each in column]))

    work.step(
        f"{name}_error",
        any_of(error_of(errors), *(errors[each] for each in ends[1:])),
        symbol=r"\text{error}",
        prompt=f"Give the error by which {name} selection judges its final set.",
        why="Read the validation error of the final set from the table.",
        mistakes={TRAINING_ERROR: error_of(training)} if training else {},
        hint="Find the row of your final set. Which of its errors did the search compare?",
        cell=cell("Final error"),
        chosen=[name],
    )


def _models_tried(search: Search, work: Work) -> None:
    final, ends, count = earlier("forward"), search.ends(search.start), len(search.everything)

    def tried(rounds: Like) -> Expr:
        return total([1, *range(count, 0, -1)], where=[constant(rounds) >= done for done in range(count + 1)])

    work.step(
        "forward_models",
        any_of(tried(size_of(final) + 1), *(tried(len(each) + 1) for each in ends[1:])),
        symbol=r"\text{sets}",
        prompt="How many sets of features does forward selection evaluate in all, including the empty set?",
        why="Count the empty set, and then the sets tried in each step, including a last step that is not taken.",
        mistakes={LAST_ROUND: tried(size_of(final))},
        kind="count",
        hint="Each step tries one set for every feature that is not yet chosen. How does the search know when to stop?",
        chosen=["forward"],
    )


def _trace(search: Search, end: Features, text: Callable[[Fraction], str]) -> Iterator[tuple[str, ...]]:
    """The rows of the solution's table: the sets tried, two to a row, on the way to `end`."""
    current, step = search.start, 1
    while tried := search.tried(current):
        taken = next((move for move in search.moves(current) if end in search.ends(move)), None)
        decision = "stop: no improvement"
        if taken is not None:
            decision = f"{'add' if search.is_forward else 'remove'} feature {min(taken ^ current)}"
        here = f"{_shown(current)}: {text(search.errors[current])}" if current in search.errors else "none"
        for start in range(0, len(tried), 2):
            sets = "; ".join(f"{_shown(each)}: {text(search.errors[each])}" for each in tried[start : start + 2])
            yield *(("", "") if start else (str(step), here)), sets, decision * (start + 2 >= len(tried))
        if taken is None:
            return
        current, step = taken, step + 1


def _count_fits(data: Data, work: Work) -> None:
    assert data.outer and data.inner
    outer, inner = given(data.outer, r"K_{\text{outer}}"), given(data.inner, r"K_{\text{inner}}")
    work.say(
        f"{TASKS[data.story] if data.story else 'We want to fit a model'}. We use nested cross-validation to tune the "
        "model and to estimate its error on new data.",
        (f"There are $n = {data.examples}$ examples. " if data.examples else "")
        + rf"The outer loop has $K_{{\text{{outer}}}} = {data.outer}$ folds. For each outer fold, an inner loop with "
        rf"$K_{{\text{{inner}}}} = {data.inner}$ folds compares the candidate models on the outer training set.",
    )
    work.state(
        "In each outer fold, the best candidate is then refitted on the whole outer training set, and tested. No other "
        "model is fitted."
    )
    if data.grid:
        rows = tuple((literal(name), ", ".join(map(literal, values))) for name, values in data.grid.items())
        work.say(
            "Each combination of the table's values is a candidate.", Table(("Hyperparameter", "Values"), rows, "ll")
        )
        sizes = [given(len(values)) for values in data.grid.values()]
        candidates = work.step(
            "candidates",
            product_of(sizes),
            symbol="M",
            prompt="Count the candidate models, $M$.",
            why="A candidate takes one value of each hyperparameter, so multiply the numbers of values.",
            mistakes={ADDED: total(sizes)} if len(sizes) > 1 else {},
            kind="count",
            thousands=True,
            hint="A candidate takes one value from each row of the table. In how many ways can that be done?",
        )
    else:
        work.say(f"The number of candidates is $M = {data.candidates}$.")
        candidates = given(data.candidates or 0, "M")
    training = _training_sizes(given(data.examples, "n"), outer, inner, work) if data.examples else None
    search = work.step(
        "inner_fits",
        inner * candidates,
        symbol=r"F_{\text{inner}}",
        prompt="How many models does the inner loop fit for one outer fold, before the refit?",
        why="Each candidate is fitted once for each inner fold.",
        kind="count",
        thousands=True,
        hint=Hint(),
    )

    def count(name: str, each: Expr, symbol: str, prompt: str, why: str) -> None:
        mistakes: dict[Mistake, Like] = {NO_REFIT: outer * each, ONE_REFIT: outer * each + 1}
        formula = outer * (each + 1)
        work.step(
            name,
            formula,
            symbol=symbol,
            prompt=prompt,
            why=why,
            mistakes=mistakes,
            kind="count",
            thousands=True,
            hint=Hint(),
        )

    count(
        "fits",
        search,
        "F",
        "How many models are fitted in all, including the refits?",
        "Each outer fold runs the whole inner loop, and then refits its best candidate.",
    )
    if training is not None:
        count(
            "leave_one_out_fits",
            training * candidates,
            r"F_{\text{LOO}}",
            "Suppose that the inner loop uses leave-one-out cross-validation instead. How many models are then fitted "
            "in all, including the refits?",
            "Leave-one-out has an inner fold for each example of the outer training set.",
        )


def _training_sizes(examples: Expr, outer: Expr, inner: Expr, work: Work) -> Expr:
    training = work.step(
        "outer_size",
        examples - examples / outer,
        symbol=r"n_{\text{outer}}",
        prompt="How many examples are in each outer training set?",
        why="One outer fold is held out for testing, and the rest are for training.",
        mistakes={HELD_OUT: examples / outer},
        kind="count",
        thousands=True,
        hint=Hint(),
    )
    kept = training - training / inner
    work.step(
        "inner_size",
        any_of(kept, floor(kept), ceil(kept)),  # a student's own outer size may not divide evenly
        symbol=r"n_{\text{inner}}",
        prompt="How many examples is each model of the inner loop trained on?",
        why="The inner loop splits the outer training set, and holds out one of its folds for validation.",
        mistakes={HELD_OUT: training / inner, WHOLE_SET: examples - examples / inner},
        hint=Hint(),
    )
    return training


TOPIC = Topic(
    SUBJECT,
    "Model selection",
    "Select features forwards and backwards, or count the fits of nested cross-validation.",
    order=1430,
)
FAMILY = Family("Model selection", Data, Fields, Options, draw, solve, topic=TOPIC, symbols={"examples": "n"})
