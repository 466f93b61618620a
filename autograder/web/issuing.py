"""The one way by which a practice page or an API call gets a problem."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, HTTPException, Request

from autograder.bank.source import Entry
from autograder.core.errors import InputError
from autograder.core.problem.model import Problem
from autograder.practice.conventions import usual_name
from autograder.practice.library import Library, Variant, fresh_seed
from autograder.practice.topics import Topic
from autograder.web.limits import Limits, Rate

Withheld = Callable[[Problem], bool]
_FRESH_TRIES = 8
_AIMED_TRIES = 3
_WITHHELD = "This problem is not available at the moment. Choose another."  # saying why would tell what is on an exam


class Issuer:
    def __init__(self, withheld: Withheld | None, limits: Limits) -> None:
        self.library = Library(limits.cached_problems)
        self._withheld = withheld
        self._draws = Rate(limits.draws_a_minute, "new problems")
        # Draws queue here, not in the shared threads, so that marking goes on while a hall draws.
        self._one_at_a_time = CapacityLimiter(1)
        # What `topics` tries. These are kept for good, or a busy hall would push them out of the library's cache.
        self._sample = cache(lambda name, seed: self.library.variant(name, seed).problem)
        self._one_listing = CapacityLimiter(1)

    async def variant(self, request: Request, name: str, seed: int) -> Variant:
        if found := await self._if_open(request, name, seed):
            return found
        raise HTTPException(403, _WITHHELD)

    async def fresh(self, request: Request, name: str) -> Variant:
        # The last seeds are those that `topics` tried, so that whatever it offers does open.
        for seed in (*(fresh_seed() for _ in range(_FRESH_TRIES)), *range(_FRESH_TRIES)):
            if found := await self._if_open(request, name, seed):
                return found
        raise HTTPException(403, _WITHHELD)

    async def aimed(self, request: Request, names: Sequence[str], suits: Callable[[Problem], bool]) -> Variant:
        """A fresh variant that `suits`, of the first of these entries to have one. Failing that, any that is open."""
        fallback = None
        for name in names:
            for _ in range(_AIMED_TRIES):
                try:
                    found = await self._if_open(request, name, fresh_seed())
                except InputError:
                    break
                if found is None:
                    continue
                if await to_thread.run_sync(suits, found.problem):
                    return found
                fallback = fallback or found
        return fallback or await self.fresh(request, usual_name(names[0]))

    async def topics(self) -> list[Topic]:
        """The topics, without the entries that are withheld. With no release to protect, nothing is drawn."""
        if self._withheld is None:
            return self.library.topics
        return await to_thread.run_sync(self._open_topics, self._withheld, limiter=self._one_listing)

    def _open_topics(self, withheld: Withheld) -> list[Topic]:
        def is_offered(entry: Entry) -> bool:
            if entry.random and not self.library.has_pool(entry.name):
                return True
            seeds = range(_FRESH_TRIES if entry.random else 1)
            return not all(withheld(self._sample(entry.name, seed)) for seed in seeds)

        topics = (replace(each, entries=tuple(filter(is_offered, each.entries))) for each in self.library.topics)
        return [topic for topic in topics if topic.entries]

    async def _if_open(self, request: Request, name: str, seed: int) -> Variant | None:
        found = self.library.cached(name, seed)
        if found is None:
            self._draws.spend(request.scope)
            found = await to_thread.run_sync(self.library.variant, name, seed, limiter=self._one_at_a_time)
        if self._withheld is None:
            return found
        return None if await to_thread.run_sync(self._withheld, found.problem) else found


async def _issuer(request: Request) -> Issuer:
    issuer: Issuer = request.app.state.issuer
    return issuer


Issuing = Annotated[Issuer, Depends(_issuer)]
