"""The class, and each student's own page: their link, marks, accommodation and details."""

from fastapi import Response

from autograder.core.errors import InputError, StaffError
from autograder.course.console.hand_ins import needing_a_look
from autograder.course.course_file import MOST_EXTRA_ATTEMPTS, MOST_EXTRA_DAYS, Accommodation
from autograder.course.gradebook.book import staff_row
from autograder.course.people import accommodations, links
from autograder.course.people.link_list import link_rows
from autograder.course.people.rosters import correct_student, load_roster, plan_correction, plan_roster
from autograder.course.people.students import Person
from autograder.course.typed import whole_number
from autograder.files.safe_csv import csv_bytes
from autograder.release.roster import Roster
from autograder.web.pages import download
from autograder.web.staff.access import Visit, Visiting, for_instructors
from autograder.web.staff.listing import found_people, paged, sections_of
from autograder.web.staff.students.roster import STUDENTS, sent_student, start_class_change


@for_instructors.get("/students")
def students(visit: Visiting) -> Response:
    people = visit.course.people
    dropped = [person for person in people.by_number.values() if person.dropped]
    shows_dropped = visit.request.query_params.get("shown") == "dropped"
    listed = dropped if shows_dropped else people.enrolled
    standing = accommodations.standing_accommodations(visit.course)
    return visit.page(
        "students/students.html",
        found=paged(visit, found_people(visit, listed)),
        sections=sections_of(listed),
        dropped=len(dropped),
        shows_dropped=shows_dropped,
        accommodated={number: accommodations.described(each) for number, each in standing.items()},
    )


@for_instructors.post("/students/links.csv")
def download_links(visit: Visiting) -> Response:
    rows = link_rows(visit.course, visit.course.people.enrolled, visit.site)
    visit.course.log(visit.who, "Download every student's private link")
    return download(csv_bytes(rows), "links.csv", "text/csv")


@for_instructors.post("/students/replace-links")
def replace_all_links(visit: Visiting) -> Response:
    if not visit.text("sure"):
        raise StaffError("No link was replaced. Go back, and tick the box to confirm.")
    links.replace_links(visit.course, list(visit.course.people.by_number.values()), visit.who, "every student")
    return visit.done(STUDENTS, "Every student has a new link, and no old one works. Download them, and send them out.")


@for_instructors.get("/students/{number}")
def student(visit: Visiting, number: int) -> Response:
    return _page(visit, visit.person(number))


@for_instructors.post("/students/{number}/link")
def replace_link(visit: Visiting, number: int) -> Response:
    person = visit.person(number)
    links.replace_links(visit.course, [person], visit.who, person.name)
    return visit.done(_path(person), f"{person.name} has a new link, and no old one works. Send it to them.")


@for_instructors.post("/students/{number}/accommodation")
def set_accommodation(visit: Visiting, number: int) -> Response:
    person = visit.person(number)
    try:
        wanted = Accommodation(
            student=person.student.id,
            days=whole_number(visit.text("days"), "The extra days", 0, MOST_EXTRA_DAYS) or 0,
            attempts=whole_number(visit.text("attempts"), "The extra attempts", 0, MOST_EXTRA_ATTEMPTS) or 0,
            large_print=bool(visit.text("large_print")),
        )
    except InputError as error:
        return _page(visit, person, error)
    words = accommodations.described(wanted)
    return start_class_change(
        visit,
        "Applying the accommodation",
        _path(person),
        f"{person.name} now has {f'{words} on every assignment' if words else 'no standing accommodation'}.",
        lambda progress: accommodations.accommodate(visit.course, person, wanted, visit.who, progress),
    )


@for_instructors.post("/students/{number}/details")
def correct_details(visit: Visiting, number: int) -> Response:
    person = visit.person(number)
    try:
        typed = sent_student(visit)
        plan_correction(visit.course.people, person, typed)
    except InputError as error:
        return _page(visit, person, error)
    return start_class_change(
        visit,
        "Saving the details",
        _path(person),
        "The details are saved. Their link, sheets and marks are unchanged.",
        lambda progress: correct_student(visit.course, person, typed, visit.who, progress),
    )


@for_instructors.post("/students/{number}/drop")
def drop(visit: Visiting, number: int) -> Response:
    person = visit.person(number)
    said = f"{person.name} is dropped. Their work and marks are kept."
    return _enrol(visit, person, Roster((), dropped=[person.student]), f"Dropping {person.name}", said)


@for_instructors.post("/students/{number}/restore")
def restore(visit: Visiting, number: int) -> Response:
    person = visit.person(number)
    said = f"{person.name} is back in the class, with the same link, sheets and marks."
    return _enrol(visit, person, Roster([person.student]), f"Restoring {person.name}", said)


def _enrol(visit: Visit, person: Person, roster: Roster, title: str, said: str) -> Response:
    try:
        plan_roster(visit.course.people, roster, whole=False)
    except InputError as error:
        return _page(visit, person, error)
    return start_class_change(
        visit,
        title,
        _path(person),
        said,
        lambda progress: load_roster(visit.course, roster, visit.who, progress, whole=False),
    )


def _page(visit: Visit, person: Person, trouble: InputError | None = None) -> Response:
    course, token = visit.course, links.held_token(visit.course, person)
    standing = accommodations.standing_accommodations(course).get(person.number)
    row = staff_row(course, person)
    return visit.page(
        "students/student.html",
        person=person,
        path=_path(person),
        link=token and visit.site + links.home_path(token),
        row=row,
        to_look_at=needing_a_look(course, [row]).get(person.number, ()),
        standing=standing or Accommodation(student=person.student.id, days=0, attempts=0),
        large_print=bool(standing and standing.large_print) or accommodations.has_large_print(course, person),
        most={"days": MOST_EXTRA_DAYS, "attempts": MOST_EXTRA_ATTEMPTS},
        trouble=trouble,
    )


def _path(person: Person) -> str:
    return f"{STUDENTS}/{person.number}"
