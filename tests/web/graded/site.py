"""A served release, as its students and its instructor use it."""

from contextlib import contextmanager
from urllib.parse import urlsplit

from autograder.release.records.links import STAFF, tokens

RIGHT = {"1a": "7/3", "1b": "14/3", "1c": "49"}  # 6 points
HALVED = {"1a": "7/2"}  # a named mistake
PAGE = {"Accept": "text/html"}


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
