"""A diagram in words, for readers and places that cannot show it."""

from autograder.core.problem.figure import Diagram, Figure, Vertex
from autograder.render.text.plain import plain_text


def _called(vertex: Vertex) -> str:
    return plain_text(vertex.text.partition("\n")[0]) or plain_text(vertex.name)


def _details(vertex: Vertex) -> list[str]:
    marks = {"shaded": vertex.shaded, "double outline": vertex.doubled, "highlighted": vertex.bold}
    texts = map(plain_text, (*vertex.text.split("\n")[1:], vertex.note))
    return [*filter(None, texts), *(word for word, holds in marks.items() if holds)]


def _cell(vertex: Vertex) -> str:
    first = plain_text(vertex.text.partition("\n")[0])
    words = [first, *_details(vertex), *(f"arrow {way}" for way in vertex.arrows)]
    return "wall" if vertex.shape == "wall" else ", ".join(filter(None, words)) or "empty"


def in_words(diagram: Diagram) -> list[str]:
    """A line of plain text for each row of cells, each vertex that has more than a name, and each vertex's edges."""
    cells = sorted((each for each in diagram.vertices if each.shape in ("cell", "wall")), key=lambda each: each.at)
    lines = [
        f"Row {number} from the top: " + "; ".join(_cell(each) for each in cells if each.at[1] == height)
        for number, height in enumerate(sorted({each.at[1] for each in cells}, reverse=True), 1)
    ]
    texts = [_called(each) for each in diagram.vertices]
    # Where texts repeat, as down a trellis, only the names tell the vertices apart.
    called = {
        each.name: text if texts.count(text) == 1 else plain_text(each.name)
        for each, text in zip(diagram.vertices, texts, strict=True)
    }
    for vertex in diagram.vertices:
        if vertex not in cells and (details := _details(vertex)):
            lines.append(f"{called[vertex.name]}: {', '.join(details)}")
        ends = []
        for edge in diagram.edges:
            if edge.start == vertex.name:
                marks = (plain_text(edge.text), "highlighted" * edge.bold, edge.stroke * (edge.stroke != "solid"))
                said = ", ".join(filter(None, marks))
                ends.append(f"{'to' if edge.arrow else 'joined with'} {called[edge.end]}" + f" ({said})" * bool(said))
        lines += [f"{called[vertex.name]} {', '.join(ends)}"] * bool(ends)
    return [f"Figure {plain_text(diagram.title)}"] * bool(diagram.title) + lines


def alternative(figure: Figure) -> str:
    """A figure's text alternative: its author's, and then what each of its diagrams shows."""
    lines = [line for panel in figure.panels if isinstance(panel, Diagram) for line in in_words(panel)]
    return " ".join([figure.alt, *(f"{line}." for line in lines)])
