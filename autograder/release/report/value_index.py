"""Look up which variants a given answer to one part would suit."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from autograder.release.report.answers import Token

Rows = NDArray[np.intp]
_NO_ROWS: Rows = np.empty(0, np.intp)


@lru_cache(maxsize=4096)
def _rounded(token: Token) -> Token:
    return token if isinstance(token, str) else tuple(round(each, 3) for each in token)


class ValueIndex:
    """Finds the variants, or rows, that have a value. Add every value before asking."""

    def __init__(self, key_numbers: dict[Token, int]) -> None:
        self._rows: defaultdict[Token, array[int]] = defaultdict(lambda: array("i"))
        self._key_numbers = key_numbers
        self._keys: array[int] = array("i")  # by row: a number that equal keys share, or -1 without this part

    def add(self, row: int, token: Token) -> None:
        self._rows[token].append(row)

    def add_key(self, row: int, tokens: Sequence[Token]) -> None:
        for token in tokens:
            self.add(row, token)
        self._keys.extend([-1] * (row - len(self._keys)))
        self._keys.append(self._key_numbers.setdefault(_rounded(tokens[0]), len(self._key_numbers)))

    def keys(self, size: int) -> Rows:
        return np.pad(np.array(self._keys, np.intp), (0, size - len(self._keys)), constant_values=-1)

    def suited(self, token: Token, slack: float) -> Rows:
        """The sorted rows that have this value, with each entry within `slack`."""
        found = [token] if isinstance(token, str) else self._near(token, slack)
        rows = [np.asarray(self._rows[each], np.intp) for each in found if each in self._rows]
        return np.unique(np.concatenate(rows)) if rows else _NO_ROWS

    def _near(self, token: tuple[float, ...], slack: float) -> list[Token]:
        if len(token) not in self._sorted:
            return []
        tokens, table = self._sorted[len(token)]
        low, high = np.searchsorted(table[:, 0], (token[0] - slack, token[0] + slack), side="left")
        near = np.flatnonzero((np.abs(table[low:high] - token) <= slack).all(axis=1))
        return [tokens[low + place] for place in near]

    @cached_property
    def _sorted(self) -> dict[int, tuple[list[tuple[float, ...]], NDArray[np.float64]]]:
        by_length = defaultdict(list)
        for token in sorted(each for each in self._rows if not isinstance(each, str)):
            by_length[len(token)].append(token)
        return {length: (tokens, np.array(tokens, order="F")) for length, tokens in by_length.items()}
