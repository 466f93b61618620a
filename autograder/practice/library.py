"""The problems that practice offers, by name and seed. All are loaded at the start, so no name reaches a file."""

import secrets
import threading
from dataclasses import dataclass
from pathlib import Path

from cachetools import LRUCache

from autograder.bank.source import Entry, bank_sources
from autograder.bank.validation import suggestion
from autograder.core.errors import StudentError
from autograder.core.problem.model import Problem
from autograder.practice.course_families import course_sources
from autograder.practice.topics import Topic, topics_of

MAX_SEED = 2**53 - 1  # the largest whole number that every JSON reader keeps


class NoSuchProblem(StudentError):
    pass


@dataclass(frozen=True)
class Variant:
    entry: Entry
    topic: Topic
    seed: int
    problem: Problem

    @property
    def id(self) -> str:
        return f"{self.entry.name}/{self.seed}"


def fresh_seed() -> int:
    """A new seed of six digits, so that it can be read out to a friend."""
    return 100_000 + secrets.randbelow(900_000)


class Library:
    """The bank and the course's own families. It keeps the `size` variants used last, and is safe between threads."""

    def __init__(self, size: int = 1024, course: Path = Path()) -> None:
        self.own, self.warnings = course_sources(course)
        # A course's family keeps its name, and so its links, when the bank gains an entry of that name.
        bank = {f"bank-{name}" if name in self.own else name: source for name, source in bank_sources().items()}
        self._sources = bank | self.own
        self.topics = topics_of(self._sources)
        self._places = {entry.name: (entry, topic) for topic in self.topics for entry in topic.entries}
        self._kept: LRUCache[tuple[str, int], Variant] = LRUCache(size)
        self._keeping = threading.Lock()
        self._drawing = threading.Lock()  # sympy's working precision is shared by all threads

    def entry(self, name: str) -> Entry:
        if name not in self._places:
            raise NoSuchProblem(f"The bank has no problem named {name[:60]!r}. {suggestion(name[:60], self._places)}")
        return self._places[name][0]

    def has_pool(self, name: str) -> bool:
        """Whether its variants share written items, so that one release can close them all."""
        return bool(self._sources[name].recipe.family.roles.pool)

    def cached(self, name: str, seed: int) -> Variant | None:
        key = self._key(name, seed)
        with self._keeping:
            return self._kept.get(key)

    def variant(self, name: str, seed: int) -> Variant:
        if found := self.cached(name, seed):
            return found
        key = self._key(name, seed)
        with self._drawing:
            found = self.cached(*key) or Variant(*self._places[name], key[1], self._sources[name].issue(key[1]))
            with self._keeping:
                self._kept[key] = found
        return found

    def _key(self, name: str, seed: int) -> tuple[str, int]:
        return name, seed if self.entry(name).random else 0
