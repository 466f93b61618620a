"""The queues of scanned pages and scripts that wait for a person, and the lists of what was decided."""

from fastapi import HTTPException, Response

from autograder.core.errors import InputError
from autograder.course.console.hand_ins import hand_ins
from autograder.web.staff.access import Number, Visiting, for_staff
from autograder.web.staff.listing import PAGE_SIZE, paged
from autograder.web.staff.scans.desk import PaperDesk

_CARDS = 10  # on one page of a queue


@for_staff.api_route("/assignments/{name}/paper/sort/{queue}", methods=["GET", "POST"])
def queue_page(visit: Visiting, name: str, queue: str) -> Response:
    desk = PaperDesk(visit, name)
    if queue not in desk.queues.all:
        raise HTTPException(404)
    items = desk.queues.all[queue].items
    if queue == "blank":
        spares = {each.key for each in desk.queues.unused_spares}
        items = [each for each in items if each.key not in spares]
    shown = paged(visit, items, PAGE_SIZE if queue == "backs" else _CARDS)
    return desk.respond(lambda trouble: desk.page("queue.html", trouble, queue=desk.queues.all[queue], shown=shown))


@for_staff.api_route("/assignments/{name}/paper/pages/{number}", methods=["GET", "POST"])
def waiting_page(visit: Visiting, name: str, number: Number) -> Response:
    """Every choice for one page that waits, whichever queue it is in."""
    desk = PaperDesk(visit, name)
    scan = next((each for each in desk.stack.waiting if each.number == number), None)

    def show(trouble: InputError | None) -> Response:
        if scan is None:
            return visit.done(desk.path, warnings=[str(trouble or "That page no longer waits.")])
        return desk.page("page.html", trouble, scan=scan)

    queue = next((each.name for each in desk.queues.waiting if scan in each.items), "")
    return desk.respond(show, f"{desk.path}/sort/{queue}" if queue else desk.path)


@for_staff.api_route("/assignments/{name}/paper/aside", methods=["GET", "POST"])
def aside_page(visit: Visiting, name: str) -> Response:
    desk = PaperDesk(visit, name)
    shown = paged(visit, sorted(desk.stack.aside, key=lambda scan: (scan.fault == "blank", -scan.number)))
    return desk.respond(lambda trouble: desk.page("aside.html", trouble, shown=shown))


@for_staff.api_route("/assignments/{name}/paper/decisions", methods=["GET", "POST"])
def decisions_page(visit: Visiting, name: str) -> Response:
    desk = PaperDesk(visit, name)
    return desk.respond(lambda trouble: desk.page("decisions.html", trouble, shown=paged(visit, desk.decisions)))


@for_staff.get("/assignments/{name}/paper/absent")
def without_pages(visit: Visiting, name: str) -> Response:
    desk = PaperDesk(visit, name)
    students = {seat.student.id for seat in desk.queues.without_pages}
    rows = [
        row
        for row in hand_ins(desk.assignment)
        if row.student in students and row.score.status in ("missing", "pending")
    ]
    unused = {each.student or each.copy.student: each for each in desk.stack.scripts.values() if each.is_unused}
    shown = paged(visit, sorted(rows, key=lambda row: row.person.name.casefold()))
    return desk.page("absent.html", shown=shown, unused=unused)
