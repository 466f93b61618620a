"""Read text and TOML files, with messages that name the cause of any fault."""

import difflib
import logging
import re
import unicodedata
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from autograder.core.answers.decoding import decode
from autograder.core.errors import InputError

MAX_FILE_BYTES = 50_000_000

_ODD_SPACE = "\xa0\u2002-\u200a\u202f\u3000"
# Strings and comments match first and are kept, so that only the TOML around them is mended.
_TOML_PIECE = re.compile(
    r'''(?P<kept>"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*)'''
    r"""|[“”„"](?P<double>[^“”"\n]*)[“”"]|[‘’](?P<single>[^\n]*?)[‘’'](?!\w)"""
    rf"|(?P<space>[{_ODD_SPACE}])|(?P<minus>[−–](?=\d))"
)
_TOML_FIXES = (
    ("overwrite|twice|Duplicate|redefine", "This name is already set above. Keep one; problems need [[problems]]."),
    ("Unescaped|hex value|Unicode scalar", "Put text that holds a backslash in single quotes, as in '$\\alpha$'."),
    ('Illegal character|Unterminated|Expected "\'"', "Close the quotes on the line where they open."),
    ("Unclosed", "Put a comma between items, and close each bracket."),
    ("Expected '='", "Write each setting as name = value."),
    ("Invalid value", 'Put text and fractions in straight quotes, as in "22/3"; write 0.5, true and false bare.'),
    ("Expected newline", 'Keep one setting to a line, write decimals with a point, and quote fractions, as in "22/3".'),
)


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file inside it.")
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(missing(path)) from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path} could not be read: {cause}. Check the path and its permissions.") from None
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 10**6} MB. Check that it is the right file.")
    return data


def missing(path: Path) -> str:
    """The message for a path that does not exist."""
    close = []
    with suppress(OSError):
        close = difflib.get_close_matches(path.name, [entry.name for entry in path.parent.iterdir()], n=1, cutoff=0.75)
    return f"{path} does not exist. " + (f"Did you mean {path.parent / close[0]}?" if close else "Check the path.")


@cache
def log_once(warning: str) -> None:
    """Warn on standard error, unless the program has set up logging. One command may read a file several times."""
    logging.getLogger("autograder").warning(warning)


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path), log_once)


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_text(path), str(path))


def parse_toml(text: str, name: str) -> dict[str, Any]:
    """TOML, also with the curly quotes, no-break spaces and minus signs that a word processor puts in."""
    import tomllib  # not at the top, since the Gradescope bundle loads this module on Python 3.10

    text = unicodedata.normalize("NFC", text)
    try:
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(text)
        return tomllib.loads(_TOML_PIECE.sub(_mended, text))
    except tomllib.TOMLDecodeError as error:
        raise InputError(_toml_message(str(error), text, name)) from None
    except (RecursionError, ValueError):
        raise InputError(
            f"{name} has brackets nested too deeply, or a number too long, to read. Simplify it."
        ) from None


def _mended(piece: re.Match[str]) -> str:
    if piece["double"] is not None:
        return f'"{piece["double"]}"'
    if piece["single"] is not None:
        return f"'{piece['single']}'"
    return piece["kept"] or (" " if piece["space"] else "-")


def _toml_message(error: str, text: str, name: str) -> str:
    lines = text.rstrip("\n").split("\n")
    found = re.search(r"\(at line (\d+)", error)
    number = min(int(found[1]), len(lines)) if found else len(lines)
    line = lines[number - 1].strip()
    cause = error.rpartition(" (at ")[0] or error
    fix = next((fix for pattern, fix in _TOML_FIXES if re.search(pattern, cause)), "Write settings as name = value.")
    if re.search("[“”„‘’]", line):
        fix = f'Retype any curly quotes as straight ones ("). {fix}'
    return f"{name}, line {number}: this is not valid TOML ({cause}). {fix}\n    {line[:100]}"
