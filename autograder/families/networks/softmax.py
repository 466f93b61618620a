"""Turn a classifier's scores into probabilities, and find the cross-entropy loss and its gradient."""

from fractions import Fraction
from typing import Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Dice, E, Expr, Family, Fields, Hint, Lesson, Like, Mistake, Redraw, Roles
from autograder.authoring import Rows, Table, Topic, Vector, Work, dot, exp, given, item, largest, linalg, listing, log
from autograder.authoring import maths, named, outer, result_of, softmax, tex, total, transpose, variable, vector
from autograder.authoring import worked

NO_BIAS = Mistake("no-bias", "You left out the biases. Add each class's bias to its weighted sum.")
TRANSPOSED = Mistake("transposed", "You used the columns of the weight matrix. Each class has a row of it.")
NO_EXPONENTIAL = Mistake(
    "no-exponential", "You divided the scores by their sum. Softmax takes the exponential of each score first.", True
)
NOT_NORMALISED = Mistake("not-normalised", "Probabilities sum to 1. Divide each exponential by the sum of them all.")
SIGMOIDS = Mistake("sigmoids", "You applied a sigmoid to each score alone. In softmax, the classes share one total.")
LOG_SIGN = Mistake("log-sign", "The loss is minus the logarithm, so that it is never negative.")
BASE_TWO = Mistake("base-two", "You took the logarithm to base 2. This loss uses the natural logarithm.")
BASE_TEN = Mistake("base-ten", "You took the logarithm to base 10. On a calculator, the natural logarithm is ln.")
PREDICTED = Mistake("predicted-class", "You used the most probable class. The loss depends on the true class.", True)
FLIPPED = Mistake("flipped", "The signs are reversed. Raising the true class's score lowers the loss.")
TARGET_ONLY = Mistake("target-only", "Every score is in the denominator of softmax, so every score affects the loss.")
NO_TARGET = Mistake(
    "no-target", "The true class's score is also in the numerator, which adds a term to its derivative."
)

Z, P, GRADIENT = r"\mathbf{z}", r"\mathbf{p}", r"\partial L / \partial \mathbf{z}"
LARGE_SCORE = 20  # past this, the largest score is subtracted first
WIDEST_SPREAD = 500  # floats cannot hold the ratio of two exponentials that are much further apart
MOST_CLASSES_IN_A_FORMULA = 6
STORIES = {
    "photos": ("A classifier labels photos of animals.", ("cat", "dog", "horse", "sheep", "bird", "frog")),
    "news": ("A classifier sorts news articles by topic.", ("sport", "politics", "science", "arts", "travel", "food")),
    "languages": (
        "A classifier detects the language of a message.",
        ("Dutch", "French", "German", "Italian", "Polish", "Spanish"),
    ),
    "music": ("A classifier sorts songs by genre.", ("jazz", "rock", "folk", "soul", "opera", "blues")),
}


class Data(Fields):
    scores: Vector | None = None
    W: Rows | None = None
    x: Vector | None = None
    b: Vector | None = None
    target: int | None = Field(None, ge=1)
    story: Literal["photos", "news", "languages", "music"] | None = None

    @property
    def classes(self) -> int:
        return len(self.scores or self.W or ())

    @model_validator(mode="after")
    def _one_classifier(self) -> Self:
        if (self.W or self.x or self.b) if self.scores else not (self.W and self.x):
            raise ValueError("give either scores, or W and x with an optional b")
        if self.classes < 2:
            raise ValueError("softmax needs at least two classes: give a score, or a row of W, for each")
        if self.W and self.x and len(self.W[0]) != len(self.x):
            raise ValueError(f"each row of W has {len(self.W[0])} entries but x has {len(self.x)}. W has a row a class")
        if self.b and len(self.b) != self.classes:
            raise ValueError(f"b has {len(self.b)} entries but needs {self.classes}: one for each row of W")
        if self.target and self.target > self.classes:
            raise ValueError(f"target is {self.target}, but the classes run from 1 to {self.classes}")
        if self.story and self.classes > len(STORIES[self.story][1]):
            raise ValueError(f"a story has at most {len(STORIES[self.story][1])} classes. Remove it")
        return self


class Options(Lesson):
    classes: int | None = Field(None, ge=2, le=6)
    features: int | None = Field(None, ge=1, le=4)
    goal: Literal["misclassified", "large-scores"] | None = None


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    """Draw scores close enough that no class is negligible, and then the biases that give them."""
    classes, parts = options.classes or options.sized(3, 4, 4), options.sized(2, 2, 10)
    lowest = Fraction(dice.integer(-2 * parts, parts), parts)
    scores = [lowest + Fraction(step, parts) for step in dice.sample(range(3 * parts + 1), classes)]
    rivals = [
        number for number, score in enumerate(scores, 1) if options.goal != "misclassified" or score < max(scores)
    ]
    table = {"target": dice.choice(rivals), "story": dice.choice(list(STORIES))}
    if options.goal == "large-scores":
        offset = 100 * dice.integer(3, 6)
        return Data.model_validate({"scores": [score + offset for score in scores], **table})
    if options.difficulty == "easy" and not options.features:
        return Data.model_validate({"scores": scores, **table})
    x = dice.sample([-2, -1, 1, 2, 3], options.features or options.sized(2, 2, 3))
    rows = []
    for score in scores:
        row = [Fraction(dice.integer(-3, 4), 2) for _ in x]
        while abs(score - linalg.inner(row, x)) > 2:
            row = [Fraction(dice.integer(-4, 4), 2) for _ in x]
        rows.append(row)
    biases = [score - linalg.inner(row, x) for score, row in zip(scores, rows, strict=True)]
    if biases.count(Fraction(0)) > 1 or not all(map(any, rows)):
        raise Redraw
    return Data.model_validate({"W": rows, "x": x, "b": biases, **table})


def ask(data: Data, conventions: Fields) -> list[str]:
    return ["scores", "probabilities", "loss", "formula", "gradient"]


def solve(data: Data, conventions: Fields, work: Work) -> None:
    _introduce(data, work)
    scores = given(data.scores, Z) if data.scores else _scores(data, work)
    probabilities = _probabilities(scores, work)
    if data.target:
        _loss(probabilities, data.target, work)
        if data.classes <= MOST_CLASSES_IN_A_FORMULA:
            _formula(data.classes, data.target, work)
        _gradients(probabilities, data.target, data, work)


def _scores(data: Data, work: Work) -> Expr:
    assert data.W and data.x
    weights, x = given(data.W, "W"), given(data.x, r"\mathbf{x}")
    bias = given(data.b, r"\mathbf{b}") if data.b else None
    mistakes: dict[Mistake, Like] = {NO_BIAS: dot(weights, x)} if any(data.b or ()) else {}
    if len(data.x) == data.classes:
        mistakes[TRANSPOSED] = dot(transpose(weights), x) + (0 if bias is None else bias)
    return work.step(
        "scores",
        dot(weights, x) if bias is None else worked(dot(weights, x)) + bias,
        symbol=Z,
        prompt=f"Compute the vector of scores ${Z}$.",
        why=r"Each class's score is the dot product of its row of $W$ with $\mathbf{x}$"
        + ("." if bias is None else ", plus its bias."),
        mistakes=mistakes,
        weight=2,
        hint=Hint(),
    )


def _probabilities(scores: Expr, work: Work) -> Expr:
    values = work.value(scores)
    if max(values) - min(values) > WIDEST_SPREAD:
        raise AuthorError(
            f"data: the scores are more than {WIDEST_SPREAD} apart, so a probability is too small to work with. "
            "Scale the scores or the weights down."
        )
    mistakes: dict[Mistake, Like] = {NO_EXPONENTIAL: scores / total(scores)} if min(values) > 0 else {}
    why = "Take the exponential of each score, and divide by the sum of the exponentials."
    if max(map(abs, values)) > LARGE_SCORE:
        scores = work.aside(
            "shifted",
            scores - named(r"\max_k z_k", result_of(largest(scores))),
            symbol=Z + "'",
            why="These scores are too far from 0 for their exponentials to be convenient. Subtracting one number "
            "from every score leaves softmax unchanged, since its exponential cancels. So subtract the largest.",
        )
    else:
        mistakes |= {NOT_NORMALISED: exp(scores), SIGMOIDS: 1 / (1 + exp(-scores))}
    powers = [work.value(exp(item(scores, index))) for index in range(len(values))]
    return work.step(
        "probabilities",
        softmax(scores),
        symbol=P,
        prompt=f"Compute the vector of class probabilities ${P}$.",
        why=f"{why} The exponentials are {listing(list(map(maths, powers)))}, and their sum is {maths(sum(powers))}.",
        mistakes=mistakes,
        weight=2,
        hint=f"{why} Subtracting the same number from every score changes nothing, and can make them easier to use.",
    )


def _loss(probabilities: Expr, target: int, work: Work) -> None:
    values = work.value(probabilities)
    true, best = item(probabilities, target - 1), values.index(max(values)) + 1
    mistakes: dict[Mistake, Like] = {LOG_SIGN: log(true, E), BASE_TWO: -log(true, 2), BASE_TEN: -log(true, 10)}
    why = "The loss uses only the probability of the true class."
    if values[target - 1] < max(values):
        mistakes[PREDICTED] = -log(largest(probabilities), E)
        why += f" The classifier prefers class {best}, so it gets this example wrong."
    work.step(
        "loss",
        -log(true, E),
        symbol="L",
        prompt="Compute the loss $L$.",
        why=why,
        mistakes=mistakes,
        log_base="e",
        hint=Hint("The loss uses only the probability of the true class."),
    )


def _formula(classes: int, target: int, work: Work) -> None:
    names = [f"z{number}" for number in range(1, classes + 1)]
    powers = [exp(variable(name)) for name in names]
    share = powers[target - 1] / total(powers)
    derivative, summed = rf"\partial L / \partial z_{target}", " + ".join(f"e^{{z_{name[1:]}}}" for name in names)
    denominator = " + ".join(f"exp( {name} )" for name in names)
    work.step(
        "formula",
        share - 1,
        symbol=derivative,
        prompt=f"Derive ${derivative}$ as a function of the scores {listing([f'$z_{name[1:]}$' for name in names])}.",
        why=f"Write the loss in terms of the scores: $L = -z_{target} + \\ln({summed})$. The first term has "
        f"derivative $-1$, and by the chain rule the second has derivative $p_{target}$.",
        mistakes={FLIPPED: 1 - share, NO_TARGET: share},
        kind="expression",
        variables=names,
        domain=[[-2, 2]] * classes,
        shorthands=[
            [f"p{under}{name[1:]}", f"exp( {name} ) / ({denominator})"] for name in names for under in ("", "_")
        ],
        tex=rf"\frac{{e^{{z_{target}}}}}{{{summed}}} - 1",
        hint="Substitute the definition of softmax into the loss, and split the logarithm of the quotient first.",
    )


def _gradients(probabilities: Expr, target: int, data: Data, work: Work) -> None:
    one_hot = [int(number == target) for number in range(1, data.classes + 1)]
    label = given(one_hot, r"\mathbf{y}")
    gradient = work.step(
        "gradient",
        probabilities - label,
        symbol=GRADIENT,
        prompt=f"Compute the gradient ${GRADIENT}$ of the loss with respect to the scores.",
        why=rf"Since $L = -z_{{{target}}} + \ln \sum_k e^{{z_k}}$, the derivative with respect to each score is that "
        r"class's probability, minus 1 for the true class. Write the true class as a one-hot vector $\mathbf{y}$. "
        "As a check, the entries should sum to 0.",
        mistakes={
            FLIPPED: label - probabilities,
            TARGET_ONLY: vector(item(probabilities, index) - 1 if hot else 0 for index, hot in enumerate(one_hot)),
            NO_TARGET: probabilities,
        },
        weight=2,
        hint="Write the loss in terms of the scores, and differentiate it with respect to each. The true class's "
        "score appears twice, and the others once.",
    )
    if data.x:
        work.step(
            "weight_gradient",
            outer(gradient, given(data.x, r"\mathbf{x}")),
            symbol=r"\partial L / \partial W",
            prompt=r"Compute the matrix $\partial L / \partial W$, with a row for each class.",
            why="The weight $W_{kj}$ affects only the score $z_k$, at the rate $x_j$. Apply the chain rule.",
            hint=Hint(),
        )


def _introduce(data: Data, work: Work) -> None:
    opening, names = STORIES[data.story] if data.story else ("A classifier ends in a softmax layer.", ())
    listed = listing([f"{number} ({name})" for number, name in enumerate(names[: data.classes], 1)])
    work.say(opening)
    classes = f"The classes are {listed}." if names else f"There are {data.classes} classes, numbered from 1."
    if data.scores:
        work.say(f"{classes} For one example, the scores (logits) are ${Z} = {tex.value(data.scores)}$.")
    else:
        assert data.W and data.x
        header = ("Class $k$", *(f"$W_{{k,{j}}}$" for j in range(1, len(data.x) + 1)), *["$b_k$"] * bool(data.b))
        rows = tuple((str(k + 1), *map(maths, [*row, *(data.b or [])[k : k + 1]])) for k, row in enumerate(data.W))
        model = r"W\mathbf{x}" + r" + \mathbf{b}" * bool(data.b)
        work.say(
            f"{classes} The scores (logits) are ${Z} = {model}$, with the parameters below.",
            Table(header, rows, "c" + "r" * (len(header) - 1)),
        )
    facts = [rf"has features $\mathbf{{x}} = {tex.value(data.x)}$"] if data.x else []
    if data.target:
        facts.append(f"belongs to class {data.target}" + (f" ({names[data.target - 1]})" if names else ""))
    if facts:
        work.say(f"{'An' if data.x else 'This'} example {listing(facts)}.")
    work.state(r"The class probabilities are the softmax of the scores: $p_k = e^{z_k} / \sum_j e^{z_j}$.")
    if data.target and any(map(work.asks, ("loss", "formula", "gradient", "weight_gradient"))):
        work.state(r"The loss is the cross-entropy $L = -\ln p_c$, where $c$ is the true class.")


TOPIC = Topic(
    "Neural networks", "Softmax and cross-entropy", "Turn scores into probabilities, a loss and a gradient.", order=1210
)
SYMBOLS = {"weights": "W", "bias": "b", "features": "x", "label": "y", "loss": "L"}
FAMILY = Family(
    "Softmax and cross-entropy",
    Data,
    Fields,
    Options,
    draw,
    solve,
    ask,
    topic=TOPIC,
    roles=Roles(features="", labels="", query=("target",)),
    symbols=SYMBOLS,
)
