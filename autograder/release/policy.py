"""Read a release's settings for due dates, attempts and late work, and point out a due date that is not enforced."""

import re
from collections.abc import Mapping
from typing import Any

from autograder.core.problem.model import CURRENT_RULES
from autograder.core.rules.policy import SETTINGS, read_policy
from autograder.files.text import read_toml
from autograder.release.manifest import Folders, Release

_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?)"
)
_DATE = re.compile(
    rf"""\d{{1,4}} [-./] \d\d? [-./] \d | \b\d\d?/\d\d?\b | \b\d\d?\.\d\d?\.(?!\d) | \b20\d{{6}}(\b|T)
    | \b{_MONTH} [-.\s]* (the\s)? \d | \d (st|nd|rd|th)? [-.\s]* (of\s)? {_MONTH}\b
    | \b\d\d?\b \D{{1,20}} \b20\d\d\b | 20\d\d \s*[年년]""",
    re.IGNORECASE | re.VERBOSE,
)
_DAY_OR_TIME = re.compile(
    r"\d:\d\d|\d\s*[ap]\.?m\b|\b(noon|midnight|(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?)\b", re.IGNORECASE
)


def issued_settings(folders: Folders) -> dict[str, Any]:
    """The settings as the assignment file gave them. Later changes are in the records."""
    table = read_toml(folders.private / "assignment.toml")
    return {name: table[name] for name in SETTINGS if name in table}


def starting_settings(release: Release) -> dict[str, Any]:
    """The settings before any change. In-class work starts with its marks held back, whatever its file says.

    Its marks show the questions, so neither a course's default for homework nor a passing date may return them.
    """
    return issued_settings(release.folders) | ({"show_marks": "never"} if release.in_class else {})


def issued_rules(release: Release) -> int:
    """The version of the rules that the release's first sheet was issued under. It holds for the whole class."""
    if not release.variants:
        return CURRENT_RULES
    return release.folders.outline(release.variants[0]).problems[0].rules


def due_warnings(settings: Mapping[str, Any], rules: int = CURRENT_RULES) -> list[str]:
    """Point out a `due` that reads as a deadline but is not enforced. Free text, such as "next class", passes."""
    policy, written = read_policy(settings, rules), str(settings.get("due") or "")
    if policy.due or not (_DATE.search(written) or (policy.takes_late_work and _DAY_OR_TIME.search(written))):
        return []
    lacks_only_zone = read_policy({**settings, "timezone": "UTC"}, rules).due
    cause = "it has no timezone" if lacks_only_zone else "it must be written year first, and have a timezone"
    due = "" if lacks_only_zone else '--due "YYYY-MM-DD HH:MM" '
    zone = "" if policy.timezone else "--timezone Area/City "
    return [
        f'The due date "{written}" is printed but not enforced, so no work is late: {cause}. '
        f"To enforce it, run: autograder settings RELEASE {due}{zone}--why REASON"
    ]
