"""The problems that practice offers, by name and seed. All are loaded at the start, so no name reaches a file."""

import secrets
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from cachetools import LRUCache

from autograder.bank.plugins import own_family, own_names
from autograder.bank.source import Entry, Source, bank_sources, fingerprint, source_of
from autograder.bank.validation import suggestion
from autograder.core.errors import AuthorError, InputError, StudentError
from autograder.core.problem.model import Problem
from autograder.practice.conventions import name_under, source_under, usual_name
from autograder.practice.topics import Topic, topics_of

MAX_SEED = 2**53 - 1  # the largest whole number that every JSON reader keeps
_TRIAL_SEEDS = 8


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


def _course_sources(folder: Path) -> tuple[dict[str, Source], list[str]]:
    """The course's families that draw, by name, and a warning for each that is left out because of a fault."""
    # Its problem files may be graded work, and are never read.
    sources, warnings = {}, []
    for name in own_names([folder]):
        try:
            family = own_family(name, [folder])
            if family and family.draw and family.practice:
                source = source_of({"family": name}, name, [folder])
                first = fingerprint(source.issue())
                if all(fingerprint(source.issue(seed)) == first for seed in range(1, _TRIAL_SEEDS)):
                    raise AuthorError("it draws the same data every time, so practice would publish its one key.")
                sources[name] = source
        except InputError as error:
            warnings.append(f"The family {name!r} is left out of practice: {str(error).removeprefix(f'{name}: ')}")
    return sources, warnings


class Library:
    """The bank and the course's own families. It keeps the `size` variants used last, and is safe between threads."""

    def __init__(self, size: int = 1024, course: Path = Path()) -> None:
        self.own, self.warnings = _course_sources(course)
        # A course's family keeps its name, and so its links, when the bank gains an entry of that name.
        bank = {f"bank-{name}" if name in self.own else name: source for name, source in bank_sources().items()}
        self._sources = bank | self.own
        self.topics = topics_of(self._sources)
        self._places = {entry.name: (entry, topic) for topic in self.topics for entry in topic.entries}
        self._kept: LRUCache[tuple[str, int], Variant] = LRUCache(size)
        self._keeping = threading.Lock()
        self._drawing = threading.Lock()  # so that students who ask for one variant together wait for one draw
        self._altered = lru_cache(size)(lambda name: source_under(self._sources[usual_name(name)], name))
        self._can_draw = lru_cache(size)(self._draws_at_all)

    def entry(self, name: str) -> Entry:
        return self._place(name)[0]

    def name_under(self, name: str, conventions: Mapping[str, Any]) -> str:
        """The name by which an entry is drawn under these conventions, in place of its own."""
        return name_under(self._sources[name], name, conventions)

    def source(self, name: str) -> Source:
        return self._sources[self.entry(name).name]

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
            if name not in self._sources and not self._can_draw(name):
                raise NoSuchProblem("This problem cannot be drawn under these conventions. Choose another.")
            source = self._sources.get(name) or self._altered(name)
            assert source
            found = self.cached(*key) or Variant(*self._place(name), key[1], source.issue(key[1]))
            with self._keeping:
                self._kept[key] = found
        return found

    def _place(self, name: str) -> tuple[Entry, Topic]:
        if name in self._places:
            return self._places[name]
        if usual_name(name) not in self._places or not self._altered(name):
            raise NoSuchProblem(f"The bank has no problem named {name[:60]!r}. {suggestion(name[:60], self._places)}")
        entry, topic = self._places[usual_name(name)]
        return replace(entry, name=name), topic

    def _draws_at_all(self, name: str) -> bool:
        """Whether an entry suits other conventions: it may ask for a part that they do not have."""
        source = self._altered(name)
        try:
            return bool(source and source.issue())
        except InputError:
            return False

    def _key(self, name: str, seed: int) -> tuple[str, int]:
        return name, seed if self.entry(name).random else 0
