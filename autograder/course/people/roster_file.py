"""A class as the CSV file that its course keeps, and a class list from an upload."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder.core.errors import InputError, StaffError
from autograder.release.roster import Roster, Student, read_roster
from autograder.release.roster.students import EMAIL

_LONGEST_DETAIL = 200
_HEADINGS = {
    "name": "Name",
    "email": "Email",
    "sid": "Student ID",
    "login": "Login",
    "lms_id": "LMS ID",
    "section": "Section",
}


def parse_roster(data: bytes, called: str) -> Roster:
    """Read a class list as `read_roster` would. Messages name it by `called`, which is never used as a path."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "roster"
        path.write_bytes(data)
        try:
            roster = read_roster([path])
        except InputError as error:
            raise StaffError(str(error).replace(str(path), called)) from None
    return Roster(roster.students, (note.replace(str(path), called) for note in roster.notes), roster.dropped)


def typed_student(name: str, email: str, sid: str, section: str) -> Student:
    """A student from a form, as a class list would give them."""
    if not name:
        raise StaffError("Give the student's name.")
    if not email and not sid:
        raise StaffError("Give the student's email address or id, so that a later class list can find them.")
    if email and not EMAIL.fullmatch(email):
        raise StaffError("Give one email address, such as name@example.edu.")
    if max(map(len, (name, email, sid, section))) > _LONGEST_DETAIL:
        raise StaffError(f"Each of a student's details can have at most {_LONGEST_DETAIL} characters.")
    return parse_roster(roster_csv([Student("", name, email, sid, section=section)]), "The form").students[0]


def roster_csv(students: Sequence[Student], dropped: Sequence[Student] = ()) -> bytes:
    """A file that reads back as these students.

    Every cell is quoted, so that no name can pass for a separator, and the status comes first, so that no line can
    pass for a comment or a total.
    """
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(["Status", *_HEADINGS.values()])
    for status, some in (("Enrolled", students), ("Dropped", dropped)):
        writer.writerows([status, *(_guarded(getattr(each, field)) for field in _HEADINGS)] for each in some)
    return text.getvalue().encode("utf-8-sig", "replace")


def _guarded(cell: str) -> str:
    """A cell that neither a spreadsheet nor our reader takes for anything but its text."""
    cell = " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", cell).split())
    if cell.startswith(tuple("-=+@")):
        return f"'{cell}"
    return f'="{cell}"' if cell.startswith(tuple("'＝＋－＠")) and '"' not in cell else cell
