"""One written answer as a person copies it from its picture. Nothing here tells the key, or whose it is."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from autograder.core.answers.reading import how_read
from autograder.core.errors import StaffError
from autograder.core.problem.model import Problem, Step
from autograder.release.records import Records
from autograder.release.records.scans import Confirmation, How, Reading, ScanStore
from autograder.release.scans.answers.entries import entries_of, has_gaps, is_bubbles, text_of
from autograder.release.scans.answers.written import Written
from autograder.release.use_cases.confirming import confirm

Doubt = Literal["sure", "doubtful", "unread", "struck", "blank"]
_WITHOUT_TEXT: dict[str, How] = {"blank": "blank", "struck": "struck", "by-hand": "by-hand", "undo": "withdrawn"}


class NeedsChoice(StaffError):
    """The marker cannot read this text, so a person must say what is to become of it."""


@dataclass(frozen=True)
class Transcript:
    records: Records
    written: Written

    @cached_property
    def reading(self) -> Reading:
        scan, label = self.written.place
        return ScanStore(self.records.store.database).readings([scan])[scan][label]

    @cached_property
    def asked(self) -> tuple[Problem, Step]:
        sheet = self.records.release.folders.sheet(self.written.script.copy.variant)  # no regrade changes a question
        label = self.written.field.label
        return next((problem, step) for problem in sheet.problems for step in problem.parts if step.label == label)

    @property
    def doubt(self) -> Doubt:
        if self.reading.ink != "written":
            return self.reading.ink
        if not any(entries_of(self.written.field, self.reading.text)):
            return "unread"
        return "sure" if self.reading.is_sure else "doubtful"

    @property
    def entries(self) -> list[str]:
        """What the boxes start with: the confirmed text, or else the reading of what is not struck out."""
        if confirmed := self.written.confirmed:
            text = "" if confirmed.how == "by-hand" else confirmed.text
        else:
            text = self.reading.text if self.reading.ink == "written" else ""
        return entries_of(self.written.field, text)

    def understood(self, entries: Sequence[str]) -> dict[str, str | None]:
        """How the marker would take these entries, as `how_read` says it."""
        if has_gaps(self.written.field, entries):
            return {"read_as": None, "error": "Some of the boxes are empty."}
        return how_read(self.asked[1], text_of(self.written.field, entries))

    def decide(self, action: str, entries: Sequence[str], who: str, *, seen: int) -> Confirmation:
        """Confirm it. "accept" takes only what the marker can read, and "keep" takes any text."""
        text = text_of(self.written.field, entries)
        how = _WITHOUT_TEXT.get(action) or self._how_taken(action, text, entries)
        return confirm(self.records, *self.written.place, how, text, who, seen=seen)

    def _how_taken(self, action: str, text: str, entries: Sequence[str]) -> How:
        if action not in ("accept", "keep"):
            raise StaffError("Choose what to do with this answer.")
        if not text and self.reading.ink != "blank":
            give = "Choose what is filled in" if is_bubbles(self.written.field) else "Type what is written"
            raise StaffError(f"There is ink here. {give}, or say that it is blank or struck out.")
        if action == "accept" and self.understood(entries)["error"]:
            raise NeedsChoice(
                "The marker cannot read this. Mend it, keep it as it is, or send it to be marked by hand."
            )
        return "blank" if not text else "accepted" if text == self.reading.text else "typed"
