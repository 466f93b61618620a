"""The class that the benchmarks use: the demo's four problems, answered as a real class might."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from autograder.core.answers.writing import write_answers
from autograder.core.marking.simulate import careful_answers, mistaken_answers, slipped_answers
from autograder.core.problem.model import Problem
from autograder.release.manifest import Folders, Release, Seat
from autograder.release.workers import Workers
from autograder.solver.dice import Dice


def write_roster(path: Path, students: int) -> Path:
    rows = (f"Sample Student {number},student{number}@example.edu\n" for number in range(1, students + 1))
    path.write_text("name,email\n" + "".join(rows), encoding="utf-8")
    return path


def attempt(problem: Problem, dice: Dice) -> dict[str, str]:
    """60% of problems are right, 20% have a slip carried through, 15% a named mistake, and 5% are blank."""
    roll = dice.integer(1, 100)
    if roll <= 60:
        return careful_answers(problem)
    if roll <= 80:
        return slipped_answers(problem, dice.choice(problem.parts).id)
    return mistaken_answers(problem, dice.choice(list(problem.feedback))) if roll <= 95 else {}


def write_submissions(release: Path, folder: Path, jobs: int) -> Path:
    folder.mkdir()
    opened = Release.open(release)
    with Workers(jobs) as workers:
        list(workers.map("Answering", partial(_write_submission, opened.folders, folder), opened.seats))
    return folder


def _write_submission(folders: Folders, folder: Path, seat: Seat) -> None:
    sheet, dice = folders.sheet(seat.variant), Dice(seat.student.id)
    answers = {
        f"{problem.number}.{part}": text for problem in sheet.problems for part, text in attempt(problem, dice).items()
    }
    (folder / f"{seat.folder}.txt").write_text(write_answers(sheet, seat.student.id, answers), encoding="utf-8")
