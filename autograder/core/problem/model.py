"""Issued work: steps, problems and sheets. They hold all that marking needs, so an upgrade cannot change a mark.

A field may be added with a default that means what older sheets meant. Any other change needs a new format.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

from autograder.core.copying import replace
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.tree import Tree, names_in, nodes_named
from autograder.core.formula.values import Undefined, Value, exact_sum

if TYPE_CHECKING:
    from autograder.core.problem.blocks import Block, Passages

# The version of the rules for reading and marking that new sheets are issued under. An issued sheet keeps its own.
CURRENT_RULES = 2


@dataclass(frozen=True)
class Mistake:
    """A named mistake. `feedback` is plain text that teaches without giving the answer."""

    id: str
    feedback: str
    occasional: bool = False  # it changes only some of the steps that it is listed on, so data is not redrawn for it


@dataclass(frozen=True)
class Hint:
    """What practice shows a student who is stuck. `Hint()` says that the solution's reason and formula are safe."""

    why: str = ""  # inline Markdown, in place of the solution's reason
    formula: str | None = None  # TeX, in place of the step's formula in symbols; "" shows none


@dataclass(frozen=True)
class Cell:
    """A part's place in a table to fill in, on paper and on the web. All its text is inline Markdown."""

    table: str  # its name, which is printed above it where it has no instruction
    corner: str  # the heading over the rows' names
    row: str
    column: str
    instruction: str = ""  # what to do, printed above the table in place of its parts' prompts
    given: tuple[tuple[str, str], ...] = ()  # what the row shows before its blanks: pairs of a heading and a value


@dataclass(frozen=True)
class Roles:
    """Which fields of a family's data hold what, for reading a CSV file and for telling that two problems overlap."""

    columns: str = "columns"  # a table of words: its headings, and its rows
    rows: str = "rows"
    features: str = "x"  # examples: their features, and their labels or targets
    labels: str = "y"
    query: tuple[str, ...] = ("query", "question")  # with these changed, most of the working stays the same
    pool: str = ""  # a list of written items, such as questions, that variants share
    pool_keys: tuple[str, ...] = ()  # two items are the same if they agree on any of these
    aliases: tuple[tuple[str, str], ...] = (("α", "alpha"),)  # a CSV heading, and the field that it fills


@dataclass(frozen=True)
class Step:
    """One line of the working. It is a part of the sheet where it has a `label`."""

    id: str
    kind: str
    formula: Tree
    key: list[Tree]  # every valid value, as a literal tree; the first is the one printed
    exact: Tree  # the first of them in closed form
    symbol: str = ""  # TeX
    prompt: str = ""  # inline Markdown
    why: str = ""  # inline Markdown
    label: str = ""  # such as "2c"
    points: Fraction = Fraction(0)
    mistakes: dict[str, Tree] = field(default_factory=dict)  # by the id of one of the problem's mistakes
    # Empty for the default rule; else `abs`, `rel` (each a fraction as text), `decimals`, `digits` or `exact`.
    tolerance: dict[str, Any] = field(default_factory=dict)
    # What the answer kind needs: `options` (choice, set), `variables` (line, expression), `log_base` ("2", "e" or
    # "10"), `decimal` ("point" or "comma"), `finished` (no expressions), `cancels` (a zero key is a difference of
    # rounded values). A kind's own file describes any others that it takes.
    spec: dict[str, Any] = field(default_factory=dict)
    # What regrades accept besides the key. Each has one of `tolerance`, `answer` (as typed), `mistake` (an id) and
    # `formula` (a tree in the variable `key`).
    accepted: list[dict[str, Any]] = field(default_factory=list)
    waived: str = ""  # by a regrade: "full-marks" or "dropped"
    hint: Hint | None = None
    cell: Cell | None = None
    blocks: tuple[Block, ...] = ()  # what the solution shows after `why`, such as the table that it points to

    @property
    def rules(self) -> int:
        """The version of the marking rules that the part was issued under."""
        return int(self.spec.get("rules", 1))

    @cached_property
    def inputs(self) -> list[str]:
        """The earlier steps that its formula or its mistakes use."""
        return list(dict.fromkeys(chain.from_iterable(self.inputs_by_mistake.values())))

    @cached_property
    def inputs_by_mistake(self) -> dict[str, list[str]]:
        """The earlier steps that each mistake uses, by its id. Those of the formula itself are under an empty id."""
        return {name: names_in(tree, "ref") for name, tree in {"": self.formula, **self.mistakes}.items()}

    @cached_property
    def key_values(self) -> list[Value]:
        return [evaluate(key) for key in self.key]

    @cached_property
    def givens(self) -> list[Value]:
        """The sheet's own data in its formula."""
        found = []
        for node in nodes_named(self.formula, "given"):
            with suppress(Undefined, KeyError):  # it is derived from an earlier step
                found.append(evaluate(node))
        return found


def upstream(steps: Mapping[str, Step], of: Iterable[Step], known: Container[str] = ()) -> list[Step]:
    """The steps that those in `of` rest on, in order, looking no further back than the `known` ones."""
    needed = {name for step in of for name in step.inputs}
    found = []
    for step in reversed(list(steps.values())) if needed else ():
        if step.id in needed:
            found.append(step)
            if step.id not in known:
                needed.update(step.inputs)
            if len(found) == len(needed):
                break
    return found[::-1]


def mistakes_reaching(steps: Mapping[str, Step], step: Step) -> list[str]:
    """The ids of a step's named mistakes, and then those of the steps that it rests on, nearest first."""
    return list(dict.fromkeys(name for each in (step, *reversed(upstream(steps, [step]))) for name in each.mistakes))


@dataclass(frozen=True)
class Problem:
    family: str
    title: str  # plain text
    statement: tuple[Block, ...]
    steps: tuple[Step, ...]
    number: int = 1
    data: dict[str, Any] = field(default_factory=dict)  # as in a problem file
    conventions: dict[str, Any] = field(default_factory=dict)
    stated: tuple[str, ...] = ()  # the conventions in words, as inline Markdown
    explanation: tuple[Block, ...] = ()  # what the solution adds after the working
    feedback: dict[str, str] = field(default_factory=dict)  # by mistake id
    warnings: tuple[str, ...] = ()  # plain text, for the author alone
    follow_through: Fraction = Fraction(1)  # the share of a part's points that follow-through earns
    repeated_mistake: Fraction = Fraction(1)  # the share for a part that repeats a mistake already charged
    # Other ways to mark the same parts, from regrades. A student gets whichever gives the whole problem most.
    alternatives: tuple[Problem, ...] = ()
    own_family: bool = False  # the family is the course's, even if one of its name now ships
    roles: Roles = Roles()
    unset_conventions: tuple[str, ...] = ()  # those that the family has, and `conventions` leaves out
    data_from: int = 0  # the problem that prints this one's data, if another does
    whole_statement: tuple[Block, ...] = ()  # with `data_from`, the statement as it would be with its data
    symbols: dict[str, str] = field(default_factory=dict)  # by role, as chosen; its text is already written in them

    @property
    def alone(self) -> Problem:
        """The problem with all its data, for where it is shown without the rest of its sheet."""
        return replace(self, statement=self.whole_statement or self.statement, data_from=0, whole_statement=())

    @property
    def borrowed(self) -> tuple[Block, ...]:
        """The table and the plot that the statement leaves to an earlier problem."""
        return tuple(each for each in self.whole_statement if not isinstance(each, str) and each not in self.statement)

    @cached_property
    def rules(self) -> int:
        return max(step.rules for step in self.steps)

    @cached_property
    def parts(self) -> list[Step]:
        return [step for step in self.steps if step.label]

    @property
    def cells(self) -> dict[str, Cell]:
        """The parts that are answered in a table, by id.

        One row is a table only if it has an instruction and several parts. A part with lettered choices stands alone.
        """
        cells = {part.id: part.cell for part in self.parts if part.cell and not part.spec.get("choices")}
        rows = Counter(table for table, _ in {(cell.table, cell.row) for cell in cells.values()})
        instructed = Counter(cell.table for cell in cells.values() if cell.instruction)
        return {name: cell for name, cell in cells.items() if rows[cell.table] > 1 or instructed[cell.table] > 1}

    @cached_property
    def points(self) -> Fraction:
        return exact_sum([part.points for part in self.steps])


@dataclass(frozen=True)
class Sheet:
    """One variant of an assignment. Whose it is belongs to the release, since a variant can be shared."""

    title: str  # plain text, as are `variant`, `course` and `due`
    variant: str
    problems: tuple[Problem, ...]
    course: str = ""
    due: str = ""
    instructions: str = ""  # Markdown
    passages: tuple[Passages, ...] = ()  # the teaching text around each problem, if any has some

    def passages_at(self, number: int, *, solution: bool) -> Passages:
        """The text around a problem. What is for the solution alone is left out of any other view."""
        from autograder.core.problem.blocks import Passages  # slow to load, and marking has no use for it

        return self.passages[number - 1].shown(solution=solution) if self.passages else Passages()

    @property
    def points(self) -> Fraction:
        return exact_sum(problem.points for problem in self.problems)

    def parts(self) -> Iterator[tuple[str, Step]]:
        """Each part with its id in the assignment, such as `2.gain.Outlook`."""
        for problem in self.problems:
            for part in problem.parts:
                yield f"{problem.number}.{part.id}", part
