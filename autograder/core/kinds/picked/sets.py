"""A set of row numbers or other numbers, or of a part's options."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from autograder.core.formula.plain import plain_number
from autograder.core.formula.reader import Unreadable
from autograder.core.formula.reader.limits import check_length, quoted
from autograder.core.formula.reader.readings import normalised, readings
from autograder.core.formula.reader.working import members
from autograder.core.formula.text import listing
from autograder.core.formula.values import Value
from autograder.core.kinds.base import RIGHT, Control, Kind, Match, NoField, QuizField, Reading, Syntax
from autograder.core.kinds.numeric.shared import is_number, json_number, notation_of, valued, write_number
from autograder.core.kinds.picked.options import (
    in_other_number,
    names_a_rival,
    option_text,
    options_of,
    spellings_of,
    without_nouns,
)
from autograder.core.kinds.remarks import Remark
from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Step
from autograder.core.problem.tolerance import within

MAX_MEMBERS = 200
COUNTED_FROM_ZERO = "Check how you numbered them: the first row is 1, not 0."
VALUES_FOR_ROWS = "Give the row numbers from the table's first column, not the values in those rows."
_EMPTY = lazy_pattern(
    r"none(?: of (?:them|these|the above))?|nothing|(?:the )?empty(?: set)?|(?:set)?[{\[(] ?[}\])]", re.IGNORECASE
)
_ROW_WORD = lazy_pattern(
    r"(?<![a-z])(?:(?:data )?points?|rows?|examples?|samples?|instances?|ind(?:ex|ices)|support vectors?|neighbou?rs?"
    r"|numbers?|nos?\.?|svs?|alpha|[xpa])"
    r"[ _]?(?:\^?\({1,2}([0-9]+)\){1,2}|\^?(?=[0-9#{\[]))|#|(?<=[0-9])(?:st|nd|rd|th)\b",
    re.IGNORECASE,
)
_BARE_SET = lazy_pattern(r"(\{)?([0-9]{1,6}(?:, ?[0-9]{1,6}){0,99})(?(1)\})")
_RANGE = lazy_pattern(r"[0-9](?:-| - | to |\.\.+|:)[0-9]")
_BETWEEN_OPTIONS = lazy_pattern(r"([,;&，、]|\s+)")


class SetKind(Kind):
    rounded = may_be_approximate = False
    syntax = Syntax.MEMBERS
    quiz: QuizField | NoField = "ticks"

    def hint(self, step: Step) -> str:
        if options := options_of(step):
            return f"any of {listing(options)}, separated by commas; or none"
        return "a set {a, b, ...}"

    def parse(self, text: str, step: Step) -> Reading:
        check_length(text)
        value = _options(text, step) if options_of(step) else _numbers(text, step)
        return Reading(value, _braced(value, step))

    def offers_another(self, remark: Remark, reading: Reading, step: Step) -> bool:
        if re.fullmatch("k ?= ?[0-9]+", remark.words):  # how many neighbours there are
            return False
        return names_a_rival(remark, reading.value, step) or super().offers_another(remark, reading, step)

    def compare(self, reading: Reading, target: Value, step: Step) -> Match:
        if options_of(step):
            target = frozenset(option_text(member, step) for member in target)
        if reading.value == target:
            return RIGHT
        missed, extras = target - reading.value, set(reading.value - target)
        for key in sorted(member for member in missed if is_number(member) and member != int(member)):
            near = [typed for typed in sorted(extras) if within(typed, key, step.tolerance)]
            if near:
                missed, extras = missed - {key}, extras - {near[0]}
        if not missed and not extras:
            return RIGHT
        share = Fraction(max(0, len(target) - len(missed) - len(extras)), len(target) or 1)
        faults = ["something is missing"] * bool(missed) + ["something does not belong"] * bool(extras)
        note = _near_miss(reading.value, target, step) if step.rules >= 2 and not options_of(step) else ""
        return Match(share, note or (f"Partly right: {' and '.join(faults)}." if share else ""))

    def write(self, value: Value, step: Step) -> str:
        return _braced(value, step, lambda member: write_number(member, step))

    def to_json(self, value: Value, step: Step) -> Any:
        return sorted(member if isinstance(member, str) else json_number(member) for member in value)

    def slip(self, value: Value, step: Step) -> Value:
        others = step.spec.get("options", [Fraction(1), Fraction(2)])
        return value - {min(value)} if len(value) > 1 else value | set(others)

    def control(self, step: Step) -> Control:
        return Control("ticks" if options_of(step) else "text")


def _near_miss(typed: frozenset[Value], target: frozenset[Value], step: Step) -> str:
    """Say so where row numbers were counted from 0, or the rows' values were given for them.

    The step's `rows` has the numbers in each row of the table.
    """
    if not target or not all(is_number(row) and row >= 1 and not row % 1 for row in target):
        return ""
    rows = step.spec.get("rows", ())
    if {member + 1 for member in typed} == target and (len(typed) > 1 or 0 in typed):
        return COUNTED_FROM_ZERO
    if not rows:
        return "The members here are whole numbers, such as row numbers." if any(each % 1 for each in typed) else ""
    if 0 in typed and typed <= set(range(len(rows))) and not _are_values(typed, target, rows):
        return COUNTED_FROM_ZERO
    is_beyond = not typed <= set(range(1, len(rows) + 1))
    return VALUES_FOR_ROWS if is_beyond or (len(typed) > 1 and _are_values(typed, target, rows)) else ""


def _are_values(typed: frozenset[Value], target: frozenset[Value], rows: list[list[float]]) -> bool:
    """Whether the members are a column of the target's rows, or the first two cells of a lone one."""
    chosen = [rows[int(row) - 1] for row in target if row <= len(rows)]
    columns = [*zip(*chosen, strict=False), *(row[:2] for row in chosen if len(chosen) == 1)]
    return set(map(float, typed)) in map(set, columns)


def _braced(value: Value, step: Step, written: Callable[[Value], str] = plain_number) -> str:
    if not (options := options_of(step)):
        return "{" + ", ".join(map(written, sorted(value))) + "}"
    chosen = {option_text(member, step) for member in value}
    return "{" + ", ".join(option for option in options if option in chosen) + "}"


def _numbers(text: str, step: Step) -> frozenset[Value]:
    if bare := _BARE_SET.fullmatch(text):
        return frozenset(Fraction(int(member)) for member in bare[2].split(","))
    text = members(re.sub(r"(?<![\w])i ?= ?", "", normalised(text)))[-1]
    if _EMPTY.fullmatch(text):
        return frozenset()
    text = _ROW_WORD.sub(lambda found: f" {found[1] or ''}", text)
    text = re.sub(r",? ?(?:\band\b|&)", ",", text, flags=re.IGNORECASE).removesuffix(" only").removeprefix("only ")
    if step.rules >= 2 and re.search(r"[0-9}] +\(", text):
        raise Unreadable("It has something in brackets after a member. List only the members, as in {1, 2, 3}.")
    if _RANGE.search(text):
        raise Unreadable("It has a range or a subtraction. List every member, as in {1, 2, 3}.")
    # Members are usually row numbers, so a comma is a decimal mark only where semicolons do the separating.
    if ";" in text and re.search("[0-9],[0-9]", text):
        if step.spec.get("decimal") != "comma" and not re.search("(?<![0-9])0,[0-9]", text):
            raise Unreadable("It is not clear what the commas mean. Write {1, 2, 5}, or {1.5, 2.5} for decimals.")
        text = re.sub(r"(?<=[0-9]),(?=[0-9])", ".", text)
    text = re.sub(r"(?<=[0-9]) +(?=[0-9])", ", ", text.replace(",", ", "))
    found = next(valued(readings(text, notation_of(step), (True,))))
    if isinstance(found, Unreadable):
        raise found
    value = (found[1],) if is_number(found[1]) else found[1]
    if not isinstance(value, (tuple, frozenset)) or not all(map(is_number, value)):
        raise Unreadable("Give the members as numbers, such as row numbers: {1, 2, 3}.")
    if len(value) > MAX_MEMBERS:
        raise Unreadable(f"It has more than {MAX_MEMBERS} members. Check the list.")
    return frozenset(value)


def _options(text: str, step: Step) -> frozenset[str]:
    text = text.strip()
    if text in options_of(step):
        return frozenset([text])
    tidied = text.replace("\\{", "{").replace("\\}", "}").rstrip(".")
    inner = [each[1:-1] for each in (text, tidied, tidied.strip("$")) if each[:1] + each[-1:] in ("{}", "[]", "()")]
    for candidate in dict.fromkeys([*inner, text, tidied]):
        if (chosen := _listed_options(candidate, step)) is not None:
            return chosen
    try:
        last = members(normalised(text))[-1]
    except Unreadable:
        last = text
    if _EMPTY.fullmatch(last):
        return frozenset()
    if len(set(last.lower())) == len(last) and last.isalpha() and all(len(each) == 1 for each in options_of(step)):
        last = ", ".join(last)  # AC
    if last != text and (chosen := _listed_options(last.strip("{}[]"), step)):
        return chosen
    if (
        chosen := _listed_options(without_nouns(last, step).removeprefix("both ").removesuffix(" only"), step)
        if step.rules >= 2
        else None
    ):
        return chosen
    options = listing(options_of(step))
    raise Unreadable(f"{quoted(text)} is not a list of the options. Choose from {options}, separated by commas.")


def _listed_options(text: str, step: Step) -> frozenset[str] | None:
    """Take the longest option at each place, since an option may itself hold a comma, a space or "and"."""
    pieces = _BETWEEN_OPTIONS.split(text)
    if len(pieces) > 2 * MAX_MEMBERS:
        return None
    spellings = [*options_of(step), *map(str, step.spec.get("aliases", ()))]
    known = spellings_of(step)
    longest = max(len(_BETWEEN_OPTIONS.split(spelling)) for spelling in spellings)
    chosen, at = set(), 0
    while at < len(pieces):
        if not pieces[at]:
            at += 2
            continue
        for end in range(min(len(pieces), at + longest), at, -2):
            if option := known.spelled(word := "".join(pieces[at:end])) or in_other_number(word, step):
                chosen.add(option)
                at = end + 1
                break
        else:
            if pieces[at].lower() != "and":
                return None
            at += 2
    return frozenset(chosen) if chosen or not text.strip() else None
