"""Write zips with no times and with Unix modes, so that a release gives the same bytes on any day and system."""

import io
import zipfile
from collections.abc import Container, Iterable
from typing import BinaryIO


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    write_zip(buffer := io.BytesIO(), files)
    return buffer.getvalue()


def write_zip(out: BinaryIO, files: Iterable[tuple[str, bytes]], executable: Container[str] = ()) -> None:
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in files:
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
