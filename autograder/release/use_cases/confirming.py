"""Confirm what scanned scripts say. A script whose answers are all confirmed is handed in, like any other work."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from autograder.core.errors import StaffError
from autograder.core.marking.on_paper import on_paper
from autograder.core.problem.model import Sheet
from autograder.core.rules.admission import FILES, admit
from autograder.core.rules.policy import Policy
from autograder.release.intake import Submission
from autograder.release.records import Attempt, Records
from autograder.release.records.attempts import attempt_of
from autograder.release.records.book import Outdated
from autograder.release.records.grade import counted_for, mark_left_behind
from autograder.release.records.history import Change, Edit
from autograder.release.records.scans import Confirmation, How, ScanStore
from autograder.release.records.store import now
from autograder.release.scans.answers.unseen import unseen_changes
from autograder.release.scans.sorting.kept_stack import kept_stack
from autograder.release.scans.sorting.stack import HandedIn, Script, Stack
from autograder.release.use_cases.handing_in import answer_file
from autograder.render.points import points_text

SOURCE = "Scanned script"
_MOST_TYPED = 2000
Confirmed = Mapping[tuple[int, str], Confirmation]


def confirm(records: Records, scan: int, label: str, how: How, text: str, who: str, *, seen: int) -> Confirmation:
    """Record what one part's answer is. `seen` is the version that the person was shown, or 0 if it had none."""
    store = ScanStore(records.store.database)
    if how == "unseen" or (how in ("accepted", "typed") and not text.strip()):
        raise StaffError("Type the answer as it is written, or say that it is blank or struck out.")
    if len(text) > _MOST_TYPED:
        raise StaffError(f"An answer can have at most {_MOST_TYPED:,} characters. Send this one to be marked by hand.")
    text = text.strip() if how in ("accepted", "typed") else on_paper(scan) if how == "by-hand" else ""
    kept_stack(records)  # any sorting is done before others are made to wait
    with records.writing():
        stack = kept_stack(records)
        script = stack.script_of(stack.scans[scan]) if scan in stack.scans else None
        if not script or (label, scan) not in {(part.label, page.number) for part, page in script.answered()}:
            raise Outdated("This page has been replaced or set aside since it was shown, so nothing was changed.")
        last = store.confirmations(of_scans=[scan], label=label).get((scan, label))
        if last and (last.how, last.text, last.who) == (how, text, who):
            return last  # a retry
        if last and last.who and last.version != seen:  # a person always overrules the reader
            if last.text == text and last.stands == (how != "withdrawn"):
                return last
            did = "confirmed this" if last.stands else "sent this back"
            raise Outdated(f"{last.who} has {did} since it was shown, so yours was not saved. Look at it again.")
        confirmation = Confirmation(scan, label, how, text, who, last.version + 1 if last else 1, now())
        store.add_confirmations([confirmation])
        settle(records, stack, [replace(script)], who)
    return confirmation


def settle_all(records: Records, who: str) -> None:
    """Bring every script's marks up to date, a few at a time, so that others who write do not wait long."""
    keys = list(kept_stack(records).scripts)
    for start in range(0, len(keys), 50):
        kept_stack(records)
        records.history()  # a transaction keeps nothing that it reads, so each script would read the whole log again
        with records.writing():
            stack = kept_stack(records)
            scripts = [replace(stack.scripts[key]) for key in keys[start : start + 50] if key in stack.scripts]
            settle(records, stack, scripts, who)


def settle(records: Records, stack: Stack, scripts: Sequence[Script], who: str) -> None:
    """Hand in each script that is ready, in place of what it gave before. Call this inside `records.writing()`.

    While a script only waits, as for a page that was scanned again, the mark that it has stays. It goes as soon as a
    page that it came from is taken away, since that may have been somebody else's. An answer that waits
    again and loses points is marked as waiting, so that no loss looks final before a person has seen it.
    """
    store = ScanStore(records.store.database)
    for script in scripts:
        is_nobodys = script.is_unused or not script.scans or script.holds == ["blank"]
        if script.handed_in and (is_nobodys or script.handed_in.student != script.student):
            _withdraw(records, script, who, "The script is not this student's, or is not to be marked")
        elif script.handed_in and (
            script.missing or set(script.scans_handed_in) - {each.number for each in script.pages}
        ):
            _withdraw(records, script, who, "A page of the script was replaced, or is missing")
    for script in scripts:
        confirmed = store.confirmations(of_scans=script.scans_to_read)
        if unseen := unseen_changes(records, script, confirmed, is_allowed=stack.accepts_unseen):
            store.add_confirmations(unseen)
            confirmed |= {(each.scan, each.label): each for each in unseen}
        answers = _answers(script, confirmed)
        if answers is None:
            answers = _with_losses_waiting(records, script, confirmed)
        if answers is not None and script.scans and not script.is_unused and not script.holds:
            _hand_in(records, stack, script, answers, who)


def _answers(script: Script, confirmed: Confirmed) -> dict[str, str] | None:
    """The script's answers by label, or None while any is to be confirmed. Prose and drawings need not be."""
    answers = {}
    for part, scan in script.answered():
        confirmation = confirmed.get((scan.number, part.label))
        if confirmation and confirmation.stands:
            answers[part.label] = confirmation.text
        elif part.way == "by-hand":
            answers[part.label] = on_paper(scan.number)
        else:
            return None
    return answers


def _with_losses_waiting(records: Records, script: Script, confirmed: Confirmed) -> dict[str, str] | None:
    """What the script handed in, leaving to a person each withdrawn answer that loses points. None if there is none."""
    withdrawn = {label: scan for (scan, label), each in confirmed.items() if not each.stands}
    if not (withdrawn and script.handed_in):
        return None
    parts = records.attempts(script.handed_in.student)[script.handed_in.attempt - 1].result.parts
    losing = (each for each in parts if each.score < each.max_score and not each.has_hand_mark)
    waiting = {each.label: on_paper(withdrawn[each.label]) for each in losing if each.label in withdrawn}
    return {each.label: each.typed for each in parts} | waiting if waiting else None


def _hand_in(records: Records, stack: Stack, script: Script, answers: Mapping[str, str], who: str) -> None:
    seat, variant = records.release.seat_by_id[script.student], script.copy.variant
    sheet, numbers = records.sheet(variant), script.scans_to_read
    raw = answer_file(seat, sheet, answers, variant)
    if script.handed_in and records.store.raw(*script.handed_in) != raw:
        _withdraw(records, script, who, "What the script says was corrected")
    if script.handed_in and set(numbers) == set(script.scans_handed_in):  # a page with only working may come later
        return
    if not script.handed_in:
        flags = list(_marks_left_behind(records, stack, script))
        script.handed_in = _add_attempt(records, Submission(seat.student, SOURCE, raw, None, flags, variant), sheet)
    script.scans_handed_in = numbers
    details = {"script": script.key, "scans": numbers, **script.handed_in._asdict()}
    ScanStore(records.store.database).add_decision(who, "handed-in", details)


def _marks_left_behind(records: Records, stack: Stack, script: Script) -> Iterator[str]:
    """A flag for each mark by hand that the script had as another student's. Such marks stay with that student."""
    earlier = (each.details for each in stack.decisions if each.action == "handed-in")
    attempts = {
        each["student"]: each["attempt"] for each in earlier if each["script"] == script.key and each["student"]
    }
    attempts.pop(script.student, None)
    for student, number in attempts.items():
        for part in records.attempts(student)[number - 1].result.parts:
            if part.has_hand_mark:
                given = f"{mark_left_behind(part.label)}{points_text(part.score)} by hand"
                yield f"{given} when this script was {student}'s: mark it again"


def _add_attempt(records: Records, submission: Submission, sheet: Sheet) -> HandedIn:
    student, history = submission.student.id, records.history()
    stored = records.attempts(student)
    new = attempt_of(submission, submission.answers.match(sheet), sheet, history.awards(student))
    new = _beside_other_work(new, stored, counted_for(student, stored, history), history.policy_for(student))
    admitted = admit(new, history.standing(student, stored), history.policy_for(student), FILES)
    # A script has an attempt of its own even if a file said the same, so that it can be withdrawn alone.
    attempt = replace(new if admitted.verdict == "duplicate" else admitted.attempt, number=len(stored) + 1)
    records.store.add_attempts([(student, attempt, submission.raw)], len(history.changes))
    return HandedIn(student, attempt.number)


def _beside_other_work(script: Attempt, stored: Sequence[Attempt], other: Attempt | None, policy: Policy) -> Attempt:
    """A script's attempt, given the `other` that counts without it. Paper has no time to say which came later."""
    if other is None:
        return script
    if any((each.source, each.variant) == (SOURCE, script.variant) for each in stored[: other.number - 1]):
        return replace(script, passed_over=True)  # correcting a script does not make it newer
    earned = other.result.score * policy.share_kept(other.submitted_at)
    if policy.counts == "best" or other.reissued or earned <= script.result.score:
        return script
    doubt = f"this script replaces attempt {other.number}, which earned {points_text(earned)}: check which should count"
    return replace(script, flags=[*script.flags, doubt])


def _withdraw(records: Records, script: Script, who: str, why: str) -> None:
    assert script.handed_in
    student, attempt = script.handed_in
    edit = Edit("withdraw", f"Withdraw attempt {attempt} of {student}, a scanned script", {student: attempt})
    records.store.add_change(Change(len(records.history().changes) + 1, now(), who, why, edit))
    ScanStore(records.store.database).add_decision(who, "handed-in", {"script": script.key, "student": ""})
    script.handed_in = None
