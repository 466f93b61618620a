"""Ten times the class, for each command and page whose work grows with it. The server's figures need Linux."""

from __future__ import annotations

import csv
import ctypes
import os
import re
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from classes import Setting, build_command
from copied_class import PAPER, TYPED, kept_class
from load import Server, serving
from measuring import AUTOGRADER, Cost, Line, duration, expect, measure

from autograder.course.course import open_course
from autograder.course.marking.questions import questions_of
from autograder.course.people import links, staff
from autograder.web.staff.access import cookie_name

MOST_TIME, MOST_MEMORY = 11, 2
_PATIENCE = 900  # seconds
WORST = 3  # lines of each kind are shown, and any others that miss
_QUICK_ASSIGNMENT = 'title = "Scale"\n[[problems]]\nuse = "mistake-bound"\n'
# In this order, since each finds what those before it have left. Capitals are paths.
COMMANDS = (
    "grade RELEASE SUBMISSIONS --json",
    "students RELEASE",
    "log RELEASE",
    "report RELEASE",
    "pending RELEASE -o OUT/pending.csv",
    "marks-table PAPER -o OUT/marks.csv",
    "links RELEASE --url http://localhost",
    "mail-merge RELEASE",
    "print RELEASE",
    "export gradescope RELEASE -o OUT/bundle.zip",
    "export moodle RELEASE -o OUT/moodle.xml",
    "export canvas RELEASE -o OUT/canvas.zip",
    "export moodle-grades RELEASE -o OUT/moodle.csv",
    "export canvas-grades RELEASE OUT/gradebook.csv -o OUT/canvas.csv",
    "course build COURSE --no-pdf",
    "course links COURSE --url http://localhost",
    "course grades COURSE",
    "course export COURSE -o OUT/course.xlsx",
)
CHANGES = (  # after the pages, which would otherwise have no answers waiting
    "regrade RELEASE 1a --full-marks --apply --why Scale",
    "override RELEASE --from OUT/pending.csv --why Scale",
    "override PAPER --from OUT/marks.csv --why Scale",
    "extend RELEASE student3@example.edu --days 1 --why Scale",
    "excuse RELEASE student4@example.edu --why Scale",
    "feedback RELEASE",
)
_STAFF_PAGES = (
    *("", "/gradebook", "/gradebook/export", "/gradebook/export/table?kind=xlsx", "/students", "/students/1"),
    *("/roster", "/marking", "/requests", "/log", "/settings"),
)
_TYPED_PAGES = (
    *("", "/students/1", "/grades.csv", "/report", "/files", "/settings", "/log", "/regrade"),
    *("/marking", "/marking/QUESTION", "/marking/QUESTION/answers/ANSWER"),
)
_PAPER_PAGES = ("", "/paper", "/paper/sort/names", "/paper/absent", "/paper/confirm", "/marks")
PAGES = (
    *("/my/TOKEN", "/work/TOKEN-CODE"),
    *(f"/teach{page}" for page in _STAFF_PAGES),
    *(f"/teach/assignments/{TYPED}{page}" for page in _TYPED_PAGES),
    *(f"/teach/assignments/{PAPER}{page}" for page in _PAPER_PAGES),
)
FORMS = (  # the path, and the fields. Any job that one starts is timed to its end.
    (f"/teach/assignments/{TYPED}/students/1", "do=extend&days=1&why=Scale"),
    (f"/teach/assignments/{TYPED}/students/2", "do=excuse&why=Scale"),
    (f"/teach/assignments/{PAPER}/marks", "work-2=&mark-2-1=1&was-2-1="),
    ("/teach/roster/add", "name=Sample+Newcomer&email=newcomer@example.edu"),
)
_NEEDED = {"--from OUT/pending.csv": "pending ", "--from OUT/marks.csv": "marks-table "}  # what writes each table

Chosen = Callable[[str], bool]


def scale(setting: Setting) -> Iterator[Line]:
    def is_chosen(work: str) -> bool:
        return not setting.only or any(text in work for text in setting.only)

    sizes = setting.students, 10 * setting.students
    small, large = (dict(costs(setting.cache, setting.scratch / f"scale-{size}", size, is_chosen)) for size in sizes)
    expect(small, "no command or page has that in its name.")
    times = {work: (small[work].cpu_seconds, large[work].cpu_seconds) for work in small if small[work].cpu_seconds}
    peaks = {work: (small[work].megabytes, large[work].megabytes) for work in small if small[work].megabytes}
    for what, pairs, most, text in (
        ("processor time", times, MOST_TIME, duration),
        ("peak memory", peaks, MOST_MEMORY, "{:.0f} MB".format),
    ):
        ranked = sorted(pairs.items(), key=lambda each: each[1][0] / each[1][1])
        for place, (work, (few, many)) in enumerate(ranked, 1):
            if place <= WORST or many > most * few or setting.only:
                title = f"{what}, worst {place} of {len(pairs)}: {work}, {sizes[1]:,} students"
                beside = f"{sizes[0]:,} students: {text(few)}"
                yield Line(title, text(many), beside, f"{many / few:.1f}×", f"at most {most}×", many <= most * few)


def costs(cache: Path, folder: Path, students: int, is_chosen: Chosen) -> Iterator[tuple[str, Cost]]:
    """What each chosen command and page costs for a class of this size. A figure that does not apply is 0."""
    for name, work in (("build", "`build --no-pdf`"), ("exam", "`exam --roster --no-pdf`")):
        if is_chosen(work):
            program, _, *inputs = build_command(folder / name, _QUICK_ASSIGNMENT, students)
            yield work, measure(program, name, *inputs, "--no-pdf")
    commands, changes = ([each for each in some if is_chosen(_name(each))] for some in (COMMANDS, CHANGES))
    pages, forms = list(filter(is_chosen, PAGES)), [each for each in FORMS if is_chosen(_form_name(*each))]
    if commands or changes or pages or forms:
        paths = lay_out(kept_class(cache, students), folder, students)
        needed = ("grade ", *(maker for use, maker in _NEEDED.items() if any(use in each for each in changes)))
        for command in (each for each in COMMANDS if each in commands or each.startswith(needed)):
            cost = run(command, paths)
            yield from [cost] if command in commands else ()
        yield from page_costs(paths["COURSE"], pages, forms) if pages or forms else ()
        for table, heading in ((folder / "pending.csv", "points"), (folder / "marks.csv", "problem 1")):
            if table.exists():
                _fill_in(table, heading, students)
        yield from (run(command, paths) for command in changes)
    shutil.rmtree(folder, ignore_errors=True)


def lay_out(kept: Path, folder: Path, students: int) -> dict[str, Path]:
    """Copy the course, so that the kept one stays as it is."""
    course = folder / "course"
    shutil.copytree(kept / "course", course, copy_function=_link_or_copy)
    rows = (f"Sample Student {n},{n},,student{n}@example.edu,A\n" for n in range(1, students + 1))
    gradebook = "Student,ID,SIS User ID,SIS Login ID,Section\n    Points Possible,,,,\n" + "".join(rows)
    (folder / "gradebook.csv").write_text(gradebook, encoding="utf-8")
    releases = {"RELEASE": course / "releases" / TYPED, "PAPER": course / "releases" / PAPER}
    return {"COURSE": course, "SUBMISSIONS": kept / "submissions", "OUT": folder, **releases}


def _link_or_copy(source: str, copy: str) -> None:
    """The database is changed in place. Any other file is replaced whole, so a link to it is safe."""
    (shutil.copy if ".sqlite" in source else os.link)(source, copy)


def run(command: str, paths: Mapping[str, Path]) -> tuple[str, Cost]:
    words = (re.sub("^[A-Z]{3,}", lambda found: str(paths[found[0]]), word) for word in command.split())
    return _name(command), measure(AUTOGRADER, *words)


def _name(command: str) -> str:
    return f"`{re.split(' (?:-o|--why|--url) ', command)[0].replace('OUT/', '')}`"


def _form_name(path: str, fields: str) -> str:
    return f"the form `{path}`, {fields.partition('&')[0]}"


def _fill_in(table: Path, heading: str, students: int) -> None:
    headings, *rows = csv.reader(table.read_text(encoding="utf-8-sig").splitlines())
    expect(len(rows) >= students, f"{table.name} left students out.")
    column = next(place for place, each in enumerate(headings) if each.startswith(heading))
    with table.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([headings, *([*row[:column], "0", *row[column + 1 :]] for row in rows)])


def page_costs(root: Path, pages: Sequence[str], forms: Sequence[tuple[str, str]]) -> Iterator[tuple[str, Cost]]:
    """One server opens each page twice, since the first visit may leave something ready for the next."""
    with open_course(root) as course:
        email = f"{time.time_ns()}@example.edu"
        member = staff.accept(course, staff.invite(course, "instructor"), email, "Sample", "a sample password")
        session = staff.Session(staff.begin_session(course, member), member, [])
        headers = {"Cookie": f"{cookie_name(course)}={session.token}", "Form-Key": session.form_key}
        person, typed = course.people.enrolled[0], course.assignments[TYPED]
        question = list(questions_of(typed).values())[-1]
        names = {"TOKEN": links.tokens(course, [person])[person.number], "CODE": typed.code}
        names |= {"QUESTION": question.key, "ANSWER": question.answers[0].key}
    with serving(root) as server:
        used = -1.0
        while (now := _processor_seconds(server)) - used > 0.02:  # it warms up in the background
            used = now
            time.sleep(2)
        for page in pages:
            path = re.sub("[A-Z]{4,}", lambda found: names[found[0]], page)
            yield from ((f"`{page}`, {visit}", _open(server, path, headers)) for visit in ("first", "again"))
        yield "the server, after the pages", Cost(0, 0, peak_megabytes(server))
        if forms:
            yield from ((_form_name(*form), _send(server, *form, headers)) for form in forms)
            yield "the server, after the forms", Cost(0, 0, peak_megabytes(server))


def _open(server: Server, path: str, headers: Mapping[str, str]) -> Cost:
    began, used = time.perf_counter(), _processor_seconds(server)
    status, _, page = _ask(server, path, headers)
    expect(status == 200 and page, f"{path} got the status {status}")
    return Cost(time.perf_counter() - began, _processor_seconds(server) - used, 0)


def _send(server: Server, path: str, fields: str, headers: Mapping[str, str]) -> Cost:
    """A form that is taken leads elsewhere, and so does the page of a job once it is done."""
    began, used = time.perf_counter(), _processor_seconds(server)
    status, then, _ = _ask(server, path, headers, fields)
    expect(status == 303, f"the form at {path} got the status {status}")
    while "/jobs/" in then and (job := _ask(server, then, headers))[0] != 303:
        expect(b"<progress" in job[2], f"the job of the form at {path} failed")
        time.sleep(2)
    return Cost(time.perf_counter() - began, _processor_seconds(server) - used, 0)


def _ask(server: Server, path: str, headers: Mapping[str, str], fields: str | None = None) -> tuple[int, str, bytes]:
    """The status, where it leads, and the page."""
    headers = {**headers, "Accept": "text/html", "Content-Type": "application/x-www-form-urlencoded"}
    with closing(HTTPConnection("127.0.0.1", server.port, timeout=_PATIENCE)) as connection:
        connection.request("POST" if fields else "GET", path, fields, headers)
        response = connection.getresponse()
        return response.status, response.getheader("Location", ""), response.read()


def peak_megabytes(server: Server) -> float:
    status = Path(f"/proc/{server.process.pid}/status").read_text(encoding="utf-8")
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def _processor_seconds(server: Server) -> float:
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(server.process.pid, ctypes.byref(clock))
    return time.clock_gettime(clock.value)
