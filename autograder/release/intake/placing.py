"""Decide whose submission an answer file is."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import islice

from autograder.core.answers.answer_file import AnswerFile, parse_answers
from autograder.core.answers.variant_code import code_key
from autograder.core.errors import StaffError
from autograder.core.rules.admission import names_classmate
from autograder.core.rules.reported import Reported
from autograder.release.intake.downloads import Origin, own_name
from autograder.release.intake.walking import Found
from autograder.release.manifest import OtherVariants
from autograder.release.roster import Roster, Student
from autograder.release.roster.students import name_words

_SIGNATURES = ("email", "e-mail", "sid", "id", "login", "name", "student name")
_HEADING = frozenset(("student", "variant", "assignment", *_SIGNATURES))
_REISSUED = "The file names no variant, and this student's was reissued. It was marked as the new one."
_NO_VERSION = "The file names no version, and this student may have sat any. Check which they sat."
_OTHERS = "Give any other member the mark with `autograder override`."


@dataclass(frozen=True)
class Submission:
    student: Student
    source: str
    raw: bytes  # an answer file that `parse_answers` reads alone
    submitted_at: datetime | None = None  # with a time zone
    flags: list[str] = field(default_factory=list)  # what staff should know
    variant: str = ""  # the one to mark against: the student's own, or in a group the member's that was answered
    reported: Reported | None = None

    @property
    def answers(self) -> AnswerFile:
        """The file, read afresh each time, since its lines take twenty times the memory of its bytes."""
        return parse_answers(self.raw, self.source)


def heading_of(answers: AnswerFile) -> AnswerFile:
    """Only the lines that say whose file it is, which are all that a `Placer` needs."""
    return AnswerFile(pairs=tuple(each for each in answers.fields if each[0] in _HEADING))


class Placer:
    def __init__(self, roster: Roster, variants: Mapping[str, str], others: OtherVariants | None = None) -> None:
        others = others or OtherVariants()
        self._spares = set(map(code_key, others.spares))
        self._anyones = {code_key(code): code for code in others.anyones}
        self._replaced = {student: set(map(code_key, codes)) for student, codes in others.replaced.items() if codes}
        self._roster = roster
        self._variants = variants
        # As ordered sets, since much of the class holds each version of an exam.
        self._holders: dict[str, dict[Student, None]] = defaultdict(dict)
        for student in roster.students:
            if student.id in variants:
                self._holders[code_key(variants[student.id])][student] = None

    def place(self, found: Found, answers: AnswerFile, origin: Origin) -> list[Submission]:
        """A submission for each student whose file this is. Raises StaffError where it cannot be marked."""
        claim, variant = answers.student, answers.variant
        if variant and code_key(variant) in self._anyones:
            return self._place_unnamed(found, answers, origin, self._anyones[code_key(variant)])
        claimed = self._roster.find(claim) if claim else None
        holders = self._holders.get(code_key(variant), {}) if variant else {}
        if variant:
            self._refuse_if_unheld(variant, holders, list(origin.submitters or filter(None, [claimed])))
        if variant and not holders:
            about = f' and is for "{answers.assignment[:60]}"' if answers.assignment else ""
            raise StaffError(
                f'This file has variant "{variant[:40]}"{about}, which was not issued in this assignment. It may be '
                "from another one, such as last week's. If the variant: line was mistyped, correct it."
            )
        flags = list(origin.flags)
        members = self._members(claim, holders) if origin.group or (origin.strangers and not origin.certain) else []
        if origin.group:
            students = list(dict.fromkeys([*origin.submitters, *members]))
            flags.append(f'Canvas has this under the group "{origin.group}", and does not list its members. {_OTHERS}')
        elif origin.submitters:
            students = list(origin.submitters)
            # In a form, the address was checked and the rest was typed, so a classmate's id there is only a slip.
            _refuse_if_classmates(students, None if origin.is_form else claimed, holders, variant)
            if claim and claimed not in students:
                whose = f"{claimed.id}'s" if claimed else f'from "{claim[:60]}", who is not on the roster'
                flags.append(f"The file says it is {whose}, but {_listed(students)} handed it in.")
            flags += [f"{stranger} is in the group, but not on the roster." for stranger in origin.strangers]
        elif origin.strangers and origin.certain:
            raise StaffError(f"{', '.join(origin.strangers)} handed this in, but is not on the roster. Add them to it.")
        else:
            is_joint = not claimed and len(members) > 1
            students = members if is_joint else [self._owner(found, answers, claimed, holders, flags)]
            flags += [
                f'The download says that "{stranger}" handed this in, which matches no one student on the roster. '
                f"It may be a group. {_OTHERS}"
                for stranger in origin.strangers
            ]
        answered = next((student for student in students if student in holders), None)
        if variant and not answered:
            raise StaffError(
                f'The file has variant "{variant}", which was issued to {_listed(holders)}, not {_listed(students)}. '
                "Check whose work it is, and correct its student: or variant: line."
            )
        if len(students) > 1:
            answered = answered or (claimed if claimed in students else None)
            on_sheet = f" Its answers are for the variant of {answered.id}." if answered else ""
            flags.append(f"This is the work of a group ({', '.join(each.id for each in students)}).{on_sheet}")
        if not variant and any(student.id in self._replaced for student in students):
            flags.append(_REISSUED)
        if not variant and any(code_key(self._variants.get(each.id, "")) in self._anyones for each in students):
            flags.append(_NO_VERSION)
        issued = [student for student in students if (answered or student).id in self._variants]
        if not issued:
            raise StaffError(f"No variant was issued to {_listed(students)}. Build the release again with them in it.")
        submission = Submission(issued[0], found.source, found.data, origin.time, reported=origin.reported)
        return [
            replace(submission, student=each, flags=[*flags], variant=self._variants[(answered or each).id])
            for each in issued
        ]

    def _place_unnamed(self, found: Found, answers: AnswerFile, origin: Origin, variant: str) -> list[Submission]:
        """Place answers to a copy that was printed with no name, whose variant says nothing of whose they are."""
        placed = self.place(
            found, AnswerFile(pairs=tuple(each for each in answers.fields if each[0] != "variant")), origin
        )
        if former := [each.student for each in placed if code_key(variant) in self._replaced.get(each.student.id, ())]:
            self._refuse_if_unheld(variant, [], former)
        return [
            replace(each, variant=variant, flags=[flag for flag in each.flags if flag not in (_REISSUED, _NO_VERSION)])
            for each in placed
        ]

    def _members(self, claim: str | None, holders: Collection[Student]) -> list[Student]:
        """The students whom a group's file names: on its student line, which may list several, and by its variant."""
        whole = self._roster.find(claim or "")
        names = re.split(r"\s*(?:[,;&+/]|\band\b)\s*", (claim or "")[:500])
        named = [whole] if whole else filter(None, map(self._roster.find, names))
        return list(dict.fromkeys([*named, *(holders if len(holders) == 1 else ())]))

    def _refuse_if_unheld(self, variant: str, holders: Collection[Student], senders: list[Student]) -> None:
        """Refuse a replaced variant or an unclaimed spare. A replaced spare may still be another sender's own."""
        if any(sender in holders for sender in senders):
            return
        former = [student for student, codes in self._replaced.items() if code_key(variant) in codes]
        own = [sender.id for sender in senders if sender.id in former]
        if own or (former and not holders and code_key(variant) not in self._spares):
            student_id = (own or former)[0]
            raise StaffError(
                f'This file is for variant "{variant[:40]}", which was replaced when {student_id} was reissued variant '
                f"{self._variants[student_id]}. Ask for answers to the new worksheet."
            )
        if not holders and code_key(variant) in self._spares:
            raise StaffError(
                f'This file is for the spare variant "{variant[:40]}", which nobody in the release holds. Add the '
                "student to the roster, with the email that they submit under, and run the build again."
            )

    def _owner(
        self, found: Found, answers: AnswerFile, claimed: Student | None, holders: Collection[Student], flags: list[str]
    ) -> Student:
        """Whose file this is by its own lines and its name, where no download says."""
        named = self.named_by_path(found.parts)
        if claimed:
            if named and named != claimed:
                flags.append(f"The file says it is {claimed.id}'s, but its name or folder points to {named.id}.")
            return claimed
        only_holder = next(iter(holders)) if len(holders) == 1 else None
        if claim := answers.student:
            # A mistyped or shortened name is accepted only where two other signs agree.
            words = set(name_words(claim))
            fitting = [each for each in holders if each == named or (words and words <= set(name_words(each.name)))]
            if len(fitting) == 1:
                flags.append(f'"{claim[:60]}" is not on the roster, so the file was placed by its variant and name.')
                return fitting[0]
            hint = f" Its variant was issued to {only_holder.id}." if only_holder else ""
            raise StaffError(
                f'"{claim[:60]}" is not on the roster, or could be more than one student.{hint} '
                "Put the student's email or id on the student: line."
            )
        signed = (self._roster.find(value) for name, value in answers.fields if name in _SIGNATURES)
        owner = next(filter(None, signed), None) or named or only_holder
        if not owner:
            raise StaffError(
                'Nothing says whose file this is. Add a line "student: " with their email or id, '
                "or name the file after them."
            )
        return owner

    def named_by_path(self, parts: tuple[str, ...]) -> Student | None:
        """The one student whom the file's name, or else a folder close above it, names."""
        for part in map(own_name, reversed(parts[-3:])):
            stem = re.sub(r"( ?\(\d+\))?(\.[A-Za-z]{1,4})?$", "", part[:255], count=1)
            pieces = re.split(r"([-_\s]+)", stem)[:15]
            runs = ("".join(pieces[i : j + 1]) for i in range(0, len(pieces), 2) for j in range(i, len(pieces), 2))
            # A short number in a longer name is more likely the homework's than a student's.
            texts = [run for run in runs if len(run) >= 4 or (len(run) >= 2 and not run.isascii())]
            whole = self._roster.find(part) or self._roster.find(stem)
            students = {whole} if whole else set(filter(None, map(self._roster.find, texts)))
            if students:
                return students.pop() if len(students) == 1 else None
        return None


def _refuse_if_classmates(
    senders: list[Student], named: Student | None, holders: Collection[Student], variant: str | None
) -> None:
    telling = [*(each for each in senders if each in holders), *islice(holders, 1)]  # one stands for all the others
    if names_classmate([each.id for each in senders], named.id if named else None, [each.id for each in telling]):
        if named and named not in senders:
            sign = f"says it is {named.id}'s"
        else:
            sign = f'has variant "{variant}", which was issued to {_listed(holders)}'
        raise StaffError(
            f"This file {sign}, but {_listed(senders)} handed it in. It counts for neither, and uses no attempt. "
            "Ask for their own file."
        )


def _listed(students: Collection[Student]) -> str:
    return " and ".join(student.id for student in islice(students, 3)) + (" and others" if len(students) > 3 else "")
