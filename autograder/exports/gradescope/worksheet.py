"""A worksheet in HTML that survives Gradescope's sanitiser: no styles, drawings or MathML, and maths as Unicode."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from markdown_it.token import Token

from autograder.core.problem.blocks import BlockWriter, Table
from autograder.core.problem.figure import Diagram, Figure, Node, Plot, Points
from autograder.core.problem.model import Sheet
from autograder.exports.gradescope.runtime.results import escape, paragraphs, table
from autograder.render.figures.words import in_words
from autograder.render.points import with_unit
from autograder.render.text.markdown import HtmlWriter
from autograder.render.text.plain import plain_maths
from autograder.render.views import ShownPart, ShownProblem, show_sheet


class _Writer(HtmlWriter):
    heading = "h4"

    def math_inline(self, tokens: Sequence[Token], index: int, *_: object) -> str:
        return escape(plain_maths(tokens[index].content))

    def math_block(self, tokens: Sequence[Token], index: int, *_: object) -> str:
        return f"<blockquote>{self.math_inline(tokens, index)}</blockquote>"


_inline = lru_cache(maxsize=8192)(_Writer().render_line)
_markdown = lru_cache(maxsize=2048)(_Writer().render_paragraphs)


def worksheet_html(sheet: Sheet) -> str:
    shown = show_sheet(sheet, solution=False)
    opening = paragraphs([f"{shown.title}: variant {shown.variant}, {with_unit(shown.points)}. {shown.tolerance}"])
    pieces, writer = [opening, _markdown(shown.instructions)], _Statement(has_table=False)
    for problem in shown.problems:
        text = sheet.passages_at(problem.number, solution=False)
        pieces += [*writer.write(text.before), _problem(problem), *writer.write(text.after)]
    return "".join(pieces)


def _problem(problem: ShownProblem) -> str:
    pieces = [f"<h3>Problem {problem.number}. {escape(problem.title)} ({with_unit(problem.points)})</h3>"]
    has_table = any(isinstance(block, Table) for block in problem.statement)
    pieces += _Statement(has_table).write(problem.statement)
    if conventions := [*map(_inline, problem.conventions), *filter(None, [escape(problem.tolerance)])]:
        pieces.append(f"<p><b>Conventions.</b> {' '.join(conventions)}</p>")
    return "".join([*pieces, *map(_part, problem.parts)])


def _part(part: ShownPart) -> str:
    asides = escape(f"{part.hint} {part.tolerance}".strip())
    html = f"<p><b>{escape(part.label)}</b> {_inline(part.prompt)} [{with_unit(part.points)}]"
    html += f" <i>{asides}</i></p>" if asides else "</p>"
    return html + _list([f"<b>{_inline(option)}</b> {_inline(choice)}" for option, choice in part.choices])


@dataclass
class _Statement(BlockWriter[str]):
    has_table: bool

    def text(self, markdown: str) -> str:
        return _markdown(markdown)

    def table(self, block: Table) -> str:
        header, *rows = (list(map(_inline, row)) for row in (block.header, *block.rows))
        return table(header, rows) + _caption(block.caption)

    def figure(self, figure: Figure) -> str:
        """Describe a figure, with what its description may leave to the eye: a tree, or points that no table lists."""
        details = []
        for panel in figure.panels:
            if isinstance(panel, Node):
                details.append(_tree(panel))
            elif isinstance(panel, Diagram):
                details += map(escape, in_words(panel))
            elif not self.has_table:
                details += _plotted_points(panel)
        return f"<p><b>Figure.</b> {escape(figure.alt)}</p>{_list(details)}{_caption(figure.caption)}"


def _caption(markdown: str) -> str:
    return f"<p><i>{_inline(markdown)}</i></p>" if markdown else ""


def _plotted_points(plot: Plot) -> Iterator[str]:
    for mark in plot.marks:
        if isinstance(mark, Points) and mark.at:
            labels = mark.labels or [""] * len(mark.at)
            places = (
                f"{_inline(label)} ({x:g}, {y:g})".strip() for label, (x, y) in zip(labels, mark.at, strict=False)
            )
            name = ", ".join(filter(None, (plot.title, mark.legend))) or "Points"
            yield f"{_inline(name)}: {', '.join(places)}"


def _tree(node: Node) -> str:
    edge = f"{_inline(node.edge)}: " if node.edge else ""
    return edge + ("(to fill in)" if node.blank else _inline(node.text)) + _list(list(map(_tree, node.children)))


def _list(items: Sequence[str]) -> str:
    return f"<ul>{''.join(f'<li>{item}</li>' for item in items)}</ul>" if items else ""
