"""Which scanned answers each person has open, so that two who confirm at once are sent different ones."""

from collections.abc import Collection, Iterator
from datetime import timedelta
from itertools import islice

from autograder.course.issued import IssuedAssignment
from autograder.course.schema import confirmers
from autograder.release.records.store import now
from autograder.release.scans.answers.written import Place, Written

HELD_MINUTES = 5


def take_next(
    assignment: IssuedAssignment, holder: str, waiting: Iterator[Written], count: int, keeping: Collection[Place] = ()
) -> list[Written]:
    """Hold so many of the waiting answers that nobody else holds. Of what the holder had, only `keeping` stays held."""
    database, mine = assignment.course.database, confirmers.c.holder == holder
    with database.writing():
        lapsed = confirmers.c.since < now() - timedelta(minutes=HELD_MINUTES)
        database.delete(confirmers, confirmers.c.release == assignment.key, mine | lapsed)
        held = {Place(*each) for row in database.find(confirmers, release=assignment.key) for each in row.answers}
        taken = list(islice((each for each in waiting if each.place not in held and each.place not in keeping), count))
        answers = [*keeping, *(each.place for each in taken)]
        database.insert(confirmers, [{"release": assignment.key, "holder": holder, "answers": answers, "since": now()}])
    return taken
