"""The Scans tab: where an assignment on paper stands, and the upload of its pages."""

from contextlib import ExitStack
from urllib.parse import quote

from fastapi import Response

from autograder.core.errors import InputError, StaffError
from autograder.course.console.hand_ins import hand_ins
from autograder.course.console.scans import intakes, take_in_uploads
from autograder.course.jobs import Finished
from autograder.release.scans.reading.files import MOST_MEGABYTES, MOST_PAGES, ScanFile
from autograder.release.workers import Progress
from autograder.web.limits import SCAN_BYTES
from autograder.web.pages import Json
from autograder.web.staff.access import Visiting, for_staff
from autograder.web.staff.large_forms import MOST_FILES, SavedFile
from autograder.web.staff.listing import paged
from autograder.web.staff.scans.desk import PaperDesk
from autograder.web.upload_folders import upload_folder

_FILES_SHOWN = 10
UPLOAD_LIMITS = {"files": MOST_FILES, "bytes": SCAN_BYTES, "megabytes": MOST_MEGABYTES, "pages": MOST_PAGES}


@for_staff.api_route("/assignments/{name}/paper", methods=["GET", "POST"])
def scans_page(visit: Visiting, name: str) -> Response:
    desk = PaperDesk(visit, name)
    return desk.respond(lambda trouble: _page(desk, trouble))


@for_staff.post("/assignments/{name}/paper/upload")
def upload_scans(visit: Visiting, name: str) -> Response:
    """The page's script asks for JSON, since it would otherwise follow the redirect and use up the job's notice."""
    desk = PaperDesk(visit, name)
    sent = [each for each in visit.form.getlist("files") if isinstance(each, SavedFile) and each.filename]
    if not sent:
        return _page(desk, StaffError("Choose the scans or photos to upload."))
    kept = ExitStack()  # the job outlives the request, whose own folder goes
    folder = kept.enter_context(upload_folder())
    files = [ScanFile(each.path.rename(folder / each.path.name), str(each.filename)[-200:]) for each in sent]

    def work(progress: Progress) -> Finished:
        with kept:
            return take_in_uploads(desk.assignment.records, files, visit.who, progress)

    key = visit.text("script")
    then = f"{desk.path}/scripts/{quote(key)}" if key in desk.stack.scripts else desk.path
    started = visit.start(f"Reading scans for {desk.assignment.title}", then, work)
    return Json({"next": started.headers["location"]}) if visit.wants_json else started


def _page(desk: PaperDesk, trouble: InputError | None) -> Response:
    scores = {row.student: row.score for row in hand_ins(desk.assignment)}
    scripts, missing = (
        desk.stack.in_use,
        {student for student, score in scores.items() if score.status in ("missing", "pending")},
    )
    return desk.page(
        "overview.html",
        trouble,
        scripts=len(scripts),
        pages=sum(not scan.origin for scan in desk.stack.scans.values()),
        marked=sum(bool(each.handed_in) for each in scripts),
        unsettled=sum(not (each.handed_in or each.holds or desk.to_confirm[each.key]) for each in scripts),
        to_confirm=sum(desk.to_confirm.values()),
        by_hand=sum(score.is_unfinished for score in scores.values()),
        without_pages=sum(seat.student.id in missing for seat in desk.queues.without_pages),
        policy=desk.records.policy(),
        files=paged(desk.visit, intakes(desk.records, desk.stack), _FILES_SHOWN),
        limits=UPLOAD_LIMITS,
    )
