"""Search and page a long list. The address holds the choices (`q`, `section`, `page`), so a view can be linked to."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar
from urllib.parse import urlencode

from autograder.course.people.students import Person
from autograder.web.staff.access import Visit

PAGE_SIZE = 50
Item = TypeVar("Item")
# Unicode does not take these apart into a letter and an accent.
_PLAIN_LETTERS = str.maketrans({**dict(zip("łøđðħı’", "loddhi'", strict=True)), "æ": "ae", "œ": "oe", "þ": "th"})


@dataclass(frozen=True)
class Paged(Generic[Item]):
    """One page of a list, for the `pager` macro of staff/listing.html."""

    rows: Sequence[Item]
    number: int  # from 1
    pages: int
    first: int  # the place of its first row in the whole list, from 1
    total: int
    choices: dict[str, str]  # the address's query

    def link(self, **changes: object) -> str:
        """The query for the same view with other choices, from its first page unless `page` is given."""
        choices = {**self.choices, "page": "", **changes}
        return "?" + urlencode({name: value for name, value in choices.items() if value})


def paged(visit: Visit, items: Sequence[Item], size: int = PAGE_SIZE) -> Paged[Item]:
    """The page that the address asks for, or the nearest that there is."""
    choices, pages = dict(visit.request.query_params), max(1, -(-len(items) // size))
    asked = choices.get("page", "")
    number = min(max(int(asked[:9]), 1), pages) if asked.isdecimal() else 1
    start = (number - 1) * size
    return Paged(items[start : start + size], number, pages, start + 1, len(items), choices)


def found_people(visit: Visit, people: Iterable[Person]) -> list[Person]:
    """Those whom the address's search and section leave, in the order of their names."""
    query = visit.request.query_params
    search, section = query.get("q", ""), query.get("section", "")

    def fits(person: Person) -> bool:
        each = person.student
        is_in_section = section in ("", each.section)
        return is_in_section and matches(search, each.name, each.id, each.email, each.sid, each.login)

    return sorted(filter(fits, people), key=lambda person: (_folded(person.name), person.number))


def sections_of(people: Iterable[Person]) -> list[str]:
    return sorted({person.student.section for person in people} - {""})


def matches(search: str, *texts: str) -> bool:
    """Whether each word of the search is in one of the texts, whatever its case and accents."""
    words = _folded(search).split()
    whole = _folded(" ".join(texts)) if words else ""
    return all(word in whole for word in words)


def _folded(text: str) -> str:
    if text.isascii():
        return text.lower()
    apart = unicodedata.normalize("NFKD", text.casefold()).translate(_PLAIN_LETTERS)
    return "".join(each for each in apart if not unicodedata.combining(each))
