"""Run sweeps of value iteration on a Markov decision process or a grid world, and read off the greedy policy."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from string import ascii_uppercase
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from autograder.authoring import AuthorError, Cell, Diagram, Dice, Exact, Expr, Family, Fields, Figure, Hint, Id, Label
from autograder.authoring import Lesson, Like, Mistake, Redraw, Table, Text, Topic, Vertex, Work, argmax, constant
from autograder.authoring import given, largest, listing, literal, maths, mean, named, number_text, plots, tex, total
from autograder.authoring import worked
from autograder.families.reinforcement.shared import NO_DISCOUNT, REWARD_DISCOUNTED, Share, check_one_spelling
from autograder.families.reinforcement.shared import one_step_return

THIS_SWEEP = Mistake(
    "this-sweep",
    "You used a value from this same sweep. A synchronous sweep uses only the values from the sweep before.",
    occasional=True,
)
LAST_SWEEP = Mistake(
    "last-sweep",
    "You used an old value of a state that this sweep has already updated. In place, a new value is used at once.",
    occasional=True,
)
ONE_OUTCOME = Mistake(
    "one-outcome",
    "You counted only the likeliest outcome of an action. Weight every outcome by its probability.",
    occasional=True,
)
AVERAGED = Mistake(
    "averaged", "You averaged over the actions. The agent chooses its action, so take the best one.", occasional=True
)
REWARD_ONLY = Mistake(
    "reward-only",
    "That action is best for the next reward alone. Also count the value of the state that it leads to.",
    occasional=True,
)
VALUE_ONLY = Mistake(
    "value-only",
    "Those arrows point to the best next values alone. Also count the reward for the move itself.",
    occasional=True,
)

MOST_BACKUPS = 1500  # transitions times sweeps
Direction = Literal["up", "down", "left", "right"]
STEPS: dict[Direction, tuple[int, int]] = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
OPEN, WALL = ".", "#"


class Story(NamedTuple):
    text: str
    states: tuple[str, ...]  # from best to worst
    end: str
    actions: tuple[str, str]  # one that leads to a better state, and one that may lead to a worse


STORIES = (
    Story(
        "A robot earns rewards by searching for cans, which may drain its battery. It can also stop to charge.",
        ("full", "half", "low", "critical"),
        "flat",
        ("charge", "search"),
    ),
    Story(
        "Each day, a workshop either runs a machine at full speed, which may wear it out, or services it.",
        ("new", "used", "worn", "shaky"),
        "broken",
        ("service", "run"),
    ),
    Story(
        "Each season, a village either fishes its lake with nets, which may reduce the stock, or only with rods.",
        ("rich", "fair", "thin", "scarce"),
        "empty",
        ("rods", "nets"),
    ),
    Story(
        "On each stage of a race, a cyclist either sprints, which may tire her, or cruises and recovers.",
        ("fresh", "warm", "tired", "spent"),
        "out",
        ("cruise", "sprint"),
    ),
)


class Outcome(NamedTuple):
    next: str
    probability: Fraction
    reward: Fraction


class Process(NamedTuple):
    moves: dict[str, dict[str, list[Outcome]]]  # by state and action, in the order of a sweep
    ends: dict[str, Fraction]  # the value of each terminal state


def _cells(row: object) -> object:
    return row.split() if isinstance(row, str) else row


def _transition(row: object) -> object:
    if not isinstance(row, (list, tuple)) or len(row) != 5:
        raise ValueError("write a transition as [state, action, next state, probability, reward]")
    return row


GridRow = Annotated[list[Label], BeforeValidator(_cells), Field(min_length=1, max_length=8)]
Transition = Annotated[tuple[Id, Text, Id, Share, Exact], BeforeValidator(_transition)]


class Data(Fields):
    transitions: list[Transition] | None = Field(None, min_length=1, max_length=200)
    grid: list[GridRow] | None = Field(None, min_length=1, max_length=8)
    noise: Share | None = None
    step_reward: Exact | None = None
    initial: dict[Id, Exact] | None = None
    discount: Share
    sweeps: int = Field(1, ge=1, le=30, strict=True)

    @model_validator(mode="after")
    def _one_process(self) -> Self:
        if (self.transitions is None) == (self.grid is None):
            raise ValueError("give either transitions or a grid")
        if self.grid:
            _check_grid(self.grid)
        elif self.noise is not None or self.step_reward is not None:
            raise ValueError("noise and step_reward belong to a grid. Transitions give their own chances and rewards")
        check_one_spelling("a state", (name for row in self.transitions or () for name in (row[0], row[2])))
        check_one_spelling("an action", (row[1] for row in self.transitions or ()))
        moves, size = self.process().moves, 0
        for state, actions in moves.items():
            for action, outcomes in actions.items():
                size += len(outcomes)
                if (chance := sum((each.probability for each in outcomes), Fraction(0))) != 1:
                    raise ValueError(
                        f"the probabilities of {action!r} in {state!r} sum to {number_text(chance)}, not 1. "
                        'Write a third as "1/3"'
                    )
        if unknown := [state for state in self.initial or () if state not in moves]:
            raise ValueError(f"initial has {unknown[0]!r}, but the states with actions are {listing(list(moves))}")
        if size * self.sweeps > MOST_BACKUPS:
            raise ValueError(f"{size} transitions allow at most {MOST_BACKUPS // size} sweeps. Use fewer")
        return self

    def squares(self) -> dict[tuple[int, int], Any]:
        """What is at each row and column of the grid: a wall, an exit's reward, or an open square's letter."""
        letters = iter(ascii_uppercase)
        cells = (((row, column), cell) for row, line in enumerate(self.grid or ()) for column, cell in enumerate(line))
        return {place: next(letters) if cell == OPEN else cell for place, cell in cells}

    def process(self, reward: str = "move") -> Process:
        if self.grid:
            return self._grid_process(reward)
        moves: dict[str, dict[str, list[Outcome]]] = {}
        for state, action, *outcome in self.transitions or ():
            moves.setdefault(state, {}).setdefault(action, []).append(Outcome._make(outcome))
        return Process(moves, {row[2]: Fraction(0) for row in self.transitions or () if row[2] not in moves})

    def _grid_process(self, reward: str) -> Process:
        squares = {place: each for place, each in self.squares().items() if each != WALL}
        names = {place: each if isinstance(each, str) else f"exit {place}" for place, each in squares.items()}
        exits = {names[place]: each for place, each in squares.items() if not isinstance(each, str)}
        noise, usual = self.noise or Fraction(0), self.step_reward or Fraction(0)
        paid = exits if reward == "move" else {}

        def outcomes(row: int, column: int, down: int, right: int) -> list[Outcome]:
            chances: dict[str, Fraction] = {}
            for dy, dx, chance in ((down, right, 1 - noise), (right, down, noise / 2), (-right, -down, noise / 2)):
                reached = names.get((row + dy, column + dx), names[row, column])
                chances[reached] = chances.get(reached, Fraction(0)) + chance
            return [Outcome(name, chance, paid.get(name, usual)) for name, chance in chances.items() if chance]

        moves: dict[str, dict[str, list[Outcome]]] = {
            name: {action: outcomes(*place, *step) for action, step in STEPS.items()}
            for place, name in names.items()
            if name not in exits
        }
        return Process(moves, dict.fromkeys(exits, Fraction(0)) if reward == "move" else exits)


def _check_grid(grid: list[list[Any]]) -> None:
    for number, row in enumerate(grid, 1):
        if len(row) != len(grid[0]):
            raise ValueError(f"row {number} of the grid has {len(row)} squares but row 1 has {len(grid[0])}")
        if unknown := [cell for cell in row if isinstance(cell, str) and cell not in (OPEN, WALL)]:
            raise ValueError(f'the grid has {unknown[0]!r}. Write ".", "#" or an exit\'s reward, with spaces between')
    if not 1 <= (count := sum(row.count(OPEN) for row in grid)) <= len(ascii_uppercase):
        raise ValueError(f'the grid has {count} open squares ("."), but needs from 1 to {len(ascii_uppercase)}')


class Conventions(Fields):
    sweep: Literal["synchronous", "in-place"] = "synchronous"
    reward: Literal["move", "state"] = "move"


class Options(Lesson):
    world: Literal["table", "grid"] = "table"
    states: int | None = Field(None, ge=2, le=4)
    sweeps: int | None = Field(None, ge=1, le=4)
    goal: Literal["look-ahead"] | None = None


def _draw_table(dice: Dice, options: Options) -> dict[str, Any]:
    story = dice.choice(STORIES)
    careful, bold = story.actions
    states = story.states[: options.states or options.sized(2, 3, 3)]
    rows: list[tuple[object, ...]] = []
    for at, (state, worse) in enumerate(zip(states, (*states[1:], story.end), strict=True)):
        stays, gain = Fraction(dice.choice((6, 7, 8, 9)), 10), dice.integer(8, 16) - 2 * at
        loss = -dice.integer(1, 10) if worse == story.end else dice.integer(0, gain - 1)
        rows += [
            (state, careful, states[max(at - 1, 0)], 1, dice.integer(1, 6)),
            (state, bold, state, stays, gain),
            (state, bold, worse, 1 - stays, loss),
        ]
    if dice.integer(0, 1):  # or the last action listed would be a good guess
        rows.sort(key=lambda row: (states.index(str(row[0])), row[1] == careful))
    return {"transitions": rows}


def _draw_grid(dice: Dice, options: Options) -> dict[str, Any]:
    count = options.states or options.sized(3, 3, 4)
    cells = [dice.choice((10, 15, 20, 25, 30, 40)), -dice.choice((5, 10, 15, 20)), *OPEN * count, *WALL * (4 - count)]
    cells = dice.shuffled(cells)
    noise = options.sized(0, Fraction(1, 5), Fraction(dice.choice((1, 2)), 5))
    return {"grid": [cells[:3], cells[3:]], "noise": noise, "step_reward": -dice.integer(2, 4)}


def _returns(actions: dict[str, list[Outcome]], values: Mapping[str, float], discount: float) -> dict[str, float]:
    return {
        action: round(sum(float(p) * (float(reward) + discount * values[to]) for to, p, reward in outcomes), 9)
        for action, outcomes in actions.items()
    }


def _best(returns: dict[str, float]) -> list[str]:
    return [action for action, each in returns.items() if each == max(returns.values())]


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    world = _draw_grid(dice, options) if options.world == "grid" else _draw_table(dice, options)
    discount = dice.choice((0.5, 0.8, 0.9))
    data = Data(**world, discount=Fraction(str(discount)), sweeps=options.sweeps or options.sized(2, 2, 3))

    # Try the draw in floats, which is far quicker than solving it.
    moves, ends = data.process(conventions.reward)
    values = dict.fromkeys(moves, 0.0) | {name: float(value) for name, value in ends.items()}
    for _ in range(data.sweeps):
        read = values if conventions.sweep == "in-place" else dict(values)
        for state, actions in moves.items():
            values[state] = max(_returns(actions, read, discount).values())
            if abs(values[state]) < 0.2:
                raise Redraw
    returns = [_returns(actions, values, discount) for actions in moves.values()]
    if any(first - second < 0.1 for *_, second, first in (sorted(each.values()) for each in returns)):
        raise Redraw
    policy = [_best(each)[0] for each in returns]
    hasty = [_best(_returns(actions, values, 0)) for actions in moves.values()]
    if len(set(policy)) == 1 or (options.goal and all(own in best for own, best in zip(policy, hasty, strict=True))):
        raise Redraw
    return data


def ask(data: Data, conventions: Conventions) -> list[str]:
    return ["value.*", *(f"policy.{state}" for state, actions in data.process().moves.items() if len(actions) > 1)]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    if conventions.reward == "state" and not data.grid:
        raise AuthorError('conventions: reward = "state" is for a grid. Transitions give a reward for each move.')
    run = Run(data, conventions, work)
    run.introduce()
    for sweep in range(1, data.sweeps + 1):
        run.sweep(sweep)
    run.choose()


class Run:
    """The sweeps so far. Each value is written over the student's own earlier ones."""

    def __init__(self, data: Data, conventions: Conventions, work: Work) -> None:
        self.data, self.conventions, self.work = data, conventions, work
        self.moves, self.ends = data.process(conventions.reward)
        start = dict.fromkeys(self.moves, Fraction(0)) | (data.initial or {}) | self.ends
        self.values = {state: given(value) if value else constant(0) for state, value in start.items()}
        self.corner = "Square" if data.grid else "State"

    def _expected(self, outcomes: list[Outcome], values: Mapping[str, Expr], slip: Mistake | None = None) -> Expr:
        if slip is ONE_OUTCOME:
            outcomes = [max(outcomes, key=lambda each: each.probability)]
        returns = [one_step_return(each.reward, self.data.discount, values[each.next], slip) for each in outcomes]
        if len(returns) == 1:
            return returns[0]
        return total(given(each.probability) * worked(then) for each, then in zip(outcomes, returns, strict=True))

    def _action_values(
        self, sweep: int, state: str, table: str, values: Mapping[str, Expr], other: Mapping[str, Expr]
    ) -> dict[str, Expr]:
        """The expected return of each action. `other` has the values that the other kind of sweep would read."""
        found: dict[str, Expr] = {}
        for action, outcomes in self.moves[state].items():
            slips = [NO_DISCOUNT, REWARD_DISCOUNTED, *[ONE_OUTCOME] * (len(outcomes) > 1)]
            mistakes: dict[Mistake, Like] = {slip: self._expected(outcomes, values, slip) for slip in slips}
            if any(other[each.next] is not values[each.next] for each in outcomes):
                slip = LAST_SWEEP if self.conventions.sweep == "in-place" else THIS_SWEEP
                mistakes[slip] = self._expected(outcomes, other)
            found[action] = self.work.aside(
                f"~q.{sweep}.{state}.{len(found)}",
                self._expected(outcomes, values),
                symbol=f"Q_{{{sweep}}}({tex.text(state)}, {tex.text(action)})",
                why="" if found else self._reason(sweep),
                mistakes=mistakes,
                cell=Cell(table, self.corner, literal(state), f"$Q_{{{sweep}}}(s, {tex.text(action)})$"),
            )
        return found

    def _reason(self, sweep: int) -> str:
        is_in_place = self.conventions.sweep == "in-place" and sweep <= self.data.sweeps
        read, note = ("V", " Here $V$ is each state's latest value.") if is_in_place else (f"V_{{{sweep - 1}}}", "")
        return (
            "Find the expected return of each action, "
            rf"$Q_{{{sweep}}}(s, a) = \sum_{{s'}} P(s' \mid s, a)\,[r + \gamma {read}(s')]$.{note}"
        )

    def sweep(self, sweep: int) -> None:
        before, latest, table = self.values, dict(self.values), f"Sweep {sweep}"
        is_in_place = self.conventions.sweep == "in-place"
        read, other = (latest, before) if is_in_place else (before, latest)
        letter = "V" if is_in_place else f"V_{{{sweep - 1}}}"
        for state in self.moves:
            returns = list(self._action_values(sweep, state, table, read, other).values())
            symbol = f"V_{{{sweep}}}({tex.text(state)})"
            best = largest(returns) if returns[1:] else returns[0]
            instruction = f"Compute the value $V_{{{sweep}}}(s)$ of each {self.corner.lower()} after sweep {sweep}."
            latest[state] = self.work.step(
                f"value.{sweep}.{state}",
                named(rf"\max_a Q_{{{sweep}}}({tex.text(state)}, a)", best),
                symbol=symbol,
                prompt=f"Compute ${symbol}$, the value after sweep {sweep}.",
                why="The new value is the expected return of the best action.",
                mistakes={AVERAGED: mean(returns)} if returns[1:] else {},
                weight=min(sweep, 2),
                cell=Cell(table, self.corner, literal(state), f"$V_{{{sweep}}}(s)$", instruction),
                hint=Hint(
                    "Find the expected return of each action, and keep the largest."
                    + " Use each state's latest value." * is_in_place,
                    rf"\max_a \sum_{{s'}} P(s' \mid s, a)\,[r + \gamma {letter}(s')]",
                ),
            )
        self.values = latest

    def choose(self) -> None:
        work, last, policy, ahead = self.work, self.data.sweeps, {}, {}
        place = self.corner.lower()
        instruction = f"Find the greedy action in each {place}, looking one move ahead with $V_{{{last}}}$."
        for state, actions in self.moves.items():
            ahead[state] = returns = self._action_values(last + 1, state, "Greedy policy", self.values, self.values)
            rewards = {
                action: constant(sum((each.probability * each.reward for each in outcomes), Fraction(0)))
                for action, outcomes in actions.items()
            }
            policy[state] = work.step(
                f"policy.{state}",
                argmax(returns),
                symbol=rf"\pi({tex.text(state)})",
                prompt=instruction.replace(f"each {place}", f"the {place} “{literal(state)}”"),
                why="The greedy action has the best expected return.",
                mistakes={REWARD_ONLY: argmax(rewards)} if len(set(map(work.value, rewards.values()))) > 1 else {},
                options=list(actions),
                cell=Cell("Greedy policy", self.corner, literal(state), "Action", instruction),
                hint="Find each action's expected return once more, now from the last values, and compare them.",
            )
        if self.data.grid and work.asks("figure", exactly=True):
            self._which_policy(ahead)
        if any(work.asks(f"policy.{state}") for state in policy):
            if any(len(work.valid[f"policy.{state}"]) > 1 for state in policy):
                work.state("Where actions tie, give any one of them.")
            if self.data.grid:
                arrows = {state: tuple(work.valid[f"policy.{state}"]) for state in policy}
                values = {state: maths(work.value(self.values[state])) for state in policy}
                caption = f"The values $V_{{{last}}}$, with an arrow for each greedy action."
                work.explain(Figure((self._grid(values, arrows, 56),), "The grid with its values and policy.", caption))

    def _which_policy(self, returns: dict[str, dict[str, Expr]]) -> None:
        """Ask which figure shows the greedy policy: the one whose arrows have the highest expected returns."""
        work, last = self.work, self.data.sweeps
        scores: dict[Mistake | None, Callable[[list[Outcome]], Like]] = {
            None: lambda outcomes: self._expected(outcomes, self.values),
            REWARD_ONLY: lambda outcomes: total(each.probability * each.reward for each in outcomes),
            VALUE_ONLY: lambda outcomes: total(each.probability * self.values[each.next] for each in outcomes),
            ONE_OUTCOME: lambda outcomes: self._expected(outcomes, self.values, ONE_OUTCOME),
            NO_DISCOUNT: lambda outcomes: self._expected(outcomes, self.values, NO_DISCOUNT),
        }
        merits: dict[Diagram, Expr] = {}
        panels = []
        for slip, score in scores.items():
            policy = {
                state: work.value(argmax({action: score(outcomes) for action, outcomes in actions.items()}))
                for state, actions in self.moves.items()
            }
            panel = self._grid(dict.fromkeys(policy, ""), {state: (action,) for state, action in policy.items()}, 34)
            is_greedy = all(action in work.valid[f"policy.{state}"] for state, action in policy.items())
            if panel not in merits and not (slip and is_greedy):
                merits[panel] = total(returns[state][action] for state, action in policy.items())
                panels.append((slip, panel, ", ".join(f"{action} in {state}" for state, action in policy.items())))
        work.prefer(len(panels) > 2, "at least three different policies to choose from")
        plots.which_figure(
            work,
            "figure",
            panels[0][1:],
            [(slip, panel, words) for slip, panel, words in panels if slip],
            "Policies to choose from. Each arrow is the action taken in its square.",
            merits=merits,
            prompt=f"Which figure shows the greedy policy, looking one move ahead with $V_{{{last}}}$?",
            why=f"The best expected returns are for {panels[0][2]}, as in figure {{letter}}.",
            hint="Find the squares where the figures differ. There, compare the expected returns of their arrows.",
        )

    def _grid(self, values: Mapping[str, str], arrows: Mapping[str, tuple[Direction, ...]], side: int) -> Diagram:
        """The grid, with a value under each square's letter. A square whose value is "" has only its arrows."""

        def vertices() -> Iterator[Vertex]:
            for (row, column), square in self.data.squares().items():
                name, at = f"row {row + 1}, column {column + 1}", (column, -row)
                if square == WALL:
                    yield Vertex(name, at, shape="wall")
                elif isinstance(square, str):
                    text = values[square] and f"{square}\n{values[square]}" if square in values else square
                    yield Vertex(name, at, text, "cell", arrows=arrows.get(square, ()))
                else:
                    yield Vertex(name, at, f"exit\n${'+' * (square > 0)}{tex.value(square)}$", "cell", doubled=True)

        return Diagram(tuple(vertices()), unit=(side, side))

    def introduce(self) -> None:
        data, work = self.data, self.work
        if data.grid:
            self._describe_grid()
        else:
            self._describe_table()
        start = "$V_0(s) = 0$ for every " + ("lettered square" if data.grid else "state")
        if data.initial:
            start = listing([f"$V_0({tex.text(s)}) = {tex.value(work.value(self.values[s]))}$" for s in self.moves])
        sweeps = "one sweep" if data.sweeps == 1 else f"{data.sweeps} sweeps"
        work.say(
            rf"Run {sweeps} of value iteration with the discount $\gamma = {tex.value(data.discount)}$, "
            f"starting from {start}."
        )
        work.state(
            "Sweeps are synchronous: every new value is computed from the values of the sweep before."
            if self.conventions.sweep == "synchronous"
            else f"Sweeps are in place, in the order {', '.join(map(literal, self.moves))}: each new value is used as "
            "soon as it is computed."
        )

    def _describe_table(self) -> None:
        rows = self.data.transitions or []
        actions = {row[1] for row in rows}
        told = (each.text for each in STORIES if {*self.moves} <= {*each.states} and actions == {*each.actions})
        self.work.say(
            next(told, "An agent acts in a Markov decision process."),
            "The table lists every possible outcome of each action.",
            Table(
                ("State $s$", "Action $a$", "Next state $s'$", r"$P(s' \mid s, a)$", "Reward $r$"),
                tuple((*map(literal, row[:3]), *map(maths, row[3:])) for row in rows),
                "lllrr",
            ),
        )
        if ends := [f"“{literal(state)}”" for state in self.ends]:
            self.work.state(f"The process ends in {listing(ends, 'or')}, whose value is always 0.")

    def _describe_grid(self) -> None:
        noise, usual = self.data.noise, maths(self.data.step_reward or 0)
        motion = "It always goes the way that it chooses."
        if noise:
            motion = (
                f"It goes the way that it chooses with probability {maths(1 - noise)}, and slips at a right angle to "
                f"each side with probability {maths(noise / 2)}."
            )
        obstacle = "a filled square or the edge" if WALL in self.data.squares().values() else "the edge"
        self.work.say(
            "A robot moves about a grid world.",
            f"In a lettered square it chooses up, down, left or right. {motion} If it runs into {obstacle} of the "
            "grid, it stays where it is.",
            Figure((self._grid({}, {}, 42),), "A grid world."),
        )
        if not self.ends:
            self.work.say(f"Every move earns the reward {usual}.")
        elif self.conventions.reward == "move":
            self.work.say(
                f"A move into an exit earns the reward shown there, and any other move earns {usual}. An exit ends "
                "the episode, so its value is always 0."
            )
        else:
            self.work.say(
                f"Every move from a lettered square earns the reward {usual}. An exit ends the episode, and its value "
                "is always the number shown there, even in $V_0$."
            )


TOPIC = Topic(
    "Reinforcement learning",
    "Value iteration",
    "Apply the Bellman update to every state, and read off the greedy policy.",
    order=1810,
)
FAMILY = Family(
    "Value iteration", Data, Conventions, Options, draw, solve, ask, topic=TOPIC, symbols={"discount": "gamma"}
)
