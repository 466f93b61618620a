"""A printed copy of a sheet: whose it is, where each part is answered, and the codes by which its pages are known.

A copy holds nothing of the key, and is all that the reader of a scan is given. It never changes. A sheet that is
printed again with its boxes in other places is another copy, so pages that are already handed out still scan.
"""

from __future__ import annotations

import base64
import hmac
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from autograder.core.errors import StaffError
from autograder.files.paths import write_atomically
from autograder.release.manifest import Folders, damaged

FORMAT = 1
ID_BOX = "id"  # the label of the box in which a student says who they are
CODE_SIZE, CODE_MARGIN = 12, 7  # millimetres: a corner code's side, and its distance from the page's edges
MOST_PAGES = 99  # of one copy
# 19 capitals and digits fit the smallest QR code, at the error correction that survives a stray pen stroke.
_STAMP = re.compile(r"AG([A-Z2-7]{4})([A-Z2-7]{10})([0-9]{2})([0-3])")


class Stamp(NamedTuple):
    """What one corner code says."""

    release: str  # the release's tag
    copy: str
    page: int  # from 1
    corner: int  # 0 to 3, clockwise from the top left

    @property
    def text(self) -> str:
        return f"AG{self.release}{self.copy}{self.page:02}{self.corner}"

    @staticmethod
    def read(text: str) -> Stamp | None:
        found = _STAMP.fullmatch(text)
        return Stamp(found[1], found[2], int(found[3]), int(found[4])) if found else None


class Spot(NamedTuple):
    """One box or bubble, in millimetres from the page's top left corner."""

    left: float
    top: float
    width: float
    height: float
    option: str = ""  # what a filled bubble adds to the answer, as it would be typed
    row: int = 0  # bubbles of one row are alternatives, unless several may be filled


@dataclass(frozen=True, slots=True)
class Field:
    """Where and how one part is answered."""

    label: str
    page: int
    way: Literal["boxes", "one", "several", "by-hand"]  # "one" and "several" are bubbles
    spots: tuple[Spot, ...]
    pattern: str = "{}"  # the typed answer, with braces for each box's text
    alphabet: str = ""  # the characters to look for; empty for any
    printed: str = ""  # where there is print in and round it, as scans/reading/blanks.py packs it

    @property
    def bounds(self) -> Spot:
        """The smallest rectangle round all its spots."""
        left, top = min(each.left for each in self.spots), min(each.top for each in self.spots)
        right = max(each.left + each.width for each in self.spots)
        return Spot(left, top, right - left, max(each.top + each.height for each in self.spots) - top)


@dataclass(frozen=True)
class Copy:
    code: str
    student: str  # whose name is printed on it; empty for a spare or a shared version
    serial: int  # tells apart the copies of a variant that have no name
    variant: str
    size: tuple[float, float]  # the page's width and height, in millimetres
    pages: int
    fields: tuple[Field, ...]  # the id's box, if there is one, and then the parts in order

    @property
    def parts(self) -> tuple[Field, ...]:
        return tuple(field for field in self.fields if field.label != ID_BOX)

    def field(self, label: str) -> Field | None:
        return next((field for field in self.fields if field.label == label), None)

    def fields_on(self, page: int) -> list[Field]:
        return [field for field in self.fields if field.page == page]

    def corner(self, number: int) -> tuple[float, float]:
        """The top left of a corner's code."""
        right, bottom = (side - CODE_MARGIN - CODE_SIZE for side in self.size)
        return right if number in (1, 2) else CODE_MARGIN, bottom if number in (2, 3) else CODE_MARGIN

    def save(self, folders: Folders) -> None:
        stored = json.dumps({"format": FORMAT, **asdict(self)}, separators=(",", ":"))
        write_atomically(folders.copy(self.code), stored.encode("ascii"))


def keyed_code(folders: Folders, facts: object, length: int) -> str:
    """Capitals and digits that stand for the facts, and that nobody can work out without the release's secret."""
    try:
        digest = hmac.digest(folders.secret.read_bytes().strip(), json.dumps(facts).encode("ascii"), "sha256")
    except FileNotFoundError as error:
        raise damaged(folders.secret) from error
    return base64.b32encode(digest).decode("ascii")[:length]


def release_tag(folders: Folders) -> str:
    """What tells this release's pages from another's."""
    return keyed_code(folders, "paper", 4)


def printed_codes(folders: Folders) -> list[str]:
    """The code of every copy that has been made."""
    return [path.stem for path in folders.copy("any").parent.glob("*.json")]


def is_printed(folders: Folders, code: str) -> bool:
    """Whether a copy has this code, which may be any text."""
    return bool(re.fullmatch("[A-Z2-7]{10}", code)) and folders.copy(code).is_file()


def open_copy(folders: Folders, code: str) -> Copy:
    return _opened(folders.copy(code), with_print=True)


class Outline:
    """What sorting pages needs of a copy. Its layout is many times the size, and is read only once it is asked for."""

    __slots__ = ("_folders", "_layout", "code", "name_page", "pages", "student")

    def __init__(self, folders: Folders, code: str) -> None:
        self._folders, self.code = folders, code
        self._layout: Copy | None = None
        with _stored(folders.copy(code)) as stored:
            self.student: str = sys.intern(stored["student"])
            self.pages: int = stored["pages"]
            self.name_page: int = next((each["page"] for each in stored["fields"] if each["label"] == ID_BOX), 1)

    @property
    def layout(self) -> Copy:
        """The copy without the print round its fields, which is most of its size. It cannot be used to read a scan."""
        self._layout = self._layout or _opened(self._folders.copy(self.code), with_print=False)
        return self._layout


@lru_cache(maxsize=2048)
def _opened(path: Path, *, with_print: bool) -> Copy:
    with _stored(path) as stored:
        fields = (_field(each if with_print else each | {"printed": ""}) for each in stored["fields"])
        stored |= {"size": tuple(stored["size"]), "fields": tuple(fields)}
        return Copy(**stored)


@contextmanager
def _stored(path: Path) -> Iterator[dict[str, Any]]:
    """A copy's file. Whatever it turns out to lack is reported as damage."""
    try:
        stored = json.loads(path.read_bytes())
        if stored.pop("format") > FORMAT:
            raise StaffError(f"{path} was printed by a newer version of autograder. Upgrade to scan it.")
        yield stored
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise damaged(path) from error


def _field(stored: dict[str, Any]) -> Field:
    spots = tuple(Spot(*map(_shared, spot)) for spot in stored["spots"])
    field: Field = _shared(Field(**{name: _shared(each) for name, each in (stored | {"spots": spots}).items()}))
    return field


@lru_cache(maxsize=4096, typed=True)
def _shared(value: Any) -> Any:
    """One object for equal values, since the copies of a whole class are in memory at once and are much alike."""
    return value
