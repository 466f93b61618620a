"""Find the course's time zone, and place a written time in it."""

import re
from datetime import datetime, timedelta, timezone, tzinfo
from typing import Any

from autograder.core.errors import StaffError

_IN_GERMAN = {"CET": "MEZ", "CEST": "MESZ"}
_LAST_WORD = re.compile(r"\(?(?<![\w/])([A-Za-z][\w/+-]+)\)?$")


def zone_named(name: Any) -> tzinfo:
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, TypeError, OSError):
        raise StaffError(f'timezone: there is no zone named {name!r}. Give one such as "America/New_York".') from None


def split_own_zone(text: str, zone: tzinfo) -> tuple[str, str]:
    """Part a time from a name of `zone` at its end, such as CET or (Europe/Berlin). With no such name, that is ""."""
    year, last = re.search(r"(?:19|20)\d\d", text), _LAST_WORD.search(text[-60:])
    if not last or last[1].upper() in ("GMT", "UTC"):  # these mean the same in London's summer
        return text, ""
    seasons = (datetime(int(year[0]) if year else datetime.now().year, month, 15) for month in (1, 7))
    names = {str(zone).upper()}.union(*(_names(zone, each) for each in seasons))
    return (text.removesuffix(last[0]).rstrip(), last[1].upper()) if last[1].upper() in names else (text, "")


def in_zone(clock: datetime, zone: tzinfo, name: str = "") -> datetime:
    """The moment when the zone's clocks show this time. In an hour that comes twice, `name` says which."""
    first, second = clock.replace(tzinfo=zone, fold=0), clock.replace(tzinfo=zone, fold=1)
    moment = second if name and name in _names(zone, second) - _names(zone, first) else first
    # Python subtracts two times in one named zone by the wall clock, which is wrong when the clocks change.
    return moment.replace(tzinfo=timezone(moment.utcoffset() or timedelta()))


def _names(zone: tzinfo, at: datetime) -> set[str]:
    name = (zone.tzname(at.replace(tzinfo=zone)) or "").upper()
    all_year = re.sub(r"^([ECMP])[SD]T$", r"\1T", name)  # as in 5 pm ET
    return {name, all_year, _IN_GERMAN.get(name, name)}
