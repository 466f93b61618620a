"""Look-ups that are made for every request or every page must not slow down as the class grows."""

from sqlalchemy import event
from sqlalchemy.pool import Pool

from autograder.release.records import links
from autograder.release.records.scans import Scan, ScanStore


def steps_of(look_up):
    """What the look-up finds, and how many instructions SQLite runs for it."""
    steps = []

    def watch(connection, *_):
        connection.set_progress_handler(lambda: steps.append(1), 1)

    event.listen(Pool, "checkout", watch)
    try:
        return look_up(), len(steps)
    finally:
        event.remove(Pool, "checkout", watch)


def test_a_link_is_found_without_reading_the_others(local):
    with local.records() as records:
        token = links.tokens(records, [f"student{number:03}" for number in range(300)])["student299"]
        holder, steps = steps_of(lambda: links.holder_of(records, token))
    assert holder == "student299"
    assert 0 < steps < 300


def test_a_page_is_known_again_without_reading_the_others(local):
    with local.records() as records:
        store = ScanStore(records.store.database)
        with records.writing():
            for number in range(1, 301):
                store.add_scan(Scan(f"digest{number}", "stack.pdf", number), {}, b"")
        found, steps = steps_of(lambda: store.scans(sha256="digest300", sender=""))
    assert [each.file_page for each in found] == [300]
    assert 0 < steps < 300
