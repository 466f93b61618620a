"""Bytes to text, however the file was saved."""

from __future__ import annotations

import codecs
import re
import unicodedata
from contextlib import suppress

from autograder.core.errors import InputError

# UTF-32 comes first, since its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_SAVE_AS_TEXT = "Save it as plain text (File > Save As > Plain Text, or CSV for a table)."
_TYPE_IT = "Type its contents into a plain text file, such as answers.txt, and use that."
_UNPACK = "Unpack it, and use the text file inside."
_NOT_TEXT = (
    (rb"\s*%PDF-", "a PDF", _TYPE_IT),
    (rb"(\xef\xbb\xbf)?\{\\rtf", "a rich text (RTF) file", f"{_SAVE_AS_TEXT} In TextEdit: Format > Make Plain Text."),
    (rb"PK\x03\x04.*word/document", "a Word document", _SAVE_AS_TEXT),
    (rb"PK\x03\x04.*xl/workbook", "an Excel workbook", _SAVE_AS_TEXT),
    (rb"PK\x03\x04.*oasis\.opendocument", "an OpenDocument (LibreOffice) file", _SAVE_AS_TEXT),
    (rb"PK\x03\x04.*Index/Document\.iwa", "a Pages or Numbers file", "Export it as plain text, or CSV for a table."),
    (rb"PK\x03\x04|PK\x05\x06", "a zip archive", _UNPACK),
    (rb"\xd0\xcf\x11\xe0", "an old or password-protected Word or Excel file", _SAVE_AS_TEXT),
    (rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|RIFF....WEBP|\x00...ftyp", "an image", _TYPE_IT),
    (rb"\x1f\x8b|Rar!\x1a|7z\xbc\xaf|\xfd7zXZ|BZh\d1AY|.{257}ustar[\x00 ]", "an archive other than a zip", _UNPACK),
)
_LINE_END = re.compile("\r{0,2}\n|[\r\x0b\x0c\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
# Terminal colours, then marks of byte order and direction, which come along when text is pasted.
_INVISIBLE = re.compile("\x1b\\[[0-9;]{0,20}m|[\x1b\ufeff\u200b\u200e\u200f\u2060\u202a-\u202e\u2066-\u2069]")
_FENCED = re.compile(r"(\n*)```\w*(\n.*\n)```", re.DOTALL)

# Code pages that Notepad and Excel still write. The first wins a tie.
_CODE_PAGES = ("cp1252", "mac_roman", "cp1250", "cp1251", "euc_kr", "gbk", "cp932", "big5")
_EVERYDAY_SIGNS = frozenset("\xa0‘’“”–—…•€£°±×÷·²³½¼¾√≈≤≥−∞π")
_EVERYDAY_IDEOGRAPHS = {"gbk": "gb2312", "cp932": "shift_jis", "big5": "big5"}
_SAMPLE_WORDS = 2000


def decode(data: bytes, name: str) -> str:
    """The text of a file, with every line ending in a line feed. `name` is what messages call the file."""
    refuse_known_formats(data, name)
    text = _wide_text(data, name)
    if text is None:
        text = _narrow_text(data.removeprefix(codecs.BOM_UTF8))
    text = text.rstrip("\x00\x1a")  # padding, and the end-of-file mark of DOS
    if _CONTROL.search(text):
        raise InputError(f"{name} holds binary data, not plain text. {_SAVE_AS_TEXT}")
    return _unfenced(_INVISIBLE.sub("", _LINE_END.sub("\n", text)))


def refuse_known_formats(data: bytes, name: str) -> None:
    """Raise InputError for a document, image or archive."""
    for pattern, what, fix in _NOT_TEXT:
        if re.match(pattern, data, re.DOTALL):
            raise InputError(f"{name} is {what}, not plain text. {fix}")


def _unfenced(text: str) -> str:
    """Text without the Markdown code fence that it was copied in. Lines keep their numbers."""
    fenced = _FENCED.fullmatch(text.rstrip())
    return fenced[1] + fenced[2] if fenced else text


def _wide_text(data: bytes, name: str) -> str | None:
    """The text if it is UTF-16 or UTF-32, which without a mark shows in where the zero bytes fall."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            try:
                return data.decode(encoding)
            except UnicodeDecodeError:
                raise InputError(f"{name} is {encoding.upper()} text, but damaged. Save it again as UTF-8.") from None
    if b"\x00" not in data.rstrip(b"\x00"):
        return None
    readings = []
    for _, encoding in _MARKS:
        with suppress(UnicodeDecodeError):
            text = data.decode(encoding)
            ascii_count = len(text.encode("ascii", "ignore").replace(b"\x00", b""))
            if 4 * ascii_count >= len(text) and not _CONTROL.search(text.rstrip("\x00\x1a")):
                readings.append((ascii_count, text))
    return max(readings)[1] if readings else None


def _narrow_text(data: bytes) -> str:
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8")
    # A UTF-8 file may have had lines added in another encoding, so each line is tried as UTF-8 first.
    lines = data.splitlines(keepends=True)
    foreign = [line for line in lines if not _is_utf8(line)]
    page = _likeliest_code_page(b"".join(foreign))
    if sum(not line.isascii() for line in lines) < 2 * len(foreign):
        with suppress(UnicodeDecodeError):
            if page not in _CODE_PAGES[:2]:  # a short line in these can be valid UTF-8 by chance
                return data.decode(page)
    return "".join(line.decode("utf-8" if _is_utf8(line) else page) for line in lines)


def _is_utf8(line: bytes) -> bool:
    try:
        line.decode("utf-8")
    except UnicodeDecodeError:
        return False
    return True


def _likeliest_code_page(data: bytes) -> str:
    oddness = {}
    for page in _CODE_PAGES:
        with suppress(UnicodeDecodeError):
            words = [word for word in re.split(r"[ -@\[-`{-~\t\r\n]+", data.decode(page)) if not word.isascii()]
            oddness[page] = sum(_oddness(word[:40], page) for word in words[:_SAMPLE_WORDS])
    return min(oddness, key=oddness.__getitem__)  # never empty: mac_roman reads every byte


def _oddness(word: str, page: str) -> int:
    """How many characters of a word are ones that nobody would have typed there."""
    count = 0
    for before, char, after in zip(f" {word}", word, f"{word[1:]} ", strict=False):
        if char.isascii():
            continue
        script = unicodedata.name(char, "").partition(" ")[0]
        beside_ascii = any(c.isascii() and c.isalpha() for c in (before, after))
        if char in _EVERYDAY_SIGNS:
            inside = before.isalpha() and after.isalpha() and char not in "’\xa0–—×·"
            count += inside or (before.isalpha() and char in "‘“•£")
        elif script in ("LATIN", "CYRILLIC"):
            count += char.isupper() and before.islower()
            count += char.islower() and before == " " and after.isupper()
            count += beside_ascii if script == "CYRILLIC" else not beside_ascii
        elif script == "CJK" and page in _EVERYDAY_IDEOGRAPHS:
            count += 2 * (beside_ascii or not char.encode(_EVERYDAY_IDEOGRAPHS[page], "ignore"))
        elif script in ("HANGUL", "HIRAGANA", "KATAKANA"):
            count += 2 * beside_ascii
        elif script not in ("FULLWIDTH", "IDEOGRAPHIC"):
            count += 2
    return count
