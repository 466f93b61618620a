"""A release's settings for due dates, attempts and late work."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from autograder.core.rules.policy import SETTINGS, Policy
from autograder.files.text import read_toml
from autograder.release.manifest import Folders

__all__ = ["Policy", "issued_settings", "time_text"]


def issued_settings(folders: Folders) -> dict[str, Any]:
    """As the assignment file gave them. Later changes are in the records."""
    table = read_toml(folders.private / "assignment.toml")
    return {name: table[name] for name in SETTINGS if name in table}


def time_text(moment: datetime) -> str:
    return f"{moment:%Y-%m-%d %H:%M} {moment.tzname()}"
