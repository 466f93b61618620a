"""The pages on which a student sends photos of their sheet, and confirms what they say. They work without script."""

import shutil
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData

from autograder.core.errors import StudentError
from autograder.release.manifest import Seat
from autograder.release.scans.reading.files import ScanFile
from autograder.release.use_cases import photographing
from autograder.release.use_cases.photographing import Photos, Sent, open_work, photos_of
from autograder.release.use_cases.portal import Portal
from autograder.web.form import Field, sheet_answers, sheet_forms
from autograder.web.graded import NOT_STORED, AtDesk, Served
from autograder.web.limits import ATTACHING_BYTES, LIMITS
from autograder.web.student.attaching import chosen_files
from autograder.web.student.work_page import late_advice, unsent_page, whole_number, work_page
from autograder.web.upload_folders import upload_folder

router = APIRouter()
_MEGABYTES = (LIMITS.upload_bytes + ATTACHING_BYTES) // 1024**2
_MOST_FILES = 200
_REPLACED = "Your sheet has been replaced, so these answers were not handed in. Print the new one."


@router.get("/work/{token}/photos")
def photos(portal: Served, token: str) -> Response:
    return _photos_page(portal, token)


@router.post("/work/{token}/photos")
async def send(request: Request, portal: Served, desk: AtDesk, token: str) -> Response:
    seat = await run_in_threadpool(portal.seat, token)
    async with request.form(max_files=_MOST_FILES) as form:

        def take() -> Response:
            try:
                return _photos_page(portal, token, _add(portal, seat, form))
            except StudentError as error:
                return _photos_page(portal, token, trouble=str(error))

        return await to_thread.run_sync(take, limiter=desk.photo_readers)


@router.get("/work/{token}/photos/confirm")
def readings(portal: Served, token: str) -> Response:
    return _confirm_page(portal, token)


@router.post("/work/{token}/photos/confirm")
async def confirm(request: Request, portal: Served, desk: AtDesk, token: str) -> Response:
    async with request.form(max_files=0) as sent:

        def take(at: datetime) -> dict[str, Any]:
            seat = open_work(portal, portal.seat(token)).seat
            own, answers = _as_sent(portal, seat, sent)
            if sent.get("variant") != seat.variant:
                raise StudentError(_REPLACED)
            if "anyway" not in sent and any(_doubts(portal, seat, own, answers)):
                raise StudentError("Some answers would earn nothing as they stand. They are listed below.")
            told = {"seen": whole_number(sent, "after"), "agreed": whole_number(sent, "late")}
            return photographing.hand_in_photos(portal, seat, own.pages, answers, at, **told)

        if "hand-in" not in sent:
            return await run_in_threadpool(_confirm_page, portal, token, sent)
        try:
            receipt = await desk.queued(take)
        except HTTPException as error:
            return await run_in_threadpool(_refused_page, portal, token, sent, error)
    return RedirectResponse(f"/work/{token}/receipts/{receipt['attempt']}", 303)


def _add(portal: Portal, seat: Seat, form: FormData) -> list[Sent]:
    with upload_folder() as folder:
        files = []
        for number, upload in enumerate(chosen_files(form, "photos")):
            files.append(ScanFile(folder / str(number), (upload.filename or "")[-60:]))
            with files[-1].path.open("wb") as stored:
                shutil.copyfileobj(upload.file, stored)
        return photographing.add_photos(portal, seat, files, are_extra="extra" in form)


def _photos_page(portal: Portal, token: str, sent: Sequence[Sent] = (), trouble: str = "") -> Response:
    work = open_work(portal, portal.seat(token))
    values = {"photos": photos_of(portal.records, work.seat), "sent": sent, "trouble": trouble}
    limits = {"pages": photographing.MOST_AT_ONCE, "megabytes": _MEGABYTES}
    status = 422 if trouble or any(each.refusal for each in sent) else 200
    return work_page("photos.html", portal, work, token, status, limits=limits, **values)


def _as_sent(portal: Portal, seat: Seat, sent: FormData) -> tuple[Photos, dict[str, str]]:
    """The photos that the form showed, even if newer ones have come from another tab, and the answers in it."""
    numbers = [int(each[:9]) for each in map(str, sent.getlist("photo")) if each.isdecimal()]
    return photos_of(portal.records, seat, numbers), sheet_answers(sent, portal.sheet(seat.variant))


def _doubts(portal: Portal, seat: Seat, own: Photos, answers: dict[str, str]) -> tuple[list[Field], list[Field]]:
    """The fields that cannot be read, and those that are empty though the box has writing or no photo."""
    forms = sheet_forms(portal.sheet(seat.variant), answers)
    fields = [field for form in forms for group in form.groups for field in group.fields]
    read = photographing.readings_of(portal.records, own.pages)
    settled = {part.label for part, _ in own.pages.parts if part.way == "by-hand" or read[part.label].ink == "blank"}
    empty = [each for each in fields if not each.typed.strip() and each.part.label not in settled]
    return [each for each in fields if each.reading["error"]], empty


def _confirm_page(
    portal: Portal, token: str, sent: FormData | None = None, trouble: str = "", status: int = 200
) -> Response:
    records, work = portal.records, open_work(portal, portal.seat(token))
    latest = photos_of(records, work.seat)
    if sent:
        own, answers = _as_sent(portal, work.seat, sent)
    else:
        own, answers = latest, photographing.first_answers(records, work, latest.pages)
    if not own.pages.pages:
        return RedirectResponse(f"/work/{token}/photos", 303)
    unread, empty = _doubts(portal, work.seat, own, answers) if sent else ((), ())
    values = {
        "forms": sheet_forms(work.sheet, answers),
        "boxes": {field.label: (field, scan) for field, scan in own.pages.parts},
        "readings": photographing.readings_of(records, own.pages),
        "extras": latest.pages.extras,
    }
    found = {"unread": unread, "empty": empty, "trouble": trouble, "is_checked": sent is not None}
    return work_page("photos_confirm.html", portal, work, token, status, photos=own, **values, **found)


def _refused_page(portal: Portal, token: str, sent: FormData, error: HTTPException) -> Response:
    """Show a refusal on a page that still holds what was typed."""
    if error.detail in (NOT_STORED, _REPLACED):
        return unsent_page(sent, error.status_code, error.detail, again=error.detail == NOT_STORED)
    return _confirm_page(portal, token, sent, error.detail + late_advice(error), error.status_code)
