"""Put the report's prompts, chances and percentages into words."""

import math
import re
from collections import Counter
from difflib import SequenceMatcher

_WORD = re.compile(r"(?:\$[^$]*\$|\*+[^*]+\*+|`[^`]*`|\S)+")
_PROMPTS_COMPARED = 60
_SIZES = (
    (12, "a trillion"),
    (9, "a billion"),
    (6, "a million"),
    (5, "100,000"),
    (4, "10,000"),
    (3, "1,000"),
    (2, "100"),
)


def describe(prompts: Counter[str]) -> str:
    """What a part's prompts share, as in "The information gain of …"; failing that, an example."""
    first, *others = (prompt for prompt, _ in prompts.most_common(_PROMPTS_COMPARED))
    if not others:
        return first
    words = _WORD.findall(first)
    shared = set(range(len(words)))
    for other in others:
        blocks = SequenceMatcher(None, words, _WORD.findall(other), autojunk=False).get_matching_blocks()
        shared &= {start + step for start, _, size in blocks for step in range(size)}
    if 2 * len(shared) < len(words) or not words:
        return f"*Varies, as in:* {first}"
    return re.sub(r"…( …)+", "…", " ".join(word if place in shared else "…" for place, word in enumerate(words)))


def one_in(log_chance: float) -> str:
    """A chance in words. It is an estimate, so it is rounded towards the likelier, and stops at a trillion."""
    power = -log_chance / math.log(10)
    return "1 in " + next((words for size, words in _SIZES if power >= size), "20")


def percent(share: float) -> str:
    """A share as a whole percentage. Only none is 0%, and only all is 100%."""
    whole = round(100 * share)
    if whole == 0 and share > 1e-9:
        return "<1%"
    return ">99%" if whole == 100 and share < 1 - 1e-9 else f"{whole}%"
