"""Read the times in downloads and in the exports of forms. `dateutil` parses them."""

import re
from collections.abc import Sequence
from datetime import datetime, tzinfo

from autograder.core.rules.zones import in_zone, split_own_zone

# dateutil fills in whatever is missing, so it is given only what has both a date and a time of day.
_DATE_AND_TIME = re.compile(r"(?P<first>\d{1,4})(?P<mark>[-/.])(?P<second>\d\d?)[-/.]\d{1,4}[T, ]+\d\d?:\d\d")
# Spellings that it would misread: GMT+1 as an hour behind, and 9.15 as no time at all.
_RESPELT = (("−", "-"), (r"(?i)(GMT|UTC) ?(?=[-+])", ""), (r"( \d\d?)\.(?=\d\d)", r"\1:"), (r"( \d\d?:\d\d)\.", r"\1:"))
# Other zones than the course's. CST and IST are left out, since each is used in several parts of the world.
_ZONES = {"Z": 0, "GMT": 0, "UTC": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3}


def read_time(text: str, zone: tzinfo | None = None) -> datetime | None:
    return read_times([text], zone)[0]


def read_times(column: Sequence[str], zone: tzinfo | None = None) -> list[datetime | None]:
    """Read a column of times. 02/03/2026 is read only where another row shows whether the day comes first.

    A time with no zone, or with a name of `zone`, is in that zone. Without `zone`, this computer's stands in.
    """
    found = [_DATE_AND_TIME.match(_respelt(text)) for text in column]
    year_last = [each for each in found if each and len(each["first"]) <= 2]
    day_first = any(int(each["first"]) > 12 or each["mark"] == "." for each in year_last)
    month_first = any(int(each["second"]) > 12 for each in year_last)
    order = day_first if day_first != month_first else None
    return [_time(each, order, zone) if each else None for each in found]


def _respelt(text: str) -> str:
    text = " ".join(text.split())
    for pattern, replacement in _RESPELT:
        text = re.sub(pattern, replacement, text)
    return text


def _time(found: re.Match[str], day_first: bool | None, zone: tzinfo | None) -> datetime | None:
    from dateutil.parser import parse  # slow to load, and most files have no times

    year_last = len(found["first"]) <= 2
    if year_last and day_first is None and int(found["first"]) != int(found["second"]):
        return None
    text, name = split_own_zone(found.string, zone) if zone else (found.string, "")
    try:
        time = parse(text, dayfirst=year_last and bool(day_first), tzinfos=_offset)
        if time.utcoffset() is not None:
            return time
        return in_zone(time, zone, name) if zone else time.astimezone()
    except (ValueError, KeyError, OverflowError, OSError):
        return None


def _offset(zone: str | None, seconds: int | None) -> int | None:
    """The seconds that a time is ahead of UTC. Raises KeyError for a zone whose name is unknown or ambiguous."""
    return _ZONES[zone.upper()] * 3600 if zone and seconds is None else seconds
