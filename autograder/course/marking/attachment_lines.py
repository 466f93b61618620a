"""How an answer names its attachments: a line for each, with the file's digest.

The lines are part of the answer, so a receipt covers the files, and a mark by hand never passes to other ones.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

MEDIA = {"jpg": "image/jpeg", "png": "image/png", "pdf": "application/pdf"}
_LINE = re.compile(rf"^\[attached ([0-9a-f]{{64}})\.({'|'.join(MEDIA)})\]\r?$\n?", re.MULTILINE)


class Attachment(NamedTuple):
    digest: str  # SHA-256 of the file as it is stored
    ending: str  # a key of `MEDIA`

    @property
    def name(self) -> str:
        """Its name in an address. The student's own name for the file is never kept."""
        return f"{self.digest}.{self.ending}"

    @property
    def is_picture(self) -> bool:
        return self.ending != "pdf"


def attachments_in(answer: str) -> list[Attachment]:
    return [Attachment(*found) for found in _LINE.findall(answer)]


def without_attachments(answer: str) -> str:
    """What the student wrote."""
    return _LINE.sub("", answer).strip()


def with_attachments(written: str, attachments: Iterable[Attachment]) -> str:
    return "\n".join([without_attachments(written), *(f"[attached {each.name}]" for each in attachments)]).strip()
