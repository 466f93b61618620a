"""Check a change to settings, an extension, an excusal or an undo, and put it as an entry for the log."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from typing import Any

from autograder.core.errors import StaffError
from autograder.core.formula.text import abridged, counted
from autograder.core.rules.policy import SETTINGS, read_moment, read_policy
from autograder.release.changes.extension_effects import allowance_warnings, extension_warnings
from autograder.release.overlap import Overlaps
from autograder.release.policy import due_warnings
from autograder.release.records import Records
from autograder.release.records.history import Allowance, Change, Edit
from autograder.release.records.store import now
from autograder.release.scans.sorting.pile import Absent

_MOST_DAYS = 3650


def plan_settings(records: Records, settings: Mapping[str, Any]) -> Edit | None:
    """Plan new values for some settings. None as a value clears one."""
    if unknown := settings.keys() - SETTINGS:
        raise StaffError(f"There is no setting {min(unknown)!r}. Choose from: {', '.join(SETTINGS)}.")
    history = records.history()
    before = history.policy
    policy = read_policy({**history.settings, **settings}, before.rules)
    words = ", ".join(f"{name} to {'none' if value is None else value}" for name, value in settings.items())
    if settings.get("due") is not None and policy.due is None:
        # It is stored with its offset, which a release of any age reads.
        zone = policy.zone or before.zone if "timezone" not in settings else policy.zone
        settings = {**settings, "due": _moment(settings["due"], zone).isoformat()}
        policy = read_policy({**history.settings, **settings}, before.rules)
    clears_text = "due" in settings and not policy.due and history.settings.get("due")
    if policy == before and not clears_text:
        return None
    warnings = due_warnings({**history.settings, **settings}, before.rules)
    if policy.zone != before.zone and policy.timezone and policy.rules >= 2 and records.store.count_attempts():
        warnings.append(
            "Times that are on record stay as they were read. If a form's export had times with no zone, "
            "grade it again with --replace."
        )
    return Edit("settings", f"Set {words}", dict(settings), warnings=tuple(warnings))


def plan_extension(
    records: Records,
    students: Sequence[str],
    until: str | None,
    days: int,
    attempts: int,
    overlaps: Overlaps | None = None,
) -> Edit:
    """Plan more time or attempts. `days` count from the class's due date, and `attempts` add to any given before."""
    if (until and days) or not (until or days or attempts):
        raise StaffError("Give either until or days for more time, or attempts for more attempts.")
    if {type(days), type(attempts)} != {int} or not 0 <= days <= _MOST_DAYS or attempts < 0:
        raise StaffError(f"days and attempts should be whole numbers, 0 or more, and days at most {_MOST_DAYS}.")
    policy, moment = records.policy(), None
    if until or days:
        if policy.due is None:
            raise StaffError("No due date is enforced, so there is none to extend. Set one with `autograder settings`.")
        moment = _moment(until, policy.zone) if until else policy.due_after(days)
        if moment <= policy.due:
            asked, due = policy.local_text(moment), policy.local_text(policy.due)
            raise StaffError(f"{asked} is not after the due date, {due}. Give a later time.")
    if attempts and policy.attempts is None:
        raise StaffError("Attempts are not limited, so no more are needed. `autograder settings` sets a limit.")
    ids = _ids(records, students)
    given = [f"until {policy.local_text(moment)}"] if moment else []
    given += [counted(attempts, "more attempt")] if attempts else []
    extension = {"until": moment and moment.isoformat(), "attempts": attempts}
    edit = Edit("extend", f"Give {', '.join(ids)} {' and '.join(given)}", dict.fromkeys(ids, extension))
    return replace(edit, warnings=tuple(extension_warnings(records, edit, overlaps)))


def plan_allowances(
    records: Records, allowances: Mapping[str, Allowance], overlaps: Overlaps | None = None
) -> Edit | None:
    """Plan the whole class's standing accommodations, by student id. None is lessened once the work has been due."""
    history, details, words = records.history(), {}, []
    was_due = history.policy.due is not None and history.policy.due < now()
    for student in sorted({*allowances, *history.allowances}):
        old, new = (each.get(student, Allowance()) for each in (history.allowances, allowances))
        new = Allowance(*map(max, old, new)) if was_due else new
        if new != old:
            details[student] = new._asdict()
            words.append(f"{student} {counted(new.days, 'more day')} and {counted(new.attempts, 'more attempt')}")
    edit = Edit("accommodate", f"Give {'; '.join(words)}", details)
    return replace(edit, warnings=tuple(allowance_warnings(records, edit, overlaps))) if details else None


def plan_excuse(records: Records, students: Sequence[str]) -> Edit | None:
    excused = records.history().excused
    ids = [student for student in _ids(records, students) if student not in excused]
    return Edit("excuse", f"Excuse {', '.join(ids)}", dict.fromkeys(ids, True)) if ids else None


def plan_unexcuse(records: Records, students: Sequence[str]) -> Edit | None:
    excused = records.history().excused
    ids = [student for student in _ids(records, students) if student in excused]
    return Edit("excuse", f"Stop excusing {', '.join(ids)}", dict.fromkeys(ids, False)) if ids else None


def plan_collection(records: Records, is_all_in: bool) -> Edit | None:
    """Plan saying that all paper is in, so that whoever has no script and no mark is missing; or taking that back."""
    if not records.release.on_paper:
        raise StaffError("This assignment is not written on paper, so its due date says what is missing.")
    history = records.history()
    if history.is_all_in == is_all_in:
        return None
    edit = Edit(
        "collect", f"Say that {'all paper is in' if is_all_in else 'more paper may come'}", {"all_in": is_all_in}
    )
    absent = Absent(records, history.then(Change(len(history.changes) + 1, now(), "", "", edit)))
    waiting = (each for each in records.grades() if each.status == "pending" and not each.problems)
    missing = [each.seat.student.name or each.seat.student.id for each in waiting if each.seat.student.id in absent]
    warning = f"With no script and no mark, so now missing: {abridged(missing, 10)}."
    return replace(edit, warnings=(warning,)) if missing else edit


def plan_undo(records: Records, number: int) -> Edit:
    what = "".join(f": {each.edit.what}" for each in records.history().changes if each.number == number)
    return Edit("undo", f"Undo change {number}{what}", {"number": number})


def _ids(records: Records, students: Sequence[str]) -> list[str]:
    if not students:
        raise StaffError("Name at least one student.")
    return list(dict.fromkeys(records.release.find(student).student.id for student in students))


def _moment(text: str, zone: tzinfo | None) -> datetime:
    moment = read_moment(text, zone)
    if moment is None:
        raise StaffError(
            f'{text!r} is not a time with a zone. Write it as "2026-02-03 23:59-05:00", or leave out the offset '
            "once `autograder settings --timezone` is set."
        )
    return moment
