"""Tell a student how their answer file reads, with no key at hand. This needs only the standard library."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from autograder.core.answers.answer_file import AnswerFile, parse_answers
from autograder.core.answers.variant_code import code_key
from autograder.core.errors import InputError
from autograder.core.formula.reader import Unreadable
from autograder.core.kinds import kind_of
from autograder.core.kinds.repeating import spelt_out
from autograder.core.marking.result import Result
from autograder.core.problem.model import Problem, Sheet, Step

if TYPE_CHECKING:
    from pathlib import Path

FORMAT = 1
FORMAT_FILE = "worksheet.json"
NOT_MARKED = "Your answers are not yet marked. This shows only how each will be read, not whether it is right."

# The file's one outer name. No part could be called this, so handed in by mistake it is not taken for answers.
_HEADING = "how the answers are read"


class PartFormat(NamedTuple):
    id: str
    label: str
    status: Literal["readable", "unreadable", "blank", "manual"]
    typed: str = ""
    read_as: str | None = None
    advice: str = ""


class FormatReport(NamedTuple):
    title: str
    parts: tuple[PartFormat, ...]
    notes: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {"marked": False, "parts": [part._asdict() for part in self.parts], "notes": [*self.notes, NOT_MARKED]}


def describe_parts(sheet: Sheet) -> str:
    """The text of worksheet.json: what reading a sheet's answers needs, and nothing that marking them does."""
    return json.dumps({_HEADING: _described(sheet)}) + "\n"


def without_keys(sheet: Sheet) -> Sheet:
    """The sheet as a student's own check sees it."""
    return _keyless(_described(sheet))


def check_format(answers: Path, handout: Path | None = None) -> FormatReport:
    """Report how an answer file reads. `handout` is worksheet.json or its folder; by default, the answers' folder."""
    typed = parse_answers(answers.read_bytes(), str(answers))
    handout = handout or answers.parent
    return read_answers(_keyless_sheet(handout / FORMAT_FILE if handout.is_dir() else handout), typed)


def read_answers(sheet: Sheet, typed: AnswerFile) -> FormatReport:
    matched = typed.match(sheet)
    meant = {
        name: text
        for each in sheet.problems
        for name, text in spelt_out(each, matched.answers, f"{each.number}.").items()
    }
    parts = tuple(
        _read_part(name, step, meant[name], matched.refused.get(name))._replace(typed=matched.answers.get(name, ""))
        for name, step in sheet.parts()
    )
    return FormatReport(sheet.title, parts, (*_header_notes(sheet, typed), *matched.notes))


def _header_notes(sheet: Sheet, typed: AnswerFile) -> list[str]:
    notes = []
    if not typed.student:
        notes.append("The file does not say whose it is. Put back the `student:` line from your answers.txt.")
    if typed.variant and code_key(typed.variant) != code_key(sheet.variant):
        notes.append(
            f"The file is for variant {typed.variant}, but this worksheet is variant {sheet.variant}. "
            "Use the answers.txt that came with your worksheet."
        )
    return notes


def _read_part(name: str, step: Step, text: str, refusal: str | None) -> PartFormat:
    if refusal:
        return PartFormat(name, step.label, "unreadable", text, advice=refusal)
    kind = kind_of(step)
    if kind.by_hand:
        return PartFormat(name, step.label, "manual", text, advice="A person marks this part.")
    if not text.strip():
        return PartFormat(name, step.label, "blank", advice=f"Write {kind.hint(step)}.")
    try:
        return PartFormat(name, step.label, "readable", text, kind.read(text, step).shown)
    except Unreadable as error:
        return PartFormat(name, step.label, "unreadable", text, advice=str(error))
    except Exception:  # as in marking, a fault of ours must not cost the other answers
        return PartFormat(name, step.label, "manual", text, advice="This check could not tell how it will be read.")


def _described(sheet: Sheet) -> dict[str, Any]:
    problems = [{"number": each.number, "parts": list(map(_public, each.parts))} for each in sheet.problems]
    return {"format": FORMAT, "title": sheet.title, "variant": sheet.variant, "problems": problems}


def _public(part: Step) -> dict[str, Any]:
    spec = {name: part.spec[name] for name in kind_of(part).public_spec if name in part.spec}
    exact = bool(part.tolerance.get("exact"))
    if exact:
        spec.pop("finished", None)  # the grader waives it for an irrational key, which must not show
    shape = kind_of(part).outline(part)
    return {"id": part.id, "label": part.label, "kind": part.kind, "spec": spec, "exact": exact, "shape": shape}


def _keyless_step(part: dict[str, Any]) -> Step:
    tolerance = {"exact": True} if part["exact"] else {}
    keys, label, spec = [part["shape"]], part["label"], part["spec"]
    return Step(part["id"], part["kind"], None, keys, None, label=label, tolerance=tolerance, spec=spec)


def _keyless(described: dict[str, Any]) -> Sheet:
    problems = (
        Problem("", "", (), tuple(map(_keyless_step, each["parts"])), each["number"]) for each in described["problems"]
    )
    return Sheet(described["title"], described["variant"], tuple(problems))


def _keyless_sheet(path: Path) -> Sheet:
    try:
        stored = json.loads(path.read_bytes())[_HEADING]
        if stored["format"] > FORMAT:
            raise InputError(f"{path} was written by a newer version of autograder. Upgrade to use it.")
        return _keyless(stored)
    except FileNotFoundError as error:
        raise InputError(
            f"{path} is missing. It came with your worksheet: put it beside your answers, or give --handout FOLDER."
        ) from error
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not the {FORMAT_FILE} that came with a worksheet. Get a fresh copy.") from error


def nothing_was_read(sheet: Sheet, result: Result) -> bool:
    """Whether there are answers, and none is readable. Such a file costs no attempt, wherever it is handed in."""
    # A waived part's status no longer says whether its answer was read.
    waived = {f"{each.number}.{step.id}" for each in sheet.problems for step in each.parts if step.waived}
    given = [part for part in result.parts if part.id not in waived and (part.typed or part.status == "unreadable")]
    return bool(given) and all(part.status == "unreadable" for part in given)
