"""Browse the bank, preview an entry with its solution, and add it to a draft."""

from itertools import groupby
from typing import Annotated
from urllib.parse import urlencode

from fastapi import HTTPException, Query, Response

from autograder.bank.source import Source
from autograder.course.drafts import problems, store
from autograder.course.drafts.store import Draft
from autograder.practice.library import Library, NoSuchProblem
from autograder.practice.topics import matches, search
from autograder.render.views import show_problem
from autograder.web.staff.access import HOME, Visit, Visiting, for_instructors
from autograder.web.staff.composing.drafts import UNTITLED, draft_path

_LONGEST_SEARCH = 100


@for_instructors.get("/bank")
def bank(visit: Visiting, q: str = "", subject: str = "", draft: str = "") -> Response:
    library, words = _library(visit), " ".join(q[:_LONGEST_SEARCH].split())
    topics = [each for each in search(library.topics, words) if subject in ("", each.subject)]
    ready = {
        name: table
        for name, table in store.ready_tables().items()
        if not subject and not draft and matches(words, name, table["title"])
    }
    return visit.page(
        "composing/bank.html",
        words=words,
        subject=subject,
        subject_options={"": "All subjects", **{each.subject: each.subject for each in library.topics}}.items(),
        subjects=[(name, list(its)) for name, its in groupby(topics, lambda each: each.subject)],
        found=sum(len(each.entries) for each in topics),
        ready=ready,
        source=library.source,
        draft=_chosen(visit, draft),
        draft_path=draft_path,
    )


@for_instructors.get("/bank/{name}")
def preview(
    visit: Visiting, name: str, seed: Annotated[int, Query(ge=0, lt=2**31 - 1)] = 1, draft: str = ""
) -> Response:
    source, variant = _source(visit, name), _library(visit).variant(name, seed)
    return visit.page(
        "composing/bank_entry.html",
        variant=variant,
        source=source,
        solved=show_problem(variant.problem, solution=True),
        drafts=[each for each in store.drafts_of(visit.course) if not each.fault],
        draft=_chosen(visit, draft),
    )


@for_instructors.post("/bank")
def add_to_draft(visit: Visiting) -> Response:
    entry = visit.text("entry")
    source = _source(visit, entry)
    name = visit.text("draft") or store.start_draft(visit.course, {}, UNTITLED)
    with store.editing(visit.course, name) as draft:
        problems.add(draft, problems.from_bank(source))
    notice = f"“{source.entry(entry).title}” is now problem {len(draft.problems)} of “{draft.title}”."
    if "q" not in visit.form:
        return visit.done(draft_path(name), notice)
    listing = {"draft": name, "q": visit.text("q"), "subject": visit.text("subject")}
    return visit.done(f"{HOME}/bank?{urlencode(listing)}", notice)


def _library(visit: Visit) -> Library:
    """Practice's own library. Staff reach it directly, so nothing is withheld from them."""
    library: Library = visit.request.app.state.issuer.library
    return library


def _source(visit: Visit, name: str) -> Source:
    try:
        return _library(visit).source(name)
    except NoSuchProblem as error:
        raise HTTPException(404, str(error)) from None


def _chosen(visit: Visit, name: str) -> Draft | None:
    return store.read_draft(visit.course, name) if name in store.draft_files(visit.course) else None
