"""A course that is really served, and the people who visit it."""

import re
import time

import httpx

from autograder.course.people import links, staff
from autograder.web.staff.access import cookie_name
from tests.web.servers import LOOPBACK

PASSWORD = "a long sample password"
PAGE = {"Accept": "text/html"}


class StaffClient(httpx.Client):
    """A member of staff who is signed in. `submit` sends a form as one of their pages would."""

    def __init__(self, address, course, member):
        token = staff.begin_session(course, member)
        self.member, self.cookie = member, {"name": cookie_name(course), "value": token, "url": f"{address}/teach"}
        self.form_key = staff.session(course, token).form_key
        super().__init__(base_url=address, headers=PAGE, cookies={cookie_name(course): token}, **LOOPBACK)

    def submit(self, path, files=None, **fields):
        """The page that the form leads to, once any job that it starts has ended."""
        reply = self.post(path, data={"form_key": self.form_key, **fields}, files=files, follow_redirects=True)
        deadline = time.monotonic() + 120
        while 'id="progress"' in reply.text and time.monotonic() < deadline:
            time.sleep(0.05)
            reply = self.get(reply.url, follow_redirects=True)
        return reply


class Site:
    def __init__(self, term, client, app):
        self.term, self.client, self.app, self.address = term, client, app, str(client.base_url).rstrip("/")
        self._staff = {}

    def staff(self, role="instructor", number=1):
        if (role, number) not in self._staff:
            course, who = self.term.course, (f"{role}{number}@example.edu", f"Sample {role.title()} {number}")
            member = staff.accept(course, staff.invite(course, role), *who, PASSWORD)
            self._staff[role, number] = StaffClient(self.address, course, member)
        return self._staff[role, number]

    def token(self, student):
        person = self.term.course.people.find(student)
        return links.tokens(self.term.course, [person])[person.number]

    def home(self, student):
        return links.home_path(self.token(student))

    def sheet(self, name, student):
        return self.term.course.assignments[name].sheet_path(self.token(student))

    def close(self):
        for client in self._staff.values():
            client.close()
        self.app.state.course.database.close()


def words(reply):
    """A page's text, without its tags."""
    return " ".join(re.sub(r"<[^>]*>", " ", reply.text).split())
