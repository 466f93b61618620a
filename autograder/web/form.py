"""A problem as fields to fill in, and the answers that a filled-in form holds. It shows no key unless told to.

templates/web/form.html draws a form.
"""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass

from starlette.datastructures import ImmutableMultiDict

from autograder.core.answers.reading import how_read_among
from autograder.core.formula.reader import Unreadable
from autograder.core.kinds import kind_of
from autograder.core.kinds.base import Control
from autograder.core.marking.result import PartResult
from autograder.core.problem.model import Problem, Sheet, Step
from autograder.render import groups
from autograder.render.board import Board, board_of
from autograder.render.views import ShownPart, ShownProblem, show_problem

NONE_TICKED = "{}"


@dataclass(frozen=True)
class Field:
    id: str  # with the form's prefix
    anchor: str  # its element's id
    part: ShownPart
    typed: str
    reading: Mapping[str, str | None]
    chosen: tuple[str, ...]  # in a grid, an option or "" for each item
    mark: PartResult | None
    board: Board | None  # where it is drawn


@dataclass(frozen=True)
class Group:
    """One field, or a table of them, as `shown` lays it out."""

    shown: groups.Group
    by_part: Mapping[str, Field]

    @property
    def fields(self) -> tuple[Field, ...]:
        return tuple(self.by_part.values())


@dataclass(frozen=True)
class Form:
    problem: ShownProblem
    groups: tuple[Group, ...]


def build_form(
    problem: Problem,
    answers: Mapping[str, str],
    results: Iterable[PartResult] = (),
    prefix: str = "",
    revealed: Container[str] = (),
) -> Form:
    """A form whose fields hold `answers`. Only the parts in `results` show a verdict.

    A drawing has the key laid over it only if its part's id is in `revealed`.
    """
    shown = show_problem(problem, solution=False)
    marks = {result.id: result for result in results}
    fields = {}
    for index, (step, part) in enumerate(zip(problem.parts, shown.parts, strict=True)):
        name, anchor = prefix + step.id, f"part-{problem.number}-{index + 1}"
        typed = answers.get(name, "")
        chosen = _chosen(step, part.control, typed)
        board = board_of(step, typed, with_key=name in revealed)
        reading = how_read_among(problem, step, answers, prefix)
        fields[step.id] = Field(name, anchor, part, typed, reading, chosen, marks.get(name), board)
    return Form(shown, tuple(Group(each, {part.id: fields[part.id] for part in each.parts}) for each in shown.groups))


def answers_in(sent: ImmutableMultiDict[str, object], problem: Problem, prefix: str = "") -> dict[str, str]:
    """What a posted form holds for each part, as it would be typed in an answer file."""

    def text(name: str) -> str:
        return ", ".join(value for value in sent.getlist(name) if isinstance(value, str) and value)

    answers = {}
    for step in problem.parts:
        name, kind = prefix + step.id, kind_of(step)
        rows = range(1, len(kind.control(step).items) + 1)
        cells = {row: cell for row in rows if (cell := text(f"match-{row}:{name}"))}
        answers[name] = text(f"answer:{name}") or kind.from_cells(cells)
    return answers


def sheet_forms(sheet: Sheet, answers: Mapping[str, str]) -> list[Form]:
    """A form for each of a sheet's problems. Their ids are those of `mark_sheet`."""
    return [build_form(problem, answers, prefix=f"{problem.number}.") for problem in sheet.problems]


def sheet_answers(sent: ImmutableMultiDict[str, object], sheet: Sheet) -> dict[str, str]:
    """What was posted from `sheet_forms`."""
    given = (answers_in(sent, problem, f"{problem.number}.") for problem in sheet.problems)
    return {name: text for answers in given for name, text in answers.items()}


def _chosen(step: Step, control: Control, typed: str) -> tuple[str, ...]:
    """The options to show as picked."""
    nothing = ("",) * len(control.items)
    if control.is_typed or not typed.strip():
        return nothing
    try:
        reading = kind_of(step).read(typed.strip(), step)
    except Unreadable:
        return nothing or tuple(typed.split(", "))
    return (reading.shown,) if control.widget == "radio" else tuple(reading.value) or (NONE_TICKED,)
