"""The class's written answers, part by part, and how far confirming them has come."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from autograder.release.paper.copies import Field
from autograder.release.records import Records
from autograder.release.records.scans import Confirmation, Scan, ScanStore
from autograder.release.scans.sorting.kept_stack import kept_stack
from autograder.release.scans.sorting.stack import Script


class Place(NamedTuple):
    """Where an answer is. As text it is `SCAN/LABEL`, as in addresses."""

    scan: int
    label: str

    def __str__(self) -> str:
        return f"{self.scan}/{self.label}"

    @staticmethod
    def read(text: str) -> "Place | None":
        found = re.fullmatch(r"([0-9]{1,9})/([\w.]{1,40})", text)
        return Place(int(found[1]), found[2]) if found else None

    @property
    def turn(self) -> tuple[object, ...]:
        """Parts come in the sheet's order, and a part's answers in one that tells nothing of whose they are."""
        return label_order(self.label), zlib.crc32(str(self).encode()), self.scan


class Written(NamedTuple):
    """One part of one script."""

    script: Script
    scan: Scan
    field: Field
    last: Confirmation | None

    @property
    def place(self) -> Place:
        return Place(self.scan.number, self.field.label)

    @property
    def confirmed(self) -> Confirmation | None:
        return self.last if self.last and self.last.stands else None

    @property
    def waits(self) -> bool:
        """Whether its script cannot be marked until it is confirmed. Prose and drawings need not be."""
        return not self.confirmed and self.field.way != "by-hand"


@dataclass
class Progress:
    """How far one part has come."""

    example: Written
    total: int = 0
    confirmed: int = 0
    waiting: int = 0
    unseen: int = 0  # of those that are confirmed
    sent_back: int = 0  # of those that wait


def label_order(label: str) -> tuple[int, int, str]:
    return int(re.split(r"\D", label)[0] or 0), len(label), label


class ClassAnswers:
    """The answers of every script that is in use."""

    def __init__(self, records: Records) -> None:
        self.stack, self._store = kept_stack(records), ScanStore(records.store.database)

    @cached_property
    def scripts(self) -> list[Script]:
        return self.stack.in_use

    def at(self, place: Place) -> Written | None:
        """The answer there. None if that page is not the one that a script is read from."""
        scan = self.stack.scans.get(place.scan)
        script = scan and self.stack.script_of(scan)
        return next((each for each in self.of_script(script) if each.place == place), None) if script else None

    def of_script(self, script: Script) -> list[Written]:
        known = self._store.confirmations(of_scans=script.scans_to_read)
        return [Written(script, scan, part, known.get((scan.number, part.label))) for part, scan in script.answered()]

    def of_part(self, label: str) -> list[Written]:
        known = self._store.confirmations(label=label)
        fields = ((script, part) for script in self.scripts if (part := script.copy.field(label)))
        found = (
            Written(script, scan, part, known.get((scan.number, label)))
            for script, part in fields
            if (scan := script.scan_of(part.page))
        )
        return sorted(found, key=lambda each: each.place.turn) if label_order(label)[0] else []

    def every(self) -> Iterator[Written]:
        known = self._store.confirmations()
        for script in self.scripts:
            for part, scan in script.answered():
                yield Written(script, scan, part, known.get((scan.number, part.label)))

    def waiting_after(self, start: Place, drawn: str = "") -> Iterator[Written]:
        """What waits after a place, running on through the later parts. Scan 0 is before all of its part's answers.

        `drawn` is the label of a part that is marked by hand, whose answers are wanted too.
        """
        for label in self._labels_from(start.label):
            for each in self.of_part(label):
                is_later = not start.scan or each.place.turn > start.turn
                if is_later and (each.waits or (label == drawn and not each.confirmed)):
                    yield each

    def _labels_from(self, first: str) -> Iterator[str]:
        yield first  # which is usually all that is wanted
        labels = {part.label for script in self.stack.scripts.values() for part in script.copy.parts}
        yield from sorted((each for each in labels if label_order(each) > label_order(first)), key=label_order)


def progress_of(answers: Iterable[Written]) -> dict[str, Progress]:
    """By label, in the sheet's order."""
    parts = defaultdict(list)
    for each in answers:
        parts[each.field.label].append(each)
    return {
        label: Progress(
            parts[label][0],
            total=len(parts[label]),
            confirmed=sum(bool(each.confirmed) for each in parts[label]),
            waiting=sum(each.waits for each in parts[label]),
            unseen=sum(each.last.how == "unseen" for each in parts[label] if each.last),
            sent_back=sum(each.waits for each in parts[label] if each.last),
        )
        for label in sorted(parts, key=label_order)
    }
