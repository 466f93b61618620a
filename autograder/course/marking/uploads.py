"""Check a photo or PDF by its content, and make it fit to store and to show."""

import hashlib
import io
from typing import NamedTuple

from PIL import ImageOps
from pypdf import PdfReader

from autograder.core.errors import StudentError
from autograder.course.marking.attachment_lines import Attachment
from autograder.files.image_files import DamagedImage, TooManyPixels, check_pixels, file_kind, opened_image, wrong_kind
from autograder.files.images import on_white

_LONGEST_SIDE = 2400  # pixels: handwriting on a whole page stays sharp
_MOST_MEGAPIXELS = 40  # as decoded, which for a JPEG is already scaled down
_INSTEAD = "Attach a JPEG or PNG photo, or a PDF."


class Upload(NamedTuple):
    attachment: Attachment
    content: bytes


def read_upload(data: bytes, name: str) -> Upload:
    """The file as it will be stored. Equal files give equal results, as a retry needs."""
    kind = file_kind(data)
    if kind == "pdf":
        _check_pdf(data, name)
    elif kind in ("jpg", "png"):
        data = _upright(data, "JPEG" if kind == "jpg" else "PNG", name)
    else:
        raise StudentError(wrong_kind(name, data, "a photo or a PDF", _INSTEAD))
    return Upload(Attachment(hashlib.sha256(data).hexdigest(), kind), data)


def _upright(data: bytes, form: str, name: str) -> bytes:
    """The picture turned as the camera was held, without its metadata, which can tell who took it and where."""
    written = io.BytesIO()
    try:
        with opened_image(io.BytesIO(data), [form]) as opened:
            opened.draft(None, (_LONGEST_SIDE * 3 // 4,) * 2)
            check_pixels(opened.size, _MOST_MEGAPIXELS)
            picture = on_white(ImageOps.exif_transpose(opened))  # black ink on nothing would vanish on a dark page
    except TooManyPixels:
        raise StudentError(f"{name} has too many pixels. Attach a smaller copy.") from None
    except DamagedImage:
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
