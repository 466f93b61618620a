"""Write a new course's files: an empty course, or the bank's ready term."""

from datetime import date, timedelta
from pathlib import Path

import tomli_w

from autograder.bank.assignment import ready_assignments
from autograder.core.errors import StaffError
from autograder.core.rules.zones import zone_named
from autograder.files.text import read_text
from autograder.release.records.location import COURSE_FILE
from autograder.release.staging import is_unused

HOMEWORKS = [f"homework-{week:02}" for week in range(1, 15)]
_EXAM_DAYS = {"midterm": 7 * 7 + 3, "final": 15 * 7}  # from the first day of term
_COURSE = """\
title = "Introduction to Machine Learning"
roster = "roster.csv"       # a name and an email for each student, or your LMS's export as it is
{timezone}
free_late_days = 3          # each student's, for the whole term

[defaults]                  # for assignments that do not set these themselves
attempts = 3
late_penalty = 0.2          # lost for each day late, once the free days are spent
late_days = 2               # later work is not taken
show_solutions = "after-due"

[letters]                   # the least total for each
A = 90
B = 80
C = 70
D = 60
F = 0

[[groups]]
name = "Homework"
weight = 50
drop_lowest = 1
{homeworks}
[[groups]]
name = "Midterm"
weight = 20
{midterm}
[[groups]]
name = "Final"
weight = 30
{final}"""
_EXAM_RULES = {"attempts": 1, "late_penalty": 0, "late_days": 0, "show_solutions": "never"}


def check_unused(root: Path) -> None:
    if not is_unused(root):
        raise StaffError(f"{root} already exists and is not an empty folder. Give the course a new one.")


def write_course(root: Path, timezone: str | None, first_day: date | None = None) -> None:
    """Write course.toml. With `first_day`, it has the ready term, whose homeworks each open for a week from then."""
    if (root / COURSE_FILE).exists():
        raise StaffError(f"{root} is a course already. Edit its course.toml, or give a new folder.")
    if timezone:
        zone_named(timezone)
    elif first_day:
        raise StaffError("The term's dates need a time zone. Add one, as in --timezone America/New_York.")
    opens: dict[str, date] = {}
    files: dict[str, str] = {}
    if first_day:
        check_unused(root)
        opens = {name: first_day + timedelta(weeks=week) for week, name in enumerate(HOMEWORKS)}
        opens |= {name: first_day + timedelta(days=days) for name, days in _EXAM_DAYS.items()}
        for name, day in opens.items():
            settings = {"due": day, **_EXAM_RULES} if name in _EXAM_DAYS else {"due": day + timedelta(days=6)}
            files[f"{name}.toml"] = tomli_w.dumps(settings) + read_text(ready_assignments()[name])
    groups = {"homeworks": HOMEWORKS, "midterm": ["midterm"], "final": ["final"]}
    lists = {
        group: tomli_w.dumps({"assignments": [f"{name}.toml" for name in names if name in opens]})
        for group, names in groups.items()
    }
    zone = tomli_w.dumps({"timezone": timezone}).strip() if timezone else '# timezone = "America/New_York"'
    dates = f"\n{tomli_w.dumps({'opens': opens})}" if opens else ""
    files[COURSE_FILE] = _COURSE.format(timezone=zone, **lists) + dates
    root.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")
