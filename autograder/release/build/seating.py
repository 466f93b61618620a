"""Give each new student on a roster a seat, and bring the details of those who have one up to date."""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from autograder.core.answers.spares import spare_for
from autograder.core.errors import StaffError
from autograder.core.formula.text import abridged
from autograder.files.paths import safe_name
from autograder.release.manifest import Seat
from autograder.release.roster import Roster, Student
from autograder.release.roster.students import name_key, without_zeros

# No vowels, so a code spells no word, and nothing that reads as 0 or 1.
_LETTERS = "BCDFGHJKMNPQRSTVWXZ"
_DIGITS = "23456789"
_IDENTIFIERS = ("id", "email", "sid", "login", "lms_id")
_NUMBERS = ("sid", "lms_id")  # unlike a name, an email or a login, these stay with a person
_MOST_NAMED = 10


@dataclass(frozen=True)
class Seating:
    kept: tuple[Seat, ...]
    added: tuple[Seat, ...]
    notes: tuple[str, ...]


def seat_students(
    roster: Roster, seats: Sequence[Seat], spares: Sequence[str] = (), *, drop_absent: bool = False
) -> Seating:
    """Seat a roster. A student keeps their seat if any identifier is unchanged, and their details are updated.

    A newcomer with an email takes the spare that an exported bundle would have shown them. Those whom the roster
    does not list stay as they are, since it may be of late joiners only, unless `drop_absent` says that it is whole.
    """
    if not roster.students and not seats:
        raise StaffError("The roster lists no students but dropped ones. Add a line for each student.")
    returning, newcomers = recognised(roster, seats)
    leaving, unseated = recognised(Roster(roster.dropped), seats, strict=False)
    unlisted = [seat for seat in seats if seat not in returning and seat not in leaving]
    absent = [seat.student for seat in unlisted]
    if newcomers and seats and not returning and _namesakes(newcomers, absent):
        raise StaffError(
            "This roster names students who are already in the release, but shares no email, id or login with it, "
            "so each would get a second worksheet. Give the first roster too, with another --roster, or add a "
            "column that both have."
        )
    dropped = {*leaving, *(seat for seat in unlisted if drop_absent or seat.dropped)}
    in_use = {identifier for student in roster.students for identifier in _identifiers(student)}
    kept = tuple(
        replace(
            seat,
            student=_updated(seat.student, returning.get(seat, seat.student), in_use),
            dropped=seat in dropped and seat not in returning,
        )
        for seat in seats
    )
    added = tuple(_new_seats(newcomers, seats, spares))
    notes = (
        *_change_notes(seats, kept),
        *_absence_notes([seat.student for seat in unlisted if seat not in dropped], unseated),
        *(
            f"{_described(new)} is added as a new student. If this is {old.id}, they now have two worksheets."
            for new, old in _namesakes(newcomers, absent)
        ),
        *_spare_notes(seats, kept, added, spares),
    )
    return Seating(kept, added, notes)


def new_codes(used: Iterable[str]) -> Iterator[str]:
    """Variant codes without end, each unlike any before."""
    seen = set(used)
    while True:
        # It says nothing of its data, and starts with a letter so that no spreadsheet takes it for a number or a date.
        code = secrets.choice(_LETTERS) + "".join(secrets.choice(_LETTERS + _DIGITS) for _ in range(5))
        if code not in seen:
            seen.add(code)
            yield code


def _identifiers(student: Student) -> Iterator[tuple[str, str]]:
    return ((name, without_zeros(value)) for name in _IDENTIFIERS if (value := getattr(student, name)))


def _described(student: Student) -> str:
    return f"{student.name} ({student.id})" if student.name and student.name != student.id else student.id


def recognised(
    roster: Roster, seats: Sequence[Seat], *, strict: bool = True
) -> tuple[dict[Seat, Student], list[Student]]:
    """The students who have a seat, by that seat, and the rest. Unless `strict`, a seat may be listed twice."""
    holders = {identifier: seat for seat in seats for identifier in _identifiers(seat.student)}
    formerly = {
        (name, without_zeros(value)): seat for seat in seats for name, value in seat.student.former if name != "name"
    }
    counts_rows = all(student.sid == str(number) for number, student in enumerate(roster.students, 1))
    found: dict[Seat, Student] = {}
    others = []
    for student in roster.students:
        keys = list(_identifiers(student))
        held = list(dict.fromkeys(holders[key] for key in keys if key in holders))
        if not held:  # an old roster is used again, unless the identifier has passed to someone else
            earlier = dict.fromkeys(formerly[key] for key in keys if key in formerly)
            held = [seat for seat in earlier if not _is_someone_else(student, seat.student, counts_rows)]
        if not held:
            others.append(student)
        elif len(held) > 1 or (strict and held[0] in found) or _is_someone_else(student, held[0].student, counts_rows):
            sharers = " and ".join(_described(seat.student) for seat in held)
            raise StaffError(
                f"The roster's {_described(student)} shares an email, id or login with {sharers} in the release. "
                "Correct the roster so that each identifier belongs to one student."
                + " Its ids only number the rows, so remove that column."
                * counts_rows
            )
        else:
            found[held[0]] = student
    return found, others


def _changed(new: Student, old: Student) -> list[str]:
    """The fields that name a student, and that both give differently."""
    before = dict(_identifiers(old))
    changed = [name for name, value in _identifiers(new) if name != "id" and before.get(name, value) != value]
    return ["name", *changed] if new.name and old.name and name_key(new.name) != name_key(old.name) else changed


def _is_someone_else(new: Student, old: Student, counts_rows: bool) -> bool:
    """Whether an identifier has passed to another person. An id that only counts the rows vouches for nobody."""
    changed = _changed(new, old)
    return "name" in changed and any(counts_rows or name in _NUMBERS for name in changed[1:])


def _updated(old: Student, new: Student, in_use: set[tuple[str, str]]) -> Student:
    """A student with their new details, and their former ones unless those are now `in_use`."""
    former = dict.fromkeys([*old.former, *((name, getattr(old, name)) for name in _changed(new, old))])
    # The id stays, since it is written in the student's answer file.
    details = {name: value for name, value in vars(new).items() if value and name != "id"}
    details["former"] = tuple((name, value) for name, value in former if (name, without_zeros(value)) not in in_use)
    return replace(old, **details)


def _namesakes(newcomers: Sequence[Student], absent: Sequence[Student]) -> list[tuple[Student, Student]]:
    by_name = {name_key(student.name): student for student in absent if student.name}
    return [(student, by_name[name_key(student.name)]) for student in newcomers if name_key(student.name) in by_name]


def _change_notes(before: Sequence[Seat], kept: Sequence[Seat]) -> Iterator[str]:
    pairs = list(zip(before, kept, strict=True))
    if left := [new.student.id for old, new in pairs if new.dropped and not old.dropped]:
        yield f"Dropped, with their worksheets and records kept: {abridged(left, _MOST_NAMED)}."
    if back := [new.student.id for old, new in pairs if old.dropped and not new.dropped]:
        yield f"Enrolled again, with the worksheets that they had: {abridged(back, _MOST_NAMED)}."
    for old, new in ((old.student, new.student) for old, new in pairs):
        if (changed := _changed(new, old))[:1] == ["name"] and changed[1:]:
            yield (
                f"{_described(old)} is now {new.name} ({new.email or new.login}), going by their id, and keeps their "
                "worksheet and marks. If these are two people, correct the id and build again."
            )


def _absence_notes(absent: Sequence[Student], dropped: Sequence[Student]) -> Iterator[str]:
    if absent:
        listed = ", ".join(student.id for student in absent[:5]) + (", ..." if len(absent) > 5 else "")
        yield (
            f"Not on this roster, but kept in the release: {listed} ({len(absent)} in all). "
            "If they have all left, build again with --drop-absent."
        )
    for new, old in _namesakes(dropped, absent):
        yield f"{_described(new)} is marked as dropped, but shares no email, id or login with {old.id}, who stays."


def _spare_notes(
    before: Sequence[Seat], kept: Sequence[Seat], added: Sequence[Seat], spares: Sequence[str]
) -> Iterator[str]:
    holders = Counter(seat.variant for seat in (*kept, *added))
    for seat in added:
        if holders[seat.variant] > 1:
            yield (
                f"{seat.student.id} shares the spare variant {seat.variant} with another student. "
                "If they have not started, `autograder reissue` gives them their own."
            )
    for old, new in zip(before, kept, strict=True):
        if spares and old.student.email.casefold() != new.student.email.casefold():
            yield (
                f"{new.student.id} has a new email, and keeps variant {new.variant}. A Gradescope bundle exported "
                "earlier may show them a spare, so export it again."
            )


def _new_seats(students: Sequence[Student], seats: Sequence[Seat], spares: Sequence[str]) -> Iterator[Seat]:
    codes = new_codes([*spares, *(code for seat in seats for code in (seat.variant, *seat.replaced))])
    folders = {seat.folder.casefold() for seat in seats}
    for student in students:
        code = spare_for(student.email, spares) if spares and student.email else next(codes)
        base = safe_name(student.id)
        names = (base if number == 1 else f"{base}-{number}" for number in count(1))
        folder = next(name for name in names if name.casefold() not in folders)
        folders.add(folder.casefold())
        yield Seat(student, code, folder)
