"""Problems and marks in a terminal."""

from __future__ import annotations

import re
from collections.abc import Iterable

from rich import box, table
from rich.console import Console
from rich.text import Text
from rich.tree import Tree

from autograder.core.marking.result import Result
from autograder.core.problem.blocks import Block, Table
from autograder.core.problem.figure import Figure, Node
from autograder.core.problem.model import Problem
from autograder.render import handout
from autograder.render.handout import ShownPart, verdict
from autograder.render.plain import plain_maths, plain_paragraphs, plain_text
from autograder.render.points import points_text, with_unit

_COLOURS = {"correct": "green", "follow_through": "cyan", "incorrect": "red", "unreadable": "yellow", "blank": "dim"}


def _text(words: str, style: str = "") -> Text:
    """Words that are neither rich's markup nor the terminal's control codes."""
    return Text(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", words), style=style)


def _tree(node: Node) -> Tree:
    edge = f"{plain_text(node.edge)}: " if node.edge else ""
    tree = Tree(_text(edge + ("[      ]" if node.blank else plain_text(node.text))))
    tree.children = [_tree(child) for child in node.children]
    return tree


def show_blocks(blocks: Iterable[Block], console: Console) -> None:
    for block in blocks:
        if isinstance(block, Table):
            caption = _text(plain_text(block.caption)) if block.caption else None
            grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, caption=caption, show_header=any(block.header))
            for cell, side in zip(block.header, block.align.ljust(len(block.header), "c"), strict=False):
                justify = "left" if side == "l" else "right" if side == "r" else "center"
                grid.add_column(_text(plain_text(cell)), justify=justify, overflow="fold")  # type: ignore[arg-type]
            for row in block.rows:
                grid.add_row(*(_text(plain_text(cell)) for cell in row))
            console.print(grid)
        elif isinstance(block, Figure):
            trees = [panel for panel in block.panels if isinstance(panel, Node)]
            for tree in trees:
                console.print(_tree(tree))
            if len(trees) < len(block.panels):
                console.print(_text(f"Figure: {block.alt}", "dim"))
        else:
            console.print(_text("\n".join(plain_paragraphs(block))))
        console.print()


def _working(part: ShownPart) -> list[str]:
    """One line where the working is short; else a line for each stage."""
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
    shown = handout.show_problem(problem, solution=solution)
    points = f"  ({with_unit(shown.points)})"
    console.print(_text(f"Problem {shown.number}. {shown.title}", "bold") + _text(points, "not bold dim"), end="\n\n")
    show_blocks(shown.statement, console)
    if conventions := [*map(plain_text, shown.conventions), *filter(None, [shown.tolerance])]:
        console.print(_text("").join([_text("Conventions. ", "bold"), _text(" ".join(conventions))]), end="\n\n")
    grid = table.Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    grid.add_column(style="dim", justify="right", no_wrap=True)
    for part in shown.parts:
        worth = f"[{part.worth}]" if part.worth else ""
        grid.add_row(_text(part.label), part_text(part, solution=solution), _text(worth))
    console.print(grid)
    show_blocks(shown.explanation, console)


def show_result(result: Result, console: Console) -> None:
    grid = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    grid.add_column("Part", style="bold", no_wrap=True)
    grid.add_column("Answer", overflow="fold", max_width=32)
    grid.add_column("Score", justify="right", no_wrap=True)
    grid.add_column("Verdict", overflow="fold")
    for part in result.parts:
        answer = [_text(part.typed)]
        if part.read_as and part.read_as != part.typed.strip():
            answer.append(_text(f"read as {part.read_as}", "dim"))
        said = [_text(" ".join(verdict(part.status, part.score)), _COLOURS.get(part.status, ""))]
        said += [_text(part.feedback)] * bool(part.feedback)
        score = f"{points_text(part.score)}/{points_text(part.max_score)}"
        grid.add_row(_text(part.label), _text("\n").join(answer), score, _text("\n").join(said))
    console.print(grid)
    for note in result.notes:
        console.print(_text(f"Note: {note}", "yellow"))
    console.print(_text(f"Total: {points_text(result.score)} / {points_text(result.max_score)}", "bold"))
