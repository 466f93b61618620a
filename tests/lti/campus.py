"""A served course beside a stand-in LMS, and what their users do."""

import html
import re
from contextlib import closing
from urllib.parse import parse_qsl, urlsplit

from autograder.course.people.links import holder
from autograder.lti.sender import Sender
from tests.course.term import FIRST, SECOND, THIRD
from tests.lti.stand_in import LEARNER, TEACHER
from tests.web.course.site import PAGE

STUDENTS = {"s1": FIRST, "s2": SECOND, "s3": THIRD}


def value(reply, name):
    """The value of a page's field."""
    return html.unescape(re.search(rf'(?:name|id)="{name}" value="([^"]*)"', reply.text)[1])


def begin_login(client, asked):
    """What the platform is asked, and the headers of a window that has kept the cookie."""
    reply = client.post("/lti/login", data=asked, headers={**PAGE, "Sec-Fetch-Dest": "document"})
    assert reply.status_code == 303, reply.text
    client.cookies.clear()
    cookie = reply.headers["set-cookie"].partition(";")[0]
    return dict(parse_qsl(urlsplit(reply.headers["location"]).query)), {**PAGE, "Cookie": cookie}


class Campus:
    def __init__(self, site, lms):
        self.site, self.lms, self.term, self.client, self.teacher = site, lms, site.term, site.client, site.staff()

    def register(self):
        assert "is registered" in self.teacher.submit("/teach/lms/platforms/new", **self.lms.details).text

    def link(self, **context):
        assert self.launch("t1", TEACHER, **context).status_code == 403
        offers = re.findall(r"/teach/lms/link/\d+", self.teacher.get("/teach/lms").text)
        assert "is linked to" in self.teacher.submit(offers[0]).text

    def launch(self, subject, roles=LEARNER, signer=None, **claims):
        query, headers = begin_login(self.client, self.lms.login())
        form = self.lms.authorize(query, self.lms.message(subject, roles, **claims), signer)
        return self.client.post("/lti/launch", data=form, headers=headers)

    def who(self, subject, **claims):
        """The id of the student whose page a launch opens, or None."""
        token = self.launch(subject, **claims).headers.get("location", "").removeprefix("/my/")
        return holder(self.term.course, token).student.id if token else None

    def meet_the_class(self):
        for subject, email in STUDENTS.items():
            self.lms.enrol(subject, email=email)
            assert self.who(subject, email=email) == email

    def send(self):
        """One round of a sender that has just started."""
        with closing(Sender(self.term.course)) as sender:
            sender.round()

    def retry(self):
        self.teacher.submit("/teach/lms/retry")
        self.send()


def invitation(campus):
    return value(campus.teacher.submit("/teach/lms/invitation"), "registration")


def asked(lms, **changes):
    return {
        "openid_configuration": f"{lms.address}/openid-configuration",
        "registration_token": "the-lms-token",
    } | changes
