"""Run the service under uvicorn."""

from __future__ import annotations

import os
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from autograder.web.app import create_app

_RELEASE = "AUTOGRADER_RELEASE"  # how each worker process learns what to serve


def app_for(release: Path | None) -> FastAPI:
    if release is None:
        return create_app()
    from autograder.bank.source import fingerprint
    from autograder.course.release import Release

    opened = Release.open(release)
    graded = {fingerprint(problem) for code in opened.variants for problem in opened.folders.sheet(code).problems}
    return create_app(withheld=lambda problem: fingerprint(problem) in graded)


def worker_app() -> FastAPI:
    release = os.environ.get(_RELEASE)
    return app_for(Path(release) if release else None)


def run(app: FastAPI, release: Path | None, host: str, port: int, workers: int) -> None:
    """One worker serves `app`; several each make their own. No request is logged, since a link may be private."""
    os.environ[_RELEASE] = str(release.resolve()) if release else ""
    uvicorn.run(
        app if workers == 1 else f"{__name__}:worker_app",
        factory=workers > 1,
        host=host,
        port=port,
        workers=workers,
        log_level="warning",
        access_log=False,
        server_header=False,
    )
