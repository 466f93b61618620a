"""What the pages about scans share: one reading of the stack, and the decisions that their forms send."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import HTTPException, Response

from autograder.core.errors import InputError, StaffError
from autograder.core.formula.text import abridged
from autograder.course.console.scans import assignments_by_tag, left_to_confirm
from autograder.course.issued import IssuedAssignment
from autograder.release.paper.copies import ID_BOX
from autograder.release.records.scans import Decision, ScanStore
from autograder.release.scans.sorting.decision_words import decision_words
from autograder.release.scans.sorting.kept_stack import kept_stack
from autograder.release.scans.sorting.naming import Names
from autograder.release.scans.sorting.queues import Queues
from autograder.release.scans.sorting.stack import Script, Unused
from autograder.release.use_cases.confirming import settle_all
from autograder.release.use_cases.sorting import FINAL, Sorter
from autograder.web.staff.access import Visit, assignment_path
from autograder.web.staff.listing import matches

_UNUSED: dict[str, Unused] = {"absent": "absent", "other-sheet": "other-sheet", "spare": "spare", "out": "left-out"}


class PaperDesk:
    """An assignment's scans as one request finds them."""

    def __init__(self, visit: Visit, name: str) -> None:
        self.visit, self.assignment = visit, visit.assignment(name)
        self.records, self.path = self.assignment.records, f"{assignment_path(self.assignment)}/paper"
        self.release = self.records.release
        if not self.release.on_paper:
            raise HTTPException(404, "This assignment was not printed for scanning.")
        self.stack = kept_stack(self.records)
        self.queues, self.names = Queues(self.release, self.stack), Names(self.release, self.stack)

    @cached_property
    def decisions(self) -> list[Decision]:
        """What people have decided, newest first."""
        return [each for each in reversed(self.stack.decisions) if each.action not in FINAL]

    @cached_property
    def to_confirm(self) -> Counter[str]:
        return left_to_confirm(self.records)

    @cached_property
    def by_tag(self) -> dict[str, IssuedAssignment]:
        return assignments_by_tag(self.visit.course)

    def words(self, decision: Decision) -> str:
        return decision_words(decision, self.stack, self.names)

    def written_id(self, script: Script) -> str:
        """What the reader made of the box for the student's id."""
        if (scan := script.name_scan) is None:
            return ""
        reading = ScanStore(self.records.store.database).readings([scan.number])[scan.number].get(ID_BOX)
        return reading.text if reading else ""

    def work_path(self, student: str) -> str:
        """The page of a student's marks, where they can be excused. Empty if the course does not know them."""
        seat = self.release.seat_by_id.get(student)
        person = seat and self.assignment.person_of(seat)
        return f"{assignment_path(self.assignment)}/students/{person.number}" if person else ""

    def page(self, template: str, trouble: InputError | None = None, **values: Any) -> Response:
        did = self.visit.request.query_params.get("did")
        standing = (each for each in self.decisions if each.number not in self.stack.undone)
        values |= {"did": next((each for each in standing if str(each.number) == did), None), "here": self._here()}
        return self.visit.page(f"scans/{template}", trouble=trouble, assignment=self.assignment, desk=self, **values)

    def respond(self, show: Callable[[InputError | None], Response], then: str = "") -> Response:
        """Show a page, or act on one of its forms and go back to it. A refusal shows it again, with what was typed."""
        visit = self.visit
        if visit.request.method != "POST":
            return show(None)
        try:
            if visit.text("do") == "settle":
                settle_all(self.records, visit.who)
                return visit.done(self._here(), "The marks are up to date.")
            decision = self._decide(visit.text("do"))
        except InputError as error:
            return show(error)
        if decision.action != "undo":
            return visit.done(f"{then}?did={decision.number}" if then else self._here(did=decision.number))
        undone = next(each for each in self.decisions if each.number == decision.details["number"])
        return visit.done(self._here(), f"Undone: {self.words(undone)}")

    def _here(self, **more: object) -> str:
        request = self.visit.request
        query = {name: value for name, value in request.query_params.items() if name != "did"} | more
        path = quote(request.scope["path"].removesuffix("/upload"))
        return f"{path}?{urlencode(query)}".rstrip("?")

    def _decide(self, action: str) -> Decision:
        visit = self.visit
        shown = {key: stamp for key, _, stamp in (each.partition(":") for each in visit.text("shown").split())}
        sorter, scans, keys = Sorter(self.records, visit.who, shown), self._numbers("scans"), list(shown)
        key, item = next(iter(keys), ""), visit.text("item")
        turns = sum(self._numbers(f"turns-{item}")) % 4
        if neighbour := visit.text("neighbour"):
            return sorter.add_extra(scans, neighbour, turns)
        if action in _UNUSED:
            return sorter.unused(keys, _UNUSED[action])
        if action == "place":
            sheet, pages = self._sheet(item), self._numbers(f"page-{item}")
            if len(pages) != 1 or len(scans) != 1:
                raise StaffError("Give the number of the page, or keep it as an extra sheet.")
            return sorter.place(scans[0], sheet, pages[0], turns)
        actions: dict[str, Callable[[], Decision]] = {
            "aside": lambda: sorter.set_aside(scans),
            "twins": lambda: sorter.set_twins_aside(scans),
            "back": lambda: sorter.bring_back(scans),
            "extra": lambda: sorter.add_extra(scans, self._sheet(item), turns),
            "move": lambda: sorter.move(scans, visit.text("to") or None),
            "name": lambda: sorter.name(key, _chosen(visit.text(f"student-{item}"), self.names.students, "student")),
            "present": lambda: sorter.present(keys),
            "without": lambda: sorter.do_without({key: self._numbers("pages")}),
            "undo": lambda: sorter.undo(sum(self._numbers("number")[:1])),
        }
        if action not in actions:
            raise StaffError("The form did not say what to do. Reload the page, and try again.")
        return actions[action]()

    def _sheet(self, item: str) -> str:
        return _chosen(self.visit.text(f"sheet-{item}"), self.names.sheets, "sheet")

    def _numbers(self, field: str) -> list[int]:
        words = self.visit.text(field).split()
        if not all(each.isdecimal() and len(each) < 10 for each in words):
            raise StaffError(f"{self.visit.text(field)[:40]!r} is not a whole number.")
        return list(map(int, words))


def _chosen(typed: str, lines: Mapping[str, str], noun: str) -> str:
    """The key of the one line that was chosen, or that the typed words fit."""
    if not typed:
        raise StaffError(f"Choose a {noun}: type part of a name or an id, and pick from the list.")
    exact = [key for key, line in lines.items() if typed in (key, line)]
    found = exact or [key for key, line in lines.items() if matches(typed, line)]
    if len(found) == 1:
        return found[0]
    if not found:
        raise StaffError(f"No {noun} matches {typed[:80]!r}. Try part of the name, or the id.")
    raise StaffError(f"Several {noun}s match {typed[:80]!r}: {abridged([lines[key] for key in found], 3)}. Pick one.")
