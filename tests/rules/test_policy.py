from datetime import date, datetime

import pytest

from autograder.core.rules.policy import read_policy

NEW_YORK = {"timezone": "America/New_York"}


@pytest.mark.parametrize(
    ("table", "due"),
    [
        ({"due": "Friday, 5 pm", **NEW_YORK}, None),
        ({"due": datetime(2026, 7, 1, 17)}, None),
        ({"due": datetime(2026, 7, 1, 17), **NEW_YORK}, "2026-07-01T17:00:00-04:00"),
        ({"due": datetime.fromisoformat("2026-07-01T17:00+02:00"), **NEW_YORK}, "2026-07-01T17:00:00+02:00"),
        ({"due": date(2026, 1, 5), **NEW_YORK}, "2026-01-05T23:59:59-05:00"),
        ({"due": "2026-01-05 09:30", **NEW_YORK}, "2026-01-05T09:30:00-05:00"),
    ],
)
def test_a_due_date_is_enforced_only_with_a_zone(table, due):
    found = read_policy(table).due
    assert (found and found.isoformat()) == due


def test_a_penalty_never_goes_below_nothing():
    policy = read_policy({"due": date(2026, 1, 5), "late_penalty": 0.3, **NEW_YORK})
    late, later = (datetime.fromisoformat(f"2026-01-09T{time}+00:00") for time in ("04:59", "05:00"))
    assert (policy.days_late(later), 10 * policy.share_kept(late), policy.share_kept(later)) == (4, 1, 0)
