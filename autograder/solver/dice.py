"""Random choices that are the same on every machine and in every version."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """A hash of a key and a counter, since neither numpy nor `random` promises a stable stream."""

    def __init__(self, *key: str | int) -> None:
        self._key = hashlib.blake2b(json.dumps(key).encode()).digest()
        self._rolls = 0

    def integer(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""
        self._rolls += 1
        digest = hashlib.blake2b(self._rolls.to_bytes(8, "big"), key=self._key, digest_size=16).digest()
        return low + int.from_bytes(digest, "big") % (high - low + 1)

    def choice(self, options: Sequence[T]) -> T:
        return options[self.integer(0, len(options) - 1)]

    def sample(self, options: Iterable[T], count: int) -> list[T]:
        """So many different options, in random order."""
        pool = list(options)
        return [pool.pop(self.integer(0, len(pool) - 1)) for _ in range(count)]

    def shuffled(self, options: Iterable[T]) -> list[T]:
        pool = list(options)
        return self.sample(pool, len(pool))
