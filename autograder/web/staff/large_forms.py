"""Read a form whose files may be very many or very large. Each goes straight to disk, one at a time."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import BinaryIO

from fastapi import HTTPException, Request
from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.requests import ClientDisconnect

from autograder.web.upload_folders import upload_folder

MOST_FILES = 2000
_MOST_TEXT = 2 * 1024 * 1024  # bytes of all the headers and plain fields
_BROKEN = "The upload was cut short or damaged, so nothing was taken in. Send it again."


class SavedFile(UploadFile):
    """An uploaded file, closed, at `path`. It is removed when the request ends, unless it has been moved."""

    path: Path


@asynccontextmanager
async def large_form(request: Request) -> AsyncIterator[FormData]:
    boundary = parse_options_header(request.headers.get("content-type"))[1].get(b"boundary")
    if not boundary:
        raise HTTPException(400, "This address takes files from the upload form.")
    with upload_folder() as folder:
        parts = _Parts(folder)
        try:
            parser = parts.parser(boundary)
            async for chunk in request.stream():
                await run_in_threadpool(parser.write, chunk)
        except (FormParserError, ClientDisconnect):
            raise HTTPException(400, _BROKEN) from None
        except OSError:
            raise HTTPException(507, "The server has no room for this upload. Send fewer files at a time.") from None
        finally:
            parts.close()
        if not parts.is_whole:
            raise HTTPException(400, _BROKEN)
        yield FormData(parts.items)


class _Parts:
    def __init__(self, folder: Path) -> None:
        self.items: list[tuple[str, str | UploadFile]] = []
        self.is_whole = False
        self._folder, self._text, self._name = folder, bytearray(), ""
        self._file: BinaryIO | None = None
        self._files = self._text_bytes = 0

    def parser(self, boundary: bytes) -> MultipartParser:
        return MultipartParser(
            boundary,
            {
                "on_header_begin": lambda: self._text.extend(b"\n"),
                "on_header_field": self._take,
                "on_header_value": self._take,
                "on_headers_finished": self._begin,
                "on_part_data": self._take,
                "on_part_end": self._end,
                "on_end": lambda: setattr(self, "is_whole", True),
            },
        )

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def _take(self, data: bytes, start: int, end: int) -> None:
        if self._file:
            self._file.write(data[start:end])
            return
        self._text += data[start:end]
        self._text_bytes += end - start
        if self._text_bytes > _MOST_TEXT:
            raise HTTPException(413, "The form has too much besides its files.")

    def _begin(self) -> None:
        field = b"content-disposition"
        header = next((each for each in bytes(self._text).split(b"\n") if each.lower().startswith(field)), b"")
        options = parse_options_header(header[len(field) :])[1]
        self._name = options.get(b"name", b"").decode("utf-8", "replace")
        self._text.clear()
        if b"filename" in options:
            self._files += 1
            if self._files > MOST_FILES:
                raise HTTPException(413, f"An upload can have {MOST_FILES:,} files. Send these in several.")
            path = self._folder / str(self._files)
            self._file = path.open("wb")
            saved = SavedFile(self._file, filename=options[b"filename"].decode("utf-8", "replace"))
            saved.path = path
            self.items.append((self._name, saved))

    def _end(self) -> None:
        if not self._file:
            self.items.append((self._name, self._text.decode("utf-8", "replace")))
        self._text.clear()
        self.close()
