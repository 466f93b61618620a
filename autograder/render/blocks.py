"""A statement's blocks, laid out for LaTeX or HTML."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from autograder.core.problem.blocks import Block, Table
from autograder.core.problem.figure import Figure, Plot
from autograder.render import html, latex
from autograder.render.figures import draw
from autograder.render.figures.svg import svg
from autograder.render.figures.tikz import tikz
from autograder.render.tables import html_table, latex_table, table_width

_EM = 11  # points; a figure is drawn for this size of type, and scaled with it
_ROWS_BESIDE_A_FIGURE = 16


def _grouped(blocks: Sequence[Block], room: float) -> Iterator[Block | tuple[Table, Figure]]:
    """The blocks, with a small table and the one-panel figure after it as a pair."""
    waiting = list(reversed(blocks))
    while waiting:
        block = waiting.pop()
        figure = waiting[-1] if waiting else None
        if (
            isinstance(block, Table)
            and isinstance(figure, Figure)
            and len(figure.panels) == 1
            and len(block.rows) <= _ROWS_BESIDE_A_FIGURE
            and table_width(block) + draw(figure.panels[0], _size(figure)).width / _EM + 1 <= room
        ):
            waiting.pop()
            yield block, figure
        else:
            yield block


def _size(figure: Figure) -> float:
    """The longer side of each plot, in points: smaller where several share a row."""
    plots = sum(isinstance(panel, Plot) for panel in figure.panels)
    return 160 if plots <= 1 else 150 if plots in (2, 4) else 102


def _latex_figure(figure: Figure) -> str:
    panels = "\\panelgap\n".join(f"\\panel{{{tikz(draw(each, _size(figure)))}}}" for each in figure.panels)
    caption = f"\\captiontext{{{latex.inline(figure.caption)}}}\n" if figure.caption else ""
    return f"\\begin{{panels}}\n{panels}\n\\end{{panels}}\n{caption}"


def latex_blocks(blocks: Sequence[Block], room: float) -> latex.TeX:
    """`room` is the line's width in ems."""
    written = []
    for block in _grouped(blocks, room):
        if isinstance(block, tuple):
            table, figure = block
            left, right = table_width(table), draw(figure.panels[0], _size(figure)).width / _EM
            share = (left + (room - left - right) / 2) / room
            written.append(f"\\beside{{{share:.2f}}}{{{latex_table(table, room)}}}{{{_latex_figure(figure)}}}\n")
        elif isinstance(block, Table):
            written.append(latex_table(block, room))
        else:
            written.append(_latex_figure(block) if isinstance(block, Figure) else latex.paragraphs(block))
    return latex.TeX("\n".join(written))


def _html_figure(figure: Figure) -> Markup:
    panels = Markup("".join(svg(draw(panel, _size(figure))) for panel in figure.panels))
    caption = Markup("<figcaption>{}</figcaption>").format(html.inline(figure.caption)) if figure.caption else ""
    return Markup('<figure><div role="img" aria-label="{}">{}</div>{}</figure>').format(figure.alt, panels, caption)


def html_blocks(blocks: Sequence[Block], room: float) -> Markup:
    written = []
    for block in _grouped(blocks, room):
        if isinstance(block, tuple):
            written.append(
                Markup('<div class="beside">{}{}</div>').format(html_table(block[0], room), _html_figure(block[1]))
            )
        elif isinstance(block, Table):
            written.append(html_table(block, room))
        else:
            written.append(_html_figure(block) if isinstance(block, Figure) else html.paragraphs(block))
    return Markup("\n").join(written)
