"""Get a course's pages ready when its server starts, and not while someone waits for one."""

import logging
import sys
import threading
import time

from autograder.core.errors import InputError
from autograder.course.course import Course
from autograder.web.pages import templates

_PAUSE_SECONDS = 1  # those who were waiting for the server are answered first
# Those of a student's page and of the gradebook, which take as long to compile as those pages take to work out.
_TEMPLATES = (
    *("base", "total", "regrade_request", "student/base", "student/home", "student/weak_spots"),
    *("staff/plain", "staff/base", "staff/controls", "staff/listing", "staff/gradebook_base", "staff/gradebook"),
)


def warm_up(course: Course) -> None:
    """Prepare a course's pages. What may be slow is left to the background: a page that cannot wait does it."""
    for name in templates().list_templates(filter_func=lambda name: name.removesuffix(".html") in _TEMPLATES):
        templates().get_template(name)
    threading.Thread(target=_after_a_pause, args=(course,), daemon=True).start()


def _after_a_pause(course: Course) -> None:
    time.sleep(_PAUSE_SECONDS)
    usual = sys.getswitchinterval()
    sys.setswitchinterval(usual / 20)  # a request waits this long for this thread after each query
    try:
        _derive(course)
    except (InputError, OSError) as error:  # the page that needs it meets the same fault, and says so
        logging.getLogger("uvicorn.error").warning("%s", error)
    finally:
        sys.setswitchinterval(usual)


def _derive(course: Course) -> None:
    """Load what is derived from each release. It takes long only after an upgrade, when all must be worked out."""
    for each in course.assignments.values():
        each.scores.of_class(each.records)
    for each in course.assignments.values():
        if not each.has_ended_for_all():
            each.fingerprints()
