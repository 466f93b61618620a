"""Problems and marks in a terminal."""

import re
from dataclasses import dataclass

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table as Grid
from rich.text import Text
from rich.tree import Tree

from autograder.core.marking.result import Result
from autograder.core.problem.blocks import BlockWriter, Table
from autograder.core.problem.figure import Figure, Node
from autograder.core.problem.model import Problem
from autograder.render import views
from autograder.render.plain import plain_maths, plain_paragraphs, plain_text
from autograder.render.points import points_text, with_unit
from autograder.render.views import ShownPart, ShownProblem, verdict

COLOURS = {"correct": "green", "follow_through": "cyan", "incorrect": "red", "unreadable": "yellow", "blank": "dim"}
_SIDES: dict[str, JustifyMethod] = {"l": "left", "c": "center", "r": "right"}


def _text(words: str, style: str = "") -> Text:
    """Words that are neither rich's markup nor the terminal's control codes."""
    return Text(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", words), style=style)


def _tree(node: Node) -> Tree:
    edge = f"{plain_text(node.edge)}: " if node.edge else ""
    tree = Tree(_text(edge + ("[      ]" if node.blank else plain_text(node.text))))
    tree.children = [_tree(child) for child in node.children]
    return tree


@dataclass
class Printer(BlockWriter[None]):
    """Prints blocks, with an empty line after each."""

    console: Console

    def text(self, markdown: str) -> None:
        self.console.print(_text("\n".join(plain_paragraphs(markdown))), end="\n\n")

    def table(self, table: Table) -> None:
        caption = _text(plain_text(table.caption)) if table.caption else None
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, caption=caption, show_header=any(table.header))
        for column, cell in enumerate(table.header):
            grid.add_column(_text(plain_text(cell)), justify=_SIDES[table.side(column)], overflow="fold")
        for row in table.rows:
            grid.add_row(*(_text(plain_text(cell)) for cell in row))
        self.console.print(grid, "")

    def figure(self, figure: Figure) -> None:
        trees = [panel for panel in figure.panels if isinstance(panel, Node)]
        for tree in trees:
            self.console.print(_tree(tree))
        if len(trees) < len(figure.panels):
            self.console.print(_text(f"Figure: {figure.alt}", "dim"))
        self.console.print()

    def statement_and_conventions(self, shown: ShownProblem) -> None:
        self.write(shown.statement)
        if conventions := [*map(plain_text, shown.conventions), *filter(None, [shown.tolerance])]:
            self.console.print(Text.assemble(("Conventions. ", "bold"), _text(" ".join(conventions))), end="\n\n")


def _working(part: ShownPart) -> list[str]:
    """Lay out a part's working: on one line if it is short, or else a line for each stage."""
    symbol, stages = plain_maths(part.symbol), [plain_maths(line) for line in part.lines]
    whole = " ".join([symbol, *stages]).strip()
    if len(whole) <= 64:
        return [f"  {whole}"] if stages else []
    return [f"  {symbol} {stages[0]}", *(f"    {stage}" for stage in stages[1:])] if stages else []


def part_text(part: ShownPart, *, solution: bool) -> Text:
    lines = [_text(plain_text(part.prompt))] if part.prompt else []
    lines += [_text(f"{plain_text(option)}. {plain_text(choice)}") for option, choice in part.choices]
    if solution:
        for step in (*part.earlier, part):
            lines += [_text(plain_text(step.prompt))] * bool(step is not part and step.prompt)
            lines += [_text(plain_text(step.why), "dim")] * bool(step.why)
            lines += [_text(line) for line in _working(step)]
        lines += [_text(f"Answer: {plain_maths(part.answer)}", "bold green")] * bool(part.label and part.answer)
        lines.append(_text(""))
    elif part.hint or part.tolerance:
        lines.append(_text(f"{part.hint} {part.tolerance}".strip(), "dim"))
    return _text("\n").join(lines)


def show_problem(problem: Problem, console: Console, *, solution: bool) -> None:
    shown = views.show_problem(problem, solution=solution)
    points = f"  ({with_unit(shown.points)})"
    console.print(_text(f"Problem {shown.number}. {shown.title}", "bold") + _text(points, "not bold dim"), end="\n\n")
    Printer(console).statement_and_conventions(shown)
    grid = Grid.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_column(style="dim", justify="right", no_wrap=True)
    for part in shown.parts:
        worth = f"[{part.worth}]" if part.worth else ""
        grid.add_row(_text(part.label), part_text(part, solution=solution), _text(worth))
    console.print(grid)
    Printer(console).write(shown.explanation)


def show_result(result: Result, console: Console) -> None:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    grid.add_column("Part", style="bold", no_wrap=True)
    grid.add_column("Answer", overflow="fold", max_width=32)
    grid.add_column("Score", justify="right", no_wrap=True)
    grid.add_column("Verdict", overflow="fold")
    for part in result.parts:
        answer = [_text(part.typed)]
        if part.read_as and part.read_as != part.typed.strip():
            answer.append(_text(f"read as {part.read_as}", "dim"))
        said = [_text(" ".join(verdict(part.status, part.score)), COLOURS.get(part.status, ""))]
        said += [_text(part.feedback)] * bool(part.feedback)
        score = f"{points_text(part.score)}/{points_text(part.max_score)}"
        grid.add_row(_text(part.label), _text("\n").join(answer), score, _text("\n").join(said))
    console.print(grid)
    for note in result.notes:
        console.print(_text(f"Note: {note}", "yellow"))
    console.print(_text(f"Total: {points_text(result.score)} / {points_text(result.max_score)}", "bold"))
