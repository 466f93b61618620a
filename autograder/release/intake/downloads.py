"""Work out who handed a file in, and when, according to Gradescope, Canvas or Moodle."""

import html
import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from autograder.core.answers.decoding import decode
from autograder.core.errors import StaffError
from autograder.release.intake.times import read_time
from autograder.release.intake.walking import Found
from autograder.release.roster import Roster, Student

GRADESCOPE_METADATA = "submission_metadata.yml"
_MAX_YAML_DEPTH = 100
_GRADESCOPE_FOLDER = re.compile(r"submission_\d+")
_CANVAS = re.compile(r"(?P<name>[^_]+?)_(?P<late>late_)?(?P<user>\d+)_(?:(?P<upload>\d{1,18})_.+|text\.html)", re.I)
_MOODLE = re.compile(r"(?P<name>.+?)_\d+_assignsubmission_(?:file|onlinetext)(?:_.*)?")


@dataclass(frozen=True)
class Origin:
    """What a download or a form says about a file. Students cannot edit this, so it outranks what the file says."""

    submitters: tuple[Student, ...] = ()
    strangers: tuple[str, ...] = ()  # submitters who could not be found on the roster
    certain: bool = False  # whether a stranger is named by an id, and so is surely not on the roster
    time: datetime | None = None
    order: int = 0  # rises with time, where there is no time
    flags: tuple[str, ...] = ()


class Downloads:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._gradescope: dict[tuple[str, ...], Origin] = {}

    def add_gradescope(self, metadata: Found) -> None:
        for folder, details in _load_yaml(metadata).items():
            if isinstance(details, dict):
                self._gradescope[(*metadata.parts[:-1], str(folder))] = self._gradescope_origin(_plain_keys(details))

    def origin(self, parts: tuple[str, ...]) -> Origin | None:
        """The outermost name decides, since students choose the names inside their own submissions."""
        for length, part in enumerate(parts, 1):
            if origin := self._gradescope.get(parts[:length]):
                return origin
            if moodle := _MOODLE.fullmatch(part):
                if moodle["name"] == "Participant":  # blind marking
                    return Origin()
                student = self._roster.find(moodle["name"])
                return Origin((student,)) if student else Origin(strangers=(moodle["name"],))
            is_upload = length == len(parts) or "." in part
            if is_upload and (canvas := _CANVAS.fullmatch(part)) and (origin := self._canvas_origin(canvas)):
                return origin
        return None

    def _gradescope_origin(self, details: dict[str, Any]) -> Origin:
        submitters, strangers = [], []
        listed = details.get("submitters")
        for person in listed if isinstance(listed, list) else []:
            fields = _plain_keys(person) if isinstance(person, dict) else {}
            email, sid, name = (_scalar(fields.get(key)) for key in ("email", "sid", "name"))
            student = self._roster.find(email) or self._roster.find(sid)
            if not student and (namesake := self._roster.find(name)) and not (email and namesake.email):
                student = namesake
            if student:
                submitters.append(student)
            else:
                strangers.append(email or sid or name or "someone unnamed")
        time = read_time(_scalar(details.get("created_at")))
        return Origin(tuple(dict.fromkeys(submitters)), tuple(strangers), certain=True, time=time)

    def _canvas_origin(self, found: re.Match[str]) -> Origin | None:
        student = self._roster.find_by_lms_id(found["user"])
        if not student and (namesake := self._roster.find(found["name"])) and not namesake.lms_id:
            student = namesake
        # A name such as hw_3_2_final.txt has the same shape, but not Canvas's long numbers.
        digits = len(found["upload"] or "000")
        names_student = student and (digits >= 3 or found["late"] or self._roster.find(found["name"]) == student)
        if not names_student and digits < 5:
            return None
        return Origin(
            submitters=(student,) if student else (),
            strangers=() if student else (f"{found['name']} (Canvas id {found['user']})",),
            order=int(found["upload"] or 0),
            flags=("Canvas marks this submission as late.",) if found["late"] else (),
        )


def is_gradescope_metadata(found: Found) -> bool:
    """Whether this is the export's own list, and not a file of that name that a student handed in."""
    inside = any(
        _GRADESCOPE_FOLDER.fullmatch(part) or _MOODLE.fullmatch(part) or (_CANVAS.fullmatch(part) and "." in part)
        for part in found.parts[:-1]
    )
    return found.parts[-1] == GRADESCOPE_METADATA and not inside


def typed_online(found: Found) -> bytes | None:
    """The text of answers that were typed into Moodle's or Canvas's text box, which they download as HTML."""
    if not re.search(r"(onlinetext|_\d+_text)\.html$", found.parts[-1]):
        return None
    page = re.sub(r"(?is)<head\b.{0,5000}?</head>|<h1\b.{0,500}?</h1>", "", decode(found.data, found.parts[-1]))
    page = re.sub(r"(?i)<sup>([^<]*)</sup>", r"^(\1)", page)  # dropping these tags would turn 4² into 42
    page = re.sub(r"(?i)<br\b[^<>]*>|</(p|div|li|tr|pre|h\d)>", "\n", page)
    return html.unescape(re.sub(r"<[/!a-zA-Z][^<>]*>", "", page)).encode("utf-8")


def _load_yaml(metadata: Found) -> dict[Any, Any]:
    import yaml  # only Gradescope's downloads need it

    # The base loader builds nothing but strings, lists and dicts, so an id keeps its leading zeros.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    text = decode(metadata.data, GRADESCOPE_METADATA)
    document = None
    try:
        depth = 0
        for event in yaml.parse(text, loader):  # the C loader would overflow its stack on deep nesting
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _MAX_YAML_DEPTH:
                break
        else:
            document = yaml.load(text, loader)
    except yaml.YAMLError:
        pass
    if not isinstance(document, dict):
        raise StaffError(
            "Gradescope's list of submitters is damaged, so each file was placed by its own student: line, "
            "and has no time. Export the submissions again."
        )
    return document


def _plain_keys(mapping: dict[Any, Any]) -> dict[str, Any]:
    return {str(key).lstrip(":"): value for key, value in mapping.items()}


def _scalar(value: Any) -> str:
    return value if isinstance(value, str) and value not in ("null", "~") else ""
