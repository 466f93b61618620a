"""A served release, as its students and its instructor use it."""

from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from urllib.parse import urlsplit

import autograder
from autograder.release.records.links import STAFF, tokens
from tests.release.homework import FIRST

RIGHT = {"1a": "7/3", "1b": "14/3", "1c": "49"}  # 6 points
HALVED = {"1a": "7/2"}  # a named mistake
PAGE = {"Accept": "text/html"}
# What `make_late` leads the first student to be told.
NOTICE = (
    "Work handed in now is 2 days late, and loses 20% of its mark: it can earn at most 8 of 10. "
    "It replaces attempt 1, which was on time, even if it scores less."
)


class Site:
    def __init__(self, course, client, app):
        self.course, self.client, self.app = course, client, app
        self.homes = {each["student"]: urlsplit(each["link"]).path for each in course.json("links")}
        self.tokens = {student: home.rpartition("/")[2] for student, home in self.homes.items()}
        with course.records() as records:
            self.tokens |= tokens(records, [STAFF])

    def get(self, student, what):
        return self.client.get(f"/api/graded/{what}", headers=self.bearer(student))

    def submit(self, student, answers, **more):
        return self.client.post("/api/graded/submit", json={"answers": answers, **more}, headers=self.bearer(student))

    def bearer(self, student):
        return {"Authorization": f"Bearer {self.tokens[student]}"}

    def page(self, student, path=""):
        return self.client.get(self.homes[student] + path, headers=PAGE)

    def settings(self, *words):
        self.course.change("settings", *words)

    def attempts(self, student):
        return self.course.json("attempts", student)

    @contextmanager
    def without_table(self, name):
        """The database really fails whatever needs this table."""

        def rename(old, new):
            with self.app.state.portal.records.store.database.transaction() as connection:
                connection.exec_driver_sql(f"ALTER TABLE autograder_{old} RENAME TO autograder_{new}")

        rename(name, "away")
        try:
            yield
        finally:
            rename("away", name)


def make_late(site, *settings, hours=36):
    """The first student earns 6 on time, and the due date passes."""
    due = datetime.now(timezone.utc) - timedelta(hours=hours)
    autograder.hand_in(site.course.release, FIRST, RIGHT, at=due - timedelta(hours=1))
    site.settings("--due", due.isoformat(), "--late-penalty", "10%", *settings)
