"""Read an answer file, and match it to a sheet."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice

from autograder.core.answers.answer_json import is_json, read_json_entries
from autograder.core.answers.answer_lines import Entry, LineReader, is_comment
from autograder.core.answers.decoding import decode, refuse_known_formats
from autograder.core.answers.part_names import SEPARATOR, Names, fold, is_numbered, undecorated
from autograder.core.errors import StudentError, students_own_file
from autograder.core.formula.text import one_line
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Sheet

MAX_FILE_BYTES = 1_000_000
MAX_LINES = 10_000
MAX_NOTES = 20

_CLAIMS = ("student", "variant", "assignment")
_CLAIM_SPELLINGS = {"student id": "student", "student email": "student", "variant code": "variant"}
# What people put at the top of a page. These lines are not answers, and need no note.
_HEADINGS = frozenset({"name", "student name", "email", "e-mail", "id", "sid", "login", "date", "course", "section"})
_COMMENT = lazy_pattern(r"(?:^|\s)#")
_WORDS = lazy_pattern(r"[^\W\d]{2,} \w")
_MARKUP = (
    (lazy_pattern(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html)", re.IGNORECASE), "a web page"),
    (lazy_pattern(r"(?:%.*\n|\n)*\\documentclass"), "a LaTeX document"),
)


@dataclass(frozen=True)
class Matched:
    """An answer file's answers by the id of each part in the assignment. Blank parts are left out."""

    answers: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)  # why what was given for a part cannot be marked
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class AnswerFile:
    """A file that has been read. What its lines mean depends on the sheet, so that waits for `match`."""

    lines: tuple[str, ...] = ()  # of a text file
    pairs: tuple[tuple[str, str], ...] = ()  # of a JSON file
    notes: tuple[str, ...] = ()  # on how it was decoded

    @property
    def student(self) -> str | None:
        return self._claim("student")

    @property
    def variant(self) -> str | None:
        return self._claim("variant")

    @property
    def assignment(self) -> str | None:
        return self._claim("assignment")

    @cached_property
    def fields(self) -> list[tuple[str, str]]:
        """Each `name: value` as it looks without a sheet, with the name folded. Enough to tell whose file this is."""
        fields = [(_field_name(name), value) for name, value in self.pairs]
        for line in self.lines:
            if line and not is_comment(line) and (separator := SEPARATOR.search(line)):
                name, value = line[: separator.start()], line[separator.end() :]
                value = _COMMENT.split(value, maxsplit=1)[0] if "#" in value else value
                fields.append((_field_name(name), value.strip()))
        return fields

    def match(self, sheet: Sheet) -> Matched:
        names = Names(sheet)
        reader = LineReader(sheet, names)
        entries = [Entry(0, name, answer, names.find(name)) for name, answer in self.pairs]
        entries = _without_header([*entries, *reader.entries(self.lines)])
        entries = _without_remarks([entry for entry in entries if entry.answer])
        entries, collisions = _with_collisions_settled(entries, names)
        entries, scratch = _without_scratch_work(entries, names)
        given = defaultdict(list)
        for entry in entries:
            if entry.part:
                given[entry.part].append(entry)
        refused = {part: why for part, each in given.items() if (why := _refusal(each, names.steps[part].label))}
        every_note = chain(
            self.notes,
            self._notes_on_claims(sheet, names),
            collisions,
            scratch,
            (_note_on(entry, names) for entry in entries if not entry.part),
            self._notes_on_comments(reader, given) if len(given) < len(names.steps) else (),
        )
        notes = list(islice(filter(None, every_note), MAX_NOTES + 1))
        if len(notes) > MAX_NOTES:
            notes[-1] = "More lines like these were not read."
        return Matched({part: each[0].answer for part, each in given.items() if part not in refused}, refused, notes)

    def _notes_on_claims(self, sheet: Sheet, names: Names) -> Iterator[str]:
        for claim in ("student", "variant"):
            values = {fold(value) for name, value in self.fields if name == claim and value}
            if len(values) > 1 and not names.find(claim):
                yield f'The file has "{claim}:" lines that differ. The first one was used.'
        # Only the numbers are compared, since "HW3" is a fair name for "Homework 3".
        theirs, ours = (set(re.findall(r"[1-9]\d*", title or "")) for title in (self.assignment, sheet.title))
        if self.assignment and theirs and ours and theirs.isdisjoint(ours) and not names.find("assignment"):
            yield f'The file says it is for "{_shortened(self.assignment)}", but this is "{sheet.title}".'

    def _notes_on_comments(self, reader: LineReader, answered: Container[str]) -> Iterator[str]:
        for number, line in enumerate(self.lines, 1):
            hidden = reader.named(line.strip().lstrip("#＃/ "), number) if is_comment(line) else None
            if hidden and hidden.part not in answered and is_numbered(hidden.name) and _is_value(hidden.answer):
                yield f"Line {number} is a comment, so its answer to {hidden.name} was not read. Remove the #."

    def _claim(self, wanted: str) -> str | None:
        value = next((value for name, value in self.fields if name == wanted and value), "")
        return undecorated(value.rstrip(",;")) or None


@students_own_file()
def parse_answers(data: bytes, name: str) -> AnswerFile:
    """Read a text or JSON answer file. `name` is what messages call it."""
    if len(data) > MAX_FILE_BYTES:
        refuse_known_formats(data, name)  # a scan or a photo is better named for what it is
        raise StudentError(
            f"{name} is over {MAX_FILE_BYTES // 10**6} MB, too large for an answer file. Use answers.txt."
        )
    guesses: list[str] = []
    text = decode(data, name, guesses.append)
    notes = tuple("This file" + each.removeprefix(name) for each in guesses)  # `name` may be a path of the staff's
    for pattern, what in _MARKUP:
        if pattern.match(text):
            raise StudentError(
                f"{name} is {what}, not an answer file. Type the answers into answers.txt, and use that."
            )
    if is_json(text):
        answers = AnswerFile(pairs=tuple(read_json_entries(text, name)), notes=notes)
    else:
        answers = AnswerFile(lines=tuple(text.rstrip().split("\n")), notes=notes)
    if len(answers.lines) + len(answers.pairs) > MAX_LINES:
        raise StudentError(f"{name} has over {MAX_LINES:,} lines, too many for an answer file. Keep only the answers.")
    return answers


def _field_name(name: str) -> str:
    name = undecorated(fold(name[:200])).replace("_", " ")
    return _CLAIM_SPELLINGS.get(name, name)


def _without_header(entries: list[Entry]) -> list[Entry]:
    """Drop the `student:` and `variant:` lines, but not the answer to a part that has such an id."""
    fields = [_field_name(entry.name) for entry in entries]
    opening = next((index for index, name in enumerate(fields) if name not in _CLAIMS), len(fields))
    has_header = {"student", "variant"} <= set(fields[:opening])
    header = set()
    for claim in _CLAIMS:
        places = [index for index, name in enumerate(fields) if name == claim]
        if places and (len(places) > 1 or (has_header and places[0] < opening)):
            header.add(places[0])
    return [
        entry
        for index, entry in enumerate(entries)
        if index not in header and (entry.part or fields[index] not in _CLAIMS)
    ]


def _without_remarks(entries: list[Entry]) -> list[Entry]:
    """Drop remarks on a part that is answered: `1b took me ages` is not a second answer to 1b."""
    answered = {entry.part for entry in entries if entry.separator}
    return [
        entry for entry in entries if entry.separator or entry.part not in answered or not _WORDS.match(entry.answer)
    ]


def _with_collisions_settled(entries: list[Entry], names: Names) -> tuple[list[Entry], list[str]]:
    """Settle a name such as `1.b`, both an id and a label. The id wins, unless its part is answered by label too."""
    by_label = [names.by_label(entry.name) if entry.part else None for entry in entries]
    answered = {entry.part for entry in entries}
    labelled = {entry.part for entry, other in zip(entries, by_label, strict=True) if other and other == entry.part}
    settled, notes = [], []
    for entry, other in zip(entries, by_label, strict=True):
        if (part := entry.part) and other and other not in answered:
            if part in labelled:
                entry = entry._replace(part=other)
            elif labelled:
                taken, meant = names.steps[part].label, names.steps[other].label
                notes.append(
                    f'{_place(entry)}"{entry.name}" is the id of part {taken}, and was read as that. '
                    f"For part {meant}, write {meant}."
                )
        settled.append(entry)
    return settled, notes


def _without_scratch_work(entries: list[Entry], names: Names) -> tuple[list[Entry], list[str]]:
    """Drop working such as `w = ...`, where `w` is the id of a part that is answered under its label."""
    labelled = {entry.part: entry for entry in entries if entry.part and names.by_label(entry.name) == entry.part}
    kept, notes = [], []
    for entry in entries:
        own = labelled.get(entry.part or "")
        is_bare_id = entry.name[:1].isalpha() and names.by_label(entry.name) != entry.part
        if own and is_bare_id and entry.line and entry.answer != own.answer:
            notes.append(f'{_place(entry)}"{entry.name}" was taken as working, since {own.name} has its own answer.')
        else:
            kept.append(entry)
    return kept, notes


def _refusal(repeats: list[Entry], label: str) -> str:
    if len({" ".join(entry.answer.split()) for entry in repeats}) == 1:
        return repeats[0].doubt if all(entry.doubt for entry in repeats) else ""
    given = [
        f'"{_shortened(entry.answer)}"' + (f" on line {entry.line}" if entry.line else "") for entry in repeats[:3]
    ]
    return f"{label} is answered more than once: {' and '.join(given)}. Keep one answer."


def _note_on(entry: Entry, names: Names) -> str:
    if _field_name(entry.name) in _HEADINGS:
        return ""
    if entry.name and (is_numbered(entry.name) or len(entry.name.split()) <= 2):
        return (
            f'{_place(entry)}"{_shortened(entry.name)}" is not a label on this sheet, so its answer was not read. '
            + names.suggestion(entry.name)
        )
    if _is_value(entry.answer):
        example = next((step.label for step in names.steps.values()), "1a")
        return (
            f'{_place(entry)}"{_shortened(entry.answer)}" has no label, so it was not read. '
            f'Start the line with a label and a colon, as in "{example}: ".'
        )
    return ""


def _is_value(text: str) -> bool:
    """Whether text looks more like an answer than like prose or a heading."""
    if re.match(r"(?i)(problem|question|part|homework|hw|page|exercise)\W*\d", text):
        return False
    return any(char.isdigit() for char in text) and len(re.findall(r"[^\W\d]{3,}", text)) <= 3


def _place(entry: Entry) -> str:
    return f"Line {entry.line}: " if entry.line else ""


def _shortened(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= 40 else f"{text[:39]}…"
