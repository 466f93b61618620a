"""Group problems into the subjects and topics that their families declare, and search them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from autograder.bank.source import Entry, Source

# A topic is mastered after this many different problems, each all right before any working was shown.
TO_MASTER = 2
# Folded in both a search and what is searched, so that American spellings find British ones.
_SPELLINGS = {"our": "or", "iz": "is", "center": "centre"}


@dataclass(frozen=True)
class Topic:
    id: str
    title: str
    subject: str
    entries: tuple[Entry, ...]  # the usual one first; those with fixed data last
    blurb: str = ""

    def after(self, entry: Entry) -> Entry:
        """Where another problem like this one comes from."""
        return entry if entry.random else self.entries[0]


def topics_of(sources: Mapping[str, Source]) -> list[Topic]:
    """Put each problem, given by name, in one topic. A subject comes where its earliest topic does."""
    members: dict[str, list[Entry]] = {}
    declared = {}
    for name, source in sources.items():
        recipe = source.recipe
        key = source.place if source.topic else f"course:{recipe.name}" if recipe.own_family else recipe.name
        members.setdefault(key, []).append(source.entry(name))
        declared[key] = source.topic or recipe.family.topic
    topics = []
    for key, listed in sorted(declared.items(), key=lambda each: each[1].order):
        entries = sorted(members[key], key=lambda entry: (not entry.random, sources[entry.name].place != key))
        topics.append(Topic(key, listed.title or entries[0].title, listed.subject, tuple(entries), listed.blurb))
    subjects = [topic.subject for topic in topics]
    return sorted(topics, key=lambda topic: subjects.index(topic.subject))


def search(topics: Iterable[Topic], words: str) -> list[Topic]:
    """The topics, with only the entries in which each of the words begins a word. No words match everything.

    An entry is known by its name, family and title, and its topic's title and subject. If none of a topic's entries
    matches by those, its blurb counts too.
    """
    if not _words(words):
        return list(topics)

    def entries(topic: Topic, blurb: str = "") -> tuple[Entry, ...]:
        shared = topic.title, topic.subject, blurb
        return tuple(each for each in topic.entries if matches(words, each.name, each.family, each.title, *shared))

    found = (replace(topic, entries=entries(topic) or entries(topic, topic.blurb)) for topic in topics)
    return [topic for topic in found if topic.entries]


def matches(words: str, *texts: str) -> bool:
    """Whether each of the words begins a word of the texts, ignoring a plural's s."""
    wanted = [word.removesuffix("s") if len(word) > 3 else word for word in _words(words)]
    text = " ".join(texts)
    own = _words(f"{text} {text.replace('-', '')}")  # "kmeans" finds k-means
    return all(any(word.startswith(each) for word in own) for each in wanted)


def _words(text: str) -> list[str]:
    text = text.casefold()
    for spelling, folded in _SPELLINGS.items():
        text = text.replace(spelling, folded)
    return re.findall(r"[^\W_]+", text)
