from collections.abc import Sequence

from autograder.release.workers import Workers


class Watched(Sequence):
    """The numbers below a size, and how far they have been read."""

    def __init__(self, size):
        self.numbers, self.furthest = range(size), 0

    def __len__(self):
        return len(self.numbers)

    def __getitem__(self, index):
        found = self.numbers[index]
        self.furthest = max(self.furthest, found[-1] if isinstance(index, slice) else found)
        return found


def test_workers_keep_the_order_and_do_not_run_far_ahead_of_the_reader():
    items = Watched(5003)
    with Workers(2) as workers:
        outcomes = workers.map("Writing", str, items)
        first = next(outcomes)
        assert items.furthest < 1000
        assert [first, *outcomes] == [str(number) for number in range(5003)]
