"""Figures: one layer of geometry, and thin writers of TikZ and SVG."""

from functools import lru_cache

from autograder.core.problem.figure import Diagram, Panel, Plot
from autograder.render.figures.diagram import draw_diagram
from autograder.render.figures.plot import draw_plot
from autograder.render.figures.shapes import Drawing
from autograder.render.figures.tree import draw_tree


@lru_cache(maxsize=256)
def draw(panel: Panel, size: float) -> Drawing:
    """Lay out a panel as shapes. `size` is a plot's longer side, in points."""
    if isinstance(panel, Diagram):
        return draw_diagram(panel)
    return draw_plot(panel, size) if isinstance(panel, Plot) else draw_tree(panel)
