"""Edit one problem of a draft: a bank problem's settings, or a written question."""

from fastapi import HTTPException, Response

from autograder.core.errors import InputError, StaffError
from autograder.course.drafts import problems, store
from autograder.course.drafts.problems import WRITTEN_FIELDS
from autograder.course.drafts.store import Draft, Table
from autograder.course.drafts.trial import numbered, try_problem
from autograder.course.drafts.tuning import tune, tuning_of
from autograder.release.records.book import Outdated
from autograder.render.views import show_problem
from autograder.web.staff.access import Visit, Visiting, for_instructors
from autograder.web.staff.composing.drafts import draft_named, draft_path


@for_instructors.get("/drafts/{name}/question")
def new_question(visit: Visiting, name: str) -> Response:
    return _page(visit, draft_named(visit, name), None)


@for_instructors.post("/drafts/{name}/question")
def add_question(visit: Visiting, name: str) -> Response:
    problem: Table = {}
    try:
        with store.editing(visit.course, name) as draft:
            problems.add(draft, problem)
            _write(visit, draft, problem)
    except InputError as error:
        return _page(visit, _even_if_gone(visit, name), None, error)
    return _saved(visit, draft, problem)


@for_instructors.get("/drafts/{name}/problems/{number}")
def problem_page(visit: Visiting, name: str, number: int) -> Response:
    draft = draft_named(visit, name)
    if not 1 <= number <= len(draft.problems):
        raise HTTPException(404, "The draft has no such problem.")
    return _page(visit, draft, draft.problems[number - 1])


@for_instructors.post("/drafts/{name}/problems/{number}")
def save_problem(visit: Visiting, name: str, number: int) -> Response:
    try:
        with store.editing(visit.course, name) as draft:
            problem = problems.find(draft, number, visit.text("key"))
            if problems.written_fields(problem):
                _write(visit, draft, problem)
            else:
                fields = {field: visit.text(field) for field in visit.form}
                tune(problem, tuning_of(visit.course, draft, problem), fields, visit.texts("ask"))
                problems.set_title(problem, visit.text("title"))
                if visit.text("points") or "points" in problem:
                    problems.set_points(problem, visit.text("points"))
    except InputError as error:
        return _refused(visit, _even_if_gone(visit, name), number, error)
    return _saved(visit, draft, problem)


def _even_if_gone(visit: Visit, name: str) -> Draft:
    """The draft, or an empty stand-in, so that what was typed for one that was just published is still shown."""
    return draft_named(visit, name) if name in store.draft_files(visit.course) else Draft(name, "", {"problems": []})


def _write(visit: Visit, draft: Draft, problem: Table) -> None:
    problems.write_question(problem, {field: visit.text(field) for field in WRITTEN_FIELDS})
    if fault := try_problem(visit.course, draft, problem).fault:
        raise StaffError(fault)


def _refused(visit: Visit, draft: Draft, number: int, error: InputError) -> Response:
    try:
        return _page(visit, draft, problems.find(draft, number, visit.text("key")), error)
    except Outdated as outdated:
        if "prompt" in visit.form:
            kept = StaffError(f"{outdated} Your version is below, and saving it now adds it as a new problem.")
            return _page(visit, draft, None, kept)
        return visit.done(draft_path(draft.name), warnings=[f"{outdated} This is the draft as it is now."])


def _saved(visit: Visit, draft: Draft, problem: Table) -> Response:
    number, path = problems.place_of(draft, problem) + 1, draft_path(draft.name)
    return visit.done(f"{path}/problems/{number}" if visit.text("stay") else path, f"Problem {number} is saved.")


def _page(visit: Visit, draft: Draft, problem: Table | None, trouble: InputError | None = None) -> Response:
    """With no `problem`, the page for a new written question."""
    blank = dict.fromkeys(WRITTEN_FIELDS, "") | {"points": str(problems.USUAL_POINTS)}
    written = blank if problem is None else problems.written_fields(problem)
    number = 0 if problem is None else problems.place_of(draft, problem) + 1
    tried = None if problem is None else try_problem(visit.course, draft, problem)
    return visit.page(
        "composing/draft_problem.html",
        trouble=trouble,
        draft=draft,
        path=draft_path(draft.name),
        problem=problem,
        number=number,
        key=problems.key_of(problem or {}),
        written=written,
        tuning=None if written or problem is None else tuning_of(visit.course, draft, problem),
        ticked=visit.texts("ask") if trouble else None,
        tried=tried,
        solved=tried and tried.problem and show_problem(numbered(tried.problem, number), solution=True),
    )
