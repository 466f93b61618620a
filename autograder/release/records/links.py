"""Make, look up and revoke private links. They are in the records, so every worker sees a revocation at once."""

import re
import secrets
from collections.abc import Collection, Sequence
from urllib.parse import urlsplit

from sqlalchemy import bindparam, select

from autograder.core.errors import StaffError
from autograder.release.manifest import Seat
from autograder.release.records import Records
from autograder.release.records.database import select_own
from autograder.release.records.schema import links
from autograder.release.records.store import now

STAFF = ""  # holds the instructor's link; no student's id is empty
_TOKEN_BYTES = 20
# In hexadecimal, since mail programs drop a hyphen or an underscore from the end of a link.
_TOKEN = re.compile(f"[0-9a-f]{{{2 * _TOKEN_BYTES}}}")
# It looks in every release, since SQLite would otherwise read all of this one's links, and not the index of tokens.
_HOLDER = select(links.c.holder).where(links.c.token == bindparam("token")).correlate(None)
_LINKS_OF_HOLDER = select_own(links, "holder", "token").where(links.c.holder.in_(_HOLDER))


def new_token() -> str:
    return secrets.token_hex(_TOKEN_BYTES)


def is_token(text: str) -> bool:
    return bool(_TOKEN.fullmatch(text))


def holders(records: Records) -> set[str]:
    """Everyone who has been given a link."""
    return {row.holder for row in records.store.database.find(links)}


def tokens(records: Records, holders: Sequence[str], revoke: Collection[str] = ()) -> dict[str, str]:
    """Each holder's token. Those who have none, and those in `revoke`, get a new one."""
    database = records.store.database
    with records.writing():
        latest = {row.holder: (row.number, row.token) for row in database.rows(database.select(links))}
        fresh = {
            holder: (latest.get(holder, (0,))[0] + 1, new_token())
            for holder in (*holders, *revoke)
            if holder not in latest or holder in revoke
        }
        rows = [{"holder": holder, "number": number, "token": token} for holder, (number, token) in fresh.items()]
        database.insert(links, [{**row, "made_at": now().isoformat()} for row in rows])
    latest.update(fresh)
    return {holder: latest[holder][1] for holder in holders}


def holder_of(records: Records, token: str) -> str | None:
    """Whose token this is. None unless it is their newest."""
    if not is_token(token):
        return None
    rows = records.store.database.rows(_LINKS_OF_HOLDER, token=token)
    return rows[-1].holder if rows and secrets.compare_digest(rows[-1].token, token) else None


def student_links(records: Records, seats: Sequence[Seat], url: str, *, revoke: bool = False) -> dict[str, str]:
    """Each student's private link, by id. `url` is where students reach the service. Dropped students get none."""
    site, students = site_of(url), [seat.student.id for seat in seats if not seat.dropped]
    found = tokens(records, students, {seat.student.id for seat in seats} if revoke else ())
    return {student: f"{site}/work/{token}" for student, token in found.items()}


def staff_link(records: Records, url: str, *, revoke: bool = False) -> str:
    return f"{site_of(url)}/staff/{tokens(records, [STAFF], [STAFF] if revoke else ())[STAFF]}"


def site_of(url: str) -> str:
    site = url.strip().rstrip("/")
    try:
        parts = urlsplit(site)
        is_site = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_site = False
    if not is_site or re.search(r"[\s/?#@]", site.partition("://")[2]):
        raise StaffError(f"--url {url}: give the service's address with no path, such as https://ml.example.edu.")
    return site
