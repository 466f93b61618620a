"""The pages behind a private link. They work without script."""

import hashlib
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from autograder.core.marking.on_paper import on_paper, scan_named
from autograder.course.issued import IssuedAssignment
from autograder.course.marking.attachment_lines import without_attachments
from autograder.course.marking.attachments import hand_in_with
from autograder.release.scans.attempt_pages import pages_of
from autograder.release.use_cases.handing_in import IN_CLASS, Closed, Offer
from autograder.release.use_cases.portal import NotShown, Portal
from autograder.render.board import board_of
from autograder.render.views import show_sheet, verdict
from autograder.web.form import sheet_answers, sheet_forms
from autograder.web.graded import NOT_STORED, AtDesk, Served, refusals
from autograder.web.limits import REPORT_HEADERS
from autograder.web.pages import Json
from autograder.web.student import attaching, photo_pages, script_pages
from autograder.web.student.graded_models import Typing
from autograder.web.student.work_page import asking_of, late_advice, unsent_page, whole_number, work_page

router = APIRouter(include_in_schema=False)
router.include_router(photo_pages.router)
router.include_router(script_pages.router)
_MOST_FILES = 200
_FILES = {"worksheet.pdf": ("application/pdf", "inline"), "answers.txt": ("text/plain", "attachment")}


@router.api_route("/work/{token}", methods=["GET", "HEAD"])
def sheet(portal: Served, token: str) -> Response:
    return _sheet_page(portal, token)


@router.post("/work/{token}")
async def hand_in(request: Request, portal: Served, desk: AtDesk, token: str) -> Response:
    """Take the answer form or an upload. The page's script asks for JSON, and so stays on the page if this fails."""
    wants_page = "text/html" in request.headers.get("accept", "")
    async with request.form(max_files=_MOST_FILES if isinstance(portal, IssuedAssignment) else 1) as sent:
        upload = sent.get("file")
        data = await upload.read() if isinstance(upload, UploadFile) else None
        source = (upload.filename or "The file")[-100:] if isinstance(upload, UploadFile) else "The form"
        seen, agreed = whole_number(sent, "after"), whole_number(sent, "late")

        def take(at: datetime) -> Offer | dict[str, Any]:
            seat, variant = portal.seat(token), str(sent.get("variant", ""))
            if portal.records.release.in_class:
                raise Closed(IN_CLASS)
            work = _with_paper(sent, sheet_answers(sent, portal.sheet(seat.variant))) if data is None else data
            offer = partial(portal.offer, seat, source=source, at=at, variant=variant, seen=seen, agreed=agreed)
            if isinstance(work, bytes) or not isinstance(portal, IssuedAssignment):
                return offer(work)
            answers, uploads = attaching.with_files(portal, seat, sent, work)
            marked = offer(answers)
            return hand_in_with(portal, seat, uploads, partial(portal.take, marked)) if uploads else marked

        try:
            receipt = await desk.together(portal, take)
        except HTTPException as error:
            if not wants_page:
                raise
            return await run_in_threadpool(_refused_page, portal, token, sent, error)
    address = f"/work/{token}/receipts/{receipt['attempt']}"
    return RedirectResponse(address, 303) if wants_page else Json({"receipt": address})


@router.post("/work/{token}/read")
def read(portal: Served, token: str, body: Typing) -> Response:
    return Json(portal.read(portal.seat(token), body.part, body.text, body.answers))


@router.get("/work/{token}/receipts/{number}")
def receipt(portal: Served, token: str, number: int) -> Response:
    work = portal.work(portal.seat(token))
    attempt = work.attempt(number)
    shown = portal.receipt_of(work, attempt)
    results = {part.id: part for part in attempt.result.parts} if work.marks.shown else {}
    sheet = portal.sheet(attempt.variant, work.history)
    asked = show_sheet(sheet, solution=False)
    with_key = work.solution.shown and attempt.variant == work.written_on.variant
    typed = attempt.matched.answers
    boards = {name: board_of(step, typed.get(name, ""), with_key=with_key) for name, step in sheet.parts()}
    values = {"receipt": shown, "attempt": attempt, "asked": asked, "results": results, "verdict": verdict}
    covered = work.policy.free_days_used(attempt.submitted_at)
    values["covered"] = covered if work.marks.shown else portal.free_days_shown(work.seat, covered)
    asking = asking_of(portal, work) if attempt == work.grade.attempt else None
    pages = pages_of(portal.records, work.seat.student.id, attempt)
    return work_page("receipt.html", portal, work, token, boards=boards, asking=asking, pages=pages, **values)


@router.get("/work/{token}/solution")
def solution(portal: Served, token: str) -> Response:
    work = portal.work(portal.seat(token))
    return work_page("solution.html", portal, work, token, solved=show_sheet(work.solved_sheet(), solution=True))


@router.get("/work/{token}/attachments/{name}")
def attachment(portal: Served, token: str, name: str) -> Response:
    seat = portal.seat(token)
    if not isinstance(portal, IssuedAssignment):
        raise HTTPException(404)
    return attaching.attachment_response(portal, name, seat)


@router.get("/work/{token}/{name}")
def handout(portal: Served, token: str, name: str) -> Response:
    seat = portal.seat(token)
    if name in _FILES and portal.records.release.in_class:  # it may be a sheet that they are yet to sit
        raise NotShown("This is written on paper in class, so there is nothing to download.")
    if name not in _FILES or (content := portal.handout(seat, name)) is None:
        raise HTTPException(404)
    media, disposition = _FILES[name]
    headers = {"Content-Disposition": f'{disposition}; filename="{name}"'}
    return Response(content, media_type=media, headers=headers)


@router.get("/staff/{token}")
async def report(portal: Served, desk: AtDesk, token: str) -> Response:
    records = await run_in_threadpool(portal.records_for_staff, token)
    if isinstance(portal, IssuedAssignment):
        records = await run_in_threadpool(portal.records_with_free_days)
    return HTMLResponse(await desk.report(records), headers=REPORT_HEADERS)


def _with_paper(sent: FormData, answers: dict[str, str]) -> dict[str, str]:
    """The answers, with what the student keeps of an earlier photo wherever they typed nothing."""
    kept = {name: whole_number(sent, f"paper:{name}") for name, text in answers.items() if not text.strip()}
    return answers | {name: on_paper(scan) for name, scan in kept.items() if scan}


def _sheet_page(portal: Portal, token: str, sent: FormData | None = None, trouble: str = "") -> Response:
    work = portal.work(portal.seat(token))
    if work.in_class:
        return script_pages.in_class_page(portal, work, token, trouble)
    records, sheet = portal.records, work.sheet
    own = (each for each in reversed(work.attempts) if each.variant == sheet.variant and not each.is_blank)
    last = next(own, None)
    handed_in = last.matched.answers if last else {}
    resent = sent if sent and "file" not in sent else None
    typed = {name: without_attachments(text) for name, text in handed_in.items() if not scan_named(text)}
    answers = sheet_answers(resent, sheet) if resent else typed
    photos = {each.number for each in pages_of(records, work.seat.student.id, last).pages if each.sender}
    # The draft outlives a replaced link, and the browser's storage holds no token.
    draft = hashlib.sha256(f"{records.store.database.key} {work.seat.folder} {sheet.variant}".encode()).hexdigest()
    return work_page(
        "sheet.html",
        portal,
        work,
        token,
        forms=sheet_forms(sheet, answers),
        files=[name for name in _FILES if (records.release.folders.handout(work.seat) / name).is_file()],
        draft=f"graded/{draft[:20]}",
        filled_from=None if resent else last,
        handed_in=handed_in,
        resent=resent,
        free_days=portal.free_days_shown(work.seat, work.policy.free_days),
        on_paper=records.release.on_paper,
        kept_on_paper={name: scan for name, text in handed_in.items() if (scan := scan_named(text)) in photos},
        limits=attaching.LIMITS if isinstance(portal, IssuedAssignment) else None,
        trouble=trouble,
    )


def _refused_page(portal: Portal, token: str, sent: FormData, error: HTTPException) -> Response:
    """Show a refusal on a page that still holds what was typed."""
    with suppress(HTTPException), refusals():  # the sheet may be out of reach too
        if error.detail != NOT_STORED and sent.get("variant") in (None, portal.seat(token).variant):
            how = late_advice(error)
            how += " What you typed is below, but choose your new files again." * bool(attaching.chosen_files(sent))
            response = _sheet_page(portal, token, sent, error.detail + how)
            response.status_code = error.status_code
            return response
    has_files = bool(attaching.chosen_files(sent))  # a page cannot hold them, and must not offer to send the rest alone
    again = error.status_code == 503 and "file" not in sent and not has_files
    trouble = error.detail + " Go back to your sheet to send it with your files." * has_files
    return unsent_page(sent, error.status_code, trouble, again=again)
