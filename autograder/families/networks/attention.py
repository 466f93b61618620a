"""Work one head of self-attention by hand: queries, keys and values, then scores, weights and outputs."""

from fractions import Fraction
from typing import Literal, NamedTuple, Self

from pydantic import Field, model_validator

from autograder.authoring import Diagram, Dice, Edge, Expr, Family, Fields, Figure, Hint, Lesson, Like, Mistake, Redraw
from autograder.authoring import Rows, Text, Topic, Vertex, Work, dot, exp, given, item, linalg, listing, literal, maths
from autograder.authoring import named, result_of, softmax, sqrt, tex, total, vector, worked

UNSCALED = Mistake("unscaled", "The dot products still have to be divided by the square root of the key dimension.")
SCALED = Mistake("scaled", "This layer does not scale its scores. Use the dot products as they are.")
NO_ROOT = Mistake("no-root", "Divide by the square root of the key dimension, not by the dimension itself.")
SWAPPED = Mistake("swapped", "Queries and keys changed places. Pair this token's query with the key of every token.")
WRONG_AXIS = Mistake(
    "wrong-axis", "The softmax was taken down the columns. Take it over this token's own scores, so that they sum to 1."
)
NO_EXP = Mistake("no-exp", "The scores were divided by their sum. Softmax exponentiates them first.", occasional=True)
NO_MASK = Mistake("no-mask", "The causal mask is missing. A token may not attend to the tokens after it.")
ZERO_MASK = Mistake(
    "zero-mask", "A masked score becomes minus infinity, not zero. A score of zero still gets some weight."
)
LATE_MASK = Mistake("late-mask", "Mask the scores before the softmax, so that the remaining weights sum to 1.")
KEYS_FOR_VALUES = Mistake("keys-for-values", "The keys only decide the weights. The output is a mixture of the values.")
SCORES_FOR_WEIGHTS = Mistake("scores-for-weights", "Weight the values by the softmax of the scores, not by the scores.")

MOST_TOKENS = LONGEST_VECTOR = 8
LARGEST_EXPONENT = 200  # that a calculator can raise e to
SMALLEST_WEIGHT = 0.04  # in a drawn problem
BY_TOKEN = "one for each token"
PHRASES = (
    ("dogs", "chase", "cars", "daily"),
    ("owls", "hunt", "mice", "silently"),
    ("she", "reads", "maps", "well"),
    ("rivers", "carve", "valleys", "slowly"),
    ("bees", "visit", "flowers", "often"),
    ("we", "bake", "bread", "together"),
)


class Data(Fields):
    x: Rows
    Wq: Rows | None = None
    Wk: Rows | None = None
    Wv: Rows | None = None
    tokens: list[Text] | None = None

    @model_validator(mode="after")
    def _the_sizes_fit(self) -> Self:
        if len(self.x) > MOST_TOKENS:
            raise ValueError(f"x has {len(self.x)} rows, but there may be at most {MOST_TOKENS} tokens")
        if self.tokens is not None and len(self.tokens) != len(self.x):
            raise ValueError(f"tokens has {len(self.tokens)} entries but needs {len(self.x)}: one for each row of x")
        for name in ("x", "Wq", "Wk", "Wv"):
            rows = getattr(self, name)
            if rows and len(rows[0]) > LONGEST_VECTOR:
                raise ValueError(f"{name} has {len(rows[0])} columns, but may have at most {LONGEST_VECTOR}")
            if rows and name != "x" and len(rows) != len(self.x[0]):
                raise ValueError(f"{name} has {len(rows)} rows but needs {len(self.x[0])}: one for each column of x")
        if (queries := len((self.Wq or self.x)[0])) != self.key_dimension:
            raise ValueError(
                f"Wq gives queries {queries} entries, but Wk gives keys {self.key_dimension}. They must agree"
            )
        return self

    @property
    def key_dimension(self) -> int:
        return len((self.Wk or self.x)[0])


class Conventions(Fields):
    scaled: bool = True
    causal: bool = False


class Options(Lesson):
    tokens: int | None = Field(None, ge=2, le=4)
    goal: Literal["looks-elsewhere"] | None = None


def _worked_tokens(count: int, conventions: Conventions) -> range:
    """The tokens that are asked by default, from 1. Under a mask the first has nothing to choose from."""
    return range(1 + (conventions.causal and count > 1), count + 1)[:2]


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    count, width = options.tokens or options.sized(2 + conventions.causal, 3, 4), options.sized(2, 3, 3)

    def matrix(rows: int, columns: int, entries: tuple[int, ...]) -> list[list[Fraction]]:
        while True:
            found = [[Fraction(dice.choice(entries)) for _ in range(columns)] for _ in range(rows)]
            if all(map(any, found)) and len(set(map(tuple, found))) == rows:
                return found

    x = matrix(count, width, (0, 0, 1, 1, 2, -1))
    to_query, to_key = (matrix(width, 2, (0, 0, 1, 1, -1)) for _ in range(2))
    keys = [linalg.combination(row, to_key) for row in x]
    for token in _worked_tokens(count, conventions):
        query = linalg.combination(x[token - 1], to_query)
        scores = [linalg.inner(query, key) for key in keys[: token if conventions.causal else count]]
        if len(set(scores)) < min(3, len(scores)) or max(scores) - min(scores) > (4 if conventions.scaled else 3):
            raise Redraw
        if not sum(scores) or (options.goal and scores[token - 1] == max(scores)):
            raise Redraw
    values = matrix(width, 2, (0, 1, 2, 3, -1, -2))
    return Data(x=x, Wq=to_query, Wk=to_key, Wv=values, tokens=list(dice.choice(PHRASES)[:count]))


def ask(data: Data, conventions: Conventions) -> list[str]:
    projected = [name for name, matrix in (("queries", data.Wq), ("keys", data.Wk), ("values", data.Wv)) if matrix]
    tokens = _worked_tokens(len(data.x), conventions)
    return projected + [f"{name}.{token}" for token in tokens for name in ("scores", "weights", "output")]


class Head(NamedTuple):
    """A formula for each token's query, key and value."""

    queries: list[Expr]
    keys: list[Expr]
    values: list[Expr]
    key_dimension: int


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    head = Head(
        _projected("queries", "Q", data.Wq, data, work),
        _projected("keys", "K", data.Wk, data, work),
        _projected("values", "V", data.Wv, data, work),
        data.key_dimension,
    )
    for row in range(len(data.x)):
        scores = _scores(row, head, data, conventions, work)
        weights = _weights(row, scores, head, data, conventions, work)
        _output(row, scores, weights, head, data, work)
    _introduce(data, conventions, work)


def _projected(name: str, letter: str, matrix: list[list[Fraction]] | None, data: Data, work: Work) -> list[Expr]:
    if matrix:
        projection = work.step(
            name,
            given(data.x, "X") @ given(matrix, f"W_{letter}"),
            symbol=letter,
            prompt=f"Compute the matrix of {name} ${letter}$, with a row for each token.",
            why=f"Multiply each token's row of $X$ by each column of $W_{letter}$.",
            hint=Hint(),
        )
    rows = (item(projection, row) if matrix else given(data.x[row]) for row in range(len(data.x)))
    return [named(rf"\mathbf{{{letter.lower()}}}_{{{number}}}", result_of(row)) for number, row in enumerate(rows, 1)]


def _token(data: Data, row: int) -> str:
    return f"token {row + 1}" + (f" (“{literal(data.tokens[row])}”)" if data.tokens else "")


def _scaled(products: Expr, head: Head, scaled: bool) -> Expr:
    return products / sqrt(named("d_k", head.key_dimension)) if scaled else products


def _scores(row: int, head: Head, data: Data, conventions: Conventions, work: Work) -> Expr:
    products = vector(worked(dot(head.queries[row], key)) for key in head.keys)
    mistakes: dict[Mistake, Like] = {}
    if head.key_dimension > 1:
        mistakes[UNSCALED if conventions.scaled else SCALED] = _scaled(products, head, not conventions.scaled)
        mistakes |= {NO_ROOT: products / head.key_dimension} if conventions.scaled else {}
    if data.Wq != data.Wk:
        mistakes[SWAPPED] = _scaled(
            vector(dot(each, head.keys[row]) for each in head.queries), head, conventions.scaled
        )
    return work.step(
        f"scores.{row + 1}",
        _scaled(products, head, conventions.scaled),
        symbol=rf"\mathbf{{s}}_{{{row + 1}}}",
        prompt=rf"Compute the {'scaled ' * conventions.scaled}scores $\mathbf{{s}}_{{{row + 1}}}$ of "
        f"{_token(data, row)}{' before masking' * conventions.causal}, {BY_TOKEN}.",
        why="Take the dot product of this token's query with every key"
        + (r", and divide by $\sqrt{d_k}$." if conventions.scaled else "."),
        mistakes=mistakes,
        weight=2,
        hint=Hint(),
    )


def _weights(row: int, scores: Expr, head: Head, data: Data, conventions: Conventions, work: Work) -> Expr:
    count, symbol = len(data.x), rf"\mathbf{{a}}_{{{row + 1}}}"
    seen = row + 1 if conventions.causal else count
    if is_large := abs(top := max(work.value(scores)[:seen])) > LARGEST_EXPONENT:
        scores = scores - round(top)
    visible, masked = [item(scores, at) for at in range(seen)], [0] * (count - seen)
    powers = list(map(exp, visible))
    mistakes: dict[Mistake, Like] = {}
    if not is_large and abs(work.value(total(visible))) > 1e-9:
        mistakes[NO_EXP] = [*(each / total(visible) for each in visible), *masked]
    if masked:
        formula = vector([*(each / total(powers) for each in powers), *masked])
        why = r"The scores of later tokens become $-\infty$, so their weights are 0. Take the softmax of the rest."
        mistakes[NO_MASK] = softmax(scores)
        mistakes[ZERO_MASK] = softmax([*visible, *masked])
        mistakes[LATE_MASK] = [*(item(softmax(scores), at) for at in range(seen)), *masked]
    else:
        formula, why = softmax(scores), "Exponentiate each score, and divide by the sum, so that the weights sum to 1."
    if not conventions.causal and count > 1 and not is_large:
        others = [
            exp(_scaled(vector(dot(query, key) for key in head.keys), head, conventions.scaled))
            for at, query in enumerate(head.queries)
            if at != row
        ]
        mistakes[WRONG_AXIS] = exp(scores) / total([exp(scores), *others])
    weights = work.step(
        f"weights.{row + 1}",
        formula,
        symbol=symbol,
        prompt=f"Compute the attention weights ${symbol}$ of {_token(data, row)}, {BY_TOKEN}.",
        why="Shift all the scores to near 0, which changes no weight. " * is_large + why,
        mistakes=mistakes,
        weight=2,
        hint="Which tokens may this one attend to? Take the softmax of their scores." if conventions.causal else Hint(),
    )
    if work.asks(f"weights.{row + 1}"):
        work.prefer(min(work.value(weights)[:seen]) >= SMALLEST_WEIGHT, "no tiny weight")
    return weights


def _output(row: int, scores: Expr, weights: Expr, head: Head, data: Data, work: Work) -> None:
    def mixture(shares: Expr, vectors: list[Expr]) -> Expr:
        return total(item(shares, at) * each for at, each in enumerate(vectors))

    name, symbol = f"output.{row + 1}", rf"\mathbf{{z}}_{{{row + 1}}}"
    mistakes: dict[Mistake, Like] = {SCORES_FOR_WEIGHTS: mixture(scores, head.values)}
    if data.Wk != data.Wv and len((data.Wv or data.x)[0]) == head.key_dimension:
        mistakes[KEYS_FOR_VALUES] = mixture(weights, head.keys)
    work.step(
        name,
        named(rf"\sum_j a_{{{row + 1},j}}\,\mathbf{{v}}_j", mixture(weights, head.values)),
        symbol=symbol,
        prompt=f"Compute the output vector ${symbol}$ of {_token(data, row)}.",
        why="The output is the average of the values, weighted by the attention that this token pays to each.",
        mistakes=mistakes,
        weight=2,
        hint=Hint(),
    )
    if work.asks(name) and 1 < len(data.x) <= 5:
        work.explain(_mixture_figure(row, work.value(weights), [work.value(each) for each in head.values]), under=name)


def _label(weight: float) -> str:
    return maths(float(weight)) if weight >= 0.001 else r"$\approx 0$"  # an arrow has no room for a row of zeros


def _mixture_figure(row: int, weights: tuple[float, ...], values: list[tuple[Fraction, ...]]) -> Figure:
    sources = [Vertex(f"value {at}", (at, 1), rf"$\mathbf{{v}}_{{{at}}}$", "box") for at in range(1, len(values) + 1)]
    output = Vertex("output", ((len(values) + 1) / 2, 0), rf"$\mathbf{{z}}_{{{row + 1}}}$", "box", shaded=True)
    edges = (
        Edge(source.name, "output", _label(weight), bold=weight == max(weights))
        for source, weight in zip(sources, weights, strict=True)
        if weight
    )
    diagram = Diagram((*sources, output), tuple(edges), unit=(90, 55))
    return Figure((diagram,), f"The weight that token {row + 1} gives to each value.")


def _introduce(data: Data, conventions: Conventions, work: Work) -> None:
    projections = {"Q": data.Wq, "K": data.Wk, "V": data.Wv}
    matrices = {"X": data.x} | {f"W_{letter}": each for letter, each in projections.items() if each}
    shown = [f"{name} = {tex.value(tuple(map(tuple, each)))}" for name, each in matrices.items()]
    words = listing([f"“{literal(token)}”" for token in data.tokens or ()])
    products = listing([f"${letter} = X{f'W_{letter}' * bool(each)}$" for letter, each in projections.items()])
    work.say(
        "One head of a transformer's self-attention layer reads a short sequence of tokens.",
        f"The rows of $X$ are the embeddings of the tokens{f' {words}' * bool(words)}, in order. "
        rf"The queries $\mathbf{{q}}_i$, keys $\mathbf{{k}}_i$ and values $\mathbf{{v}}_i$ are the rows of {products}.",
        *("$$" + r", \quad ".join(line) + "$$" for line in (shown[:2], shown[2:]) if line),
    )
    work.state(
        r"Use scaled dot-product attention: scores are divided by $\sqrt{d_k}$, where $d_k$ is the dimension of a key."
        if conventions.scaled
        else "Use dot-product attention, with no scaling.",
        "A causal mask lets each token attend only to itself and to earlier tokens."
        if conventions.causal
        else "Each token attends to every token, including itself.",
    )


TOPIC = Topic(
    "Neural networks", "Self-attention", "Turn queries, keys and values into attention weights and outputs.", order=1250
)
FAMILY = Family(
    "Self-attention", Data, Conventions, Options, draw, solve, ask, topic=TOPIC, symbols={"design_matrix": "X"}
)
