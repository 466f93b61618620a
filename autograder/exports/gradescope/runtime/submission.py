"""Put one Gradescope submission through `admit`, and write what the student is told."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

from autograder.core.answers.answer_file import AnswerFile
from autograder.core.answers.format_check import nothing_was_read, read_answers, without_keys
from autograder.core.answers.variant_code import code_key
from autograder.core.formula.text import counted
from autograder.core.marking.marker import mark_sheet
from autograder.core.marking.result import Result
from autograder.core.rules.admission import GRADESCOPE, Admission, admit, names_classmate
from autograder.core.rules.counting import HandIn, counted_attempt
from autograder.exports.gradescope.runtime import results
from autograder.exports.gradescope.runtime.attempts import Attempt, Ledger
from autograder.exports.gradescope.runtime.contents import Contents
from autograder.exports.gradescope.runtime.metadata import read_time, users
from autograder.exports.gradescope.runtime.results import Test, notice, paragraphs
from autograder.exports.gradescope.runtime.seats import Seat, claimed_seat, find_submitters, policy_of
from autograder.exports.gradescope.runtime.uploads import Upload, choose, read_uploads

_MOST_LISTED = 10
_NO_ATTEMPT = "This submission cost no attempt."


class Submission:
    def __init__(self, contents: Contents, metadata: dict[str, Any], folder: str) -> None:
        self._contents = contents
        self._folder = folder
        self._time = str(metadata.get("created_at") or "")
        self._who = find_submitters(contents.index, users(metadata))
        self._visibility: str = contents.index["visibility"]
        students = [] if self._who.is_staff else [seat.student for seat in self._who.seats]
        self.policy = policy_of(contents.index, students, metadata)
        self._replaced = {code_key(old) for student in students for old in contents.index["replaced"].get(student, ())}
        self._marked: dict[tuple[int, str], Result] = {}

    def results(self, ledger: Ledger) -> dict[str, Any]:
        """The content of results.json. A submission that is no attempt keeps the mark of those in `ledger`."""
        if self._who.is_staff:
            ledger = Ledger()
        if ledger.kept and code_key(ledger.kept[-1].variant) in self._replaced:
            ledger = ledger._replace(used=0)  # a new worksheet comes with all its attempts
        current = None
        if self._who.seats:
            ledger, current, shown = self._receive(ledger)
        else:
            said = [*self._who.notes, f"Gradescope has kept your file, so it can be marked later. {_NO_ATTEMPT}"]
            shown = [notice("Not marked: you are not on the roster", paragraphs(said), passed=False)]
        chosen = self._counted(ledger) or current
        return {
            "score": self._score(chosen) if chosen else 0.0,
            "visibility": self._visibility if chosen else "visible",
            "stdout_visibility": "hidden",
            "tests": shown + (self._marks(chosen, is_current=chosen is current) if chosen else []),
            "extra_data": ledger.trimmed(self.policy.counts, self._score).to_json(),
        }

    def _counted(self, ledger: Ledger) -> Attempt | None:
        hand_ins = [each.as_hand_in(place, self._replaced) for place, each in enumerate(ledger.kept)]
        found = counted_attempt(hand_ins, self.policy, lambda each: self._full_score(ledger.kept[each.number]))
        return ledger.kept[found.number] if found else None

    def _receive(self, ledger: Ledger) -> tuple[Ledger, Attempt | None, list[Test]]:
        """Read the upload. The tests from here are always visible, so nothing in them may depend on a verdict."""
        uploads, faults = read_uploads(self._folder)
        upload, others = self._choose(uploads)
        seat = self._seat(upload.answers)
        variant = self._contents.variant(seat.variant)
        matched = upload.answers.match(variant.sheet)
        attempt = Attempt(ledger.used + 1, self._time, seat.variant, matched.answers, matched.refused)
        notes = [*self._about_seat(seat, upload.answers), *others, *_shortened(faults), *matched.notes]
        stands = ["Your mark is still that of your earlier work."] * bool(ledger.kept)

        admitted = self._admit(attempt, ledger, upload.answers)
        if admitted.attempt.is_blank:  # this asks for the worksheet, which is shown even once handing in has closed
            name = "Not marked: no file could be read" if faults and not uploads else "No answers yet"
            said = [f"No answers were found. {_NO_ATTEMPT}", *stands, *self._allowance(ledger), *notes]
            header = f"student: {seat.student}\nvariant: {seat.variant}\n\n"
            worksheet = results.worksheet_tests(variant.problems, header + variant.template)
            blank = attempt if upload.answers.variant else None  # an untouched answers.txt is marked, as in `grade`
            return ledger, blank, [notice(name, paragraphs(said), passed=False), *worksheet]
        if refusal := _refusal(admitted):
            said = [*refusal[1:], *stands, *self._allowance(ledger), *self._who.notes]
            return ledger, None, [notice(f"Not marked: {refusal[0]}", paragraphs(said), passed=False)]

        parts = read_answers(without_keys(variant.sheet), upload.answers).parts
        unreadable = sum(part.status == "unreadable" for part in parts)
        said = [f"Read {upload.name}, for variant {seat.variant}.", *self._penalty(attempt)]
        if admitted.is_kept:
            current = tuple(each for each in ledger.kept if code_key(each.variant) not in self._replaced)
            ledger = ledger._replace(kept=current).adding(attempt)
        else:
            said += [f"None of its answers could be read. {_NO_ATTEMPT}", *stands]
        html = paragraphs([*said, *self._allowance(ledger), *notes])
        is_hidden = self._visibility != "visible"
        if is_hidden or unreadable or self.policy.counts == "best":  # else the marks below say as much
            html += results.readings(parts, self._visibility)
        name = "Received, not yet marked" if is_hidden else "Received"
        is_foreign = upload.answers.variant is not None and not self._is_own(upload.answers)
        if unreadable:
            name += f": {counted(unreadable, 'answer')} could not be read"
        return ledger, attempt, [notice(name, html, passed=not unreadable and not is_foreign)]

    def _admit(self, attempt: Attempt, ledger: Ledger, answers: AnswerFile) -> Admission[HandIn]:
        new = attempt.as_hand_in(attempt.number)
        if not new.is_blank and nothing_was_read(self._contents.variant(attempt.variant).sheet, self._mark(attempt)):
            new = replace(new, unreadable=True)
        return admit(
            new,
            ledger.spent(),
            self.policy,
            GRADESCOPE,
            claimed=answers.variant,
            replaced=self._replaced,
            is_classmates=self._is_classmates(answers),
        )

    def _is_classmates(self, answers: AnswerFile) -> bool:
        senders, claim = [seat.student for seat in self._who.seats], answers.student
        named = self._contents.student_named(claim) if claim and claim not in senders else None
        code = code_key(answers.variant or "")
        seats = () if self._is_own(answers) else self._contents.index["seats"]
        return names_classmate(senders, named, [student for student, variant in seats if code_key(variant) == code])

    def _penalty(self, attempt: Attempt) -> list[str]:
        at = read_time(attempt.time)
        days, lost = counted(self.policy.days_late(at), "day"), 100 * (1 - self.policy.share_kept(at))
        return [f"It is {days} late, which costs {float(lost):g}% of its mark."] if lost else []

    def _seat(self, answers: AnswerFile) -> Seat:
        return claimed_seat(self._who.seats, answers) or self._who.seats[0]

    def _choose(self, uploads: list[Upload]) -> tuple[Upload, list[str]]:
        """The file to mark, and what to say of the others."""
        if len(uploads) <= 1:
            return uploads[0] if uploads else Upload("", AnswerFile()), []
        answered = {id(each): self._answered(each.answers) for each in uploads}
        own = [each for each in uploads if answered[id(each)] and not self._is_classmates(each.answers)]
        chosen = choose(own or uploads, lambda each: answered[id(each)], lambda each: self._is_own(each.answers))
        passed_over = (each.name for each in uploads if answered[id(each)] and each is not chosen)
        notes = [f"{name} has answers too, and was not used. To use it, submit it alone." for name in passed_over]
        return chosen, _shortened(notes)

    def _is_own(self, answers: AnswerFile) -> bool:
        return code_key(answers.variant or "") == code_key(self._seat(answers).variant)

    def _answered(self, answers: AnswerFile) -> int:
        matched = answers.match(self._contents.variant(self._seat(answers).variant).sheet)
        return len(matched.answers) + len(matched.refused)

    def _about_seat(self, seat: Seat, answers: AnswerFile) -> list[str]:
        notes = list(self._who.notes)
        whose = f"{seat.student or 'a spare'} (variant {seat.variant})"
        if self._who.is_staff:
            notes.append(f"This is a staff test run, on the sheet of {whose}. The file's variant: line chooses it.")
        elif len(self._who.seats) > 1:
            notes.append(
                f"Your group is marked on the sheet of {whose}. To use another member's, submit their answers.txt."
            )
        if answers.variant is not None and not self._is_own(answers):
            notes.append(
                f'The file says it is for variant "{answers.variant[:40]}", but it is marked against '
                f"{seat.variant}, which goes with this account. Submit an empty file to see that variant's problems."
            )
        return notes

    def _allowance(self, ledger: Ledger) -> list[str]:
        rule = f"Your {self.policy.counts} attempt counts."
        if self.policy.attempts is None:
            return [rule] * bool(ledger.used)
        return [f"Attempts used: {min(ledger.used, self.policy.attempts)} of {self.policy.attempts}. {rule}"]

    def _can_mark(self, attempt: Attempt) -> bool:
        return bool(attempt.variant) and self._contents.has(attempt.variant)

    def _mark(self, attempt: Attempt) -> Result:
        which = attempt.number, attempt.variant
        if which not in self._marked:
            sheet = self._contents.variant(attempt.variant).sheet
            self._marked[which] = mark_sheet(sheet, attempt.answers or {}, attempt.refused or {})
        return self._marked[which]

    def _full_score(self, attempt: Attempt) -> Fraction:
        """The score before any late penalty."""
        return self._mark(attempt).score if self._can_mark(attempt) else Fraction(attempt.score)

    def _score(self, attempt: Attempt) -> float:
        return float(self._full_score(attempt) * self.policy.share_kept(attempt.as_hand_in(0).submitted_at))

    def _marks(self, attempt: Attempt, *, is_current: bool) -> list[Test]:
        """The entries for the attempt that counts. Which one that is tells of the marks, so it is hidden too."""
        tests = []
        if not is_current:
            time = read_time(attempt.time)
            when = f", made on {time:%Y-%m-%d at %H:%M}" if time else ""
            said = [f"The score is that of attempt {attempt.number}{when}, your {self.policy.counts}."]
            tests.append(
                notice("An earlier attempt counts", paragraphs(said), passed=True, visibility=self._visibility)
            )
        if self._can_mark(attempt):
            prompts = self._contents.variant(attempt.variant).prompts
            tests += results.part_tests(self._mark(attempt).parts, prompts, self._visibility)
            if penalty := self._penalty(attempt):
                test = notice("Late penalty", paragraphs(penalty), passed=False, visibility=self._visibility)
                lost = round(self._score(attempt) - float(self._mark(attempt).score), results.DECIMALS)
                tests.append({**test, "score": lost, "max_score": 0})
        return tests


def _refusal(admitted: Admission[HandIn]) -> tuple[str, str] | None:
    """Why these answers are not marked: in a few words, and in full."""
    late, variant = counted(admitted.days_late, "day"), admitted.attempt.variant
    return {
        "over-limit": ("no attempts are left", "This submission is over the limit."),
        "too-late": ("too late", f"This submission is {late} late, which is more than the course allows."),
        "classmate": (
            "this is another student's file",
            f"Its student: or variant: line is a classmate's. Submit your own answers.txt, for variant {variant}: "
            f"an empty file shows it. To hand in as a group, add each member in Gradescope. {_NO_ATTEMPT}",
        ),
        "replaced": (
            "this worksheet was replaced",
            f"The file is for your earlier worksheet. Yours is now variant {variant}: "
            f"submit an empty file to see it. {_NO_ATTEMPT}",
        ),
    }.get(admitted.verdict)


def _shortened(notes: list[str]) -> list[str]:
    more = len(notes) - _MOST_LISTED
    return notes[:_MOST_LISTED] + [f"... and {more} more files."] * (more > 0)
