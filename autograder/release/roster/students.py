"""Students, and finding one by whatever somebody typed."""

import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autograder.core.answers.part_names import fold

EMAIL = re.compile(r"""[^\s@<>(),;:"]{1,64}@[^\s@<>(),;:"]+""")


@dataclass(frozen=True)
class Student:
    """A member of the class. `id` never changes, and whatever is unknown is empty."""

    id: str
    name: str = ""
    email: str = ""
    sid: str = ""
    login: str = ""
    lms_id: str = ""
    section: str = ""
    former: tuple[tuple[str, str], ...] = ()  # what an earlier roster gave instead, such as ("email", "old@x.edu")

    @staticmethod
    def from_json(stored: Mapping[str, Any]) -> "Student":
        # A course and each of its releases have the same texts, which are then held once.
        details = {name: sys.intern(value) for name, value in stored.items() if name != "former"}
        return Student(**details, former=tuple((name, value) for name, value in stored.get("former", ())))

    @property
    def identifiers(self) -> tuple[str, ...]:
        """Every email, id and login that they are or were known by."""
        former = (value for field, value in self.former if field != "name")
        return tuple(dict.fromkeys(filter(None, (self.id, self.email, self.sid, self.login, self.lms_id, *former))))


def name_words(name: str) -> list[str]:
    """The words of a name without case, accents or punctuation."""
    plain = fold(name)
    if not plain.isascii():
        plain = "".join(char for char in unicodedata.normalize("NFKD", plain) if not unicodedata.combining(char))
    return re.findall(r"[^\W_]+", re.sub("['’]", "", plain))


def name_key(name: str) -> str:
    """The same for a name whichever of its words comes first."""
    return " ".join(sorted(name_words(name)))


def without_zeros(number: str) -> str:
    """An id as it is once a spreadsheet has taken it for a number."""
    return number.lstrip("0") if number.isdigit() else fold(number)


def _run_together(name: str) -> list[str]:
    """A name as a download spells it, whichever of its words are the family name: `examplezoe`."""
    words = name_words(name)[:12]
    return ["".join(words[start:] + words[:start]) for start in range(len(words))]


def _letters(text: str) -> str:
    return "" if "@" in text else "".join(name_words(text))


_Keys = Callable[[Student], Iterable[str]]
# From the surest way of naming a student to the loosest: a student's keys, and the key of what was typed.
_WAYS: tuple[tuple[_Keys, Callable[[str], str]], ...] = (
    (lambda student: [fold(student.id)], fold),
    (lambda student: map(fold, student.identifiers), fold),
    (lambda student: [fold(student.name)], fold),
    (lambda student: map(without_zeros, student.identifiers), without_zeros),
    (
        lambda student: [*_run_together(student.name), "".join(name_words(student.email.partition("@")[0]))],
        _letters,
    ),
    (
        lambda student: [key for field, name in student.former if field == "name" for key in _run_together(name)],
        _letters,
    ),
)


class Roster:
    """A class, with what the instructor should be told about its files, and those whom they mark as dropped."""

    def __init__(self, students: Iterable[Student], notes: Iterable[str] = (), dropped: Iterable[Student] = ()) -> None:
        self.students = tuple(students)
        self.notes = tuple(notes)
        self.dropped = tuple(dropped)
        self._indexes: dict[_Keys, dict[str, list[Student]]] = {}

    def find(self, text: str) -> Student | None:
        """The student with this email, id, login or name, in any case. None if it could be either of two."""
        found = self._candidates(text)
        if not found and len(emails := EMAIL.findall(text[:500])) == 1:  # as in `Name <address>`
            found = self._candidates(emails[0].rstrip("."))
        return found[0] if len(found) == 1 else None

    def find_by_lms_id(self, lms_id: str) -> Student | None:
        return self._by_lms_id.get(lms_id)

    def _candidates(self, text: str) -> list[Student]:
        for keys_of, key_of in _WAYS:
            if found := self._index(keys_of).get(key_of(text.strip())):
                return found
        return []

    def _index(self, keys_of: _Keys) -> dict[str, list[Student]]:
        """The students by their keys. It is made on first use, since the first way usually finds the student."""
        if keys_of not in self._indexes:
            index: dict[str, list[Student]] = defaultdict(list)
            for student in self.students:
                for key in set(keys_of(student)) - {""}:
                    index[key].append(student)
            self._indexes[keys_of] = index
        return self._indexes[keys_of]

    @cached_property
    def _by_lms_id(self) -> dict[str, Student]:
        return {student.lms_id: student for student in self.students if student.lms_id}
