"""Work out what a course's pages keep in memory when its server starts, and not while someone waits for one."""

import gc
import logging
import sys
import threading
import time

from fastapi import FastAPI

from autograder.core.errors import InputError
from autograder.course.course import Course
from autograder.course.gradebook.book import class_rows

_PAUSE_SECONDS = 1  # those who were waiting for the server are answered first


def warm_up(app: FastAPI) -> None:
    """Start the work in the background, if the application is a course's. A page that cannot wait does its own."""
    if isinstance(course := app.state.course, Course):
        threading.Thread(target=_after_a_pause, args=(course,), daemon=True).start()


def _after_a_pause(course: Course) -> None:
    time.sleep(_PAUSE_SECONDS)
    usual = sys.getswitchinterval()
    sys.setswitchinterval(usual / 20)  # a request waits this long for this thread after each query
    try:
        fill_caches(course)
        gc.freeze()  # or the collector goes through all of this again, in the middle of a page
    except (InputError, OSError) as error:  # the page that needs it meets the same fault, and says so
        logging.getLogger("uvicorn.error").warning("%s", error)
    finally:
        sys.setswitchinterval(usual)


def fill_caches(course: Course) -> None:
    """The class's rows, and then what practice must withhold."""
    list(class_rows(course))
    for each in course.assignments.values():
        if not each.has_ended_for_all():
            each.fingerprints()
