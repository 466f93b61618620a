"""Scanned pages and their crops, for staff. A scan never changes, so a browser may keep them for a while."""

from typing import Annotated

from fastapi import HTTPException, Query, Response

from autograder.release.records import Records
from autograder.release.records.scans import Scan, ScanStore
from autograder.release.scans.pictures import page_picture, part_picture
from autograder.web.staff.access import Number, Visiting, for_staff

_NO_PICTURE = "There is no such picture."


@for_staff.get("/assignments/{name}/paper/scans/{number}")
def scanned_page(
    visit: Visiting, name: str, number: Number, width: Annotated[int | None, Query(ge=50, le=2400)] = None
) -> Response:
    records = visit.assignment(name).records
    return picture_response(page_picture(records, _scan(records, number), width))


@for_staff.get("/assignments/{name}/paper/scans/{number}/{label}")
def scanned_part(visit: Visiting, name: str, number: Number, label: str) -> Response:
    records = visit.assignment(name).records
    return picture_response(part_picture(records, _scan(records, number), label))


def picture_response(jpeg: bytes) -> Response:
    if not jpeg:
        raise HTTPException(404, _NO_PICTURE)
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=600"})


def _scan(records: Records, number: int) -> Scan:
    for scan in ScanStore(records.store.database).scans(number=number):
        return scan
    raise HTTPException(404, _NO_PICTURE)
