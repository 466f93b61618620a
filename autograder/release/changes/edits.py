"""Changes to settings, extensions and excuses, and making any change to a release."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from autograder.core.errors import InputError
from autograder.core.formula.text import counted
from autograder.core.rules.policy import read_moment, read_policy, zone_named
from autograder.release.manifest import Release
from autograder.release.policy import time_text
from autograder.release.records import Outcome, Records, open_records
from autograder.release.records.history import Edit
from autograder.release.results.gradebook import write_grades
from autograder.release.staging import locked
from autograder.release.workers import Workers


def make_change(
    root: Path,
    plan: Callable[[Records], Edit | None],
    who: str,
    why: str,
    *,
    preview: bool = False,
    workers: Workers | None = None,
) -> Outcome | None:
    """Record the planned change, if there is one, and bring grades.csv and the feedback pages into line."""
    Release.open(root)  # so that no lock file is left in a folder that is not a release
    with nullcontext() if preview else locked(root), open_records(Release.open(root)) as records:
        edit = plan(records)
        outcome = records.change(edit, who, why, preview=preview) if edit else None
        try:
            if not preview:
                write_grades(records, workers)
        except InputError as error:
            raise InputError(
                f"{error} The change itself is recorded: run `autograder feedback {root}` to write the files."
            ) from error
    return outcome


def plan_settings(records: Records, settings: Mapping[str, Any]) -> Edit | None:
    """None as a value clears that setting."""
    history = records.history()
    policy = read_policy({**history.settings, **settings})
    if settings.get("due") is not None:
        _moment(settings["due"], policy.timezone)
    if policy == history.policy:
        return None
    words = ", ".join(f"{name} to {'none' if value is None else value}" for name, value in settings.items())
    return Edit("settings", f"Set {words}", dict(settings))


def plan_extension(
    records: Records, students: Sequence[str], *, until: str | None = None, days: int = 0, attempts: int = 0
) -> Edit:
    """`days` count from the class's due date, and `attempts` add to any given before."""
    policy, moment = records.policy(), None
    if until or days:
        if policy.due is None:
            raise InputError("No due date is enforced, so there is none to extend. Set one with `autograder settings`.")
        # In a named zone a day's extension ends at the same time of day, also when the clocks change.
        local = policy.due.astimezone(zone_named(policy.timezone)) if policy.timezone else policy.due
        moment = _moment(until or (local + timedelta(days=days)).isoformat(), policy.timezone)
        if moment <= policy.due:
            raise InputError(
                f"{time_text(moment)} is not after the due date, {time_text(policy.due)}. Give a later time."
            )
    if attempts and policy.attempts is None:
        raise InputError("Attempts are not limited, so no more are needed. `autograder settings` sets a limit.")
    ids = _ids(records, students)
    given = [f"until {time_text(moment)}"] if moment else []
    given += [counted(attempts, "more attempt")] if attempts else []
    extension = {"until": moment and moment.isoformat(), "attempts": attempts}
    return Edit("extend", f"Give {', '.join(ids)} {' and '.join(given)}", dict.fromkeys(ids, extension))


def plan_excuse(records: Records, students: Sequence[str]) -> Edit | None:
    excused = records.history().excused
    ids = [student for student in _ids(records, students) if student not in excused]
    return Edit("excuse", f"Excuse {', '.join(ids)}", dict.fromkeys(ids, True)) if ids else None


def plan_undo(records: Records, number: int) -> Edit:
    what = "".join(f": {each.edit.what}" for each in records.history().changes if each.number == number)
    return Edit("undo", f"Undo change {number}{what}", {"number": number})


def _ids(records: Records, students: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(records.release.find(student).student.id for student in students))


def _moment(text: str, zone: str | None) -> datetime:
    moment = read_moment(text, zone)
    if moment is None:
        raise InputError(
            f'{text!r} is not a time with a zone. Write it as "2026-02-03 23:59-05:00", or leave out the offset '
            "once `autograder settings --timezone` is set."
        )
    return moment
