"""Check what an instructor asks of `regrade` against every variant, before anything is marked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from autograder.bank.validation import located, suggestion, validated
from autograder.core.errors import StaffError
from autograder.core.formula.reader import Unreadable, read_formula
from autograder.core.formula.text import abridged, counted
from autograder.core.formula.tree import names_in
from autograder.core.problem.model import Problem
from autograder.release.changes.regrade import Action, Regrade, names
from autograder.release.manifest import is_version
from autograder.release.records import Records
from autograder.release.records.history import Edit
from autograder.solver.settings import Tolerance

_MOST_LISTED = 12
# For each way to regrade: the action that the log stores, and the change in words.
_OPTIONS: dict[str, tuple[Action, str]] = {
    "tolerance": ("tolerance", "Also accept answers within {given} for {parts}"),
    "accept": ("answer", 'Accept the answer "{given}" for {parts}'),
    "accept-mistake": ("mistake", "Accept the mistake {given} for {parts}"),
    "accept-formula": ("formula", "Accept {given} for {parts}"),
    "convention": ("convention", "Accept the convention {given} for {parts}"),
    "full-marks": ("full-marks", "Give full marks for {parts}"),
    "drop": ("drop", "Drop {parts}"),
}


@dataclass
class _Survey:
    """What the patterns name, over all the variants."""

    parts: dict[str, None] = field(default_factory=dict)  # every part there is
    unmatched: set[str] = field(default_factory=set)
    changed: dict[str, None] = field(default_factory=dict)
    variants: set[str] = field(default_factory=set)
    keys: set[str] = field(default_factory=set)
    mistakes: set[str] = field(default_factory=set)
    conventions: set[str] = field(default_factory=set)
    is_new_convention: bool = False
    problems: set[int] = field(default_factory=set)
    emptied: set[int] = field(default_factory=set)  # problems that a drop leaves with no points

    def add(self, regrade: Regrade, problem: Problem, variant: str) -> None:
        for step in problem.parts:
            self.parts[f"{step.label} ({step.id})"] = None
            if matching := {pattern for pattern in regrade.parts if names(pattern, problem.number, step)}:
                self.unmatched -= matching
                self.mistakes.update(problem.feedback)
                self.conventions.update(problem.conventions, problem.unset_conventions)
        steps = regrade.steps(problem, variant)
        if not steps:
            return
        self.variants.add(variant)
        self.problems.add(problem.number)
        self.changed.update({f"{step.label} ({step.id})": None for step in steps})
        if regrade.action == "answer":
            self.keys.update(repr(step.key) for step in steps)
        if regrade.action == "convention":
            self.is_new_convention |= any(str(problem.conventions.get(n)) != str(v) for n, v in regrade.value.items())
        if regrade.action == "drop" and sum(step.points for step in steps) == problem.points > 0:
            self.emptied.add(problem.number)


def plan_regrade(
    records: Records, parts: Sequence[str], option: str, given: str, never_lower: bool, students: Sequence[str]
) -> Edit:
    """Plan a regrade. `given` is the option's value as typed, and `students` limits it to their variants."""
    if not parts or option not in _OPTIONS:
        raise StaffError(f"Give the parts to regrade, and one of these ways to: {', '.join(_OPTIONS)}.")
    action, words = _OPTIONS[option]
    seats = list(map(records.release.find, students))
    # A script may have been written on another variant than its student's own.
    only = sorted(
        {records.grade(seat.student.id).variant if records.release.on_paper else seat.variant for seat in seats}
    )
    regrade = Regrade(action, list(parts), _value(action, given), never_lower, only)
    variants = only or records.release.variants
    survey = _Survey(unmatched=set(parts))
    for variant in variants:
        for problem in records.sheet(variant).problems:
            survey.add(regrade, problem, variant)
    _check(regrade, given, survey)

    what = words.format(given=given, parts=", ".join(parts))
    what += (f", in variant {', '.join(only)}" if only else "") + (", lowering no mark" if never_lower else "")
    reach = f"{_some(survey.changed)}, in {len(survey.variants)} of {len(records.release.variants)} variants"
    warnings = [
        f"Nothing is left of problem {number}, so its points come off the total." for number in sorted(survey.emptied)
    ]
    typed = records.history().typed.values()
    if not only and (count := sum(not (survey.problems - survey.emptied).isdisjoint(each) for each in typed)):
        warnings.append(
            f"For {counted(count, 'student')}, a mark was typed for the whole problem. It does not say what each part "
            "earned, so it is not worked out again. Check those marks against the paper."
        )
    if shared := list(filter(is_version, only)):
        warnings.append(
            f"This reaches everyone who sat version {', '.join(shared)}. Change one student's mark with "
            "`autograder override`."
        )
    if len(survey.keys) > 1:
        warnings.append(
            f'These parts have {len(survey.keys)} different keys, and "{given}" would be right for them all. '
            "For drawn data, consider --accept-formula, --accept-mistake or --only."
        )
    return Edit("regrade", what, vars(regrade), reach, tuple(warnings))


def _some(items: Iterable[str]) -> str:
    return abridged(sorted(items), _MOST_LISTED)


def _value(action: Action, given: str) -> Any:
    if action == "tolerance":
        with located("--tolerance"):
            return validated(Tolerance, _table(given, "abs=0.01")).frozen()
    if action == "convention":
        with located("--convention"):
            return _table(given, "margin=half")
    if action == "formula":
        try:
            formula = read_formula(given, variables=["key"])
        except Unreadable as reason:
            raise StaffError(f"--accept-formula: {reason}") from None
        if names_in(formula, "var") != ["key"]:
            raise StaffError('--accept-formula: give a formula of the word key, such as "key/2" or "-key".')
        return formula
    return given.strip()


def _table(given: str, example: str) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for setting in given.split(","):
        name, _, value = (each.strip() for each in setting.partition("="))
        if not name or not value:
            raise StaffError(f"give a name and a value, as in {example}, not {given!r}.")
        is_whole = value.isascii() and value.isdigit()
        table[name] = int(value) if is_whole else {"true": True, "false": False}.get(value.lower(), value)
    return table


def _check(regrade: Regrade, given: str, survey: _Survey) -> None:
    if survey.unmatched:
        raise StaffError(
            f"No part matches {min(survey.unmatched)!r}. Give a label, an id, a glob such as '1.gain.*', or a "
            f"problem's number. The parts are: {_some(survey.parts)}."
        )
    if survey.emptied and regrade.never_lower:
        raise StaffError(
            f"Dropping all of problem {min(survey.emptied)} takes its points off the total, so marks would fall. "
            "To lower none, use --full-marks."
        )
    if regrade.action == "convention" and survey.changed and not survey.is_new_convention:
        raise StaffError(f"{given} is the convention that was issued. Give the other one.")
    if survey.changed:
        return
    if regrade.action == "mistake":
        known = f"Choose from: {', '.join(sorted(survey.mistakes))}." if survey.mistakes else "They have none."
        raise StaffError(f"These parts have no named mistake {given!r}. {known}")
    if regrade.action == "convention":
        unknown = min(regrade.value.keys() - survey.conventions, default=given)
        raise StaffError(
            f"This problem has no convention {unknown!r}. {suggestion(unknown, sorted(survey.conventions))}"
        )
    reasons = {
        "answer": f'"{given}" cannot be read as an answer to these parts. Type it as a student would.',
        "formula": f"{given} cannot be worked out for these parts. Their keys must be numbers, vectors or matrices.",
        "tolerance": "A person marks these parts, so they have no tolerance. Use `autograder override`.",
    }
    raise StaffError(reasons.get(regrade.action, "These parts have been dropped already. `autograder undo` restores."))
