"""The page on which scanned answers are confirmed, one after another. static/confirm.js sends the same forms."""

from collections.abc import Collection, Sequence
from typing import Any
from urllib.parse import urlencode

from fastapi import HTTPException, Response

from autograder.core.errors import InputError
from autograder.core.formula.text import listing
from autograder.course.issued import IssuedAssignment
from autograder.course.marking.answers import short_key
from autograder.course.marking.confirmers import HELD_MINUTES, take_next
from autograder.release.records.book import Outdated
from autograder.release.records.database import StorageError
from autograder.release.scans.answers.entries import text_of
from autograder.release.scans.answers.written import ClassAnswers, Place, Written
from autograder.release.use_cases.transcribing import Transcript
from autograder.web.pages import Json, templates
from autograder.web.staff.access import Number, Visit, Visiting, assignment_path, for_staff
from autograder.web.staff.scans.confirm_card import card_of
from autograder.web.staff.scans.confirm_lists import PATH, answers_in, confirm_path

_ANSWER = PATH + "/answers/{scan}/{label}"
_MOST_AHEAD = 12
_GONE = "This answer's page has been replaced or set aside, or there never was such an answer."


@for_staff.post(f"{PATH}/next")
def begin(visit: Visiting, name: str) -> Response:
    assignment, answers = answers_in(visit, name)
    return _go_on(visit, assignment, answers, Place(0, visit.text("part")), visit.text("drawn"))


@for_staff.post(f"{PATH}/ahead")
def ahead(visit: Visiting, name: str) -> Response:
    """The next answers for a script to show, which are then held for this person. With no `after`, it lets all go."""
    assignment, answers = answers_in(visit, name)
    kept = [place for text in visit.texts("keep")[:100] if (place := Place.read(text))]
    after = Place.read(visit.text("after"))
    count = max(0, _MOST_AHEAD - len(kept)) if after else 0
    taken = _take(visit, assignment, answers, after or Place(0, ""), visit.text("drawn"), count, kept)
    labels = {place.label for place in (*kept, *(each.place for each in taken))}
    cards = [_drawn(visit, assignment, card_of(Transcript(assignment.records, each))) for each in taken]
    progress = {label: _progress(answers, label) for label in labels}
    return Json({"cards": cards, "progress": progress, "is_last": len(taken) < count})


@for_staff.get(_ANSWER)
def show(visit: Visiting, name: str, scan: Number, label: str) -> Response:
    assignment, answers, transcript = _at(visit, name, Place(scan, label))
    return _page(visit, assignment, answers, card_of(transcript))


@for_staff.post(f"{_ANSWER}/reading")
def reading(visit: Visiting, name: str, scan: Number, label: str) -> Response:
    return Json(_at(visit, name, Place(scan, label))[2].understood(_entries(visit)))


@for_staff.post(_ANSWER)
def act(visit: Visiting, name: str, scan: Number, label: str) -> Response:
    place, action, query = Place(scan, label), visit.text("do"), visit.request.query_params
    assignment, answers, transcript = _at(visit, name, place)
    if action == "skip":
        return _go_on(visit, assignment, answers, place, query.get("drawn", ""))
    seen = query.get("seen") or visit.text("seen")
    try:
        saved = transcript.decide(action, _entries(visit), visit.who, seen=int(seen[:9]) if seen.isdecimal() else 0)
    except StorageError:
        raise
    except InputError as error:
        return _refused(visit, name, place, error)
    if visit.wants_json:
        return Json({"version": saved.version})
    if not query.get("run"):
        return _back_to_sheet(visit, assignment, transcript.written, action)
    if action == "undo":
        return visit.done(_address(assignment, place, run=1, drawn=query.get("drawn")))
    return _go_on(visit, assignment, answers, place, query.get("drawn", ""), last=place, version=saved.version)


def _at(visit: Visit, name: str, place: Place) -> tuple[IssuedAssignment, ClassAnswers, Transcript]:
    assignment, answers = answers_in(visit, name)
    if not (written := answers.at(place)):
        raise HTTPException(404, _GONE)
    return assignment, answers, Transcript(assignment.records, written)


def _entries(visit: Visit) -> list[str]:
    """Each row of radio buttons needs a name of its own."""
    sent = visit.form.multi_items()
    return [text.replace("\r\n", "\n") for name, text in sent if name.startswith("entry") and isinstance(text, str)]


def _address(assignment: IssuedAssignment, place: Place, **query: object) -> str:
    return (
        f"{confirm_path(assignment)}/answers/{place}?{urlencode({name: each for name, each in query.items() if each})}"
    )


def _take(
    visit: Visit,
    assignment: IssuedAssignment,
    answers: ClassAnswers,
    after: Place,
    drawn: str,
    count: int,
    keeping: Collection[Place] = (),
) -> list[Written]:
    holder = short_key(visit.session.form_key)  # two people may share an account, but not a browser
    return take_next(assignment, holder, answers.waiting_after(after, drawn), count, keeping)


def _go_on(
    visit: Visit, assignment: IssuedAssignment, answers: ClassAnswers, after: Place, drawn: str, **undoing: object
) -> Response:
    for written in _take(visit, assignment, answers, after, drawn, 1):
        return visit.done(_address(assignment, written.place, run=1, drawn=drawn, **undoing))
    if next(answers.waiting_after(after, drawn), None):
        said = f"Someone else has the rest open. They are free again {HELD_MINUTES} minutes after that person stops."
        return visit.done(confirm_path(assignment), warnings=[said])
    return visit.done(confirm_path(assignment), "You have reached the end. The list shows anything that still waits.")


def _back_to_sheet(visit: Visit, assignment: IssuedAssignment, written: Written, action: str) -> Response:
    """After a correction, return to the sheet of answers that the person came from, or else to the script's."""
    query, label = visit.request.query_params, written.field.label
    sheet = {name: query[name] for name in ("part", "script", "unseen", "page") if name in query}
    address = f"{confirm_path(assignment)}/review?{urlencode(sheet or {'script': written.script.key})}"
    others = ClassAnswers(assignment.records).of_script(written.script)
    waiting = [each.field.label for each in others if each.waits and each.last and each.field.label != label]
    again = [f"This script is marked again once a person has confirmed {listing(waiting)}."] if waiting else []
    if action == "undo":
        return visit.done(f"{address}#tile-{query.get('tile', '')}", f"An answer to {label} waits for a person again.")
    return visit.done(address, f"The answer to {label} is saved.", again)


def _refused(visit: Visit, name: str, place: Place, error: InputError) -> Response:
    """Show the answer again. After a clash it shows the other person's text, so that Enter overwrites nothing."""
    assignment, answers, transcript = _at(visit, name, place)
    said, typed = visit.worded(error), _entries(visit)
    if isinstance(error, Outdated):
        text = text_of(transcript.written.field, typed) if visit.text("do") in ("accept", "keep") else ""
        status, card = 409, card_of(transcript, None, f"{said} You had “{text}”." if text else said)
    else:
        status, card = 422, card_of(transcript, typed, said)
    if visit.wants_json:
        return Json({"card": _drawn(visit, assignment, card)}, status)
    return _page(visit, assignment, answers, card, status)


def _progress(answers: ClassAnswers, label: str) -> Sequence[int]:
    part = answers.of_part(label)
    return sum(bool(each.confirmed) for each in part), len(part)


def _shared(visit: Visit, assignment: IssuedAssignment) -> dict[str, Any]:
    """The address's choices go on to each form, but for those about the answer before."""
    choices = {
        name: each for name, each in visit.request.query_params.items() if name not in ("last", "version", "seen")
    }
    paths = {"here": confirm_path(assignment), "scans": f"{assignment_path(assignment)}/paper/scans"}
    return {"choices": choices, "last": Place.read(visit.request.query_params.get("last", "")), **paths}


def _drawn(visit: Visit, assignment: IssuedAssignment, card: dict[str, Any]) -> str:
    template = templates().get_template("staff/confirm/card.html")
    return template.render(visit=visit, card=card, **_shared(visit, assignment))


def _page(
    visit: Visit, assignment: IssuedAssignment, answers: ClassAnswers, card: dict[str, Any], status: int = 200
) -> Response:
    values = {"card": card, "progress": _progress(answers, card["written"].field.label), **_shared(visit, assignment)}
    return visit.page("confirm/answer.html", status, assignment=assignment, **values)
