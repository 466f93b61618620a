"""The data of `svm-alphas`, and how it is drawn."""

from __future__ import annotations

from pydantic import Field, model_validator

from autograder.families.points import Dataset, Sign, Vector
from autograder.families.svm.kernel_layouts import quadratic
from autograder.families.svm.kernels import Kernel, Linear
from autograder.families.svm.layouts import Lattice, Layout, Look, grid, hard_margin, is_separable, soft_margin
from autograder.families.svm.mapping import FeatureMap
from autograder.families.svm.margin import Conventions
from autograder.solver.dice import Dice
from autograder.solver.family import Exact, Lesson, Redraw
from autograder.solver.settings import Positive

MOST_KERNEL_VALUES = 900


class Data(Dataset):
    y: list[Sign]
    alpha: list[Exact]
    query: Vector | None = None
    feature_map: FeatureMap | None = None
    kernel: Kernel | None = None
    C: Positive | None = None

    @property
    def curved_kernel(self) -> Kernel | None:
        return None if isinstance(self.kernel, Linear) else self.kernel

    @property
    def support(self) -> list[int]:
        return [row for row, alpha in enumerate(self.alpha) if alpha]

    @property
    def bound(self) -> list[int]:
        """The support vectors whose alpha has reached C."""
        return [row for row in self.support if self.C is not None and self.alpha[row] >= self.C]

    @property
    def free(self) -> list[int]:
        bound = self.bound
        return [row for row in self.support if row not in bound]

    @model_validator(mode="after")
    def _fits_together(self) -> Data:
        self.check_length("alpha", len(self.x), "one for each row of x")
        self.check_length("query", self.features, "one for each feature")
        if not any(alpha > 0 for alpha in self.alpha):
            raise ValueError("alpha: at least one must be above 0, or there is no support vector")
        if self.feature_map:
            self.feature_map.trees(self.features)
        if self.feature_map and self.curved_kernel:
            raise ValueError("a kernel takes the place of a feature_map. Remove one of them")
        if self.curved_kernel and len(self.x) * len(self.support) > MOST_KERNEL_VALUES:
            raise ValueError(f"points times support vectors may be at most {MOST_KERNEL_VALUES}. Use fewer points")
        return self


class Options(Lesson):
    points: int | None = Field(None, ge=4, le=14)
    feature_map: bool = False
    kernel: bool = False
    soft_margin: bool = False

    @model_validator(mode="after")
    def _one_sort(self) -> Options:
        if self.feature_map + self.kernel + self.soft_margin > 1:
            raise ValueError("set only one of feature_map, kernel and soft_margin")
        if self.soft_margin and self.points is not None and self.points < 6:
            raise ValueError("a soft margin needs points = 6 or more")
        return self


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    if options.kernel:
        count = options.points or options.sized(5, 6, 8)
        return Data.model_validate(quadratic(dice, count, options.sized(20, 50, 100) if options.calculator else 20))
    count, look, pool = options.points or options.sized(6, 8, 10), Look.of(options), grid(-5, 5)
    if options.feature_map:
        return _draw_mapped(dice, count, look)
    if options.soft_margin:
        layout, penalty = soft_margin(dice, pool, count, look)
    else:
        layout, penalty = hard_margin(dice, pool, pool, count, look), None
    return Data.model_validate(
        {"x": layout.x, "y": layout.y, "alpha": layout.alpha, "query": _query(dice, layout, pool), "C": penalty}
    )


def _query(dice: Dice, layout: Layout, pool: list[Lattice]) -> Lattice:
    query = dice.choice(pool)
    if query in layout.x or layout.score(query) == 0 or layout.b == 0:
        raise Redraw
    return query


def _draw_mapped(dice: Dice, points: int, look: Look) -> Data:
    """One class lies in a disc and stays; the other lies round it and is mapped to one side."""
    radius_squared, across, up = dice.choice((4, 5, 8)), dice.integer(3, 6), dice.integer(3, 6)
    inner = [point for point in grid(-2, 2) if point[0] ** 2 + point[1] ** 2 <= radius_squared]
    origin_of = {(across - b, up - a): (a, b) for a, b in grid(-4, 4) if a * a + b * b > radius_squared}
    outer = [point for point in origin_of if point not in inner]
    outer_label = dice.choice((1, -1))
    layout = hard_margin(dice, *((outer, inner) if outer_label > 0 else (inner, outer)), points, look)
    x = [origin_of[point] if label == outer_label else point for point, label in zip(layout.x, layout.y, strict=True)]
    if is_separable(x, layout.y):
        raise Redraw
    feature_map = {"map": [f"{across} - x2", f"{up} - x1"], "when": f"x1^2 + x2^2 > {radius_squared}"}
    query = origin_of[_query(dice, layout, outer)]
    return Data.model_validate(
        {"x": x, "y": layout.y, "alpha": layout.alpha, "query": query, "feature_map": feature_map}
    )
