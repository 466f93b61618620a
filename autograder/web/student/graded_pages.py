"""The pages behind a private link. They work without script."""

import hashlib
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from autograder.core.problem.model import Sheet
from autograder.course.console.hand_ins import free_days_before
from autograder.course.issued import IssuedAssignment
from autograder.course.marking.attachment_lines import without_attachments
from autograder.course.marking.attachments import hand_in_with
from autograder.course.marking.regrade_requests import Asking
from autograder.course.people.links import home_path
from autograder.release.use_cases.portal import Portal, Work
from autograder.render.board import board_of
from autograder.render.views import show_sheet, verdict
from autograder.web.form import answers_in, build_form
from autograder.web.graded import DAYS_LATE, NOT_STORED, AtDesk, Served, refusals
from autograder.web.pages import Json, page
from autograder.web.student import attaching
from autograder.web.student.graded_models import Typing

router = APIRouter(include_in_schema=False)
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
        seen, agreed = _whole(sent, "after"), _whole(sent, "late")

        def take(at: datetime) -> dict[str, Any]:
            seat, variant = portal.seat(token), str(sent.get("variant", ""))
            work = _answers(sent, portal.sheet(seat.variant)) if data is None else data
            give = partial(portal.hand_in, seat, source=source, at=at, variant=variant, seen=seen, agreed=agreed)
            if isinstance(work, bytes) or not isinstance(portal, IssuedAssignment):
                return give(work)
            answers, uploads = attaching.with_files(portal, seat, sent, work)
            return hand_in_with(portal, seat, uploads, partial(give, answers))

        try:
            receipt = await desk.queued(take)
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
    shown = portal.receipt(work, number)
    attempt = work.attempts[number - 1]
    results = {part.id: part for part in attempt.result.parts} if work.marks.shown else {}
    sheet = portal.sheet(attempt.variant, work.history)
    asked = show_sheet(sheet, solution=False)
    # The solution that may be shown is that of the student's present sheet.
    with_key = work.solution.shown and attempt.variant == work.sheet.variant
    typed = attempt.matched.answers
    boards = {name: board_of(step, typed.get(name, ""), with_key=with_key) for name, step in sheet.parts()}
    values = {"receipt": shown, "attempt": attempt, "asked": asked, "results": results, "verdict": verdict}
    asking = _asking(portal, work) if attempt == work.grade.attempt else None
    return _page("receipt.html", portal, work, token, boards=boards, asking=asking, **values)


@router.get("/work/{token}/solution")
def solution(portal: Served, token: str) -> Response:
    work = portal.work(portal.seat(token))
    return _page("solution.html", portal, work, token, solved=show_sheet(work.solved_sheet(), solution=True))


@router.get("/work/{token}/attachments/{name}")
def attachment(portal: Served, token: str, name: str) -> Response:
    seat = portal.seat(token)
    if not isinstance(portal, IssuedAssignment):
        raise HTTPException(404)
    return attaching.attachment_response(portal, name, seat)


@router.get("/work/{token}/{name}")
def handout(portal: Served, token: str, name: str) -> Response:
    seat = portal.seat(token)
    if name not in _FILES or (content := portal.handout(seat, name)) is None:
        raise HTTPException(404)
    media, disposition = _FILES[name]
    headers = {"Content-Disposition": f'{disposition}; filename="{name}"'}
    return Response(content, media_type=media, headers=headers)


@router.get("/staff/{token}")
async def report(portal: Served, desk: AtDesk, token: str) -> Response:
    records = await run_in_threadpool(portal.records_for_staff, token)
    if isinstance(portal, IssuedAssignment):
        records = records.with_free_days(await run_in_threadpool(free_days_before, portal))
    return await desk.report(records)


def _whole(sent: FormData, name: str) -> int | None:
    text = str(sent.get(name, ""))
    return int(text[:9]) if text.isdecimal() else None


def _answers(sent: FormData, sheet: Sheet) -> dict[str, str]:
    given = (answers_in(sent, problem, f"{problem.number}.") for problem in sheet.problems)
    return {name: text for answers in given for name, text in answers.items()}


def _sheet_page(portal: Portal, token: str, sent: FormData | None = None, trouble: str = "") -> Response:
    work = portal.work(portal.seat(token))
    records, sheet = portal.records, work.sheet
    own = (each for each in reversed(work.attempts) if each.variant == sheet.variant and not each.is_blank)
    last = next(own, None)
    handed_in = last.matched.answers if last else {}
    resent = sent if sent and "file" not in sent else None
    answers = _answers(resent, sheet) if resent else {name: without_attachments(it) for name, it in handed_in.items()}
    # The draft outlives a replaced link, and the browser's storage holds no token.
    draft = hashlib.sha256(f"{records.store.database.key} {work.seat.folder} {sheet.variant}".encode()).hexdigest()
    return _page(
        "sheet.html",
        portal,
        work,
        token,
        forms=[build_form(problem, answers, prefix=f"{problem.number}.") for problem in sheet.problems],
        files=[name for name in _FILES if (records.release.folders.handout(work.seat) / name).is_file()],
        draft=f"graded/{draft[:20]}",
        filled_from=None if resent else last,
        handed_in=handed_in,
        resent=resent,
        limits=attaching.LIMITS if isinstance(portal, IssuedAssignment) else None,
        trouble=trouble,
    )


def _refused_page(portal: Portal, token: str, sent: FormData, error: HTTPException) -> Response:
    """Show a refusal on a page that still holds what was typed."""
    with suppress(HTTPException), refusals():  # the sheet may be out of reach too
        if error.detail != NOT_STORED and sent.get("variant") in (None, portal.seat(token).variant):
            how = " To hand in anyway, tick the box at the end of this page." * (DAYS_LATE in (error.headers or ()))
            how += " What you typed is below, but choose your new files again." * bool(attaching.chosen_files(sent))
            response = _sheet_page(portal, token, sent, error.detail + how)
            response.status_code = error.status_code
            return response
    fields = [(name, value) for name, value in sent.multi_items() if isinstance(value, str) and value]
    has_files = bool(attaching.chosen_files(sent))  # a page cannot hold them, and must not offer to send the rest alone
    again = error.status_code == 503 and "file" not in sent and not has_files
    trouble = error.detail + " Go back to your sheet to send it with your files." * has_files
    return page("unsent.html", error.status_code, trouble=trouble, fields=fields, again=again)


def _asking(portal: Portal, work: Work) -> Asking | None:
    """The student's regrade requests, which only a course takes."""
    if isinstance(portal, IssuedAssignment) and work.marks.shown and (person := portal.person_of(work.seat)):
        return Asking(portal, person, work)
    return None


def _page(template: str, portal: Portal, work: Work, token: str, **values: Any) -> Response:
    policy = work.history.policy
    own = portal.course_token(token) if isinstance(portal, IssuedAssignment) else ""

    def when(moment: datetime | None) -> str:
        return policy.local_text(moment) if moment else "an unknown time"

    return page(
        template, work=work, policy=policy, home=f"/work/{token}", my=own and home_path(own), when=when, **values
    )
