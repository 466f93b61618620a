"""A course near the end of its term: how long its gradebook and a student's page take to open, through real HTTP."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from statistics import median

from classes import Setting
from load import PATIENCE, Server, serving
from measuring import Line, duration, expect
from simulated import attempt, write_roster

from autograder.core.answers.answer_file import parse_answers
from autograder.core.marking.key import sheet_key
from autograder.course import schema
from autograder.course.building import build_course
from autograder.course.course import Course, open_course
from autograder.course.issued import IssuedAssignment
from autograder.course.people import links, staff
from autograder.course.people.students import enrol, plan_enrolment
from autograder.release.intake import Submission
from autograder.release.manifest import Seat
from autograder.release.records import Attempt
from autograder.release.records.attempts import attempt_of
from autograder.release.roster import read_roster
from autograder.release.use_cases.handing_in import answer_file
from autograder.solver.dice import Dice
from autograder.web.staff.access import cookie_name

NAMES = [f"homework-{number:02}" for number in range(1, 15)]
COURSE = f"""\
title = "Introduction to Machine Learning"
timezone = "America/New_York"
free_late_days = 3
defaults = {{ attempts = 3, late_penalty = 0.1, late_days = 3 }}
letters = {{ A = 90, B = 80, C = 70, D = 60, F = 0 }}
groups = [
  {{ name = "First half", weight = 45, drop_lowest = 1, assignments = {NAMES[:7]} }},
  {{ name = "Second half", weight = 55, drop_lowest = 2, by = "points", assignments = {NAMES[7:]} }},
]
"""
VARIANTS = 2  # drawn for each assignment, and copied for its other seats
WAYS = 12  # of answering each variant
MOST_SECONDS = 1
SETTLING_SECONDS = 5


def term(setting: Setting) -> Iterator[Line]:
    root = make_term(setting.scratch / "term", setting.students)
    with open_course(root) as course:
        member = staff.accept(
            course, staff.invite(course, "instructor"), "a@example.edu", "Sample", "a sample password"
        )
        cookie = f"{cookie_name(course)}={staff.begin_session(course, member)}"
        person, latest = course.people.enrolled[0], course.assignments[NAMES[-1]]
        token, seat = links.tokens(course, [person])[person.number], latest.seat_of(person)
        pages = {"gradebook": "/teach/gradebook", "student's page": links.home_path(token)}
        size = f"{setting.students:,} students, {len(NAMES)} assignments"

        def opened(server: Server, page: str, when: str, repeats: int = 1, *, has_aim: bool = True) -> Line:
            seconds = median(_seconds_to_open(server, pages[page], cookie, latest.title) for _ in range(repeats))
            aim = (f"under {duration(MOST_SECONDS)}", seconds < MOST_SECONDS) if has_aim else ()
            return Line(f"{page}, {when}", duration(seconds), size, "", *aim)

        with serving(root) as server:
            yield opened(server, "gradebook", "with no score stored yet, as after an upgrade", has_aim=False)
        for page in pages:  # each has a start of its own, so that neither warms the other
            with serving(root) as server:
                yield opened(server, page, "the moment the server has started")
        with serving(root) as server:
            time.sleep(SETTLING_SECONDS)
            yield from [opened(server, page, f"first, {duration(SETTLING_SECONDS)} after a start") for page in pages]
            yield from [opened(server, page, "again", setting.repeats) for page in pages]
            key = {"answers": sheet_key(latest.sheet(seat.variant))}
            reply = server.ask("/api/graded/submit", f"{token}-{latest.code}", key)
            expect(reply.status == 200, f"a hand-in got the status {reply.status}")
            yield from [opened(server, page, "after a hand-in") for page in pages]
            outcome = course.assignments[NAMES[2]].editor("Sample", "A test").regrade(["1a"], "drop", "", False, ())
            expect(outcome.moves, "the regrade changed no mark")
            yield from [opened(server, page, "after a regrade") for page in pages]


def _seconds_to_open(server: Server, path: str, cookie: str, holding: str) -> float:
    began, connection = time.perf_counter(), HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)
    connection.request("GET", path, headers={"Cookie": cookie, "Accept": "text/html"})
    response = connection.getresponse()
    text, seconds = response.read().decode(), time.perf_counter() - began
    connection.close()
    expect(response.status == 200 and holding.partition(":")[0] in text, f"a page got the status {response.status}")
    return seconds


def make_term(root: Path, students: int) -> Path:
    """The bank's 14 homeworks, and all that a class has handed in. The last is open, and the one before is late."""
    root.mkdir()
    (root / "course.toml").write_text(COURSE, encoding="utf-8")
    write_roster(root / "roster.csv", VARIANTS)
    with open_course(root) as course:
        faults = build_course(course, "Sample", pdf=False).faults
        expect(not faults, str(faults))
        with course.changing():
            roster = read_roster([write_roster(root / "roster.csv", students)])
            enrol(course.database, plan_enrolment(course.people, roster))
        for weeks, assignment in enumerate(reversed(course.assignments.values())):
            days = 6 - 7 * weeks if weeks else 2
            due = datetime.now(timezone.utc).replace(second=0, microsecond=0) + timedelta(days=days)
            assignment.editor("Sample", "The term's dates").settings({"due": due.isoformat()})
            seat_the_rest(course, assignment)
            _hand_in(assignment, due, is_open=weeks < 2)
    return root


def seat_the_rest(course: Course, assignment: IssuedAssignment) -> None:
    """Give each a variant of their own, which is a copy of a drawn one, since drawing them all would take hours."""
    release, others = assignment.records.release, course.people.enrolled[VARIANTS:]
    drawn = [(code, release.folders.variant(code).read_bytes()) for code in release.variants]
    seats = [Seat(each.student, f"A{each.number:05}", f"seat{each.number}") for each in others]
    for seat, (code, frozen) in zip(seats, cycle(drawn)):
        release.folders.variant(seat.variant).write_bytes(frozen.replace(code.encode(), seat.variant.encode()))
    rows = [{"release": assignment.key, "person": each.number, "student": each.student.id} for each in others]
    with course.changing(), course.database.writing():
        replace(release, seats=(*release.seats, *seats)).save()
        course.database.insert(schema.seats, rows)
    if not assignment.has_ended_for_all():  # a build stores them, but those of the others are never asked for
        assignment.fingerprints()


def _hand_in(assignment: IssuedAssignment, due: datetime, is_open: bool) -> None:
    """Of the class, 5% hand in nothing and 25% hand in twice, and 10% of last attempts are 1 to 3 days late.

    The first student, whose page is timed, uses every attempt on all but the last assignment.
    """
    records, added = assignment.records, []
    ways = [list(_ways(assignment, seat, due)) for seat in records.release.seats[:VARIANTS]]
    first = assignment.seat_of(assignment.course.people.enrolled[0])
    for seat, own_ways in zip(records.release.seats, cycle(ways)):
        dice = Dice(assignment.name, seat.student.id)
        roll, is_late = dice.integer(1, 100), dice.integer(1, 10) == 1 and not is_open
        last = due + timedelta(hours=dice.integer(1, 70) if is_late else -dice.integer(50, 90))
        times = [] if roll <= 5 else [due - timedelta(days=4), last] if roll <= 30 else [last]
        if seat == first and assignment.name != NAMES[-1]:
            times = [due - timedelta(days=days) for days in (3, 2, 1)]
        for number, at in enumerate(times, 1):
            marked, raw = dice.choice(own_ways)
            own = replace(marked, variant=seat.variant, number=number, submitted_at=at, direct=True)
            added.append((seat.student.id, own, raw))
    with records.writing():
        records.store.add_attempts(added, len(records.history().changes))


def _ways(assignment: IssuedAssignment, seat: Seat, at: datetime) -> Iterator[tuple[Attempt, bytes]]:
    sheet = assignment.sheet(seat.variant)
    for way in range(WAYS):
        dice = Dice(assignment.name, seat.student.id, way)
        answers = {
            f"{each.number}.{part}": text for each in sheet.problems for part, text in attempt(each, dice).items()
        }
        raw = answer_file(seat, sheet, answers)
        submission = Submission(seat.student, "The form", raw, at, [], seat.variant)
        yield attempt_of(submission, parse_answers(raw, "The form").match(sheet), sheet, {}), raw
