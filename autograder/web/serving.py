"""Run the service under uvicorn."""

import gc
import os
import weakref
from contextlib import ExitStack
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from autograder.web.app import create_app
from autograder.web.limits import ATTACHING_BYTES, Limits

_RELEASE = "AUTOGRADER_RELEASE"  # how each worker process learns what to serve
_DATABASE = "AUTOGRADER_DATABASE"


def app_for(release: Path | None, database: str | None = None) -> FastAPI:
    """The application: practice, with a release its graded work too, and with a course its whole site."""
    if release is None:
        return create_app()
    from autograder.course.course import is_course

    if is_course(release):
        from autograder.web.course_site import course_app

        return course_app(release, database)
    from autograder.release.records import records_at
    from autograder.release.use_cases.portal import Portal
    from autograder.web.graded import Desk, withholding
    from autograder.web.student import graded_api, graded_pages

    with ExitStack() as opened:
        records = opened.enter_context(records_at(release, database))
        with records.writing():  # records that cannot be written to are found now, and not by the first student
            pass
        portal = Portal(records)
        portal.fingerprints()  # read every variant now, and not during the first request
        limits = Limits(attaching_bytes=ATTACHING_BYTES if records.release.on_paper else 0)
        app = create_app(withholding(lambda: [portal]), limits)
        app.state.portal, app.state.desk = portal, Desk(lambda token: portal)
        app.include_router(graded_pages.router)
        app.include_router(graded_api.router)
        weakref.finalize(portal, opened.pop_all().close)
    return app


def _warming(app: FastAPI) -> FastAPI:
    if hasattr(app.state, "course"):
        from autograder.web.warming import warm_up  # practice alone has no use for the database's libraries

        warm_up(app.state.course)
    gc.freeze()  # or the collector goes through every module and manifest, in the middle of a request
    gc.set_threshold(10_000)  # reading one sheet would start it a dozen times; much higher, and dead uploads linger
    return app


def worker_app() -> FastAPI:
    release = os.environ.get(_RELEASE)
    return _warming(app_for(Path(release) if release else None, os.environ.get(_DATABASE) or None))


def run(app: FastAPI, release: Path | None, host: str, port: int, workers: int, database: str | None = None) -> None:
    """Serve `app`, or with several workers one that each makes. No request is logged, since a link may be private."""
    os.environ[_RELEASE] = str(release.resolve()) if release else ""
    os.environ[_DATABASE] = database or ""
    uvicorn.run(
        _warming(app) if workers == 1 else f"{__name__}:worker_app",
        factory=workers > 1,
        host=host,
        port=port,
        workers=workers,
        log_level="warning",
        access_log=False,
        server_header=False,
    )
