"""The gradebook, and its exports."""

from base64 import b64encode
from collections.abc import Callable
from fractions import Fraction
from typing import get_args

from fastapi import Response

from autograder.core.errors import InputError, StaffError
from autograder.core.formula.values import decimal_text
from autograder.course.console.hand_ins import needing_a_look
from autograder.course.gradebook.book import Row, class_rows, has_unmarked
from autograder.course.gradebook.summary import columns_of, mean_of, spread_of
from autograder.course.people.roster_file import parse_roster
from autograder.exports import course_grades
from autograder.exports.course_grades import Export
from autograder.exports.gradebooks.moodle import MoodleKey
from autograder.web.pages import download
from autograder.web.staff.access import Visit, Visiting, for_instructors
from autograder.web.staff.listing import found_people, paged, sections_of

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@for_instructors.get("/gradebook")
def gradebook(visit: Visiting, sort: str = "", order: str = "", section: str = "", only: str = "") -> Response:
    course, final = visit.course, _is_final(visit)
    people = [each for each in course.people.enrolled if section in ("", each.student.section)]
    rows = list(class_rows(course, people, final=final))
    by_number = {row.person.number: row for row in rows}
    found = [by_number[person.number] for person in found_people(visit, people)]
    to_look_at = needing_a_look(course, rows)
    found = [row for row in found if only != "review" or row.person.number in to_look_at]
    columns = {each.name: each for each in columns_of(course, rows)}
    groups = [
        (group, [columns[name] for name in group.names if name in columns], mean_of(map(_percent_in(group.name), rows)))
        for group in course.file.groups
    ]
    totals = sorted(float(row.total.percent) for row in rows if row.total.percent is not None)
    return visit.page(
        "gradebook/marks.html",
        final=final,
        shown=paged(visit, _sorted(found, sort, descending=order == "down")),
        sort=sort,
        order=order,
        only=only,
        chosen=section,
        sections=sections_of(course.people.enrolled),
        groups=[each for each in groups if each[1]],
        students=len(rows),
        mean=mean_of(totals),
        median=mean_of(totals[(len(totals) - 1) // 2 : len(totals) // 2 + 1]),
        to_look_at=to_look_at,
        unmarked=sum(map(has_unmarked, rows)),
        awaits_paper=any(cell.score.status == "pending" for row in rows for cell in row.cells.values()),
        to_review=sum(map(len, to_look_at.values())),
        spread=spread_of(course.file, rows),
        percent=lambda value: "–" if value is None else decimal_text(value, 2),
    )


def _is_final(visit: Visit) -> bool:
    return (visit.text("view") or visit.request.query_params.get("view")) == "final"


def _percent_in(group: str) -> Callable[[Row], Fraction | None]:
    return lambda row: next((each.percent for each in row.total.groups if each.group.name == group), None)


def _sorted(rows: list[Row], sort: str, descending: bool) -> list[Row]:
    """Sort by "total", "group:NAME" or "assignment:NAME", or else by name. Whoever has no such mark comes last."""
    kind, _, name = sort.partition(":")

    def share(row: Row) -> Fraction | None:
        mark = row.cells[name].mark if name in row.cells else None
        return mark.points / mark.out_of if mark and mark.out_of else None

    value = {"total": lambda row: row.total.percent, "group": _percent_in(name), "assignment": share}.get(kind)
    if value is None:
        return rows[::-1] if descending else rows
    sign = -1 if descending else 1
    return sorted(rows, key=lambda row: float("inf") if (each := value(row)) is None else sign * float(each))


@for_instructors.get("/gradebook/export")
def export_page(visit: Visiting) -> Response:
    return _export_page(visit)


@for_instructors.get("/gradebook/export/table")
def download_table(visit: Visiting, kind: str = "") -> Response:
    write, ending, media = (
        (course_grades.table_xlsx, "xlsx", _XLSX) if kind == "xlsx" else (course_grades.table_csv, "csv", "text/csv")
    )
    final = _is_final(visit)
    name = f"grades-{'final' if final else 'so-far'}.{ending}"
    return download(write(visit.course, final=final).content, name, media)


@for_instructors.post("/gradebook/export/canvas")
def fill_canvas(visit: Visiting) -> Response:
    try:
        if not (upload := visit.file("file")):
            raise StaffError("Choose the file that Canvas exported.")
        return _ready(visit, "Canvas", course_grades.for_canvas(visit.course, *upload, final=_is_final(visit)))
    except InputError as error:
        return _export_page(visit, error)


@for_instructors.post("/gradebook/export/moodle")
def write_moodle(visit: Visiting) -> Response:
    key: MoodleKey = next((each for each in get_args(MoodleKey) if each == visit.text("match")), "email")
    try:
        participants = parse_roster(*upload) if (upload := visit.file("file")) else None
        return _ready(
            visit, "Moodle", course_grades.for_moodle(visit.course, key, participants, final=_is_final(visit))
        )
    except InputError as error:
        return _export_page(visit, error)


def _export_page(visit: Visit, trouble: InputError | None = None) -> Response:
    return visit.page("gradebook/export.html", trouble=trouble, final=_is_final(visit))


def _ready(visit: Visit, system: str, export: Export) -> Response:
    """The file is inside its link, so it is exactly what the page describes, and no worker has to keep it."""
    link = f"data:text/csv;base64,{b64encode(export.content).decode('ascii')}"
    values = {"system": system, "export": export, "link": link, "total": course_grades.TOTAL}
    return visit.page("gradebook/ready.html", final=_is_final(visit), **values)
