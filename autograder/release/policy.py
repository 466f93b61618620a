"""A release's settings for due dates, attempts and late work."""

from typing import Any

from autograder.core.rules.policy import SETTINGS
from autograder.files.text import read_toml
from autograder.release.manifest import Folders


def issued_settings(folders: Folders) -> dict[str, Any]:
    """The settings as the assignment file gave them. Later changes are in the records."""
    table = read_toml(folders.private / "assignment.toml")
    return {name: table[name] for name in SETTINGS if name in table}
