"""Zips with no times and with Unix modes, so that a release gives the same bytes on any day and system."""

import zipfile


def add_file(archive: zipfile.ZipFile, name: str, data: bytes, mode: int = 0o644) -> None:
    member = zipfile.ZipInfo(name)
    member.create_system, member.external_attr = 3, (0o100000 | mode) << 16
    archive.writestr(member, data, zipfile.ZIP_DEFLATED)
