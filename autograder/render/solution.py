"""A worked solution in the order that it is read: reasons leading into maths, and tables for row-by-row work."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from autograder.core.copying import replace
from autograder.core.formula.notation import BREAK, unbroken
from autograder.core.formula.text import literal
from autograder.core.formula.width import width
from autograder.core.kinds import kind_of
from autograder.core.problem.blocks import Block, Table
from autograder.core.problem.model import Problem, Step, upstream
from autograder.render.drawn import is_pictured
from autograder.render.groups import Group, grouped
from autograder.solver.working import Line, Worked

if TYPE_CHECKING:
    from autograder.render.views import ShownPart

FEWEST_ROWS = 3  # a shorter table saves nothing, so each of its rows is worked
_MOST_ROWS_WORKED = 2
_WIDEST_IN_A_CELL = 15  # in ems
_WIDEST_IN_A_SENTENCE = 10


@dataclass(frozen=True)
class Working:
    """One step of a solution: its reason, what that points to, and then its maths. A table of steps has no maths."""

    text: str = ""  # inline Markdown
    blocks: tuple[Block, ...] = ()
    symbol: str = ""
    stages: tuple[Line, ...] = ()
    answer: Line | None = None  # the last stage, where the step is asked
    is_pictured: bool = False  # whether a figure gives the answer

    @property
    def is_brief(self) -> bool:
        """Whether it is only a reason and a short answer, which can share a line."""
        is_short = self.answer is not None and width(self.symbol + self.answer.tex) <= _WIDEST_IN_A_SENTENCE
        return is_short and bool(self.text) and not self.stages and not self.blocks


class Solution:
    """Arranges a problem's worked steps. `parts` has the view of each."""

    def __init__(self, problem: Problem, worked: Sequence[Worked], parts: Sequence[ShownPart]) -> None:
        self._steps = {step.id: step for step in problem.steps}
        self._worked = {each.step.id: each for each in worked}
        self._parts = {part.id: part.but(cell=self._steps[part.id].cell) for part in parts}
        self._asked = {step.id for step in problem.parts}

    def whole(self) -> dict[str, tuple[Working, ...]]:
        """The working under each part, by id. A part that is answered only in a table has no entry."""
        return self._arranged(list(self._worked))

    def alone(self, part: str) -> tuple[Working, ...]:
        """One part's working by itself: only the unasked steps that it rests on, and nothing of a later part."""
        needed = {step.id for step in upstream(self._steps, [self._steps[part]], self._asked)} - self._asked
        return self._arranged([name for name in self._worked if name in needed or name == part])[part]

    def _arranged(self, names: list[str]) -> dict[str, tuple[Working, ...]]:
        tables, hidden, repeated = self._tables(names)
        arranged: dict[str, list[Working]] = {}
        latest: list[Working] = []  # the working of the last part that was shown
        waiting: list[Working] = []
        said: set[Block] = set()
        for name in names:
            if name not in hidden:
                waiting.append(self._step(self._worked[name], said, is_repeated=name in repeated))
            if name in tables:
                waiting.append(tables[name])
            if name in hidden and (blocks := _unsaid(self._steps[name].blocks, said)):
                waiting.append(Working(blocks=blocks))
            if name in self._asked and name not in hidden:
                arranged[name] = latest = waiting
                waiting = []
            elif name in self._asked and latest:
                # What leads to a later row of a table comes before the table, and not under the next part.
                at = len(latest) - any(latest[-1] is table for table in tables.values())
                latest[at:at], waiting = waiting, []
        latest += waiting
        return {name: tuple(each) for name, each in arranged.items()}

    def _tables(self, names: list[str]) -> tuple[dict[str, Working], set[str], set[str]]:
        """The tables by the step that each follows, the steps not worked in full, and those that a table repeats."""
        groups = [group for group in grouped([self._parts[name] for name in names]) if group.rows]
        tables: dict[str, Working] = {}
        hidden = {name for name in names if not self._stands_alone(self._steps[name])}
        repeated: set[str] = set()

        def tabulate(group: Group, in_full: list[str]) -> None:
            hidden.update({part.id for part in group.parts} - set(in_full))
            if len(group.columns) == 1:
                repeated.update(name for name in in_full if self._is_only_arithmetic(name))
            # With no answers to point out, a table that extends a worked row is introduced by its name.
            table = self._table(group, has_caption=not in_full or (not group.label and bool(set(in_full) - repeated)))
            tables[max(in_full, key=names.index, default=group.parts[0].id)] = table

        for group in groups:
            is_reasoned = all(part.offered for part in group.parts)  # each choice has a reason of its own to give
            is_in_full = all(self._steps[part.id].spec.get("in_full") for part in group.parts)
            if group.label and len(group.rows) >= FEWEST_ROWS and not is_reasoned and not is_in_full:
                tabulate(group, self._worked_in_full(group))
        in_rows = {part.id for group in groups if group.label for part in group.parts}
        ends = ((self._asked | in_rows) - hidden).intersection(names)
        for_other_rows = self._leading_to(hidden & in_rows, hidden) - self._leading_to(ends, hidden) - ends
        for group in (group for group in groups if not group.label):
            ids = {part.id for part in group.parts}
            if ids <= for_other_rows or ids <= hidden:
                tabulate(group, [])
            elif len(group.rows) >= FEWEST_ROWS:
                tabulate(group, self._worked_in_full(group))
        return tables, hidden | for_other_rows, repeated

    def _is_only_arithmetic(self, name: str) -> bool:
        """Whether a step is not asked, and has nothing to show but the stage that its cell has room for."""
        worked = self._worked[name]
        first = worked.lines[0] if len(worked.lines) > 1 else None
        fits = first is not None and not first.in_symbols and width(first.tex) <= _WIDEST_IN_A_CELL
        return fits and bool(worked.why) and not worked.step.label

    def _leading_to(self, ends: set[str], hidden: set[str]) -> set[str]:
        """The steps that these rest on, looking no further back than a table's hidden cell."""
        return {step.id for step in upstream(self._steps, (self._steps[name] for name in ends), hidden)}

    @staticmethod
    def _stands_alone(step: Step) -> bool:
        return bool(step.label or step.symbol or step.blocks)

    def _worked_in_full(self, group: Group) -> list[str]:
        """The steps of the first row that is asked, and of the next that takes another case, such as no update.

        Where a later row has a table or figure of its own, every row is worked, so that each is read in its place.
        """
        rows = [[part.id for part in row.parts if part] for row in group.rows]
        cases: dict[tuple[str, ...], list[str]] = {}
        for row in [row for row in rows if self._asked.intersection(row)] or rows:
            if not cases or len(row) == len(next(iter(cases))):
                cases.setdefault(tuple(self._worked[name].operation for name in row), row)
        most = 1 if len(group.columns) == 1 else _MOST_ROWS_WORKED  # a lone column shows its working
        chosen = [name for row in list(cases.values())[:most] for name in row]
        shown = {block for name in chosen for block in self._steps[name].blocks}
        if any(set(self._steps[name].blocks) - shown for row in rows for name in row):
            chosen = [name for row in rows for name in row]
        return [name for name in chosen if self._stands_alone(self._steps[name])]

    def _names_a_case(self, step: Step) -> bool:
        """Whether its reason is worth repeating: that of a choice, or of a cell in a column whose reasons differ."""
        if step.spec.get("options") or not step.cell:
            return bool(step.spec.get("options"))
        column = step.cell.table, step.cell.column
        cells = (each for each in self._steps.values() if each.cell and (each.cell.table, each.cell.column) == column)
        return any(each.why != step.why for each in cells)

    def _step(self, worked: Worked, said: set[Block], *, is_repeated: bool) -> Working:
        """A step's working, without what has been `said` for an earlier step."""
        step = worked.step
        # A step that is not asked is introduced by its reason. Failing that, its prompt introduces the first of a run.
        run = re.sub(r"\..*", "", step.id)
        is_introduced = step.label or step.why or run in said or step.prompt == f"${step.symbol}$"
        said.add(run)
        lead = "" if is_introduced or not step.prompt else step.prompt + "." * (step.prompt[-1] not in ".?:")
        why = "" if worked.why in said and not self._names_a_case(step) else worked.why
        said.add(worked.why)
        working = Working(f"{lead} {why}".strip(), _unsaid(step.blocks, said), worked.symbol, tuple(worked.lines))
        if step.label and worked.lines:
            return replace(
                working, stages=working.stages[:-1], answer=working.stages[-1], is_pictured=is_pictured(step)
            )
        if is_repeated or not step.symbol:
            return replace(working, stages=())
        if len(worked.lines) == 1 and working.text.endswith(".") and not working.blocks:
            result = f"{worked.symbol} {worked.lines[0].relation} {unbroken(worked.lines[0].tex)}"
            if width(result) <= _WIDEST_IN_A_SENTENCE:
                return Working(f"{working.text} This gives ${result}$.")
        return working

    def _table(self, group: Group, *, has_caption: bool) -> Working:
        rows = []
        for row in group.rows:
            cells = (self._cell(self._worked[part.id], len(group.columns) == 1) if part else "" for part in row.parts)
            rows.append((row.name, *row.given, *cells))
        header = (group.corner, *group.given, *group.columns)
        align = "c" * (1 + len(group.given)) + ("l" if len(group.columns) == 1 else "c" * len(group.columns))
        cell = group.parts[0].cell
        assert cell
        answers = f"Answers to {literal(group.label)} are in bold." if group.label else ""
        caption = ". ".join(filter(None, [cell.table * has_caption, answers]))
        return Working(blocks=(Table(header, tuple(rows), align, caption),))

    @staticmethod
    def _cell(worked: Worked, with_working: bool) -> str:
        """A step's value, in bold if it is asked. Where there is room, a stage of its arithmetic comes first."""
        if kind_of(worked.step).by_hand:
            return worked.why
        value = worked.answer
        if worked.step.label:
            words = re.fullmatch(r"\\text(\{[^{}]*\})", value)
            value = rf"\textbf{words[1]}" if words else rf"\mathbf{{{unbroken(value)}}}"
        for stage in worked.lines[:-1] if with_working else ():
            if not stage.in_symbols and width(stage.tex) <= _WIDEST_IN_A_CELL:
                return f"${unbroken(stage.tex)} {BREAK}{worked.lines[-1].relation} {value}$"
        return f"${value}$"


def _unsaid(blocks: Iterable[Block], said: set[Block]) -> tuple[Block, ...]:
    new = tuple(block for block in blocks if block not in said)
    said.update(new)
    return new


def flat_lines(working: Working) -> Iterator[str]:
    """Each stage before the answer, with its relation."""
    for index, line in enumerate(working.stages):
        yield f"{line.relation} {line.tex}" if index or working.symbol else line.tex
