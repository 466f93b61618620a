"""The Scans tab, as an assistant uses it: upload, each queue, a script's page, and undo."""

import html
import io
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import tracemalloc
from contextlib import closing
from dataclasses import replace

import pytest
from PIL import Image, ImageDraw

from autograder.release.records.scans import ScanStore
from autograder.release.scans.sorting.naming import Names
from autograder.release.scans.sorting.stack import Stack
from autograder.web.upload_folders import remove_abandoned_uploads, upload_folder
from tests.course.term import Term
from tests.release.paper.quiz import FIRST, RIGHT, SECOND, THIRD, add_quiz, confirm_as, scan, script_of, written
from tests.web.course.site import words

PAPER = "/teach/assignments/quiz/paper"


def jpeg(picture):
    picture.save(saved := io.BytesIO(), "JPEG")
    return saved.getvalue()


@pytest.fixture(scope="module")
def scanned(tmp_path_factory):
    """FIRST's pages with working and a back; SECOND's sheet, torn, which THIRD took; and THIRD's own, blank."""
    with closing(Term(tmp_path_factory.mktemp("scans") / "course")) as term:
        records = add_quiz(term).records
        loose, back = Image.new("L", (850, 1100), 255), Image.new("L", (850, 1100), 250)
        ImageDraw.Draw(loose).rectangle((100, 900, 700, 1000), 0)
        taken = written(records.release, SECOND, RIGHT | {"id": "student03"})
        ImageDraw.Draw(taken[1]).rectangle((0, 0, taken[1].width, 260), 255)
        scan(records, [*written(records.release, FIRST), loose, back, *taken, *written(records.release, THIRD, {})])
    return term.root


@pytest.fixture
def term(scanned, term):
    shutil.copytree(scanned, term.root, dirs_exist_ok=True)
    return term


@pytest.fixture
def site(term, serve):
    return serve(term)


@pytest.fixture
def records(term):
    return term.course.assignments["quiz"].records


@pytest.fixture
def uploads(tmp_path, monkeypatch):
    """The folder in which uploads wait."""
    (folder := tmp_path / "uploads").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def press(member, page, button, **typed):
    """Send the first form of a page that has this button, with its fields as they were shown."""
    for action, form in re.findall(r'<form method="post" action="([^"]*)"(.*?)</form>', page.text, re.S):
        if pressed := re.search(rf'<button name="(\w+)" value="([^"]*)"[^>]*>{re.escape(button)}', form):
            fields = re.findall(r'<input (?!type="radio")[^>]*?name="([^"]*)"[^>]*? value="([^"]*)"', form)
            fields = {name: html.unescape(value) for name, value in fields} | {pressed[1]: pressed[2]}
            fields |= {name: typed[kind] for name in fields if (kind := name.partition("-")[0]) in typed}
            return member.submit(html.unescape(action), **fields | typed.get("more", {}))
    raise AssertionError(f"No button says {button}")


def scores(records):
    return [grade.score for grade in records.grades()]


def test_an_assistant_empties_every_queue_and_the_marks_go_to_those_who_wrote(site, records):
    me = site.staff("assistant")
    overview = words(me.get(PAPER))
    for waiting in ("Damaged pages 1 page", "Unknown pages 1 page", "Blank backs 1", "Names 1", "Blank sheets 1"):
        assert waiting in overview

    damaged = me.get(f"{PAPER}/sort/damaged")
    assert "Its codes say that it is page 2 for Sheet printed for Sample Student 02" in words(damaged)
    assert "Placed page 6 of stack.pdf as page 2" in words(press(me, damaged, "It is this page"))

    unknown = me.get(f"{PAPER}/sort/unknown")
    assert "Choose a sheet" in words(press(me, unknown, "It is their extra sheet"))  # no neighbour is preselected
    press(me, unknown, "Sample Student 01", more={"turns-3": "2"})
    (extra,) = script_of(records, FIRST).extras
    upright = Image.open(io.BytesIO(me.get(f"{PAPER}/scans/{extra.number}").content))
    assert upright.getpixel((upright.width // 2, upright.height * 3 // 22)) < 50

    press(me, me.get(f"{PAPER}/sort/backs"), "Set it aside")
    names = me.get(f"{PAPER}/sort/names")
    unclear = press(me, names, "It is theirs", student="sample stu")
    assert (unclear.status_code, 'value="sample stu"' in unclear.text) == (422, True)
    assert "Several students match" in words(unclear)
    assert "Gave the sheet printed for Sample Student 02 to Sample Student 03" in words(
        press(me, names, "It is theirs", student="STUDENT03")
    )
    blank = me.get(f"{PAPER}/sort/blank")
    assert "Was this student absent? They have another script." in words(blank)
    assert "Nothing is left to sort out" in words(press(me, blank, "Wrote on another sheet"))
    assert "Next: confirm" in words(me.get(PAPER))

    for student in (FIRST, SECOND):
        confirm_as(records, script_of(records, student), RIGHT)
    assert scores(records) == [10, None, 10]
    assert "Next: mark the explanations" in words(me.get(PAPER))
    assert re.findall(r"Sample Student \d+", words(me.get(f"{PAPER}/absent"))) == ["Sample Student 02"]
    assert re.findall(r"Sample Student \d+", words(me.get(f"{PAPER}/scripts?q=student01"))) == ["Sample Student 01"]


def test_a_script_is_given_to_another_or_taken_out_and_each_decision_is_undone(site, records):
    me, other, script = site.staff("assistant"), site.staff("assistant", 2), script_of(records, FIRST)
    confirm_as(records, script, RIGHT)
    path = f"{PAPER}/scripts/{script.key}"
    page, stale = me.get(path), other.get(path)
    given = press(me, page, "It is theirs", student=SECOND)
    assert scores(records) == [None, 10, None]
    assert "Somebody has dealt with this" in words(press(other, stale, "It is theirs", student=THIRD))
    page = press(me, given, "Undo")
    assert "Undone: Gave the sheet" in words(page)
    assert scores(records) == [10, None, None]

    press(me, page, "Take it out of marking")
    assert scores(records) == [None] * 3
    press(other, other.get(f"{PAPER}/decisions"), "Undo")
    press(me, me.get(path), "Set aside")
    assert scores(records) == [None] * 3
    press(me, me.get(path), "Mark it without page 1")
    assert scores(records) == [2, None, None]
    press(me, me.get(f"{PAPER}/aside"), "Bring back")
    assert scores(records) == [10, None, None]
    assert [me.get(f"{PAPER}/{at}").status_code for at in ("scripts/NONE", "sort/none", "names/99")] == [404] * 3


def store_again(records, number, **changes):
    """Store a scan once more, as a page that differs in these ways."""
    store = ScanStore(records.store.database)
    with records.writing():
        store.add_scan(store.scans(number=number)[0]._replace(**changes), store.readings([number])[number], b"")


def test_pages_fed_twice_and_unused_spares_each_go_in_one_step(site, records):
    me, spare = site.staff("assistant"), replace(script_of(records, THIRD).copy, code="SPARE", student="", serial=1)
    spare.save(records.release.folders)
    for number in (1, 2):
        store_again(records, number, twin=number)
        store_again(records, number + 6, copy=spare.code)
    press(me, me.get(f"{PAPER}/sort/repeated"), "Set aside 2 second scans")
    assert "Put away 1 unused spare" in words(press(me, me.get(f"{PAPER}/sort/blank"), "Nobody used it"))
    assert "as extra working" in words(press(me, me.get(f"{PAPER}/pages/4"), "Sample Student 01"))
    stack = Stack(records)
    assert ([each.number for each in stack.aside], stack.scripts["SPARE"].unused) == ([9, 11], "spare")
    assert script_of(records, THIRD).holds == ["blank"]
    press(me, me.get(f"{PAPER}/sort/names"), "Sample Student 02")
    assert script_of(records, SECOND).student == SECOND


def test_two_students_prints_of_one_sheet_are_parted_page_by_page(site, records):
    me = site.staff("assistant")
    for number in (1, 2):
        store_again(records, number)
    page = me.get(f"{PAPER}/sort/repeated")
    assert "fed twice" not in words(page)
    press(me, press(me, page, "It is another student"), "It goes with Sheet printed for Sample Student 01")
    prints = [each for each in Stack(records).scripts.values() if each.copy.student == FIRST]
    assert [([page.number for page in each.pages], each.student) for each in prints] == [([1, 2], ""), ([9, 10], FIRST)]


def test_a_written_id_suggests_students_and_names_nobody(records):
    script, names = script_of(records, SECOND), Names(records.release, Stack(records))
    assert list(names.suggestions(script, "Student 03").items()) == [
        (THIRD, "Matches what was read"),
        (SECOND, "The name printed on it"),
    ]
    assert next(iter(names.suggestions(script, "stvdent01"))) == FIRST
    assert (list(names.suggestions(script, "")), script.student) == ([SECOND], "")


def test_many_files_and_large_ones_go_to_disk_and_a_bad_one_is_named(site, uploads, tmp_path):
    me = site.staff("assistant")
    with (large := tmp_path / "large.pdf").open("wb") as file:
        file.truncate(24 * 2**20)
    files = [("files", (f"empty{number}.jpg", b"")) for number in range(25)]
    files.append(("files", ("<b>ß.jpg", jpeg(Image.new("L", (85, 110), 240)))))
    me.get(PAPER)
    tracemalloc.start()
    with large.open("rb") as file:
        page = me.submit(f"{PAPER}/upload", [("files", ("large.pdf", file)), *files])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 12 * 2**20
    for said in ("Read 1 page from 1 file", "large.pdf is not a scan", "26 files could", "&lt;b&gt;ß.jpg Sample Assis"):
        assert said in words(page)
    assert list(uploads.iterdir()) == []
    assert "Choose the scans" in words(me.submit(f"{PAPER}/upload", [("other", ("a.jpg", b"a"))]))


def test_an_upload_is_refused_unread_from_a_stranger_and_leaves_nothing_if_it_is_refused(site, records, uploads):
    me, kind = site.staff("assistant"), "multipart/form-data; boundary=b"

    def status(path, length, cookie=""):
        """The answer to a request whose body is never sent."""
        with socket.create_connection(("127.0.0.1", site.client.base_url.port), 30) as connection:
            head = f"POST {path} HTTP/1.1\r\nHost: a\r\nContent-Type: {kind}\r\nContent-Length: {length}\r\n"
            connection.sendall(f"{head}Cookie: {cookie}\r\n\r\n".encode())
            return int(connection.recv(100).split()[1])

    cookie = "{name}={value}".format(**me.cookie)
    assert status(f"{PAPER}/upload", 10**9) == 403
    assert status(f"{PAPER}/upload", 5 * 10**9, cookie) == status(PAPER, 10**9, cookie) == 413
    part = b'--b\r\nContent-Disposition: form-data; name="files"; filename="a.jpg"\r\n\r\nhalf'
    assert me.post(f"{PAPER}/upload", content=part, headers={"Content-Type": kind}).status_code == 400
    assert me.post(f"{PAPER}/upload", files={"files": ("a.jpg", b"no form key")}).status_code == 403
    assert (list(uploads.iterdir()), len(Stack(records).scans)) == ([], 8)


def test_in_a_browser_a_page_is_replaced_enlarged_and_a_name_is_given_by_keyboard(site, records, tab):
    script = script_of(records, FIRST)
    again = Image.open(io.BytesIO(ScanStore(records.store.database).image(1))).rotate(180)
    page = tab(site, f"{PAPER}/scripts/{script.key}", site.staff("assistant"))
    page.set_input_files("[type=file]", {"name": "again.jpg", "mimeType": "image/jpeg", "buffer": jpeg(again)})
    page.get_by_role("button", name="Upload", exact=True).click()
    page.get_by_text("Same writing").wait_for()
    page.locator(".beside a").last.click()
    assert page.locator("dialog[open] img").get_attribute("src").endswith("/scans/9")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Keep this one").last.click()
    page.get_by_text("Set aside page 1 of stack.pdf").wait_for()
    assert script_of(records, FIRST).scan_of(1).file == "again.jpg"

    page.goto(f"{PAPER}/sort/names")
    page.locator("[list=students]:focus").wait_for()
    page.keyboard.type("student 01\n")
    page.get_by_role("link", name="Next: damaged pages").wait_for()
    page.get_by_role("link", name="Two scripts").click()
    assert page.get_by_role("button", name="Take it out of marking").count() == 2


def test_the_uploads_of_a_killed_server_are_removed_and_those_in_use_are_not(uploads):
    dies = "import os\nfrom autograder.web.upload_folders import upload_folder\n"
    dies += "with upload_folder() as folder: (folder / '1').touch(); os._exit(0)"
    subprocess.run([sys.executable, "-c", dies], env={**os.environ, "TMPDIR": str(uploads)}, check=True)
    assert len(list(uploads.glob("*/1"))) == 1
    with upload_folder() as folder:
        remove_abandoned_uploads()
        assert list(uploads.iterdir()) == [folder]
