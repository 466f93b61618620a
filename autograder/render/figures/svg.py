"""A drawing as SVG. The figure around it carries the text alternative."""

import html
import re
from functools import lru_cache

from autograder.render.figures.shapes import TYPE_SIZE, Discs, Drawing, Pen, Shape, Text, short
from autograder.render.text.plain import runs
from autograder.render.text.symbols import SUBSCRIPTS

_DASHES = {"solid": "", "dashed": ' stroke-dasharray="4 2.5"', "dotted": ' stroke-dasharray="1 2"'}
_ANCHORS = {"left": "start", "centre": "middle", "right": "end"}
_FULL_SIZE = str.maketrans({small: letter for letter, small in SUBSCRIPTS.items()})
_SUBSCRIPT = rf"[{''.join(SUBSCRIPTS.values())}]+|_(?:[^\W_]+|\([^()]*\))"
_STYLED = re.compile(f"((?<![A-Za-z])[A-Za-zα-ω](?![A-Za-z]))|({_SUBSCRIPT})|(.)")


def _colour(grey: int | None) -> str:
    return "none" if grey is None else "#" + f"{round(255 - 2.55 * grey):02x}" * 3


def _pen(pen: Pen) -> str:
    return f'fill="{_colour(pen.fill)}" stroke="{_colour(pen.grey)}" stroke-width="{pen.width}"{_DASHES[pen.stroke]}'


def _styled(found: re.Match[str]) -> str:
    if found[1]:
        return f'<tspan font-style="italic">{found[1]}</tspan>'
    if found[2]:
        lowered = found[2][1:].strip("()") if found[2].startswith("_") else found[2].translate(_FULL_SIZE)
        return f'<tspan font-size="75%" baseline-shift="-20%">{html.escape(lowered)}</tspan>'
    return html.escape(found[3])


@lru_cache(maxsize=1024)
def _words(markdown: str) -> str:
    return "".join(_STYLED.sub(_styled, text) if maths else html.escape(text) for text, maths in runs(markdown))


def _shape(shape: Shape) -> str:
    if isinstance(shape, Text):
        words = _words(shape.markdown)
        x, y = short(shape.at[0]), short(-shape.at[1])
        turn = "" if shape.upright else f' transform="rotate(-90 {x} {y})"'
        return f'<text x="{x}" y="{y}" dy=".33em" text-anchor="{_ANCHORS[shape.align]}"{turn}>{words}</text>'
    if isinstance(shape, Discs):
        discs = "".join(f'<circle cx="{short(x)}" cy="{short(-y)}" r="{shape.radius}"/>' for x, y in shape.centres)
        return f"<g {_pen(shape.pen)}>{discs}</g>"
    path = "".join(
        "M" + "L".join(f"{short(x)} {short(-y)}" for x, y in line) + "Z" * shape.closed for line in shape.lines
    )
    return f'<path d="{path}" {_pen(shape.pen)}/>'


def view_box(drawing: Drawing) -> str:
    box = drawing.box
    return " ".join(map(short, (box.left, -box.top, drawing.width, box.top - box.bottom)))


def elements(drawing: Drawing) -> str:
    return "\n".join(map(_shape, drawing.shapes))


def svg(drawing: Drawing) -> str:
    view, shapes = view_box(drawing), elements(drawing)
    size = f'style="width:{drawing.width / 11:.1f}rem;overflow:visible" font-size="{TYPE_SIZE:g}"'
    return f'<svg viewBox="{view}" {size} aria-hidden="true">\n{shapes}\n</svg>'
