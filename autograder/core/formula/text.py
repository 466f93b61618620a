"""Put a person's own words into Markdown or maths so that they stay words."""

import re
from functools import lru_cache

_MARKUP = re.compile(r"([!-/:-@\[-`{-~])")
# A pattern for maths in Markdown. There is no space just inside its dollars, so that "$5 and $6" is money.
INLINE_MATHS = r"\$(?!\s)(?:\\.|[^\\$])+?(?<!\s)\$"
TEX_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    **{special: "\\" + special for special in "{}$&#_%"},
}


@lru_cache(maxsize=4096)
def literal(words: str) -> str:
    """Markdown that shows `words` as they are."""
    return _MARKUP.sub(r"\\\1", one_line(words))


@lru_cache(maxsize=4096)
def tex_text(words: str) -> str:
    """Maths that shows `words` as they are."""
    return r"\text{" + "".join(TEX_ESCAPES.get(letter, letter) for letter in one_line(words)) + "}"


def listing(words: list[str], last: str = "and") -> str:
    """Join words as in `a, b and c`."""
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def one_line(text: str) -> str:
    return " ".join(text.split())


def counted(count: int, noun: str) -> str:
    """Write a count with its noun: `1 day`, `1,200 students`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def abridged(words: list[str], most: int) -> str:
    """Join the first few words, as in `a, b and 3 more`."""
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")
