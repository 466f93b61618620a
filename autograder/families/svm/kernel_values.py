"""Evaluate a kernel on pairs of points, and gather the values into the Gram matrix."""

import math
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import Cell, Dataset, Dice, Expr, Family, Fields, Hint, Lesson, Redraw, Reuse, Table, Topic
from autograder.authoring import Work, any_of, decimal_text, given, linalg, listing, maths, named, points_table, tex
from autograder.authoring import vector
from autograder.families.svm.shared import KERNEL_SYMBOLS, Kernel, Rbf, Sigmoid, kernel_hint

ANY_PAIR = r"K(\mathbf{x}^{(i)}, \mathbf{x}^{(j)})"
MOST_POINTS = 12
ROUNDS_TO_ZERO = 0.0005
TABLE_WIDTH = 10
HALVES = [Fraction(count, 2) for count in range(1, 11)]


class Data(Dataset):
    kernel: Kernel
    lookup: bool = False

    @model_validator(mode="after")
    def _fits_a_page(self) -> Self:
        if len(self.x) > MOST_POINTS:
            raise ValueError(f"x has {len(self.x)} points, but a Gram matrix may have at most {MOST_POINTS} rows")
        return self


class Options(Lesson):
    kernel: Literal["polynomial", "rbf", "sigmoid", "linear"] = "polynomial"
    points: int = Field(3, ge=2, le=4)
    features: int | None = Field(None, ge=2, le=4)


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    """Add points one at a time, each making a telling pair with all before it."""
    features = options.features or options.sized(2, 2, 3)
    degree = options.sized(2, 2, 3) if options.calculator else 2
    c, delta = dice.integer(1, 4), dice.choice((-2, -1, 1, 2))
    sigma = dice.choice((2, 3, 4)) if options.calculator else dice.choice((1, 2))
    kappa = Fraction(1, dice.choice((4, 5, 10)) if options.calculator else 2)
    size = options.sized(3, 4, 3) if options.calculator else 3

    def tells(x: list[int], z: list[int]) -> bool:
        if options.kernel == "rbf":
            argument = Fraction(sum((a - b) ** 2 for a, b in zip(x, z, strict=True)), 2 * sigma**2)
            return x == z or (0 < argument <= 4 and (options.calculator or argument in HALVES))
        if options.kernel == "sigmoid":
            return linalg.inner(x, z) != 0 and 0 < abs(kappa * linalg.inner(x, z) - delta) <= (5 if x == z else 2)
        return abs(linalg.inner(x, z)) > 1 and 1 < abs(linalg.inner(x, z) + c) <= (40 if options.calculator else 20)

    x: list[list[int]] = []
    for _ in range(40 * options.points):
        point = [dice.integer(-size, size) for _ in range(features)]
        if point not in x and all(tells(point, other) for other in [point, *x]):
            x.append(point)
        if len(x) == options.points:
            settings: dict[str, dict[str, Any]] = {
                "polynomial": {"degree": degree, "c": c},
                "rbf": {"sigma": sigma},
                "sigmoid": {"kappa": kappa, "delta": delta},
                "linear": {},
            }
            kernel = {"type": options.kernel, **settings[options.kernel]}
            return Data.model_validate({"x": x, "kernel": kernel, "lookup": not options.calculator})
    raise Redraw(f"{options.points} points with simple kernel values")


def ask(data: Data, conventions: Fields) -> list[str]:
    return [*(f"k.{i}.{j}" for i, j in combinations(range(1, min(len(data.x), 4) + 1), 2)), "gram"]


def solve(data: Data, conventions: Fields, work: Work) -> None:
    work.say(
        "Consider the points in the table below.",
        rf"We write $\mathbf{{x}}^{{(i)}}$ for point $i$, and compare points using {data.kernel.definition()}.",
        points_table(data.x, {}),
    )
    points = [given(point, tex.point_symbol(row)) for row, point in enumerate(data.x)]
    if data.lookup and isinstance(data.kernel, (Rbf, Sigmoid)):
        _tabulate(data.kernel, points, work)

    rows = range(len(points))
    values: dict[tuple[int, int], Expr] = {}
    above = list(combinations(rows, 2))
    for i, j in [*above, *zip(rows, rows, strict=True), *((j, i) for i, j in above)]:
        formula = data.kernel.of(points[i], points[j])
        symbol = f"K({tex.point_symbol(i)}, {tex.point_symbol(j)})"
        values[i, j] = work.step(
            f"k.{i + 1}.{j + 1}",
            any_of(values[j, i], formula) if i > j else formula,
            symbol=symbol,
            prompt=f"Compute ${symbol}$.",
            why="A kernel is symmetric, so the order of the two points does not matter." if i > j else "",
            mistakes=data.kernel.mistakes(points[i], points[j]),
            hint=kernel_hint(data.kernel),
            cell=Cell(
                "Kernel values",
                "Pair $(i, j)$",
                f"$({i + 1}, {j + 1})$",
                f"${ANY_PAIR}$",
                instruction="Compute the kernel value for each of these pairs of points.",
            ),
        )

    if tiny := [f"k.{i + 1}.{j + 1}" for i, j in above if 0 < abs(work.value(values[i, j])) < ROUNDS_TO_ZERO]:
        work.warn(
            f"Three decimals round {listing(tiny)} to 0, which is marked wrong. "
            "Change the points or the kernel, or set an abs tolerance."
        )

    mirrored = vector(vector(values[min(i, j), max(i, j)] for j in rows) for i in rows)
    gram = named(rf"\bigl[{ANY_PAIR}\bigr]_{{ij}}", mirrored)
    if any(work.asks(f"k.{j + 1}.{i + 1}") for i, j in above):
        gram = any_of(gram, vector(vector(values[i, j] for j in rows) for i in rows))
    work.step(
        "gram",
        gram,
        symbol="G",
        prompt=rf"Write down the ${len(rows)} \times {len(rows)}$ Gram matrix $G$, where $G_{{ij}} = {ANY_PAIR}$.",
        why="The kernel is symmetric, so the entries below the diagonal mirror those above it. "
        "Each diagonal entry compares a point with itself.",
        weight=2,
        hint=Hint(),
    )


def _tabulate(kernel: Rbf | Sigmoid, points: list[Expr], work: Work) -> None:
    """Tabulate the values needed among others, so that the table does not say which they are."""
    needed = {abs(work.value(kernel.argument(x, z))) for x, z in combinations_with_replacement(points, 2)}
    arguments = sorted({*HALVES, *needed} - {0})
    is_rbf = isinstance(kernel, Rbf)
    work.say("You may use the following values.")
    for start in range(0, len(arguments), TABLE_WIDTH):
        some = arguments[start : start + TABLE_WIDTH]
        cells = [decimal_text(math.exp(-each) if is_rbf else math.tanh(each), 3) for each in some]
        row = ("$e^{-t}$" if is_rbf else r"$\tanh t$", *cells)
        work.say(Table(("$t$", *map(maths, some)), (row,), "c" * len(row)))
    if not is_rbf:
        work.state(r"For a negative argument, $\tanh(-t) = -\tanh t$.")
    work.has_lookup = True


def complete(dice: Dice, data: Data, options: Options, conventions: Fields) -> dict[str, Any]:
    """Add a kernel whose settings suit the scale of the points."""
    reach = max(linalg.inner(point, point) for point in data.x)
    widest = max(sum((a - b) ** 2 for a, b in zip(x, z, strict=True)) for x in data.x for z in data.x)
    settings: dict[str, dict[str, Any]] = {
        "polynomial": {"degree": 2, "c": dice.integer(1, 4)},
        "rbf": {"sigma": math.isqrt(int(widest / 6)) + 1},
        "sigmoid": {"kappa": Fraction(1, 10 ** len(str(int(reach / 2)))), "delta": dice.choice((-1, 1))},
        "linear": {},
    }
    return {"kernel": {"type": options.kernel, **settings[options.kernel]}}


TOPIC = Topic(
    "SVMs and kernels", "Kernels and the Gram matrix", "Evaluate a kernel and build its Gram matrix.", order=530
)
REUSE = Reuse("Consider {data}, ignoring any labels.", complete)
FAMILY = Family(
    "Kernel values and the Gram matrix",
    Data,
    Fields,
    Options,
    draw,
    solve,
    ask,
    topic=TOPIC,
    reuse=REUSE,
    symbols=KERNEL_SYMBOLS,
)
