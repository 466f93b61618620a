"""Launch, deep linking and a token, against Open edX's own platform code.

That code is AGPL, so it runs in another process and another environment. The stand-in only carries its replies.
"""

import json
import subprocess
from contextlib import closing
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from autograder.lti.line_items import line_items
from autograder.lti.platforms import platforms
from autograder.lti.services import SCORES, Services
from tests.course.term import FIRST
from tests.lti.campus import begin_login, value
from tests.lti.stand_in import CLIENT, key
from tests.programs import require_open_edx
from tests.web.course.site import words


@pytest.fixture
def edx(strangers):
    command, pipe = [require_open_edx(), "-I", Path(__file__).with_name("edx_platform.py")], subprocess.PIPE
    lms, pem = strangers.lms, key("another").as_pem(private=True).decode()
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, bufsize=1) as process:
        print(json.dumps({"address": lms.address, "tool": lms.tool, "client": CLIENT, "pem": pem}), file=process.stdin)

        def edx(name, **arguments):
            print(json.dumps([name, arguments]), file=process.stdin)
            return json.loads(process.stdout.readline())

        lms._keys = lambda *request: (200, edx("keys"), {})
        lms._token = lambda *request: (200, edx("token", form=dict(parse_qsl(request[-1]))), {})
        yield edx


def test_an_instructor_links_an_assignment_and_a_student_opens_it(strangers, edx):
    client, teacher, course = strangers.client, strangers.teacher, strangers.term.course

    def launch(**who):
        query, headers = begin_login(client, dict(parse_qsl(urlsplit(edx("begin", **who)).query)))
        return client.post("/lti/launch", data=edx("answer", query=query), headers=headers)

    teacher.submit("/teach/lms/platforms/new", **strangers.lms.details | {"deployments": "1", "audience": ""})
    choosing = {"user": "t1", "role": "instructor", "kind": "LtiDeepLinkingRequest"}
    assert "This LMS course is not linked" in words(launch(**choosing))
    assert "linked to Sample edX course" in words(teacher.submit("/teach/lms/link/1"))

    reply = client.post("/lti/choose", data={"ticket": value(launch(**choosing), "ticket"), "chosen": "hw2"})
    (item,) = edx("chosen", token=value(reply, "JWT"))
    assert (item["title"], item["lineItem"]["scoreMaximum"]) == ("Sample hw2", 10)

    sheet = client.get(launch(user="s1", role="student", email=FIRST, item=item).headers["location"])
    assert strangers.term.seat("hw2", FIRST).variant in sheet.text
    assert [each.assignment for each in line_items(course)] == ["hw2"]
    assert "not on the roster yet" in words(launch(user="s2", role="student"))
    assert "an instructor" in words(launch(user="t2", role="staff"))
    with closing(Services(course, platforms(course)[0])) as services:
        assert edx("allows", token=services.token(SCORES), scope=SCORES)
