"""List, start, edit and delete drafts, and see one as a student would."""

from typing import Annotated
from urllib.parse import quote

from fastapi import HTTPException, Query, Response

from autograder.core.errors import InputError, StaffError
from autograder.core.rules.policy import read_policy
from autograder.course.drafts import problems, publishing, store, trial, typed
from autograder.course.drafts.details import LABELS, details_of, policy_of, set_details
from autograder.course.drafts.store import Draft, Table
from autograder.render.views import show_sheet
from autograder.web.form import sheet_forms
from autograder.web.staff.access import HOME, Visit, Visiting, for_instructors

DRAFTS = f"{HOME}/drafts"
UNTITLED = "Untitled assignment"


def draft_path(name: str) -> str:
    return f"{DRAFTS}/{quote(name, safe='')}"


def draft_named(visit: Visit, name: str) -> Draft:
    try:
        return store.read_draft(visit.course, name)
    except StaffError as error:
        raise HTTPException(404, str(error)) from None


@for_instructors.get("/drafts")
def drafts(visit: Visiting) -> Response:
    return _list_page(visit)


def _list_page(visit: Visit, trouble: InputError | None = None) -> Response:
    course = visit.course
    return visit.page(
        "composing/drafts.html",
        trouble=trouble,
        drafts=[(each, details_of(course, each)["due"].replace("T", " ")) for each in store.drafts_of(course)],
        ready=store.ready_tables(),
        titles={name: publishing.published_title(course, name) for name in course.file.entries},
        unseen=publishing.unseen(course),
        has_students=publishing.has_students(course),
        draft_path=draft_path,
    )


@for_instructors.post("/drafts")
def start(visit: Visiting) -> Response:
    kind, _, name = visit.text("from").partition(":")
    try:
        if kind == "copy":
            table = store.published_table(visit.course, name)
            usual = f"Copy of {table.get('title', name)}"
        elif kind == "ready":
            if (table := store.ready_tables().get(name, {})) == {}:
                raise StaffError("The bank has no such assignment. Choose one from the list.")
            usual = table["title"]
        else:
            table, usual = {}, UNTITLED
        started = store.start_draft(visit.course, table, typed.line(visit.text("title"), "Title") or usual)
    except InputError as error:
        return _list_page(visit, error)
    return visit.done(draft_path(started))


@for_instructors.get("/drafts/{name}")
def draft_page(visit: Visiting, name: str) -> Response:
    return _draft_page(visit, name)


def _draft_page(visit: Visit, name: str, trouble: InputError | None = None) -> Response:
    """After a refusal, what was changed shows as typed, and all else as it now is."""
    course, draft = visit.course, draft_named(visit, name)
    latest = details_of(course, draft)
    return visit.page(
        "composing/draft.html",
        trouble=trouble,
        sent={},
        draft=draft,
        path=draft_path(name),
        latest=latest,
        shown=latest | _changed_details(visit),
        labels=LABELS,
        usual=read_policy(course.file.defaults),
        rows=[(each, problems.key_of(each), trial.try_problem(course, draft, each)) for each in draft.problems],
        typed_points={visit.text(f"key-{number}"): text for number, text in _changed_points(visit).items()},
        is_written=problems.written_fields,
    )


def _changed_details(visit: Visit) -> dict[str, str]:
    sent = (name for name in LABELS if name in visit.form)
    return {name: visit.text(name) for name in sent if visit.text(name) != visit.text(f"was-{name}")}


def _changed_points(visit: Visit) -> dict[int, str]:
    numbers = (int(name[7:]) for name in visit.form if name.startswith("points-") and _is_number(name[7:]))
    return {n: visit.text(f"points-{n}") for n in numbers if visit.text(f"points-{n}") != visit.text(f"was-points-{n}")}


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 5


@for_instructors.post("/drafts/{name}")
def save(visit: Visiting, name: str) -> Response:
    """Every button of the page saves what was typed, and then does its own job."""
    action, _, digits = visit.text("action").partition(":")
    path, place = draft_path(name), 0
    if name not in store.draft_files(visit.course):
        typed_text = "".join(f"\n{LABELS[field]}: {text}" for field, text in _changed_details(visit).items())
        gone = "This draft was published or deleted in another tab, so nothing was saved."
        return _list_page(visit, StaffError(gone + typed_text))
    try:
        with store.editing(visit.course, name) as draft:

            def problem_at(number: int) -> Table:
                return problems.find(draft, number, visit.text(f"key-{number}"))

            chosen = problem_at(int(digits)) if _is_number(digits) else None
            for number, problem, text in [(n, problem_at(n), text) for n, text in _changed_points(visit).items()]:
                problems.set_points(problem, text, f"Points for problem {number}")
            shown = {field: visit.text(f"was-{field}") for field in LABELS}
            set_details(visit.course, draft, shown, _changed_details(visit))
            if chosen is not None and action == "remove":
                problems.remove(draft, chosen)
            elif chosen is not None:
                problems.move(draft, chosen, {"up": -1, "down": 1}.get(action, 0))
                place = problems.place_of(draft, chosen) + 1
    except InputError as error:
        return _draft_page(visit, name, error)
    onward = {
        "up": f"{path}#problem-{place}",
        "down": f"{path}#problem-{place}",
        "edit": f"{path}/problems/{place}",
        "bank": f"{HOME}/bank?draft={quote(name, safe='')}",
        "write": f"{path}/question",
        "view": f"{path}/view",
        "publish": f"{path}/publish",
    }
    if action in onward:
        return visit.done(onward[action])
    return visit.done(path, f"Problem {digits[:4]} was removed." if action == "remove" else "The draft is saved.")


@for_instructors.post("/drafts/{name}/delete")
def delete(visit: Visiting, name: str) -> Response:
    title = draft_named(visit, name).title
    try:
        store.delete_draft(visit.course, name, visit.text("version"), visit.who)
    except InputError as error:
        return _draft_page(visit, name, error)
    return visit.done(DRAFTS, f"The draft “{title}” was deleted.")


@for_instructors.get("/drafts/{name}/view")
def student_view(
    visit: Visiting, name: str, student: Annotated[int, Query(ge=1, lt=2**31 - 1)] = 1, solution: bool = False
) -> Response:
    draft = draft_named(visit, name)
    try:
        sheet = trial.sample_sheet(visit.course, draft, student)
    except InputError as error:
        return _draft_page(visit, name, error)
    return visit.page(
        "composing/draft_view.html",
        path=draft_path(name),
        sheet=sheet,
        student=student,
        policy=policy_of(visit.course, draft),
        solved=show_sheet(sheet, solution=True) if solution else None,
        forms=[] if solution else sheet_forms(sheet, {}),
    )
