"""One roster from the rows of one or more files."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.core.answers.part_names import fold
from autograder.core.errors import StaffError
from autograder.core.formula.text import abridged
from autograder.release.roster.columns import IDENTIFIERS
from autograder.release.roster.reading import Person, read_people
from autograder.release.roster.students import Roster, Student, without_zeros

_MOST_NAMED = 10
_CALLED = {"email": "email", "sid": "student id", "login": "login", "lms_id": "LMS id", "name": "name"}


def read_roster(paths: Sequence[Path]) -> Roster:
    """Read class lists. Rows of different files that share an email, id or login are one student."""
    notes: list[str] = []
    everyone: list[Person] = []
    for path in paths:
        people = _without_repeats(read_people(path, notes), notes)
        everyone = _joined(everyone, people, path, notes) if everyone else people
    left_out = [f"{person.shown} ({person.left_out})" for person in everyone if person.left_out]
    if left_out:
        notes.append(f"Left out, as not students: {abridged(left_out, _MOST_NAMED)}.")
    students: dict[str, tuple[Student, str]] = {}
    people = [person for person in everyone if not person.left_out]
    for person in people:
        handle = _student(person).id
        if fold(handle) in students:
            raise StaffError(
                f'{person.place}: "{handle}" also stands for the student at {students[fold(handle)][1]}. '
                "Give each of them an email or an id of their own."
            )
        students[fold(handle)] = _student(person), person.place
    dropped = [_student(person) for person in everyone if person.dropped]
    if not students and not dropped:
        files = " and ".join(map(str, paths)) or "The roster"
        raise StaffError(f"{files} lists no students. {' '.join(notes[-1:])} Add a line for each student.")
    no_email = [person.shown for person in people if "email" not in person.fields]
    if 0 < len(no_email) < len(people):
        notes.append(f"No email is given for {abridged(no_email, _MOST_NAMED)}.")
    return Roster((student for student, _ in students.values()), notes, dropped)


def _student(person: Person) -> Student:
    handle = next(person.fields[field] for field in _CALLED if field in person.fields)
    return Student(handle, former=(), **person.fields)


def _without_repeats(people: list[Person], notes: list[str]) -> list[Person]:
    """One file's people. A student in two sections is listed twice; two students with one id are an error."""
    seen: dict[tuple[str, str], Person] = {}
    kept = []
    for person in people:
        keys = [(field, fold(person.fields[field])) for field in IDENTIFIERS if field in person.fields]
        shared = next((key for key in keys if key in seen), None)
        earlier = seen[shared] if shared else None
        if shared and earlier and earlier.name_key == person.name_key and not _conflict(earlier, person):
            # One who has moved to another section is dropped from the first, and is in the second alone.
            rows = [each for each in (earlier, person) if not each.dropped] or [earlier]
            sections = (name for each in rows for name in each.fields.get("section", "").split(", ") if name)
            earlier.fields = {**person.fields, **earlier.fields, "section": ", ".join(dict.fromkeys(sections))}
            earlier.left_out = earlier.left_out and person.left_out
            earlier.dropped = bool(earlier.left_out) and (earlier.dropped or person.dropped)
            notes.append(f"{person.place} lists {person.shown} again; they are counted once.")
            person = earlier
        elif shared and earlier and not (earlier.left_out or person.left_out):
            raise StaffError(
                f'{person.place}: {person.shown} has the same {_CALLED[shared[0]]}, "{person.fields[shared[0]]}", as '
                f"{earlier.shown} ({earlier.place}). Correct one of the two lines, or remove it."
            )
        else:
            kept.append(person)
        seen.update({key: person for key in keys if key not in seen or not person.left_out})
    return kept


def _joined(known: list[Person], people: list[Person], path: Path, notes: list[str]) -> list[Person]:
    index = defaultdict(list)
    for person in known:
        for key in (*_join_keys(person), ("name", person.name_key)):
            index[key].append(person)
    namesakes = Counter(person.name_key for person in people)
    added, by_name = [], []
    taken: set[Person] = set()
    for person in people:
        matches = list(dict.fromkeys(other for key in _join_keys(person) for other in index[key]))
        if not matches and person.name_key:
            matches = [other for other in index["name", person.name_key] if not _conflict(other, person)]
            matches *= namesakes[person.name_key]  # a name that two lines have is not enough
            by_name += [person.shown] if matches else []
        if not matches:
            added.append(person)
            continue
        if len(matches) > 1 or matches[0] in taken:
            raise StaffError(
                f"{person.place}: it is not clear whether {person.shown} is the student at {matches[0].place}, since "
                "another line fits as well. Give both files a column of emails or student ids that agree."
            )
        _merge(matches[0], person)
        taken.add(matches[0])
    if by_name:
        notes.append(
            f"{path} shares no id with the other roster for {abridged(by_name, _MOST_NAMED)}, who were joined by name."
        )
    if new := [person.shown for person in added if not person.left_out]:
        notes.append(f"Only in {path}: {abridged(new, _MOST_NAMED)}.")
    return known + added


def _merge(known: Person, person: Person) -> None:
    field = _conflict(known, person)
    if field and known.name_key != person.name_key:
        raise StaffError(
            f"{person.place}: {person.shown} shares an id with {known.shown} ({known.place}), but the {_CALLED[field]} "
            f'is "{person.fields[field]}" here and "{known.fields[field]}" there. Correct one of the two lines.'
        )
    merged = {**person.fields, **known.fields}
    if person.fields.get("sid", "").lstrip("0") == merged.get("sid"):  # the other file has kept the leading zeros
        merged["sid"] = person.fields["sid"]
    known.fields = merged
    known.left_out = known.left_out or person.left_out
    known.dropped = known.dropped or person.dropped


def _join_keys(person: Person) -> Iterator[tuple[str, str]]:
    for field in IDENTIFIERS:
        if value := person.fields.get(field):
            yield "email" if "@" in value else field, without_zeros(value)


def _conflict(one: Person, other: Person) -> str | None:
    """A kind of identifier that both have, with different values."""
    shared = (field for field in IDENTIFIERS if field in one.fields and field in other.fields)
    return next((f for f in shared if without_zeros(one.fields[f]) != without_zeros(other.fields[f])), None)
