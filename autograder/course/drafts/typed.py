"""Read the text that staff type into a draft. It all passes through here, so none can run TeX or name a file."""

import re
import unicodedata

from autograder.bank.images import names_an_image
from autograder.bank.validation import located
from autograder.core.errors import StaffError
from autograder.render.text.typed import check_maths

LONGEST_LINE, LONGEST_TEXT = 200, 10_000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def _cleaned(text: str, label: str, longest: int) -> str:
    if len(text) > longest:
        raise StaffError(f"{label}: this has {len(text):,} characters. Shorten it to {longest:,}.")
    return unicodedata.normalize("NFC", _CONTROL.sub("", text)).strip()


def line(text: str, label: str) -> str:
    """Plain text on one line, which every page escapes."""
    return " ".join(_cleaned(text, label, LONGEST_LINE).split())


def markdown(text: str, label: str, longest: int = LONGEST_TEXT) -> str:
    text = _cleaned(text, label, longest)
    with located(label):
        if names_an_image(text):
            raise StaffError("an image cannot be added here. Describe it, or link to it.")
        check_maths(text)
    return text
