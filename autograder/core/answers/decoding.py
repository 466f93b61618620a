"""Turn a file's bytes into text, however it was saved. `chardet` finds the encoding and `filetype` the format."""

import re
from collections.abc import Callable
from contextlib import suppress

from autograder.core.errors import InputError
from autograder.core.patterns import lazy_pattern

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# The code pages that Notepad and Excel still write.
_CODE_PAGES = {
    "cp1252": "Western European",
    "mac-roman": "Mac Roman",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
    "cp932": "Japanese",
}

_SAVE_AS_TEXT = "Save it as plain text in UTF-8 (File > Save As > Plain Text, or CSV for a table)."
_TYPE_IT = "Type its contents into a plain text file, such as answers.txt, and use that."
_UNPACK = "Unpack it, and use the text file inside."
# By filetype's name for each. GIF and BMP are left out, since a heading such as BMI starts as they do.
_NOT_TEXT = (
    (("pdf",), "a PDF", _TYPE_IT),
    (("rtf",), "a rich text (RTF) file", f"{_SAVE_AS_TEXT} In TextEdit: Format > Make Plain Text."),
    (("doc", "docx"), "a Word document", _SAVE_AS_TEXT),
    (("xls", "xlsx"), "an Excel workbook", _SAVE_AS_TEXT),
    (("odt", "ods", "odp"), "an OpenDocument (LibreOffice) file", _SAVE_AS_TEXT),
    (("zip",), "a zip archive", f"{_UNPACK} If it came from Pages, Numbers or Office, export it as plain text or CSV."),
    (("png", "jpg", "tif", "webp", "heic", "avif"), "an image", _TYPE_IT),
    (("gz", "rar", "7z", "xz", "bz2", "tar"), "an archive other than a zip", _UNPACK),
)
# Of those, PDF, RTF, bzip2, WebP and tar have these. The others' signatures are not UTF-8, or hold a control character.
_PRINTABLE_SIGNATURES = (b"%PDF", b"{\\rtf", b"BZh", b"RIFF", b"ustar")

_LINE_END = lazy_pattern("\r{1,2}\n|[\r\x0b\x0c\x85\u2028\u2029]")
_CONTROL = lazy_pattern("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
# Terminal colours, then marks of byte order and direction, which come along when text is pasted.
_INVISIBLE = lazy_pattern("\x1b\\[[0-9;]{0,20}m|[\x1b\ufeff\u200b\u200e\u200f\u2060\u202a-\u202e\u2066-\u2069]")
_FENCED = lazy_pattern(r"(\n*)```\w*(\n.*\n)```", re.DOTALL)


def decode(data: bytes, name: str, warn: Callable[[str], object] | None = None) -> str:
    """The text of a file, with every line ending in a line feed.

    `name` is what messages call the file. `warn` is given a sentence that names the code page, if one was guessed.
    """
    with suppress(UnicodeDecodeError):  # nearly every file is UTF-8, and leaves nothing to guess
        if not _CONTROL.search(text := data.decode("utf-8")):
            if any(signature in data for signature in _PRINTABLE_SIGNATURES):  # else filetype need not be loaded
                refuse_known_formats(data, name)
            return _tidied(text)
    refuse_known_formats(data, name)
    import chardet  # it takes as long to load as the rest of a Gradescope run

    found = chardet.detect(
        data, include_encodings=(*_UNICODE, *_CODE_PAGES), max_bytes=len(data) + 1, compat_names=False
    )
    encoding = found["encoding"] or "utf-8"  # it gives none for text that opens with ID3 or BMI, as some formats do
    binary = f"{name} holds binary data, as an old or protected Word or Excel file does, not plain text."
    try:
        text = data.decode(encoding).rstrip("\x00\x1a")  # padding, and the end-of-file mark of DOS
    except UnicodeDecodeError:
        cause = f"{name} looks like {encoding.upper()} text, but is damaged." if found["encoding"] else binary
        raise InputError(f"{cause} {_SAVE_AS_TEXT}") from None
    if _CONTROL.search(text):
        raise InputError(f"{binary} {_SAVE_AS_TEXT}")
    if warn and encoding in _CODE_PAGES and not text.isascii():
        warn(
            f"{name} is not UTF-8, so its encoding was guessed: {_CODE_PAGES[encoding]} ({encoding}). "
            "If a letter or sign looks wrong, save the file as UTF-8."
        )
    return _tidied(text)


def _tidied(text: str) -> str:
    return _unfenced(_INVISIBLE.sub("", _LINE_END.sub("\n", text)))


def refuse_known_formats(data: bytes, name: str) -> None:
    """Raise InputError for a document, image or archive."""
    import filetype

    extension = filetype.guess_extension(data)
    for extensions, what, fix in _NOT_TEXT:
        if extension in extensions:
            raise InputError(f"{name} is {what}, not plain text. {fix}")


def is_zip(data: bytes) -> bool:
    """Whether a file starts as a zip does. Office documents are zips too, and a damaged zip still counts."""
    from filetype.types.archive import Zip

    return bool(Zip().match(data))


def _unfenced(text: str) -> str:
    """Text without the Markdown code fence that it was copied in. Lines keep their numbers."""
    fenced = _FENCED.fullmatch(text.rstrip())
    return fenced[1] + fenced[2] if fenced else text
