"""A class that hands in at once, to one worker and to two. load.py sends the requests and checks the records."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from classes import Setting
from load import cloned, few_sheets, trial
from measuring import Line, duration, expect

from autograder.core.answers.answer_file import parse_answers

STUDENTS = 400
FIRST_RATE = 35  # a second, of version 0.1.0 with one worker on SQLite
AIM = 4
RISE = 1.2  # a second worker must add more than a run's noise


def rush(setting: Setting) -> Iterator[Line]:
    students, built = min(STUDENTS, setting.students), few_sheets(setting.scratch / "few sheets")
    postgres = os.environ.get("AUTOGRADER_TEST_POSTGRES")
    folders = (setting.scratch / f"rush-{number}" for number in range(100))

    def measured(source: Path, database: str | None, workers: int, **how: object) -> dict:
        found = trial(cloned(source, next(folders), students), database, workers=workers, **{"kill": False, **how})
        expect(not found["faults"], "; ".join(found["faults"][:3]))
        return found

    for name, database in [("SQLite", None), *[("PostgreSQL", postgres)] * bool(postgres)]:
        work = f"{students} handing in at once, {name}"
        one, two = (measured(built, database, workers) for workers in (1, 2))
        rate, first = two["per_second"], f"version 0.1.0, as recorded: {FIRST_RATE} a second"
        yield Line(f"{work}, 1 worker", _rate(one), first, f"{one['per_second'] / FIRST_RATE:.1f}× the rate")
        aim = f"{AIM}× the rate", rate >= AIM * FIRST_RATE
        yield Line("… 2 workers", _rate(two), first, f"{rate / FIRST_RATE:.1f}× the rate", *aim)
        gain = rate / one["per_second"]
        yield Line(
            "… 2 workers beside 1",
            _rate(two),
            f"1 worker: {_rate(one)}",
            f"{gain:.1f}× the rate",
            f"{RISE}× the rate",
            gain >= RISE,
        )
        killed = measured(built, database, 2, kill=True)
        yield Line("… 2 workers, killed midway", f"{killed['receipts']} receipts", "", "none lost", "none lost")
        for workers in (1, 2):
            own = measured(setting.release.folders.root, database, workers, answers=_simulated(setting, students))
            yield Line(f"… each with their own sheet and mistakes, --workers {workers}", _rate(own), "", "")


def _rate(found: dict) -> str:
    return f"{found['per_second']:.0f} a second, all in {duration(found['seconds'])}"


def _simulated(setting: Setting, students: int) -> list[dict[str, str]]:
    """The answers of the shared class. Whoever left everything blank guesses at one part, or they would be refused."""
    answers = []
    for seat in setting.release.seats[:students]:
        raw = (setting.folder / "submissions" / f"{seat.folder}.txt").read_bytes()
        given = parse_answers(raw, seat.folder).match(setting.release.folders.sheet(seat.variant)).answers
        answers.append(given or {"1a": "0"})
    return answers
