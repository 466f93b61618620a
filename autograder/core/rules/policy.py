"""When work is due, how often it may be handed in, and what lateness costs."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, fields
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, TypeAlias

from autograder.core.errors import StaffError
from autograder.core.problem.model import CURRENT_RULES
from autograder.core.rules.zones import in_zone, split_own_zone, zone_named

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
    # Not a setting. Under rules 1 the due minute is late, a day is 24 hours, and work that loses everything counts.
    rules: int = CURRENT_RULES
    # Not a setting: what is left of a student's late days in a course. They lift the penalty, and move no date.
    free_days: int = 0

    @property
    def zone(self) -> tzinfo | None:
        """The course's time zone: the named one, or else the due date's offset."""
        return zone_named(self.timezone) if self.timezone else self.due.tzinfo if self.due else None

    @property
    def takes_late_work(self) -> bool:
        return self.late_penalty is not None or self.late_days is not None

    @cached_property
    def last_day(self) -> int | None:
        """The most days late that work can be and earn anything. None where there is no such limit."""
        worth_something = math.ceil(1 / self.late_penalty) - 1 if self.late_penalty else None
        return min((days for days in (self.late_days, worth_something) if days is not None), default=None)

    @cached_property
    def last_chance(self) -> datetime | None:
        """When the assignment ends: the last moment at which the service takes work. None if it never does."""
        days = self.last_day if self.takes_late_work else 0
        try:
            return None if self.due is None or days is None else self._end_of_day(days)
        except OverflowError:
            return None

    def has_ended(self, at: datetime | None) -> bool:
        end = self.last_chance
        return bool(end and at and at > end)

    def due_after(self, days: int) -> datetime:
        """The due time on a later day. It is the same on the clock, also when the clocks have changed."""
        assert self.due and self.zone
        return in_zone(self.due.astimezone(self.zone) + timedelta(days=days), self.zone) if days else self.due

    def _end_of_day(self, days: int) -> datetime:
        """The last moment at which work is no more than so many days late."""
        assert self.due
        if self.rules < 2:
            return self.due + timedelta(days=days)
        if days not in self._day_ends:
            self._day_ends[days] = self.due_after(days).replace(second=59, microsecond=999_999)
        return self._day_ends[days]

    @cached_property
    def _day_ends(self) -> dict[int, datetime]:
        return {}

    def days_late(self, at: datetime | None) -> int:
        """Count each day after the due minute, or part of one. Work with no known time is never late."""
        if not (self.due and at) or at <= self.due:
            return 0
        days = max(0, (at - self.due).days - 1)  # no change of the clocks makes this too many
        with suppress(OverflowError):
            while at > self._end_of_day(days):
                days += 1
        return days

    def free_days_used(self, at: datetime | None) -> int:
        return min(self.free_days, self.days_late(at)) if self.late_penalty else 0

    def share_kept(self, at: datetime | None) -> Fraction:
        """The share of its mark that work handed in at this time keeps."""
        days = self.days_late(at) - self.free_days
        return max(Fraction(0), 1 - self.late_penalty * days) if self.late_penalty and days > 0 else Fraction(1)

    def is_too_late(self, at: datetime | None) -> bool:
        """Whether work handed in at this time does not count, and so replaces nothing."""
        limit = self.late_days if self.rules < 2 else self.last_day
        return limit is not None and self.days_late(at) > limit

    def local_text(self, moment: datetime) -> str:
        """A time as students read it, in the course's time zone."""
        return time_text(moment.astimezone(self.zone or timezone.utc))

    def to_json(self) -> dict[str, Any]:
        penalty = None if self.late_penalty is None else float(self.late_penalty)
        settings = {name: getattr(self, name) for name in SETTINGS}
        return {**settings, "due": self.due and self.due.isoformat(), "late_penalty": penalty}


SETTINGS = tuple(field.name for field in fields(Policy) if field.name not in ("rules", "free_days"))


def time_text(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} {moment.tzname()}"


def read_policy(table: Mapping[str, Any], rules: int = CURRENT_RULES) -> Policy:
    """Check and read an assignment's settings. Anything else in the table is ignored."""
    zone = table.get("timezone")
    return Policy(
        due=read_moment(table.get("due"), None if zone is None else zone_named(zone), rules),
        timezone=zone,
        attempts=_whole(table, "attempts", least=1),
        counts=_one_of(table, "counts", ("last", "best"), Policy.counts),
        late_penalty=_share(table.get("late_penalty")),
        late_days=_whole(table, "late_days", least=0),
        show_marks=_one_of(table, "show_marks", _WHEN, Policy.show_marks),
        show_solutions=_one_of(table, "show_solutions", _WHEN, Policy.show_solutions),
        rules=rules,
    )


def read_moment(given: Any, zone: tzinfo | None, rules: int = CURRENT_RULES) -> datetime | None:
    """Read a due date. A date alone means the end of that day; free text, or a time in no known zone, gives None."""
    name = ""
    if isinstance(given, str):
        text, name = split_own_zone(given.strip(), zone) if zone and rules >= 2 else (given.strip(), "")
        try:
            given = date.fromisoformat(text) if len(text) <= 10 else datetime.fromisoformat(text)
        except ValueError:
            return None
    if not isinstance(given, date):
        return None
    moment = given if isinstance(given, datetime) else datetime.combine(given, _END_OF_DAY)
    zone = moment.tzinfo or zone
    return in_zone(moment, zone, name) if zone else None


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
