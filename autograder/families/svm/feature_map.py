"""Find features whose inner product is a polynomial kernel."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from itertools import combinations_with_replacement

from pydantic import Field, model_validator

from autograder.authoring import Dice, Expr, Family, Fields, Hint, Lesson, Like, Mistake, Redraw, Rows, Topic, Work
from autograder.authoring import any_of, at, constant, feature_names, given, item, linalg, listing, named, product_of
from autograder.authoring import sqrt, tex, total, variable, vector
from autograder.families.svm.shared import KERNEL_SYMBOLS, K, Kernel, Linear, Polynomial

NO_WEIGHTS = Mistake("no-weights", "These are the right monomials. Now account for their coefficients.", True)
NO_ROOTS = Mistake(
    "no-roots", "Each feature's coefficient appears twice in the inner product: once for x and once for z.", True
)
NO_CROSS = Mistake("no-cross-terms", "Remember the cross terms, in which different coordinates are multiplied.", True)
TOP_ONLY = Mistake("top-degree-only", "The kernel's constant also produces terms of lower degree.", True)
REPEATS = Mistake(
    "repeated-terms", "Products that differ only in the order of their factors can share a feature.", True
)

MOST_FEATURES = 35
Monomial = Counter[int]  # the power of each coordinate, by its number


class Data(Fields):
    kernel: Kernel
    dimension: int = Field(ge=1, le=10)
    x: Rows | None = None

    @property
    def polynomial(self) -> Polynomial:
        linear = Polynomial(type="polynomial", degree=1, c=Fraction(0))
        return self.kernel if isinstance(self.kernel, Polynomial) else linear

    @property
    def symbols(self) -> int:
        """How many terms are inside the kernel's brackets."""
        return self.dimension + bool(self.polynomial.c)

    @model_validator(mode="after")
    def _has_a_short_map(self) -> Data:
        if not isinstance(self.kernel, (Polynomial, Linear)):
            raise ValueError(f"kernel: no finite map gives the {self.kernel.type} kernel. Use a polynomial one")
        if self.polynomial.c < 0:
            raise ValueError("kernel: no real map gives a kernel whose c is negative. Use c = 0 or more")
        if (size := math.comb(self.symbols + self.polynomial.degree - 1, self.polynomial.degree)) > MOST_FEATURES:
            raise ValueError(f"the map has {size} features, over {MOST_FEATURES}. Lower the degree or the dimension")
        if self.x is not None and (len(self.x), len(self.x[0])) != (2, self.dimension):
            raise ValueError(f"x needs two points of dimension {self.dimension}")
        return self


class Options(Lesson):
    degree: int | None = Field(None, ge=2, le=3)
    dimension: int | None = Field(None, ge=1, le=3)


def draw(dice: Dice, options: Options, conventions: Fields) -> Data:
    degree, dimension = options.degree or options.sized(2, 2, 3), options.dimension or options.sized(1, 2, 2)
    c = dice.integer(1, 12 if degree == 2 else 8)
    x = [[dice.choice((1, -1)) * dice.integer(1, 9) for _ in range(dimension)] for _ in range(2)]
    largest = (99 if degree == 2 else 30) if options.calculator else (20 if degree == 2 else 6)
    if x[0] == x[1] or abs(linalg.inner(*x)) < 2 or not 2 < abs(linalg.inner(*x) + c) <= largest:
        raise Redraw
    kernel = {"type": "polynomial", "degree": degree, "c": c}
    return Data.model_validate({"kernel": kernel, "dimension": dimension, "x": x})


def solve(data: Data, conventions: Fields, work: Work) -> None:
    names, degree = feature_names(data.dimension), data.polynomial.degree
    point, other = (", ".join(f"{letter}_{{{i}}}" for i in range(1, data.dimension + 1)) for letter in "xz")
    work.say(
        "A kernel computes the inner product of two points in a feature space, without mapping either of them.",
        rf"Consider {data.kernel.definition()}, where $\mathbf{{x}} = ({point})$ and $\mathbf{{z}} = ({other})$.",
    )
    terms = _expansion(data)

    def features(weight: Callable[[Fraction], Like], keep: Callable[[Monomial], bool] = lambda _: True) -> Expr:
        return vector(
            product_of([weight(coefficient), *(variable(names[i - 1]) ** power for i, power in powers.items())])
            for coefficient, powers in terms
            if keep(powers)
        )

    expanded = f" + {tex.BREAK}".join(
        _term_tex("" if weight == 1 else tex.value(weight), powers, "xz") for weight, powers in terms
    )
    shown = rf",\ {tex.BREAK}".join(_term_tex(_root_tex(weight), powers, "x") for weight, powers in terms)
    # The terms that a student keeps, for each mistake that leaves some out.
    kept: dict[Mistake, Callable[[Monomial], bool]] = {
        NO_CROSS: lambda powers: len(powers) < 2,
        TOP_ONLY: lambda powers: powers.total() == degree,
    }
    coordinates = listing([f"${tex.formula(variable(name))}$" for name in names])
    own = work.step(
        "map",
        features(sqrt),
        symbol=r"\Phi(\mathbf{x})",
        prompt=rf"Find a feature map $\Phi$ such that $\Phi(\mathbf{{x}}) \cdot \Phi(\mathbf{{z}}) = {K}$. "
        rf"Write $\Phi(\mathbf{{x}})$ as a vector, in terms of {coordinates}.",
        why=f"Expanding the kernel gives ${K} = {expanded}$. Each term is a monomial in "
        r"$\mathbf{x}$ times the same monomial in $\mathbf{z}$, so we take that monomial as a feature and scale it by "
        "the square root of the coefficient. Any other map with the same inner product is also correct.",
        mistakes={
            NO_WEIGHTS: features(lambda _: 1),
            NO_ROOTS: features(constant),
            **{mistake: features(sqrt, keep) for mistake, keep in kept.items()},
        },
        kind="feature-map",
        weight=5,
        variables=names,
        tex=f"[{shown}]",
        hint=Hint(
            r"Expand the kernel, and write each term as a function of $\mathbf{x}$ times the same function of "
            r"$\mathbf{z}$. How must the term's coefficient be shared between the two?",
            r"K(\mathbf{x}, \mathbf{z}) = \Phi(\mathbf{x}) \cdot \Phi(\mathbf{z})",
        ),
    )
    counting = f" Each is a product of {degree} factors, chosen with repetition from the {data.symbols} terms "
    counting += "inside the kernel's brackets."
    work.step(
        "size",
        named(rf"\binom{{{data.symbols + degree - 1}}}{{{degree}}}", len(terms)),
        symbol="m",
        prompt="What is the smallest number of features that a feature map for this kernel can have? "
        "Count a constant feature too, if there is one.",
        why="We need one feature for each distinct monomial in the expansion."
        + counting * (degree > 1 and data.symbols > 1),
        mistakes={
            REPEATS: data.symbols**degree,
            **{mistake: sum(keep(powers) for _, powers in terms) for mistake, keep in kept.items()},
        },
        kind="count",
        hint="Expand the kernel, collect like terms, and count the distinct monomials.",
    )
    if data.x is not None:
        a, b = given(data.x[0], r"\mathbf{x}"), given(data.x[1], r"\mathbf{z}")
        product = r"\Phi(\mathbf{x}) \cdot \Phi(\mathbf{z})"
        # A student may map both points with their own features, and not use the kernel.
        first, second = (dict(zip(names, map(given, point), strict=True)) for point in data.x)
        entries = [item(own, index) for index in range(len(terms))]
        by_own_map = total(at(entry, first) * at(entry, second) for entry in entries)
        both = [left * right for left, right in zip(*data.x, strict=True)]
        addends = [
            (weight * math.prod(both[i - 1] ** n for i, n in powers.items()), powers) for weight, powers in terms
        ]
        short = {mistake: sum(each for each, powers in addends if keep(powers)) for mistake, keep in kept.items()}
        work.step(
            "product",
            any_of(data.kernel.of(a, b), by_own_map),
            symbol=product,
            prompt=rf"Compute ${product}$ for $\mathbf{{x}} = {tex.point(data.x[0])}$ and "
            rf"$\mathbf{{z}} = {tex.point(data.x[1])}$, where $\Phi$ is a feature map for this kernel.",
            why="There is no need to map either point, since the kernel gives the inner product directly.",
            mistakes={**data.kernel.mistakes(a, b), **short},
            weight=2,
            hint=Hint(),
        )


def _expansion(data: Data) -> list[tuple[Fraction, Monomial]]:
    """The multinomial theorem, highest degree first. The constant counts as coordinate 0."""
    kernel, terms = data.polynomial, []
    for picks in combinations_with_replacement(range(0 if kernel.c else 1, data.dimension + 1), kernel.degree):
        powers = Counter(picks)
        orders = math.factorial(kernel.degree) // math.prod(map(math.factorial, powers.values()))
        terms.append((orders * kernel.c ** powers.pop(0, 0), powers))
    return sorted(terms, key=lambda term: -term[1].total())


def _root_tex(square: Fraction) -> str:
    root = Fraction(math.isqrt(square.numerator), math.isqrt(square.denominator))
    return "" if square == 1 else tex.value(root) if root**2 == square else rf"\sqrt{{{tex.value(square)}}}"


def _term_tex(weight: str, powers: Monomial, letters: str) -> str:
    factors = [
        f"{letter}_{{{index}}}" + (f"^{{{power}}}" if power > 1 else "")
        for letter in letters
        for index, power in powers.items()
    ]
    return r"\,".join(filter(None, (weight, " ".join(factors)))) or "1"


TOPIC = Topic(
    "SVMs and kernels",
    "Feature maps",
    "Find a feature map whose inner product equals a given polynomial kernel.",
    order=540,
)
SYMBOLS = {**KERNEL_SYMBOLS, "feature_map": "Phi"}
FAMILY = Family("A feature map for a kernel", Data, Fields, Options, draw, solve, topic=TOPIC, symbols=SYMBOLS)
