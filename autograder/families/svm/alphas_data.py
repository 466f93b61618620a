"""The data of `svm-alphas`, and how it is drawn."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, model_validator

from autograder.families.points import Dataset, Sign, Vector
from autograder.families.svm.layouts import Lattice, Layout, grid, hard_margin, is_separable
from autograder.families.svm.mapping import FeatureMap
from autograder.solver.dice import Dice
from autograder.solver.family import Exact, Fields, Lesson, Redraw


class Data(Dataset):
    y: list[Sign]
    alpha: list[Exact]
    query: Vector | None = None
    feature_map: FeatureMap | None = None

    @model_validator(mode="after")
    def _fits_together(self) -> Data:
        self.check_length("alpha", len(self.x), "one for each row of x")
        self.check_length("query", self.features, "one for each feature")
        if not any(alpha > 0 for alpha in self.alpha):
            raise ValueError("alpha: at least one must be above 0, or there is no support vector")
        if self.feature_map:
            self.feature_map.trees(self.features)
        return self


class Conventions(Fields):
    margin: Literal["full", "half"] = "full"


class Options(Lesson):
    points: int = Field(8, ge=4, le=14)
    feature_map: bool = False


def draw(dice: Dice, options: Options, conventions: Conventions) -> Data:
    if options.feature_map:
        return _draw_mapped(dice, options.points)
    pool = grid(-5, 5)
    layout = hard_margin(dice, pool, pool, options.points)
    return Data.model_validate(
        {"x": layout.x, "y": layout.y, "alpha": layout.alpha, "query": _query(dice, layout, pool)}
    )


def _query(dice: Dice, layout: Layout, pool: list[Lattice]) -> Lattice:
    query = dice.choice(pool)
    if query in layout.x or layout.score(query) == 0 or layout.b == 0:
        raise Redraw
    return query


def _draw_mapped(dice: Dice, points: int) -> Data:
    """One class lies in a disc and stays; the other lies round it and is mapped to one side."""
    radius_squared, across, up = dice.choice((4, 5, 8)), dice.integer(3, 6), dice.integer(3, 6)
    inner = [point for point in grid(-2, 2) if point[0] ** 2 + point[1] ** 2 <= radius_squared]
    origin_of = {(across - b, up - a): (a, b) for a, b in grid(-4, 4) if a * a + b * b > radius_squared}
    outer = [point for point in origin_of if point not in inner]
    outer_label = dice.choice((1, -1))
    layout = hard_margin(dice, *((outer, inner) if outer_label > 0 else (inner, outer)), points)
    x = [origin_of[point] if label == outer_label else point for point, label in zip(layout.x, layout.y, strict=True)]
    if is_separable(x, layout.y):
        raise Redraw
    feature_map = {"map": [f"{across} - x2", f"{up} - x1"], "when": f"x1^2 + x2^2 > {radius_squared}"}
    query = origin_of[_query(dice, layout, outer)]
    return Data.model_validate(
        {"x": x, "y": layout.y, "alpha": layout.alpha, "query": query, "feature_map": feature_map}
    )
