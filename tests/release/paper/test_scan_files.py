"""Files as people save them give the same page, and those that cannot are refused with the cause."""

import io
import random
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from pypdf import PdfWriter

from autograder.release.manifest import Release
from autograder.release.samples.pen import FAINT_PENCIL
from autograder.release.samples.scanner import Capture, captured
from autograder.release.scans.reading import files, recogniser
from autograder.release.scans.reading.examining import examine
from autograder.release.scans.reading.files import ScanFile, UnusableScan, count_pages, picture_of
from tests.release.paper.quiz import FIRST, SECOND, copy_of, print_quiz, written


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return Release.open(print_quiz(tmp_path_factory.mktemp("files") / "quiz"))


@pytest.fixture(scope="module")
def page(release):
    return written(release, FIRST, {"1a": "14", "1d": "even"})[0].reduce(2)


@pytest.fixture
def examined(release, tmp_path, monkeypatch):
    monkeypatch.setattr(recogniser, "reads_handwriting", lambda: False)

    def run(picture, **options):
        picture.save(tmp_path / "page", **{"format": "TIFF"} | options)
        return examine(release.folders, (ScanFile(tmp_path / "page", "page"), 1))

    return run


def assert_is_the_page(result, release):
    assert (result.scan.fault, result.scan.copy, result.scan.page) == (None, copy_of(release, FIRST).code, 1)
    assert (result.scan.inked, result.readings["1d"].text) == (("1a", "1d"), "even")


def saved(picture, format, **options):
    picture.save(data := io.BytesIO(), format, **options)
    return data.getvalue()


def turned_by_exif(picture, format):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(picture.rotate(90, expand=True), format, exif=exif)


def pdf_of(picture, change=lambda writer: None):
    writer = PdfWriter(clone_from=io.BytesIO(saved(picture, "PDF", quality=95)))
    change(writer)
    writer.write(data := io.BytesIO())
    return data.getvalue()


SAVED = {
    "JPEG turned by EXIF": lambda picture: turned_by_exif(picture, "JPEG"),
    "TIFF turned by EXIF": lambda picture: turned_by_exif(picture, "TIFF"),
    "CMYK JPEG": lambda picture: saved(picture.convert("CMYK"), "JPEG"),
    "16-bit PNG": lambda picture: saved(Image.fromarray(np.asarray(picture).astype(np.uint16) * 257), "PNG"),
    "16-bit TIFF": lambda picture: saved(Image.fromarray((np.asarray(picture, np.uint16) * 257).astype(">u2")), "TIFF"),
    "transparent PNG": lambda picture: saved(
        Image.merge("LA", [picture.point(lambda _: 0), ImageOps.invert(picture)]), "PNG"
    ),
    "palette PNG": lambda picture: saved(picture.convert("P"), "PNG"),
    "WebP": lambda picture: saved(picture, "WEBP"),
    "rotated PDF": lambda picture: pdf_of(picture.rotate(90, expand=True), lambda pdf: pdf.pages[0].rotate(90)),
    "PDF that is only locked against changes": lambda picture: pdf_of(picture, lambda pdf: pdf.encrypt("", "owner")),
    "padded PDF": lambda picture: pdf_of(picture) + bytes(4000),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_picture_comes_out_upright_and_in_its_own_greys_however_it_was_saved(tmp_path, how):
    greys = np.array([[0, 60], [120, 180], [255, 30]], np.uint8)
    (tmp_path / "scan").write_bytes(SAVED[how](Image.fromarray(greys.repeat(40, 0).repeat(40, 1))))
    file = ScanFile(tmp_path / "scan", "scan")
    picture = picture_of(file, 1, 120)
    assert (count_pages(file), picture.mode, picture.size) == (1, "L", (80, 120))
    assert np.abs(np.asarray(picture, int)[20::40, 20::40] - greys).max() <= 3


def test_each_page_of_a_fax_tiff_is_its_own(release, page, tmp_path):
    first, second = (
        each.resize((1700, 2200)).point(lambda level: 255 * (level > 200), "1")
        for each in (page, written(release, SECOND)[1])
    )
    first.save(tmp_path / "fax", "TIFF", save_all=True, append_images=[second], compression="group4")
    file = ScanFile(tmp_path / "fax", "fax")
    assert count_pages(file) == 2
    assert_is_the_page(examine(release.folders, (file, 1)), release)
    assert examine(release.folders, (file, 2)).scan[3:5] == (copy_of(release, SECOND).code, 2)


def test_a_mirrored_photo_is_turned_back(examined, release, page):
    assert_is_the_page(examined(ImageOps.mirror(page)), release)


def test_a_page_that_is_small_in_a_large_photo_is_read_from_the_whole_photo(examined, release, page):
    table = Image.new("L", (4800, 3600), 90)
    table.paste(page, (2500, 900))
    assert_is_the_page(examined(table, format="JPEG"), release)


@pytest.mark.parametrize("student", [FIRST, SECOND])
def test_two_pages_in_one_picture_wait_even_if_they_are_prints_of_one_page(examined, release, page, student):
    both = Image.new("L", (2 * page.width, page.height))
    both.paste(page)
    both.paste(written(release, student)[0].reduce(2), (page.width, 0))
    assert examined(both).scan.fault == "several-pages"


@pytest.mark.parametrize(("strength", "fault"), [(0.12, "blank"), (0.25, "no-codes")])
def test_what_shows_through_a_back_is_never_taken_for_its_front(examined, page, strength, fault):
    back = Image.blend(Image.new("L", page.size, 255), ImageOps.mirror(page), strength)
    assert examined(back).scan.fault == fault


def test_a_sheet_with_one_word_in_faint_pencil_is_not_blank_and_nor_is_a_dark_picture(examined):
    sheet, how = Image.new("L", (850, 1100), 255), Capture(dots=150, noise=4, blur=0.5, specks=60, shadow=0.3)
    assert examined(captured(sheet, how, random.Random(0))).scan.fault == "blank"
    ImageDraw.Draw(sheet).line((300, 300, 310, 320, 320, 300, 330, 320), FAINT_PENCIL, 2)
    assert examined(captured(sheet, how, random.Random(0))).scan.fault == "no-codes"
    assert examined(Image.new("L", (300, 400), 10)).scan.fault == "no-codes"


def test_different_pages_are_never_known_by_one_digest(examined, release, tmp_path):
    assert examined(Image.new("L", (30, 40), 255)).scan.sha256 != examined(Image.new("L", (40, 30), 255)).scan.sha256
    unreadable = []
    for seed in (1, 2):  # with one name and one size, as a phone's may be
        (tmp_path / str(seed)).write_bytes(saved(Image.effect_noise((200, 200), 50 * seed), "JPEG")[:3000])
        unreadable.append(examine(release.folders, (ScanFile(tmp_path / str(seed), "image.jpg"), 1)).scan)
    assert {each.note for each in unreadable} == {"image.jpg is damaged or incomplete. Scan or save it again."}
    assert unreadable[0].sha256 != unreadable[1].sha256


def png_of_size(width, height):
    data, header = saved(SMALL, "PNG"), b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


SMALL = Image.new("L", (60, 80), 200)
REFUSED = {
    "empty": (lambda: b"", "is empty"),
    "text": (lambda: b"hello", "is not a scan or a photo"),
    "GIF": (lambda: saved(SMALL, "GIF"), "is a GIF file"),
    "HEIC": (lambda: b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(64), "Export it as a JPEG"),
    "locked": (lambda: pdf_of(SMALL, lambda pdf: pdf.encrypt("word")), "needs a password"),
    "cut-off PDF": (lambda: pdf_of(SMALL)[:-20], "damaged or incomplete"),
    "cut-off TIFF": (lambda: saved(SMALL, "TIFF", save_all=True, append_images=[SMALL] * 2)[:7000], "damaged or"),
    "too many pixels": (lambda: png_of_size(11_000, 11_000), "over 110 million pixels"),
    "far too many pixels": (lambda: png_of_size(90_000, 90_000), "over 110 million pixels"),
    "too many pages": (
        lambda: pdf_of(SMALL, lambda pdf: [pdf.add_blank_page() for _ in range(2000)]),
        "has 2,001 pages, and the limit is 2,000",
    ),
}


@pytest.mark.parametrize("what", REFUSED)
def test_a_file_that_cannot_be_used_is_refused_before_any_page_is_read(tmp_path, what):
    make, message = REFUSED[what]
    (tmp_path / "scan").write_bytes(make())
    with pytest.raises(UnusableScan, match=f"^stack.pdf .*{message}"):
        count_pages(ScanFile(tmp_path / "scan", "stack.pdf"))


def test_a_file_over_the_size_limit_is_refused_unopened(tmp_path):
    with (tmp_path / "scan").open("wb") as stream:
        stream.truncate((files.MOST_MEGABYTES + 1) * 10**6)
    with pytest.raises(UnusableScan, match="has 1,001 MB, and the limit is 1,000"):
        count_pages(ScanFile(tmp_path / "scan", "stack.pdf"))
