"""The practice pages. All that a student has done is in the form, so they work without script and hold no state."""

from itertools import groupby
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData

from autograder.core.marking.result import PartResult
from autograder.course.course import Course
from autograder.practice.attempt import all_right, mark_practice, sign_and_words
from autograder.practice.hints import hint
from autograder.practice.library import MAX_SEED, Variant
from autograder.practice.topics import TO_MASTER, search
from autograder.render.text.plain import plain_maths, plain_text
from autograder.render.views import show_problem
from autograder.web.form import answers_in, build_form
from autograder.web.issuing import Issuing
from autograder.web.pages import page

router = APIRouter(include_in_schema=False)
Seed = Annotated[int, Path(ge=-MAX_SEED, le=MAX_SEED)]
_LONGEST_SEARCH = 100


@router.api_route("/", methods=["GET", "HEAD"])
async def home(request: Request, issuer: Issuing, q: str = "") -> Response:
    words = " ".join(q[:_LONGEST_SEARCH].split())
    topics = search(await issuer.topics(), words)
    return page(
        "home.html",
        subjects=[(subject, list(each)) for subject, each in groupby(topics, lambda topic: topic.subject)],
        course=_course_title(request),
        words=words,
        found=sum(len(topic.entries) for topic in topics),
        longest_search=_LONGEST_SEARCH,
        to_master=TO_MASTER,
    )


@router.get("/practice/{name}")
async def fresh(request: Request, issuer: Issuing, name: str) -> Response:
    return RedirectResponse(f"/practice/{(await issuer.fresh(request, name)).id}", 303)


@router.api_route("/practice/{name}/{seed}", methods=["GET", "HEAD", "POST"])
async def problem(request: Request, issuer: Issuing, name: str, seed: Seed) -> Response:
    variant = await issuer.variant(request, name, seed)
    async with request.form(max_files=0) as sent:
        return await run_in_threadpool(_problem_page, variant, sent, _course_title(request))


def _course_title(request: Request) -> str:
    """Empty unless a whole course is served."""
    course = getattr(request.app.state, "course", None)
    return course.file.title if isinstance(course, Course) else ""


def _problem_page(variant: Variant, sent: FormData, course: str) -> Response:
    """Draw the page after a button press. `do` holds a verb, then the parts' labels; none means all."""
    problem = variant.problem
    answers = answers_in(sent, problem)
    result = mark_practice(problem, answers)
    verb, *labels = str(sent.get("do", "")).split() or [""]
    meant = [part for part in result.parts if part.label in labels or not labels]
    ids = {part.id for part in problem.parts}
    checked, hinted, worked = (ids.intersection(map(str, sent.getlist(key))) for key in ("checked", "hinted", "worked"))
    solution_open = verb == "solution" or "solution" in sent
    said = ""
    if verb == "check":
        # The empty cells of a table that is half done are not faults.
        meant = [part for part in meant if part.typed or not labels] or meant[:1]
        checked.update(part.id for part in meant)
        said = " ".join(map(_spoken, meant)) if labels else ""
    elif verb == "hint" and meant:
        stuck = _in_need(meant, labels[0] if labels else "")
        hinted = hinted - {part.id for part in meant} | {stuck.id}
        given = hint(problem, next(part for part in problem.parts if part.id == stuck.id))
        said = f"Hint for {stuck.label}: {plain_text(given.why)} {plain_maths(given.formula)}"
    elif verb == "work" and labels:
        worked.update(part.id for part in meant)

    shown = [part for part in result.parts if part.id in checked]
    revealed = ids if solution_open else worked | {part.id for part in shown if part.status == "correct"}
    solution = show_problem(problem, solution=True) if solution_open or worked else None
    return page(
        "practice.html",
        course=course,
        variant=variant,
        form=build_form(problem, answers, shown, revealed=revealed),
        results={part.id: part for part in shown},
        hints={part.id: hint(problem, part) for part in problem.parts if part.id in hinted},
        worked={part.id: part for part in solution.parts if part.id in worked} if solution else {},
        solution=solution if solution_open else None,
        solved=checked == ids and all_right(result),
        said=said,
        to_master=TO_MASTER,
    )


def _in_need(parts: list[PartResult], chosen: str) -> PartResult:
    """The part of a table to give a hint for: the first that is wrong, or else an empty one, the `chosen` first."""
    wrong = (part for part in parts if part.status in ("incorrect", "unreadable"))
    by_choice = sorted(parts, key=lambda part: (part.status != "blank", part.label != chosen))
    return next(wrong, by_choice[0])


def _spoken(part: PartResult) -> str:
    return f"{part.label}: {sign_and_words(part)[1]}. {part.feedback}".strip()
