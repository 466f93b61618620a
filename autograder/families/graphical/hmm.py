"""Run the forward, backward and Viterbi algorithms on a hidden Markov model."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from autograder.authoring import AuthorError, Diagram, Dice, Edge, Expr, Family, Fields, Figure, Hint, Lesson, Like
from autograder.authoring import Mistake, Redraw, Rows, Table, Text, Topic, Vector, Vertex, Work, algorithms, any_of
from autograder.authoring import argmax, as_list, check_distinct, constant, given, item, largest, listing, literal
from autograder.authoring import maths, named, number_text, pick, product_of, tex, total, vector, worked

NO_START = Mistake("no-start", "The start probabilities are missing. The states are not equally likely at first.")
NO_EMISSION = Mistake("no-emission", "Each entry also needs the probability that its state emits the observation.")
TRANSPOSED = Mistake(
    "transposed", "The transition table is read the wrong way round. A move goes from the row to the column.", True
)
SUM_FOR_MAX = Mistake("sum-for-max", "Viterbi keeps only the best way into each state. Take a maximum, not a sum.")
MAX_FOR_SUM = Mistake("max-for-sum", "Every path counts here, not only the best one. Take a sum, not a maximum.")
OWN_EMISSION = Mistake(
    "own-emission", "A backward value covers only later observations. Use the next state and the next observation."
)
COLUMN_MAXIMA = Mistake(
    "column-maxima",
    "These are the best states of each column alone. Start from the best last state, and trace back the moves "
    "that led to it.",
    occasional=True,
)
NOT_NORMALISED = Mistake("not-normalised", "These are joint probabilities. Divide by that of the observations.")

LARGEST_TRELLIS = 4, 7  # states and steps; a larger one does not fit the page
SMALLEST_ENTRY = 0.006
DEFINITIONS = {
    "alpha": r"The forward value $\alpha_t(j)$ is $P(o_{1:t}, s_t = j)$.",
    "beta": r"The backward value $\beta_t(j)$ is the probability of the observations after time $t$, given $s_t = j$.",
    "delta": r"The Viterbi value $\delta_t(j)$ is the largest $P(s_{1:t}, o_{1:t})$ among paths with $s_t = j$.",
}


class Story(NamedTuple):
    text: str
    states: tuple[str, ...]
    symbols: tuple[str, ...]


STORIES = (
    Story(
        "You cannot see the weather where a friend lives, but each day they tell you how they travelled to work.",
        ("sunny", "rainy", "foggy"),
        ("bike", "train", "car"),
    ),
    Story(
        "The condition of a machine cannot be seen directly, but each hour one of its products is graded.",
        ("tuned", "worn", "loose"),
        ("good", "scrap", "fair"),
    ),
    Story(
        "A collar records how much a fox moves in each hour. What the fox is doing is hidden.",
        ("resting", "hunting", "playing"),
        ("still", "fast", "slow"),
    ),
    Story(
        "The load on a server is hidden from its users, who see only how it answers each request.",
        ("idle", "busy", "jammed"),
        ("quick", "late", "failed"),
    ),
)


class Data(Fields):
    states: list[Text] = Field(min_length=2, max_length=6)
    symbols: list[Text] = Field(min_length=1, max_length=12)
    start: Vector
    transition: Rows
    emission: Rows
    observed: Annotated[list[Text], BeforeValidator(as_list), Field(min_length=1, max_length=12)]

    @model_validator(mode="after")
    def _a_model_and_its_observations(self) -> Self:
        check_distinct("the state", self.states)
        check_distinct("the symbol", self.symbols)
        _check_distribution("start", self.start, self.states, "state")
        for name, outcomes, what in (("transition", self.states, "state"), ("emission", self.symbols, "symbol")):
            if len(rows := getattr(self, name)) != len(self.states):
                raise ValueError(f"{name} has {len(rows)} rows but needs {len(self.states)}: one for each state")
            for state, row in zip(self.states, rows, strict=True):
                _check_distribution(f"the row of {name} for {state!r}", row, outcomes, what)
        if unknown := [each for each in self.observed if each not in self.symbols]:
            raise ValueError(f"observed has {unknown[0]!r}, but the symbols are {listing(self.symbols)}")
        return self

    def emits(self, time: int) -> list[Fraction]:
        """Each state's probability of the observation at a time, which counts from 1."""
        return [row[self.symbols.index(self.observed[time - 1])] for row in self.emission]


def _check_distribution(name: str, row: list[Fraction], outcomes: list[str], what: str) -> None:
    if len(row) != len(outcomes):
        raise ValueError(f"{name} has {len(row)} entries but needs {len(outcomes)}: one for each {what}")
    if min(row) < 0:
        raise ValueError(f"{name} has {number_text(min(row))}, but a probability cannot be negative")
    if sum(row) != 1:
        raise ValueError(f'{name} sums to {number_text(sum(row, Fraction(0)))}, not 1. Write a third as "1/3"')


class Conventions(Fields):
    first_emission: Literal["start", "after-move"] = "start"


class Options(Lesson):
    states: int | None = Field(None, ge=2, le=3)
    steps: int | None = Field(None, ge=2, le=5)
    goal: Literal["trace-back"] | None = None


def _tenths(dice: Dice, count: int, favourite: int) -> list[int]:
    """A distribution in tenths, with no zeros, in which one outcome is the likeliest."""
    top = dice.integer(6, 8) if count == 2 else dice.integer(5, 7)
    rest = [10 - top] if count == 2 else [first := dice.integer(1, 9 - top), 10 - top - first]
    return [*rest[:favourite], top, *rest[favourite:]]


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    story, count = dice.choice(STORIES), options.states or options.sized(2, 2, 3)
    kinds = max(count, options.sized(2, dice.integer(2, 3), 3))
    start = _tenths(dice, count, dice.integer(0, count - 1))
    moves = [_tenths(dice, count, state) for state in range(count)]
    emission = [_tenths(dice, kinds, state) for state in range(count)]
    seen = [dice.integer(0, kinds - 1) for _ in range(options.steps or options.sized(2, 3, 3))]
    if len(set(seen)) == 1 or moves[0][1] == moves[1][0]:
        raise Redraw

    # Viterbi in whole numbers, which is far quicker than solving the draw.
    first, scale = start, 100
    if conventions.first_emission == "after-move":
        first, scale = [sum(start[i] * moves[i][j] for i in range(count)) for j in range(count)], 1000
    best = [(first[state] * emission[state][seen[0]], [state]) for state in range(count)]
    maxima = [max(best)[1][-1]]
    for symbol in seen[1:]:
        ways = [max((score * moves[path[-1]][state], path) for score, path in best) for state in range(count)]
        best = [(score * emission[state][symbol], [*path, state]) for state, (score, path) in enumerate(ways)]
        maxima.append(max(best)[1][-1])
        scale *= 100
    if len(seen) <= 3 and min(best)[0] < SMALLEST_ENTRY * scale:
        raise Redraw
    if options.goal and max(best)[1] == maxima:
        raise Redraw
    if len(seen) > 2 and len(set(max(best)[1])) == 1 and dice.integer(0, 2):
        raise Redraw  # or staying in one state would be a good guess

    def shares(row: list[int]) -> list[Fraction]:
        return [Fraction(each, 10) for each in row]

    return Data(
        states=list(story.states[:count]),
        symbols=list(story.symbols[:kinds]),
        start=shares(start),
        transition=list(map(shares, moves)),
        emission=list(map(shares, emission)),
        observed=[story.symbols[each] for each in seen],
    )


def fit(data: Data, options: Options, work: Work) -> None:
    if "path" in work.valid:
        work.prefer(len(work.valid["path"]) == 1, "one most likely path")


def ask(data: Data, conventions: Conventions) -> list[str]:
    later = [f"delta.{time}" for time in range(2, len(data.observed) + 1)]
    return ["alpha.*", "likelihood", *later, "path", "path_probability"]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    _introduce(data, conventions, work)
    forward = _forward(data, conventions, work)
    likelihood = work.step(
        "likelihood",
        named(rf"\sum_j \alpha_{{{len(forward)}}}(j)", total(forward[-1])),
        symbol=f"P({_span('o', 1, len(forward))})",
        prompt=f"Compute $P({_span('o', 1, len(forward))})$, the probability of the observations.",
        why="The model must end in some state, so add the last forward values.",
        mistakes={MAX_FOR_SUM: largest(forward[-1])},
        hint=Hint(),
    )
    if not work.value(likelihood):
        raise AuthorError("data.observed: the model gives these observations probability 0. Change them, or the model.")
    _posteriors(data, forward, _backward(data, work), likelihood, work)
    best = _viterbi(data, conventions, forward[0], work)
    if work.asks("path") or work.asks("path_probability"):
        _path(data, conventions, best, work)


def _span(letter: str, first: int, last: int) -> str:
    return f"{letter}_{{{first}}}" if first == last else f"{letter}_{{{first}:{last}}}"


def _prompt(data: Data, letter: str, time: int, name: str) -> str:
    return rf"Compute the {name} values $\{letter}_{{{time}}}$, as a vector [{', '.join(map(literal, data.states))}]."


def _first_states(data: Data, conventions: Conventions) -> list[Expr]:
    """The probability of each state at the first observation."""
    if conventions.first_emission == "start":
        return list(map(given, data.start))
    columns = zip(*data.transition, strict=True)
    return [worked(total(given(p) * given(move) for p, move in zip(data.start, each, strict=True))) for each in columns]


def _first_column(data: Data, conventions: Conventions) -> tuple[Expr, dict[Mistake, Like]]:
    states, emits = _first_states(data, conventions), list(map(given, data.emits(1)))
    chance = r"\pi_j" if conventions.first_emission == "start" else r"\sum_i \pi_i A_{ij}"
    column = named(rf"\Bigl[B_j(o_1) {chance}\Bigr]_j", vector(b * p for p, b in zip(states, emits, strict=True)))
    return column, {NO_START: vector(emits), NO_EMISSION: vector(states)}


def _next_column(
    data: Data, time: int, before: Expr, join: Callable[[Iterable[Like]], Expr], slip: Mistake | None = None
) -> Expr:
    """A column of the trellis from the one before. `join` is a sum, or for Viterbi a maximum."""
    moves = data.transition if slip == TRANSPOSED else zip(*data.transition, strict=True)
    arrivals = [worked(join([item(before, i) * given(move) for i, move in enumerate(into)])) for into in moves]
    if slip == NO_EMISSION:
        return vector(arrivals)
    return vector(given(emit) * arrival for emit, arrival in zip(data.emits(time), arrivals, strict=True))


def _forward(data: Data, conventions: Conventions, work: Work) -> list[Expr]:
    columns: list[Expr] = []
    for time in range(1, len(data.observed) + 1):
        if columns:
            written = rf"\Bigl[B_j(o_{{{time}}}) \sum_i \alpha_{{{time - 1}}}(i) A_{{ij}}\Bigr]_j"
            formula = named(written, _next_column(data, time, columns[-1], total))
            mistakes: dict[Mistake, Like] = {
                MAX_FOR_SUM: _next_column(data, time, columns[-1], largest),
                **{slip: _next_column(data, time, columns[-1], total, slip) for slip in (NO_EMISSION, TRANSPOSED)},
            }
            why = "For each state, add up the ways into it, and multiply by its chance of emitting the observation."
        else:
            formula, mistakes = _first_column(data, conventions)
            why = "For each state, multiply its chance of emitting the first observation by the chance of being in it."
        columns.append(
            work.step(
                f"alpha.{time}",
                formula,
                symbol=rf"\alpha_{{{time}}}",
                prompt=_prompt(data, "alpha", time, "forward"),
                why=why,
                mistakes=mistakes,
                hint=Hint(),
            )
        )
    return columns


def _backward(data: Data, work: Work) -> list[Expr]:
    def column(after: Expr, time: int, slip: Mistake | None = None) -> Expr:
        moves = zip(*data.transition, strict=True) if slip == TRANSPOSED else data.transition

        def term(i: int, j: int, move: Fraction) -> Expr:
            emit = data.emits(time)[i] if slip == OWN_EMISSION else data.emits(time + 1)[j]
            return given(move) * given(emit) * item(after, j)

        return vector(total(term(i, j, move) for j, move in enumerate(row)) for i, row in enumerate(moves))

    columns: list[Expr] = []
    for time in range(len(data.observed), 0, -1):
        formula, why = constant([1] * len(data.states)), "Nothing is left to observe, so each value is 1."
        mistakes: dict[Mistake, Like] = {}
        if columns:
            written = rf"\Bigl[\sum_k A_{{jk}} B_k(o_{{{time + 1}}}) \beta_{{{time + 1}}}(k)\Bigr]_j"
            formula = named(written, column(columns[-1], time))
            mistakes = {slip: column(columns[-1], time, slip) for slip in (OWN_EMISSION, TRANSPOSED)}
            why = "Add over the next state: move to it, emit the next observation, and go on from there."
        columns.append(
            work.step(
                f"beta.{time}",
                formula,
                symbol=rf"\beta_{{{time}}}",
                prompt=_prompt(data, "beta", time, "backward"),
                why=why,
                mistakes=mistakes,
                hint=Hint() if columns else "Ask what is still to be observed after the last step.",
            )
        )
    return columns[::-1]


def _posteriors(data: Data, forward: list[Expr], backward: list[Expr], likelihood: Expr, work: Work) -> None:
    seen = _span("o", 1, len(forward))
    for time, (before, after) in enumerate(zip(forward, backward, strict=True), 1):
        joint = vector(item(before, j) * item(after, j) for j in range(len(data.states)))
        work.step(
            f"posterior.{time}",
            any_of(
                named(rf"\Bigl[\alpha_{{{time}}}(j) \beta_{{{time}}}(j)\Bigr]_j", worked(joint)) / likelihood,
                joint / total(joint),
            ),
            symbol=rf"P(s_{{{time}}} \mid {seen})",
            prompt=rf"Compute $P(s_{{{time}}} \mid {seen})$, as a vector [{', '.join(map(literal, data.states))}].",
            why="A forward value times a backward value is the probability of the state and all the observations.",
            mistakes={NOT_NORMALISED: joint},
            hint=Hint(),
        )


def _viterbi(data: Data, conventions: Conventions, first_forward: Expr, work: Work) -> list[Expr]:
    columns: list[Expr] = []
    for time in range(1, len(data.observed) + 1):
        if columns:
            written = rf"\Bigl[B_j(o_{{{time}}}) \max_i \delta_{{{time - 1}}}(i) A_{{ij}}\Bigr]_j"
            formula = named(written, _next_column(data, time, columns[-1], largest))
            mistakes: dict[Mistake, Like] = {
                SUM_FOR_MAX: _next_column(data, time, columns[-1], total),
                **{slip: _next_column(data, time, columns[-1], largest, slip) for slip in (NO_EMISSION, TRANSPOSED)},
            }
            why = "For each state, keep the best way into it, and multiply by its chance of emitting the observation."
        elif work.asks("alpha.1"):
            formula, mistakes = first_forward, {}
            why = "At the first step there are no paths to choose between, so Viterbi starts from the forward values."
        else:
            formula, mistakes = _first_column(data, conventions)
            why = "For each state, multiply its chance of emitting the first observation by the chance of being in it."
        columns.append(
            work.step(
                f"delta.{time}",
                formula,
                symbol=rf"\delta_{{{time}}}",
                prompt=_prompt(data, "delta", time, "Viterbi"),
                why=why,
                mistakes=mistakes,
                hint=Hint(),
            )
        )
    return columns


def _path(data: Data, conventions: Conventions, best: list[Expr], work: Work) -> None:
    places, last = dict(enumerate(data.states)), len(best)

    def best_of(column: Expr) -> Expr:
        return argmax({state: item(column, i) for i, state in places.items()})

    def best_into(j: int, column: Expr) -> Expr:
        return argmax({state: item(column, i) * given(data.transition[i][j]) for i, state in places.items()})

    pointers = [{state: best_into(j, column) for j, state in places.items()} for column in best[:-1]]
    formula = algorithms.trace_back(best_of(best[-1]), pointers)
    maxima = [dict.fromkeys(data.states, best_of(column)) for column in best[:-1]]
    path = work.step(
        "path",
        formula,
        symbol=_span("s^*", 1, last),
        prompt=f"Find the most likely sequence of states, ${_span('s^*', 1, last)}$, and write it from first to last.",
        why=_traced(data, best, work),
        mistakes={COLUMN_MAXIMA: algorithms.trace_back(best_of(best[-1]), maxima)} if maxima else {},
        kind="sequence",
        options=data.states,
        hint="Start from the largest of the last Viterbi values. Ask which state gave its maximum, and so on.",
    )
    if _fits_the_page(data):
        work.explain(_solved_trellis(data, best, pointers, work.value(path), work), under="path")

    def at(time: int, chances: Iterable[Like]) -> Expr:
        return pick(item(path, time - 1), dict(zip(data.states, chances, strict=True)))

    factors = [at(1, _first_states(data, conventions)), *(at(t, map(given, data.emits(t))) for t in range(1, last + 1))]
    factors += [at(t, (at(t + 1, map(given, row)) for row in data.transition)) for t in range(1, last)]
    joint = f"P({_span('s^*', 1, last)}, {_span('o', 1, last)})"
    work.step(
        "path_probability",
        any_of(named(rf"\max_j \delta_{{{last}}}(j)", largest(best[-1])), product_of(factors)),
        symbol=joint,
        prompt=f"Compute ${joint}$, the joint probability of the most likely sequence and the observations.",
        why="The best path of all is the best of those that end in each state.",
        mistakes={SUM_FOR_MAX: total(best[-1])},
        hint=Hint(),
    )


def _traced(data: Data, best: list[Expr], work: Work) -> str:
    scores = work.value(best[-1])
    state = scores.index(max(scores))
    sentences = [f"The largest last value is that of {literal(data.states[state])}."]
    for time in range(len(best) - 1, 0, -1):
        ways = [score * row[state] for score, row in zip(work.value(best[time - 1]), data.transition, strict=True)]
        before = ways.index(max(ways))
        sentences.append(
            f"The best way into {literal(data.states[state])} at $t = {time + 1}$ is from "
            f"{literal(data.states[before])}{' (in a tie)' * (ways.count(max(ways)) > 1)}."
        )
        state = before
    return " ".join(sentences)


def _fits_the_page(data: Data) -> bool:
    return len(data.states) <= LARGEST_TRELLIS[0] and 2 <= len(data.observed) <= LARGEST_TRELLIS[1]


def _trellis(data: Data, vertex: Callable[[str, int, int], Vertex], edges: Iterable[Edge]) -> Diagram:
    times = range(1, len(data.observed) + 1)
    nodes = [vertex(_name(state, t), t, row) for t in times for row, state in enumerate(data.states)]
    seen = [Vertex(f"time {t}", (t, 0.85), f"$o_{t}$ = {literal(data.observed[t - 1])}", "text") for t in times]
    states = [Vertex(f"row {row}", (0.25, -row), literal(state), "text") for row, state in enumerate(data.states)]
    return Diagram((*nodes, *seen, *states), tuple(edges), unit=(min(85, 400 / len(times)), 36))


def _name(state: str, time: int) -> str:
    return f"{literal(state)} at time {time}"


def _solved_trellis(
    data: Data, best: list[Expr], pointers: list[dict[str, Expr]], path: tuple[str, ...], work: Work
) -> Figure:
    on_path = {_name(state, time) for time, state in enumerate(path, 1)}

    def vertex(name: str, time: int, row: int) -> Vertex:
        return Vertex(name, (time, -row), maths(work.value(best[time - 1])[row]), "box", bold=name in on_path)

    ends = [
        (_name(before, time), _name(state, time + 1))
        for time, row in enumerate(pointers, 1)
        for state, choice in row.items()
        for before in work.values(choice)
    ]
    trellis = _trellis(data, vertex, (Edge(*pair, bold=on_path.issuperset(pair)) for pair in ends))
    caption = "The Viterbi values. Each arrow is the best way into its state, and the most likely path is in bold."
    return Figure((trellis,), f"A trellis, with the path {', '.join(path)}.", caption)


def _blank_trellis(data: Data) -> Figure:
    times = range(1, len(data.observed))
    edges = (
        Edge(_name(state, time), _name(following, time + 1))
        for time in times
        for state, row in zip(data.states, data.transition, strict=True)
        for following, move in zip(data.states, row, strict=True)
        if move
    )
    trellis = _trellis(data, lambda name, time, row: Vertex(name, (time, -row)), edges)
    return Figure((trellis,), "A trellis, with a row for each state and a column for each observation.")


def _introduce(data: Data, conventions: Conventions, work: Work) -> None:
    told = (each.text for each in STORIES if {*data.states} <= {*each.states} and {*data.symbols} <= {*each.symbols})
    header = (
        "State $i$",
        r"Start, $\pi_i$",
        *(f"To {literal(state)}" for state in data.states),
        *(f"Emits {literal(symbol)}" for symbol in data.symbols),
    )
    rows = tuple(
        (literal(state), *map(maths, (start, *moves, *emits)))
        for state, start, moves, emits in zip(data.states, data.start, data.transition, data.emission, strict=True)
    )
    observations = ", ".join(map(tex.text, data.observed))
    work.say(
        next(told, "A system moves between hidden states, and emits one observation at each step."),
        "In a hidden Markov model, $s_t$ is the state at time $t$ and $o_t$ is the observation. The table gives the "
        r"probability $\pi_i$ of starting in state $i$, $A_{ij}$ of moving from $i$ to $j$, and $B_i(o)$ of "
        "emitting $o$.",
        Table(header, rows, "l" + "c" * (len(header) - 1)),
        f"The observations are ${_span('o', 1, len(data.observed))} = ({observations})$.",
    )
    if _fits_the_page(data) and work.asks("path"):
        work.say(_blank_trellis(data))
    work.state(
        "The state that the model starts in emits the first observation."
        if conventions.first_emission == "start"
        else "The model moves once before the first observation. The state that it starts in, $s_0$, emits nothing and "
        "is not part of a path."
    )
    times = range(1, len(data.observed) + 1)
    work.state(*(words for name, words in DEFINITIONS.items() if any(work.asks(f"{name}.{time}") for time in times)))


TOPIC = Topic(
    "Graphical models",
    "Hidden Markov models",
    "Run the forward algorithm and Viterbi along a trellis, and trace back the most likely path.",
    order=1120,
)
SYMBOLS = {"forward": "alpha", "backward": "beta", "viterbi": "delta"}
FAMILY = Family("A hidden Markov model", Data, Conventions, Options, draw, solve, ask, fit, TOPIC, symbols=SYMBOLS)
