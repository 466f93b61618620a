"""A problem as fields to fill in, and the answers that a filled-in form holds. It shows nothing of the key.

For a sheet, build a form for each problem with the prefix `f"{problem.number}."`; ids are then those of `mark_sheet`.
templates/web/form.html draws a form.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from starlette.datastructures import ImmutableMultiDict

from autograder.core.formula.reader import Unreadable
from autograder.core.formula.text import literal
from autograder.core.kinds import KINDS
from autograder.core.kinds.choices import options_of
from autograder.core.marking.result import PartResult
from autograder.core.problem.model import Problem, Step
from autograder.practice.attempt import sign_and_words
from autograder.practice.reading import how_read
from autograder.render.handout import ShownPart, ShownProblem, show_problem
from autograder.web.tables import Place, places

NONE_TICKED = "{}"


@dataclass(frozen=True)
class Option:
    value: str
    name: str  # inline Markdown, as is `text`
    text: str = ""


@dataclass(frozen=True)
class Mark:
    status: str
    sign: str
    words: str
    feedback: str


@dataclass(frozen=True)
class Field:
    id: str  # with the form's prefix
    anchor: str  # its element's id
    part: ShownPart
    control: str  # "text", "lines", "radio", "ticks" or "matching"
    typed: str
    reading: Mapping[str, str | None]
    options: tuple[Option, ...]
    chosen: tuple[str, ...]  # in matching, a letter or "" for each item
    mark: Mark | None


@dataclass(frozen=True)
class Group:
    """One field, or a table of them. A cell that is not asked is None."""

    fields: tuple[Field, ...]
    caption: str = ""
    header: tuple[str, ...] = ()
    rows: tuple[tuple[str, tuple[Field | None, ...]], ...] = ()


@dataclass(frozen=True)
class Form:
    problem: ShownProblem
    groups: tuple[Group, ...]


def build_form(
    problem: Problem, answers: Mapping[str, str], results: Iterable[PartResult] = (), prefix: str = ""
) -> Form:
    """The fields hold `answers`. Only the parts in `results` show a verdict."""
    shown = show_problem(problem, solution=False)
    marks = {result.id: _mark(result) for result in results}
    cells = places(problem)
    grouped: dict[str | int, list[Field]] = {}
    for index, (step, part) in enumerate(zip(problem.parts, shown.parts, strict=True)):
        name, control = prefix + step.id, _control(step)
        typed = answers.get(name, "")
        if control in ("radio", "ticks", "matching"):
            part = replace(part, hint="")  # it says how to type the letters
        texts = dict(part.choices)
        options = tuple(Option(each, literal(each), texts.get(literal(each), "")) for each in options_of(step))
        anchor = f"part-{problem.number}-{index + 1}"
        chosen = _chosen(step, control, typed)
        field = Field(name, anchor, part, control, typed, how_read(step, typed), options, chosen, marks.get(name))
        grouped.setdefault(cells[step.id].table if step.id in cells else index, []).append(field)
    groups = (Group(tuple(each)) if isinstance(key, int) else _table(each, cells) for key, each in grouped.items())
    return Form(shown, tuple(groups))


def answers_in(sent: ImmutableMultiDict[str, object], problem: Problem, prefix: str = "") -> dict[str, str]:
    """What a posted form holds for each part, as it would be typed in an answer file."""

    def texts(name: str) -> list[str]:
        return [value for value in sent.getlist(name) if isinstance(value, str) and value]

    answers = {}
    for step in problem.parts:
        name = prefix + step.id
        given = texts(f"answer:{name}")
        if _control(step) == "matching":
            numbers = range(1, len(step.spec["variables"]) + 1)
            given = given or [f"{number}-{letter}" for number in numbers for letter in texts(f"match-{number}:{name}")]
        answers[name] = ", ".join(given)
    return answers


def _control(step: Step) -> str:
    if step.kind in ("tree", "manual"):
        return "lines"
    controls = {"choice": "radio", "selection": "ticks", "set": "ticks", "matching": "matching"}
    return controls.get(step.kind, "text") if options_of(step) else "text"


def _chosen(step: Step, control: str, typed: str) -> tuple[str, ...]:
    nothing = ("",) * len(step.spec["variables"]) if control == "matching" else ()
    if control in ("text", "lines") or not typed.strip():
        return nothing
    try:
        value = KINDS[step.kind].read(typed.strip(), step).value
    except Unreadable:
        return nothing or tuple(typed.split(", "))
    return (value,) if control == "radio" else tuple(value) or (NONE_TICKED,)


def _mark(result: PartResult) -> Mark:
    return Mark(result.status, *sign_and_words(result), result.feedback)


def _table(fields: list[Field], cells: Mapping[str, Place]) -> Group:
    placed = [cells[field.part.id] for field in fields]
    at = {(place.row, place.column): field for place, field in zip(placed, fields, strict=True)}
    columns = list(dict.fromkeys(place.column for place in placed))
    names = dict.fromkeys(place.row for place in placed)
    rows = tuple((row, tuple(at.get((row, column)) for column in columns)) for row in names)
    return Group(tuple(fields), placed[0].table, (placed[0].corner, *columns), rows)
