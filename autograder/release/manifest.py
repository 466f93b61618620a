"""A release on disk: who holds which variant, and where each file is. No stored path is absolute, so it can move."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from autograder.core.answers.writing import write_answers
from autograder.core.errors import StaffError
from autograder.core.marking.key import sheet_key
from autograder.core.problem.frozen import OUTLINE, PAGES, WORKING, read_sheet, sheet_text
from autograder.core.problem.model import Sheet
from autograder.files.paths import write_atomically
from autograder.release.image_files import put_images_back, set_images_aside
from autograder.release.roster import Roster, Student

FORMAT = 3  # 2 added dropped seats and former identifiers, and 3 sheets that are answered on paper
_DAMAGE = (ValueError, KeyError, TypeError, AttributeError)


@dataclass(frozen=True)
class Seat:
    """A student's place in a release."""

    student: Student
    variant: str
    folder: str  # names the student's files; unique whatever the file system does with case
    replaced: tuple[str, ...] = ()  # the variants that they held before a reissue, oldest first; each stays frozen
    dropped: bool = False  # they have left the course; their sheet and records are kept in case they return
    large_print: bool = False  # for this student, whatever the release's layout

    def to_json(self) -> dict[str, Any]:
        details = {name: value or None for name, value in asdict(self.student).items() if name not in ("id", "former")}
        issued = {"variant": self.variant, "handout": f"handouts/{self.folder}", "dropped": self.dropped}
        return {"student": self.student.id, **details, **issued, "large_print": self.large_print}

    def key(self, sheet: Sheet) -> str:
        """The answer file that earns full marks."""
        return write_answers(sheet, self.student.id, sheet_key(sheet))


@dataclass(frozen=True)
class OtherVariants:
    """The release's variants that need an explanation when a file names one."""

    replaced: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by student id
    spares: Sequence[str] = ()
    anyones: Sequence[str] = ()  # printed with no name, so any student may have written on one


@dataclass(frozen=True)
class Exam:
    """How an exam's versions are printed."""

    named: bool = True  # or else students take any copy, and write their id on it
    cover: bool = True
    extra_pages: int = 0  # for working, at the end
    duration: str = ""
    aids: str = ""
    lines: tuple[tuple[str, float], ...] = ()  # the room for working under each part, by label
    room: float = 1  # the multiple of that at which the versions are most nearly of one length
    pages: int = 0  # that length, where it is known


@dataclass(frozen=True)
class Folders:
    """The layout of a release. It is small enough to send to a worker process."""

    root: Path

    @property
    def private(self) -> Path:
        return self.root / "private"

    @property
    def manifest(self) -> Path:
        return self.private / "release.json"

    @property
    def exam(self) -> Path:
        """The manifest of an exam that was made with no roster."""
        return self.private / "exam.json"

    @property
    def secret(self) -> Path:
        return self.private / "secret.txt"

    @property
    def templates(self) -> Path:
        return self.private / "templates"

    @property
    def images(self) -> Path:
        return self.private / "images"

    @property
    def grades(self) -> Path:
        return self.root / "grades.csv"

    def manifest_stamp(self) -> object:
        """A value that changes whenever the manifest does."""
        status = self.manifest.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size

    def variant(self, code: str) -> Path:
        return self.private / "variants" / f"{code}.json"

    def copy(self, code: str) -> Path:
        """What is known of one printed copy of a sheet."""
        return self.private / "copies" / f"{code}.json"

    def handout(self, seat: Seat) -> Path:
        return self.root / "handouts" / seat.folder

    def solution(self, seat: Seat) -> Path:
        return self.private / "solutions" / seat.folder

    def replaced(self, seat: Seat) -> Path:
        """Where a student's pages go when their variant is reissued."""
        return self.private / "replaced" / seat.folder / seat.variant

    def feedback(self, seat: Seat) -> Path:
        return self.root / "feedback" / f"{seat.folder}.html"

    def freeze(self, sheet: Sheet) -> None:
        frozen = set_images_aside(sheet_text(sheet), self.images)
        write_atomically(self.variant(sheet.variant), frozen.encode("ascii"))

    def sheet(self, code: str, *, pages: bool = True) -> Sheet:
        """A frozen variant. Without `pages` it can be marked, but not shown."""
        return self._read(code, PAGES if pages else WORKING)

    def outline(self, code: str) -> Sheet:
        """A frozen variant's parts and keys. It has no formulas, so it cannot be marked."""
        return self._read(code, OUTLINE)

    def _read(self, code: str, depth: int) -> Sheet:
        path = self.variant(code)
        try:
            frozen = path.read_text(encoding="utf-8")
            return read_sheet(put_images_back(frozen, self.images) if depth == PAGES else frozen, depth)
        except FileNotFoundError as error:
            raise damaged(Path(error.filename)) from error
        except _DAMAGE as error:
            raise damaged(path) from error


@dataclass(frozen=True)
class Release:
    """An issued assignment and its students, as its manifest lists them."""

    folders: Folders
    title: str
    digest: str  # of the assignment as issued
    paper: Literal["letter", "a4"]
    large_print: bool
    points: tuple[Fraction, ...]  # of each problem
    seats: tuple[Seat, ...]  # of everyone who was ever issued a sheet
    spares: tuple[str, ...] = ()  # variants for late students, chosen by `spare_for`; one stays here once it is held
    on_paper: bool = False  # its sheets are written on and scanned, so work with no mark may be in a pile
    in_class: bool = False  # staff hand them out and collect them, so the service neither shows nor takes one
    room: float = 0  # for working on a worksheet, as a multiple of an exam's
    unnamed: tuple[str, ...] = ()  # the variants of the copies that are printed with no name; an exam's versions
    exam: Exam | None = None  # its students share the versions

    @staticmethod
    def open(root: Path) -> Release:
        folders = Folders(root)
        if not folders.manifest.is_file() and folders.exam.is_file():
            raise StaffError(
                f"{root} is not a release: it is an exam with no roster. To mark it, run the same "
                "`autograder exam` command again with --roster. Its versions are kept."
            )
        if not folders.manifest.is_file():
            raise StaffError(
                f"{root} is not a release: it has no private/release.json. "
                "Give the folder that `autograder build --out` made."
            )
        return Release.parse(folders, folders.manifest.read_bytes())

    @staticmethod
    def parse(folders: Folders, manifest: bytes) -> Release:
        try:
            return _from_json(folders, json.loads(manifest))
        except _DAMAGE as error:
            raise damaged(folders.manifest) from error

    def save(self) -> None:
        stored = {"format": FORMAT, **asdict(self)}
        del stored["folders"]
        write_atomically(self.folders.manifest, json.dumps(stored, indent=1, default=str).encode("ascii"))

    @cached_property
    def enrolled(self) -> tuple[Seat, ...]:
        """The seats of those who have not dropped: whom to hand out to, to chase and to give a mark."""
        return tuple(seat for seat in self.seats if not seat.dropped)

    @cached_property
    def roster(self) -> Roster:
        return Roster([seat.student for seat in self.seats])

    @cached_property
    def seat_by_id(self) -> dict[str, Seat]:
        return {seat.student.id: seat for seat in self.seats}

    @cached_property
    def variants(self) -> tuple[str, ...]:
        """Every frozen variant: held, replaced, spare or printed with no name."""
        held = (code for seat in self.seats for code in (*seat.replaced, seat.variant))
        return tuple(dict.fromkeys((*held, *self.spares, *self.unnamed)))

    @property
    def other_variants(self) -> OtherVariants:
        anyones = () if self.exam and self.exam.named else self.unnamed
        return OtherVariants({seat.student.id: seat.replaced for seat in self.seats}, self.spares, anyones)

    @property
    def exam_settings(self) -> dict[str, Any]:
        """What an assignment's file must say to be this exam again, with None for what it must leave out."""
        if not self.exam:
            return {}
        return {
            "versions": len(self.unnamed),
            "unnamed": not self.exam.named or None,
            "answers": None,
            "in_class": None,
        }

    def takes_any_copy(self, seat: Seat) -> bool:
        """Whether the student is handed a copy with no name, so that their seat does not say which version they sat."""
        return bool(self.exam and not self.exam.named and not (seat.large_print or seat.replaced))

    def find(self, identifier: str) -> Seat:
        student = self.roster.find(identifier)
        if student is None:
            raise StaffError(
                f"{self.folders.root} has no student {identifier!r}, or more than one. "
                f"Give an email, id or login from `autograder students {self.folders.root}`."
            )
        return self.seat_by_id[student.id]

    def key(self, identifier: str) -> str:
        seat = self.find(identifier)
        return seat.key(self.folders.sheet(seat.variant))


def is_version(variant: str) -> bool:
    """Whether a variant is one of an exam's shared versions, which are known by a letter. Any student may sit one."""
    return len(variant) == 1


def variant_name(variant: str) -> str:
    """A variant as its sheet is headed: "Version B", or "Variant K7MQ2X"."""
    return f"{'Version' if is_version(variant) else 'Variant'} {variant}"


def damaged(path: Path) -> StaffError:
    return StaffError(f"{path} is missing or damaged. Restore it from a copy of the release.")


def _seat_from_json(stored: dict[str, Any]) -> Seat:
    student, replaced = Student.from_json(stored["student"]), tuple(stored.get("replaced", ()))
    flags = {name: stored.get(name, False) for name in ("dropped", "large_print")}
    return Seat(student, stored["variant"], stored["folder"], replaced, **flags)


def _from_json(folders: Folders, stored: dict[str, Any]) -> Release:
    if stored["format"] > FORMAT:
        raise StaffError(f"{folders.root} was built by a newer version of autograder. Upgrade to open it.")
    seats = tuple(map(_seat_from_json, stored["seats"]))
    spares = tuple(stored.get("spares", ()))
    points = tuple(map(Fraction, stored["points"]))
    issued = stored["title"], stored["digest"], stored["paper"], stored["large_print"]
    flags = {name: stored.get(name, False) for name in ("on_paper", "in_class")}
    exam = stored.get("exam") and Exam(**stored["exam"] | {"lines": tuple(map(tuple, stored["exam"]["lines"]))})
    flags |= {"room": stored.get("room", 0), "unnamed": tuple(stored.get("unnamed", ())), "exam": exam}
    return Release(folders, *issued, points, seats, spares, **flags)
