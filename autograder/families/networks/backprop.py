"""Pass an input forward through a small network, propagate the error back, and update the weights."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from autograder.authoring import AuthorError, Diagram, Dice, E, Edge, Expr, Family, Fields, Figure, Hint, Lesson, Like
from autograder.authoring import Mistake, Positive, Redraw, Rows, Text, Topic, Vector, Vertex, Work, any_of, constant
from autograder.authoring import dot, given, item, literal, log, maths, named, outer, ratio, relu, result_of, sigmoid
from autograder.authoring import softmax, tanh, tex, total, transpose, variable, worked

NO_BIAS = Mistake("no-bias", "Each unit adds its bias to the weighted sum of its inputs.", occasional=True)
NO_ACTIVATION = Mistake("no-activation", "A layer receives the activations of the layer before, not its sums.", True)
TRANSPOSED = Mistake(
    "transposed", "A row of the matrix belongs to one receiving unit, and a column to one input.", True
)
NOT_HALVED = Mistake("not-halved", "This loss has a factor of one half in front of the sum.")
HALVED = Mistake("halved", "This loss has no factor of one half, so its derivative has a factor of 2.")
FLIPPED_ERROR = Mistake("flipped-error", "The derivative has the output minus the target, not the other way round.")
NO_SLOPE = Mistake("no-slope", "The chain rule also passes through the activation. Multiply by its derivative.", True)
EXTRA_SLOPE = Mistake("extra-slope", "With cross-entropy, the activation's derivative cancels. Do not apply it again.")
UPDATED_WEIGHTS = Mistake(
    "updated-weights", "Propagate the error back through the old weights. All updates come afterwards.", True
)
ASCENT = Mistake("ascent", "That step goes uphill. Subtract the gradient to lower the loss.")
NO_RATE = Mistake("no-rate", "Multiply the gradient by the learning rate before you subtract it.", occasional=True)

Activation = Literal["sigmoid", "relu", "tanh", "linear", "softmax"]
FUNCTIONS = {"sigmoid": sigmoid, "relu": relu, "tanh": tanh, "softmax": softmax, "linear": constant}
NAMES = {"sigmoid": "sigmoid", "relu": "ReLU", "tanh": "tanh", "softmax": "softmax", "linear": "linear"}
DEFINITIONS = {
    "sigmoid": r"The sigmoid is $\sigma(z) = 1 / (1 + e^{-z})$.",
    "relu": r"ReLU is $\max(0, z)$.",
    "softmax": r"Softmax gives $a_i = e^{z_i} / \sum_k e^{z_k}$.",
    "linear": "A linear unit outputs its sum unchanged.",
}
SLOPES = {
    "sigmoid": "The sigmoid's derivative is $a(1 - a)$.",
    "relu": "ReLU's derivative is 1 where the sum is positive, and 0 elsewhere.",
    "tanh": "The derivative of tanh is $1 - a^2$.",
    "softmax": r"Each softmax output depends on every sum: $\partial a_i / \partial z_k$ is $a_i(1 - a_i)$ if $i = k$, "
    "and $-a_i a_k$ otherwise.",
    "linear": "A linear unit's derivative is 1.",
}
MOST_LAYERS_DRAWN, MOST_WEIGHTS_DRAWN = 3, 9  # the second is for one layer
# By whether the network classifies, and its number of outputs.
STORIES = {
    (False, 1): ("the change in a river's level", "tomorrow's change in temperature", "a shop's profit or loss"),
    (False, 2): ("a drone's drift east and north", "the changes in two share prices"),
    (True, 1): ("whether an email is spam", "whether a part will fail", "whether a customer will return"),
    (True, 2): ("which of two species a flower is", "which of two teams will win"),
}


class Layer(Fields):
    W: Rows
    b: Vector | None = None
    activation: Activation


class Data(Fields):
    x: Vector
    layers: list[Layer] = Field(min_length=1, max_length=8)
    target: Vector | None = None
    rate: Positive | None = None
    predicts: Text | None = None  # completes "A small neural network predicts"

    @model_validator(mode="before")
    @classmethod
    def _in_full(cls, table: Any) -> Any:
        """A flat `W` is one unit's weights, unless the layer has only one input. A softmax's target may be a class."""
        if not isinstance(table, dict) or not isinstance(table.get("layers"), list):
            return table
        inputs, layers = len(table["x"]) if isinstance(table.get("x"), list) else 1, []
        for layer in table["layers"]:
            if isinstance(layer, dict) and "W" in layer:
                weights = layer["W"] if isinstance(layer["W"], list) else [layer["W"]]
                is_a_row = inputs > 1 and not any(isinstance(each, list) for each in weights)
                layer = layer | {"W": [weights] if is_a_row else weights}
                inputs = len(layer["W"])
            layers.append(layer)
        last, target = layers[-1] if layers and isinstance(layers[-1], dict) else {}, table.get("target")
        if last.get("activation") == "softmax" and type(target) is int and 1 <= target <= inputs:
            table = table | {"target": [int(unit == target) for unit in range(1, inputs + 1)]}
        return table | {"layers": layers}

    @model_validator(mode="after")
    def _sizes_fit(self) -> Self:
        inputs = len(self.x)
        for number, layer in enumerate(self.layers, 1):
            if len(layer.W[0]) != inputs:
                raise ValueError(
                    f"W of layer {number} has {len(layer.W[0])} columns but needs {inputs}: it has a row for each "
                    "unit, and a column for each input"
                )
            inputs = len(layer.W)
            if inputs > 10:
                raise ValueError(f"layer {number} has {inputs} units, and the most is 10")
            if layer.b is not None and len(layer.b) != inputs:
                raise ValueError(
                    f"b of layer {number} has {len(layer.b)} entries but needs {inputs}: one for each unit"
                )
        if self.target is not None and len(self.target) != inputs:
            raise ValueError(f"target has {len(self.target)} entries but needs {inputs}: one for each output")
        if self.rate is not None and self.target is None:
            raise ValueError("there is a rate but no target. Add one, or remove the rate for a forward pass only")
        return self


class Conventions(Fields):
    loss: Literal["half-sse", "sse", "cross-entropy"] = "half-sse"
    update_biases: bool = True


class Options(Lesson):
    activation: Literal["sigmoid", "relu", "tanh"] | None = None
    outputs: int | None = Field(None, ge=1, le=2)
    goal: Literal["dead-unit"] | None = None


def _roughly(activation: str, z: float) -> float:
    return max(0, z) if activation == "relu" else math.tanh(z) if activation == "tanh" else 1 / (1 + math.exp(-z))


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    """Draw the hidden sums first, so that no unit is saturated, and then the biases that give them."""
    by_hand = options.goal or not options.calculator
    usual: str = "relu" if by_hand else options.sized("relu", "sigmoid", "tanh")
    hidden = options.activation or usual
    if options.goal and hidden != "relu":
        raise AuthorError('draw: only a ReLU unit can be dead. Set activation = "relu", or remove the goal.')
    outputs, is_relu = options.outputs or options.sized(1, 1, 2), hidden == "relu"
    unit = Fraction(1) if is_relu else Fraction(1, 2)

    def number(most: int) -> int:
        return dice.choice([-1, 1]) * dice.integer(1, most)

    x = [dice.choice([-1, 1, 1]) * size for size in dice.sample([1, 2, 3], 2)]
    if is_relu:
        sums = dice.shuffled([-dice.integer(1, 3), *dice.sample([1, 2, 3], 1 + (options.difficulty != "easy"))])
    else:
        sums = [dice.choice([-1, 1]) * size for size in dice.sample([1, 2] if hidden == "tanh" else [1, 2, 3, 4], 2)]
    first = [[number(3) for _ in x] for _ in sums]
    biases = [z - sum(w * each for w, each in zip(row, x, strict=True)) for z, row in zip(sums, first, strict=True)]
    if not all(0 < abs(each) <= 6 for each in biases) or first[0][1] == first[1][0] or first[0] == first[1]:
        raise Redraw
    is_classifier = conventions.loss == "cross-entropy"
    scale = Fraction(1, 2) if is_classifier or not is_relu else Fraction(1)
    second = [
        [dice.choice([-1, 1]) * scale * size for size in dice.sample([1, 2, 3, 4], len(sums))] for _ in range(outputs)
    ]
    last = [scale * number(3) for _ in second]
    activations = [_roughly(hidden, float(unit * z)) for z in sums]
    scores = [
        b + sum(w * a for w, a in zip(row, activations, strict=True)) for row, b in zip(second, last, strict=True)
    ]
    if not all(0.2 < abs(each) <= (2 if is_classifier else 8) for each in scores):
        raise Redraw
    if is_classifier:
        target = dice.shuffled([0, 1])[:outputs]
    else:
        target = [round(each) + dice.choice([-1, 1]) * dice.integer(1 + is_relu, 2 + is_relu) for each in scores]
    output = "linear" if not is_classifier else "sigmoid" if outputs == 1 else "softmax"
    layers = [
        {"W": [[unit * w for w in row] for row in first], "b": [unit * b for b in biases], "activation": hidden},
        {"W": second, "b": last, "activation": output},
    ]
    rate = Fraction(1, dice.choice([10, 20] if is_relu and not is_classifier else [2, 5, 10]))
    predicts = dice.choice(STORIES[is_classifier, outputs]) + " from two standardised measurements"
    return Data.model_validate({"x": x, "layers": layers, "target": target, "rate": rate, "predicts": predicts})


def ask(data: Data, conventions: Conventions) -> list[str]:
    sums = [f"z.{number}" for number, layer in enumerate(data.layers, 1) if layer.activation != "linear"]
    return [*sums, "a.*", "loss", "delta.*", "gradient.*", "W.1"]


@dataclass(frozen=True)
class Pass:
    """One layer's formulas in the forward pass."""

    number: int
    layer: Layer
    inputs: Expr
    weights: Expr
    sums: Expr
    outputs: Expr


def _of(letter: str, number: int) -> str:
    bold = rf"\boldsymbol{{{letter}}}" if letter.startswith("\\") else rf"\mathbf{{{letter}}}"
    return f"{bold}^{{({number})}}"


def _form(layer: Layer, *, matrix: bool = False) -> str:
    if not matrix:
        return ", as a vector" * (len(layer.W) > 1)
    return f", as a {len(layer.W)} by {len(layer.W[0])} matrix" if len(layer.W) > 1 else ", as a row"


def solve(data: Data, conventions: Conventions, work: Work) -> None:
    _check_loss(data, conventions)
    passes = _forward(data, work)
    _introduce(data, conventions, work)
    if data.target is None:
        return
    _loss(passes[-1], data.target, conventions, work)
    _derivation(data.layers[-1], conventions, work)
    delta = _output_delta(passes[-1], data.target, conventions, work)
    for this in reversed(passes):
        updated = _gradient_and_update(this, delta, data.rate, conventions, work)
        if this.number > 1:
            delta = _hidden_delta(passes[this.number - 2], this, delta, updated, work)


def _check_loss(data: Data, conventions: Conventions) -> None:
    if conventions.loss != "cross-entropy" or data.target is None:
        return
    if (output := data.layers[-1].activation) not in ("sigmoid", "softmax"):
        raise AuthorError(
            f"conventions.loss: cross-entropy needs a sigmoid or softmax output, and this one is {output}."
        )
    if not all(0 <= each <= 1 for each in data.target) or (output == "softmax" and sum(data.target) != 1):
        raise AuthorError("data.target: for cross-entropy each entry is from 0 to 1, and with softmax they sum to 1.")


def _forward(data: Data, work: Work) -> list[Pass]:
    passes: list[Pass] = []
    for number, layer in enumerate(data.layers, 1):
        inputs = passes[-1].outputs if passes else given(data.x, r"\mathbf{x}")
        weights = given(layer.W, _of("W", number))

        def biased(product: Expr, layer: Layer = layer, number: int = number) -> Expr:
            return product if layer.b is None else product + given(layer.b, _of("b", number))

        mistakes: dict[Mistake, Like] = {NO_BIAS: weights @ inputs} if any(layer.b or ()) else {}
        if passes and passes[-1].layer.activation != "linear":
            mistakes[NO_ACTIVATION] = biased(weights @ passes[-1].sums)
        if len(layer.W) == len(layer.W[0]) > 1:
            mistakes[TRANSPOSED] = biased(transpose(weights) @ inputs)
        sums = work.step(
            f"z.{number}",
            biased(weights @ inputs),
            symbol=_of("z", number),
            prompt=f"Compute ${_of('z', number)}${_form(layer)}.",
            why="Each unit takes the weighted sum of its inputs" + (", and adds its bias." if layer.b else "."),
            mistakes=mistakes,
            hint=Hint(),
        )
        is_linear, is_last = layer.activation == "linear", number == len(data.layers)
        outputs = work.step(
            f"a.{number}",
            FUNCTIONS[layer.activation](sums),
            symbol=_of("a", number),
            prompt=f"Compute {'the output ' * is_last}${_of('a', number)}${_form(layer)}.",
            why="A linear unit outputs its sum." if is_linear else f"Apply the {NAMES[layer.activation]} function.",
            hint=Hint("Find the layer's weighted sums, and apply its activation to them."),
        )
        passes.append(Pass(number, layer, inputs, weights, sums, outputs))
    return passes


def _loss_tex(layer: Layer, conventions: Conventions) -> str:
    """The loss, in the output layer's activations."""
    over, a, y = (r"\sum_i ", "a_i", "y_i") if len(layer.W) > 1 else ("", "a", "y")
    if conventions.loss != "cross-entropy":
        return r"\frac{1}{2} " * (conventions.loss == "half-sse") + f"{over}({a} - {y})^2"
    if layer.activation == "softmax":
        return rf"-{over}{y} \ln {a}"
    return rf"-{over}\bigl({y} \ln {a} + (1 - {y}) \ln(1 - {a})\bigr)"


def _loss(last: Pass, target: Sequence[Fraction], conventions: Conventions, work: Work) -> None:
    pairs = [(item(last.outputs, index), y) for index, y in enumerate(target)]
    mistakes: dict[Mistake, Like] = {}
    if conventions.loss == "cross-entropy":
        shares = pairs + [(1 - a, 1 - y) for a, y in pairs] * (last.layer.activation == "sigmoid")
        formula = -total(log(a, E) if y == 1 else given(y) * log(a, E) for a, y in shares if y)
    else:
        squares = total((a - given(y)) ** 2 for a, y in pairs)
        halved = ratio(1, 2) * squares
        formula, mistakes = (
            (squares, {HALVED: halved}) if conventions.loss == "sse" else (halved, {NOT_HALVED: squares})
        )
    work.step(
        "loss",
        named(_loss_tex(last.layer, conventions), formula),
        symbol="J",
        prompt="Compute the loss $J$.",
        why="Compare the output with the target.",
        mistakes=mistakes,
        hint=Hint(),
    )


def _relu_slope(values: Expr) -> Expr:
    return named(r"\text{ReLU}'(\mathbf{z})", result_of(values > 0))


def _through(activation: str, outputs: Expr, pull: Expr) -> Expr:
    """The derivative by a layer's sums, from the derivative by its outputs."""
    if activation == "softmax":
        return outputs * (pull - worked(dot(outputs, pull)))
    if activation == "linear":
        return pull
    slopes = {"sigmoid": outputs * (1 - outputs), "tanh": 1 - outputs**2, "relu": _relu_slope(outputs)}
    return worked(pull) * worked(slopes[activation])


def _derivation(layer: Layer, conventions: Conventions, work: Work) -> None:
    if len(layer.W) > 1 or layer.activation in ("relu", "softmax"):
        return
    a, y = variable("a"), variable("y")
    slope = {"sigmoid": a * (1 - a), "tanh": 1 - a**2}.get(layer.activation)
    pull = 2 * (a - y) if conventions.loss == "sse" else a - y
    cancels = conventions.loss == "cross-entropy"
    formula = pull if cancels or slope is None else pull * slope
    mistakes: dict[Mistake, Like] = {FLIPPED_ERROR: -formula}
    if slope is not None:
        mistakes |= {EXTRA_SLOPE: pull * slope} if cancels else {NO_SLOPE: pull}
    work.step(
        "formula",
        formula,
        symbol=r"\partial J / \partial z",
        prompt=r"Derive $\partial J / \partial z$ for the output unit, in terms of its output $a$ and the target $y$.",
        why=_why_at_the_output(layer, conventions),
        mistakes=mistakes,
        variables=["a", "y"],
        hint="Differentiate the loss by the output, and the output by the sum. Multiply the two.",
    )


def _why_at_the_output(layer: Layer, conventions: Conventions) -> str:
    if conventions.loss == "cross-entropy":
        return f"The derivatives of the {NAMES[layer.activation]} and the logarithm cancel, which leaves the error."
    return f"Multiply the derivative of the loss by that of the activation. {SLOPES[layer.activation]}"


def _output_delta(last: Pass, target: Sequence[Fraction], conventions: Conventions, work: Work) -> Expr:
    error, activation = last.outputs - given(target, r"\mathbf{y}"), last.layer.activation
    pull = 2 * error if conventions.loss == "sse" else error
    mistakes: dict[Mistake, Like] = {}
    if conventions.loss == "cross-entropy":
        formula = error
        if activation == "sigmoid":
            mistakes[EXTRA_SLOPE] = _through(activation, last.outputs, error)
    else:
        formula = _through(activation, last.outputs, pull)
        mistakes |= {HALVED: formula / 2} if conventions.loss == "sse" else {NOT_HALVED: 2 * formula}
        if activation != "linear":
            mistakes[NO_SLOPE] = pull
    why = _why_at_the_output(last.layer, conventions)
    return _delta_step(last, formula, why, {FLIPPED_ERROR: -formula, **mistakes}, work)


def _hidden_delta(this: Pass, following: Pass, delta: Expr, updated: Expr | None, work: Work) -> Expr:
    activation, pull = this.layer.activation, transpose(following.weights) @ delta
    formula = _through(activation, this.outputs, pull)
    if activation == "relu":
        formula = any_of(worked(pull) * _relu_slope(this.sums), formula)
    mistakes: dict[Mistake, Like] = {} if activation == "linear" else {NO_SLOPE: pull}
    if updated is not None:
        mistakes[UPDATED_WEIGHTS] = _through(activation, this.outputs, transpose(updated) @ delta)
    why = f"Send the next layer's deltas back through its weights, then through the activation. {SLOPES[activation]}"
    return _delta_step(this, formula, why, mistakes, work)


def _delta_step(this: Pass, formula: Expr, why: str, mistakes: dict[Mistake, Like], work: Work) -> Expr:
    symbol = _of(r"\delta", this.number)
    return work.step(
        f"delta.{this.number}",
        formula,
        symbol=symbol,
        prompt=rf"Compute ${symbol} = \partial J / \partial {_of('z', this.number)}${_form(this.layer)}.",
        why=why,
        mistakes=mistakes,
        hint=Hint(),
    )


def _gradient_and_update(
    this: Pass, delta: Expr, rate: Fraction | None, conventions: Conventions, work: Work
) -> Expr | None:
    """Define a layer's gradient and its step. Returns its new weights, if there is a rate."""
    layer, number = this.layer, this.number
    weights = _of("W", number)
    gradient = work.step(
        f"gradient.{number}",
        outer(delta, this.inputs),
        symbol=rf"\frac{{\partial J}}{{\partial {weights}}}",
        prompt=rf"Compute the gradient $\partial J / \partial {weights}${_form(layer, matrix=True)}.",
        why="A weight's gradient is the delta of the unit that it enters, times the value that it carries.",
        mistakes={TRANSPOSED: outer(this.inputs, delta)} if len(layer.W) == len(layer.W[0]) > 1 else {},
        hint=Hint(),
    )
    if rate is None:
        return None

    def update(letter: str, old: Expr, slope: Expr, why: str) -> Expr:
        step, form = given(rate, r"\eta") * slope, _form(layer, matrix=letter == "W")
        return work.step(
            f"{letter}.{number}",
            old - step,
            symbol=rf"{_of(letter, number)}_{{\text{{new}}}}",
            prompt=f"Compute ${_of(letter, number)}$ after one step of gradient descent{form}.",
            why=why,
            mistakes={ASCENT: old + step, NO_RATE: old - slope},
            hint=Hint(),
        )

    updated = update("W", this.weights, gradient, "Step against the gradient.")
    if not work.asks(f"W.{number}"):  # a reference would put this step into the next delta's solution
        updated = this.weights - given(rate) * gradient
    if layer.b is not None and conventions.update_biases:
        update("b", given(layer.b, _of("b", number)), delta, "A bias's gradient is its unit's delta.")
    return updated


def _diagram(data: Data) -> Diagram:
    sizes = [len(data.x), *(len(layer.W) for layer in data.layers)]

    def name(column: int, row: int) -> str:
        return f"unit {row + 1} of layer {column}" if column else f"input {row + 1}"

    vertices, edges = [], []
    for row in range(sizes[0]):
        vertices.append(Vertex(name(0, row), (0, (sizes[0] - 1) / 2 - row), f"$x_{row + 1}$"))
    for column, layer in enumerate(data.layers, 1):
        heading = f"Layer {column}: {NAMES[layer.activation]}"
        vertices.append(Vertex(heading, (column, (max(sizes) - 1) / 2 + 0.75), heading, "text"))
        for row, weights in enumerate(layer.W):
            bias = f"bias {maths(layer.b[row])}" if layer.b else ""
            at = column, (sizes[column] - 1) / 2 - row
            vertices.append(Vertex(name(column, row), at, f"$a^{{({column})}}_{row + 1}$", note=bias))
            edges += [Edge(name(column - 1, source), name(column, row), maths(w)) for source, w in enumerate(weights)]
    return Diagram(tuple(vertices), tuple(edges), unit=(min(150, 390 / len(data.layers)), 72))


def _introduce(data: Data, conventions: Conventions, work: Work) -> None:
    last = data.layers[-1]
    task = f"predicts {literal(data.predicts)}" if data.predicts else "is given an input"
    work.say(f"A small neural network {task}.")
    shapes = [(len(layer.W), len(layer.W[0])) for layer in data.layers]
    if len(shapes) <= MOST_LAYERS_DRAWN and all(
        math.prod(each) <= MOST_WEIGHTS_DRAWN and max(each) <= 4 for each in shapes
    ):
        work.say(Figure((_diagram(data),), "A network, with the weight on each arrow."))
    else:
        for number, layer in enumerate(data.layers, 1):
            bias = f" and ${_of('b', number)} = {tex.value(layer.b)}$" if layer.b else ", and no bias"
            work.say(
                f"Layer {number} ({NAMES[layer.activation]}) has ${_of('W', number)} = {tex.value(layer.W)}${bias}."
            )
    facts = rf"The input is $\mathbf{{x}} = {tex.value(data.x)}$"
    if data.target:
        one = len(data.target) == 1
        target = f"y = {tex.value(data.target[0])}" if one else rf"\mathbf{{y}} = {tex.value(data.target)}"
        facts += f" and the target is ${target}$. The loss is $J = {_loss_tex(last, conventions)}$, where "
        facts += "$a$ is the output" if one else "$a_i$ is output $i$"
    if data.rate and any(work.asks(f"{each}.{n}") for each in "Wb" for n in range(1, len(data.layers) + 1)):
        facts += rf". The learning rate is $\eta = {tex.value(data.rate)}$"
    work.say(facts + ".")
    work.state(
        r"In layer $l$, $\mathbf{z}^{(l)}$ holds the units' weighted sums, with any biases, and $\mathbf{a}^{(l)}$ "
        r"their activations. Row $i$ of $\mathbf{W}^{(l)}$ holds the weights into unit $i$.",
        *(words for name, words in DEFINITIONS.items() if any(layer.activation == name for layer in data.layers)),
    )
    relus = (f"z.{number}" for number, layer in enumerate(data.layers, 1) if layer.activation == "relu")
    if data.target and any(0 in work.valid[name][0] for name in relus):
        work.state("The derivative of ReLU at 0 is taken to be 0.")
    if data.rate and not conventions.update_biases and any(layer.b for layer in data.layers):
        work.state("The biases are not updated.")


TOPIC = Topic(
    "Neural networks",
    "Backpropagation",
    "Pass an input through a small network, propagate the error back, and update the weights.",
    order=1220,
)
SYMBOLS = {"weights": "W", "bias": "b", "features": "x", "label": "y", "rate": "eta", "loss": "J"}
FAMILY = Family("Backpropagation", Data, Conventions, Options, draw, solve, ask, topic=TOPIC, symbols=SYMBOLS)
