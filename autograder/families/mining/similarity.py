"""Compare two vectors by the usual distances and similarities, and see where those disagree."""

from fractions import Fraction
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from autograder.authoring import AuthorError, Dice, Exact, Expr, Family, Fields, Hint, Lesson, Mistake, Redraw, Table
from autograder.authoring import Text, Topic, Work, any_of, as_list, given, item, largest, literal, maths, named, ratio
from autograder.authoring import result_of, sqrt, total, vector, worked

SIGNED = Mistake("signed", "You kept the signs of the differences. A distance uses their absolute values.", True)
NO_ROOT = Mistake("no-root", "A square root is missing. A length is the root of a sum of squares.", True)
AS_DISTANCE = Mistake("as-distance", "That is 1 minus the similarity, which is a distance. Give the similarity.", True)
NOT_CENTRED = Mistake("not-centred", "Subtract each vector's own mean from its entries first.", True)
ZEROS_MATCH = Mistake("zeros-match", "The Jaccard coefficient ignores the positions where both vectors have 0.", True)
ONES_ONLY = Mistake("ones-only", "Simple matching counts every agreement, including where both vectors have 0.", True)
COUNTED_TWICE = Mistake(
    "counted-twice", "You divided by all the ones in both vectors, which counts each shared position twice.", True
)

WIDEST_TABLE = 12


class Story(NamedTuple):
    text: str
    features: tuple[str, ...]


COUNT_STORIES = (
    Story(
        "A search engine describes two articles by how often each uses some words.",
        ("team", "goal", "coach", "score", "match", "league"),
    ),
    Story(
        "Two viewers have each given a mark to the same kinds of film.",
        ("action", "comedy", "drama", "horror", "musical", "western"),
    ),
    Story(
        "An ecologist has counted the birds of each species in two woods.",
        ("wren", "robin", "finch", "thrush", "crow", "owl"),
    ),
)
BIT_STORIES = (
    Story(
        "A shop records which items two customers bought (1) and did not buy (0).",
        ("tea", "jam", "rice", "milk", "eggs", "ham", "oil", "figs", "salt", "nuts", "soap", "peas"),
    ),
    Story(
        "A filter records which words two messages contain (1) and do not contain (0).",
        ("win", "free", "cash", "now", "meet", "call", "gift", "bank", "late", "note", "sale", "link"),
    ),
    Story(
        "A survey records which trees grow (1) and do not grow (0) in two parks.",
        ("oak", "ash", "elm", "fir", "yew", "lime", "pine", "plum", "pear", "box", "fig", "bay"),
    ),
)
Entries = Annotated[
    list[Exact],
    BeforeValidator(as_list),
    Field(min_length=1, max_length=100),
]


class Data(Fields):
    a: Entries
    b: Entries
    headings: list[Text] | None = None

    @model_validator(mode="after")
    def _same_length(self) -> Self:
        for name, entries in (("b", self.b), ("headings", self.headings)):
            if entries is not None and len(entries) != len(self.a):
                raise ValueError(f"{name} has {len(entries)} entries but a has {len(self.a)}")
        return self

    @property
    def is_binary(self) -> bool:
        return {*self.a, *self.b} <= {0, 1}

    def undefined(self) -> dict[str, str]:
        """The measures that these vectors do not have, each with the reason."""
        reasons = {}
        if not (any(self.a) and any(self.b)):
            reasons["cosine"] = "a vector of zeros has no direction"
        if 1 in (len({*self.a}), len({*self.b})):
            reasons["correlation"] = "a vector whose entries are all equal has no variance"
        if not self.is_binary:
            reasons |= dict.fromkeys(("jaccard", "matching"), "the vectors have entries other than 0 and 1")
        elif not any(self.a + self.b):
            reasons["jaccard"] = "neither vector has a 1"
        return reasons


class Conventions(Fields):
    pass


class Options(Lesson):
    entries: Literal["counts", "bits"] = "counts"
    goal: Literal["disagree"] | None = None


def _draw_bits(dice: Dice, options: Options) -> Data:
    length = options.sized(8, dice.integer(10, 12), 12)
    both, first, second = dice.integer(1, 4), dice.integer(1, 4), dice.integer(1, 4)
    neither, differ = length - both - first - second, first + second
    if neither < 1 or first == second or both == differ or both + neither == differ:
        raise Redraw
    if options.goal and not both < differ < both + neither:
        raise Redraw
    pairs = dice.shuffled([(1, 1)] * both + [(1, 0)] * first + [(0, 1)] * second + [(0, 0)] * neither)
    a, b = map(list, zip(*pairs, strict=True))
    return Data.model_validate({"a": a, "b": b, "headings": dice.choice(BIT_STORIES).features[:length]})


def _with_whole_mean(dice: Dice, length: int, most: int) -> list[int]:
    entries = [dice.integer(0, most) for _ in range(length - 1)]
    return [*entries, dice.choice([last for last in range(most + 1) if (sum(entries) + last) % length == 0])]


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    if options.entries == "bits":
        return _draw_bits(dice, options)
    length, most = options.sized(4, 5, 6), options.sized(6, 9, 12)
    a, b = (_with_whole_mean(dice, length, most) for _ in "ab")
    gaps = [p - q for p, q in zip(a, b, strict=True)]
    product = sum(p * q for p, q in zip(a, b, strict=True))
    covariance = length * product - sum(a) * sum(b)
    # The widest gap is negative, so that dropping the absolute values shows.
    if not 0 < max(gaps) < -min(gaps) or not sum(gaps) or not product or abs(covariance) < 3 * length:
        raise Redraw
    is_aligned = product**2 > 0.5 * sum(p * p for p in a) * sum(q * q for q in b)
    if options.goal and not (is_aligned and covariance < 0):
        raise Redraw
    return Data.model_validate({"a": a, "b": b, "headings": dice.choice(COUNT_STORIES).features[:length]})


def ask(data: Data, conventions: Conventions) -> list[str]:
    usual = ["manhattan", "euclidean", "chebyshev", "dot", "cosine", "correlation"]
    parts = ["matching", "jaccard", "cosine"] if data.is_binary else usual
    return [name for name in parts if name not in data.undefined()]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    undefined = data.undefined()
    for name, reason in undefined.items():
        if work.asks(name, exactly=True):
            raise AuthorError(f"ask: the part {name!r} has no value, since {reason}. Leave it out, or change the data.")
    _introduce(data, work)
    counts = _agreements(data, work) if data.is_binary else None
    _distances(data, work)
    if counts is None:
        _cosine(data, work)
    else:
        _cosine_of_bits(data, counts, work)
    if "correlation" not in undefined:
        _correlation(data, work)
    _compare(work)


def _introduce(data: Data, work: Work) -> None:
    stories = BIT_STORIES if data.is_binary else COUNT_STORIES
    told = (each.text for each in stories if data.headings and {*data.headings} <= {*each.features})
    work.say(next(told, "Two objects are described by the same features."))
    work.say(r"Compare the vectors $\mathbf{a}$ and $\mathbf{b}$.")
    names = data.headings or [str(number) for number in range(1, len(data.a) + 1)]
    for start in range(0, len(names), WIDEST_TABLE):
        shown = slice(start, start + WIDEST_TABLE)
        rows = ((r"$\mathbf{a}$", *map(maths, data.a[shown])), (r"$\mathbf{b}$", *map(maths, data.b[shown])))
        work.say(Table(("Vector", *map(literal, names[shown])), rows, "c" * len(rows[0])))


def _agreements(data: Data, work: Work) -> Expr:
    pairs = [(int(p), int(q)) for p, q in zip(data.a, data.b, strict=True)]
    counts = work.aside(
        "counts",
        given([pairs.count(pair) for pair in ((1, 1), (1, 0), (0, 1), (0, 0))]),
        symbol="[f_{11}, f_{10}, f_{01}, f_{00}]",
        why=r"Tally the columns, where $f_{pq}$ counts those with $p$ in $\mathbf{a}$ and $q$ in $\mathbf{b}$.",
    )
    both, first, second, neither = _four(counts)
    everything, present = total([both, first, second, neither]), total([both, first, second])
    matching = ratio(both + neither, everything)
    work.step(
        "matching",
        matching,
        symbol=r"\text{SMC}",
        prompt="Compute the simple matching coefficient.",
        why="This is the share of all the positions in which the vectors agree.",
        mistakes={ONES_ONLY: both / everything, AS_DISTANCE: 1 - matching},
        hint="Count the positions in which the vectors agree, on 1 or on 0, as a share of all the positions.",
    )
    if "jaccard" not in data.undefined():
        work.step(
            "jaccard",
            ratio(both, present),
            symbol="J",
            prompt="Compute the Jaccard coefficient.",
            why="Leave out the positions where both vectors have 0, and take the share of the rest that agree.",
            mistakes={ZEROS_MATCH: matching, COUNTED_TWICE: both / (present + both), AS_DISTANCE: 1 - both / present},
            hint=Hint(formula=""),
        )
    return counts


def _four(counts: Expr) -> list[Expr]:
    return [named(f"f_{{{pair}}}", item(counts, at)) for at, pair in enumerate(("11", "10", "01", "00"))]


def _distances(data: Data, work: Work) -> None:
    difference = work.aside(
        "difference",
        given(data.a) - given(data.b),
        symbol=r"\mathbf{a} - \mathbf{b}",
        why="Each distance is a way to measure the size of the difference.",
    )
    gaps = [item(difference, at) for at in range(len(data.a))]
    sizes, squares = [result_of(abs(gap)) for gap in gaps], total(gap**2 for gap in gaps)
    work.step(
        "manhattan",
        named(r"\sum_j |a_j - b_j|", total(sizes)),
        symbol="d_1",
        prompt="Compute the Manhattan ($L_1$) distance.",
        why="Add the absolute differences.",
        mistakes={SIGNED: any_of(total(difference), -total(difference))},
        hint=Hint(),
    )
    work.step(
        "euclidean",
        named(r"\sqrt{\textstyle\sum_j (a_j - b_j)^2}", sqrt(worked(squares))),
        symbol="d_2",
        prompt="Compute the Euclidean ($L_2$) distance.",
        why="Add the squared differences, and take the root.",
        mistakes={NO_ROOT: squares},
        hint=Hint(),
    )
    work.step(
        "chebyshev",
        named(r"\max_j |a_j - b_j|", largest(vector(sizes))),
        symbol=r"d_\infty",
        prompt=r"Compute the Chebyshev ($L_\infty$, or supremum) distance.",
        why="Only the largest absolute difference counts.",
        mistakes={SIGNED: largest(difference)},
        hint=Hint(),
    )


def _cosine_step(formula: Expr, without_root: Expr, why: str, work: Work) -> None:
    work.step(
        "cosine",
        formula,
        symbol=r"\cos(\mathbf{a}, \mathbf{b})",
        prompt="Compute the cosine similarity.",
        why=why,
        mistakes={NO_ROOT: without_root, AS_DISTANCE: 1 - formula},
        hint=Hint(
            "Divide the dot product by both lengths.",
            r"\frac{\mathbf{a} \cdot \mathbf{b}}{\|\mathbf{a}\|\,\|\mathbf{b}\|}",
        ),
    )


def _cosine(data: Data, work: Work) -> None:
    terms = (given(p) * given(q) for p, q in zip(data.a, data.b, strict=True))
    product = work.step(
        "dot",
        named(r"\sum_j a_j b_j", total(terms)),
        symbol=r"\mathbf{a} \cdot \mathbf{b}",
        prompt=r"Compute the dot product $\mathbf{a} \cdot \mathbf{b}$.",
        why="Multiply the entries in each position, and add.",
        hint=Hint(),
    )
    if "cosine" in data.undefined():
        return
    first, second = (
        work.aside(
            f"square.{name}",
            total(given(entry) ** 2 for entry in entries),
            symbol=rf"\|\mathbf{{{name}}}\|^2",
            why="Find the squared length of each vector.",
        )
        for name, entries in (("a", data.a), ("b", data.b))
    )
    lengths = named(r"\|\mathbf{a}\|\,\|\mathbf{b}\|", sqrt(first) * sqrt(second))
    _cosine_step(product / lengths, product / (first * second), "Divide the dot product by both lengths.", work)


def _cosine_of_bits(data: Data, counts: Expr, work: Work) -> None:
    both, first, second, _ = _four(counts)
    if "cosine" not in data.undefined():
        squares = worked(both + first) * worked(both + second)
        why = "For bits, the dot product counts the shared ones, and a vector's squared length counts its own ones."
        _cosine_step(both / sqrt(squares), both / squares, why, work)


def _correlation(data: Data, work: Work) -> None:
    def centred(name: str, entries: list[Fraction]) -> Expr:
        middle = work.aside(
            f"mean.{name}",
            ratio(total(map(given, entries)), len(entries)),
            symbol=rf"\bar{{{name}}}",
            why="Centre each vector by subtracting its own mean.",
        )
        return work.aside(
            f"centred.{name}",
            given(entries, rf"\mathbf{{{name}}}") - middle,
            symbol=rf"\tilde{{\mathbf{{{name}}}}}",
            mistakes={NOT_CENTRED: given(entries)},
        )

    a, b = centred("a", data.a), centred("b", data.b)
    product = work.aside(
        "centred.dot",
        total(result_of(a[at]) * result_of(b[at]) for at in range(len(data.a))),
        symbol=r"\tilde{\mathbf{a}} \cdot \tilde{\mathbf{b}}",
    )
    first, second = (result_of(total(each**2)) for each in (a, b))
    work.step(
        "correlation",
        product / named(r"\|\tilde{\mathbf{a}}\|\,\|\tilde{\mathbf{b}}\|", sqrt(first) * sqrt(second)),
        symbol="r",
        prompt=r"Compute the Pearson correlation between the entries of $\mathbf{a}$ and those of $\mathbf{b}$.",
        why="The correlation is the cosine similarity of the centred vectors.",
        mistakes={NO_ROOT: product / (first * second)},
        weight=2,
        hint="Subtract each vector's own mean from its entries, and take the cosine similarity of the results.",
    )


def _compare(work: Work) -> None:
    """Close with the reason why two of the measures asked disagree, where they do."""
    found = {name: work.valid[name][0] for name in work.asked()}
    if found.get("cosine", 0) > 0 > found.get("correlation", 0):
        work.explain(
            "The cosine is positive but the correlation is negative. The cosine measures entries from 0, while the "
            "correlation measures them from their own mean: where one vector is above its mean, the other tends to be "
            "below."
        )
    if found.get("matching", 0) > found.get("jaccard", 1):
        work.explain(
            "Simple matching is higher than Jaccard because it counts shared zeros as agreement. In sparse data most "
            "pairs share many zeros, so Jaccard tells them apart better."
        )


TOPIC = Topic(
    "Data mining", "Distances and similarities", "Compare two vectors in several ways, and see them disagree.", 1720
)
FAMILY = Family("Distances and similarities", Data, Conventions, Options, draw, solve, ask, topic=TOPIC)
