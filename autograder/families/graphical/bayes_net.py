"""Read a Bayesian network: its factorisation, its independences, and a posterior by enumeration."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise, product
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from autograder.authoring import AuthorError, Diagram, Dice, Edge, Exact, Expr, Family, Fields, Figure, Hint, Lesson
from autograder.authoring import Like, Mistake, Redraw, Table, Text, Topic, Vertex, Work, as_list, check_distinct, given
from autograder.authoring import listing, literal, maths, named, number_text, product_of, tex, total, worked

REVERSED = Mistake("arrows-reversed", "Condition each variable on its parents: those whose arrows point into it.", True)
ANCESTORS = Mistake("all-ancestors", "Condition each variable on its parents only, not on all its ancestors.", True)
BOTH_VALUES = Mistake("both-values", "P(false) is 1 minus P(true), so it is not a free parameter.")
FULL_JOINT = Mistake("full-joint", "That is the count for a joint table with no independences. Use the graph.", True)
NO_CO_PARENTS = Mistake(
    "no-co-parents", "Observing a child makes its parents dependent, so the child's other parents matter too.", True
)
COLLIDER_AS_CHAIN = Mistake(
    "collider-as-chain", "A collider, where two arrows meet head to head, does not behave like a chain or a fork."
)
DESCENDANT = Mistake("descendant-ignored", "A collider is also opened when one of its descendants is observed.")
NO_PRIOR = Mistake("no-prior", "The factor for the query variable itself is missing from the product.", True)
NOT_SUMMED = Mistake("not-summed", "An unobserved variable may be true or false. Sum over both of its values.", True)
NO_COMPLEMENT = Mistake("no-complement", "The table gives P(true). For a variable that is false, use 1 minus it.", True)
JOINT = Mistake("joint-for-posterior", "That is the joint probability. Divide it by the probability of the evidence.")

MOST_TERMS_SHOWN, MOST_TERMS_IN_SYMBOLS, MOST_PATHS_SHOWN = 8, 4, 4
MOST_ARROWS_TRACED = 16  # a denser graph may have too many paths to search
# In each story, any event may make a later one more likely.
STORIES = (
    {"R": "it rains", "A": "there is an accident", "J": "there is a traffic jam", "B": "the bus is delayed"}
    | {"L": "the lecturer is late", "C": "the class overruns"},
    {"U": "the software is updated", "B": "there is a bug", "H": "the load is high", "S": "pages are slow"}
    | {"C": "customers complain", "E": "an engineer is called"},
    {"D": "there is a drought", "W": "the well is low", "C": "the crop fails", "S": "food is scarce"}
    | {"H": "prices are high", "M": "families move away"},
    {"N": "the street is noisy", "S": "sleep is poor", "L": "a lecture is missed", "H": "homework is late"}
    | {"Q": "a quiz is failed", "R": "the course is retaken"},
)
Parents = Mapping[str, Sequence[str]]
Values = Mapping[str, bool]


def _usable_name(name: str) -> str:
    if not all(letter.isalnum() or letter in " _-'" for letter in name):
        raise ValueError(f"students type a node's name inside P( ), so write {name!r} with letters and digits only")
    return name


Names = Annotated[list[Text], BeforeValidator(as_list)]


class Variable(Fields):
    name: Annotated[Text, AfterValidator(_usable_name)]
    parents: Names = Field([], max_length=6)
    p: Annotated[list[Exact], BeforeValidator(as_list)] | None = None
    meaning: Text | None = None  # what holds when it is true

    @model_validator(mode="after")
    def _a_probability_for_each_case(self) -> Self:
        check_distinct(f"in {self.name}, the parent", self.parents)
        if self.p is not None and len(self.p) != 2 ** len(self.parents):
            raise ValueError(
                f"p of {self.name} has {len(self.p)} entries but needs {2 ** len(self.parents)}: P(true) for each "
                "case of its parents, in the order TT, TF, FT, FF"
            )
        if outside := [each for each in self.p or () if not 0 <= each <= 1]:
            raise ValueError(f"p of {self.name} has {number_text(outside[0])}, but a probability is from 0 to 1")
        return self

    def chance(self, values: Values) -> Fraction:
        """The probability of its own value, given its parents' values."""
        assert self.p
        true = self.p[sum(2**place for place, parent in enumerate(reversed(self.parents)) if not values[parent])]
        return true if values[self.name] else 1 - true


class Independence(Fields):
    a: Names = Field(min_length=1)
    b: Names = Field(min_length=1)
    given: Names = Field([])


class Data(Fields):
    nodes: list[Variable] = Field(min_length=1, max_length=12)
    query: Text | None = None
    evidence: dict[Text, bool] = Field({})
    independent: list[Independence] = Field([], max_length=20)

    @property
    def parents(self) -> Parents:
        return {node.name: node.parents for node in self.nodes}

    @property
    def relevant(self) -> list[Variable]:
        """The query, the evidence and their ancestors. Any other variable sums out to 1."""
        needed = _with_ancestors(self.parents, [self.query, *self.evidence] if self.query else [])
        return [node for node in self.nodes if node.name in needed]

    @model_validator(mode="after")
    def _a_network_and_questions_about_it(self) -> Self:
        check_distinct("the node", (node.name for node in self.nodes))
        used = {f"the parents of {node.name}": node.parents for node in self.nodes}
        used |= {"query": [self.query] if self.query else [], "evidence": list(self.evidence)}
        for number, question in enumerate(self.independent, 1):
            used[f"independent {number}"] = names = [*question.a, *question.b, *question.given]
            check_distinct(f"in independent {number}, the node", names)
        for where, names in used.items():
            if unknown := [name for name in names if name not in self.parents]:
                raise ValueError(f"{where}: there is no node {unknown[0]!r}. They are {listing(list(self.parents))}")
        try:
            TopologicalSorter(self.parents).prepare()
        except CycleError as cycle:
            raise ValueError(f"the arrows make a cycle, {' -> '.join(cycle.args[1])}. Remove one") from None
        if self.query in self.evidence:
            raise ValueError(f"the query {self.query} is also in the evidence. Remove it from one")
        if self.evidence and not self.query:
            raise ValueError("there is evidence but no query. Name the node whose posterior is wanted")
        if missing := [node.name for node in self.relevant if node.p is None]:
            raise ValueError(
                f"the query needs the probabilities p of {listing(missing)}. Add them, or remove the query"
            )
        return self


def _with_ancestors(parents: Parents, names: Collection[str]) -> set[str]:
    found = set(names)
    while more := {parent for name in found for parent in parents[name]} - found:
        found |= more
    return found


def _children(parents: Parents, name: str) -> list[str]:
    return [child for child in parents if name in parents[child]]


def _co_parents(parents: Parents, name: str) -> set[str]:
    others = {each for child in _children(parents, name) for each in parents[child]}
    return others - {name, *parents[name], *_children(parents, name)}


def _blocks(parents: Parents, triple: Sequence[str], observed: Collection[str], slip: Mistake | None = None) -> bool:
    """Whether the middle of three nodes on a path blocks it."""
    before, middle, after = triple
    if slip == COLLIDER_AS_CHAIN or before not in parents[middle] or after not in parents[middle]:
        return middle in observed
    return middle not in (observed if slip == DESCENDANT else _with_ancestors(parents, observed))


def _paths(parents: Parents, question: Independence, *, only_open: bool) -> Iterator[list[str]]:
    """Yield the paths between the two sides, shortest first, whichever way their arrows point."""
    waiting = [[start] for start in question.a]
    while waiting:
        path = waiting.pop(0)
        if only_open and len(path) > 2 and _blocks(parents, path[-3:], question.given):
            continue
        if path[-1] in question.b:
            yield path
        else:
            neighbours = (*parents[path[-1]], *_children(parents, path[-1]))
            waiting += [[*path, each] for each in neighbours if each not in (*path, *question.a)]


def _is_separated(parents: Parents, question: Independence, slip: Mistake | None = None) -> bool:
    """Search over pairs of neighbours, since a dense graph has too many paths to list."""
    links = {name: [*parents[name], *_children(parents, name)] for name in parents}
    reached = {(start, each) for start in question.a for each in links[start]}
    while more := {
        (middle, after)
        for before, middle in reached
        for after in links[middle]
        if after != before and (middle, after) not in reached
        if not _blocks(parents, (before, middle, after), question.given, slip)
    }:
        reached |= more
    return not any(end in question.b for _, end in reached)


class Options(Lesson):
    nodes: int | None = Field(None, ge=4, le=6)
    probabilities: bool = True
    goal: Literal["explaining-away", "descendant"] | None = None


def _drawn_graph(dice: Dice, names: list[str]) -> Parents:
    """A connected graph with a collider, and at most one more arrow than it has nodes."""
    for _ in range(50):
        parents = {
            name: sorted(dice.sample(names[:place], dice.integer(1, 2)), key=names.index) if place > 1 else []
            for place, name in enumerate(names)
        }
        if not dice.integer(0, 2):
            parents |= {names[1]: [names[0]], names[2]: dice.choice([[], [names[0]]])}
        joined = {names[0]}
        for _ in names:
            joined |= {each for name in names if joined & {name, *parents[name]} for each in (name, *parents[name])}
        arrows = sum(map(len, parents.values()))
        if len(joined) == len(names) and arrows <= len(names) + 1 and any(_co_parents(parents, each) for each in names):
            return parents
    raise Redraw


def _drawn_questions(dice: Dice, parents: Parents, options: Options) -> list[Independence]:
    """Questions about different pairs. The first is a trap. Coins decide the answers, but three never agree."""
    pool = dice.shuffled(
        (a, b, observed)
        for a, b in combinations(parents, 2)
        if a not in parents[b]
        for size in range(3)
        for observed in combinations([name for name in parents if name not in (a, b)], size)
    )
    trap = DESCENDANT if options.goal == "descendant" else COLLIDER_AS_CHAIN
    questions: list[Independence] = []
    for number in range(2 if options.probabilities else 3):
        wanted = bool(dice.integer(0, 1)) and (number > 0 or trap != DESCENDANT)
        if number == 2 and len(answers := {_is_separated(parents, each) for each in questions}) == 1:
            wanted = not answers.pop()
        for a, b, observed in pool:
            question = Independence(a=[a], b=[b], given=list(observed))
            if any((each.a, each.b) == ([a], [b]) for each in questions) or _is_separated(parents, question) != wanted:
                continue
            if number or _is_separated(parents, question, trap) != wanted:
                questions.append(question)
                break
        else:
            raise Redraw
    return dice.shuffled(questions)


def _drawn_query(dice: Dice, parents: Parents, options: Options) -> tuple[str, Values]:
    """A query with an observed descendant, and one unobserved variable to sum over, or on a hard sheet two."""
    wanted = min(options.sized(1, 1, 2), len(parents) - 3)
    choices = [(name, pair) for name in parents for pair in combinations(parents, 2) if name not in pair]
    for query, observed in dice.shuffled(choices):
        hidden = _with_ancestors(parents, [query, *observed]) - {query, *observed}
        rivals = _co_parents(parents, query) & set(observed)
        explains = any({query, rival} <= set(parents[each]) for each in observed for rival in rivals)
        if len(hidden) != wanted or query not in _with_ancestors(parents, observed):
            continue
        questions = (Independence(a=[query], b=[one], given=[other]) for one, other in (observed, observed[::-1]))
        if any(_is_separated(parents, question) for question in questions):
            continue  # some of the evidence would tell nothing
        if options.goal != "explaining-away":
            return query, {name: bool(dice.integer(0, 2)) for name in observed}
        if explains:
            return query, dict.fromkeys(observed, True)
    raise Redraw


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    story = dice.choice(STORIES)
    count = options.nodes or (options.sized(4, 5, 6) if options.probabilities else options.sized(5, 6, 6))
    names = sorted(dice.sample(story, count), key=list(story).index)
    parents = _drawn_graph(dice, names)
    nodes: list[dict[str, Any]] = [{"name": name, "parents": parents[name], "meaning": story[name]} for name in names]
    table: dict[str, Any] = {"nodes": nodes}
    if options.probabilities:
        table["query"], table["evidence"] = _drawn_query(dice, parents, options)
        for node in nodes:
            choices = (1, 2, 3, 4, 6, 7, 8, 9) if node["parents"] else (2, 3, 4, 6, 7)
            tenths = sorted(dice.sample(choices, 2 ** len(node["parents"])), reverse=True)
            node["p"] = [Fraction(each, 10) for each in tenths]
    return Data.model_validate(table | {"independent": _drawn_questions(dice, parents, options)})


def fit(data: Data, options: Options, work: Work) -> None:
    if "posterior" in work.valid:
        work.prefer(0.05 < work.valid["posterior"][0] < 0.95, "a posterior that is not near 0 or 1")


def ask(data: Data, conventions: Fields) -> list[str]:
    parents = data.parents
    hardest = sorted(parents, key=lambda name: (not _co_parents(parents, name), not parents[name]))
    blankets = [f"blanket.{name}" for name in hardest[: 1 if data.query else 2]]
    if data.query:  # its table of probabilities spells out the factorisation, and has a row for each parameter
        return [*blankets, "independent.*", "joint.*", "posterior"]
    return ["factorisation", *blankets, "independent.*", "parameters"]


def solve(data: Data, conventions: Fields, work: Work) -> None:
    _introduce(data, work)
    _factorisation(data.parents, work)
    _parameters(data.parents, work)
    for name in data.parents:
        _blanket(data.parents, name, work)
    for number, question in enumerate(data.independent, 1):
        _independence(data.parents, number, question, work)
    if data.query:
        _posterior(data, data.query, work)


def _tex(name: str) -> str:
    return name if len(name) == 1 and name.isascii() and name.isupper() else tex.text(name)


def _listed(names: Collection[str]) -> str:
    return listing([f"${_tex(name)}$" for name in names])


def _event(values: Values) -> str:
    return ", ".join((r"\neg " if not value else "") + _tex(name) for name, value in values.items())


def _conditional(event: str, conditions: str) -> str:
    return rf"P({event} \mid {conditions})" if conditions else f"P({event})"


def _factorisation(parents: Parents, work: Work) -> None:
    def typed(conditions: Parents) -> str:
        return " ".join(f"P({name} | {', '.join(on)})" if on else f"P({name})" for name, on in conditions.items())

    joint = f"P({', '.join(map(_tex, parents))})"
    work.step(
        "factorisation",
        typed(parents),
        symbol=joint,
        prompt=f"Write ${joint}$ as a product of the network's conditional probabilities, one for each variable.",
        why="Each variable is conditioned on its parents, the variables whose arrows point into it.",
        mistakes={
            REVERSED: typed({name: _children(parents, name) for name in parents}),
            ANCESTORS: typed({name: sorted(_with_ancestors(parents, parents[name])) for name in parents}),
        },
        kind="factorisation",
        options=list(parents),
        tex=rf"\,{tex.BREAK}".join(_conditional(_tex(name), ", ".join(map(_tex, on))) for name, on in parents.items()),
        weight=3,
        hint="Write one factor for each variable. Look at the arrows that point into it.",
    )


def _parameters(parents: Parents, work: Work) -> None:
    count = total(worked(2 ** given(len(on))) for on in parents.values())
    work.step(
        "parameters",
        count,
        symbol=r"\text{parameters}",
        prompt="Find the number of free parameters in the network's conditional probability tables.",
        why="A variable with $k$ parents needs one probability for each of their $2^k$ combinations of values.",
        mistakes={BOTH_VALUES: 2 * count, FULL_JOINT: 2 ** len(parents) - 1},
        kind="count",
        hint="For each variable, count the combinations of its parents' values. How many numbers does each need?",
    )


def _blanket(parents: Parents, name: str, work: Work) -> None:
    neighbours, others = frozenset({*parents[name], *_children(parents, name)}), _co_parents(parents, name)
    groups = {"its parents": parents[name], "its children": _children(parents, name)}
    groups["any other parents of those children"] = sorted(others)
    found = [f"{words} ({_listed(names) or 'none'})" for words, names in groups.items()]
    if len(parents) > 1:
        work.step(
            f"blanket.{name}",
            neighbours | others,
            symbol=rf"\text{{blanket of }}{_tex(name)}",
            prompt=f"Find the Markov blanket of ${_tex(name)}$.",
            why=f"Take {listing(found)}.",
            mistakes={NO_CO_PARENTS: neighbours} if others else {},
            options=[each for each in parents if each != name],
            weight=2,
            hint="Find the fewest variables that, once they are observed, block every path from this one to the rest.",
        )


def _independence(parents: Parents, number: int, question: Independence, work: Work) -> None:
    holds = _is_separated(parents, question)
    slips = [slip for slip in (DESCENDANT, COLLIDER_AS_CHAIN) if _is_separated(parents, question, slip) != holds]
    condition = f", given {_listed(question.given)}" if question.given else ", when nothing is observed"
    subject = f"{_listed(question.a)} {'is' if len(question.a) == 1 else 'are'}"
    work.step(
        f"independent.{number}",
        "yes" if holds else "no",
        symbol=r"\text{independent}",
        prompt=f"Does the graph imply that {subject} independent of {_listed(question.b)}{condition}?",
        why=_why_blocked(parents, question) if holds else _why_open(parents, question),
        mistakes=dict.fromkeys(slips, "no" if holds else "yes"),
        options=["yes", "no"],
        hint="Check every path between them. An observed node blocks a chain or a fork. A collider blocks a path "
        "unless it, or one of its descendants, is observed.",
    )


def _path_tex(parents: Parents, path: Sequence[str]) -> str:
    steps = ((r" \to " if one in parents[other] else r" \leftarrow ") + _tex(other) for one, other in pairwise(path))
    return f"${_tex(path[0])}{''.join(steps)}$"


def _why_open(parents: Parents, question: Independence) -> str:
    path = next(_paths(parents, question, only_open=True))
    if len(path) == 2:
        return f"The arrow {_path_tex(parents, path)} joins them directly."
    reasons = []
    for before, middle, after in zip(path, path[1:], path[2:], strict=False):
        if before not in parents[middle] or after not in parents[middle]:
            reasons.append(f"${_tex(middle)}$ is not a collider and is not observed")
        else:
            seen = [each for each in question.given if middle in _with_ancestors(parents, [each])]
            how = "is observed" if middle in seen else f"has the observed descendant ${_tex(seen[0])}$"
            reasons.append(f"the collider ${_tex(middle)}$ {how}")
    return f"The path {_path_tex(parents, path)} is open: {'; '.join(reasons)}."


def _why_blocked(parents: Parents, question: Independence) -> str:
    if sum(map(len, parents.values())) > MOST_ARROWS_TRACED:
        return "Every path has an observed chain or fork, or a collider with nothing observed at or below it."
    sentences: list[str] = []
    for path in _paths(parents, question, only_open=False):
        if len(sentences) == MOST_PATHS_SHOWN:
            return " ".join([*sentences, "Every other path is blocked too."])
        triples = zip(path, path[1:], path[2:], strict=False)
        at = next(triple[1] for triple in triples if _blocks(parents, triple, question.given))
        reason = "which is observed" if at in question.given else "a collider with nothing observed at or below it"
        sentences.append(f"The path {_path_tex(parents, path)} is blocked at ${_tex(at)}$, {reason}.")
    return " ".join([*sentences, "There is no other path."]) if sentences else "No path joins them."


def _joint(data: Data, known: Values, slip: Mistake | None = None) -> Expr:
    """The probability of some values, as a sum over those of the other relevant variables."""
    relevant = data.relevant
    hidden = [node.name for node in relevant if node.name not in known]
    nodes = [node for node in relevant if slip != NO_PRIOR or node.name != data.query]
    terms = []
    for guess in product((True,) if slip == NOT_SUMMED else (True, False), repeat=len(hidden)):
        values = {**known, **dict(zip(hidden, guess, strict=True))}
        terms.append([node.chance(values | {node.name: True} if slip == NO_COMPLEMENT else values) for node in nodes])
    if len(terms) > MOST_TERMS_SHOWN:
        return given(sum(map(math.prod, terms), Fraction(0)))
    return total(worked(product_of(map(given, term))) for term in terms)


def _joint_tex(data: Data, known: Values, hidden: Sequence[str]) -> str:
    """The sum in symbols. A bare name means that the variable is true, so it cannot also be what a sum runs over."""

    def factors(events: Mapping[str, str]) -> str:
        return rf"\,{tex.BREAK}".join(
            _conditional(events[node.name], ", ".join(events[each] for each in node.parents)) for node in data.relevant
        )

    def events_of(values: Values) -> dict[str, str]:
        return {name: _event({name: value}) for name, value in values.items()}

    if 2 ** len(hidden) <= MOST_TERMS_IN_SYMBOLS:
        cases = (dict(zip(hidden, guess, strict=True)) for guess in product((True, False), repeat=len(hidden)))
        return f" + {tex.BREAK}".join(factors(events_of({**known, **case})) for case in cases)
    letters = {name: f"v_{{{number}}}" for number, name in enumerate(hidden, 1)}
    unknown = {name: f"{_tex(name)} = {letter}" for name, letter in letters.items()}
    return rf"\sum_{{{', '.join(letters.values())}}} {factors(events_of(known) | unknown)}"


def _posterior(data: Data, query: str, work: Work) -> None:
    hidden = [node.name for node in data.relevant if node.name not in (query, *data.evidence)]
    dropped = [node.name for node in data.nodes if node not in data.relevant]
    why = "Multiply the probability of each variable given its parents" + (
        f", and sum over the values of {_listed(hidden)}." if hidden else "."
    )
    if dropped:
        why += f" Leave out {_listed(dropped)}: with nothing observed at or below a variable, its factor sums to 1."
    joints = []
    for value in (True, False):
        known = {query: value, **data.evidence}
        slips = [NO_PRIOR, *[NOT_SUMMED] * bool(hidden), *[NO_COMPLEMENT] * (bool(hidden) or not all(known.values()))]
        joints.append(
            work.step(
                f"joint.{str(value).lower()}",
                named(_joint_tex(data, known, hidden), _joint(data, known)),
                symbol=f"P({_event(known)})",
                prompt=f"Compute $P({_event(known)})$.",
                why=why if value else f"Do the same with ${_tex(query)}$ false.",
                mistakes={slip: _joint(data, known, slip) for slip in slips},
                weight=2,
                hint="Put the known values into the factorisation, and sum over the variables that are not known.",
            )
        )
    if not work.value(total(joints)):
        raise AuthorError("data.evidence: the network gives this evidence probability 0. Change it, or the tables.")
    symbol = _conditional(_tex(query), _event(data.evidence))
    mistakes: dict[Mistake, Like] = {JOINT: joints[0]} if data.evidence else {}
    work.step(
        "posterior",
        joints[0] / total(joints),
        symbol=symbol,
        prompt=f"Compute ${symbol}$.",
        why="The two joint probabilities add up to the probability of the evidence, so divide by their sum.",
        mistakes=mistakes,
        hint=Hint(),
    )


def _diagram(parents: Parents) -> Diagram:
    """Columns from left to right, each ordered so that a node is level with its parents as far as it can be."""
    depth: dict[str, int] = {}
    for name in TopologicalSorter(parents).static_order():
        depth[name] = 1 + max((depth[each] for each in parents[name]), default=-1)
    for name in (name for name in parents if not parents[name]):  # a root waits until just before its first child
        depth[name] = min((depth[child] for child in _children(parents, name)), default=1) - 1
    height: dict[str, float] = {}

    def pull(name: str) -> float:
        return -sum(height[each] for each in parents[name]) / len(parents[name]) if parents[name] else math.inf

    for column in range(max(depth.values()) + 1):
        names = sorted((name for name in parents if depth[name] == column), key=pull)
        height |= {name: (len(names) - 1) / 2 - row for row, name in enumerate(names)}
    shape: Literal["circle", "box"] = "circle" if max(map(len, parents)) <= 3 else "box"
    vertices = tuple(Vertex(literal(name), (depth[name], height[name]), f"${_tex(name)}$", shape) for name in parents)
    edges = tuple(Edge(literal(parent), literal(name)) for name in parents for parent in parents[name])
    return Diagram(vertices, edges, unit=(56, 50))


def _probabilities(nodes: Sequence[Variable]) -> Table:
    rows = tuple(
        (f"${_conditional(_tex(node.name), _event(dict(zip(node.parents, case, strict=True))))}$", maths(chance))
        for node in nodes
        for case, chance in zip(product((True, False), repeat=len(node.parents)), node.p or (), strict=False)
    )
    return Table(("Probability", "Value"), rows, "lr")


def _introduce(data: Data, work: Work) -> None:
    work.say("Each variable in this Bayesian network is true or false.")
    if meanings := [f"${_tex(node.name)}$ ({literal(node.meaning)})" for node in data.nodes if node.meaning]:
        work.say(f"The events are {listing(meanings)}.")
    if data.query and any(map(work.asks, ("joint.true", "joint.false", "posterior"))):
        work.say(_probabilities(data.nodes))
        # "*" asks for every part whatever it costs, as when an author checks a network's keys.
        if (told := list(filter(work.asks, ("factorisation", "parameters")))) and "*" not in work.ask:
            work.caution(
                f"The table of probabilities gives away {listing(told)}. "
                "Ask about the graph in a problem of its own, such as bayes-net-structure."
            )
        first = _tex(data.query)
        work.state(rf"$P({first})$ is the probability that ${first}$ is true, and $P(\neg {first})$ that it is false.")
    work.say(Figure((_diagram(data.parents),), "A Bayesian network, with these arrows."))


TOPIC = Topic(
    "Graphical models",
    "Bayesian networks",
    "Factorise a joint distribution, test independences by d-separation, and find a posterior.",
    order=1110,
)
FAMILY = Family("A Bayesian network", Data, Fields, Options, draw, solve, ask, fit, TOPIC)
