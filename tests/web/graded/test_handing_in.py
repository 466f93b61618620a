import csv
import hashlib
import html
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from autograder.release.records.links import STAFF
from tests.release.homework import FIRST, SECOND, THIRD
from tests.release.records.course import Course
from tests.web.graded.site import HALVED, PAGE, RIGHT, Site
from tests.web.servers import serving_release


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def test_another_system_fetches_submits_and_reads_marks(each_site):
    site = each_site
    site.settings("--show-marks", "now")
    sheet = site.get(FIRST, "sheet").json()
    assert (sheet["student"], sheet["open"], sheet["attempts_left"]) == (FIRST, True, 2)
    ids = [part["id"] for part in sheet["problems"][0]["parts"]]
    receipt = site.submit(FIRST, dict(zip(ids, ("7/3", "14/3", 49), strict=True))).json()
    assert (receipt["attempt"], receipt["attempts_left"], receipt["marks"]["score"]) == (1, 1, 6)
    assert [(each["sha256"], each["score"]) for each in site.attempts(FIRST)] == [(receipt["sha256"], 6)]
    assert site.get(FIRST, "marks").json()["receipts"] == [receipt]
    assert [each["score"] for each in site.get(STAFF, "class").json()] == [6, None, None]
    site.course.change("override", FIRST, "2a", "3")
    assert site.get(FIRST, "marks").json()["score"] == 9


def test_a_running_service_follows_a_regrade(site):
    site.settings("--show-marks", "now")
    assert site.submit(FIRST, HALVED).json()["marks"]["score"] == 0
    site.course.change("regrade", "1a", "--accept-mistake", "halved")
    assert site.get(FIRST, "marks").json()["score"] == 2
    assert site.submit(SECOND, HALVED).json()["marks"]["score"] == 2


def test_links_are_listed_alike_everywhere_and_can_be_revoked(each_site):
    site, course = each_site, each_site.course
    printed = course.run("links", "--url", "https://ml.example.edu/").stdout
    course.run("mail-merge", "--url", "https://ml.example.edu")
    for listed in (course.release / "private" / "links.csv", course.release / "mail-merge.csv"):
        assert rows(listed)[FIRST]["link"] == "https://ml.example.edu" + site.homes[FIRST]
        assert site.tokens[STAFF] not in listed.read_text(encoding="utf-8")
    assert site.tokens[STAFF] in printed
    assert len(set(site.tokens.values())) == 4

    site.submit(FIRST, RIGHT)
    fresh = re.search(r"/work/(\w+)", course.run("revoke", FIRST, "--staff").stdout)[1]
    refused = (site.page(FIRST), site.submit(FIRST, HALVED), site.get(STAFF, "class"))
    assert [each.status_code for each in refused] == [404] * 3
    assert site.page(SECOND).status_code == 200
    site.tokens[FIRST] = fresh
    assert site.get(FIRST, "sheet").json()["attempts_left"] == 1


@pytest.mark.parametrize("url", ["ml.example.edu", "https://ml.example.edu/hw1", "https://", "http://host:port"])
def test_an_address_that_would_make_broken_links_is_refused(local, url):
    assert "no path" in local.run("links", "--url", url, succeeds=False).output


def test_links_are_not_written_among_the_handouts(local):
    local.run("links", "-o", local.release / "handouts" / "links.csv", succeeds=False)
    assert not (local.release / "handouts" / "links.csv").exists()


def test_the_limit_holds_for_simultaneous_requests_and_a_double_click_is_one_attempt(each_site):
    site = each_site
    with ThreadPoolExecutor(8) as pool:
        different = list(pool.map(lambda n: site.submit(FIRST, {"1a": str(n)}).status_code, range(8)))
        same = list(pool.map(lambda n: site.submit(SECOND, RIGHT).json()["attempt"], range(8)))
    assert sorted(different) == [200] * 2 + [409] * 6
    assert same == [1] * 8
    assert (len(site.attempts(FIRST)), len(site.attempts(SECOND))) == (2, 1)


def test_a_retry_that_is_overtaken_is_free_but_going_back_to_old_answers_is_an_attempt(site):
    site.settings("--attempts", "5")
    sent = [(RIGHT, 0), (HALVED, 1), (RIGHT, 0), (RIGHT, 2)]
    assert [site.submit(FIRST, answers, after=after).json()["attempt"] for answers, after in sent] == [1, 2, 1, 3]


def test_the_due_date_closes_it_but_not_for_an_extension_or_a_retry(site):
    receipt = site.submit(THIRD, RIGHT).json()
    site.settings("--due", "2020-03-06 17:00")
    site.course.change("extend", SECOND, "--until", "2099-01-01")
    assert [site.submit(student, RIGHT).status_code for student in (FIRST, SECOND)] == [409, 200]
    assert site.submit(THIRD, RIGHT).json()["sha256"] == receipt["sha256"]
    assert "has closed" in site.page(FIRST).text
    assert "With your extension" in site.page(SECOND).text


def test_an_upload_is_stored_byte_for_byte_and_an_unusable_one_is_free(site):
    def upload(name, data):
        return site.client.post(site.homes[FIRST], files={"file": (name, data)}, headers=PAGE, follow_redirects=True)

    others = site.course.key(SECOND).encode()
    for name, data in (("scan.pdf", b"%PDF-1.4\n"), ("empty.txt", b""), ("answers.txt", others)):
        refused = upload(name, data)
        assert refused.status_code == 422
        assert "did not use an attempt" in refused.text
    own = site.page(FIRST, "/answers.txt").text.replace("1c: ", "1c: 49").encode("utf-16")
    assert "Attempt 1 is handed in" in upload("answers.txt", own).text
    assert [(each["sha256"], each["score"]) for each in site.attempts(FIRST)] == [(hashlib.sha256(own).hexdigest(), 2)]


def test_without_script_a_refusal_keeps_the_typing_as_text(site):
    site.settings("--due", "2020-03-06 17:00")
    refused = site.client.post(site.homes[FIRST], data={"answer:2.proof": "<b>because</b>"}, headers=PAGE)
    assert refused.status_code == 409
    assert "&lt;b&gt;because&lt;/b&gt;</textarea>" in refused.text


@pytest.mark.parametrize("table", ["marks", "links"])
def test_a_failed_store_gives_no_receipt_and_keeps_the_typing(site, table):
    with site.without_table(table):
        failed = site.client.post(site.homes[FIRST], data={"answer:1.third": "7/3", "after": "0"}, headers=PAGE)
        as_json = site.submit(FIRST, RIGHT)
    assert (failed.status_code, as_json.status_code) == (503, 503)
    for text in (failed.text, as_json.text):
        assert "There is no receipt" in text
        assert "sqlite" not in text
    assert site.attempts(FIRST) == []
    kept = {name: html.unescape(value) for name, value in re.findall(r'name="([^"]+)" value="([^"]*)"', failed.text)}
    assert site.client.post(site.homes[FIRST], data=kept, headers=PAGE).status_code == 303
    assert [each["score"] for each in site.attempts(FIRST)] == [2]


def test_a_reissue_needs_no_restart_and_work_for_the_old_sheet_is_refused(tmp_path):
    course = Course(tmp_path, size=1)
    course.build()
    with serving_release(course.release) as (client, app):
        site = Site(course, client, app)
        old = site.get(FIRST, "sheet").json()["variant"]
        course.run("reissue", FIRST, "--no-pdf")
        assert site.get(FIRST, "sheet").json()["variant"] != old
        stale = client.post(site.homes[FIRST], data={"variant": old, "answer:1.loss.0": "12.5"}, headers=PAGE)
        assert stale.status_code == 422
        assert "<code>12.5</code>" in stale.text
        assert site.submit(FIRST, {"1a": "12.5"}).json()["attempt"] == 1


def test_a_reissue_gives_the_attempts_back_with_no_restart(tmp_path):
    course = Course(tmp_path, size=1)
    course.build()
    course.change("settings", "--attempts", 1)
    with serving_release(course.release) as (client, app):
        site = Site(course, client, app)
        assert site.submit(FIRST, {"1a": "12.5"}).json()["attempts_left"] == 0
        course.run("reissue", FIRST, "--no-pdf")
        assert site.get(FIRST, "sheet").json()["attempts_left"] == 1
        assert site.submit(FIRST, {"1a": "13.5"}).json()["attempt"] == 2


def test_a_reissued_sheet_shows_neither_the_old_mark_as_its_own_nor_its_solution(tmp_path):
    course = Course(tmp_path, size=1)
    course.build()
    course.change("settings", "--show-marks", "now", "--show-solutions", "now")
    with serving_release(course.release) as (client, app):
        site = Site(course, client, app)
        old = site.submit(FIRST, {"1a": "12.5"}).json()["variant"]
        assert site.page(FIRST, "/solution").status_code == 200
        course.run("reissue", FIRST, "--no-pdf")
        mark = site.page(FIRST).text.partition('id="mark">')[2].strip()
        assert mark.startswith("Nothing handed in for this sheet") and f"replaces variant {old}" in mark
        assert "was for an earlier sheet" in site.page(FIRST, "/receipts/1").text
        assert site.page(FIRST, "/solution").status_code == 403
        site.submit(FIRST, {"1a": "13.5"})
        assert "Nothing handed in" not in site.page(FIRST).text
        assert site.page(FIRST, "/solution").status_code == 200


def test_unchanged_after_a_blank_is_unreadable_as_it_is_typed_and_on_the_receipt(tmp_path):
    course = Course(tmp_path, size=1)
    course.write("assignment.toml", 'title = "Trace"\n[[problems]]\nuse = "cmu-perceptron"\n')
    course.build()
    with serving_release(course.release) as (client, app):
        site = Site(course, client, app)

        def read(answers):
            body = {"part": "1b", "text": "unchanged", "answers": answers}
            return client.post(f"{site.homes[FIRST]}/read", json=body).json()

        assert read({"1.w.1": "(4, 5)"}) == {"read_as": "[4, 5], the same as your answer to 1a", "error": None}
        assert "1a, which has no value" in read({})["error"]
        received = site.submit(FIRST, {"1b": "unchanged", "1c": "[1, 1]"}).json()["answers"][1]
        assert (received["read_as"], received["error"]) == (None, read({})["error"])


def test_the_report_is_live(site):
    address = f"/staff/{site.tokens[STAFF]}"
    assert "That is a half." not in site.client.get(address).text
    for student in (FIRST, SECOND):
        site.submit(student, HALVED)
    assert "That is a half." in site.client.get(address).text


def test_links_survive_an_upgrade_of_the_tables_and_a_move_to_another_database(local, database_url, tmp_path):
    local.hand_in(FIRST, "1c: 49\n")
    with closing(sqlite3.connect(local.release / "private" / "records.sqlite")) as old:
        for table in ("links", "scans", "scan_decisions", "confirmations"):
            old.execute(f"DROP TABLE autograder_{table}")
        old.executescript("UPDATE autograder_version SET version_num = '0001';")
    local.run("revoke", "--all")
    local.run("revoke", FIRST)
    listed = local.json("links")
    local.run("database", database_url or f"sqlite:///{tmp_path / 'elsewhere.sqlite'}")
    assert local.json("links") == listed
    assert [each["score"] for each in local.json("attempts", FIRST)] == [2]
