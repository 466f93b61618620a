"""Regular expressions that are compiled when first used. A cold Gradescope run needs few of them."""

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self._written = pattern, flags

    def __getattr__(self, name: str) -> Any:
        found = getattr(re.compile(*self._written), name)
        setattr(self, name, found)
        return found


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Stand in for `re.compile`. Call the result's own methods, since the functions of `re` do not take it."""
    return cast("re.Pattern[str]", _LazyPattern(pattern, flags))
