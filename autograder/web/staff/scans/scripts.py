"""The list of scanned scripts, and a page for each."""

from fastapi import HTTPException, Response

from autograder.release.records.scans import ScanStore
from autograder.release.scans.pictures import name_picture
from autograder.release.scans.sorting.stack import Script
from autograder.web.staff.access import Number, Visiting, for_staff
from autograder.web.staff.listing import matches, paged
from autograder.web.staff.scans.desk import PaperDesk
from autograder.web.staff.scans.overview import UPLOAD_LIMITS
from autograder.web.staff.scans.pictures import picture_response


@for_staff.api_route("/assignments/{name}/paper/scripts", methods=["GET", "POST"])
def scripts_page(visit: Visiting, name: str) -> Response:
    desk = PaperDesk(visit, name)
    names, search = desk.names, visit.request.query_params.get("q", "")

    def fits(script: Script) -> bool:
        return matches(search, names.script(script), names.students.get(script.student, ""), script.key)

    scripts = [each for each in desk.stack.scripts.values() if each.pages and fits(each)]
    shown = paged(visit, sorted(scripts, key=lambda each: (bool(each.student), names.script(each).casefold())))
    return desk.respond(lambda trouble: desk.page("scripts.html", trouble, shown=shown))


@for_staff.api_route("/assignments/{name}/paper/scripts/{key}", methods=["GET", "POST"])
def script_page(visit: Visiting, name: str, key: str) -> Response:
    desk = PaperDesk(visit, name)
    if not desk.names.is_known(key):
        raise HTTPException(404, "There is no such script.")
    script = desk.names.script_at(key)
    seat = desk.release.seat_by_id.get(script.student)
    grade = desk.assignment.grade(seat) if script.handed_in and seat else None
    return desk.respond(
        lambda trouble: desk.page("script.html", trouble, script=script, grade=grade, limits=UPLOAD_LIMITS)
    )


@for_staff.get("/assignments/{name}/paper/names/{number}")
def scanned_name(visit: Visiting, name: str, number: Number) -> Response:
    records = visit.assignment(name).records
    found = ScanStore(records.store.database).scans(number=number)
    return picture_response(name_picture(records, found[0]) if found else b"")
