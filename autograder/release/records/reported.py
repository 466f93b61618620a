"""Square a grade with the mark that Gradescope gave, which may rest on uploads that its download has no file for."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from autograder.core.kinds import kind_of
from autograder.core.problem.model import Sheet
from autograder.core.rules.policy import Policy
from autograder.core.rules.reported import EarlierUpload
from autograder.release.manifest import Release, Seat
from autograder.release.records.attempts import Attempt, mark_matched
from autograder.release.records.history import History
from autograder.render.points import points_text

EARLIER_UPLOAD_COUNTS = "The mark is that of an earlier upload to Gradescope, and not of these answers."
_SAME_MARK = 0.0051  # Gradescope may keep only two decimals


class Squared(NamedTuple):
    score: Fraction | None = None  # Gradescope's, where it stands in place of the mark of the work on record
    review: tuple[str, ...] = ()


def square_with_gradescope(
    release: Release,
    seat: Seat,
    attempts: Sequence[Attempt],
    counted: Attempt | None,
    history: History,
    sheet: Callable[[str], Sheet],
) -> Squared:
    """Compare the attempt that counts with what the latest download reports. A mark that is in doubt gets a review."""
    student = seat.student.id
    reports = (each for each in attempts if each.reported and not each.reissued)
    last = max(reports, key=_recency, default=None)
    if not (last and last.reported) or (counted and _came_after(counted, last)):
        return Squared()
    if student in history.choices and history.choices[student].among >= last.number:  # staff have chosen since
        return Squared()
    policy, (theirs, earlier) = history.policy_for(student), last.reported
    on_record = {each.submitted_at for each in attempts if not each.is_blank}
    unseen = [each for each in earlier if not each.at or each.at not in on_record]
    is_past_limit = policy.attempts is not None and len(earlier) >= policy.attempts
    may_not_count = is_past_limit or not counted or counted.is_blank or counted.unreadable
    ours = counted.result.score * policy.share_kept(counted.submitted_at) if counted else Fraction(0)
    may_be_beaten = policy.counts == "best" and (not counted or ours < counted.result.max_score)

    if theirs is None:
        in_doubt = bool(unseen) and (may_not_count or may_be_beaten)
        return Squared(review=("an earlier upload to Gradescope may count, and its mark is not given",) * in_doubt)

    sources = [each for each in unseen if each.score is not None and abs(each.score - theirs) < _SAME_MARK]
    if any(abs(mark - theirs) < _SAME_MARK for mark in _marks_gradescope_may_give(release, counted, history, policy)):
        in_doubt = bool(history.regrades and ((may_not_count and sources) or (may_be_beaten and unseen)))
        note = "an earlier upload to Gradescope may count, and the regrade cannot reach it"
        return Squared(review=(note,) * in_doubt)

    gave = f"Gradescope gave {points_text(Fraction(theirs))}"
    # A failed run scores 0 as well, so that mark never stands in place of work.
    if not (theirs > 0 and (sources or (unseen and may_not_count and not ours))):
        return Squared(review=(f"{gave}, and the work in its download earns {points_text(ours)}",))
    doubts = list(_doubts(sources, history, sheet(seat.variant)))
    if not (sources and (may_not_count or (may_be_beaten and theirs > ours))):
        doubts.insert(0, "the settings here do not explain why it counts")
    review = (f"{gave} for an earlier upload, which has no file: {'; '.join(doubts)}",) * bool(doubts)
    return Squared(Fraction(str(theirs)), review)


def _recency(attempt: Attempt) -> tuple[float, int]:
    return attempt.submitted_at.timestamp() if attempt.submitted_at else 0, attempt.number


def _came_after(counted: Attempt, last: Attempt) -> bool:
    """Whether the work that counts came another way, and later than anything that Gradescope knew of."""
    if counted.reported:
        return False
    if counted.submitted_at and last.submitted_at:
        return counted.submitted_at > last.submitted_at
    return counted.number > last.number


def _marks_gradescope_may_give(
    release: Release, counted: Attempt | None, history: History, policy: Policy
) -> Iterator[Fraction]:
    """The attempt's mark now, and then as it was before the regrades, marks by hand and extensions made here."""
    if not counted:
        yield Fraction(0)
        return
    shares = {each.share_kept(counted.submitted_at) for each in (policy, history.policy)}
    yield from (counted.result.score * share for share in shares)
    if history.changes:
        issued = mark_matched(release.folders.sheet(counted.variant, pages=False), counted.matched, {})
        yield from (issued.score * share for share in shares)


def _doubts(sources: Sequence[EarlierUpload], history: History, sheet: Sheet) -> Iterator[str]:
    """Why Gradescope's mark for an upload that cannot be marked again may not be final."""
    if history.regrades:
        yield "the regrade cannot reach it"
    if sources and all(history.policy.days_late(each.at) for each in sources):
        yield "it was late, so check its penalty"
    if any(kind_of(part).by_hand for _, part in sheet.parts()):
        yield "check that its parts to mark by hand are included"
