"""What a page shows of a sheet. A worksheet's form holds nothing of the key, so no template can leak it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction

from autograder.formula.text import literal
from autograder.grading.kinds import KINDS
from autograder.grading.tolerance import describe
from autograder.problem.blocks import Block
from autograder.problem.figure import Figure, Plot
from autograder.problem.model import Problem, Sheet, Step
from autograder.problem.working import Line, worked_steps

_EXACT_KINDS = frozenset({"choice", "set", "count", "manual", "selection", "matching", "order", "tree"})
_SMALL_KINDS = frozenset({"number", "count", "choice", "matching"})


@dataclass(frozen=True)
class ShownPart:
    id: str
    label: str  # empty for a step of the working that is not asked
    prompt: str
    symbol: str
    points: str
    kind: str
    box: str  # "small", "wide" or "large"
    hint: str = ""
    tolerance: str = ""
    options: tuple[str, ...] = ()
    choices: tuple[tuple[str, str], ...] = ()
    lines: tuple[str, ...] = ()
    answer: str = ""
    why: str = ""
    earlier: tuple[ShownPart, ...] = ()  # the steps that were not asked, and lead to this one


@dataclass(frozen=True)
class ShownProblem:
    number: int
    title: str
    points: str
    statement: tuple[Block, ...]
    conventions: tuple[str, ...]
    tolerance: str
    parts: tuple[ShownPart, ...]
    explanation: tuple[Block, ...] = ()
    itemised: bool = True  # whether the parts' points are tidy enough to print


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


def marks(points: Fraction) -> str:
    """`2`, `0.5`, `0.33`."""
    return f"{float(points):.2f}".rstrip("0").rstrip(".")


def has_tidy_points(problem: Problem) -> bool:
    """Whether every part is worth a whole number of quarter points."""
    return all((4 * part.points).denominator == 1 for part in problem.parts)


def _usual_tolerance(parts: Iterable[Step]) -> str:
    counts = Counter(_tolerance(part) for part in parts if part.kind not in _EXACT_KINDS)
    return counts.most_common(1)[0][0] if counts else ""


def _tolerance(part: Step) -> str:
    return "" if part.kind in _EXACT_KINDS else describe(part.tolerance)


def _part(step: Step) -> ShownPart:
    options = tuple(literal(str(option)) for option in step.spec.get("options", ()))
    choices = tuple(zip(options, step.spec.get("choices", ()), strict=False))
    short = step.kind in _SMALL_KINDS and all(len(option) <= 16 for option in options)
    box = "large" if step.kind in ("manual", "tree") else "small" if short else "wide"
    shown = ShownPart(step.id, step.label, step.prompt, step.symbol, marks(step.points), step.kind, box)
    return replace(shown, options=options, choices=choices)


def _asked(problem: Problem, usual: str) -> Iterable[ShownPart]:
    said = {"a number"}  # a form is explained once in a problem, but options are listed each time
    for step in problem.parts:
        part, tolerance = _part(step), _tolerance(step)
        form = KINDS[step.kind].hint(step) if step.kind in KINDS else ""
        hint = f"Write {form}." if form and (part.options or form not in said) else ""
        said.add(form)
        yield replace(part, hint=hint, tolerance="" if tolerance == usual else tolerance)


def _worked(problem: Problem) -> Iterable[ShownPart]:
    unasked: list[ShownPart] = []
    for worked in worked_steps(problem):
        step = worked.step
        part = replace(_part(step), lines=_lines(step.symbol, worked.lines), answer=worked.answer, why=step.why)
        if step.label:
            yield replace(part, earlier=tuple(unasked))
            unasked.clear()
        else:
            unasked.append(part)
    yield from unasked


def _lines(symbol: str, lines: Iterable[Line]) -> tuple[str, ...]:
    """Each line with its relation. The first has none where there is no symbol to stand before it."""
    return tuple(f"{line.relation} {line.tex}" if index or symbol else line.tex for index, line in enumerate(lines))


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


def show_problem(problem: Problem, *, solution: bool, usual: str = "") -> ShownProblem:
    """`usual` is the tolerance that the sheet has stated already."""
    own = _usual_tolerance(problem.parts)
    shown = ShownProblem(
        problem.number,
        problem.title,
        marks(problem.points),
        problem.statement,
        problem.stated,
        tolerance="" if own == usual or solution else own,
        parts=tuple(_worked(problem) if solution else _asked(problem, own)),
        itemised=has_tidy_points(problem),
    )
    if not solution:
        return shown
    statement = tuple(block for block in problem.statement if not _redrawn(block, problem.explanation))
    return replace(shown, statement=statement, explanation=problem.explanation)


def show_sheet(sheet: Sheet, *, solution: bool) -> ShownSheet:
    usual = _usual_tolerance(part for _, part in sheet.parts())
    problems = tuple(show_problem(problem, solution=solution, usual=usual) for problem in sheet.problems)
    return ShownSheet(
        sheet.title, sheet.course, sheet.due, sheet.variant, marks(sheet.points), sheet.instructions, usual, problems
    )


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
