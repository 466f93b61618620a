import pytest

from autograder.bank import load_assignment


@pytest.mark.parametrize(
    ("due", "shown"),
    [
        ("2026-03-01T10:00:00", "2026-03-01 10:00 (America/New_York)"),
        ('"2026-03-01 10:00"', "2026-03-01 10:00 (America/New_York)"),
        ("2026-03-01T10:00:00+02:00", "2026-03-01 10:00+02:00"),
        ('"2026-03-01 10:00+02:00"', "2026-03-01 10:00+02:00"),
    ],
)
def test_the_sheet_names_the_time_zone_only_where_the_due_date_is_in_it(tmp_path, due, shown):
    path = tmp_path / "week.toml"
    text = f'title = "Week 1"\ndue = {due}\ntimezone = "America/New_York"\n[[problems]]\nuse = "split-table"\n'
    path.write_text(text, encoding="utf-8")
    assert load_assignment(path).due == shown
