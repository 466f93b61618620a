"""Slide a kernel over a small image, apply the activation, and pool the result."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import product
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeVar

from pydantic import BeforeValidator, Field, model_validator

from autograder.authoring import Diagram, Dice, Exact, Expr, Family, Fields, Figure, Hint, Lesson, Like, Mistake, Redraw
from autograder.authoring import Rows, Table, Topic, Vertex, Work, any_of, constant, given, largest, maths, mean, named
from autograder.authoring import relu, result_of, smallest, tex, total, vector, when

FLIPPED = Mistake("flipped", "The kernel was flipped. Lay it over each window exactly as it is printed.")
NOT_FLIPPED = Mistake(
    "not-flipped", "This is a true convolution. Rotate the kernel by 180 degrees before you slide it."
)
TRANSPOSED = Mistake(
    "transposed", "The kernel's rows were paired with the window's columns. Multiply entries in the same place.", True
)
NO_BIAS = Mistake("no-bias", "The bias is missing. Add it once to every entry of the output.")
UNIT_STRIDE = Mistake("unit-stride", "The window moved one place at a time. It should move by the stride.")
ONE_SIDED = Mistake("one-sided-padding", "The padding goes on all four sides, so the first window starts in it.")
ABSOLUTE = Mistake("absolute", "ReLU does not change the sign of a negative entry. It replaces the entry with zero.")
MEAN_FOR_MAX = Mistake("mean-for-max", "These are averages. Max pooling keeps the largest entry of each window.")
MAX_FOR_MEAN = Mistake("max-for-mean", "These are maxima. Average pooling takes the mean of each window.")
MAGNITUDE = Mistake(
    "magnitude", "Max pooling keeps the largest value, not the one that is farthest from zero.", occasional=True
)
POOL_STRIDE = Mistake("pool-stride", "The pooling window moved one place at a time. It should move by its stride.")

LARGEST_SIDE = 12  # of the image, and of the output; a larger matrix does not fit the page
MOST_SUMS, MOST_TERMS = 16, 9  # that the solution writes out
STORIES = {
    "digit": "A convolutional network reads handwritten digits. Its first layer is shown one patch of a scan.",
    "satellite": "A convolutional network looks for roads in satellite photographs. Here is one patch of a photograph.",
    "birdsong": "A convolutional network recognises birds from spectrograms of their songs. Here is one patch.",
    "weld": "A convolutional network looks for cracks in X-ray images of welds. Here is one patch of an image.",
}
T = TypeVar("T")
Grid = list[list[Fraction]]


def _as_rows(value: Any) -> Any:
    """A flat list is one row, and a bare number is one entry."""
    return value if isinstance(value, list) and any(isinstance(row, list) for row in value) else [value]


def _as_pool(value: Any) -> Any:
    """A pooling window may be written as its size, or as [size, stride]. Windows do not overlap by default."""
    if isinstance(value, list) and len(value) in (1, 2):
        return {"size": value[0], "stride": value[-1]}
    table = value if isinstance(value, dict) else {"size": value}
    return {"stride": table.get("size"), **table}


class Pool(Fields):
    size: int = Field(ge=1)
    stride: int = Field(ge=1)


class Data(Fields):
    image: Annotated[Rows, BeforeValidator(_as_rows)]
    kernel: Annotated[Rows, BeforeValidator(_as_rows)]
    stride: int = Field(1, ge=1)
    padding: int = Field(0, ge=0, le=LARGEST_SIDE)
    bias: Exact = Fraction(0)
    activation: Literal["linear", "relu"] = "linear"
    pool: Annotated[Pool, BeforeValidator(_as_pool)] | None = None
    story: Literal["digit", "satellite", "birdsong", "weld"] | None = None

    @model_validator(mode="after")
    def _every_window_fits(self) -> Self:
        padded = self.padded()
        if len(self.kernel) > len(padded) or len(self.kernel[0]) > len(padded[0]):
            raise ValueError(f"the kernel is {_size(self.kernel)}, but the image with its padding is {_size(padded)}")
        output = self.windows()
        for name, grid in (("image", self.image), ("kernel", self.kernel), ("output", output)):
            if max(len(grid), len(grid[0])) > LARGEST_SIDE:
                raise ValueError(f"the {name} is {_size(grid)}, but a side may be at most {LARGEST_SIDE}")
        if self.pool and self.pool.size > min(len(output), len(output[0])):
            raise ValueError(f"pool has size {self.pool.size}, but the output is only {_size(output)}")
        return self

    def padded(self, *, one_sided: bool = False) -> Grid:
        before = 0 if one_sided else self.padding
        after, zero = 2 * self.padding - before, [Fraction(0)]
        rows = [zero * before + row + zero * after for row in self.image]
        return [zero * len(rows[0])] * before + rows + [zero * len(rows[0])] * after

    def windows(self, *, one_sided: bool = False, stride: int = 0) -> list[Grid]:
        shape = len(self.kernel), len(self.kernel[0])
        return _windows(self.padded(one_sided=one_sided), *shape, stride or self.stride)


def _size(grid: Sequence[Sequence[object]], by: str = "by") -> str:
    return f"{len(grid)} {by} {len(grid[0])}"


def _windows(grid: Sequence[Sequence[T]], height: int, width: int, stride: int) -> list[list[list[T]]]:
    """For each place where a window fits, its entries, read row by row."""
    lefts = range(0, len(grid[0]) - width + 1, stride)
    return [
        [[each for row in grid[top : top + height] for each in row[left : left + width]] for left in lefts]
        for top in range(0, len(grid) - height + 1, stride)
    ]


class Conventions(Fields):
    flip: bool = False
    pooling: Literal["max", "average"] = "max"


class Options(Lesson):
    goal: Literal["stride", "padding"] | None = None


class Layout(NamedTuple):
    image: int
    kernel: int
    stride: int
    padding: int
    pool: tuple[int, int]


LAYOUTS = {
    "easy": Layout(4, 2, 1, 0, (2, 1)),
    "medium": Layout(5, 2, 1, 0, (2, 2)),
    "hard": Layout(5, 3, 2, 1, (2, 1)),
    "stride": Layout(6, 2, 2, 0, (2, 1)),
    "padding": Layout(3, 2, 1, 1, (2, 2)),
}


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    layout, is_easy = LAYOUTS[options.goal or options.difficulty], options.difficulty == "easy"
    weights = dice.sample((-3, -2, -1, 1, 2, 3), 4) + [0] * (layout.kernel**2 - 4)
    if abs(sum(weights)) > (3 if is_easy else 1) or sum(weights) < 0:
        raise Redraw  # so that the output has both signs
    weights = dice.shuffled(weights)
    return Data.model_validate(
        {
            "image": [[dice.integer(0, 6) for _ in range(layout.image)] for _ in range(layout.image)],
            "kernel": [weights[at : at + layout.kernel] for at in range(0, len(weights), layout.kernel)],
            "stride": layout.stride,
            "padding": layout.padding,
            "bias": 0 if is_easy else dice.choice((-2, -1, 1, 2)),
            "activation": "linear" if is_easy else "relu",
            "pool": list(layout.pool),
            "story": dice.choice(list(STORIES)),
        }
    )


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    _introduce(data, conventions, work)
    features, letter = _output(data, conventions, work), "Z"
    signs = [entry > 0 for row in work.value(features) for entry in row]
    work.prefer(len(signs) <= 3 * sum(signs) <= 2.4 * len(signs), "an output with both signs")
    if data.activation == "relu":
        letter = "A"
        features = work.step(
            "activated",
            named(r"\max(0, Z)", result_of(relu(features))),
            symbol="A",
            prompt="Apply ReLU to $Z$, and give the matrix $A$.",
            why="ReLU keeps each positive entry, and replaces each negative one with 0.",
            mistakes={ABSOLUTE: abs(features)},
            hint=Hint(),
        )
    if data.pool:
        _pooled(features, letter, data.pool, conventions, work)


def _output(data: Data, conventions: Conventions, work: Work) -> Expr:
    printed = [weight for row in data.kernel for weight in row]
    weights = printed[::-1] if conventions.flip else printed

    def slid(windows: list[Grid], kernel: list[Fraction] = weights, bias: Fraction = data.bias) -> Grid:
        return [[sum((a * b for a, b in zip(kernel, each, strict=True)), bias) for each in row] for row in windows]

    def entry(window: list[Fraction]) -> Expr:
        terms = [given(a) * given(b) for a, b in zip(weights, window, strict=True) if a]
        return total(terms + [given(data.bias)] * bool(data.bias))

    windows, side = data.windows(), len(data.kernel)
    mistakes: dict[Mistake, Like] = {NOT_FLIPPED if conventions.flip else FLIPPED: slid(windows, weights[::-1])}
    if side == len(data.kernel[0]):
        mistakes[TRANSPOSED] = slid(windows, [weight for column in range(side) for weight in weights[column::side]])
    if data.bias:
        mistakes[NO_BIAS] = slid(windows, bias=Fraction(0))
    if data.padding:
        mistakes[ONE_SIDED] = slid(data.windows(one_sided=True))
    if data.stride > 1:
        mistakes[UNIT_STRIDE] = _cut_or_whole(slid(data.windows(stride=1)), windows)
    sums = [list(map(entry, row)) for row in windows]
    method = "multiply the entries of the window by those of the kernel in the same places, and add the products"
    method += " and the bias" * bool(data.bias)
    output = work.step(
        "output",
        result_of(vector(map(vector, sums))),
        symbol="Z",
        prompt="Compute the matrix $Z$, the output of the convolution"
        + " before ReLU" * (data.activation == "relu")
        + ".",
        why="Rotate the kernel by 180 degrees. " * conventions.flip
        + "Surround the image with zeros. " * bool(data.padding)
        + "The kernel fits in ${}$ places. In each, {}.".format(_size(windows, r"\times"), method),
        mistakes=mistakes,
        weight=8,
        hint=f"Start in the top left corner{', in the padding' * bool(data.padding)}. In each place, {method}.",
    )
    if max(len(data.padded()), len(data.padded()[0])) <= 8:
        work.explain(_window_figure(data, weights, work.value(output)), under="output")
    if sum(map(bool, weights)) <= MOST_TERMS:
        work.explain(_sums_table(sums, bool(data.bias), work), under="output")
    return output


def _cut_or_whole(wrong: Sequence[Sequence[Like]], like: Sequence[Sequence[object]]) -> Expr:
    """Too short a stride gives too large a matrix, unless the student stops at the right size."""
    return any_of([row[: len(like[0])] for row in wrong[: len(like)]], wrong)


def _pooled(features: Expr, letter: str, pool: Pool, conventions: Conventions, work: Work) -> None:
    values, is_max = work.value(features), conventions.pooling == "max"
    entries = [[features[i, j] for j in range(len(row))] for i, row in enumerate(values)]

    def pooled(join: Callable[[list[Expr]], Expr], stride: int = pool.stride) -> list[list[Expr]]:
        windows = _windows(entries, pool.size, pool.size, stride)
        return [[join(each) if len(each) > 1 else each[0] for each in row] for row in windows]

    def farthest(window: list[Expr]) -> Expr:
        return when(largest(window) + smallest(window) >= 0, largest(window), smallest(window))

    right = pooled(largest if is_max else mean)
    mistakes: dict[Mistake, Like] = {MEAN_FOR_MAX: pooled(mean)} if is_max else {MAX_FOR_MEAN: pooled(largest)}
    if is_max and letter == "Z":
        mistakes[MAGNITUDE] = pooled(farthest)
    if pool.stride > 1:
        mistakes[POOL_STRIDE] = _cut_or_whole(pooled(largest if is_max else mean, 1), right)
    kept = "largest entry" if is_max else "mean"
    work.step(
        "pooled",
        constant(right),
        symbol="P",
        prompt=f"Apply the pooling layer to ${letter}$, and give the matrix $P$.",
        why=rf"Take the {kept} of each ${pool.size} \times {pool.size}$ window of ${letter}$.",
        mistakes=mistakes,
        hint=f"Start in the top left corner of ${letter}$, take the {kept} of the window, and move on by its stride.",
    )


def _cells(grid: Sequence[Sequence[Fraction]], title: str, shaded: Sequence[tuple[int, int]]) -> Diagram:
    cells = (
        Vertex(f"row {i + 1}, column {j + 1}", (j, -i), maths(entry), "cell", shaded=(i, j) in shaded)
        for i, row in enumerate(grid)
        for j, entry in enumerate(row)
    )
    return Diagram(tuple(cells), unit=(20, 20), title=title)


def _window_figure(data: Data, weights: list[Fraction], output: Grid) -> Figure:
    """The image, the kernel and the output, with the second window shaded, since it shows the stride."""
    height, width = len(data.kernel), len(data.kernel[0])
    column = min(1, len(output[0]) - 1)
    under = list(product(range(height), range(column * data.stride, column * data.stride + width)))
    kernel = [weights[at : at + width] for at in range(0, len(weights), width)]
    panels = (
        _cells(data.padded(), "$X$, padded" if data.padding else "$X$", under),
        _cells(kernel, "$K$" if kernel == data.kernel else "$K$, rotated", ()),
        _cells(output, "$Z$", [(0, column)]),
    )
    caption = f"The shaded window gives $Z_{{1,{column + 1}}}$."
    return Figure(panels, "The image, the kernel and the output, as grids.", caption)


def _sums_table(sums: list[list[Expr]], has_bias: bool, work: Work) -> Table:
    """Each entry's arithmetic, or in a large output, that of the first row."""
    shown = sums if len(sums) * len(sums[0]) <= MOST_SUMS else sums[:1]
    rows = tuple(
        (f"$Z_{{{i},{j}}}$", f"${tex.formula(entry)}$", maths(work.value(entry)))
        for i, row in enumerate(shown, 1)
        for j, entry in enumerate(row, 1)
    )
    return Table(("Entry", "Weights times pixels" + ", plus the bias" * has_bias, "Value"), rows, "llr")


def _introduce(data: Data, conventions: Conventions, work: Work) -> None:
    border = f"{data.padding} row{'s' * (data.padding > 1)} or column{'s' * (data.padding > 1)}"
    layers = [f"The convolution has stride {data.stride} "]
    layers[0] += f"and pads the image with {border} of zeros on each side." if data.padding else "and no padding."
    if data.bias:
        layers.append(f"It adds the bias $b = {tex.value(data.bias)}$ to each entry.")
    if data.activation == "relu":
        layers.append("Its activation is ReLU.")
    if data.pool:
        layers.append(
            rf"It is followed by ${data.pool.size} \times {data.pool.size}$ {conventions.pooling} pooling with stride "
            f"{data.pool.stride}."
        )
    work.say(
        STORIES[data.story] if data.story else "A convolutional layer is applied to an image with one channel.",
        "The image $X$ and the kernel $K$ are",
        rf"$$X = {tex.value(tuple(map(tuple, data.image)))}, \qquad K = {tex.value(tuple(map(tuple, data.kernel)))}.$$",
        " ".join(layers),
    )
    work.state(
        "This is a true convolution: the kernel is rotated by 180 degrees before it is slid over the image."
        if conventions.flip
        else "As is usual in deep learning, the kernel is not flipped."
    )
    padded, output = data.padded(), data.windows()
    spare = [(len(padded) - len(data.kernel)) % data.stride, (len(padded[0]) - len(data.kernel[0])) % data.stride]
    if data.pool:
        spare += [(side - data.pool.size) % data.pool.stride for side in (len(output), len(output[0]))]
    if any(spare):
        work.state("Windows start at the top left, and one that would cross the right or bottom edge is dropped.")


TOPIC = Topic(
    "Neural networks", "Convolution and pooling", "Slide a kernel over a small image, and pool the result.", order=1230
)
SYMBOLS = {"image": "X", "filter": "K", "bias": "b"}
FAMILY = Family("A convolutional layer", Data, Conventions, Options, draw, solve, topic=TOPIC, symbols=SYMBOLS)
