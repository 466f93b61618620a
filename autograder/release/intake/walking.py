"""Read every file under a path, through folders and zips, within limits. Nothing is unpacked to disk."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import IO, NamedTuple

from autograder.core.answers.decoding import is_zip
from autograder.files.text import MAX_FILE_BYTES, missing

MAX_ZIP_FILES = 100_000
MAX_ZIP_BYTES = 4_000_000_000
# A zip inside a zip is one student's, and gets a smaller share so that it cannot use up the class's.
MAX_INNER_ZIP_FILES = 20_000
MAX_INNER_ZIP_BYTES = 200_000_000
MAX_ZIP_DEPTH = 4
MAX_FOLDER_DEPTH = 40

_CLUTTER = re.compile(
    r"\.DS_Store|__MACOSX|\._.*|Thumbs\.db|desktop\.ini|Icon\r|~\$.*|\.~lock\..*|\..*\.sw[op]|.*~|.*:Zone\.Identifier"
    r"|\.git.*|\.ipynb_checkpoints|__pycache__|\.vscode|\.idea|\.venv|\.Trashes|\.localized",
    re.IGNORECASE,
)
_DOCUMENT_MEMBERS = frozenset({"[Content_Types].xml", "mimetype", "Index/Document.iwa"})
_SMALL_FILE_BYTES = 100_000
_TOO_LARGE = (
    f"This file is over the limit of {MAX_FILE_BYTES // 10**6} MB. Use answers.txt; if this is a zip, unpack it first."
)


@dataclass(frozen=True)
class Found:
    source: str  # what messages call it
    parts: tuple[str, ...]  # the folders and zips on the way to it, and its name
    data: bytes = b""
    modified: float = 0.0
    fault: str = ""  # why it could not be read


@dataclass
class _Allowance:
    files: int
    size: int


class Upload(NamedTuple):
    """A file that came from a browser. Its name is only a label, and is never opened."""

    name: str
    data: bytes


def walk(path: Path | Upload) -> Iterator[Found]:
    if isinstance(path, Upload):
        name = _printable(path.name)
        yield from _contents(io.BytesIO(path.data), Found(name, (name,)), ())
        return
    found = Found(_printable(str(path)), tuple(map(_printable, path.absolute().parts)))
    yield from _walk(path, found, 0)


def _walk(path: Path, found: Found, depth: int) -> Iterator[Found]:
    try:
        if not path.exists():
            yield replace(found, fault=missing(path))
        elif path.is_file():
            found = replace(found, modified=path.stat().st_mtime)
            with path.open("rb") as file:
                yield from _contents(file, found, ())
        elif not path.is_dir():
            yield replace(found, fault="This is not an ordinary file. Save the answers as a text file.")
        elif depth > MAX_FOLDER_DEPTH:
            yield replace(found, fault=f"Folders are nested over {MAX_FOLDER_DEPTH} deep here. Move the files up.")
        else:
            for entry in sorted(path.iterdir()):
                if not _CLUTTER.fullmatch(entry.name):
                    inner = Found(_printable(str(entry)), (*found.parts, _printable(entry.name)))
                    # A link in an unpacked submission could point at a key, or at someone else's answers.
                    if entry.is_symlink():
                        yield replace(inner, fault="This is a link, and was not followed. Name its target instead.")
                    else:
                        yield from _walk(entry, inner, depth + 1)
    except OSError as error:
        yield replace(found, fault=f"This could not be read: {error.strerror}. Check its permissions.")


def _contents(file: IO[bytes], found: Found, allowances: tuple[_Allowance, ...]) -> Iterator[Found]:
    """The file itself, or what is in it if it is a zip. There is an allowance for each zip around it."""
    if is_zip(file.read(4)):
        try:
            archive = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
            yield replace(found, fault="This zip or document is damaged or incomplete. Download it again.")
            return
        if _DOCUMENT_MEMBERS.isdisjoint(archive.namelist()):
            yield from _members(archive, found, allowances)
            return
    file.seek(0)
    data = file.read(_SMALL_FILE_BYTES)  # asking for the limit at once would set that much memory aside
    if len(data) == _SMALL_FILE_BYTES:
        data += file.read(MAX_FILE_BYTES)
    yield replace(found, fault=_TOO_LARGE) if len(data) > MAX_FILE_BYTES else replace(found, data=data)


def _members(archive: zipfile.ZipFile, found: Found, outer: tuple[_Allowance, ...]) -> Iterator[Found]:
    own = _Allowance(MAX_INNER_ZIP_FILES, MAX_INNER_ZIP_BYTES) if outer else _Allowance(MAX_ZIP_FILES, MAX_ZIP_BYTES)
    allowances = (*outer, own)
    members = [(member, _member_path(member)) for member in archive.infolist() if not member.is_dir()]
    members = [(member, names) for member, names in members if names and not any(map(_CLUTTER.fullmatch, names))]
    size = sum(member.file_size for member, _ in members if member.file_size <= MAX_FILE_BYTES)
    fault = ""
    if not members:
        fault = "This zip is empty. Zip the answer file again."
    elif len(outer) >= MAX_ZIP_DEPTH:
        fault = f"Zips are nested over {MAX_ZIP_DEPTH} deep here. Unpack this one."
    elif any(len(members) > each.files or size > each.size for each in allowances):
        fault = (
            f"This zip is over the limit of {own.files:,} files or {own.size // 10**6:,} MB unpacked, "
            "counting the zips around it. Unpack it, and keep only the answer files."
        )
    if fault:
        yield replace(found, fault=fault)
        return
    for each in allowances:
        each.files -= len(members)
        each.size -= size
    for member, names in members:
        inner = Found("/".join((found.source, *names)), (*found.parts, *names), modified=_modified(member))
        data, fault = _unpacked(member, archive)
        if fault:
            yield replace(inner, fault=fault)
        else:
            yield from _contents(io.BytesIO(data), inner, allowances)


def _unpacked(member: zipfile.ZipInfo, archive: zipfile.ZipFile) -> tuple[bytes, str]:
    if member.file_size > MAX_FILE_BYTES:
        return b"", _TOO_LARGE
    if member.flag_bits & 0x1:
        return b"", "The zip is protected by a password. Unpack it, or zip it again without one."
    # Python unpacks the other methods without regard to the stated size.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return b"", "The zip uses an unusual kind of compression. Unpack it first."
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1), ""
    except Exception:  # a damaged zip raises many kinds, from zipfile, zlib and struct
        return b"", "This file is damaged inside its zip. Download the zip again."


def _member_path(member: zipfile.ZipInfo) -> list[str]:
    name = member.filename
    with suppress(UnicodeError):
        if not member.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
            name = name.encode("cp437").decode("utf-8")
    return [_printable(part) for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]


def _modified(member: zipfile.ZipInfo) -> float:
    try:
        return datetime(*member.date_time).timestamp()
    except (ValueError, OSError, OverflowError):
        return 0.0


def _printable(name: str) -> str:
    """A file's name may hold bytes of no encoding, or codes that a terminal would obey."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", name)
