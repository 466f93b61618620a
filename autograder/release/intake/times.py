"""The times in downloads and in the exports of forms."""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone

_TIME = re.compile(
    r"(?P<a>\d{1,4})(?P<mark>[-/.])(?P<b>\d\d?)[-/.](?P<c>\d{1,4})[T, ]+"
    r"(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:\.(?P<fraction>\d+))?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?)? ?(?P<zone>Z|GMT|UTC|[ECMP][SD]T|CES?T|EES?T)?"
    r" ?(?:(?P<sign>[-+−])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?",
    re.IGNORECASE,
)
# CST is left out: it is used in both America and China.
_ZONES = {"Z": 0, "GMT": 0, "UTC": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3}


def read_time(text: str) -> datetime | None:
    return read_times([text])[0]


def read_times(column: Sequence[str]) -> list[datetime | None]:
    """A column of times. 02/03/2026 is read only where another row shows whether the day or the month comes first."""
    found = [_TIME.fullmatch(" ".join(text.split())) for text in column]
    short = [each for each in found if each and len(each["a"]) <= 2]
    day_first = any(int(each["a"]) > 12 or each["mark"] == "." for each in short)
    month_first = any(int(each["b"]) > 12 for each in short)
    return [_time(each, day_first if day_first != month_first else None) if each else None for each in found]


def _time(found: re.Match[str], day_first: bool | None) -> datetime | None:
    year, month, day = int(found["a"]), int(found["b"]), int(found["c"])
    if len(found["a"]) <= 2:
        if day_first is None and year != month:
            return None
        day, month, year = (year, month, day) if day_first else (month, year, day)
        year += 2000 if year < 100 else 0
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "p" else 0)
    microsecond = int((found["fraction"] or "")[:6].ljust(6, "0"))
    try:
        time = datetime(year, month, day, hour, int(found["minute"]), int(found["second"] or 0), microsecond)
        if found["sign"]:
            offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
            return time.replace(tzinfo=timezone(offset if found["sign"] == "+" else -offset))
        if found["zone"]:
            return time.replace(tzinfo=timezone(timedelta(hours=_ZONES[found["zone"].upper()])))
        return time.astimezone()  # with no zone, it is taken for this computer's
    except (ValueError, KeyError, OverflowError, OSError):
        return None
