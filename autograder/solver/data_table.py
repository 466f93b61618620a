"""Find the table of a problem's dataset in its statement, and name its columns and the axes as the instructor does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from autograder.core.formula.text import listing, literal
from autograder.core.problem.blocks import Block, Table, block_from_json, block_to_json
from autograder.core.problem.figure import Figure, Plot
from autograder.core.problem.model import Roles
from autograder.solver.family import Fields
from autograder.solver.work import Work

HEADINGS = "headings"  # the field of [data] that names each feature, and then the target
NAMING = "The feature"  # how the sentence that names them begins
Column = tuple[str, ...]  # a heading, and then a cell for each row of the dataset


@dataclass(frozen=True)
class DataTable:
    """The first table of a statement that numbers a dataset's rows from 1, down its side or across its top."""

    index: int  # among the statement's blocks
    columns: tuple[Column, ...]  # the numbers come first
    is_across: bool

    @staticmethod
    def find(statement: Sequence[Block], rows: int) -> "DataTable | None":
        numbers = tuple(str(number) for number in range(1, rows + 1))
        for index, block in enumerate(statement):
            if isinstance(block, Table):
                lines = (block.header, *block.rows)
                if tuple(line[0] for line in block.rows) == numbers:
                    return DataTable(index, tuple(zip(*lines, strict=False)), is_across=False)
                if tuple(block.header[1:]) == numbers:
                    return DataTable(index, lines, is_across=True)
        return None

    def written(self, like: Any) -> Table:
        """These columns as a table, with the alignment and caption of the table `like`."""
        header, *rows = self.columns if self.is_across else zip(*self.columns, strict=True)
        table: Table = replace(like, header=header, rows=tuple(rows))
        return table


def is_symbol(heading: str, feature: int | None) -> bool:
    """Whether a heading says no more than the symbol does. Features count from 1, and None is the target."""
    plain = heading.lower().replace("_", "").replace(" ", "")
    return plain in (("", "y", "label", "class", "target") if feature is None else ("", "x", f"x{feature}"))


def name_columns(work: Work, data: Fields, roles: Roles) -> None:
    """Put the data's headings beside the symbols that a family wrote, in its data table and on its axes."""
    headings, x = getattr(data, HEADINGS, None), getattr(data, roles.features, None)
    if not headings or not x:
        return
    count = len(x[0])
    features = {j: literal(name) for j, name in enumerate(headings[:count], 1) if not is_symbol(name, j)}
    target = next((literal(name) for name in headings[count:] if not is_symbol(name, None)), "")
    names = {symbol: name for j, name in features.items() for symbol in (f"$x_{j}$", f"$x_{{{j}}}$")}
    if count == 1 and features:
        names["$x$"] = features[1]
    if target:
        names["$y$"] = target
    labels = {symbol: _label(name, symbol) for symbol, name in names.items()}

    if table := DataTable.find(work.statement, len(x)):
        named = [(labels.get(heading, heading), *cells) for heading, *cells in table.columns]
        if target and len(named) > count + 1 and named[count + 1][0].lower() in ("class", "label", "target"):
            named[count + 1] = (target, *named[count + 1][1:])
        work.statement[table.index] = replace(table, columns=tuple(named)).written(work.statement[table.index])
        if len(features) == count:
            said = f"{NAMING}{'s are' if count > 1 else ' is'} {listing([f'*{name}*' for name in features.values()])}"
            work.statement.insert(table.index, said + (f", and the target is *{target}*." if target else "."))
    work.statement[:] = _with_axes(work.statement, labels)
    work.explanation[:] = _with_axes(work.explanation, labels)
    for name, step in work.steps.items():
        spec = step.spec
        if "plot" in spec:  # the answer is drawn on it
            spec = spec | {"plot": block_to_json(_on_axes(block_from_json(spec["plot"]), labels))}
        work.steps[name] = replace(step, blocks=_with_axes(step.blocks, labels), spec=spec)


def _label(name: str, symbol: str) -> str:
    """`Age (x)`, but `Height (cm), x`, since two brackets in a row read badly."""
    return f"{name}, {symbol}" if name.endswith((")", "]")) else f"{name} ({symbol})"


def _on_axes(panel: Any, labels: dict[str, str]) -> Any:
    if not isinstance(panel, Plot):
        return panel
    across, up = (labels.get(label, label) for label in (panel.x_label, panel.y_label))
    return replace(panel, x_label=across, y_label=up)


def _with_axes(blocks: Sequence[Block], labels: dict[str, str]) -> tuple[Block, ...]:
    return tuple(
        replace(block, panels=tuple(_on_axes(each, labels) for each in block.panels))
        if isinstance(block, Figure)
        else block
        for block in blocks
    )
