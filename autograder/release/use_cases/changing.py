"""The changes that staff make to marks and deadlines. Each is logged, and can be previewed and undone."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autograder.core.errors import InputError, StaffError
from autograder.release.changes import edits
from autograder.release.changes.hand_marks import HandMark, plan_hand_marks, plan_marks_file
from autograder.release.manifest import Release
from autograder.release.overlap import Overlaps
from autograder.release.records import Outcome, Records, records_at
from autograder.release.records.history import Allowance, Edit, current_user
from autograder.release.results.gradebook import write_grades
from autograder.release.staging import locked
from autograder.release.use_cases.confirming import settle_all
from autograder.release.workers import Workers


@dataclass(frozen=True)
class Editor:
    """Changes one release in someone's name. A method gives None where its change is on record already."""

    root: Path
    why: str
    by: str | None = None  # by default, whoever runs the program
    preview: bool = False  # find who would gain and lose, and store nothing
    workers: Workers | None = None
    served: Records | None = None  # a service's open records: changes then need no file lock, and write no grades.csv
    reprinting: Callable[[], AbstractContextManager[Records]] | None = None  # held while pages are made again
    previewed: str | None = None  # the digest of a preview, which the change must match
    free_days: Mapping[str, int] | None = None  # by student, where a course gives any
    overlaps: Overlaps | None = None  # a service's, so that an extension does not read every sheet again
    after_class_change: Callable[[], object] | None = None  # a service's, for once a change that reaches all has ended

    def accommodate(self, allowances: Mapping[str, Allowance]) -> Outcome | None:
        return self._change(lambda records: edits.plan_allowances(records, allowances, self.overlaps))

    def regrade(
        self, parts: Sequence[str], option: str, given: str, never_lower: bool, only: Sequence[str]
    ) -> Outcome | None:
        from autograder.release.changes.regrade_planning import plan_regrade  # it loads the solver

        return self._change(lambda records: plan_regrade(records, parts, option, given, never_lower, only))

    def override(self, marks: Sequence[HandMark]) -> Outcome | None:
        return self._change(lambda records: plan_hand_marks(records, marks))

    def override_from(self, table: Path) -> Outcome | None:
        return self._change(lambda records: plan_marks_file(records, table))

    def collect(self, is_all_in: bool) -> Outcome | None:
        return self._change(lambda records: edits.plan_collection(records, is_all_in))

    def settings(self, settings: Mapping[str, Any]) -> Outcome | None:
        return self._change(lambda records: edits.plan_settings(records, settings))

    def extend(self, students: Sequence[str], until: str | None, days: int, attempts: int) -> Outcome | None:
        return self._change(
            lambda records: edits.plan_extension(records, students, until, days, attempts, self.overlaps)
        )

    def excuse(self, students: Sequence[str]) -> Outcome | None:
        return self._change(lambda records: edits.plan_excuse(records, students))

    def unexcuse(self, students: Sequence[str]) -> Outcome | None:
        return self._change(lambda records: edits.plan_unexcuse(records, students))

    def undo(self, number: int) -> Outcome | None:
        return self._change(lambda records: edits.plan_undo(records, number))

    def _change(self, plan: Callable[[Records], Edit | None]) -> Outcome | None:
        """Record the planned change, if there is one, and bring grades.csv and the students' pages into line."""
        root, why = self.root, self.why.strip()
        if not (why or self.preview):
            raise StaffError("Say why, for the log.")
        if self.served:
            outcome = self._recorded(self.served.with_free_days(self.free_days), plan, why)
            made = outcome and not self.preview and self.served.history().subject(outcome.change.edit)
            if made and made.reaches_all and self.after_class_change:
                self.served.store.database.afterwards(self.after_class_change)
            return outcome and self._reprinted(self.served, outcome)
        Release.open(root)  # so that no lock file is left in a folder that is not a release
        with nullcontext() if self.preview else locked(root), records_at(root) as opened:
            records = opened.with_free_days(self.free_days)
            outcome = self._recorded(records, plan, why)
            try:
                if not self.preview:
                    write_grades(records, self.workers)
            except InputError as error:
                raise StaffError(
                    f"{error} The change itself is recorded: run `autograder feedback {root}` to write the files."
                ) from error
            return outcome and self._reprinted(records, outcome)

    def _recorded(self, records: Records, plan: Callable[[Records], Edit | None], why: str) -> Outcome | None:
        edit = plan(records)
        if edit is None:
            return None
        who = self.by or current_user()
        outcome = records.change(edit, who, why, preview=self.preview, previewed=self.previewed)
        if records.release.on_paper and not self.preview and records.history().subject(edit).action == "regrade":
            settle_all(records, who)  # an answer that nobody has seen may no longer be right
        return outcome

    def _reprinted(self, records: Records, outcome: Outcome) -> Outcome:
        """Put a due date that the change moved on the students' pages. What goes wrong is added to its warnings."""
        edit = outcome.change.edit
        moved = records.history().subject(edit)
        if self.preview or not moved.moves_due:
            return outcome
        if records.store.database.is_writing:  # pages cannot be rolled back, so they wait for the caller's transaction
            records.store.database.afterwards(lambda: self._reprint(records, moved))
            return outcome
        warnings = (*edit.warnings, *self._reprint(records, moved))
        return replace(outcome, change=replace(outcome.change, edit=replace(edit, warnings=warnings)))

    def _reprint(self, records: Records, moved: Edit) -> list[str]:
        from autograder.release.build.due_dates import reprint_due_dates  # it loads the templates

        try:
            with self.reprinting() if self.reprinting else nullcontext(records) as latest:
                seats = [seat for seat in latest.release.enrolled if moved.reaches(seat.student.id)]
                return reprint_due_dates(latest, seats, self.workers)
        except (InputError, OSError) as error:
            return [f"Some worksheets still show the old due date: run the build again to mend them. {error}"]
