"""Where paper has the plot of a part that is drawn. Each plot is printed once, however many parts are drawn on it."""

from dataclasses import replace
from itertools import pairwise

from autograder.core.kinds import kind_of
from autograder.core.kinds.drawn.canvas import DrawnKind, plot_of
from autograder.core.problem.blocks import Block
from autograder.core.problem.figure import Figure, Plot
from autograder.core.problem.model import Problem, Step
from autograder.solver.working import Worked


def is_drawn(step: Step) -> bool:
    """Whether the step is asked, and answered on its own plot."""
    return bool(step.label) and isinstance(kind_of(step), DrawnKind)


def _is_in_statement(plot: Plot, problem: Problem) -> bool:
    return any(isinstance(block, Figure) and plot in block.panels for block in problem.statement)


def _sharers(step: Step, problem: Problem) -> list[Step]:
    return [part for part in problem.parts if part.spec.get("plot") == step.spec["plot"]]


def _pair_of(step: Step, problem: Problem) -> list[Step]:
    """The two adjacent parts, if this is one, whose plots go side by side. Their titles tell them apart."""

    def has_own_plot(part: Step) -> bool:
        if not is_drawn(part) or len(_sharers(part, problem)) > 1:
            return False
        return bool(plot_of(part).title) and not _is_in_statement(plot_of(part), problem)

    paired: set[str] = set()
    for first, second in pairwise(problem.parts):
        if first.id not in paired and has_own_plot(first) and has_own_plot(second):
            paired |= {first.id, second.id}
            if step.id in paired:
                return [first, second]
    return []


def plot_for(step: Step, problem: Problem) -> tuple[tuple[Block, ...], str] | None:
    """The plot to print under a part, or else a note of where it is; None for a part that is not drawn."""
    if step.spec.get("on_plot"):
        return (), ""
    if not is_drawn(step):
        return None
    plot = plot_of(step)
    if _is_in_statement(plot, problem):
        return (), "Use the given plot."
    if pair := _pair_of(step, problem):
        both = Figure(tuple(map(plot_of, pair)), "Two plots to draw on.")
        return ((), "Use the first plot below.") if step.id == pair[0].id else ((both,), "Use the second plot.")
    first = _sharers(step, problem)[0]
    return ((Figure((plot,), "A plot to draw on."),), "") if first is step else ((), f"Use the plot in {first.label}.")


def own_plot(step: Step, problem: Problem) -> tuple[Block, ...]:
    """A plot for this part alone, as a sheet that is scanned has it, so that a drawing is found with its part."""
    if is_drawn(step):
        return (Figure((plot_of(step),), "A plot to draw on."),)
    if not step.spec.get("on_plot"):
        return ()
    figures = (block for block in (*problem.statement, *problem.borrowed) if isinstance(block, Figure))
    plots = [panel for figure in figures for panel in figure.panels if isinstance(panel, Plot)]
    plots += [plot_of(part) for part in problem.parts if is_drawn(part)]
    named = [plot for plot in plots if plot.title and plot.title in step.prompt]
    return tuple(Figure((plot,), "A plot to draw on.") for plot in (named or plots)[:1])


def has_plot_after_next(step: Step, problem: Problem) -> bool:
    """Whether its plot comes under the next part, so that no page should end between the two."""
    return is_drawn(step) and [part.id for part in _pair_of(step, problem)[:1]] == [step.id]


def _with_keys(parts: list[Step]) -> Plot:
    """The plot that these parts share, with all their keys on it."""
    plot = plot_of(parts[0])
    figures = (block for part in parts for block in part.blocks[:1] if isinstance(block, Figure))
    solved = (panel for figure in figures for panel in figure.panels if isinstance(panel, Plot))
    keys = (mark for panel in solved for mark in panel.marks if mark not in plot.marks)
    return replace(plot, marks=(*keys, *plot.marks))


def sharing_plots(worked: Worked, problem: Problem) -> Worked:
    """A step as a whole solution has it: the last part that is drawn on a figure shows all their keys on it."""
    step = worked.step
    if not is_drawn(step):
        return worked
    pair = _pair_of(step, problem)
    parts, later = pair or _sharers(step, problem), step.blocks[1:]
    if step.id != parts[-1].id:
        why = f"{worked.why} See the plot in {parts[-1].label}.".strip()
        return replace(worked, why=why, step=replace(step, blocks=later))
    plots = [_with_keys([part]) for part in pair] or [_with_keys(parts)]
    figures = (block for part in parts for block in part.blocks[:1] if isinstance(block, Figure))
    figure = Figure(tuple(plots), " ".join(each.alt for each in figures))
    match later:
        case [Figure(panels=[panel], caption="") as beside, *rest] if not pair:
            figure, later = Figure((*plots, panel), f"{figure.alt} {beside.alt}"), tuple(rest)
    return replace(worked, step=replace(step, blocks=(figure, *later)))


def is_pictured(step: Step) -> bool:
    """Whether a solution's figure is the part's answer, so that paper has no use for its typed form."""
    has_figure = any(isinstance(block, Figure) for block in step.blocks)
    return is_drawn(step) or (has_figure and bool(kind_of(step).box(step).by_pen))
