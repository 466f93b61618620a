"""Group problems into the subjects and topics that their families declare."""

from collections.abc import Mapping
from dataclasses import dataclass

from autograder.bank.source import Entry, Source

# A topic is mastered after this many different problems, each all right before any working was shown.
TO_MASTER = 2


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
