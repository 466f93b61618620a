"""Gather each student's submissions from a list of paths, and note the files that could not be used."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from pathlib import Path
from typing import NamedTuple

from autograder.core.answers.answer_file import AnswerFile, parse_answers
from autograder.core.answers.part_names import LABEL, is_numbered
from autograder.core.errors import InputError, StudentError
from autograder.core.formula.text import listing
from autograder.release.intake.downloads import Downloads, Origin, is_gradescope_metadata, typed_online
from autograder.release.intake.forms import split_table
from autograder.release.intake.placing import Placer, Submission, heading_of
from autograder.release.intake.walking import Found, Upload, walk
from autograder.release.manifest import OtherVariants
from autograder.release.roster import Roster, Student

_WORKSHEET = re.compile(r"worksheet\.\w+", re.IGNORECASE)
_LABELLED_LINE = re.compile(rf"\s*{LABEL}[\s,;]", re.IGNORECASE)
_HEADER = ("student", "variant", "assignment")
_NO_ANSWERS = 'This file has no answers in it. An answer file has a line such as "1a: 0.971" for each part.'


@dataclass(frozen=True)
class Collected:
    submissions: list[Submission] = field(default_factory=list)  # in the roster's order; each student's oldest first
    unusable: list[tuple[str, str]] = field(default_factory=list)  # the source, and the reason
    senders: dict[str, tuple[Student, ...]] = field(default_factory=dict)  # of an unusable source, where known
    rows: dict[str, bytes] = field(default_factory=dict)  # each unusable row of a form, as an answer file


class _Read(NamedTuple):
    found: Found
    heading: AnswerFile
    origin: Origin | None  # set for a form's row
    within: tuple[str, ...]  # the path of the file that it came from


class _Placed(NamedTuple):
    submission: Submission
    origin: Origin
    found: Found


def collect(
    paths: Sequence[Path | Upload],
    roster: Roster,
    variants: Mapping[str, str],
    others: OtherVariants | None = None,
    zone: tzinfo | None = None,
) -> Collected:
    """Read files, folders and zips. `variants` maps each student's id to the code of their variant."""
    collected = Collected()
    downloads = Downloads(roster, zone)
    files: list[_Read] = []
    failures: list[tuple[Found, str]] = []
    seen = set()
    for found in (found for path in paths for found in walk(path)):
        if (found.parts, hash(found.data)) in seen:
            continue
        seen.add((found.parts, hash(found.data)))
        with _noting_failure(found, failures):
            if found.fault:
                raise StudentError(found.fault)
            if is_gradescope_metadata(found):
                for recovered in downloads.add_gradescope(found):
                    files += _read(recovered, roster, zone, failures)
            else:
                files += _read(found, roster, zone, failures)
    placer = Placer(roster, variants, others)
    by_student: dict[Student, list[_Placed]] = defaultdict(list)
    origins = {}
    for file in files:
        # A download outranks a table inside it: nobody hands in rows for the rest of the class.
        origin = origins[file.found.source] = downloads.origin(file.within) or file.origin or Origin()
        with _noting_failure(file.found, failures):
            for submission in placer.place(file.found, file.heading, origin):
                by_student[submission.student].append(_Placed(submission, origin, file.found))
    for folder, origin in downloads.with_marks():
        for student in origin.submitters:
            if student.id in variants and not any(file.origin is origin for file in by_student[student]):
                # The last upload is unusable. A blank stands in for it, to carry the mark of an earlier one.
                blank = Submission(
                    student, folder.source, b"{}", origin.time, [], variants[student.id], origin.reported
                )
                by_student[student].append(_Placed(blank, origin, folder))
    for student in roster.students:
        attempts = _real_attempts(by_student[student], variants.get(student.id), failures)
        collected.submissions.extend(file.submission for file in _in_order(attempts))
    answered_folders = {file.within[:-1] for file in files}
    claims = {file.found.source: file.heading.student for file in files}
    rows = {file.found.source: file.found.data for file in files if file.origin}
    for found, reason in failures:
        if found.parts and _WORKSHEET.fullmatch(found.parts[-1]) and found.parts[:-1] in answered_folders:
            continue
        origin = origins.get(found.source) or downloads.origin(found.parts) or Origin()
        owner = roster.find(claims.get(found.source) or "") or placer.named_by_path(found.parts)
        if found.source in rows:
            collected.rows[found.source] = rows[found.source]
        collected.senders[found.source] = origin.submitters or ((owner,) if owner else ())
        senders = [student.id for student in origin.submitters if student.id not in reason]
        collected.unusable.append((found.source, reason + (f" Handed in by {', '.join(senders)}." if senders else "")))
    collected.unusable.sort()
    return collected


@contextmanager
def _noting_failure(found: Found, failures: list[tuple[Found, str]]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        failures.append((replace(found, data=b""), str(error)))
    except Exception as error:  # one file must never stop the batch
        reason = f"A fault in autograder ({type(error).__name__}) kept this file from being read. Mark it by hand."
        failures.append((replace(found, data=b""), reason))


def _read(found: Found, roster: Roster, zone: tzinfo | None, failures: list[tuple[Found, str]]) -> list[_Read]:
    found = replace(found, data=typed_online(found) or found.data)
    files = []
    for piece, origin in split_table(found, roster, zone) or [(found, None)]:
        with _noting_failure(piece, failures):
            if not piece.data.strip():
                raise StudentError("This file is empty. It may have been handed in before it was saved.")
            answers = parse_answers(piece.data, found.parts[-1])
            if not (_is_surely_answers(answers) or any(len(name.split()) == 1 for name, _ in answers.fields)):
                raise StudentError(_NO_ANSWERS)
            if _WORKSHEET.fullmatch(found.parts[-1]) and not any(is_numbered(name) for name, _ in answers.fields):
                raise StudentError("This is part of the worksheet, not an answer file. Use answers.txt.")
            files.append(_Read(piece, heading_of(answers), origin, found.parts))
    return files


def _is_surely_answers(answers: AnswerFile) -> bool:
    """Whether a file has labels or the opening lines. Bare ids, as in `b = 3`, look like any script or note."""
    if any(name in ("student", "variant") or is_numbered(name) for name, _ in answers.fields):
        return True
    return any(_LABELLED_LINE.match(line[:100]) for line in answers.lines)


def _is_untouched(answers: AnswerFile) -> bool:
    values = (value for name, value in answers.fields if name not in _HEADER)
    unnamed = (line for line in answers.lines if line.strip() and not re.search("^#|:", line.strip()))
    return not any(values) and not any(unnamed)


def _real_attempts(files: list[_Placed], own_variant: str | None, failures: list[tuple[Found, str]]) -> list[_Placed]:
    """One student's files, without what came along with their answers: a script, or a partner's own answer file."""
    if len(files) < 2:
        return files
    if any(_is_surely_answers(file.submission.answers) for file in files):
        failures += [(file.found, _NO_ANSWERS) for file in files if not _is_surely_answers(file.submission.answers)]
        files = [file for file in files if _is_surely_answers(file.submission.answers)]
    own = (file.submission for file in files if file.submission.variant == own_variant)
    answered_at = {each.submitted_at for each in own if not _is_untouched(each.answers)}
    return [
        file
        for file in files
        if file.submission.variant == own_variant or file.submission.submitted_at not in answered_at
    ]


def _in_order(files: list[_Placed]) -> list[_Placed]:
    """Sort one student's files, oldest first. Where the download does not settle which is last, flag the last."""
    if len(files) < 2:
        return files
    files = sorted(files, key=_age)
    before, last = files[-2:]
    fullest = max((file for file in files if _age(file)[0] == _age(last)[0]), key=_fullness)
    if _is_side_note(last, fullest):
        files.sort(key=lambda file: not _is_side_note(file, fullest))
        doubt = f"{last.found.source} was handed in too, with fewer answers. Check that it changes nothing."
        files[-1].submission.flags.append(doubt)
    elif _age(before)[:3] == _age(last)[:3] and before.submission.raw != last.submission.raw:
        doubt = f"Nothing says whether this or {before.found.source} was handed in last. Check which should count."
        last.submission.flags.append(doubt)
    if len(accounts := sorted({file.origin.account for file in files} - {""})) > 1:
        doubt = f"Files in this student's name came from {listing(accounts)}. Check which is theirs."
        for file in files:
            file.submission.flags.append(doubt)
    return files


def _fullness(file: _Placed) -> int:
    return sum(bool(value) for name, value in file.submission.answers.fields if name not in _HEADER)


def _is_side_note(file: _Placed, fullest: _Placed) -> bool:
    """Whether this is working or a read-me that came with the answer file, and so must not replace it."""
    return not file.submission.answers.variant and 2 * _fullness(file) < _fullness(fullest)


def _age(file: _Placed) -> tuple[float, bool, int, float, list[str]]:
    time = file.submission.submitted_at
    name = re.sub(r"\.\w+$", "", file.found.source)
    numbered = [piece.zfill(20) if piece.isdigit() else piece for piece in re.split(r"(\d+)", name)]
    has_work = not _is_untouched(file.submission.answers)
    return time.timestamp() if time else 0.0, has_work, file.origin.order, file.found.modified, numbered
