"""Which readings are accepted without a person: only sure ones that are right, and only for as long as they are."""

from collections.abc import Mapping

from autograder.core.marking.marker import mark_sheet
from autograder.release.records import Records
from autograder.release.records.scans import Confirmation, ScanStore
from autograder.release.scans.sorting.stack import Script


def unseen_changes(
    records: Records, script: Script, confirmed: Mapping[tuple[int, str], Confirmation], *, is_allowed: bool
) -> list[Confirmation]:
    """The rows that accept a script's sure, right readings, and that take back any acceptance which is no longer so."""
    pages = {part.label: scan.number for part, scan in script.answered() if part.way != "by-hand"}
    latest = {label: last for label, scan in pages.items() if (last := confirmed.get((scan, label)))}
    by_people = {label: last for label, last in latest.items() if last.who}  # even a person's doubt is left alone
    accepted = {label for label, last in latest.items() if last.how == "unseen"}
    safe: dict[str, str] = {}
    if is_allowed and pages.keys() - by_people.keys():
        safe = _safe_readings(records, script, pages, by_people, accepted)

    def row(label: str) -> Confirmation:
        version = latest[label].version + 1 if label in latest else 1
        return Confirmation(
            pages[label], label, "unseen" if label in safe else "withdrawn", safe.get(label, ""), "", version
        )

    return [row(label) for label in sorted(accepted ^ safe.keys())]


def _safe_readings(
    records: Records,
    script: Script,
    pages: Mapping[str, int],
    by_people: Mapping[str, Confirmation],
    accepted: set[str],
) -> dict[str, str]:
    """By label, the readings that nobody need see."""
    stored = ScanStore(records.store.database).readings(sorted(set(pages.values())))
    readings = {label: stored[scan][label] for label, scan in pages.items()}
    sure = {label for label, each in readings.items() if each.is_sure and each.ink == "written"} - by_people.keys()
    if not sure:
        return {}
    texts = {label: each.text for label, each in readings.items()}
    texts |= {label: last.text for label, last in by_people.items() if last.stands}
    sheet = records.sheet(script.copy.variant)
    steps = dict(sheet.parts())
    result = mark_sheet(sheet, {name: texts.get(step.label, "") for name, step in steps.items()})

    def is_safe(name: str, status: str) -> bool:
        if steps[name].waived:  # its mark no longer shows whether it is right, and later parts still follow from it
            return steps[name].label in accepted
        # With several right answers, taking one for another could cost marks in later parts.
        return status == "correct" and len(steps[name].key) == 1

    return {
        part.label: texts[part.label] for part in result.parts if part.label in sure and is_safe(part.id, part.status)
    }
