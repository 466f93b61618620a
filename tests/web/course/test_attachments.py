import hashlib
import io

from PIL import Image
from pypdf import PdfWriter

from autograder.course import schema
from autograder.course.marking import attachments
from autograder.course.marking.uploads import read_upload
from autograder.release.records.database import Database, StorageError
from tests.course.term import FIRST, SECOND
from tests.web.course.attaching import essay_site, names, photo, send
from tests.web.course.site import words
from tests.web.pages import assert_accessible


def pdf(password=None):
    writer, written = PdfWriter(), io.BytesIO()
    writer.add_blank_page(200, 200)
    if password:
        writer.encrypt(password)
    writer.write(written)
    return written.getvalue()


def stored(term):
    attempts = term.course.assignments["hw1"].records.attempts(FIRST)
    return len(attempts), len(term.course.database.find(schema.attachments))


def test_files_alone_are_an_answer_for_their_student_and_staff(each_term, serve):
    site = essay_site(each_term, serve)
    receipt = send(site, photo(), pdf())
    picture, document = names(receipt)
    assert "Attempt 1 is handed in" in receipt.text
    assert "[attached" not in receipt.text + site.client.get(site.sheet("hw1", FIRST)).text
    got = site.client.get(f"{site.sheet('hw1', FIRST)}/attachments/{picture}")
    assert Image.open(io.BytesIO(got.content)).size == (40, 60)
    assert b"Sample Student" not in got.content
    assert (got.headers["content-type"], got.headers["x-content-type-options"]) == ("image/jpeg", "nosniff")
    raw = each_term.course.assignments["hw1"].records.store.raw(FIRST, 1)
    assert hashlib.sha256(got.content).hexdigest().encode() in raw
    assert hashlib.sha256(raw).hexdigest()[:12] in receipt.text

    assert site.client.get(f"{site.sheet('hw1', SECOND)}/attachments/{picture}").status_code == 404
    assert "was never stored" in send(site, student=SECOND, **{"keep-2a": picture}).text
    for_staff = f"/teach/assignments/hw1/attachments/{document}"
    assert site.client.get(for_staff, follow_redirects=False).status_code == 303
    assert site.staff("assistant").get(for_staff).content == pdf()


def test_files_carry_over_and_obey_the_limit_on_attempts(term, serve):
    site = essay_site(term, serve, "attempts = 2")
    first, second = names(send(site, photo(), photo("blue", "PNG")))
    assert "Attempt 1 is" in send(site, photo(), photo("blue", "PNG")).text  # a retry
    assert site.client.get(site.sheet("hw1", FIRST)).text.count('name="keep-2a"') == 2
    assert names(send(site, **{"keep-2a": second, "answer:2.proof": f"See it.\n[attached {first}]"})) == [second]
    assert "no attempts left" in send(site, photo("green")).text
    assert stored(term) == (2, 2)


def test_a_refused_file_loses_nothing_typed_and_uses_no_attempt(term, serve, monkeypatch):
    site = essay_site(term, serve)
    faults = {
        "is a HEIC photo": [b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(40)],
        "is not a photo or a PDF": [b"<html>Words</html>"],
        "is a GIF file": [photo(form="GIF")],
        "is empty": [b""],
        "is damaged or incomplete": [photo()[:-30]],
        "needs a password": [pdf("a password")],
        "at most 4 files": [photo()] * 5,
        "come to 12.0 MB": [bytes(6_000_000)] * 2,
        "would come to over": [photo()],
    }
    monkeypatch.setattr(attachments, "_MOST_STORED", 10)
    for message, files in faults.items():
        reply = send(site, *files, **{"answer:2.proof": "My own words"})
        assert reply.status_code == 422
        assert message in words(reply)
        assert "My own words</textarea>" in reply.text
    assert stored(term) == (0, 0)


def test_no_attempt_is_stored_without_its_files(each_term, serve, monkeypatch):
    site, insert = essay_site(each_term, serve), Database.insert

    def failing(self, table, rows):
        if table is schema.attachments:
            raise StorageError("The disk is full.")
        insert(self, table, rows)

    monkeypatch.setattr(Database, "insert", failing)
    reply = send(site, photo(), **{"answer:2.proof": "My own words"})
    assert (reply.status_code, stored(each_term)) == (503, (0, 0))
    assert "My own words" in reply.text


def test_a_large_photo_is_sent_upright_after_a_lost_connection(term, serve, tab):
    site = essay_site(term, serve)
    large = photo(picture=Image.effect_noise((3000, 1500), 40))
    page = tab(site, site.sheet("hw1", FIRST))
    page.set_input_files("[name=attach-2a]", {"name": "mine.jpg", "mimeType": "image/jpeg", "buffer": large})
    assert page.inner_text("#answered") == "1 of 6 parts answered."
    page.fill("[name='answer:2.proof']", "My own words")
    assert_accessible(page)
    page.context.set_offline(True)
    page.click("#hand-in")
    page.get_by_text("Your answers are still on this page").wait_for()
    page.context.set_offline(False)
    page.click("#hand-in")
    page.wait_for_url("**/receipts/1")
    assert "My own words" in page.inner_text("main")
    got = site.client.get(page.get_attribute("a.attachment", "href"))
    assert Image.open(io.BytesIO(got.content)).size == (1200, 2400)


def test_a_scanners_16_bit_grey_keeps_its_ink():
    Image.new("I;16", (8, 8), 40 * 257).save(scan := io.BytesIO(), "PNG")
    stored = Image.open(io.BytesIO(read_upload(scan.getvalue(), "scan.png").content))
    assert stored.convert("L").getpixel((4, 4)) == 40
