"""Shorten the statement of a problem whose data an earlier problem has already printed."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.bank.reuse import row_fields
from autograder.core.problem.blocks import Block, Table
from autograder.core.problem.figure import Figure, Plot, Points
from autograder.core.problem.model import Problem
from autograder.solver.data_table import NAMING, Column, DataTable
from autograder.solver.issue import Recipe

MOST_ACROSS = 16  # rows of the dataset, in a table of what a later problem adds to each


def with_data_of(owner: Problem, problem: Problem, recipe: Recipe) -> Problem:
    """Point to the owner's data, and leave out what it shows. A table or plot that is not recognised stays."""
    reuse, rows = recipe.family.reuse, len(problem.data[row_fields(recipe.family)[0]])
    blocks: list[Block | None] = [*problem.statement]
    theirs, ours = (DataTable.find(each.statement, rows) for each in (owner, problem))
    if theirs and ours:
        blocks[ours.index] = _added_columns(theirs, ours)
        if _is_said(blocks[ours.index - 1], owner):
            blocks[ours.index - 1] = None
    if not reuse.drawn_on:
        blocks = [None if _repeats(block, owner.statement) else block for block in blocks]
    data = f"the data of Problem {owner.number}"
    if recipe.settings.statement is not None:
        blocks.insert(1, f"Use {data}.")
    elif reuse.opening and isinstance(blocks[0], str):
        blocks[0] = reuse.opening.replace("{data}", data)
    else:
        blocks.insert(0, f"Use {data}.")
    statement = tuple(block for block in blocks if block is not None)
    return replace(problem, statement=statement, data_from=owner.number, whole_statement=problem.statement)


def _is_said(block: Block | None, owner: Problem) -> bool:
    return isinstance(block, str) and block.startswith(NAMING) and block in owner.statement


def _added_columns(theirs: DataTable, ours: DataTable) -> Table | None:
    """A table of only the columns that the owner's lacks, such as each point's fold."""
    unmatched, added = list(map(_values, theirs.columns[1:])), []
    for column in ours.columns[1:]:
        if _values(column) in unmatched:
            unmatched.remove(_values(column))
        else:
            added.append(column)
    if not added:
        return None
    columns = (ours.columns[0], *added)
    return replace(ours, columns=columns, is_across=len(columns[0]) <= MOST_ACROSS + 1).written(Table((), ()))


def _values(column: Column) -> list[str]:
    """A column's cells, alike whether a family writes them as words or as maths: `1` and `$+1$`."""
    return [cell.strip("$").replace("\\", "").removeprefix("+") for cell in column[1:]]


def _repeats(block: Block | None, earlier: Sequence[Block]) -> bool:
    """Whether it is a figure that marks nothing but what an earlier one does."""
    if not isinstance(block, Figure) or not all(isinstance(panel, Plot) and panel.marks for panel in block.panels):
        return False
    return any(isinstance(each, Figure) and _marked(block) <= _marked(each) for each in earlier)


def _marked(figure: Figure) -> set[object]:
    """Its points, whatever their shapes and legends, and its other marks."""
    marks = [mark for panel in figure.panels if isinstance(panel, Plot) for mark in panel.marks]
    return {
        each
        for mark in marks
        for each in ([(at, mark.style) for at in mark.at] if isinstance(mark, Points) else [mark])
    }
