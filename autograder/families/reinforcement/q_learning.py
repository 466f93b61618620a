"""Update a table of action values along some observed moves, by Q-learning or by SARSA."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_serializer, field_validator, model_validator

from autograder.authoring import AuthorError, Dice, Exact, Expr, Family, Fields, Hint, Id, Lesson, Like, Mistake, Redraw
from autograder.authoring import Table, Text, Topic, Vector, Word, Work, argmax, as_list, check_distinct, constant
from autograder.authoring import given, largest, listing, literal, maths, result_of, tex, worked
from autograder.families.reinforcement.shared import NO_DISCOUNT, REWARD_DISCOUNTED, Share, check_one_spelling
from autograder.families.reinforcement.shared import one_step_return

ACTION_TAKEN = Mistake(
    "action-taken",
    "You used the action that the agent took next, as SARSA does. Q-learning uses the best entry of the next state.",
    occasional=True,
)
BEST_ACTION = Mistake(
    "best-action",
    "You used the best entry of the next state, as Q-learning does. SARSA uses the action that the agent took next.",
    occasional=True,
)
OLD_TABLE = Mistake(
    "old-table", "You read an entry from the starting table, but an earlier move has changed it.", occasional=True
)
NO_RATE = Mistake(
    "no-rate", "That is the target itself. Move the entry only part of the way to it, by the learning rate.", True
)
NOT_SUBTRACTED = Mistake(
    "not-subtracted",
    "You added a share of the whole target. Add a share of the difference between the target and the old entry.",
    occasional=True,
)

Entries = Mapping[str, Mapping[str, Like]]  # by state and action


class Story(NamedTuple):
    text: str
    states: tuple[str, ...]
    actions: tuple[str, ...]
    end: str


STORIES = (
    Story(
        "An agent learns to play an adventure game, in which it explores a house.",
        ("hall", "attic", "cellar"),
        ("door", "stairs", "hatch"),
        "outside",
    ),
    Story(
        "A courier learns which roads to take between the districts of a town.",
        ("market", "harbour", "station"),
        ("bridge", "tunnel", "bypass"),
        "depot",
    ),
    Story(
        "A shop's app learns what to show to a customer on each of its pages.",
        ("home", "search", "basket"),
        ("advert", "coupon", "review"),
        "checkout",
    ),
    Story(
        "A football robot learns what to do with the ball in each part of the pitch.",
        ("centre", "wing", "box"),
        ("pass", "dribble", "chip"),
        "goal",
    ),
)


class Move(NamedTuple):
    state: str
    action: str
    reward: Fraction
    next: str
    then: str | None  # the action taken next, where it is known


def _read_move(row: object) -> object:
    if not isinstance(row, (list, tuple)) or len(row) not in (4, 5):
        raise ValueError("write a move as [state, action, reward, next state], and then perhaps the next action")
    return (*row, "")[:5]


def _rows_by_state(q: Any, actions: list[str]) -> Any:
    """A starting table, whose entries may also be given by action or as [state, action, value], as rows."""
    if isinstance(q, list) and all(isinstance(entry, list) and len(entry) == 3 for entry in q):
        check_distinct("in q, the entry", (f"{state}, {action}" for state, action, _ in q))
        q = {str(state): {str(a): value for s, a, value in q if s == state} for state, _, _ in q}
    if not isinstance(q, dict):
        raise ValueError("give a value for each action, by state, as in q = { A = [0, 2], B = [1, 0] }")
    for row in q.values():
        if isinstance(row, dict) and (unknown := row.keys() - set(actions)):
            raise ValueError(f"{min(unknown)!r} is not one of the actions")
    return {state: [row.get(a, 0) for a in actions] if isinstance(row, dict) else row for state, row in q.items()}


class Data(Fields):
    actions: Annotated[list[Text], BeforeValidator(as_list), Field(min_length=1, max_length=8)]
    q: dict[Id, Vector] | None = Field(None, max_length=30)
    moves: list[Annotated[tuple[Id, Text, Exact, Id, Word], BeforeValidator(_read_move)]] = Field(
        min_length=1, max_length=40
    )
    terminal: Annotated[list[Id], BeforeValidator(as_list)] = Field(default_factory=list)
    rate: Share
    discount: Share

    @field_validator("q", mode="before")
    @classmethod
    def _in_rows(cls, q: Any, info: ValidationInfo) -> Any:
        return _rows_by_state(q, info.data.get("actions", [])) if q else None

    @field_serializer("moves", mode="wrap")
    def _without_blanks(self, moves: Any, write: Callable[[Any], Any]) -> Any:
        return [row if row[-1] else row[:-1] for row in write(moves)]

    @model_validator(mode="after")
    def _moves_fit(self) -> Self:
        check_distinct("the action", self.actions)
        check_one_spelling("an action", self.actions)
        check_one_spelling("a state", [*self.terminal, *self.start()])
        for state, row in (self.q or {}).items():
            if len(row) != len(self.actions):
                raise ValueError(f"q has {len(row)} values for {state!r} but needs {len(self.actions)}: one per action")
        for number, (state, action, _, _, then) in enumerate(self.moves, 1):
            if unknown := {action, then or action} - {*self.actions}:
                raise ValueError(f"move {number} has {min(unknown)!r}, but the actions are {listing(self.actions)}")
            if state in self.terminal:
                raise ValueError(f"move {number} starts in {state!r}, which is terminal")
        return self

    def start(self) -> dict[str, dict[str, Fraction]]:
        """The table before any move, by state and action. Terminal states have no row."""
        zeros, rows = [Fraction(0)] * len(self.actions), self.q or {}
        states = [*rows, *(name for move in self.moves for name in (move[0], move[3]))]
        return {s: dict(zip(self.actions, rows.get(s, zeros), strict=False)) for s in states if s not in self.terminal}

    def observed(self) -> list[Move]:
        """The moves, each with its next action: the one given, or else that of a move which carries on from it."""
        following = [*(move[:2] for move in self.moves[1:]), (None, None)]
        return [
            Move(state, action, reward, reached, then or (taken if start == reached else None))
            for (state, action, reward, reached, then), (start, taken) in zip(self.moves, following, strict=True)
        ]


class Conventions(Fields):
    rule: Literal["q-learning", "sarsa"] = "q-learning"


class Options(Lesson):
    moves: int | None = Field(None, ge=3, le=8)
    goal: Literal["explore"] | None = None


def _episode(dice: Dice, states: Sequence[str], actions: Sequence[str], end: str, length: int) -> list[Any]:
    """A walk that ends in the terminal state. An action has the same result whenever it is repeated in a state."""
    results: dict[tuple[str, str], tuple[int, str]] = {}
    state, moves = dice.choice(states), []
    for _ in range(length - 1):
        action, elsewhere = dice.choice(actions), dice.choice([each for each in states if each != state])
        result = results.setdefault((state, action), (dice.choice((-4, -3, -2, -1, 1, 2, 3, 4, 5, 6)), elsewhere))
        moves.append((state, action, *result))
        state = result[1]
    if not (untried := [action for action in actions if (state, action) not in results]):
        raise Redraw
    return [*moves, (state, dice.choice(untried), dice.choice((10, 12, 15, 20)), end)]


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    on_policy = conventions.rule == "sarsa"  # it reads an updated entry only once a move is repeated
    story, length = dice.choice(STORIES), options.moves or options.sized(3, 4, 6) + on_policy
    states, actions = story.states[: options.sized(2, 3, 3)], story.actions[: options.sized(2, 2, 3)]
    moves = _episode(dice, states, actions, story.end, length)
    q = {state: dice.sample(range(1, 10), len(actions)) for state in states}
    rate, discount = dice.choice((0.5, 0.5, 0.2, 0.4)), dice.choice((0.5, 0.8, 0.9))

    # Try the draw in floats, which is far quicker than solving it.
    table = {state: dict(zip(actions, map(float, row), strict=True)) for state, row in q.items()}
    explores = reuses = False
    for (state, action, reward, reached), following in zip(moves, [*moves[1:], None], strict=True):
        later = 0.0
        if following:
            best, taken = max(table[reached].values()), table[reached][following[1]]
            later = taken if on_policy else best
            explores |= best > taken
            reuses |= later not in q[reached]
        reuses |= table[state][action] not in q[state]
        change = rate * (reward + discount * later - table[state][action])
        table[state][action] = entry = round(table[state][action] + change, 9)
        if min(abs(change), abs(entry)) < 0.2 or (length <= 5 and entry != round(entry, 3)):
            raise Redraw
    if any(first - second < 0.1 for *_, second, first in (sorted(row.values()) for row in table.values())):
        raise Redraw
    policy = {max(row, key=row.__getitem__) for row in table.values()}
    room = length - 1 - on_policy  # for different states, beside a return to one of them
    if len(policy) == 1 or len({move[0] for move in moves}) < min(len(states), room):
        raise Redraw
    if (room > 1 and not reuses) or (options.goal and not explores):
        raise Redraw
    fields = {"actions": list(actions), "q": q, "moves": moves, "terminal": story.end}
    return Data.model_validate({**fields, "rate": rate, "discount": discount})


def ask(data: Data, conventions: Conventions) -> list[str]:
    return ["q.*", *(f"policy.{move[0]}" for move in data.moves if len(data.actions) > 1)]


def _updates(data: Data, conventions: Conventions) -> list[Move]:
    """The moves that update an entry. SARSA cannot yet use a last move whose next action is still to come."""
    moves = data.observed()
    for number, move in enumerate(moves, 1):
        if conventions.rule == "sarsa" and not move.then and move.next not in data.terminal:
            if 1 < number == len(moves):
                return moves[:-1]
            raise AuthorError(
                f"data.moves: SARSA needs the action taken after move {number}. Add it as the move's fifth entry, "
                f"or list {move.next!r} under terminal."
            )
    return moves


def _entry(state: str, action: str) -> str:
    return f"Q({tex.text(state)}, {tex.text(action)})"


def _updated(move: Move, data: Data, table: Entries, on_policy: bool, slip: Mistake | None = None) -> Expr:
    old, later = result_of(table[move.state][move.action]), constant(0)
    if move.next not in data.terminal:
        row = [result_of(each) for action, each in table[move.next].items() if not on_policy or action == move.then]
        later = largest(row) if row[1:] else row[0]
    target = one_step_return(move.reward, data.discount, later, slip)
    if slip is NO_RATE:
        return target
    return old + given(data.rate) * (target if slip is NOT_SUBTRACTED else worked(target) - old)


def _reason(move: Move, data: Data, on_policy: bool, changed: dict[tuple[str, str], int]) -> str:
    """Say which entries an update reads. `changed` has the last move that changed each."""
    read = [(move.state, move.action)]
    if move.next in data.terminal:
        said = "The next state is terminal, so the target is the reward alone."
    elif on_policy:
        read.append((move.next, str(move.then)))
        said = f"The next action is {literal(read[1][1])}, so the target uses ${_entry(*read[1])}$."
    else:
        read += [(move.next, action) for action in data.actions]
        said = f"The target uses the best entry for {literal(move.next)}, whatever the agent does next."
    news = [f"${_entry(*each)}$ from move {changed[each]}" for each in dict.fromkeys(read) if each in changed]
    return f"{said} Use the updated {listing(news)}." if news else said


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    on_policy, moves = conventions.rule == "sarsa", _updates(data, conventions)
    _introduce(data, on_policy, len(moves), work)
    start = {s: {a: given(q) if q else constant(0) for a, q in row.items()} for s, row in data.start().items()}
    table = {state: dict(row) for state, row in start.items()}
    changed: dict[tuple[str, str], int] = {}
    later = "Q(s', a')" if on_policy else r"\max_{a'} Q(s', a')"
    rule = rf"Q(s, a) + \alpha\,[r + \gamma {later} - Q(s, a)]"
    introduction = rf"Each move replaces $Q(s, a)$ with ${rule}$, a step towards the target $r + \gamma {later}$. "
    for number, move in enumerate(moves, 1):
        slips = (NO_DISCOUNT, REWARD_DISCOUNTED, NO_RATE, NOT_SUBTRACTED)
        mistakes: dict[Mistake, Like] = {slip: _updated(move, data, table, on_policy, slip) for slip in slips}
        if move.then:
            mistakes[BEST_ACTION if on_policy else ACTION_TAKEN] = _updated(move, data, table, not on_policy)
        if changed:
            mistakes[OLD_TABLE] = _updated(move, data, start, on_policy)
        symbol = _entry(move.state, move.action)
        opening = introduction * (number == 1)
        table[move.state][move.action] = work.step(
            f"q.{number}",
            _updated(move, data, table, on_policy),
            symbol=symbol,
            prompt=f"Compute ${symbol}$ after move {number}.",
            why=opening + _reason(move, data, on_policy, changed),
            mistakes=mistakes,
            weight=2,
            hint=Hint("Move the entry towards the target. Always read the latest values in the table.", rule),
        )
        changed[move.state, move.action] = number

    for state, row in table.items():
        entries = listing([f"{maths(work.value(each))} for {literal(action)}" for action, each in row.items()])
        work.step(
            f"policy.{state}",
            argmax({action: result_of(each) for action, each in row.items()}),
            symbol=rf"\pi({tex.text(state)})",
            prompt=f"Find the greedy action in the state “{literal(state)}” after the last update.",
            why=f"The final entries are {entries}. The greedy action has the largest.",
            mistakes={OLD_TABLE: argmax(start[state])} if len(set(data.start()[state].values())) > 1 else {},
            options=data.actions,
            hint="Compare the latest entries in this state's row of the table.",
        )
    if any(work.asks(f"policy.{state}") and len(work.valid[f"policy.{state}"]) > 1 for state in table):
        work.state("Where actions tie, give any one of them.")
    work.explain("After the last update, the table is as follows.", _table(data, table, work))


def _table(data: Data, table: Entries, work: Work) -> Table:
    rows = tuple((literal(state), *(maths(work.value(q)) for q in row.values())) for state, row in table.items())
    header = ("State $s$", *(f"$Q(s, {tex.text(action)})$" for action in data.actions))
    return Table(header, rows, "l" + "c" * len(data.actions))


def _introduce(data: Data, on_policy: bool, updates: int, work: Work) -> None:
    start = data.start()
    told = (each.text for each in STORIES if {*start} <= {*each.states} and {*data.actions} <= {*each.actions})
    work.say(next(told, "An agent learns from its own moves."))
    method = (
        rf"The learner uses {'SARSA' if on_policy else 'Q-learning'} with the learning rate "
        rf"$\alpha = {tex.value(data.rate)}$ and the discount $\gamma = {tex.value(data.discount)}$."
    )
    if any(q for row in start.values() for q in row.values()):
        work.say(f"{method} Its action values start as follows.", _table(data, start, work))
    else:
        actions = listing(list(map(literal, data.actions)), "or")
        work.say(f"{method} In each state it can choose {actions}, and every action value $Q(s, a)$ starts at 0.")
    header = ["Move", "State $s$", "Action $a$", "Reward $r$", "Next state $s'$", "Next action $a'$"]
    width = 6 if on_policy and any(move[4] for move in data.moves) else 5
    rows = (
        (str(number), literal(state), literal(action), maths(reward), literal(reached), literal(then or "none"))
        for number, (state, action, reward, reached, then) in enumerate(data.observed(), 1)
    )
    work.say(
        "It makes these moves in order, and updates one entry for each.",
        Table(tuple(header[:width]), tuple(row[:width] for row in rows), "cllrll"[:width]),
    )
    if on_policy and width == 5:
        work.state("The next action $a'$ is the action of the following move.")
    if ends := [f"“{literal(state)}”" for state in data.terminal]:
        work.state(f"An episode ends in {listing(ends, 'or')}, where every action value is always 0.")
    if updates < len(data.moves):
        work.state(f"The update for move {len(data.moves)} is left out, since the action after it is not yet known.")
    for state in data.terminal:
        if any((data.q or {}).get(state, ())):
            work.warn(f"q has values for {state!r}, but a terminal state is worth 0, so they are not used.")


TOPIC = Topic(
    "Reinforcement learning",
    "Q-learning and SARSA",
    "Update a table of action values after each move that an agent makes.",
    order=1820,
)
SYMBOLS = {"rate": "alpha", "discount": "gamma"}
FAMILY = Family("Learning action values", Data, Conventions, Options, draw, solve, ask, topic=TOPIC, symbols=SYMBOLS)
