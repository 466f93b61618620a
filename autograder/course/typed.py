"""Read the numbers, times and reasons that staff type into a form. Text for a sheet goes through drafts/typed.py."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, tzinfo
from decimal import Decimal
from typing import Any

from autograder.core.errors import StaffError
from autograder.core.rules.policy import Policy
from autograder.core.rules.zones import in_zone

LONGEST_REASON = 500
_NUMBER = re.compile(r"[0-9]{1,9}(\.[0-9]{0,6})?|\.[0-9]{1,6}")
_YEARS = range(2000, 2200)


def clashes(edited: Mapping[str, str], shown: Mapping[str, str], latest: Mapping[str, str]) -> list[str]:
    """The edited fields that someone else has given yet another value, or removed, since a page showed them."""
    return [name for name, text in edited.items() if name not in latest or latest[name] not in (shown.get(name), text)]


def number(text: str, label: str, most: int) -> int | float:
    if not _NUMBER.fullmatch(text) or float(text) > most:
        raise StaffError(f"{label} should be a number from 0 to {most:,}{_instead_of(text)}.")
    return int(float(text)) if float(text).is_integer() else float(text)


def whole_number(text: str, label: str, least: int, most: int) -> int | None:
    """None for an empty field."""
    return whole(text, label, least, most) if text else None


def whole(text: str, label: str, least: int, most: int) -> int:
    if text.isdecimal() and len(text) < 10 and least <= int(text) <= most:
        return int(text)
    raise StaffError(f"{label} should be a whole number from {least} to {most:,}{_instead_of(text)}.")


def moment(text: str, label: str, zone: tzinfo) -> datetime | None:
    """The time in a datetime-local field, on the clocks of `zone`. None for an empty field."""
    return in_zone(_clock(text, label), zone) if text else None


def clock_time(text: str, label: str) -> str:
    """The time in a datetime-local field, as assignment files write one."""
    return f"{_clock(text, label):%Y-%m-%d %H:%M}"


def _clock(text: str, label: str) -> datetime:
    with suppress(ValueError):
        clock = datetime.strptime(text.replace(" ", "T"), "%Y-%m-%dT%H:%M")
        if clock.year in _YEARS:
            return clock
    raise StaffError(f"{label} should be a date and a time, such as 2027-01-31 23:59{_instead_of(text)}.")


def _instead_of(text: str) -> str:
    return text and f", not “{text[:40]}”"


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
        number(percent, "The late penalty", 100)
        return f"{Decimal(percent):f}%"
    return text or None


def reason(text: str) -> str:
    if not text:
        raise StaffError("Give a reason, for the log.")
    if len(text) > LONGEST_REASON:
        raise StaffError(f"The reason is too long. Keep it to {LONGEST_REASON} characters.")
    return text
