"""Check a photo or PDF by its content, and make it fit to store and to show."""

import hashlib
import io
from typing import NamedTuple

import filetype
from PIL import Image, ImageOps
from pypdf import PdfReader

from autograder.core.errors import StudentError
from autograder.course.marking.attachment_lines import Attachment
from autograder.files.images import on_white

_LONGEST_SIDE = 2400  # pixels: handwriting on a whole page stays sharp
_MOST_PIXELS = 40_000_000  # as decoded, which for a JPEG is already scaled down
_INSTEAD = "Attach a JPEG or PNG photo, or a PDF."


class Upload(NamedTuple):
    attachment: Attachment
    content: bytes


def read_upload(data: bytes, name: str) -> Upload:
    """The file as it will be stored. Equal files give equal results, as a retry needs."""
    kind = filetype.guess_extension(data) if data else None
    if kind == "pdf":
        _check_pdf(data, name)
    elif kind in ("jpg", "png"):
        data = _upright(data, "JPEG" if kind == "jpg" else "PNG", name)
    elif kind == "heic" or data[4:12] in (b"ftypheic", b"ftypheix", b"ftypmif1"):
        raise StudentError(
            f"{name} is a HEIC photo, which most browsers cannot show. Export it as a JPEG, or attach a screenshot "
            "of it. An iPhone takes JPEGs once Settings, Camera, Formats is set to Most Compatible."
        )
    else:
        what = "empty" if not data else f"a {kind.upper()} file" if kind else "not a photo or a PDF"
        raise StudentError(f"{name} is {what}. {_INSTEAD}")
    return Upload(Attachment(hashlib.sha256(data).hexdigest(), kind), data)


def _upright(data: bytes, form: str, name: str) -> bytes:
    """The picture turned as the camera was held, without its metadata, which can tell who took it and where."""
    written = io.BytesIO()
    too_large = StudentError(f"{name} has too many pixels. Attach a smaller copy.")
    try:
        with Image.open(io.BytesIO(data), formats=[form]) as opened:
            opened.draft(None, (_LONGEST_SIDE * 3 // 4,) * 2)
            if opened.width * opened.height > _MOST_PIXELS:
                raise too_large
            picture = on_white(ImageOps.exif_transpose(opened))  # black ink on nothing would vanish on a dark page
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise StudentError(f"{name} is damaged or incomplete. Save it again, and attach the new copy.") from None
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    picture.save(written, form, quality=85)
    return written.getvalue()


def _check_pdf(data: bytes, name: str) -> None:
    try:
        reader = PdfReader(io.BytesIO(data))
        is_locked = reader.is_encrypted and not reader.decrypt("")
        can_open = not is_locked and len(reader.pages) > 0
    except Exception:  # pypdf raises errors of many kinds for a damaged file
        can_open = False
    if not can_open:
        raise StudentError(f"{name} is damaged, or needs a password. Print it to a new PDF, and attach that.")
