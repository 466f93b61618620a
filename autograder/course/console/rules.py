"""Change an issued assignment's dates and rules."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from autograder.core.errors import StaffError
from autograder.core.formula.text import counted
from autograder.core.rules.policy import Policy
from autograder.course.gradebook.scores import class_free_days
from autograder.course.issued import IssuedAssignment
from autograder.course.jobs import Finished
from autograder.release.records import Outcome
from autograder.release.records.store import now
from autograder.release.workers import Progress, Workers, no_progress


def check_dates(assignment: IssuedAssignment, changed: Mapping[str, Any]) -> None:
    opens, due = changed.get("opens", assignment.opens), changed.get("due", assignment.records.policy().due)
    if changed.keys() & {"opens", "due"} and opens and due and due <= opens:
        raise StaffError("The assignment would be due before it opens. Move one of the two dates.")
    # A slip in the year must not show students the assignment at once.
    if changed.get("opens") and not assignment.has_opened and changed["opens"] < now().replace(second=0):
        raise StaffError("Opening date: that time has passed. Give a later one, or clear it to open it now.")


def change_rules(
    assignment: IssuedAssignment, changed: Mapping[str, Any], who: str, why: str, progress: Progress = no_progress
) -> Finished:
    """Set the policy's settings that are in `changed`, and `opens`. Both dates are datetimes, and None clears any."""
    settings, outcome = {name: value for name, value in changed.items() if name != "opens"}, None
    with assignment.course.changing():
        check_dates(assignment, changed)
        before = assignment.records.policy()
        if settings.get("due"):
            settings["due"] = _written(settings["due"])
            # With only an offset, late days would be an hour out once the clocks have changed.
            if assignment.course.file.timezone and not before.timezone:
                settings["timezone"] = assignment.course.file.timezone
        if settings:
            editor = replace(assignment.editor(who, why), free_days=class_free_days(assignment))
            outcome = replace(editor, workers=Workers(1, progress)).settings(settings)
        if "opens" in changed:
            set_opening(assignment, changed["opens"], who, why)
    warnings = [*(outcome.change.edit.warnings if outcome else ()), *_cautions(assignment, before)]
    return Finished(f"The changes are saved. {effect_on_scores(outcome)}".strip(), warnings)


def set_opening(assignment: IssuedAssignment, opens: datetime | None, who: str, why: str = "") -> None:
    """Set when students first see the assignment. With None, they see it now."""
    course, name = assignment.course, assignment.name

    def edit(document: Any) -> None:
        if opens:
            document.setdefault("opens", {})[name] = _written(opens)
        else:
            document.get("opens", {}).pop(name, None)

    what = f"Open {assignment.title} {f'on {course.local_text(opens)}' if opens else 'now'}"
    course.edit_file(edit, who, f"{what} ({why})" if why else what)


def effect_on_scores(outcome: Outcome | None) -> str:
    """Such as "2 scores rose and 1 score fell." Empty if none did."""
    gains = [(move.after or 0) - (move.before or 0) for move in outcome.moves] if outcome else []
    counts = (sum(gain > 0 for gain in gains), "rose"), (sum(gain < 0 for gain in gains), "fell")
    said = " and ".join(f"{counted(count, 'score')} {verb}" for count, verb in counts if count)
    return said and f"{said}."


def _written(moment: datetime) -> str:
    """A time with its offset, which means the same whether or not the course has a time zone."""
    return moment.isoformat(" ", "minutes")


def _cautions(assignment: IssuedAssignment, before: Policy) -> Iterator[str]:
    after, at = assignment.records.policy(), now()
    if before.has_ended(at) and not after.has_ended(at) and assignment.has_opened:
        shown = {"marks": before.show_marks, "worked solutions": before.show_solutions}
        if seen := " and ".join(what for what, when in shown.items() if when != "never"):
            yield f"The assignment had closed, and is open again. Students may already have seen their {seen}."
    if not assignment.has_opened and assignment.records.store.count_attempts():
        yield "Some students have handed in already. They cannot see the assignment again until it opens."
