"""Read what staff type into a draft. All of it passes through here, so none of it can run TeX or name a file."""

import re
import unicodedata
from datetime import datetime

from autograder.bank.images import names_an_image
from autograder.bank.validation import located
from autograder.core.errors import StaffError
from autograder.render.text.typed import check_maths

LONGEST_LINE, LONGEST_TEXT = 200, 10_000
MOST_POINTS = 1000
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


def whole(text: str, label: str, least: int, most: int) -> int:
    if not re.fullmatch("[0-9]{1,9}", text) or not least <= int(text) <= most:
        raise StaffError(f"{label}: give a whole number from {least} to {most:,}.")
    return int(text)


def number(text: str, label: str, most: int) -> int | float:
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{0,4})?|\.[0-9]{1,4}", text) or float(text) > most:
        raise StaffError(f"{label}: give a number from 0 to {most:,}, such as 10 or 2.5.")
    return int(float(text)) if float(text).is_integer() else float(text)


def clock_time(text: str, label: str) -> str:
    """A date and time as assignment files write one."""
    try:
        moment = datetime.strptime(text.replace("T", " ")[:16], "%Y-%m-%d %H:%M")
    except ValueError:
        moment = None
    if moment is None or not 2000 <= moment.year < 2200:
        raise StaffError(f"{label}: give a date and a time, such as 2027-01-31 17:00.")
    return f"{moment:%Y-%m-%d %H:%M}"
