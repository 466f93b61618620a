"""Find the sheet to mark a submission against. The account decides; a file can choose only among its submitters."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from autograder.core.answers.answer_file import AnswerFile
from autograder.core.answers.part_names import fold
from autograder.core.answers.variant_code import code_key
from autograder.core.rules.policy import Policy
from autograder.exports.gradescope.runtime.metadata import extended_due_dates, read_time


class Seat(NamedTuple):
    student: str
    variant: str


class Submitters(NamedTuple):
    seats: list[Seat]  # those that a file may choose among; the first is used where it names none
    notes: list[str]
    is_staff: bool = False


def sid_key(sid: str) -> str:
    """A student id, whether or not a spreadsheet has dropped its leading zeros."""
    return fold(sid).lstrip("0")


def find_submitters(index: dict[str, Any], users: Sequence[tuple[str, str]]) -> Submitters:
    """Find the submitters on the roster in `index`. `users` has each one's email and student id."""
    if all(fold(email) in index["staff"] for email, _ in users):
        everyone = [*map(Seat._make, index["seats"]), *(Seat("", spare) for spare in index["spares"])]
        return Submitters(everyone, [], is_staff=True)
    seats, strangers = [], []
    for email, sid in users:
        place = index["emails"].get(fold(email), index["sids"].get(sid_key(sid)))
        if place is None:
            strangers.append(email)
        else:
            seats.append(Seat(*index["seats"][place]))
    notes = []
    for email in strangers:
        if email and index["spares"]:
            from autograder.core.answers.spares import spare_for  # hashlib is slow to load

            seats.append(Seat(email, spare_for(email, index["spares"])))
            notes.append(
                f"{email} is not on this assignment's roster yet, and has been given spare variant "
                f"{seats[-1].variant}. Submit an empty file to see its problems. If you have a worksheet with "
                "another variant, tell the course staff which email you use here."
            )
        else:
            notes.append(
                f"{email or 'An account with no email'} is not on this assignment's roster. "
                "Tell the course staff which email you use here."
            )
    return Submitters(seats, notes)


def policy_of(index: dict[str, Any], students: Sequence[str], metadata: dict[str, Any]) -> Policy:
    """The submitters' own policy. A group has its members' highest limit and latest due date; staff have none."""
    limits = (index["limits"].get(student, index["attempts"]) for student in students)
    policy = Policy(attempts=max(filter(None, limits), default=None), counts=index["counts"])
    if not ((late := index["late"]) and students):
        return policy
    own = (read_time(late["extended"].get(student, late["due"])) for student in students)
    due = max(filter(None, [*own, *extended_due_dates(metadata)]))
    policy = replace(policy, timezone=late["timezone"], rules=late["rules"])
    return replace(policy, due=due, late_penalty=Fraction(late["penalty"]), late_days=late["days"])


def claimed_seat(seats: Sequence[Seat], answers: AnswerFile) -> Seat | None:
    """The seat that the file's variant line names, or else its student line."""
    variant, student = fold(answers.variant or ""), fold(answers.student or "")
    holders = [seat for seat in seats if code_key(seat.variant) == code_key(variant)]
    named = [seat for seat in holders or seats if student and fold(seat.student) == student]
    return next(iter(named or holders), None)
