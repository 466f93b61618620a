"""When two spellings of a class or a category are the same one."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable

__all__ = ["by_value", "folded", "one_spelling"]

_NUMERAL = re.compile(r"[-−+]?(?:\d+\.?\d*|\.\d+)")


def folded(word: str) -> str:
    """A form of a word to compare by: the same for `Yes` and `yes`, and for `1`, `+1` and `1.0`, but not `01`."""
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
