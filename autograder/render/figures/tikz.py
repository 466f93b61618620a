"""A drawing as TikZ."""

from autograder.core.problem.figure import Point
from autograder.render.figures.shapes import Discs, Drawing, Pen, Shape, Text, short
from autograder.render.text import latex

_WIDEST = 4000  # points; TeX's dimensions end at 16,383
_DASHES = {"solid": "", "dashed": ",dash pattern=on 4pt off 2.5pt", "dotted": ",dash pattern=on 1pt off 2pt"}
_BOXES = {"left": "l", "centre": "c", "right": "r"}


def _pen(pen: Pen) -> str:
    line = [f"draw=black!{pen.grey},line width={pen.width}pt{_DASHES[pen.stroke]}"] * (pen.grey is not None)
    return ",".join(line + [f"fill=black!{pen.fill}"] * (pen.fill is not None))


def tikz(drawing: Drawing) -> str:
    shrink = min(1, _WIDEST / drawing.width)

    def point(at: Point) -> str:
        return f"({short(at[0] * shrink)},{short(at[1] * shrink)})"

    def written(shape: Shape) -> str:
        if isinstance(shape, Text):
            words = latex.inline(shape.markdown)
            words_turned = words if shape.upright else rf"\rotatebox[origin=c]{{90}}{{{words}}}"
            sized = words_turned if shrink == 1 else rf"\scalebox{{{shrink:.3f}}}{{{words_turned}}}"
            return rf"\labelat{point(shape.at)}{{{_BOXES[shape.align]}}}{{{sized}}}"
        if isinstance(shape, Discs):
            path = " ".join(f"{point(centre)} circle ({shape.radius})" for centre in shape.centres)
        else:
            path = " ".join("--".join(map(point, line)) + "--cycle" * shape.closed for line in shape.lines)
        return rf"\path[{_pen(shape.pen)}] {path};"

    corner, _, opposite, _ = drawing.box.corners
    return "\n".join(
        [
            r"\begin{tikzpicture}[x=\figureunit,y=\figureunit,baseline=(current bounding box.center)]",
            rf"\useasboundingbox {point(corner)} rectangle {point(opposite)};",
            *map(written, drawing.shapes),
            r"\end{tikzpicture}",
        ]
    )
