"""Practice that is aimed at a student's own mistakes. It leads to ordinary practice pages, which hold no token."""

from collections.abc import Callable

from fastapi import HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool

from autograder.bank.source import Entry
from autograder.core.problem.model import Problem
from autograder.course.student_page.overview import Overview, overview_of
from autograder.course.student_page.weak_spots import WeakSpot, weak_spots
from autograder.practice.aiming import entries_like, shows_mistake
from autograder.practice.library import Library
from autograder.web.issuing import Issuing
from autograder.web.student.visit import AsStudent, router

_ENTRIES_TRIED = 3
Offer = tuple[WeakSpot, bool]  # and whether there is practice for it


def offers(overview: Overview, library: Library, is_open: Callable[[Entry], bool]) -> tuple[list[Offer], list[Offer]]:
    """Their named mistakes, and their weak problems."""

    def offer(spot: WeakSpot) -> Offer:
        return spot, any(map(is_open, entries_like(library, spot.problem)))

    mistakes, problems = weak_spots(overview)
    return list(map(offer, mistakes)), list(map(offer, problems))


@router.get("/practice")
async def everything(visit: AsStudent, issuer: Issuing) -> Response:
    open_entries = {entry for topic in await issuer.topics() for entry in topic.entries}

    def shown() -> Response:
        mistakes, problems = offers(overview_of(visit.course, visit.person), issuer.library, open_entries.__contains__)
        return visit.page("practice.html", mistakes=mistakes, problems=problems)

    return await run_in_threadpool(shown)


@router.get("/practice/{name}/{number}")
async def fresh(
    request: Request, visit: AsStudent, issuer: Issuing, name: str, number: int, mistake: str = ""
) -> Response:
    _, problems = await run_in_threadpool(lambda: weak_spots(overview_of(visit.course, visit.person)))
    own = next(
        (each.problem for each in problems if (each.assignment.name, each.problem.number) == (name, number)), None
    )
    entries = entries_like(issuer.library, own)[:_ENTRIES_TRIED] if own else []
    if own is None or not entries:
        raise HTTPException(404, "There is no practice at this address. Choose again from your course page.")

    def suits(problem: Problem) -> bool:
        return mistake not in own.feedback or shows_mistake(problem, mistake)

    names = [issuer.library.name_under(entry.name, own.conventions) for entry in entries]
    return RedirectResponse(f"/practice/{(await issuer.aimed(request, names, suits)).id}", 303)
