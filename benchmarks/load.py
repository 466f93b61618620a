"""A whole class hands in at the same moment, on loopback, and nothing may be lost.

    python benchmarks/load.py                      SQLite
    .ci/with-postgres python benchmarks/load.py    SQLite and PostgreSQL

Each database is tried twice: undisturbed, and with the server killed once a third of the receipts are out. It is then
started again, and every student sends the same request again. The exit status is 1 if any check fails.
"""

import argparse
import asyncio
import http.client
import json
import os
import secrets
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import autograder
from autograder.core.marking.key import sheet_key
from autograder.release.manifest import Release, Seat
from autograder.release.records import open_records
from autograder.release.records.links import tokens
from autograder.release.roster import Student
from autograder.release.samples.starter import sample_roster

FAMILIES = ("split-table", "perceptron-trace", "gradient-step", "svm-alphas")
ASSIGNMENT = 'title = "Load"\nattempts = 1\n' + "".join(f'[[problems]]\nuse = "{name}"\n' for name in FAMILIES)
VARIANTS = 8
SETTLING_SECONDS = 3  # for the other workers to start, once the first answers
PATIENCE = 120  # seconds, for a server to start and for each reply


@dataclass(frozen=True)
class Reply:
    status: int | None  # None if the connection broke
    body: dict
    seconds: float


@dataclass(frozen=True)
class Server:
    process: subprocess.Popen
    port: int

    def kill(self):
        """With its workers, and with no chance to tidy up."""
        if self.process.poll() is None:
            if hasattr(os, "killpg"):
                os.killpg(self.process.pid, signal.SIGKILL)
            else:
                subprocess.run(["taskkill", "/F", "/T", "/PID", str(self.process.pid)], check=False)
            self.process.wait()

    def ask(self, path, token="", body=None):
        began = time.perf_counter()
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        try:
            connection.request("POST" if body else "GET", path, body and json.dumps(body).encode(), headers)
            response = connection.getresponse()
            status, text = response.status, response.read()
        except (OSError, http.client.HTTPException):
            status, text = None, b""
        finally:
            connection.close()
        return Reply(status, json.loads(text) if status == 200 else {}, time.perf_counter() - began)


@contextmanager
def serving(release, database=None, workers=1, log=None):
    """`autograder serve` in a process of its own, once it answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", "from autograder.cli import main; main()", "serve", str(release)]
    process = subprocess.Popen(
        [*command, "--port", str(port), "--workers", str(workers)],
        env={**os.environ, "AUTOGRADER_DATABASE": database or ""},
        stdout=log or subprocess.DEVNULL,
        stderr=log,
        start_new_session=True,
    )
    server, give_up = Server(process, port), time.monotonic() + PATIENCE
    try:
        while server.ask("/healthz").status != 200:
            if process.poll() is not None or time.monotonic() > give_up:
                raise RuntimeError("the server did not start")
            time.sleep(0.1)
        time.sleep(SETTLING_SECONDS if workers > 1 else 0)
        yield server
    finally:
        with suppress(ProcessLookupError):
            server.kill()


def few_sheets(folder):
    """Build a release of a few variants, for a class to share."""
    folder.mkdir()
    (folder / "assignment.toml").write_text(ASSIGNMENT, encoding="utf-8")
    (folder / "roster.csv").write_text(sample_roster(VARIANTS), encoding="utf-8")
    autograder.build(folder / "assignment.toml", folder / "roster.csv", folder / "release", pdf=False)
    return folder / "release"


def cloned(built, root, students):
    """A release with no records yet, in which `students` seats share the variants of `built`."""
    shutil.copytree(built, root, ignore=shutil.ignore_patterns("handouts", "solutions"))
    release = Release.open(root)
    release.folders.secret.write_text(secrets.token_hex(32), encoding="ascii")
    codes = release.variants
    seats = tuple(Seat(Student(f"load{n:04}"), codes[n % len(codes)], f"load{n:04}") for n in range(students))
    release = replace(release, seats=seats)
    release.save()
    return release


def rush(server, requests, kill_after=None):
    """Sends each (token, body) on a connection of its own, all at once. Returns the replies and the seconds taken.

    It shares the server's cores, so one thread does it all, and JSON is written before the clock starts and read after.
    """
    messages, receipts = [_message(*request) for request in requests], count(1)

    async def hand_in(message):
        try:
            reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
            with closing(writer):
                writer.write(message)
                received = await asyncio.wait_for(reader.read(), PATIENCE)
        except OSError:
            received = b""
        if received.startswith(b"HTTP/1.1 200") and next(receipts) == kill_after:
            server.kill()
        return received, time.perf_counter() - began

    async def all_at_once():
        return await asyncio.gather(*map(hand_in, messages))

    began = time.perf_counter()
    replies = [_reply(*each) for each in asyncio.run(all_at_once())]
    return replies, max(reply.seconds for reply in replies)


def _message(token, body):
    content = json.dumps(body)
    return (
        "POST /api/graded/submit HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n"
        f"Authorization: Bearer {token}\r\nContent-Type: application/json\r\n"
        f"Content-Length: {len(content)}\r\n\r\n{content}"
    ).encode("ascii")


def _reply(received, seconds):
    head, _, body = received.partition(b"\r\n\r\n")
    try:
        status = int(head[len("HTTP/1.1") :][:4])
        return Reply(status, json.loads(body) if status == 200 else {}, seconds)
    except ValueError:  # it was cut short
        return Reply(None, {}, seconds)


def lost(release, database, replies):
    """The students who hold a receipt that is not their one attempt in the records."""
    with open_records(release, database) as records:
        return [
            seat.student.id
            for seat, reply in zip(release.seats, replies, strict=True)
            if reply.status == 200
            and [(each.number, each.sha256) for each in records.attempts(seat.student.id)]
            != [(reply.body["attempt"], reply.body["sha256"])]
        ]


def trial(release, database, *, kill, workers=1, answers=None):
    """What was measured, with a `faults` list that should be empty. `answers` are by seat, and by default the key."""
    with open_records(release, database) as records:
        issued = tokens(records, list(release.seat_by_id))
    keys = {code: sheet_key(release.folders.sheet(code)) for code in release.variants}
    sent = answers or [keys[seat.variant] for seat in release.seats]
    requests = [(issued[seat.student.id], {"answers": each}) for seat, each in zip(release.seats, sent, strict=True)]
    with serving(release.folders.root, database, workers) as server:
        replies, seconds = rush(server, requests, len(requests) // 3 if kill else None)
    waits = [reply.seconds for reply in replies if reply.status == 200]
    faults = [f"{student} holds a receipt that is not in the records" for student in lost(release, database, replies)]
    faults += [f"status {reply.status}" for reply in replies if reply.status != 200 and (reply.status or not kill)]
    if kill:
        faults += ["the kill came after the last reply"] * (len(waits) == len(requests))
        with serving(release.folders.root, database, workers) as server:
            again, _ = rush(server, requests)
        faults += [f"status {reply.status} for a retry" for reply in again if reply.status != 200]
        faults += [f"the retry of {student} is lost or doubled" for student in lost(release, database, again)]
    with open_records(release, database) as records:
        wrong = [each.seat.student.id for each in records.grades() if not answers and each.score != each.max_score]
    faults += [f"{student} sent the key and lacks full marks" for student in wrong]
    centiles = statistics.quantiles(waits, n=100, method="inclusive") if len(waits) > 1 else [0.0] * 99
    return {
        "receipts": len(waits),
        "seconds": round(seconds, 2),
        "per_second": round(len(waits) / seconds, 1),
        "median": round(centiles[49], 2),
        "p95": round(centiles[94], 2),
        "slowest": round(max(waits, default=0), 2),
        "faults": faults,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--students", type=int, default=400, choices=range(10, 1001), metavar="10..1000")
    parser.add_argument("--workers", type=int, default=1, choices=range(1, 9), metavar="1..8")
    asked = parser.parse_args()
    postgres = os.environ.get("AUTOGRADER_TEST_POSTGRES")
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        built = few_sheets(folder / "built")
        for name, database in [("SQLite", None), *[("PostgreSQL", postgres)] * bool(postgres)]:
            for kill in (False, True):
                release = cloned(built, folder / f"{name}-{kill}", asked.students)
                parts = len(list(release.folders.sheet(release.variants[0]).parts()))
                load = round(os.getloadavg()[0], 1) if hasattr(os, "getloadavg") else None
                measured = trial(release, database, kill=kill, workers=asked.workers)
                setting = {"database": name, "killed": kill, **vars(asked), "parts": parts, "load_before": load}
                print(json.dumps(setting | measured), flush=True)
                failed |= bool(measured["faults"])
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
