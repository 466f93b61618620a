"""The demo's assignment, and what its simulated students hand in."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pypdf import PdfWriter

from autograder.core.answers.writing import write_answers
from autograder.core.errors import StaffError
from autograder.core.marking.key import key_answers
from autograder.core.marking.marker import mark_problem
from autograder.core.marking.simulate import careful_answers, mistaken_answers, slipped_answers
from autograder.core.problem.model import Problem, Sheet
from autograder.release.manifest import Release, Seat
from autograder.release.samples.starter import sample_roster
from autograder.release.staging import is_unused

Answers = dict[str, str]

ASSIGNMENT = """\
title = "Homework 3: Trees, Lines and Margins"
course = "Introduction to Machine Learning"
due = "Friday, 5 pm"
""" + "".join(
    f'\n[[problems]]\nuse = "{name}"\npoints = {points}\n'
    for name, points in (("split-table", 9), ("perceptron-trace", 11), ("gradient-step", 6), ("svm-alphas", 10))
)


def _with_named_mistake(problem: Problem) -> Answers:
    """The first named mistake that shows in this variant's answers."""
    for mistake in problem.feedback:
        answers = mistaken_answers(problem, mistake)
        if any(part.mistake == mistake for part in mark_problem(problem, answers).parts):
            return answers
    return careful_answers(problem)


def _with_slip(problem: Problem) -> Answers:
    """A slip in the earliest part that later parts carry."""
    for part in problem.parts:
        answers = slipped_answers(problem, part.id)
        if any(each.status == "follow_through" for each in mark_problem(problem, answers).parts):
            return answers
    return slipped_answers(problem, problem.parts[0].id)


def _with_hedge(problem: Problem) -> Answers:
    answers, first = careful_answers(problem), problem.parts[0].id
    return {**answers, first: f"{answers[first]} or {slipped_answers(problem, first)[first]}"}


@dataclass(frozen=True)
class Character:
    """A simulated student, who works the `odd` problems in their `manner` and the rest with care."""

    story: str
    manner: Callable[[Problem], Answers] | None  # None hands in no answer file
    odd: tuple[int, ...] = (1, 2, 3, 4)

    def answers(self, sheet: Sheet) -> Answers:
        answers: Answers = {}
        for problem in sheet.problems if self.manner else ():
            work = self.manner if self.manner and problem.number in self.odd else careful_answers
            answers |= {f"{problem.number}.{part}": text for part, text in work(problem).items()}
        return answers


MISTAKEN = Character("made two common mistakes", _with_named_mistake, odd=(1, 3))
SENT_PDF = Character("sent a PDF in place of the answer file", None)
CAST = (
    Character("got everything right", key_answers),
    Character("rounded at every step", careful_answers),
    MISTAKEN,
    Character("slipped once, and carried it through", _with_slip, odd=(1,)),
    Character("hedged between two answers", _with_hedge, odd=(1,)),
    Character("ran out of time", lambda problem: {}, odd=(4,)),
    SENT_PDF,
    Character("handed in nothing", None),
)


def unused_demo_folder() -> Path:
    names = ("demo" if number == 1 else f"demo-{number}" for number in count(1))
    return next(Path(name) for name in names if is_unused(Path(name)))


def make_demo_folder(folder: Path) -> None:
    if not is_unused(folder):
        raise StaffError(f"{folder} already exists and is not an empty folder. Give the demo a new one.")
    folder.mkdir(parents=True, exist_ok=True)


def write_class(folder: Path) -> tuple[Path, Path]:
    """Write the demo's assignment and roster, and return their paths."""
    make_demo_folder(folder)
    assignment, roster = folder / "assignment.toml", folder / "roster.csv"
    assignment.write_text(ASSIGNMENT, encoding="utf-8")
    roster.write_text(sample_roster(len(CAST)), encoding="utf-8")
    return assignment, roster


def write_submissions(release: Release, folder: Path) -> dict[Seat, Character]:
    folder.mkdir()
    cast = dict(zip(release.seats, CAST, strict=True))
    for number, (seat, character) in enumerate(cast.items(), 1):
        if character is SENT_PDF:
            writer = PdfWriter()
            writer.add_blank_page(width=612, height=792)
            writer.write(folder / f"student{number:02}-scan.pdf")
        if character.manner is None:
            continue
        sheet = release.folders.sheet(seat.variant)
        text = write_answers(sheet, seat.student.id, character.answers(sheet))
        (folder / f"student{number:02}.txt").write_text(text, encoding="utf-8")
    return cast
