"""Give each new student on a roster a seat, and leave those who have one where they are."""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count

from autograder.core.answers.spares import spare_for
from autograder.core.errors import StaffError
from autograder.files.paths import safe_name
from autograder.release.manifest import Seat
from autograder.release.roster import Student
from autograder.release.roster.students import name_key, without_zeros

# No vowels, so a code spells no word, and nothing that reads as 0 or 1.
_LETTERS = "BCDFGHJKMNPQRSTVWXZ"
_DIGITS = "23456789"
_IDENTIFIERS = ("id", "email", "sid", "login", "lms_id")


@dataclass(frozen=True)
class Seating:
    kept: tuple[Seat, ...]
    added: tuple[Seat, ...]
    notes: tuple[str, ...]


def seat_students(students: Sequence[Student], seats: Sequence[Seat], spares: Sequence[str] = ()) -> Seating:
    """Seat a roster. A student keeps their seat if any identifier is unchanged, and their details are updated.

    A newcomer with an email takes the spare that an exported bundle would have shown them.
    """
    holders = {identifier: seat for seat in seats for identifier in _identifiers(seat.student)}
    returning: dict[Seat, Student] = {}
    newcomers = []
    for student in students:
        held = list(dict.fromkeys(holders[each] for each in _identifiers(student) if each in holders))
        if not held:
            newcomers.append(student)
            continue
        if len(held) > 1 or held[0] in returning or _is_someone_else(student, held[0].student):
            others = " and ".join(_described(seat.student) for seat in held)
            raise StaffError(
                f"The roster's {_described(student)} shares an email, id or login with {others} in the release. "
                "Correct the roster so that each identifier belongs to one student."
            )
        returning[held[0]] = student
    kept = tuple(_updated(seat, returning[seat]) if seat in returning else seat for seat in seats)
    absent = [seat.student for seat in seats if seat not in returning]
    if newcomers and seats and not returning and _namesakes(newcomers, absent):
        raise StaffError(
            "This roster names students who are already in the release, but shares no email, id or login with it, "
            "so each would get a second worksheet. Give the first roster too, with another --roster, or add a "
            "column that both have."
        )
    added = tuple(_new_seats(newcomers, seats, spares))
    return Seating(kept, added, (*_notes(newcomers, absent), *_spare_notes(seats, kept, added, spares)))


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


def _is_someone_else(new: Student, old: Student) -> bool:
    """Whether a number has been reused. A name may change, and so may an email, but not both at once."""
    before = dict(_identifiers(old))
    changed = any(before.get(name, value) != value for name, value in _identifiers(new) if name != "id")
    return changed and bool(new.name and old.name) and name_key(new.name) != name_key(old.name)


def _updated(seat: Seat, student: Student) -> Seat:
    # The id stays, since it is written in the student's answer file.
    details = {name: value for name, value in asdict(student).items() if value and name != "id"}
    return replace(seat, student=replace(seat.student, **details))


def _namesakes(newcomers: Sequence[Student], absent: Sequence[Student]) -> list[tuple[Student, Student]]:
    by_name = {name_key(student.name): student for student in absent if student.name}
    return [(student, by_name[name_key(student.name)]) for student in newcomers if name_key(student.name) in by_name]


def _notes(newcomers: Sequence[Student], absent: Sequence[Student]) -> Iterator[str]:
    if absent:
        listed = ", ".join(student.id for student in absent[:5]) + (", ..." if len(absent) > 5 else "")
        yield f"Not on this roster, but kept in the release: {listed} ({len(absent)} in all)."
    for new, old in _namesakes(newcomers, absent):
        yield f"{_described(new)} is added as a new student. If this is {old.id}, they now have two worksheets."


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
