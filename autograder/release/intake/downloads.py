"""Work out who handed a file in, and when, according to Gradescope, Canvas or Moodle."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo

from autograder.core.answers.decoding import decode
from autograder.core.rules.reported import Reported
from autograder.release.intake.gradescope import METADATA, Listed, read_metadata
from autograder.release.intake.walking import Found
from autograder.release.roster import Roster, Student
from autograder.release.roster.students import name_words

_GRADESCOPE_FOLDER = re.compile(r"submission_\d+")
_UPLOAD = r"(?:(?P<upload>\d{1,18})_|(?=(?:text|link)\.html$))(?P<own>.+)"
_CANVAS = re.compile(rf"(?P<name>[^_]+?)_(?P<late>late_)?(?P<user>\d+)_{_UPLOAD}", re.IGNORECASE)
_CANVAS_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<user>[A-Za-z0-9]{{5}})_{_UPLOAD}")
# A group's name may have underscores and numbers of its own, so only a long upload number shows where it ends.
_CANVAS_GROUP = re.compile(r"(?P<name>\w+?)_(?P<late>LATE_)?(?P<user>\d+)_(?P<upload>\d{4,18})_(?!\d{4,}_)(?P<own>.+)")
_MOODLE = re.compile(r"(?P<name>.+?)(?:_(?P<user>\d+))?_assignsubmission_(?:file|onlinetext)(?:_(?P<own>.*))?")
_GROUP_WORD = re.compile("group|team|gruppe|grupo|equipe")


@dataclass(frozen=True)
class Origin:
    """What a download or a form says about a file. Students cannot edit this, so it outranks what the file says."""

    submitters: tuple[Student, ...] = ()
    strangers: tuple[str, ...] = ()  # submitters who could not be found on the roster
    certain: bool = False  # whether a stranger is named by an id, and so is surely not on the roster
    time: datetime | None = None
    order: int = 0  # rises with time, where there is no time
    flags: tuple[str, ...] = ()
    group: str = ""  # the name of a group of which the download gives only one member
    account: str = ""  # tells one submitter from another, where the download does not say who they are
    is_form: bool = False
    reported: Reported | None = None


class Downloads:
    def __init__(self, roster: Roster, zone: tzinfo | None = None) -> None:
        self._roster, self._zone = roster, zone
        self._gradescope: dict[tuple[str, ...], Origin] = {}
        self._folders: list[Found] = []

    def add_gradescope(self, metadata: Found) -> list[Found]:
        """Take in Gradescope's list. Returns the earlier attempts that it holds, as answer files."""
        recovered = []
        for listed in read_metadata(metadata.data, self._zone):
            folder = Found(
                metadata.source.removesuffix(METADATA) + listed.folder, (*metadata.parts[:-1], listed.folder)
            )
            origin = self._gradescope[folder.parts] = self._gradescope_origin(listed)
            self._folders.append(folder)
            for number, (time, data) in enumerate(listed.recovered, 1):
                name = f"{listed.folder}, earlier upload {number}"
                recovered.append(Found(f"{metadata.source}, {name}", (*metadata.parts, name), data))
                self._gradescope[recovered[-1].parts] = replace(origin, time=time, reported=None)
        return recovered

    def with_marks(self) -> Iterator[tuple[Found, Origin]]:
        """The folder of each Gradescope submission that may have a mark even if none of its files can be used."""
        for folder in self._folders:
            origin = self._gradescope[folder.parts]
            if origin.reported and origin.reported.earlier:
                yield folder, origin

    def origin(self, parts: tuple[str, ...]) -> Origin | None:
        """The outermost name decides, since students choose the names inside their own submissions."""
        for length, part in enumerate(parts, 1):
            if origin := self._gradescope.get(parts[:length]):
                return origin
            if moodle := _MOODLE.fullmatch(part):
                return self._moodle_origin(moodle)
            if (length == len(parts) or "." in part) and (origin := self._canvas_origin(part)):
                return origin
        return None

    def _gradescope_origin(self, listed: Listed) -> Origin:
        submitters, strangers = [], []
        for email, sid, name in listed.submitters:
            student = self._roster.find(email) or self._roster.find(sid)
            if not student and (namesake := self._roster.find(name)) and not (email and namesake.email):
                student = namesake
            if student:
                submitters.append(student)
            else:
                strangers.append(email or sid or name or "someone unnamed")
        known = tuple(dict.fromkeys(submitters))
        return Origin(known, tuple(strangers), certain=True, time=listed.time, reported=listed.reported)

    def _moodle_origin(self, found: re.Match[str]) -> Origin:
        if found["name"] == "Participant":  # blind marking
            return Origin(account=f"participant {found['user']}")
        student = self._roster.find(found["name"])
        return Origin((student,)) if student else Origin(strangers=(found["name"],))

    def _canvas_origin(self, name: str) -> Origin | None:
        if anonymous := _CANVAS_ANONYMOUS.fullmatch(name):
            return replace(_canvas_upload(anonymous), account=f"anonymous student {anonymous['user']}")
        group = _CANVAS_GROUP.fullmatch(name)
        found = group if group and self._roster.find_by_lms_id(group["user"]) else None
        plain = _CANVAS.fullmatch(name)
        if plain and (not found or self._roster.find_by_lms_id(plain["user"])):
            found = plain
        if not found:
            return None
        student, namesake = self._roster.find_by_lms_id(found["user"]), self._roster.find(found["name"])
        if not student and namesake and not namesake.lms_id:
            student = namesake
        # A name such as hw_3_2_final.txt has the same shape, but not Canvas's long numbers.
        digits = len(found["upload"] or "000")
        if not (digits >= 5 or (student and (digits >= 3 or found["late"] or namesake == student))):
            return None
        if not student:
            return replace(_canvas_upload(found), strangers=(f"{found['name']} (Canvas id {found['user']})",))
        is_group = namesake != student and _is_group_name(found["name"], student)
        return replace(_canvas_upload(found), submitters=(student,), group=found["name"] if is_group else "")


def _canvas_upload(found: re.Match[str]) -> Origin:
    return Origin(
        order=int(found["upload"] or 0), flags=("Canvas marks this submission as late.",) * bool(found["late"])
    )


def _is_group_name(name: str, member: Student) -> bool:
    """Whether Canvas named a file after a group. A student who has changed one of their names keeps the other."""
    joined, words = "".join(name_words(name)), tuple(name_words(member.name))
    if _GROUP_WORD.search(joined) and not _GROUP_WORD.search("".join(words)):
        return True
    return bool(words) and not (joined.startswith(words) or joined.endswith(words))


def own_name(part: str) -> str:
    """A file's or folder's name without the numbers that an anonymous download adds, which are nobody's id."""
    found = _CANVAS_ANONYMOUS.fullmatch(part) or _MOODLE.fullmatch(part)
    return (found["own"] or "") if found else part


def is_gradescope_metadata(found: Found) -> bool:
    """Whether this is the export's own list, and not a file of that name that a student handed in."""
    canvas = (_CANVAS, _CANVAS_ANONYMOUS, _CANVAS_GROUP)
    return found.parts[-1] == METADATA and not any(
        _GRADESCOPE_FOLDER.fullmatch(part)
        or _MOODLE.fullmatch(part)
        or ("." in part and any(pattern.fullmatch(part) for pattern in canvas))
        for part in found.parts[:-1]
    )


def typed_online(found: Found) -> bytes | None:
    """The text of answers that were typed into Moodle's or Canvas's text box, which they download as HTML."""
    if not re.search(r"(onlinetext|(_\d+|anon_\w{5})_text)\.html$", found.parts[-1]):
        return None
    page = re.sub(r"(?is)<head\b.{0,5000}?</head>|<h1\b.{0,500}?</h1>", "", decode(found.data, found.parts[-1]))
    page = re.sub(r"(?i)<sup>([^<]*)</sup>", r"^(\1)", page)  # dropping these tags would turn 4² into 42
    page = re.sub(r"(?i)<br\b[^<>]*>|</(p|div|li|tr|pre|h\d)>", "\n", page)
    return html.unescape(re.sub(r"<[/!a-zA-Z][^<>]*>", "", page)).encode("utf-8")
