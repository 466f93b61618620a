"""Warn of what an extension does besides giving time: it cannot hide a solution, and it may hold back marks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from autograder.core.formula.text import abridged, counted
from autograder.core.rules.counting import attempts_left
from autograder.core.rules.disclosure import solution_disclosure
from autograder.release.manifest import Seat
from autograder.release.overlap import Overlaps, as_written, with_spare_copies
from autograder.release.records import Records
from autograder.release.records.history import Change, Edit, History
from autograder.release.records.store import now

_MOST_NAMED = 10


def extension_warnings(records: Records, extension: Edit, overlaps: Overlaps | None = None) -> Iterator[str]:
    before, overlaps = records.history(), overlaps or Overlaps(records.release.folders)
    after = before.then(Change(len(before.changes) + 1, now(), "", "", extension))
    seats = [records.release.seat_by_id[student] for student in extension.details]
    dues = {each: (before.policy_for(each).due, after.policy_for(each).due) for each in extension.details}
    if shortened := [student for student, (old, new) in dues.items() if old and new and new < old]:
        yield (
            f"This takes the place of a longer extension for {abridged(shortened, _MOST_NAMED)}, who will have less "
            "time than before. If that was not meant, give them the longer one again."
        )
    yield from _already_shown(records, overlaps, seats)
    yield from _holding_back(records, overlaps, seats, before, after)


def allowance_warnings(records: Records, allowances: Edit, overlaps: Overlaps | None = None) -> Iterator[str]:
    """A standing accommodation reaches every assignment, so only one that is still taking its work is warned of."""
    before, at = records.history(), now()
    after = before.then(Change(len(before.changes) + 1, at, "", "", allowances))
    working = (each for each in allowances.details if not after.policy_for(each).has_ended(at))
    seats = [records.release.seat_by_id[each] for each in working]
    return _already_shown(records, overlaps or Overlaps(records.release.folders), seats)


def _already_shown(records: Records, overlaps: Overlaps, seats: Sequence[Seat]) -> Iterator[str]:
    shown = _shown_solutions(records, overlaps, seats)
    if seen := [seat.student.id for seat in seats if seat.student.id in shown]:
        yield (
            f"The worked solution has already been open to {abridged(seen, _MOST_NAMED)}, who may have seen it. "
            "`autograder reissue` gives a student new data."
        )


def _shown_solutions(records: Records, overlaps: Overlaps, seats: Sequence[Seat]) -> set[str]:
    """The students to whom the solution to their sheet is shown now, or was until some change hid it again."""
    history, shown, by_id = records.history(), set[str](), records.release.seat_by_id
    attempts = {seat.student.id: records.attempts(seat.student.id) for seat in seats}
    reissues = (each for each in history.changes if each.edit.action == "reissue")
    issued = {student: each.number for each in reissues for student in each.edit.details}
    hiding = (each for each in history.changes if each.edit.action in ("settings", "extend", "accommodate", "undo"))
    moments = {each.number - 1: each.at for each in hiding} | {len(history.changes): now()}  # by the changes until then
    for (count, at), then in zip(moments.items(), history.deadlines_up_to(moments), strict=True):
        # A solution waits for classmates only once the class's own time is over.
        sharers = overlaps.classmates_of_each(map(by_id.__getitem__, then.extended), seats, then)
        for seat in seats:
            if (student := seat.student.id) in shown or count < issued.get(student, 0):
                continue
            policy = then.policy_for(student)
            handed_in = [each for each in attempts[student] if each.variant == seat.variant and each.received_at <= at]
            classmates = (then.policy_for(each.student.id) for each in sharers(seat))
            has_answered = any(not each.is_blank for each in handed_in)
            if solution_disclosure(policy, has_answered, attempts_left(handed_in, policy), classmates, at).shown:
                shown.add(student)
    return shown


def _holding_back(
    records: Records, overlaps: Overlaps, seats: Sequence[Seat], before: History, after: History
) -> Iterator[str]:
    policy = after.policy
    waiting = {"marks": policy.show_marks, "solutions": policy.show_solutions}
    held = [what for what, when in waiting.items() if when == "after-due"]
    extended: dict[datetime, list[Seat]] = defaultdict(list)
    for seat in seats if held else ():
        end = after.policy_for(seat.student.id).last_chance
        is_later = end != before.policy_for(seat.student.id).last_chance
        if end and end > now() and is_later and seat.student.id not in after.excused:
            extended[end].append(seat)
    ends: dict[str, datetime] = {}  # of each classmate's wait
    everyone = list(as_written(records, records.release.seats, after)) if extended else []
    for end, until_then in sorted(extended.items()):
        for other in overlaps.sharing_with_any(everyone, list(with_spare_copies(records.release, until_then)), after):
            if (after.policy_for(other.student.id).last_chance or end) < end:
                ends[other.student.id] = end
    if ends:
        remedy = " To show marks anyway, run `autograder settings --show-marks now`." * ("marks" in held)
        yield (
            f"This holds back the {' and '.join(held)} of {counted(len(ends), 'classmate')} until "
            f"{policy.local_text(max(ends.values()))}, since their sheets share a problem.{remedy}"
        )
