"""Figures: one layer of geometry, and thin writers of TikZ and SVG."""

from functools import lru_cache

from autograder.core.problem.figure import Node, Plot
from autograder.render.figures.plot import draw_plot
from autograder.render.figures.shapes import Drawing
from autograder.render.figures.tree import draw_tree


@lru_cache(maxsize=256)
def draw(panel: Plot | Node, size: float) -> Drawing:
    """Lay out a plot or a tree as shapes. `size` is a plot's longer side, in points."""
    return draw_plot(panel, size) if isinstance(panel, Plot) else draw_tree(panel)
