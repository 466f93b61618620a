"""Real servers on two folders."""

import os
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx

from autograder.course.people import links
from autograder.web.serving import app_for
from tests.course.sharing.machines import LATE
from tests.course.term import FIRST, SECOND, answers
from tests.web.servers import running


@contextmanager
def two_workers(root):
    words = [sys.executable, "-u", "-c", "from autograder.cli import main; main()", "serve", root, "--port", "0"]
    with subprocess.Popen([*words, "--workers", "2"], stdout=subprocess.PIPE, text=True, start_new_session=True) as run:
        try:
            address = next(found[0] for line in run.stdout if (found := re.search(r"http://[\d.:]+", line)))
            # No connection is kept, so that requests go to either worker.
            transport = httpx.HTTPTransport(limits=httpx.Limits(max_keepalive_connections=0))
            with httpx.Client(base_url=address, transport=transport, timeout=120, trust_env=False) as client:
                assert client.get("/healthz").is_success
                yield client
        finally:
            os.killpg(run.pid, signal.SIGKILL)


def test_all_that_changes_on_one_machine_is_served_by_the_workers_of_another(a, b):
    def sheet(name, student):
        person = a.course.people.find(student)
        return a.course.assignments[name].sheet_path(links.tokens(a.course, [person])[person.number])

    def served(path):
        """The page, as each of several requests at once gets it."""
        replies = list(pool.map(on_b.get, [path] * 6))
        assert [reply.status_code for reply in replies] == [200] * 6
        return [reply.text for reply in replies]

    app = app_for(a.root)
    with two_workers(b.root) as on_b, running(app) as on_a, ThreadPoolExecutor(6) as pool:
        a.enrol(4)
        a.build()
        assert all(a.variants()[LATE] in page for page in served(sheet("hw1", LATE)))

        a.run("reissue", a.release(), FIRST, "--no-pdf")
        assert all(a.variants()[FIRST] in page for page in served(sheet("hw1", FIRST) + "/answers.txt"))

        a.editor("hw1").settings({"due": "2099-05-06 10:00"})
        assert all("2099-05-06" in page for page in served(sheet("hw1", SECOND)))

        a.list("hw1", "hw2")
        a.set_assignment("hw2")
        a.write("course.toml", (a.root / "course.toml").read_text().replace("Sample Course", "Renamed Course"))
        a.build()
        assert all("Sample hw2" in page for page in served(sheet("hw2", LATE)))
        assert all("Renamed Course" in page for page in served("/teach/sign-in"))

        sent = {"json": {"answers": answers("hw2")}, "headers": {"Authorization": f"Bearer {sheet('hw2', LATE)[6:]}"}}
        receipts = pool.map(lambda client: client.post("/api/graded/submit", **sent), [on_a, on_b] * 3)
        assert [receipt.json()["attempt"] for receipt in receipts] == [1] * 6
    app.state.course.database.close()
    assert [attempt.result.score for attempt in b.course.assignments["hw2"].records.attempts(LATE)] == [10]
    assert a.files().items() >= b.files().items()
