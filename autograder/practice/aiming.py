"""Find the practice that is most like a graded problem."""

from autograder.bank.source import Entry
from autograder.core.marking.simulate import mistaken_answers
from autograder.core.problem.model import Problem
from autograder.practice.attempt import mark_practice
from autograder.practice.library import Library


def entries_like(library: Library, problem: Problem) -> list[Entry]:
    """The entries of its family that draw fresh data: that of its title, then those nearest to its conventions."""
    entries = [
        entry
        for topic in library.topics
        for entry in topic.entries
        if entry.random and entry.family == problem.family and (entry.name in library.own) == problem.own_family
    ]
    if problem.family == "custom" or problem.roles.pool:  # one family of written questions covers every subject
        return [entry for entry in entries if entry.title == problem.title]

    def distance(entry: Entry) -> tuple[bool, bool]:
        return entry.title != problem.title, library.name_under(entry.name, problem.conventions) != entry.name

    return sorted(entries, key=distance)


def shows_mistake(problem: Problem, mistake: str) -> bool:
    """Whether a student who made this mistake in this variant would be told so."""
    if mistake not in problem.feedback:
        return False
    return any(part.mistake == mistake for part in mark_practice(problem, mistaken_answers(problem, mistake)).parts)
