"""A release's settings for due dates, attempts and late work."""

from __future__ import annotations

from datetime import datetime
from typing import Any

import tomllib

from autograder.course.release import Folders, damaged
from autograder.grading.policy import SETTINGS, Policy

__all__ = ["Policy", "issued_settings", "time_text"]


def issued_settings(folders: Folders) -> dict[str, Any]:
    """As the assignment file gave them. Later changes are in the records."""
    path = folders.private / "assignment.toml"
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, ValueError) as error:
        raise damaged(path) from error
    return {name: table[name] for name in SETTINGS if name in table}


def time_text(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} {moment.tzname()}"
