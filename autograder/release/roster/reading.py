"""The people listed in one roster file."""

import re
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from autograder.core.errors import StaffError
from autograder.core.formula.text import abridged
from autograder.files.grid import MAX_TITLE_ROWS, Row, from_headings, parse_grid
from autograder.files.text import read_bytes
from autograder.release.roster.columns import IDENTIFIERS, find_columns, heading_key, is_canvas
from autograder.release.roster.students import EMAIL, name_key, name_words

_NAMES = ("name", "first", "last")
_NAMING = (*IDENTIFIERS, *_NAMES)
_STAFF = re.compile(
    r"\b(ta|gsi|cas?)\b|instructor|teach|assistant|grader|reader|marker|tutor|staff|admin|manager|designer|observer"
    r"|professor|lecturer|faculty|^taenrollment|trainer|dozent|enseignant|profesor|studentview|test student"
)
_STUDENT = re.compile(r"student|learner|participant|audit|teilnehmer|etudiant|estudiante|alumn")
_DROPPED = re.compile(
    r"(?<!not )\b(drop(ped)?|withdr[ae]w(n|al)?|deleted|removed|cancell?ed|inactive|suspended|left)\b"
    r"|\b(un|de|dis|not |no longer ) ?(enroll?ed|registered)|not (active|current)|abgemeldet|suspendu|suspendido"
)
_STILL_IN = re.compile(r"enrol|activ|actif|aktiv|regist|current|wait|audit|invited|pending|student|^$")
_NO_VALUE = frozenset({"-", "–", "—", "n/a", "#n/a", "null"})
_TEST_LOGIN = re.compile("[0-9a-f]{40}")
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)
_SUM = re.compile(r"(grand )?(total|count|average|mean)s?( students)?", re.IGNORECASE)
_FOOTER = re.compile(rf"{_SUM.pattern}(\W+\d|\s*[:=])|\d+ (students|rows|records)|(exported|generated) ", re.IGNORECASE)
_EXAMPLE = 'Start the file with a line of headings such as "name,email", and then give a line for each student.'


@dataclass(eq=False)
class Person:
    """One line of a roster."""

    place: str  # the file and the line
    fields: dict[str, str]  # those of Student that the row gives
    left_out: str = ""  # why this is not a student
    dropped: bool = False  # whether that reason is their status

    @property
    def shown(self) -> str:
        return next(self.fields[field] for field in ("name", *IDENTIFIERS) if field in self.fields)

    @property
    def name_key(self) -> str:
        return name_key(self.fields.get("name", ""))


def read_people(path: Path, notes: list[str]) -> list[Person]:
    """Read one roster file, adding to `notes` whatever was skipped or assumed."""
    rows = parse_grid(read_bytes(path), str(path), notes.append)
    header, columns = _header(rows, path)
    body = [row for row in rows if row.line > header.line] if header else rows
    canvas = header is not None and is_canvas(header.cells)
    headings = [heading_key(cell) for cell in header.cells] if header else []
    test_logins = sum(bool(_TEST_LOGIN.fullmatch(row.cells[columns["login"]])) for row in body if "login" in columns)
    people, unknown = [], []
    for row in body:
        if headings and all(heading_key(cell) == key for cell, key in zip(row.cells, headings, strict=True)):
            continue
        cells = _cells(row, columns)
        place = f"{path}, line {row.line}"
        # A name written as Family, Given without quotes spills into the next column.
        spills = header is not None and row.filled > header.filled and "name" in cells
        if spills and columns.keys() == {"name"} and header and header.filled == 1:
            cells["name"] = ", ".join(filter(None, row.cells))
        elif spills and "email" not in cells and cells.get("sid", "").replace(" ", "").isalpha():
            raise StaffError(f"{place} has more cells than the headings. Put a name that holds a comma in quotes.")
        if canvas and "lms_id" not in cells and not cells.keys() & {"sid", "login"}:
            continue  # the rows of posting policies and of points possible
        if not cells.keys() & set(_NAMING) or _is_remark(row, cells, columns, len(body)):
            notes.append(f'{place} names no student, and was skipped: "{next(filter(None, row.cells))[:60]}".')
            continue
        status = " ".join(name_words(cells.get("status", "")))
        is_test = _is_test_student(cells, canvas, by_login=canvas and test_logins == 1)
        left_out = _staff_role(cells, place, notes) or ("test student" if is_test else "")
        if dropped := not left_out and bool(_DROPPED.search(status)):
            left_out = cells["status"]
        elif not left_out and not _STILL_IN.search(status):
            unknown.append(f'"{cells["status"]}"')
        people.append(Person(place, _fields(cells, canvas, place, strict=not left_out), left_out, dropped))
    if unknown:
        statuses = abridged(list(dict.fromkeys(unknown)), 5)
        notes.append(
            f'{path}: students whose status is {statuses} are taken as enrolled. Write "Dropped" if they left.'
        )
    if not people:
        raise StaffError(f"{path} lists no students. {_EXAMPLE}")
    return people


def _header(rows: list[Row], path: Path) -> tuple[Row | None, dict[str, int]]:
    """The row of headings, below any title rows, and its columns. A list with emails needs no headings."""
    if not rows:
        raise StaffError(f"{path} is empty, so it lists no students. {_EXAMPLE}")
    table = from_headings(rows, partial(_fit, rows))
    named = bool(table)
    header, body = (table[0], table[1:]) if named else (rows[0], rows)
    columns = find_columns(header.cells) if named else {}
    emails = [sum(bool(EMAIL.search(row.cells[index])) for row in body) for index in range(len(header.cells))]
    best = emails.index(max(emails))
    if "email" not in columns and emails[best] and 2 * emails[best] >= len(body):
        columns["email"] = best
    if named:
        return header, columns
    if not columns:
        raise StaffError(
            f"{path}, line {rows[0].line}: no column is headed name, email, student id or login. {_EXAMPLE}"
        )
    # Without known headings, the other columns are taken for what they hold.
    first = next(index for index, row in enumerate(rows) if EMAIL.search(row.cells[best]))
    others = {index: [row.cells[index] for row in rows[first:]] for index in range(len(emails)) if index != best}
    words = [index for index, cells in others.items() if not any(re.search(r"[\d@]", cell) for cell in cells)]
    numbers = [
        index
        for index, cells in others.items()
        if all(re.fullmatch(r"\w{0,2}\d{4,}", cell) for cell in cells) and len(set(cells)) == len(cells)
    ]
    if len(words) > 1 and not any(" " in cell for cell in others[words[0]][:1]):
        columns.update(first=words[0], last=words[1])
    elif words:
        columns["name"] = words[0]
    if numbers:
        columns["sid"] = numbers[0]
    return rows[first - 1] if first else None, columns


def _fit(rows: list[Row], row: Row) -> int:
    """How well a row would do as the headings: by how many columns it names that tell who a student is."""
    above = [each for each in rows[:MAX_TITLE_ROWS] if each.line < row.line]
    if any(EMAIL.search(cell) for cell in row.cells) or any(_starts_list(*pair) for pair in pairwise(above)):
        return 0
    named = len(find_columns(row.cells).keys() & set(_NAMING))
    is_title = row.filled == 1 and heading_key("".join(row.cells)) in ("students", "names")  # or a list's one heading
    return 2 * named - is_title


def _starts_list(headings: Row, row: Row) -> bool:
    return len(find_columns(headings.cells)) > 1 and any(EMAIL.fullmatch(cell) for cell in row.cells)


def _cells(row: Row, columns: dict[str, int]) -> dict[str, str]:
    """What a row gives for each field, without the marks that stand for no value."""
    written = {field: " ".join(row.cells[index].split()) for field, index in columns.items()}
    cells = {field: cell for field, cell in written.items() if cell and cell.casefold() not in _NO_VALUE}
    names = {field: written[field] for field in _NAMES if field in written}
    if not set(names.values()) <= {"NULL", "null"}:  # as a database writes a missing name; Null is a surname
        cells |= {field: name for field, name in names.items() if name.casefold() == "null"}
    # An id or login may be an email for some students and not for others, such as guests.
    borrowed = any(columns.get(field, -1) == columns.get("email") for field in ("sid", "login"))
    if borrowed and "@" not in cells.get("email", ""):
        cells.pop("email", None)
    elif "email" not in columns and EMAIL.fullmatch(cells.get("login", "")):
        cells["email"] = cells["login"]
    return cells


def _is_remark(row: Row, cells: dict[str, str], columns: dict[str, int], rows: int) -> bool:
    """Whether a row is a comment, a total or a date under the list, which has `rows` rows."""
    first = next(filter(None, row.cells))
    if "@" in cells.get("email", "") and not first.startswith("# "):
        return False
    if first.startswith("# ") or _FOOTER.match(first) or (row.filled == 1 and len(columns) > 1 and ":" in first):
        return True
    if not _SUM.fullmatch(first):
        return False
    # Means and Total are surnames too. A sum has nothing beside it that could be the rest of a name, or an id.
    beside = {field: cell for field, cell in cells.items() if field in _NAMING and cell != first}
    if not beside:
        return first.casefold() != "means" and len(columns.keys() & set(_NAMING)) > 1
    return all(_is_figure(field, cell, rows) for field, cell in beside.items())


def _is_figure(field: str, cell: str, rows: int) -> bool:
    """Whether a cell is a count or a mean. In a column of ids, a count is no larger than the list."""
    if re.fullmatch(r"\d{1,6}", cell):
        return field not in ("sid", "login", "lms_id") or int(cell) <= rows
    return bool(_FOOTER.match(cell) or re.fullmatch(r"\d{1,2}[.,]\d+", cell))


def _fields(cells: dict[str, str], canvas: bool, place: str, *, strict: bool) -> dict[str, str]:
    fields = {field: cells.get(field, "") for field in (*IDENTIFIERS, "section")}
    fields["name"] = _name(cells, canvas)
    if fields["email"]:
        emails = EMAIL.findall(fields["email"])
        rest = EMAIL.sub("", fields["email"]).replace("mailto:", "").strip(' <>()",;')
        if len(emails) == 1 and (not rest or re.search("[<(]", fields["email"])):
            fields["email"] = emails[0].lower()
            if fields["name"] in ("", cells["email"]):
                fields["name"] = rest
        elif strict:
            raise StaffError(
                f'{place}: "{fields["email"][:80]}" is not one email address. Correct it, and check that the line has '
                "as many cells as the headings: a name that holds a comma needs quotes."
            )
    for field in ("sid", "lms_id"):
        if strict and _ROUNDED_ID.fullmatch(fields[field]):
            raise StaffError(
                f"{place}: a spreadsheet has rounded the id to {fields[field]}. Download the roster again, "
                "and use it without saving it from a spreadsheet."
            )
        fields[field] = re.sub(r"^(\d+)\.0+$", r"\1", fields[field])
    return {field: value for field, value in fields.items() if value}


def _name(cells: dict[str, str], canvas: bool) -> str:
    halves = [cells[field] for field in ("first", "last") if field in cells]
    if len(halves) == 2 or "name" not in cells:
        return " ".join(halves)
    family, comma, given = cells["name"].partition(",")
    return f"{given.strip()} {family.strip()}".strip() if canvas and comma and "," not in given else cells["name"]


def _staff_role(cells: dict[str, str], place: str, notes: list[str]) -> str:
    """The row's role if it is one of the staff's, or else nothing."""
    role = " ".join(name_words(cells.get("role", "")))
    roles = [" ".join(name_words(each)) for each in re.split("[,;/]", cells.get("role", ""))]
    if _STAFF.search(role) and not any(_STUDENT.search(each) and not _STAFF.search(each) for each in roles):
        return cells["role"]
    if role and not _STUDENT.search(role):
        notes.append(f'{place}: the role "{cells["role"]}" is not one that is known as staff, so this is a student.')
    return ""


def _is_test_student(cells: dict[str, str], canvas: bool, *, by_login: bool) -> bool:
    """Whether this is the account with which staff preview a course. Canvas translates its name, but not its login."""
    login = cells.get("login", "")
    if "sid" in cells or "@" in cells.get("email", ""):
        return login.endswith("_previewuser")
    named = sorted(name_words(_name(cells, canvas))) == ["student", "test"]
    return named or login.endswith("_previewuser") or (by_login and bool(_TEST_LOGIN.fullmatch(login)))
