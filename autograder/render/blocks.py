"""A statement's blocks, laid out for LaTeX or HTML."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from autograder.core.problem.blocks import Block, BlockWriter, Table
from autograder.core.problem.figure import Figure, Plot
from autograder.render import html, latex
from autograder.render.figures import draw
from autograder.render.figures.svg import svg
from autograder.render.figures.tikz import tikz
from autograder.render.tables import latex_table, page_table, table_width

_EM = 11  # points; a figure is drawn for this size of type, and scaled with it
_ROWS_BESIDE_A_FIGURE = 16


def _size(figure: Figure) -> float:
    """The longer side of each plot, in points: smaller where several share a row."""
    plots = sum(isinstance(panel, Plot) for panel in figure.panels)
    return 160 if plots <= 1 else 150 if plots in (2, 4) else 102


def _widths_beside(table: Table, figure: Figure, room: float) -> tuple[float, float] | None:
    """The widths in ems of a small table and a one-panel figure, if they fit side by side."""
    if len(figure.panels) != 1 or len(table.rows) > _ROWS_BESIDE_A_FIGURE:
        return None
    left, right = table_width(table), draw(figure.panels[0], _size(figure)).width / _EM
    return (left, right) if left + right + 1 <= room else None


@dataclass
class _Latex(BlockWriter[str]):
    room: float

    def text(self, markdown: str) -> str:
        return latex.paragraphs(markdown)

    def table(self, table: Table) -> str:
        return latex_table(table, self.room)

    def figure(self, figure: Figure) -> str:
        panels = "\\panelgap\n".join(f"\\panel{{{tikz(draw(each, _size(figure)))}}}" for each in figure.panels)
        caption = f"\\captiontext{{{latex.inline(figure.caption)}}}\n" if figure.caption else ""
        return f"\\begin{{panels}}\n{panels}\n\\end{{panels}}\n{caption}"

    def beside(self, table: Table, figure: Figure) -> str | None:
        if not (widths := _widths_beside(table, figure, self.room)):
            return None
        left, right = widths
        share = (left + (self.room - left - right) / 2) / self.room
        return f"\\beside{{{share:.2f}}}{{{self.table(table)}}}{{{self.figure(figure)}}}\n"


@dataclass
class _Html(BlockWriter[Markup]):
    room: float

    def text(self, markdown: str) -> Markup:
        return html.paragraphs(markdown)

    def table(self, table: Table) -> Markup:
        return page_table(table, self.room)

    def figure(self, figure: Figure) -> Markup:
        panels = Markup("".join(svg(draw(panel, _size(figure))) for panel in figure.panels))
        caption = Markup("<figcaption>{}</figcaption>").format(html.inline(figure.caption)) if figure.caption else ""
        return Markup('<figure><div role="img" aria-label="{}">{}</div>{}</figure>').format(figure.alt, panels, caption)

    def beside(self, table: Table, figure: Figure) -> Markup | None:
        if not _widths_beside(table, figure, self.room):
            return None
        return Markup('<div class="beside">{}{}</div>').format(self.table(table), self.figure(figure))


def latex_blocks(blocks: Sequence[Block], room: float) -> latex.TeX:
    """Write blocks as LaTeX, for a line that is `room` ems wide."""
    return latex.TeX("\n".join(_Latex(room).write(blocks)))


def html_blocks(blocks: Sequence[Block], room: float) -> Markup:
    """Write blocks as HTML, for a line that is `room` ems wide."""
    return Markup("\n").join(_Html(room).write(blocks))
