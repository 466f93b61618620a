"""Read the numbers, times and reasons that staff type into a form."""

import re
from contextlib import suppress
from datetime import datetime, tzinfo
from typing import Annotated, Any

from fastapi import Path

from autograder.core.errors import StaffError
from autograder.core.rules.policy import Policy
from autograder.core.rules.zones import in_zone

Number = Annotated[int, Path(ge=1, lt=2**31)]
LONGEST_REASON = 500
_PERCENT = re.compile(r"[0-9]{1,3}(\.[0-9]{1,6})?")
_YEARS = range(2000, 2200)


def whole_number(text: str, label: str, least: int, most: int) -> int | None:
    """None for an empty field."""
    if not text:
        return None
    if text.isdecimal() and len(text) < 10 and least <= int(text) <= most:
        return int(text)
    raise StaffError(f"{label} should be a whole number from {least} to {most:,}, not “{text[:40]}”.")


def moment(text: str, label: str, zone: tzinfo) -> datetime | None:
    """The time in a datetime-local field, on the clocks of `zone`. None for an empty field."""
    if not text:
        return None
    with suppress(ValueError):
        clock = datetime.strptime(text.replace(" ", "T"), "%Y-%m-%dT%H:%M")
        if clock.year in _YEARS:
            return in_zone(clock, zone)
    raise StaffError(f"{label} should be a date and a time, such as 2027-01-31 23:59, not “{text[:40]}”.")


def moment_field(time: datetime | None, zone: tzinfo) -> str:
    return f"{time.astimezone(zone):%Y-%m-%dT%H:%M}" if time else ""


def rule_fields(policy: Policy) -> dict[str, str]:
    """The rules for attempts, late work and what is shown, as a form has them."""
    return {
        "attempts": str(policy.attempts or ""),
        "counts": policy.counts,
        "late_penalty": "" if policy.late_penalty is None else f"{float(100 * policy.late_penalty):g}",
        "late_days": "" if policy.late_days is None else str(policy.late_days),
        "show_marks": policy.show_marks,
        "show_solutions": policy.show_solutions,
    }


def rule(field: str, text: str) -> Any:
    """One of `rule_fields` as a setting. None for an empty field."""
    if field == "attempts":
        return whole_number(text, "The number of attempts", 1, 1000)
    if field == "late_days":
        return whole_number(text, "The number of days late", 0, 365)
    if field == "late_penalty" and text:
        percent = text.removesuffix("%").strip()
        if not _PERCENT.fullmatch(percent) or float(percent) > 100:
            raise StaffError(f"The late penalty should be a percentage from 0 to 100, not “{text[:40]}”.")
        return f"{percent}%"
    return text or None


def reason(text: str) -> str:
    if not text:
        raise StaffError("Give a reason, for the log.")
    if len(text) > LONGEST_REASON:
        raise StaffError(f"The reason is too long. Keep it to {LONGEST_REASON} characters.")
    return text
