"""Real `autograder serve` processes."""

from concurrent.futures import ThreadPoolExecutor

from autograder.release.records.links import tokens
from benchmarks.load import cloned, serving, trial
from tests.release.homework import FIRST, SECOND, Homework


def test_two_servers_keep_one_attempt_limit_and_both_see_a_revocation(course, database_url, tmp_path):
    course.change("settings", "--due", "none", "--attempts", "3")
    with course.records() as records:
        issued = tokens(records, [FIRST, SECOND])
    with (
        (tmp_path / "log").open("wb") as log,
        serving(course.release, database_url, log=log) as one,
        serving(course.release, database_url, log=log) as other,
        ThreadPoolExecutor(16) as pool,
    ):
        servers = (one, other)

        def submit(student, number, typed):
            return servers[number % 2].ask("/api/graded/submit", issued[student], {"answers": {"1a": str(typed)}})

        different = list(pool.map(lambda number: submit(FIRST, number, number), range(16)))
        same = list(pool.map(lambda number: submit(SECOND, number, 1), range(16)))
        course.run("revoke", FIRST)
        assert [server.ask(f"/work/{issued[FIRST]}").status for server in servers] == [404, 404]
    assert sorted(reply.status for reply in different) == [200] * 3 + [409] * 13
    receipts = {(reply.body["attempt"], reply.body["sha256"]) for reply in different if reply.body}
    assert receipts == {(each["attempt"], each["sha256"]) for each in course.json("attempts", FIRST)}
    assert [reply.body["attempt"] for reply in same] == [1] * 16
    logged = (tmp_path / "log").read_text(encoding="utf-8")
    assert "Serving" in logged
    assert not any(token in logged for token in issued.values())


def test_every_receipt_is_in_the_records_after_a_kill(tmp_path, database_url):
    homework = Homework(tmp_path, size=2)
    homework.build()
    measured = trial(cloned(homework.release, tmp_path / "class", 96), database_url, kill=True)
    assert measured["faults"] == []
    assert 32 <= measured["receipts"] < 96
