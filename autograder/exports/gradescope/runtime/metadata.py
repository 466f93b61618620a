"""Read what Gradescope says of a submission. Students cannot edit it, but most fields may be missing or null."""

import math
from datetime import datetime, timezone
from typing import Any


def users(metadata: dict[str, Any]) -> list[tuple[str, str]]:
    """Each submitter's email and student id, in an order that does not depend on Gradescope's."""
    listed = metadata.get("users") or []
    return sorted((str(user.get("email") or "").strip().casefold(), str(user.get("sid") or "")) for user in listed)


def earlier_submissions(metadata: dict[str, Any]) -> list[dict[str, Any]]:
    """The submissions before this one, oldest first. A regrade reruns an old one, so later ones are left out."""
    now = read_time(metadata.get("created_at"))
    timed = [(read_time(each.get("submission_time")), each) for each in metadata.get("previous_submissions") or []]
    timed.sort(key=lambda pair: pair[0].timestamp() if pair[0] else -math.inf)
    return [each for time, each in timed if not (time and now) or time < now]


def extended_due_dates(metadata: dict[str, Any]) -> list[datetime]:
    """The submitters' own due dates, where they are later than the assignment's."""
    holders = [metadata, *(metadata.get("users") or [])]
    usual, *own = (read_time((each.get("assignment") or {}).get("due_date")) for each in holders)
    return [due for due in own if usual and due and due > usual]


def read_time(text: object) -> datetime | None:
    try:
        time = datetime.fromisoformat(str(text).replace("Z", "+00:00"))
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=timezone.utc)


def read_score(submission: dict[str, Any]) -> float | None:
    try:
        score = float(submission["score"])
    except (KeyError, TypeError, ValueError):
        return None
    return score if math.isfinite(score) else None
