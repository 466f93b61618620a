"""An author's images, from their file to every page. Poppler and Pillow read the results back."""

import base64
import io
import json
import random
import re
import shutil
import subprocess
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PIL import Image

from autograder.bank import load_problem
from autograder.core.problem import blocks
from autograder.release.manifest import Release
from autograder.release.samples.sample_class import sample_roster
from tests.programs import require

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
PROBLEM = """
family = "custom"
[data]
statement = '''Let $n = {{n}}$. %s Then look again.'''
variables = { n = { min = 2, max = 99 } }
parts = [{ id = "twice", prompt = "Compute $2n$.", answer = "2*n" }]
"""
BUILD = ("build", "sheet.toml", "--roster", "roster.csv", "--out", "release")


def flag(mode="RGB"):
    """Red on the left and blue on the right."""
    image = Image.new("RGB", (80, 40), RED)
    image.paste(BLUE, (40, 0, 80, 40))
    return image.convert(mode)


def write_problem(markdown, name="problem.toml"):
    Path(name).write_text(PROBLEM % markdown, encoding="utf-8")
    return name


def block_for(markdown):
    (image,) = (each for each in load_problem(write_problem(markdown)).issue().statement if type(each) is blocks.Image)
    return image


def decoded(block):
    return Image.open(io.BytesIO(base64.b64decode(block.data)))


def is_near(image, place, colour):
    return all(abs(a - b) < 12 for a, b in zip(image.convert("RGB").getpixel(place), colour, strict=True))


def write_sheet(markdown, students=2):
    Path("sheet.toml").write_text(f'title = "T"\n[[problems]]\nuse = "{write_problem(markdown)}"', encoding="utf-8")
    Path("roster.csv").write_text(sample_roster(students), encoding="utf-8")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(run):
    flag().save("flag.png")


def test_a_photo_is_turned_upright_and_loses_its_metadata():
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "A maker of cameras"  # 6: turn it a quarter clockwise
    flag().save("photo.jpg", exif=exif, comment="A remark")
    block = block_for("![](photo.jpg)")
    assert block.pixels == (40, 80)
    assert is_near(decoded(block), (20, 10), RED) and is_near(decoded(block), (20, 70), BLUE)
    assert not re.search(b"maker|remark", base64.b64decode(block.data))


@pytest.mark.parametrize(
    ("name", "image", "options", "colour"),
    [
        ("clear.png", Image.new("RGBA", (9, 9), (0, 0, 0, 0)), {}, WHITE),
        ("half.png", Image.new("LA", (9, 9), (0, 128)), {}, (127, 127, 127)),
        ("keyed.png", Image.new("P", (9, 9), 0), {"transparency": 0}, WHITE),
        ("deep.png", Image.new("I;16", (9, 9), 16384), {}, (64, 64, 64)),
        ("print.jpg", flag("CMYK"), {}, RED),
        ("misnamed.png", flag(), {"format": "JPEG", "progressive": True}, RED),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_every_kind_of_colour_comes_out_as_on_white_paper(name, image, options, colour):
    image.save(name, **options)
    assert is_near(decoded(block_for(f"![]({name})")), (4, 4), colour)


def test_a_large_photograph_is_made_small():
    Image.frombytes("RGB", (2000, 500), random.Random(0).randbytes(3_000_000)).save("noise.png", compress_level=0)
    block = block_for("![](noise.png)")
    assert len(base64.b64decode(block.data)) <= 300_000
    assert block.pixels[0] <= 1600 and block.pixels[0] / block.pixels[1] == pytest.approx(4, 0.01)


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ('![A [small] flag](flag.png "The $n$ flags"){width=40%}', ("A [small] flag", "The $n$ flags", 0.4)),
        ('![](flag.png "Two bands"){ width = 5% }', ("Two bands", "Two bands", 0.05)),
        ("![](<art/My flag_2.png>){width=100%}", ("My flag 2", "", 1)),
        ("![](art/My%20flag_2.png){width=100%}", ("My flag 2", "", 1)),
        ("![Flag {{n}}](art\\My flag_2.png){width=100%}", ("Flag 7", "", 1)),
    ],
)
def test_an_image_has_its_words_and_width(markdown, expected, monkeypatch):
    monkeypatch.setitem(globals(), "PROBLEM", PROBLEM.replace("{ min = 2, max = 99 }", "7"))
    Path("art").mkdir()
    shutil.copy("flag.png", "art/My flag_2.png")
    block = block_for(markdown)
    assert (block.alt, block.caption, block.width) == expected


def test_code_and_maths_name_no_image():
    statement = load_problem(write_problem(r"`![a](b.png)`, $n![k](x)$ and \![a](b.png)")).issue().statement
    assert all(isinstance(block, str) for block in statement)


@pytest.mark.parametrize(
    ("markdown", "said"),
    [
        ("![](flags.png)", "flags.png does not exist. Did you mean flag.png?"),
        ("![](problem.toml)", "problem.toml: this is not a PNG or JPEG"),
        ("![](cut.png)", "cut.png: this image is damaged"),
        ("![](../flag.png)", "must be in this file's folder"),
        ("![](https://example.org/flag.png)", "loads nothing from the web"),
        ("![](flag.png){width=3in}", "write the width as {width=60%}"),
    ],
)
def test_a_bad_image_is_refused_with_its_cause(run, markdown, said):
    Path("cut.png").write_bytes(Path("flag.png").read_bytes()[:60])
    assert said in " ".join(run("solve", write_problem(markdown), succeeds=False).stderr.split())


def test_the_terminal_describes_it_and_generate_carries_it(run):
    assert "Image: Two bands" in run("solve", write_problem("![Two bands](flag.png)")).stdout
    Path("elsewhere").mkdir()
    Path("elsewhere/fixed.toml").write_text(run("generate", "problem.toml").stdout, encoding="utf-8")
    original = load_problem("problem.toml").issue().statement
    Path("flag.png").unlink()
    assert load_problem("elsewhere/fixed.toml").issue().statement == original


def test_a_worksheet_compiles_alone_with_its_images(run):
    pdflatex, pdfimages = require("pdflatex"), require("pdfimages")
    flag("L").save("grey.png")
    flag().save("flag.jpg")
    flag("L").save("grey.jpg")
    write_sheet("![](flag.png) ![](grey.png) ![](flag.jpg) ![](grey.jpg)", students=1)
    run(*BUILD, "--no-pdf")
    Path("alone").mkdir()
    shutil.copy(next(Path("release/handouts").glob("*/worksheet.tex")), "alone")
    for command in ([pdflatex, "-halt-on-error", "worksheet.tex"], [pdfimages, "-png", "worksheet.pdf", "drawn"]):
        subprocess.run(command, cwd="alone", check=True, capture_output=True, stdin=subprocess.DEVNULL)
    drawn = [Image.open(path) for path in sorted(Path("alone").glob("drawn*"))]
    assert len(drawn) == 4
    for image, original in zip(drawn, [flag(), flag("L").convert("RGB")] * 2, strict=True):
        assert all(is_near(image, place, original.getpixel(place)) for place in ((5, 5), (75, 35)))


def test_a_release_keeps_one_copy_and_needs_no_original(run):
    write_sheet("![Two bands](flag.png)")
    run(*BUILD, "--no-pdf")
    flag().rotate(180).save("flag.png")
    assert "has changed" in run(*BUILD, "--no-pdf", succeeds=False).stderr
    Path("flag.png").unlink()
    shutil.move("release", "moved")

    (kept,) = Path("moved/private/images").iterdir()
    data = base64.b64encode(kept.read_bytes()).decode()
    assert is_near(Image.open(kept), (5, 5), RED)
    assert not any(data in path.read_text() for path in Path("moved/private/variants").iterdir())
    pages = list(Path("moved").rglob("*.html"))
    assert pages and all(f'base64,{data}" alt="Two bands"' in page.read_text() for page in pages)
    release = Release.open(Path("moved"))
    assert data in repr(release.folders.sheet(release.seats[1].variant))

    for site, file in (("moodle", "quiz.xml"), ("canvas", "quiz.zip"), ("gradescope", "bundle.zip")):
        run("export", site, "moved", "-o", file)
    assert {each.text for each in ElementTree.parse("quiz.xml").iter("file")} == {data}
    with zipfile.ZipFile("quiz.zip") as quiz, zipfile.ZipFile("bundle.zip") as bundle:
        assert [quiz.read(name) for name in quiz.namelist() if name.endswith(".png")] == [kept.read_bytes()]
        variant = next(name for name in bundle.namelist() if release.seats[0].variant in name)
        assert "Two bands" in json.loads(bundle.read(variant))["problems"]

    kept.unlink()
    assert kept.name in "".join(run("export", "moodle", "moved", "-o", "quiz.xml", succeeds=False).stderr.split())
