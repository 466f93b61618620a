"""The table of students' private links, for a mail merge."""

from collections.abc import Sequence

from autograder.course.course import Course
from autograder.course.people import links
from autograder.course.people.students import Person


def link_rows(course: Course, people: Sequence[Person], site: str) -> list[tuple[str, ...]]:
    """The headings, then a row for each person. `site` is the address at which students reach the course."""
    tokens = links.tokens(course, people)
    rows = [
        (each.student.email, each.student.name, each.student.id, each.student.section, site + links.home_path(token))
        for each, token in zip(people, tokens.values(), strict=True)
    ]
    return [("email", "name", "student", "section", "link"), *rows]
