"""When two spellings of a class or a category are the same one."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable

_NUMERAL = re.compile(r"[-−+]?(?:\d+\.?\d*|\.\d+)")


def folded(word: str) -> str:
    """The same for `Yes` and `yes`, for `1`, `+1` and `1.0`, and for either minus sign. Codes such as `01` stay."""
    word = unicodedata.normalize("NFC", word).casefold()
    if not _NUMERAL.fullmatch(word):
        return word
    return re.sub(r"(?<=\d)\.0+$", "", word.removeprefix("+").replace("−", "-"))


def by_value(word: str) -> str | float:
    """As `folded`, and also the same for any two ways to write one decimal."""
    return float(folded(word)) if _NUMERAL.fullmatch(word) else folded(word)


def one_spelling(words: Iterable[str], meaning: Callable[[str], Hashable] = folded) -> list[str]:
    """Each word, spelt as the first with its meaning was."""
    first: dict[Hashable, str] = {}
    return [first.setdefault(meaning(word), word) for word in words]
