"""When work is due, how often it may be handed in, and what lateness costs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from autograder.core.errors import StaffError

When: TypeAlias = Literal["now", "after-due", "never"]
_WHEN = ("now", "after-due", "never")
_END_OF_DAY = time(23, 59, 59)


@dataclass(frozen=True)
class Policy:
    """A class's settings, or one student's with their extensions written in."""

    due: datetime | None = None  # with its offset from UTC; None where there is none to enforce
    timezone: str | None = None  # of times that are given without one
    attempts: int | None = None
    counts: Literal["last", "best"] = "last"
    late_penalty: Fraction | None = None  # the share of the mark lost for each day late, or part of one
    late_days: int | None = None  # work later than this does not count
    show_marks: When = "after-due"
    show_solutions: When = "never"

    @property
    def takes_late_work(self) -> bool:
        return self.late_penalty is not None or self.late_days is not None

    def days_late(self, at: datetime | None) -> int:
        """Counts each 24 hours after the due date, or part of them. Work with no known time is never late."""
        return max(0, math.ceil((at - self.due) / timedelta(days=1))) if self.due and at else 0

    def share_kept(self, at: datetime | None) -> Fraction:
        """The share of its mark that work handed in at this time keeps."""
        return max(Fraction(0), 1 - (self.late_penalty or 0) * Fraction(self.days_late(at)))

    def is_too_late(self, at: datetime | None) -> bool:
        return self.late_days is not None and self.days_late(at) > self.late_days

    def local_text(self, moment: datetime) -> str:
        """A time as students read it, in the course's time zone."""
        zone = zone_named(self.timezone) if self.timezone else self.due.tzinfo if self.due else timezone.utc
        return time_text(moment.astimezone(zone))

    def to_json(self) -> dict[str, Any]:
        penalty = None if self.late_penalty is None else float(self.late_penalty)
        return {**vars(self), "due": self.due and self.due.isoformat(), "late_penalty": penalty}


SETTINGS = tuple(field.name for field in fields(Policy))


def time_text(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} {moment.tzname()}"


def read_policy(table: Mapping[str, Any]) -> Policy:
    """Check and read an assignment's settings. Anything else in the table is ignored."""
    zone = table.get("timezone")
    if zone is not None:
        zone_named(zone)
    return Policy(
        due=read_moment(table.get("due"), zone),
        timezone=zone,
        attempts=_whole(table, "attempts", least=1),
        counts=_one_of(table, "counts", ("last", "best"), Policy.counts),
        late_penalty=_share(table.get("late_penalty")),
        late_days=_whole(table, "late_days", least=0),
        show_marks=_one_of(table, "show_marks", _WHEN, Policy.show_marks),
        show_solutions=_one_of(table, "show_solutions", _WHEN, Policy.show_solutions),
    )


def read_moment(given: Any, zone: str | None) -> datetime | None:
    """Read a due date. A date alone means the end of that day; free text, or a time with no zone, gives None."""
    if isinstance(given, str):
        text = given.strip()
        try:
            given = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        except ValueError:
            return None
    if not isinstance(given, date):
        return None
    moment = given if isinstance(given, datetime) else datetime.combine(given, _END_OF_DAY)
    if moment.tzinfo is None:
        if zone is None:
            return None
        moment = moment.replace(tzinfo=zone_named(zone))
    # Python subtracts two times in one named zone by the wall clock, which is wrong when the clocks change.
    return moment.replace(tzinfo=timezone(moment.utcoffset() or timedelta()))


def zone_named(name: Any) -> tzinfo:
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, TypeError, OSError):
        raise StaffError(f'timezone: there is no zone named {name!r}. Give one such as "America/New_York".') from None


def _whole(table: Mapping[str, Any], name: str, least: int) -> int | None:
    value = table.get(name)
    if value is None or (type(value) is int and value >= least):
        return value
    raise StaffError(f"{name}: it should be a whole number, {least} or more, not {value!r}.")


def _one_of(table: Mapping[str, Any], name: str, choices: tuple[str, ...], default: str) -> Any:
    value = table.get(name)
    if value is not None and value not in choices:
        raise StaffError(f"{name}: it should be one of {', '.join(choices)}, not {value!r}.")
    return value or default


def _share(value: Any) -> Fraction | None:
    if value is None:
        return None
    text = str(value).strip()
    try:
        share = Fraction(str(float(text.removesuffix("%")))) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = None
    if share is None or not 0 <= share <= 1:
        raise StaffError(f'late_penalty: give the share lost each day, such as 0.1 or "10%", not {value!r}.')
    return share
