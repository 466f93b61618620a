"""What pages, web forms, the APIs and quizzes show of a sheet. Only a solution's view holds anything of the key."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain, repeat
from statistics import mode
from typing import Any, NamedTuple

from autograder.core.copying import replace
from autograder.core.formula.evaluate import evaluate
from autograder.core.formula.text import literal
from autograder.core.kinds import kind_of
from autograder.core.kinds.base import Control, Handwritten
from autograder.core.kinds.picked.options import options_of
from autograder.core.problem.blocks import Block
from autograder.core.problem.figure import Figure, Plot
from autograder.core.problem.model import Cell, Problem, Sheet, Step
from autograder.core.problem.tolerance import describe
from autograder.render.drawn import has_plot_after_next, own_plot, plot_for, sharing_plots
from autograder.render.groups import Group, grouped
from autograder.render.paper import noted
from autograder.render.points import points_text
from autograder.render.prose import run_together, with_conventions
from autograder.render.solution import Solution, Working, flat_lines
from autograder.solver.working import Worked, worked_steps


class Option(NamedTuple):
    value: str  # as it is typed
    name: str  # the same as inline Markdown
    text: str  # inline Markdown: what a letter stands for, if it is one


@dataclass(frozen=True)
class ShownPart:
    """The one view of a part. docs/templates.md promises most of these names to instructors' templates."""

    id: str
    label: str  # empty for a step of the working that is not asked
    prompt: str
    symbol: str
    points: str
    kind: str
    by_hand: bool  # a person marks it
    box: str  # "small", "wide" or "large"
    rows: int  # of handwriting, in the box
    below: bool  # whether the box runs across the page, under the prompt
    by_pen: str  # what only an exam says
    note: str  # inline Markdown: what paper says after the prompt, where the problem has not said it already
    control: Control
    offered: tuple[Option, ...]
    form: str  # how to write the answer: "a vector [a, b]"
    handwritten: Handwritten  # its boxes, on a sheet that is scanned
    worth: str = ""  # what to print beside it: its points, or nothing where the sheet's are untidy
    exact_worth: Fraction = Fraction(0)  # its share of its table's points, where the sheet prints points
    hint: str = ""  # how to type it, as a sentence, where the problem has not said it already
    tolerance: str = ""
    cell: Cell | None = None  # where it is answered in a table
    ticked: bool = False  # whether paper prints its options to tick, in place of a box
    repeats: bool = False  # whether paper leaves out its lettered choices, since an earlier part lists them
    drawn: bool = False  # whether it is answered on a plot, in place of a box
    plot: tuple[Block, ...] = ()  # that plot, unless the statement or an earlier part has it
    kept: bool = False  # whether paper keeps it on the page of the next part, which has its plot
    write_lines: Callable[[], tuple[str, ...]] = field(default=tuple, compare=False)
    answer: str = ""
    why: str = ""
    earlier: tuple[ShownPart, ...] = ()  # the steps that were not asked, and lead to this one
    working: tuple[Working, ...] = ()  # its share of the whole solution; none if it is answered only in a table
    working_alone: Callable[[], tuple[Working, ...]] = field(default=tuple, compare=False)  # for showing by itself

    but = replace  # a copy with some fields changed

    @property
    def lines(self) -> tuple[str, ...]:
        return self.write_lines()

    @property
    def options(self) -> tuple[str, ...]:
        return tuple(option.name for option in self.offered)

    @property
    def choices(self) -> tuple[tuple[str, str], ...]:
        return tuple((option.name, option.text) for option in self.offered if option.text)


@dataclass(frozen=True)
class ShownProblem:
    number: int
    title: str
    points: str
    statement: tuple[Block, ...]
    conventions: tuple[str, ...]
    tolerance: str
    parts: tuple[ShownPart, ...]
    explanation: tuple[Block, ...] = ()  # all the solution's blocks, for a template that does not use `working`
    closing: tuple[Block, ...] = ()  # those that come after the last part
    itemised: bool = True  # whether the sheet prints each part's points
    before: tuple[Block, ...] = ()  # the assignment's own text
    after: tuple[Block, ...] = ()
    data_from: int = 0  # the problem that prints its data, if another does
    borrowed: tuple[Block, ...] = ()  # that data, for a page that keeps it within reach

    @cached_property
    def groups(self) -> tuple[Group, ...]:
        return grouped(self.parts)

    def heading(self, part: ShownPart) -> tuple[str, str, str]:
        """The label, prompt and points over a part's working: its table's, if the working answers the whole table."""
        for group in self.groups:
            if group.rows and len(group.parts) > 1 and [each.id for each in group.parts if each.working] == [part.id]:
                return group.label, group.instruction, group.worth
        return part.label, part.prompt, part.worth

    @cached_property
    def text(self) -> tuple[Block, ...]:
        """The statement and its conventions together, as paper has them."""
        return with_conventions(self.statement, self.conventions)


@dataclass(frozen=True)
class ShownSheet:
    title: str
    course: str
    due: str
    variant: str
    points: str
    instructions: str
    tolerance: str
    problems: tuple[ShownProblem, ...]
    shares: bool = False  # never true, but instructors' templates may ask

    @property
    def longest_label(self) -> int:
        return max((len(part.label) for problem in self.problems for part in problem.parts), default=0)


def has_tidy_points(problem: Problem) -> bool:
    """Whether every part is worth a whole number of quarter points, or has been set to share its points."""
    return all((4 * part.points).denominator == 1 or part.spec.get("shares_points") for part in problem.parts)


def _worth(step: Step) -> dict[str, Any]:
    return {"worth": "" if step.spec.get("shares_points") else points_text(step.points), "exact_worth": step.points}


def _usual_tolerance(parts: Iterable[Step]) -> str:
    return mode([*filter(None, map(_tolerance, parts)), ""])


def _tolerance(part: Step) -> str:
    return describe(part.tolerance, part.rules) if kind_of(part).rounded else ""


def _offered(step: Step) -> tuple[Option, ...]:
    texts = chain(step.spec.get("choices", ()), repeat(""))
    return tuple(Option(each, literal(each), text) for each, text in zip(options_of(step), texts, strict=False))


def show_part(step: Step) -> ShownPart:
    """A part as it is asked, apart from what depends on the parts around it."""
    kind = kind_of(step)
    heading = step.id, step.label, step.prompt, step.symbol, points_text(step.points), step.kind
    asked = kind.control(step), _offered(step), kind.hint(step), kind.handwritten(step)
    return ShownPart(*heading, kind.by_hand, *kind.box(step), *asked)


_BARE = show_part(Step("", "number", 0, [0], 0))


def _asked(problem: Problem, usual: str, scanned: bool) -> Iterable[ShownPart]:
    said = {"a number"}  # a form is explained once in a problem, and options once in a table or for each lone part
    cells = problem.cells
    for step in problem.parts:
        part, tolerance = show_part(step), _tolerance(step)
        place = cells[step.id].table if step.id in cells else step.id
        topic = f"{place}: {part.form}" if part.offered else part.form
        hint = f"Write {part.form}." if part.form and topic not in said else ""
        said.add(topic)
        if scanned:
            plot = own_plot(step, problem)
            note = "Use the plot below." if plot else part.handwritten.note or part.note
            part = part.but(drawn=bool(plot), plot=plot, note=note)
        elif found := plot_for(step, problem):
            part = part.but(drawn=True, plot=found[0], note=found[1], kept=has_plot_after_next(step, problem))
        yield part.but(hint=hint, tolerance="" if tolerance == usual else tolerance)


def _worked(problem: Problem) -> Iterable[ShownPart]:
    steps = list(map(_with_its_letter, worked_steps(problem)))
    parts = [
        show_part(each.step).but(
            write_lines=partial(_lines, each), answer=each.answer, why=each.why, symbol=each.symbol
        )
        for each in steps
    ]
    solution = Solution(problem, steps, parts)
    whole = Solution(problem, [sharing_plots(each, problem) for each in steps], parts).whole()
    unasked: list[ShownPart] = []
    for part in parts:
        if part.label:
            alone = partial(solution.alone, part.id)
            yield part.but(earlier=tuple(unasked), working=whole.get(part.id, ()), working_alone=alone)
            unasked.clear()
        elif part.symbol:
            unasked.append(part.but(prompt="") if part.prompt == f"${part.symbol}$" else part)


def _with_its_letter(worked: Worked) -> Worked:
    """Name the option, where the working ends in a value that is picked from a list."""
    if "values" not in worked.step.spec:
        return worked
    letter = kind_of(worked.step).write(evaluate(worked.step.key[0]), worked.step)
    return replace(worked, why=f"**The answer is {letter}.** {worked.why}".strip())


def _lines(worked: Worked) -> tuple[str, ...]:
    """Each line with its relation. An answer with neither symbol nor working needs none."""
    is_bare_answer = not worked.symbol and len(worked.lines) == 1
    return () if is_bare_answer else tuple(flat_lines(Working(symbol=worked.symbol, stages=tuple(worked.lines))))


def _redrawn(block: Block, explanation: tuple[Block, ...]) -> bool:
    """Whether the explanation draws all that this figure does, on like axes."""
    if not isinstance(block, Figure):
        return False
    later = [panel for each in explanation if isinstance(each, Figure) for panel in each.panels]

    def covers(new: object, old: object) -> bool:
        if not isinstance(new, Plot) or not isinstance(old, Plot):
            return new == old
        same_axes = (new.x_label, new.y_label) == (old.x_label, old.y_label)
        places = {point for mark in new.marks for point in getattr(mark, "at", ()) if isinstance(point, tuple)}
        return same_axes and all(mark in new.marks or set(getattr(mark, "at", [None])) <= places for mark in old.marks)

    return all(any(covers(new, old) for new in later) for old in block.panels)


def show_problem(
    problem: Problem, *, solution: bool, usual: str = "", itemised: bool = True, scanned: bool = False
) -> ShownProblem:
    """One problem's view. `usual` is the tolerance that the sheet has stated.

    Parts show their points if the sheet is `itemised` and the points are tidy.
    """
    own, cells = _usual_tolerance(problem.parts), problem.cells
    itemised = itemised and has_tidy_points(problem)
    worths = {step.id: _worth(step) for step in problem.parts}
    parts = [
        part.but(cell=cells.get(part.id), **(worths.get(part.id, {}) if itemised else {}))
        for part in (_worked(problem) if solution else _asked(problem, own, scanned))
    ]
    shown = ShownProblem(
        problem.number,
        problem.title,
        points_text(problem.points),
        run_together(problem.statement),
        problem.stated,
        tolerance="" if own == usual or solution else own,
        parts=tuple(parts) if solution else noted(parts, scanned=scanned),
        itemised=itemised,
        data_from=problem.data_from,
        borrowed=problem.borrowed,
    )
    if not solution:
        return shown
    later = (*problem.explanation, *(block for step in problem.parts for block in step.blocks))
    statement = tuple(block for block in shown.statement if not _redrawn(block, later))
    under_steps = dict.fromkeys(block for step in problem.steps for block in step.blocks)
    return replace(
        shown, statement=statement, explanation=(*under_steps, *problem.explanation), closing=problem.explanation
    )


def show_sheet(sheet: Sheet, *, solution: bool, scanned: bool = False) -> ShownSheet:
    usual = _usual_tolerance(part for _, part in sheet.parts())
    itemised = bool(sheet.points) and all(map(has_tidy_points, sheet.problems))
    problems = tuple(
        show_problem(each, solution=solution, usual=usual, itemised=itemised, scanned=scanned)
        for each in sheet.problems
    )
    problems = tuple(replace(each, **vars(sheet.passages_at(each.number, solution=solution))) for each in problems)
    return ShownSheet(*_heading(sheet), usual, problems)


def show_prompts(sheet: Sheet) -> ShownSheet:
    """Only the headings, prompts and lettered choices, which a sheet's outline has. It is enough to list marks by."""

    def prompted(step: Step) -> ShownPart:
        offered = _offered(step) if "choices" in step.spec else ()
        return _BARE.but(id=step.id, label=step.label, prompt=step.prompt, offered=offered)

    problems = (
        ShownProblem(each.number, each.title, points_text(each.points), (), (), "", tuple(map(prompted, each.parts)))
        for each in sheet.problems
    )
    return ShownSheet(*_heading(sheet), "", tuple(problems))


def _heading(sheet: Sheet) -> tuple[str, str, str, str, str, str]:
    return sheet.title, sheet.course, sheet.due, sheet.variant, points_text(sheet.points), sheet.instructions


# Each verdict has a sign and words, so that none rests on colour.
VERDICTS = {
    "correct": ("✓", "Correct"),
    "follow_through": ("→", "Follows from your earlier answer"),
    "partial": ("±", "Partly correct"),
    "incorrect": ("✗", "Incorrect"),
    "unreadable": ("?", "Could not be read"),
    "blank": ("–", "No answer"),
    "manual": ("…", "To be marked by hand"),
    "marked": ("•", "Marked by hand"),
}


def verdict(status: str, score: Fraction) -> tuple[str, str]:
    """The sign and the words for a part's result."""
    return VERDICTS[{"incorrect": "partial", "manual": "marked"}.get(status, status) if score else status]
