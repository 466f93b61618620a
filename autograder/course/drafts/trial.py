"""Draw a draft as it would be issued, to show it and to find what would stop it."""

import re
import threading
from dataclasses import dataclass, replace
from pathlib import Path
from string import digits
from tempfile import TemporaryDirectory

import tomli_w
from cachetools import TTLCache, cached

from autograder.bank.assignment import Assignment, assignment_of
from autograder.core.errors import InputError, StaffError
from autograder.core.problem.model import Problem, Sheet
from autograder.course.course import Course
from autograder.course.drafts.store import Draft, Table
from autograder.render.pages import Addressee, Layout, Renderer
from autograder.render.pdf import find_engine, typeset

_NAME = "draft"
_PLACE = re.compile(rf"^(?:{_NAME}: |problem \d+(?: \([^)]*\))?: |data\.parts \(answer\): |data\.|draw[.:] ?|ask: )+")
_FILE_WORDS = {
    "Loosen the [draw] settings.": "Try another difficulty, or other parts or conventions.",
    "is not a variable (they are: none). If the braces are TeX's, write { {.": "has two opening braces together. "
    "Put a space between them.",
    " Check the path, or run `autograder list`.": "",
}
_SHARED = ("conventions", "symbols", "tolerance", "choices", "round_points", "finished", "decimal")


@dataclass(frozen=True)
class Tried:
    """One problem of a draft, drawn once; or else why it cannot be."""

    problem: Problem | None
    fault: str = ""


def _reworded(error: InputError, *, keep_number: bool = False) -> str:
    text = str(error).removeprefix(f"{_NAME}: ") if keep_number else _PLACE.sub("", str(error))
    for words, plainer in _FILE_WORDS.items():
        text = text.replace(words, plainer)
    return text[:1].upper() + text[1:]


def _loaded(root: Path, text: str, defaults: Table | None = None) -> Assignment:
    return assignment_of(text, _NAME, root / f"{_NAME}.toml", defaults=defaults)


def _alone(draft: Draft, problem: Table) -> str:
    """The text of an assignment with just this problem, after the one whose data it uses."""
    problems, lender = [problem], problem.get("data_from")
    if isinstance(lender, int) and 1 <= lender <= len(draft.problems):
        problems = [draft.problems[lender - 1], problem | {"data_from": 1}]
    shared = {name: draft.table[name] for name in _SHARED if name in draft.table}
    return tomli_w.dumps({"title": _NAME, **shared, "problems": problems})


def load_alone(course: Course, draft: Draft, problem: Table) -> Assignment:
    return _loaded(course.root, _alone(draft, problem))


def try_problem(course: Course, draft: Draft, problem: Table) -> Tried:
    return _tried(course.root, _alone(draft, problem))


def numbered(problem: Problem, number: int) -> Problem:
    """A problem that was drawn alone, with its parts labelled as they are in the draft."""
    labels = (step.label and f"{number}{step.label.lstrip(digits)}" for step in problem.steps)
    steps = tuple(replace(step, label=label) for step, label in zip(problem.steps, labels, strict=True))
    return replace(problem, number=number, steps=steps)


@cached(TTLCache(256, 600), lock=threading.Lock())
def _tried(root: Path, text: str) -> Tried:
    try:
        return Tried(_loaded(root, text).common_sheet(1).problems[-1])
    except InputError as error:
        return Tried(None, _reworded(error))


def load_draft(course: Course, draft: Draft) -> Assignment:
    if draft.fault or not draft.problems:
        raise StaffError(draft.fault or "This draft has no problems yet. Add one first.")
    try:
        return _loaded(course.root, draft.text, course.file.assignment_defaults)
    except InputError as error:
        raise StaffError(_reworded(error, keep_number=True)) from None


def sample_sheet(course: Course, draft: Draft, student: int) -> Sheet:
    """The sheet of an imagined student. No real sheet is drawn from the same dice."""
    assignment = load_draft(course, draft)
    try:
        return assignment.issue("preview", str(student), "SAMPLE", set())
    except InputError as error:
        raise StaffError(_reworded(error, keep_number=True)) from None


def try_typesetting(course: Course, draft: Draft) -> None:
    """Find maths that TeX refuses now, and not when a roster is loaded weeks later."""
    assignment, sheet = load_draft(course, draft), sample_sheet(course, draft, 1)
    if find_engine() is None:
        return
    renderer = Renderer(
        assignment.templates, Layout(assignment.paper, assignment.large_print, assignment.answers == "paper")
    )
    with TemporaryDirectory() as folder:
        paths = {name: Path(folder, f"{name}.tex") for name in ("worksheet", "solution")}
        for name, path in paths.items():
            path.write_text(renderer.latex(sheet, Addressee(), solution=name == "solution"), encoding="utf-8")
        typeset([(f"A sample {name}", path) for name, path in paths.items()])
