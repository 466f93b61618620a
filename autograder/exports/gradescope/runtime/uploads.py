"""Find the answer files among whatever was uploaded."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from autograder.core.answers.answer_file import MAX_FILE_BYTES, AnswerFile, parse_answers
from autograder.core.errors import StudentError

_SIMPLE_NAME = re.compile(r"\w[\w ().@-]*\.(txt|json)", re.IGNORECASE)


class Upload(NamedTuple):
    name: str
    answers: AnswerFile
    modified: float = 0.0


def read_uploads(folder: str) -> tuple[list[Upload], list[str]]:
    """The files that read as text, and why each of the others does not."""
    uploads, faults = [], []
    for name, data, modified, fault in _files(folder):
        try:
            if fault:
                raise StudentError(fault)
            uploads.append(Upload(name, parse_answers(data, name), modified))
        except StudentError as error:
            faults.append(str(error) if str(error).startswith(name) else f"{name}: {error}")
    return uploads, faults


def choose(uploads: Sequence[Upload], answered: Callable[[Upload], int], is_own: Callable[[Upload], bool]) -> Upload:
    """Pick the newest file with answers, passing over a partner's file and a page of working, as `grade` does."""
    useful = list(filter(answered, uploads)) or uploads
    useful = list(filter(is_own, useful)) or useful
    fullest = max(map(answered, useful))
    useful = [each for each in useful if each.answers.variant or 2 * answered(each) >= fullest]
    return max(useful, key=lambda each: (each.modified, _in_counting_order(each.name)))


def _in_counting_order(name: str) -> list[str]:
    pieces = re.split(r"(\d+)", re.sub(r"\.\w+$", "", name))
    return [piece.zfill(20) if piece.isdigit() else piece for piece in pieces]


def _files(folder: str) -> Iterator[tuple[str, bytes, float, str]]:
    """Each file's name, bytes and time, and why it cannot be read. One text file is usual, and needs no imports."""
    try:
        entries = list(os.scandir(folder))
    except FileNotFoundError:
        return
    if len(entries) == 1 and _SIMPLE_NAME.fullmatch(entries[0].name) and entries[0].is_file(follow_symlinks=False):
        with open(entries[0].path, "rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if not data.startswith(b"PK"):
            yield entries[0].name, data, 0.0, ""
            return
    yield from _unpacked(folder)


def _unpacked(folder: str) -> Iterator[tuple[str, bytes, float, str]]:
    from pathlib import Path

    from autograder.files.grid import is_workbook
    from autograder.release.intake.forms import split_table
    from autograder.release.intake.walking import walk
    from autograder.release.roster import Roster

    depth = len(Path(folder).absolute().parts)
    for found in walk(Path(folder)):
        name = "/".join(found.parts[depth:])
        try:
            # A workbook needs a library, so it goes on as it is, to be refused by name.
            table = None if found.fault or is_workbook(found.data) else split_table(found, Roster([]))
        except StudentError as error:
            yield name, b"", 0.0, str(error)
        else:
            yield from ((name, each.data, found.modified, found.fault) for each, _ in table or [(found, None)])
