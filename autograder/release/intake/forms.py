"""Read answers from a spreadsheet: a form's export with a row per student, or one student's labels and answers."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import tzinfo

from autograder.core.answers.decoding import decode
from autograder.core.answers.part_names import LABEL, SEPARATOR, as_label, is_numbered
from autograder.core.errors import StudentError, students_own_file
from autograder.files.grid import Row, from_headings, is_workbook, parse_grid
from autograder.release.intake.downloads import Origin
from autograder.release.intake.times import read_times
from autograder.release.intake.walking import Found
from autograder.release.roster import Roster
from autograder.release.roster.columns import find_columns, heading_key

_TIME_HEADINGS = (
    "timestamp",
    "completiontime",
    "submittedat",
    "submissiontime",
    "submitted",
    "zeitstempel",
    "horodateur",
    "marcatemporal",
    "time",
    "date",
)
_NOT_ANSWERS = frozenset(
    {*_TIME_HEADINGS, "starttime", "lastmodifiedtime", "totalscore", "totalpoints", "quizfeedback"}
)
# Excel's "Unicode Text" is a table in a .txt file.
_OPENS_AS_TABLE = re.compile(r'"?\w[\w -]*"?[\t,;]', re.ASCII)
_QUIZ_COLUMN = re.compile(r"\[(Score|Feedback)\]$|^(Points|Feedback) - ")
_QUESTION = re.compile(rf"({LABEL})[\s:,–—-]", re.IGNORECASE)
# What a spreadsheet leaves of 3/8 once it has taken it for a date.
_DATE = re.compile(r"\d{4}-\d\d-\d\d 00:00:00|\d\d?-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)")


@students_own_file()
def split_table(found: Found, roster: Roster, zone: tzinfo | None = None) -> list[tuple[Found, Origin | None]] | None:
    """The answer files in a spreadsheet, each as JSON. None if this is not a spreadsheet of answers."""
    name = found.parts[-1]
    workbook = is_workbook(found.data)
    named_as_table = workbook or name.lower().endswith((".csv", ".tsv"))
    if not (named_as_table or _OPENS_AS_TABLE.match(decode(found.data, name))):
        return None
    rows = parse_grid(found.data, name)
    if table := from_headings(rows, _is_form_header):
        return _responses(found, table[0], table[1:], roster, zone)
    if not named_as_table:
        return None
    if any(is_numbered(row.cells[0]) and row.filled > 1 for row in rows) and not any(
        SEPARATOR.search(row.cells[0].rstrip(":")) for row in rows if is_numbered(SEPARATOR.split(row.cells[0])[0])
    ):
        pairs = [(row.cells[0].rstrip(":"), ", ".join(filter(None, row.cells[1:]))) for row in rows]
        pairs = [pair for pair in pairs if heading_key(pair[1]) not in ("answer", "value")]
        return [(replace(found, data=_as_json(pairs)), None)]
    if workbook:  # the lines of answers.txt, pasted into a column
        text = "\n".join(" ".join(filter(None, row.cells)) for row in rows)
        return [(replace(found, data=text.encode("utf-8")), None)]
    return None


def _is_form_header(row: Row) -> bool:
    keys = {heading_key(cell) for cell in row.cells}
    says_who = bool(_identity_columns(row)) or bool(keys & {"variant", "variantcode"})
    if "maxscore" in keys and says_who:
        raise StudentError("This is a table of marks, not of answers. Move it out of the submissions.")
    has_questions = any(is_numbered(_question(cell)) for cell in row.cells[1:])
    return says_who and (has_questions or (row.filled > 2 and bool(keys & {"variant", "timestamp", "completiontime"})))


def _identity_columns(header: Row) -> dict[str, int]:
    columns = find_columns(header.cells)
    if "completiontime" in map(heading_key, header.cells) and heading_key(header.cells[0]) == "id":
        columns = {field: index for field, index in columns.items() if index}  # Microsoft Forms numbers its rows
    return {field: index for field, index in columns.items() if field not in ("section", "role", "status")}


def _responses(
    found: Found, header: Row, rows: list[Row], roster: Roster, zone: tzinfo | None
) -> list[tuple[Found, Origin | None]]:
    if not rows:
        raise StudentError("This table has headings but no responses. Export the form again.")
    keys = [heading_key(cell) for cell in header.cells]
    identity = _identity_columns(header)
    time_column = next((keys.index(key) for key in _TIME_HEADINGS if key in keys), None)
    stamps = ["" if time_column is None else row.cells[time_column] for row in rows]
    questions = {
        index: _question(cell)
        for index, cell in enumerate(header.cells)
        if cell and keys[index] not in _NOT_ANSWERS and not _QUIZ_COLUMN.search(cell) and not find_columns([cell])
    }
    responses: list[tuple[Found, Origin | None]] = []
    for row, stamp, time in zip(rows, stamps, read_times(stamps, zone), strict=True):
        who = {field: row.cells[index] for field, index in identity.items() if row.cells[index]}
        if "first" in who or "last" in who:
            who.setdefault("name", f"{who.get('first', '')} {who.get('last', '')}".strip())
        claims = [who[field] for field in ("email", "login", "sid", "lms_id", "name") if field in who]
        known = [claim for claim in claims if roster.find(claim)]
        # A form that collects addresses has checked them; every other cell was typed.
        submitter = roster.find(who.get("email") or who.get("login", ""))
        claim = next((claim for claim in known if roster.find(claim) != submitter), next(iter(known + claims), ""))
        answers = [(name, row.cells[index]) for index, name in questions.items()]
        flags = [
            f'A spreadsheet seems to have turned the answer to {name} into a date, "{answer}". Check it in the form.'
            for name, answer in answers
            if _DATE.fullmatch(answer)
        ]
        if not submitter and known and (len(set(map(roster.find, known))) > 1 or claims[0] != claim):
            flags.append(f'The row gives {" and ".join(claims)[:200]}, which disagree. It was placed by "{claim}".')
        if stamp and not time:
            flags.append(f'The time "{stamp[:40]}" is unclear, so the order of rows was used. Write it year first.')
        origin = Origin((submitter,) if submitter else (), time=time, order=row.line, flags=tuple(flags), is_form=True)
        data = _as_json([("student", claim), *answers])
        responses.append((Found(f"{found.source}, line {row.line}", (), data, found.modified), origin))
    return responses


def _question(heading: str) -> str:
    """The label in a question's title, such as `1a. What is the entropy?`; else the heading itself."""
    if heading_key(heading).startswith("variant"):
        return "variant"
    titled = _QUESTION.match(heading)
    return (as_label(titled[1]) if titled else None) or heading


def _as_json(pairs: Iterable[tuple[str, str]]) -> bytes:
    """Written by hand, so that a repeated label is still there to be noticed."""
    members = (
        f"  {json.dumps(name, ensure_ascii=False)}: {json.dumps(text, ensure_ascii=False)}" for name, text in pairs
    )
    return ("{\n" + ",\n".join(members) + "\n}\n").encode("utf-8")
