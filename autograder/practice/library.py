"""The bank's problems by name and seed. No name reaches a file outside the bank."""

from __future__ import annotations

import secrets
import threading
from collections import OrderedDict
from dataclasses import dataclass, replace

from autograder.bank.finding import file_of
from autograder.bank.source import Entry, list_bank, load_problem
from autograder.bank.validation import suggestion
from autograder.core.errors import InputError
from autograder.core.problem.model import Problem
from autograder.practice.topics import Topic, topics_of

MAX_SEED = 2**53 - 1  # the largest whole number that every JSON reader keeps


class NoSuchProblem(InputError):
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
    """Six digits, so that it can be read out to a friend."""
    return 100_000 + secrets.randbelow(900_000)


class Library:
    """It keeps the `size` variants used last, and may be shared between threads."""

    def __init__(self, size: int = 1024) -> None:
        self.topics = topics_of(list_bank())
        self._places = {entry.name: (entry, topic) for topic in self.topics for entry in topic.entries}
        self._sources = {name: replace(load_problem(file_of(name, None)), place=name) for name in self._places}
        self._size = size
        self._kept: OrderedDict[tuple[str, int], Variant] = OrderedDict()
        self._keeping = threading.Lock()
        self._drawing = threading.Lock()  # sympy's working precision is shared by all threads

    def entry(self, name: str) -> Entry:
        if name not in self._places:
            raise NoSuchProblem(f"The bank has no problem named {name[:60]!r}. {suggestion(name[:60], self._places)}")
        return self._places[name][0]

    def cached(self, name: str, seed: int) -> Variant | None:
        key = self._key(name, seed)
        with self._keeping:
            if key in self._kept:
                self._kept.move_to_end(key)
            return self._kept.get(key)

    def variant(self, name: str, seed: int) -> Variant:
        if found := self.cached(name, seed):
            return found
        key = self._key(name, seed)
        with self._drawing:
            found = self.cached(*key) or Variant(*self._places[name], key[1], self._sources[name].issue(key[1]))
            with self._keeping:
                self._kept[key] = found
                if len(self._kept) > self._size:
                    self._kept.popitem(last=False)
        return found

    def _key(self, name: str, seed: int) -> tuple[str, int]:
        return name, seed if self.entry(name).random else 0
