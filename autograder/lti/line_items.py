"""The columns of the LMS's gradebook that belong to our assignments. A launch names one, and the LMS lists them all."""

from typing import NamedTuple

from autograder.course.course import Course
from autograder.course.schema import lti_line_items, lti_outbox
from autograder.lti.calls import LmsError
from autograder.lti.contexts import Context, linked_context
from autograder.lti.messages import Message
from autograder.lti.services import LINE_ITEMS, READ_LINE_ITEMS, Services

TAG = "autograder"


class LineItem(NamedTuple):
    number: int
    assignment: str
    address: str
    was_listed: bool

    @property
    def scores_url(self) -> str:
        """Moodle's addresses have a query, which stays at the end."""
        path, mark, query = self.address.partition("?")
        return f"{path.rstrip('/')}/scores{mark}{query}"


class _Listed(Message):
    id: str
    resourceId: str = ""
    tag: str = ""


def line_items(course: Course) -> list[LineItem]:
    rows = course.database.find(lti_line_items)
    return [LineItem(row.number, row.assignment, row.address, row.was_listed) for row in rows]


def note_line_item(course: Course, assignment: str, address: str) -> None:
    """Record what a launch says of its column. A link that was pointed at another assignment takes its column along."""
    database = course.database
    if (known := _at(course, address)) and known.assignment == assignment:
        return
    with database.writing():
        if known := _at(course, address):
            database.update(lti_line_items, lti_line_items.c.number == known.number, assignment=assignment)
        else:
            row = {"assignment": assignment, "address": address, "was_listed": False}
            database.insert(lti_line_items, [{"number": database.next_number(lti_line_items), **row}])


def follow_line_items(course: Course, context: Context, services: Services) -> None:
    """Find the columns that nobody has launched yet, and forget those that were deleted."""
    scope = next((each for each in (READ_LINE_ITEMS, LINE_ITEMS) if each in context.scopes.split()), None)
    if not (scope and context.line_items_url):
        return
    pages = services.pages(context.line_items_url, scope, "application/vnd.ims.lis.v2.lineitemcontainer+json")
    if not all(isinstance(page, list) for page in pages):
        raise LmsError("The LMS's list of columns cannot be read.")
    listed, database = [_Listed.read(each, "A column of the LMS") for page in pages for each in page], course.database
    with database.writing():
        if linked_context(course) != context:
            return
        for each in listed:
            if each.tag == TAG and each.resourceId in course.file.entries and not _at(course, each.id):
                note_line_item(course, each.resourceId, each.id)
        present = {_place(each.id) for each in listed}
        for item in line_items(course):
            if _place(item.address) in present:
                database.update(lti_line_items, lti_line_items.c.number == item.number, was_listed=True)
            elif item.was_listed:
                database.delete(lti_line_items, lti_line_items.c.number == item.number)
                database.delete(lti_outbox, lti_outbox.c.line_item == item.number)


def _at(course: Course, address: str) -> LineItem | None:
    return next((each for each in line_items(course) if _place(each.address) == _place(address)), None)


def _place(address: str) -> tuple[str, str]:
    """An address without its host, since one LMS can answer under several names."""
    path, _, query = address.partition("://")[2].partition("/")[2].partition("?")
    return path.rstrip("/"), query
