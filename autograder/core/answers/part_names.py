"""Which part of a sheet a name in an answer file means."""

import unicodedata
from collections import defaultdict
from functools import lru_cache

from autograder.core.patterns import lazy_pattern
from autograder.core.problem.model import Sheet, Step

SEPARATOR = lazy_pattern("[:=：＝]")
_WORD = r"(?:(?:question|problem|exercise|answer|part|ans|ex|q|p)[ ._]*)?"
LABEL = rf"{_WORD}\(?(\d{{1,3}})[ ._-]{{0,3}}(?:part )?[(\[]?([a-z]{{1,2}})(?![a-z\d])[)\]]?\.?"
_LABEL = lazy_pattern(rf"{LABEL}(?: \([^()]*\))?")  # may be followed by a reminder, as in `1a (entropy)`
_LETTER = lazy_pattern(r"(?:part )?\(?([a-z]{1,2})\)?\.?")
_BULLETS = lazy_pattern(r"(?:[-*+•>] +)*")
_NUMBERED_ID = lazy_pattern(r"\d{1,3}\.[^\W\d]")


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Text without the differences of case, width and spacing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(maxsize=4096)
def undecorated(name: str) -> str:
    """A name without the bullet, quotes or bold type around it."""
    return _BULLETS.sub("", name.strip(), count=1).strip("*`\"'“”‘’").strip()


@lru_cache(maxsize=4096)
def as_label(name: str) -> str | None:
    """`1a` for any way of writing it, such as `Q1(A)`."""
    found = _LABEL.fullmatch(undecorated(fold(name)))
    return f"{int(found[1])}{found[2]}" if found else None


@lru_cache(maxsize=4096)
def _letter_or_label(name: str) -> str:
    letter = _LETTER.fullmatch(undecorated(fold(name)))
    return letter[1] if letter else as_label(name) or ""


def is_numbered(name: str) -> bool:
    """Whether this has the shape of a label or of an assignment's part id, on whichever sheet."""
    return as_label(name) is not None or _NUMBERED_ID.match(name.strip()) is not None


class Names:
    """The labels and ids of one sheet's parts."""

    def __init__(self, sheet: Sheet) -> None:
        self.steps = dict(sheet.parts())
        self._ids = {part_id: part_id for part_id in self.steps}
        self._labels = {step.label: part_id for part_id, step in self.steps.items()}
        if len(sheet.problems) == 1:
            for part_id, step in self.steps.items():
                self._ids.setdefault(step.id, part_id)
                self._labels.setdefault(step.label.lstrip("0123456789"), part_id)
        self._folded: dict[str, set[str]] = defaultdict(set)
        for name, part_id in self._ids.items():
            self._folded[fold(name)].add(part_id)
        self.longest = max(map(len, self._ids), default=0) + 60  # room for spaces, bullets and a reminder
        self.most_separators = max((len(SEPARATOR.findall(name)) for name in self._ids), default=0)

    def find(self, name: str) -> str | None:
        """The part's id in the assignment. An id wins over a label, and exact case over any case."""
        for spelling in (name.strip(), undecorated(name)):
            exact = self._ids.get(spelling) or self._labels.get(spelling)
            if exact:
                return exact
            alike = self._folded.get(fold(spelling), ())
            if len(alike) == 1:
                return next(iter(alike))
        return self.by_label(name)

    def lookup(self, name: str) -> str | None:
        """The id of the part that a command or a request names. Unlike a file, it may leave out a problem's number."""
        bare = [part_id for part_id, step in self.steps.items() if step.id == name]
        is_bare = len(bare) == 1 and name not in self._ids and name not in self._labels
        return bare[0] if is_bare else self.find(name)

    def step(self, name: str) -> Step | None:
        return self.steps.get(self.lookup(name) or "")

    def by_label(self, name: str) -> str | None:
        return self._labels.get(_letter_or_label(name))

    def suggestion(self, name: str) -> str:
        """A sentence that helps with a name that is not on the sheet."""
        import difflib  # slow to load, and a usual file has no such name

        wanted = fold(name[: self.longest])
        same = self._folded.get(wanted) or [key for key, step in self.steps.items() if fold(step.id) == wanted]
        close = same or [
            part_id
            for match in difflib.get_close_matches(wanted, self._folded, n=1, cutoff=0.8)
            for part_id in self._folded[match]
        ]
        if close:
            return f"Did you mean {' or '.join(self._described(part_id) for part_id in sorted(close))}?"
        by_problem = defaultdict(list)
        for part_id, step in self.steps.items():
            by_problem[part_id.partition(".")[0]].append(step.label)
        spans = [labels[0] if len(labels) == 1 else f"{labels[0]} to {labels[-1]}" for labels in by_problem.values()]
        return f"The sheet has {', '.join(spans) or 'no parts'}."

    def _described(self, part_id: str) -> str:
        return f"{self.steps[part_id].label} ({self.steps[part_id].id})"
