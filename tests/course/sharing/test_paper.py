"""Scanned work, and paper that is still to be scanned, on a course that moves to several machines."""

import io
from contextlib import closing

from autograder.course.sharing.moving import join_course, move_course
from autograder.release.paper.copies import open_copy, printed_codes
from autograder.release.records.scans import ScanStore
from autograder.release.scans.sorting.stack import Stack
from autograder.release.use_cases.printing import PrintRequest, print_class
from autograder.release.use_cases.sorting import Sorter
from tests.course.sharing.machines import Machine
from tests.course.term import FIRST, SECOND, THIRD, in_days
from tests.release.paper.quiz import RIGHT, add_quiz, collect, confirm_as, copy_of, picture


def test_paper_outlives_a_move_to_postgresql_and_a_new_due_date(term, tmp_path, postgres):
    records, key = add_quiz(term, for_postgres=True).records, term.course.database.key
    collect(records, copy_of(records.release, FIRST), RIGHT)
    begun = collect(records, copy_of(records.release, SECOND), {"1a": "15"})
    move_course(term.root, postgres)
    join_course(tmp_path / "b", postgres, key[:8])
    with closing(Machine(term.root)) as a, closing(Machine(tmp_path / "b")) as b:
        b.editor("quiz").settings({"due": in_days(3).isoformat()})
        there = b.course.assignments["quiz"].records
        print_class(there.release, io.BytesIO(), PrintRequest(spares=1, first_copy=7), changing=b.course.changing)
        confirm_as(there, Stack(there).scripts[begun], {label: RIGHT[label] for label in ("1b", "1c", "1d", "2a")})
        assert ScanStore(there.store.database).image(3) == picture(30)

        here = a.course.assignments["quiz"].records
        copies = (open_copy(here.release.folders, code) for code in printed_codes(here.release.folders))
        (spare,) = (each for each in copies if each.serial == 7)
        Sorter(here, "a test").name(collect(here, spare, RIGHT | {"2a": "1"}), THIRD)
        assert [each.score for each in here.grades()] == [10, 8, 8]
