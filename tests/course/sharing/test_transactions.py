"""A course's and its releases' rows in one database."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from autograder.course import schema
from autograder.release.records.schema import links


def add_link(database):
    with database.writing():
        row = {"holder": "h", "number": database.next_number(links), "token": "t", "made_at": "now"}
        database.insert(links, [row])


@pytest.fixture
def databases(each_term):
    """A course's, and two releases' beside it, which have no tables or rows yet."""
    own = each_term.course.database
    return own, *(own.beside(own.key[:-1] + letter) for letter in "xy")


def test_releases_beside_each_other_keep_their_rows_apart(databases):
    _, first, second = databases
    for each in (first, first, second):
        add_link(each)
    assert [[row.number for row in each.find(links)] for each in (first, second)] == [[1, 2], [1]]


@pytest.mark.parametrize("commits", [True, False])
def test_joined_transactions_end_together(each_term, databases, commits):
    (own, first, second), course, ended = databases, each_term.course, []

    def counts():
        return [len(course.events()), len(first.find(links)), len(second.find(links))]

    with suppress(KeyError), own.writing():
        course.log("a test", "an event")
        add_link(first)
        add_link(second)
        first.afterwards(lambda: ended.append((own.is_writing, counts())))
        assert counts() == [1, 1, 1] and ended == []
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(course.events).result() == []
        if not commits:
            raise KeyError
    assert ended == [(False, [int(commits)] * 3)]
    add_link(first)  # even where its own row was rolled back
    assert len(first.find(links)) == 1 + commits


def test_many_threads_neither_deadlock_nor_lose_a_write(each_term, databases):
    (own, first, second), course = databases, each_term.course

    def work(number):
        if number % 3:
            add_link((first, second)[number % 3 - 1])
            return
        with own.writing():
            course.log("a test", "an event")
            for each in (first, second) if number % 2 else (second, first):
                add_link(each)

    with ThreadPoolExecutor(24) as pool:  # more threads than there are connections
        list(pool.map(work, range(120), timeout=100))
    assert [row.number for row in own.find(schema.events)] == list(range(1, 41))
    assert [[row.number for row in each.find(links)] for each in (first, second)] == [list(range(1, 81))] * 2
