"""Warn of what an extension does besides giving time: it cannot hide a solution, and it may hold back marks."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from autograder.core.formula.text import abridged, counted
from autograder.core.rules.counting import attempts_left
from autograder.core.rules.disclosure import solution_disclosure
from autograder.release.manifest import Seat
from autograder.release.overlap import Overlaps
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
    if seen := [seat.student.id for seat in seats if _was_shown_solution(records, overlaps, seat)]:
        yield (
            f"The worked solution has already been open to {abridged(seen, _MOST_NAMED)}, who may have seen it. "
            "`autograder reissue` gives a student new data."
        )


def _was_shown_solution(records: Records, overlaps: Overlaps, seat: Seat) -> bool:
    """Whether the solution to this sheet is shown now, or was until some change hid it again."""
    history, student = records.history(), seat.student.id
    attempts = [each for each in records.attempts(student) if each.variant == seat.variant]
    moments = [(len(history.changes), now())]
    for change in reversed(history.changes):
        if change.edit.action == "reissue" and student in change.edit.details:
            break
        if change.edit.action in ("settings", "extend", "accommodate", "undo"):
            moments.append((change.number - 1, change.at))
    for count, at in moments:
        then = history.up_to(count)
        policy, handed_in = then.policy_for(student), [each for each in attempts if each.received_at <= at]
        sharers = overlaps.classmates(records.release.seats, seat, then)
        classmates = (then.policy_for(each.student.id) for each in sharers)
        has_answered = any(not each.is_blank for each in handed_in)
        if solution_disclosure(policy, has_answered, attempts_left(handed_in, policy), classmates, at).shown:
            return True
    return False


def _holding_back(
    records: Records, overlaps: Overlaps, seats: Sequence[Seat], before: History, after: History
) -> Iterator[str]:
    policy = after.policy
    waiting = {"marks": policy.show_marks, "solutions": policy.show_solutions}
    held = [what for what, when in waiting.items() if when == "after-due"]
    ends: dict[str, datetime] = {}  # of each classmate's wait
    for seat in seats if held else ():
        end = after.policy_for(seat.student.id).last_chance
        is_later = end != before.policy_for(seat.student.id).last_chance
        if end and end > now() and is_later and seat.student.id not in after.excused:
            for other in overlaps.classmates(records.release.seats, seat, after):
                if (after.policy_for(other.student.id).last_chance or end) < end:
                    ends[other.student.id] = max(end, ends.get(other.student.id, end))
    if ends:
        remedy = " To show marks anyway, run `autograder settings --show-marks now`." * ("marks" in held)
        yield (
            f"This holds back the {' and '.join(held)} of {counted(len(ends), 'classmate')} until "
            f"{policy.local_text(max(ends.values()))}, since their sheets share a problem.{remedy}"
        )
