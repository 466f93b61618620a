"""One roster from the rows of one or more files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.core.answers.part_names import fold
from autograder.core.errors import StaffError
from autograder.core.formula.text import abridged
from autograder.release.roster.columns import IDENTIFIERS
from autograder.release.roster.reading import Person, read_people
from autograder.release.roster.students import Roster, Student, name_key, without_zeros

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
        handle = next(person.fields[field] for field in _CALLED if field in person.fields)
        if fold(handle) in students:
            raise StaffError(
                f'{person.place}: "{handle}" also stands for the student at {students[fold(handle)][1]}. '
                "Give each of them an email or an id of their own."
            )
        students[fold(handle)] = Student(id=handle, **person.fields), person.place
    if not students:
        files = " and ".join(map(str, paths)) or "The roster"
        raise StaffError(f"{files} lists no students. {' '.join(notes[-1:])} Add a line for each student.")
    no_email = [person.shown for person in people if "email" not in person.fields]
    if 0 < len(no_email) < len(people):
        notes.append(f"No email is given for {abridged(no_email, _MOST_NAMED)}.")
    return Roster((student for student, _ in students.values()), notes)


def _without_repeats(people: list[Person], notes: list[str]) -> list[Person]:
    """One file's people. A student in two sections is listed twice; two students with one id are an error."""
    seen: dict[tuple[str, str], Person] = {}
    kept = []
    for person in people:
        keys = [(field, fold(person.fields[field])) for field in IDENTIFIERS if field in person.fields]
        shared = next((key for key in keys if key in seen), None)
        earlier = seen[shared] if shared else None
        if shared and earlier and _same_name(earlier, person) and not _conflict(earlier, person):
            earlier.left_out = earlier.left_out and person.left_out
            sections = filter(None, (*earlier.fields.get("section", "").split(", "), person.fields.get("section")))
            earlier.fields = {**person.fields, **earlier.fields, "section": ", ".join(dict.fromkeys(sections))}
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
        for key in _join_keys(person):
            index[key].append(person)
    namesakes = defaultdict(list)
    for person in people:
        namesakes[_name_key(person)].append(person)
    added, by_name = [], []
    taken: set[int] = set()
    for person in people:
        sharing = (other for key in _join_keys(person) if key[0] != "name" for other in index.get(key, ()))
        matches = list({id(other): other for other in sharing}.values())
        if not matches:
            matches = [other for other in index.get(("name", _name_key(person)), ()) if not _conflict(other, person)]
            if matches and len(namesakes[_name_key(person)]) > 1:
                matches *= 2
            by_name += [person.shown] if matches else []
        if not matches:
            added.append(person)
            continue
        if len(matches) > 1 or id(matches[0]) in taken:
            raise StaffError(
                f"{person.place}: it is not clear whether {person.shown} is the student at {matches[0].place}, since "
                "another line fits as well. Give both files a column of emails or student ids that agree."
            )
        _merge(matches[0], person)
        taken.add(id(matches[0]))
    if by_name:
        notes.append(
            f"{path} shares no id with the other roster for {abridged(by_name, _MOST_NAMED)}, who were joined by name."
        )
    if new := [person.shown for person in added if not person.left_out]:
        notes.append(f"Only in {path}: {abridged(new, _MOST_NAMED)}.")
    return known + added


def _merge(known: Person, person: Person) -> None:
    field = _conflict(known, person)
    if field and not _same_name(known, person):
        raise StaffError(
            f"{person.place}: {person.shown} shares an id with {known.shown} ({known.place}), but the {_CALLED[field]} "
            f'is "{person.fields[field]}" here and "{known.fields[field]}" there. Correct one of the two lines.'
        )
    merged = {**person.fields, **known.fields}
    if person.fields.get("sid", "").lstrip("0") == merged.get("sid"):  # the other file has kept the leading zeros
        merged["sid"] = person.fields["sid"]
    known.fields = merged
    known.left_out = known.left_out or person.left_out


def _join_keys(person: Person) -> Iterator[tuple[str, str]]:
    for field in IDENTIFIERS:
        if value := person.fields.get(field):
            yield "email" if "@" in value else field, without_zeros(value)
    if name := _name_key(person):
        yield "name", name


def _conflict(one: Person, other: Person) -> str | None:
    """A kind of identifier that both have, with different values."""
    shared = (field for field in IDENTIFIERS if field in one.fields and field in other.fields)
    return next((f for f in shared if without_zeros(one.fields[f]) != without_zeros(other.fields[f])), None)


def _name_key(person: Person) -> str:
    return name_key(person.fields.get("name", ""))


def _same_name(one: Person, other: Person) -> bool:
    return _name_key(one) == _name_key(other)
