"""Decide what becomes of answers that are handed in. Files, the service and Gradescope all ask `admit`."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Generic, Literal, NamedTuple, TypeAlias

from autograder.core.answers.variant_code import code_key
from autograder.core.rules.counting import AnyHandIn, HandIn, attempts_left
from autograder.core.rules.policy import Policy

Closed: TypeAlias = Literal["too-late", "over-limit"]
Fault: TypeAlias = Literal["classmate", "other-variant", "replaced", "blank", "unreadable"]
Verdict: TypeAlias = Literal[Closed, Fault, "accepted", "duplicate"]


class Channel(NamedTuple):
    """A way of handing in. Its fields are all the ways in which `admit` treats one differently from another."""

    direct: bool  # hand-ins come from the student one at a time; in a download they come in any order
    free_retries: bool = False  # the same content sent again is a duplicate, whatever its time
    closes_at_due: bool = False  # late work is refused unless a late setting lets it earn something
    marks_other_variants: bool = True  # answers that name another variant are marked against the student's own
    keeps_everything: bool = False  # what is not accepted is stored too, so a later extension can make it count


FILES = Channel(direct=False, keeps_everything=True)
SERVICE = Channel(direct=True, free_retries=True, closes_at_due=True, marks_other_variants=False)
GRADESCOPE = Channel(direct=True)


class Admission(Generic[AnyHandIn]):
    """What `admit` decided. `attempt` is the new hand-in with its number, or for a duplicate the earlier one."""

    def __init__(self, verdict: Verdict, attempt: AnyHandIn, policy: Policy, channel: Channel) -> None:
        self.verdict, self.attempt = verdict, attempt
        self.days_late = policy.days_late(attempt.submitted_at)
        self.is_kept = verdict == "accepted" or (channel.keeps_everything and verdict not in ("duplicate", "classmate"))


def admit(
    new: AnyHandIn,
    earlier: Sequence[AnyHandIn],
    policy: Policy,
    channel: Channel,
    *,
    claimed: str | None = None,
    replaced: Iterable[str] = (),
    is_classmates: bool = False,
    seen: int | None = None,
) -> Admission[AnyHandIn]:
    """Judge `new` by the student's own `policy`. `counted_attempt` then says which of their attempts counts.

    `claimed` is the variant that the answers say they are for, and `replaced` those that the student held before.
    `is_classmates` is what `names_classmate` says of the answers.
    `seen` is how many attempts the sender knew of: the same content in any later one makes this a retry.
    """
    if original := _original(new, earlier, channel, seen):
        return Admission("duplicate", original, policy, channel)
    new = replace(new, number=len(earlier) + 1, direct=channel.direct)
    before = earlier if channel.direct else [each for each in earlier if _is_before(each, new)]
    fault = _fault(new, channel, claimed, replaced, is_classmates)
    verdict = why_closed(before, policy, channel, new.submitted_at) or fault
    return Admission(verdict or "accepted", new, policy, channel)


def why_closed(earlier: Sequence[HandIn], policy: Policy, channel: Channel, at: datetime | None) -> Closed | None:
    """Why nothing handed in at this time can count. None while the student may hand in."""
    if policy.is_too_late(at) or (channel.closes_at_due and policy.has_ended(at)):
        return "too-late"
    return "over-limit" if attempts_left(earlier, policy) == 0 else None


def names_classmate(senders: Collection[str], named: str | None, holders: Collection[str]) -> bool:
    """Whether a file is somebody else's, by the student whom it names or by the holders of its variant.

    All are given by id. The members of a group are all senders, so none of them is a classmate.
    """
    return (named is not None and named not in senders) or (bool(holders) and set(holders).isdisjoint(senders))


def _fault(
    new: HandIn, channel: Channel, claimed: str | None, replaced: Iterable[str], is_classmates: bool
) -> Fault | None:
    is_other_variant = bool(claimed) and code_key(claimed or "") != code_key(new.variant)
    if is_other_variant and code_key(claimed or "") in map(code_key, replaced):
        return "replaced"
    if is_classmates:
        return "classmate"
    if is_other_variant and not channel.marks_other_variants:
        return "other-variant"
    return "blank" if new.is_blank else "unreadable" if new.unreadable else None


def _original(new: HandIn, earlier: Sequence[AnyHandIn], channel: Channel, seen: int | None) -> AnyHandIn | None:
    """The earlier hand-in that `new` only repeats."""
    if channel.free_retries:
        recent = (*earlier[-1:], *(() if seen is None else earlier[seen:]))
        candidates = [each for each in recent if each.direct]
    elif channel.direct:
        return None
    else:  # a file that is graded twice; a copy may have lost its time, and a new download may have a new mark
        candidates = [each for each in earlier if new.submitted_at in (None, each.submitted_at)]
        candidates = [each for each in candidates if new.reported in (None, each.reported)]
    return next((each for each in candidates if (each.sha256, each.variant) == (new.sha256, new.variant)), None)


def _is_before(one: HandIn, other: HandIn) -> bool:
    return bool(one.submitted_at and other.submitted_at and one.submitted_at < other.submitted_at)
