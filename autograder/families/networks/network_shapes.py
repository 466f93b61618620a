"""Follow an image through a convolutional network: each layer's output shape, and its number of parameters."""

from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from autograder.authoring import AuthorError, Cell, Dice, Expr, Family, Fields, Hint, Lesson, Mistake, Redraw, Table
from autograder.authoring import Topic, Work, ceil, constant, floor, given, item, product_of, ratio, result_of, total
from autograder.authoring import vector

NO_BIAS = Mistake("no-bias", "The biases are missing. Each filter, and each unit of a dense layer, has one.")
NO_CHANNELS = Mistake("no-channels", "A filter reaches through every channel of its input, and has weights for each.")
NOT_FLATTENED = Mistake(
    "not-flattened", "A dense unit has a weight for every entry of its input, not only each channel."
)
PADDED_ONCE = Mistake("padded-once", "Padding goes on both sides, so it counts twice in each direction.", True)
NO_FIRST = Mistake("no-first-window", "That counts the window's moves. Add 1 for the place where it starts.")
ROUNDED_UP = Mistake("rounded-up", "A window that would cross the edge is dropped, so round down.", occasional=True)
POOL_WEIGHTS = Mistake("pool-weights", "A pooling layer applies a fixed rule to each window. What would it learn?")
NO_STRIDES = Mistake(
    "no-strides", "After a layer with a stride, neighbouring entries are several pixels apart in the image.", True
)

STORIES = {
    "signs": "A small convolutional network classifies photographs of road signs.",
    "leaves": "A small convolutional network identifies plant diseases from photographs of leaves.",
    "galaxies": "A small convolutional network sorts telescope images of galaxies by their type.",
    "cells": "A small convolutional network classifies blood cells in microscope images.",
}
MOST_PARAMETERS = 100_000  # in a drawn network
Size = Annotated[int, Field(ge=1, le=1_000_000)]
Padding = Annotated[int, Field(ge=0, le=1000)]


class Window(Fields):
    """A layer that slides a square window over its input."""

    size: Size
    stride: Size = 1
    padding: Padding = 0

    @model_validator(mode="before")
    @classmethod
    def _usual_names(cls, table: Any) -> Any:
        """Read "same" and "valid" padding. Pooling windows do not overlap by default."""
        if not isinstance(table, dict) or type(size := table.get("size")) is not int:
            return table
        table = {"stride": size if table.get("type") == "pool" else 1, **table}
        if table.get("padding") == "same" and size % 2 == 0:
            raise ValueError('padding = "same" needs an odd size. Give the padding on each side as a number')
        if table.get("padding") in ("same", "valid"):
            table["padding"] = size // 2 if table["padding"] == "same" else 0
        return table

    def places(self, side: int) -> int:
        return (side + 2 * self.padding - self.size) // self.stride + 1


class Conv(Window):
    type: Literal["conv"]
    filters: Size


class Pool(Window):
    type: Literal["pool"]


class Dense(Fields):
    type: Literal["dense"]
    units: Size = Field(validation_alias=AliasChoices("units", "size", "outputs"))


class Flatten(Fields):
    type: Literal["flatten"]


Layer = Conv | Pool | Dense | Flatten


def _as_shape(value: Any) -> Any:
    """A bare number is a vector's length, and an image with no third side has one channel."""
    sides = value if isinstance(value, list) else [value]
    return [*sides, 1] if len(sides) == 2 else sides


class Data(Fields):
    input: Annotated[list[Size], BeforeValidator(_as_shape), Field(min_length=1, max_length=3)]
    layers: list[Annotated[Layer, Field(discriminator="type")]] = Field(min_length=1, max_length=24)
    story: Literal["signs", "leaves", "galaxies", "cells"] | None = None

    @model_validator(mode="after")
    def _windows_need_an_image(self) -> Self:
        is_flat = len(self.input) == 1
        for number, layer in enumerate(self.layers, 1):
            if is_flat and isinstance(layer, Window):
                raise ValueError(f"layer {number} is a {layer.type} layer, but its input is a vector, not an image")
            is_flat = not isinstance(layer, Window)
        return self


class Conventions(Fields):
    biases: bool = True


class Options(Lesson):
    goal: Literal["rounding"] | None = None


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    def conv(filters: int, stride: int) -> Conv:
        size = dice.choice((3, 5, 7) if stride > 1 else (3, 5))
        return Conv(type="conv", filters=filters, size=size, stride=stride, padding=dice.integer(0, size // 2))

    def pool() -> Pool:
        return Pool(type="pool", size=options.sized(2, 2, dice.integer(2, 3)), stride=2)

    height = width = 2 * dice.integer(10, options.sized(18, 32, 40))
    if options.difficulty == "hard":
        width += 4 * dice.integer(2, 6)
    strides = dice.shuffled((1, 2))
    windows: list[Conv | Pool] = [conv(dice.choice((4, 5, 6, 8, 10, 12)), options.sized(1, *strides)), pool()]
    if options.difficulty != "easy":
        windows.append(conv(dice.choice((14, 15, 16, 18, 20, 24, 32)), options.sized(1, *strides[::-1])))
    if options.difficulty == "hard":
        windows.append(pool())
    sides, drops = [height, width], False
    for layer in windows:
        drops |= any((side + 2 * layer.padding - layer.size) % layer.stride for side in sides)
        sides = list(map(layer.places, sides))
    is_padded = any(layer.padding for layer in windows)
    if min(sides) < 3 or not is_padded or (options.goal and not drops and options.difficulty != "easy"):
        raise Redraw
    if options.goal and not drops:  # with a stride of 1 and an even side, nothing would be dropped
        height = width = height + 1
    dense = [Dense(type="dense", units=dice.integer(3, 12))]
    if options.difficulty == "hard":
        dense.insert(0, Dense(type="dense", units=dice.choice((16, 20, 24, 30, 32, 40, 50))))
    story: Any = dice.choice(list(STORIES))
    return Data(input=[height, width, 3], layers=[*windows, *dense], story=story)


def ask(data: Data, conventions: Conventions) -> list[str]:
    """A dense layer's shape is given by its units, so it is not asked."""
    shapes = [f"shape.{number}" for number, layer in enumerate(data.layers, 1) if not isinstance(layer, Dense)]
    return [*shapes, "parameters.*", "parameters"]


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    sides, counts = list(map(given, data.input)), []
    for number, layer in enumerate(data.layers, 1):
        before = [int(work.value(side)) for side in sides]
        if isinstance(layer, Window) and min(map(layer.places, before[:2])) < 1:
            raise AuthorError(
                f"data.layers: the window of layer {number} has size {layer.size}, but its input is only "
                f"{before[0]} by {before[1]}. Use a smaller window, more padding or a larger input."
            )
        shape = _shape(number, layer, sides, work)
        counts.append(_parameters(number, layer, sides, conventions, work))
        sides = [result_of(item(shape, at)) for at in range(len(work.value(shape)))]
    everything = work.step(
        "parameters",
        total(counts),
        symbol="N",
        prompt="How many learnable parameters does the whole network have?",
        why="Add up the parameters of all the layers.",
        kind="count",
        thousands=True,
        hint=Hint(formula=""),
    )
    work.prefer(work.value(everything) < MOST_PARAMETERS, "a network with fewer parameters")
    _receptive_field(data, work)
    _introduce(data, conventions, work)


def _new_sides(layer: Layer, sides: list[Expr], slip: Mistake | None = None) -> list[Expr]:
    if isinstance(layer, Dense):
        return [given(layer.units)]
    if isinstance(layer, Flatten):
        return [product_of(sides)]

    def places(side: Expr) -> Expr:
        if layer.padding:
            side = side + (given(layer.padding) if slip == PADDED_ONCE else 2 * given(layer.padding))
        moves = side - given(layer.size)
        if layer.stride > 1:
            moves = (ceil if slip == ROUNDED_UP else floor)(ratio(moves, given(layer.stride)))
        return moves if slip == NO_FIRST else moves + 1

    return [places(sides[0]), places(sides[1]), given(layer.filters) if isinstance(layer, Conv) else sides[2]]


def _shape(number: int, layer: Layer, sides: list[Expr], work: Work) -> Expr:
    slips, form, rule = [], "as one number", ""
    if isinstance(layer, Window):
        slips = [NO_FIRST, *[PADDED_ONCE] * bool(layer.padding), *[ROUNDED_UP] * (layer.stride > 1)]
        form = "as [height, width, channels]"
        rule = (
            r"Along a side of length $m$, a window of size $k$ with padding $p$ and stride $s$ fits in "
            r"$\lfloor (m + 2p - k)/s \rfloor + 1$ places. "
        )
        why = "Each filter gives one channel." if isinstance(layer, Conv) else "Each channel is pooled by itself."
    elif isinstance(layer, Dense):
        why = "A dense layer gives one number for each of its units."
    else:
        why = "Flattening lays out every entry of the input in one vector."
    lead = rule
    if isinstance(layer, Window) and any(work.asks(f"shape.{earlier}") for earlier in range(1, number)):
        lead = f"The window has size {layer.size}, padding {layer.padding} and stride {layer.stride}. "
    return work.step(
        f"shape.{number}",
        vector(_new_sides(layer, sides)),
        symbol=rf"\text{{shape}}_{{{number}}}",
        prompt=f"Give the shape of the output of layer {number}, {form}.",
        why=lead + why,
        mistakes={slip: vector(_new_sides(layer, sides, slip)) for slip in slips},
        kind="shape",
        weight=2 if isinstance(layer, Window) else 1,
        hint=rule + why,
        in_full=True,
        cell=_cell(number, layer, "Output shape"),
    )


def _count(layer: Layer, sides: list[Expr], biases: bool, slip: Mistake | None = None) -> Expr:
    if isinstance(layer, Conv):
        outputs, inputs = layer.filters, [given(layer.size)] * 2 + sides[2:] * (slip != NO_CHANNELS)
    elif isinstance(layer, Dense):
        outputs, inputs = layer.units, sides[-1:] if slip == NOT_FLATTENED else sides
    else:
        return given(layer.size) ** 2 * sides[2] if isinstance(layer, Pool) and slip else constant(0)
    weights = product_of(inputs)
    return (weights + 1 if biases and slip != NO_BIAS else weights) * given(outputs)


def _parameters(number: int, layer: Layer, sides: list[Expr], conventions: Conventions, work: Work) -> Expr:
    bias, slips = ", and one bias" * conventions.biases, [NO_BIAS] * conventions.biases
    if isinstance(layer, Conv):
        why = f"Each filter has a weight for every place in its window and every input channel{bias}."
        slips += [NO_CHANNELS]
    elif isinstance(layer, Dense):
        why = f"Each unit has a weight for every entry of the input{bias}."
        if len(sides) > 1:
            why = f"Flattened, the input has {work.value(product_of(sides))} entries. {why}"
        slips += [NOT_FLATTENED] * (len(sides) > 1)
    else:
        why, slips = (
            "This layer applies a fixed rule, so it has nothing to learn.",
            [POOL_WEIGHTS] * isinstance(layer, Pool),
        )
    return work.step(
        f"parameters.{number}",
        _count(layer, sides, conventions.biases),
        symbol=f"N_{{{number}}}",
        prompt=f"How many learnable parameters does layer {number} have?",
        why=why,
        mistakes={slip: _count(layer, sides, conventions.biases, slip) for slip in slips},
        kind="count",
        thousands=True,
        weight=2 if isinstance(layer, Conv | Dense) else 1,
        hint="Ask what one filter or unit of this layer has to learn, if anything, and then how many there are.",
        in_full=True,
        cell=_cell(number, layer, "Parameters"),
    )


def _receptive_field(data: Data, work: Work) -> None:
    windows = [layer for layer in data.layers if isinstance(layer, Window)]
    if not windows:
        return
    growths = [given(layer.size) - 1 for layer in windows]
    gaps = [[given(each.stride) for each in windows[:at] if each.stride > 1] for at in range(len(windows))]
    work.step(
        "field",
        total([1, *(product_of([growth, *gap]) for growth, gap in zip(growths, gaps, strict=True))]),
        symbol="r",
        prompt=f"Find the width, in input pixels, of the receptive field of one entry in the output of layer "
        f"{len(windows)}. Ignore the edges of the image.",
        why="Start from one pixel. A window of size $k$ widens the field by $k - 1$ steps, and the length of a step is "
        "the product of the strides of the layers before it.",
        mistakes={NO_STRIDES: total([1, *growths])},
        kind="count",
        weight=2,
        hint=Hint(formula=""),
    )


def _described(layer: Layer) -> str:
    if isinstance(layer, Dense):
        return f"dense, {layer.units} unit{'s' * (layer.units > 1)}"
    if isinstance(layer, Flatten):
        return "flatten"
    window = rf"${layer.size} \times {layer.size}$"
    if isinstance(layer, Pool):
        return f"max pooling, {window}"
    return f"convolution, {layer.filters} filter{'s' * (layer.filters > 1)} of {window}"


def _cell(number: int, layer: Layer, column: str) -> Cell:
    instruction = "Fill in the table for each layer. Write a shape as [height, width, channels]."
    return Cell("Layers", "Layer", str(number), column, instruction, (("Type", _described(layer).split(",")[0]),))


def _introduce(data: Data, conventions: Conventions, work: Work) -> None:
    windows = [layer for layer in data.layers if isinstance(layer, Window)]
    rows = tuple(
        (
            str(number),
            _described(layer),
            *(map(str, (layer.stride, layer.padding)) if isinstance(layer, Window) else ("", "")),
        )
        for number, layer in enumerate(data.layers, 1)
    )
    shape, columns = r",\ ".join(map(str, data.input)), 4 if windows else 2
    work.say(
        STORIES[data.story] if data.story else "Work out the size of a neural network from its architecture.",
        f"The input has shape $[{shape}]$: its height, width and number of channels."
        if len(data.input) > 1
        else f"The input is a vector of length ${shape}$.",
        Table(("Layer", "Type", "Stride", "Padding")[:columns], tuple(row[:columns] for row in rows), "clcc"[:columns]),
    )
    if any(layer.padding for layer in windows):
        work.state("The padding is the number of rows or columns of zeros added on each side.")
    if any(layer.stride > 1 for layer in windows):
        work.state("A window that would cross the edge of its padded input is dropped.")
    first_flat = next((layer for layer in data.layers if not isinstance(layer, Window)), None)
    if isinstance(first_flat, Dense) and len(data.input) > 1:
        work.state("A dense layer flattens its input.")
    if any(name.startswith("parameters") for name in work.asked()):
        work.state("Every filter and every dense unit has one bias." if conventions.biases else "No layer has biases.")


TOPIC = Topic(
    "Neural networks",
    "Shapes and parameter counts",
    "Follow an image through a convolutional network, and count its parameters.",
    order=1240,
)
FAMILY = Family("The size of a network", Data, Conventions, Options, draw, solve, ask, topic=TOPIC)
