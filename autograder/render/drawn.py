"""Where paper has the plot of a part that is drawn. Each plot is printed once, however many parts are drawn on it."""

from dataclasses import replace

from autograder.core.kinds import kind_of
from autograder.core.kinds.drawn.canvas import DrawnKind, plot_of
from autograder.core.problem.blocks import Block
from autograder.core.problem.figure import Figure, Plot
from autograder.core.problem.model import Problem, Step


def plot_for(step: Step, problem: Problem) -> tuple[tuple[Block, ...], str] | None:
    """The plot to print under a part, or else a note of where it is; None for a part that is not drawn."""
    if not isinstance(kind_of(step), DrawnKind):
        return None
    plot = plot_of(step)
    if any(isinstance(block, Figure) and plot in block.panels for block in problem.statement):
        return (), "Use the plot above."
    first = next(part for part in problem.parts if part.spec.get("plot") == step.spec["plot"])
    return ((Figure((plot,), "A plot to draw on."),), "") if first is step else ((), f"Use the plot in {first.label}.")


def sharing_plots(step: Step, problem: Problem) -> Step:
    """A step as a whole solution has it: the last part that is drawn on a plot shows all their keys on it."""
    if not step.label or not isinstance(kind_of(step), DrawnKind):
        return step
    sharers = [part for part in problem.parts if part.spec.get("plot") == step.spec["plot"]]
    if step.id != sharers[-1].id:
        return replace(step, blocks=(f"This is drawn on the plot in {sharers[-1].label}.", *step.blocks[1:]))
    plot = plot_of(step)
    figures = [block for part in sharers for block in part.blocks[:1] if isinstance(block, Figure)]
    solved = (panel for figure in figures for panel in figure.panels if isinstance(panel, Plot))
    keys = (mark for panel in solved for mark in panel.marks if mark not in plot.marks)
    figure = Figure((replace(plot, marks=(*keys, *plot.marks)),), " ".join(each.alt for each in figures))
    return replace(step, blocks=(figure, *step.blocks[1:]))
