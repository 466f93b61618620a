"""Score a clustering against known classes: purity, the Rand and Jaccard indices, and mutual information."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import BeforeValidator, Field, model_validator

from autograder.authoring import Dice, E, Expr, Family, Fields, Hint, Lesson, Like, Mistake, Redraw, Rows, Table, Text
from autograder.authoring import Topic, Work, any_of, check_distinct, constant, given, listing, literal, log, maths
from autograder.authoring import mean, named, number_text, ratio, sqrt, total, worked

BY_CLASS = Mistake("by-class", "You took the largest count of each class. Purity takes the largest in each cluster.")
UNWEIGHTED = Mistake(
    "unweighted", "You averaged the clusters' purities as if they were the same size. A larger one counts for more."
)
ORDERED = Mistake("ordered-pairs", "You counted each pair twice, once in each order. A pair has no order.")
SWAPPED = Mistake("swapped", "You have mixed up the classes and the clusters. The rows are classes.", occasional=True)
OVERLAP = Mistake("overlap-twice", "The pairs that share both a class and a cluster were taken away twice.")
TOGETHER_ONLY = Mistake("together-only", "The Rand index also counts the pairs that are rightly kept apart.")
ALL_PAIRS = Mistake("all-pairs", "The Jaccard index leaves out the pairs that share neither a class nor a cluster.")
JOINT = Mistake("joint-entropy", "That is the joint entropy. Mutual information is what the two labellings share.")
NO_ROOT = Mistake("no-root", "You divided by the product of the entropies. Take its square root first.")
NO_HALF = Mistake("no-half", "You divided by the sum of the entropies. Divide by their mean.")

MOST_GROUPS = 10


class Story(NamedTuple):
    text: str
    things: str
    classes: tuple[str, ...]


STORIES = (
    Story(
        "A news site clustered some articles by their words. An article's class is its true topic.",
        "articles",
        ("sport", "politics", "science"),
    ),
    Story(
        "A sound recordist clustered some bird calls. An expert then named the bird behind each.",
        "calls",
        ("robin", "wren", "thrush"),
    ),
    Story(
        "A laboratory clustered some tissue samples by their texture. A stain then showed the type of each.",
        "samples",
        ("nerve", "muscle", "skin"),
    ),
    Story(
        "A help desk clustered some tickets by their text. Its staff then recorded the cause of each.",
        "tickets",
        ("billing", "login", "delivery"),
    ),
)


class Data(Fields):
    counts: Rows = Field(max_length=MOST_GROUPS)
    classes: list[Text] | None = None

    @model_validator(mode="after")
    def _a_table_of_counts(self) -> Self:
        if len(self.counts[0]) > MOST_GROUPS:
            raise ValueError(
                f"counts has {len(self.counts[0])} columns, but there may be at most {MOST_GROUPS} clusters"
            )
        for count in self.cells:
            if count < 0 or count.denominator > 1:
                raise ValueError(f"counts has {number_text(count)}, but a count is a whole number, 0 or more")
        if sum(self.cells) < 2:
            raise ValueError("counts must add up to at least 2, or there is no pair to compare")
        if self.classes is not None and len(self.classes) != len(self.counts):
            raise ValueError(f"classes has {len(self.classes)} names but needs {len(self.counts)}: one for each row")
        check_distinct("the class", self.classes or ())
        return self

    @property
    def cells(self) -> list[Fraction]:
        return [count for row in self.counts for count in row]

    @property
    def columns(self) -> list[Sequence[Fraction]]:
        return list(zip(*self.counts, strict=True))

    @property
    def class_sizes(self) -> list[Fraction]:
        return [sum(row, Fraction(0)) for row in self.counts]

    @property
    def cluster_sizes(self) -> list[Fraction]:
        return [sum(column, Fraction(0)) for column in self.columns]


class Conventions(Fields):
    normaliser: Literal["geometric", "arithmetic"] = "geometric"
    log_base: Annotated[Literal[2, "e"], BeforeValidator(lambda base: 2 if base == "2" else base)] = 2


class Options(Lesson):
    classes: int | None = Field(None, ge=2, le=3)
    clusters: int | None = Field(None, ge=2, le=4)
    goal: Literal["split-class"] | None = None


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Give each cluster one main class, and a few points of the others."""
    classes, clusters = options.classes or options.sized(2, 2, 3), options.clusters or options.sized(2, 3, 3)
    if options.goal and not options.clusters:
        clusters = classes + 1
    mains = dice.shuffled([at % classes for at in range(clusters)])
    columns = [[dice.integer(2, 8) if row == main else dice.integer(0, 3) for row in range(classes)] for main in mains]
    rows = list(zip(*columns, strict=True))
    if any(column.count(max(column)) > 1 for column in columns) or min(map(sum, rows)) < 2:
        raise Redraw
    if sum(map(max, rows)) == sum(map(max, columns)) or sum(map(max, columns)) == sum(map(sum, columns)):
        raise Redraw
    if options.goal and sum(map(max, columns)) < 0.85 * sum(map(sum, columns)):
        raise Redraw
    return Data.model_validate({"counts": rows, "classes": dice.choice(STORIES).classes[:classes]})


def ask(data: Data, conventions: Conventions) -> list[str]:
    return ["purity", "pairs.*", "rand", *["jaccard"] * _has_jaccard(data)]


def _has_jaccard(data: Data) -> bool:
    """Whether some pair shares a class or a cluster. Otherwise the index is 0/0."""
    return max(*data.class_sizes, *data.cluster_sizes) > 1


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    story = next((each for each in STORIES if data.classes and {*data.classes} <= {*each.classes}), None)
    names = data.classes or [f"Class {number}" for number in range(1, len(data.counts) + 1)]
    header = ("Class", *(f"Cluster {number}" for number in range(1, len(data.columns) + 1)))
    rows = tuple((literal(name), *map(maths, row)) for name, row in zip(names, data.counts, strict=True))
    work.say(
        story.text if story else "Some points whose classes are known have been clustered.",
        f"The table counts the {story.things if story else 'points'} of each class in each cluster.",
        Table(header, rows, "l" + "c" * len(data.columns)),
    )
    _purity(data, work)
    _pair_indices(data, work)
    if any(map(work.asks, ("entropy.class", "entropy.cluster", "mutual", "nmi"))):
        _information(data, conventions, work)


def _purity(data: Data, work: Work) -> None:
    count, columns = given(sum(data.cells), "n"), [column for column in data.columns if any(column)]
    work.step(
        "purity",
        named(r"\frac{1}{n} \sum_k \max_c n_{ck}", total(given(max(column)) for column in columns) / count),
        symbol=r"\text{purity}",
        prompt="Compute the purity of the clustering.",
        why="Let $n_{ck}$ be the count of class $c$ in cluster $k$. Add up the largest count in each cluster, and "
        "divide by the total $n$.",
        mistakes={
            BY_CLASS: sum(map(max, data.counts)) / count,
            UNWEIGHTED: mean([max(column) / sum(column) for column in columns]),
        },
        hint="Label each cluster with its commonest class. Find the share of all the points that are then right.",
    )


def _pairs(sizes: Sequence[Fraction]) -> Expr:
    """The number of pairs inside groups of these sizes."""
    return total(worked(ratio(given(size) * given(size - 1), 2)) for size in sizes if size > 1)


def _pair_indices(data: Data, work: Work) -> None:
    def count(name: str, symbol: str, sizes: Sequence[Fraction], share: str, why: str, other: Like = 0) -> Expr:
        swapped = {} if name == "both" else {SWAPPED: other}
        return work.step(
            f"pairs.{name}",
            _pairs(sizes),
            kind="count",
            symbol=symbol,
            prompt=f"Find ${symbol}$, the number of pairs that share {share}.",
            why=why,
            mistakes={ORDERED: 2 * _pairs(sizes), **swapped},
            weight=Fraction(1, 2),
            hint="A group of $m$ has $m(m - 1)/2$ pairs. Decide which groups of the table hold the pairs asked for.",
        )

    def listed(sizes: Sequence[Fraction]) -> str:
        return listing(list(map(number_text, sizes)))

    classes, clusters = data.class_sizes, data.cluster_sizes
    why = "A group of $m$ has $m(m - 1)/2$ pairs. Pairs that share both lie in one cell of the table."
    both = count("both", "S", data.cells, "both a class and a cluster", why)
    why = f"Count the pairs in each row. The row totals are {listed(classes)}."
    in_class = count("class", "A", classes, "a class, whatever their clusters", why, _pairs(clusters))
    why = f"Count the pairs in each column. The column totals are {listed(clusters)}."
    in_cluster = count("cluster", "B", clusters, "a cluster, whatever their classes", why, _pairs(classes))
    everything = work.aside(
        "all_pairs",
        named(r"\frac{n(n - 1)}{2}", _pairs([sum(classes, Fraction(0))])),
        symbol="P",
        why=f"Count all the pairs among the $n = {sum(classes)}$ points.",
        mistakes={ORDERED: 2 * _pairs([sum(classes, Fraction(0))])},
    )
    neither = work.step(
        "pairs.neither",
        everything - in_class - in_cluster + both,
        kind="count",
        symbol="D",
        prompt="Find $D$, the number of pairs that share neither a class nor a cluster.",
        why="Take away the pairs that share a class and those that share a cluster. That removes the pairs that share "
        "both twice, so add them back.",
        mistakes={OVERLAP: everything - in_class - in_cluster},
        weight=Fraction(1, 2),
        hint="Start from all the pairs, and take away those that share something. Take none away twice.",
    )
    work.step(
        "rand",
        (both + neither) / everything,
        symbol=r"\text{Rand}",
        prompt="Compute the Rand index.",
        why="The Rand index is the share of pairs on which the classes and the clusters agree: together in both, or "
        "apart in both.",
        mistakes={TOGETHER_ONLY: both / everything},
        hint="Find the share of all pairs on which the classes and the clusters agree.",
    )
    if _has_jaccard(data):
        work.step(
            "jaccard",
            any_of(both / (everything - neither), both / (in_class + in_cluster - both)),
            symbol=r"\text{Jaccard}",
            prompt="Compute the Jaccard index.",
            why="The Jaccard index ignores the pairs that are apart in both.",
            mistakes={ALL_PAIRS: both / everything},
            hint="Among the pairs that share a class or a cluster, find the share that share both.",
        )
    if any(work.asks(f"pairs.{name}") for name in ("both", "class", "cluster", "neither")):
        work.state("A pair is two different examples. Count each pair once.")


def _information(data: Data, conventions: Conventions, work: Work) -> None:
    base, written = (2, r"\log_2") if conventions.log_base == 2 else (E, r"\ln")
    count = sum(data.cells)

    def entropy(sizes: Sequence[Fraction]) -> Expr:
        shares = [ratio(given(size), given(count)) for size in sizes if size]
        return named(rf"-\sum p {written} p", -total(share * log(share, base) for share in shares))

    def marginal(name: str, symbol: str, sizes: list[Fraction], other: list[Fraction], line: str) -> Expr:
        return work.step(
            f"entropy.{name}",
            entropy(sizes),
            symbol=symbol,
            prompt=f"Compute the entropy of the {name} labels, ${symbol}$.",
            why=f"Each $p$ is a {line} total divided by {count}.",
            mistakes={SWAPPED: entropy(other)},
            hint=Hint(f"Each $p$ is a {line} total divided by the number of points."),
        )

    classes = marginal("class", "H(C)", data.class_sizes, data.cluster_sizes, "row")
    clusters = marginal("cluster", "H(K)", data.cluster_sizes, data.class_sizes, "column")
    joint = work.aside(
        "joint",
        entropy(data.cells),
        symbol="H(C, K)",
        why=f"For the joint entropy, each $p$ is a cell divided by {count}.",
    )
    mutual = work.step(
        "mutual",
        any_of(classes + clusters - joint, entropy(data.class_sizes) + entropy(data.cluster_sizes) - joint),
        symbol="I(C; K)",
        prompt="Compute the mutual information $I(C; K)$ between the class and the cluster.",
        why="The mutual information is the amount by which the two entropies overlap.",
        mistakes={JOINT: joint},
        hint=Hint(),
    )
    is_geometric = conventions.normaliser == "geometric"
    divisor = sqrt(classes * clusters) if is_geometric else (classes + clusters) / 2
    slip = {NO_ROOT: mutual / (classes * clusters)} if is_geometric else {NO_HALF: mutual / (classes + clusters)}
    is_defined = bool(work.value(divisor))
    is_trivial = not work.value(classes + clusters)
    work.step(
        "nmi",
        mutual / divisor if is_defined else constant(int(is_trivial)),
        symbol=r"\text{NMI}",
        prompt="Compute the normalised mutual information, NMI.",
        why=f"Divide by the {conventions.normaliser} mean of the entropies, so that a perfect clustering scores 1."
        if is_defined
        else "The divisor is 0, so the stated convention applies.",
        mistakes=slip if is_defined else {},
        hint=f"Divide the mutual information by the {conventions.normaliser} mean of the two entropies.",
    )
    if any(map(work.asks, ("entropy.class", "entropy.cluster", "mutual"))):
        work.state("Use base-2 logarithms (bits)." if conventions.log_base == 2 else "Use natural logarithms (nats).")
    if work.asks("nmi"):
        mean_of = r"\sqrt{H(C)\, H(K)}" if is_geometric else r"(H(C) + H(K))/2"
        work.state(f"NMI is the mutual information divided by ${mean_of}$, where $C$ is the class and $K$ the cluster.")
        if not is_defined:
            work.state("Where that divisor is 0, NMI is 1 if the clusters are the classes, and otherwise 0.")


TOPIC = Topic(
    "Clustering", "Scoring a clustering", "Compare clusters with known classes, by purity and by pairs.", 1550
)
FAMILY = Family("Scoring a clustering", Data, Conventions, Options, draw, solve, ask, topic=TOPIC)
