"""Problems and marks in a terminal."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from rich import box
from rich.console import Console, JustifyMethod
from rich.padding import Padding
from rich.table import Table as Grid
from rich.text import Text
from rich.tree import Tree

from autograder.core.marking.result import Result
from autograder.core.problem.blocks import BlockWriter, Table
from autograder.core.problem.figure import Diagram, Figure, Node
from autograder.core.problem.model import Problem
from autograder.render import views
from autograder.render.figures.words import in_words
from autograder.render.points import points_text, with_unit
from autograder.render.solution import Working, flat_lines
from autograder.render.text.plain import plain_maths, plain_paragraphs, plain_text
from autograder.render.views import ShownPart, ShownProblem, verdict

COLOURS = {"correct": "green", "follow_through": "cyan", "incorrect": "red", "unreadable": "yellow", "blank": "dim"}
_INDENT = 5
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
        for line in (line for panel in figure.panels if isinstance(panel, Diagram) for line in in_words(panel)):
            self.console.print(_text(f"  {line}"))
        self.console.print()

    def statement_and_conventions(self, shown: ShownProblem) -> None:
        self.write(shown.statement)
        if conventions := [*map(plain_text, shown.conventions), *filter(None, [shown.tolerance])]:
            self.console.print(Text.assemble(("Conventions. ", "bold"), _text(" ".join(conventions))), end="\n\n")

    def solved(self, part: ShownPart, steps: Iterable[Working], *, worth: bool = False) -> None:
        """Print a part's question, and then these steps of its working."""
        self.hanging(part.label, _question(part), part.worth * worth)
        for step in steps:
            if step.text:
                self.hanging("", _text(plain_text(step.text)))
            if step.blocks:
                self.console.print()
                self.write(step.blocks)
            for line in _maths(step):
                self.console.print(Padding(line, (0, 0, 0, _INDENT + 2), expand=False))
        self.console.print()

    def whole_solution(self, shown: ShownProblem, *, worth: bool = False) -> None:
        for part in shown.parts:
            if part.working:
                self.solved(part, part.working, worth=worth)
        self.write(shown.closing)

    def hanging(self, label: str, text: Text, worth: str = "") -> None:
        grid = Grid.grid(expand=bool(worth))
        grid.add_column(width=max(_INDENT, len(label) + 1), style="bold")
        grid.add_column(overflow="fold", ratio=1)
        grid.add_column(style="dim", justify="right", no_wrap=True)
        grid.add_row(_text(label), text, _text(f"  [{worth}]" * bool(worth)))
        self.console.print(grid)


def _maths(step: Working) -> list[Text]:
    """Lay out a step's maths: on one line if it is short, or else a line for each stage. The answer comes last."""
    stages = [plain_maths(line) for line in flat_lines(step)]
    stages[:1] = [f"{plain_maths(step.symbol)} {first}".strip() for first in stages[:1]]
    whole = " ".join(stages)
    lines = [whole] if len(whole) <= 64 else [stages[0], *(f"  {stage}" for stage in stages[1:])]
    answer = [_text(f"Answer: {plain_maths(step.answer.tex)}", "bold green")] if step.answer else []
    return [*map(_text, filter(None, lines)), *answer]


def _question(part: ShownPart) -> Text:
    choices = (f"{plain_text(option)}. {plain_text(choice)}" for option, choice in part.choices)
    return _text("\n".join(filter(None, [plain_text(part.prompt), *choices])))


def part_text(part: ShownPart) -> Text:
    how = f"{part.hint} {part.tolerance}".strip()
    return _question(part) + _text(f"\n{how}" * bool(how), "dim")


def show_problem(problem: Problem, console: Console, *, solution: bool) -> None:
    shown, printer = views.show_problem(problem, solution=solution), Printer(console)
    points = f"  ({with_unit(shown.points)})"
    console.print(_text(f"Problem {shown.number}. {shown.title}", "bold") + _text(points, "not bold dim"), end="\n\n")
    printer.statement_and_conventions(shown)
    if solution:
        printer.whole_solution(shown, worth=True)
    else:
        for part in shown.parts:
            printer.hanging(part.label, part_text(part), part.worth)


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
