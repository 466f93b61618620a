"""Write the zip that an instructor uploads: the grader, the frozen variants and who holds each. Never the secret."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Any

from autograder.core.answers.part_names import fold
from autograder.core.errors import StaffError
from autograder.core.formula.text import abridged
from autograder.core.kinds import kind_of
from autograder.core.problem.frozen import WORKING, sheet_to_json
from autograder.exports.gradescope.libraries import library_files, zone_files
from autograder.exports.gradescope.runtime.contents import INDEX, ROSTER, ROSTER_FIELDS, variant_file
from autograder.exports.gradescope.runtime.seats import sid_key
from autograder.exports.gradescope.scripts import SCRIPTS
from autograder.exports.gradescope.worksheet import worksheet_html
from autograder.exports.zips import write_zip
from autograder.files.paths import replacing
from autograder.release.build.answer_forms import blank_answers
from autograder.release.destinations import check_destination
from autograder.release.manifest import Release, Seat
from autograder.release.records import Records, open_records
from autograder.release.records.history import History
from autograder.release.workers import Progress, no_progress
from autograder.render.text.plain import plain_text

# Gradescope's word for each value of the policy's `show_marks`.
_VISIBILITY = {"now": "visible", "after-due": "after_due_date", "never": "hidden"}
_GRADER = ("core", "exports/gradescope/runtime")
# Loaded only for an upload that is more than one text file, so that it is unpacked as `grade` unpacks it.
_FILE_READERS = (
    "files",
    "release/roster",
    *(f"release/intake/{name}.py" for name in ("walking", "forms", "downloads", "gradescope", "times")),
)
_BARE_PACKAGES = ("", "release/", "release/intake/", "exports/", "exports/gradescope/")


@dataclass(frozen=True)
class Settings:
    """The export's options. Whatever is None comes from the release's policy. No limit on attempts is 0."""

    visibility: str | None = None
    attempts: int | None = None
    counts: str | None = None
    staff: Sequence[str] = ()


@dataclass(frozen=True)
class Exported:
    release: Release
    visibility: str
    attempts: int | None
    counts: str
    points: Fraction
    manual_points: Fraction
    warnings: tuple[str, ...]


def write_bundle(root: Path, out: Path, settings: Settings = Settings(), progress: Progress = no_progress) -> Exported:
    release = Release.open(root)
    check_destination(release.folders, out, "every key")
    held = (code for seat in release.seats for code in (seat.variant, *seat.replaced))
    codes = list(dict.fromkeys([*held, *release.spares]))
    if not codes:
        raise StaffError(f"{root} has no variants. Build it with a roster first.")
    with open_records(release) as records:
        policy = records.policy()
        visibility = settings.visibility or _VISIBILITY[policy.show_marks]
        attempts = policy.attempts if settings.attempts is None else settings.attempts or None
        counts = settings.counts or policy.counts
        index = {
            "visibility": visibility,
            "attempts": attempts,
            "counts": counts,
            "seats": [(seat.student.id, seat.variant) for seat in release.seats],
            "emails": _places(release.seats, _emails),
            "sids": _places(release.seats, lambda seat: [sid_key(seat.student.sid)]),
            "replaced": {seat.student.id: seat.replaced for seat in release.seats if seat.replaced},
            "spares": release.spares,
            "staff": sorted(map(fold, settings.staff)),
            "limits": _own_limits(release, records.history(), attempts),
            "late": _late_rules(release, records.history()),
        }
        students = [[getattr(seat.student, field) for field in ROSTER_FIELDS] for seat in release.seats]
        lists = [(INDEX, _compact(index)), (ROSTER, _compact(students))]
        files = chain(
            _programs(), library_files(), zone_files(policy.timezone), lists, _variants(records, codes, progress)
        )
        with replacing(out) as file:
            write_zip(file, files, executable=("setup.sh", "run_autograder"))
        sheet, warnings = records.sheet(codes[0]), tuple(_warnings(release, records.history()))
    manual = sum((part.points for _, part in sheet.parts() if kind_of(part).by_hand), Fraction(0))
    return Exported(release, visibility, attempts, counts, sheet.points, manual, warnings)


def _own_limits(release: Release, history: History, attempts: int | None) -> dict[str, int]:
    """The limits of the students who were granted more attempts than the class has."""
    usual = history.policy.attempts or 0
    extras = {student: (history.policy_for(student).attempts or 0) - usual for student in release.seat_by_id}
    return {student: attempts + extra for student, extra in extras.items() if attempts and extra > 0}


def _late_rules(release: Release, history: History) -> dict[str, Any] | None:
    """The due dates and what lateness costs. None where it costs nothing."""
    policy = history.policy
    if policy.due is None or not policy.takes_late_work:
        return None
    dues = {student: history.policy_for(student).due for student in release.seat_by_id}
    return {
        "due": policy.due.isoformat(),
        "extended": {student: due.isoformat() for student, due in dues.items() if due and due != policy.due},
        "penalty": str(policy.late_penalty or 0),
        "days": policy.late_days,
        "timezone": policy.timezone,
        "rules": policy.rules,
    }


def _emails(seat: Seat) -> list[str]:
    return [fold(each) for each in seat.student.identifiers if "@" in each]


def _places(seats: Sequence[Seat], keys_of: Callable[[Seat], Iterable[str]]) -> dict[str, int]:
    """The place of the seat that each key names. A key that two students share names neither."""
    found = defaultdict(set)
    for place, seat in enumerate(seats):
        for key in filter(None, keys_of(seat)):
            found[key].add(place)
    return {key: places.pop() for key, places in found.items() if len(places) == 1}


def _warnings(release: Release, history: History) -> Iterator[str]:
    if release.in_class:
        yield "The bundle shows the problems to any student who submits, so open it only after the class has sat them."
    changed = {*history.totals, *history.typed, *history.excused, *filter(history.awards, release.seat_by_id)}
    if changed:
        yield (
            "The bundle carries no marks by hand and no excusals, so Gradescope will not show the mark that counts "
            f"for {abridged(sorted(changed), 10)}. Take the final marks from grades.csv."
        )
    if unmatched := [seat.student for seat in release.enrolled if not _emails(seat)]:
        names = (each.id if each.name in ("", each.id) else f"{each.id} ({each.name})" for each in unmatched)
        yield (
            f"Gradescope matches students by email, and the roster has none for {', '.join(names)}. "
            "Add their emails, build again and export again, or mark their files with `autograder grade`."
        )


def _variants(records: Records, codes: Sequence[str], progress: Progress) -> Iterator[tuple[str, bytes]]:
    for done, sheet in enumerate(map(records.sheet, codes), 1):
        stored = {
            "sheet": sheet_to_json(sheet, WORKING),
            "problems": worksheet_html(sheet),
            "template": blank_answers(sheet, None),
            "prompts": {name: plain_text(part.prompt) for name, part in sheet.parts()},
        }
        yield variant_file(sheet.variant), _compact(stored)
        progress("Packing", done, len(codes))


def _programs() -> Iterator[tuple[str, bytes]]:
    yield from ((name, script.encode("ascii")) for name, script in SCRIPTS.items())
    yield from ((f"autograder/{name}__init__.py", b"") for name in _BARE_PACKAGES)
    package = Path(__file__).parents[2]
    for name in (*_GRADER, *_FILE_READERS):
        for path in sorted((package / name).rglob("*.py")) if (package / name).is_dir() else [package / name]:
            yield f"autograder/{path.relative_to(package).as_posix()}", path.read_bytes()


def _compact(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode("ascii")
