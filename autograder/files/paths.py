"""File names made from people's text, and writes that never leave half a file."""

import hashlib
import os
import re
import secrets
import shutil
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from autograder.core.errors import InputError

MAX_NAME_LENGTH = 64
_PLAIN = re.compile(r"[a-z0-9]([a-z0-9@._+-]*[a-z0-9])?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def safe_name(text: str) -> str:
    """One path component that is safe on every system, and that differs for different texts even where case is lost.

    A plain lower-case id or email is kept. Anything else becomes its readable part, two hyphens and a digest.
    """
    plain = len(text) <= MAX_NAME_LENGTH and _PLAIN.fullmatch(text) and not _WINDOWS_DEVICE.match(text)
    if plain and "--" not in text and ".." not in text:
        return text
    digest = hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:10]
    unaccented = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode("ascii")
    readable = "-".join(re.findall(r"[a-z0-9@]+", unaccented.lower()))[:40].strip("-@")
    return f"{readable or 'id'}--{digest}"


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file, making its folder. A crash leaves the old file or the new one."""
    with replacing(path) as file:
        file.write(data)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A draft to write bit by bit, which takes the path's place only if all goes well."""
    draft = path.parent / f".{secrets.token_hex(8)}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            if path.is_file():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise InputError(
            f"{path} could not be written: {error.strerror}. Close it if it is open in another program, "
            "or choose another place."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()
