"""Make the responses: pages from templates/web, their styles and scripts, JSON, and refusals."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, BinaryIO
from urllib.parse import quote

import jinja2
from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response, StreamingResponse

from autograder.core.formula.text import counted
from autograder.core.kinds import kind_of
from autograder.core.marking.on_paper import scan_named
from autograder.core.problem.blocks import Block
from autograder.course.marking.attachment_lines import attachments_in, without_attachments
from autograder.practice.attempt import sign_and_words
from autograder.release.manifest import variant_name
from autograder.render.blocks import html_blocks
from autograder.render.points import points_text
from autograder.render.templating import html_environment
from autograder.resources import shipped

_MEDIA = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADINGS = {403: "Not open", 404: "Nothing here", 413: "Too much to send", 429: "One moment"}
_FIGURE_WIDTH = re.compile(r'(<svg [^>]*)style="width:([\d.]+)rem[^"]*"')
_ROOM = 40  # a statement's width in ems


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        """Encode in ASCII, since typed text may hold half of a surrogate pair, which UTF-8 cannot."""
        return json.dumps(content, allow_nan=False, separators=(",", ":")).encode("ascii")


@cache
def _static_files() -> dict[str, tuple[bytes, str]]:
    files = (shipped("templates") / "web" / "static").iterdir()
    return {file.name: (file.read_bytes(), _MEDIA[file.suffix]) for file in files if file.suffix in _MEDIA}


@cache
def _static_address(name: str) -> str:
    return f"/static/{name}?v={hashlib.sha256(_static_files()[name][0]).hexdigest()[:10]}"


def static_file(name: str, *, is_versioned: bool) -> Response:
    """A script that another imports has no version in its address, so a browser must not keep it over an upgrade."""
    if name not in _static_files():
        raise HTTPException(404)
    content, media = _static_files()[name]
    keeping = "public, max-age=31536000, immutable" if is_versioned else "no-cache"
    return Response(content, media_type=media, headers={"Cache-Control": keeping})


def _blocks(blocks: Sequence[Block]) -> Markup:
    """Blocks as HTML, as on a worksheet but with no style attribute, which the Content-Security-Policy forbids."""
    written = _FIGURE_WIDTH.sub(
        lambda svg: f'{svg[1]}width="{float(svg[2]) * 16:.0f}"', str(html_blocks(blocks, _ROOM))
    )
    return Markup(re.sub(r'(<div class="table[^"]*") style="[^"]*"', r"\1", written))


def _without_email(who: str) -> str:
    """The name in a member of staff's signature."""
    return who.rpartition(" <")[0] or who


@cache
def templates() -> jinja2.Environment:
    environment = html_environment(jinja2.FileSystemLoader(shipped("templates") / "web"))
    environment.filters.update(blocks=_blocks, without_email=_without_email, sign_and_words=sign_and_words)
    environment.filters.update(attachments_in=attachments_in, without_attachments=without_attachments)
    environment.tests["by_hand"] = lambda step: kind_of(step).by_hand
    environment.filters["variant_name"] = variant_name
    environment.tests["on_paper"] = lambda answer: bool(scan_named(answer))
    environment.globals.update(static=_static_address, points=points_text, counted=counted)
    return environment


def page(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    """A template of templates/web, which usually extends base.html."""
    return HTMLResponse(templates().get_template(template).render(values).encode("utf-8", "replace"), status)


def download(content: bytes, name: str, media: str) -> Response:
    """A file for the browser to save under this name."""
    return Response(content, media_type=media, headers=_saved_as(name))


def download_file(file: BinaryIO, name: str, media: str) -> Response:
    """As `download`, for an open file that is too large to hold in memory. It is closed once it is sent."""

    def pieces() -> Iterator[bytes]:
        with file:
            file.seek(0)
            yield from iter(lambda: file.read(2**20), b"")

    headers = {**_saved_as(name), "Content-Length": str(file.seek(0, os.SEEK_END))}
    return StreamingResponse(pieces(), media_type=media, headers=headers)


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='', errors='replace')}"}


def refusal(request: Request, error: HTTPException) -> Response:
    """`{"detail": ...}` for a program or a page's script, and a page for a person."""
    if request.scope["path"].startswith("/api/") or "text/html" not in request.headers.get("accept", ""):
        return Json({"detail": error.detail}, error.status_code, error.headers)
    message = "There is no page at this address. Check the link." if error.detail == "Not Found" else error.detail
    heading = _HEADINGS.get(error.status_code, "That did not work")
    if error.status_code < 500 and (visit := getattr(request.state, "visit", None)):
        signed_in: Response = visit.page("refused.html", error.status_code, heading=heading, message=message)
        return signed_in
    area, token = f"{request.scope['path']}//".split("/")[1:3]
    # Only a link that works is refused with 403.
    sheet = f"/work/{token}" if (area, error.status_code) == ("work", 403) else ""
    private = area in ("work", "staff", "my", "lti")
    template = "staff/refusal.html" if area == "teach" else "refusal.html"
    response = page(template, error.status_code, heading=heading, message=message, sheet=sheet, private=private)
    response.headers.update(error.headers or {})
    return response
