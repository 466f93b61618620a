"""A statement's blocks, laid out for LaTeX or HTML."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from autograder.core.problem.blocks import Block, BlockWriter, Callout, Heading, Image, Table
from autograder.core.problem.figure import Figure, Plot
from autograder.render.figures import draw
from autograder.render.figures.svg import svg
from autograder.render.figures.tikz import tikz
from autograder.render.figures.words import alternative
from autograder.render.images import html_image, latex_image
from autograder.render.tables import latex_table, page_table, table_width
from autograder.render.text import html, latex

_EM = 11  # points; a figure is drawn for this size of type, and scaled with it
_ROWS_BESIDE_A_FIGURE = 16
_COMPARED_SIZES = (120, 102, 84)  # of plots, where a figure shares a page with its four options
_TALLEST = 1.15  # for those together, as a share of the line's width
_CALLOUT_INSETS = 1.6  # ems


def _size(figure: Figure) -> float:
    """The longer side of each plot, in points: smaller where several share a row."""
    plots = sum(isinstance(panel, Plot) for panel in figure.panels)
    return 160 if plots <= 1 else 150 if plots in (2, 4) else 102


def _extent(figure: Figure, size: float) -> tuple[float, float]:
    """The greatest width and height of a figure's panels, in ems."""
    boxes = [draw(panel, size).box for panel in figure.panels]
    return max(box.right - box.left for box in boxes) / _EM, max(box.top - box.bottom for box in boxes) / _EM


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

    def figure(self, figure: Figure, size: float | None = None) -> str:
        drawn = [f"\\panel{{{tikz(draw(each, size or _size(figure)))}}}" for each in figure.panels]
        rows = [drawn[:2], drawn[2:]] if len(drawn) == 4 else [drawn]
        panels = "\\\\*\n".join("\\panelgap\n".join(row) for row in rows)
        caption = f"\\captiontext{{{latex.inline(figure.caption)}}}\n" if figure.caption else ""
        return f"\\begin{{panels}}\n{panels}\n\\end{{panels}}\n{caption}"

    def image(self, image: Image) -> list[str]:
        caption = f"\\captiontext{{{latex.inline(image.caption)}}}\n" if image.caption else ""
        return [latex_image(image) + caption]

    def heading(self, heading: Heading) -> list[str]:
        return [f"\\{'sub' * (heading.level - 1)}sectiontitle{{{heading.number}}}{{{latex.inline(heading.text)}}}\n"]

    def callout(self, callout: Callout) -> list[str]:
        inside = latex_blocks(callout.blocks, self.room - _CALLOUT_INSETS)
        rows = f"\\def\\calloutrows{{{callout.rows}}}" * (callout.kind == "question")
        opening = f"{rows}\\begin{{callout}}{{{callout.kind}}}{{{latex.inline(callout.heading)}}}"
        return [f"{opening}\n{inside}\\end{{callout}}\n"]

    def beside(self, table: Table, figure: Figure) -> str | None:
        if not (widths := _widths_beside(table, figure, self.room)):
            return None
        return self._side_by_side(self.table(table), self.figure(figure), *widths)

    def compared(self, figure: Figure, options: Figure) -> str | None:
        """Keep a figure on the page of the four that it is compared with: beside them, or else just above."""
        if len(figure.panels) != 1 or len(options.panels) != 4:
            return None
        for size in _COMPARED_SIZES[:-1]:
            left, right = _extent(figure, size)[0], 2 * _extent(options, size)[0] + 1
            if left + right + 1 <= self.room:
                return self._side_by_side(self.figure(figure, size), self.figure(options, size), left, right)
        for size in _COMPARED_SIZES:
            upper, (across, down) = _extent(figure, size)[1], _extent(options, size)
            if 2 * across + 1 <= self.room and upper + 2 * down <= _TALLEST * self.room:
                break
        # As one panel, they cannot be parted, and are shrunk if they are taller than a page.
        both = f"\\begin{{minipage}}{{\\linewidth}}{self.figure(figure, size)}{self.figure(options, size)}"
        return f"\\begin{{panels}}\\panel{{{both}\\end{{minipage}}}}\\end{{panels}}\n"

    def _side_by_side(self, first: str, second: str, left: float, right: float) -> str:
        share = (left + (self.room - left - right) / 2) / self.room
        return f"\\beside{{{share:.2f}}}{{{first}}}{{{second}}}\n"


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
        return Markup('<figure><div role="img" aria-label="{}">{}</div>{}</figure>').format(
            alternative(figure), panels, caption
        )

    def image(self, image: Image) -> list[Markup]:
        caption = Markup("<figcaption>{}</figcaption>").format(html.inline(image.caption)) if image.caption else ""
        return [Markup('<figure class="image">{}{}</figure>').format(html_image(image), caption)]

    def heading(self, heading: Heading) -> list[Markup]:
        number = Markup("{}&ensp; ").format(heading.number) if heading.number else ""
        written = Markup('<h{0} class="section-title">{1}{2}</h{0}>')
        return [written.format(heading.level + 1, number, html.inline(heading.text))]

    def callout(self, callout: Callout) -> list[Markup]:
        written = Markup('<div class="callout {}-callout{}"><span>{}</span>\n{}</div>')
        inside = html_blocks(callout.blocks, self.room - _CALLOUT_INSETS)
        rows = f" rows-{callout.rows}" * (callout.rows > 1)
        return [written.format(callout.kind, rows, html.inline(callout.heading), inside)]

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
