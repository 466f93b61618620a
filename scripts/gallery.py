"""Write docs/gallery.md and docs/images. It needs pdflatex, pdftoppm, ImageMagick and Chromium."""

from __future__ import annotations

import io
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
from PIL import Image, ImageOps
from playwright.sync_api import Page, sync_playwright

from autograder.bank import Source, load_assignment
from autograder.bank.source import bank_sources
from autograder.core.marking.marker import mark_sheet
from autograder.core.marking.simulate import mistaken_answers
from autograder.core.problem.model import Sheet
from autograder.release.samples import sample_class
from autograder.render.pages import Addressee, Renderer
from autograder.render.pdf import typeset

DOCS = Path(__file__).parents[1] / "docs"
IMAGES = DOCS / "images"
STUDENT = Addressee("Sample Student 03")
SEED = 1
AUTOGRADER = (sys.executable, "-m", "autograder")

INTRODUCTION = f"""# Gallery

One variant of each family: the worksheet on the left, and the worked solution on the right, without the statement that
it repeats. `autograder solve NAME --seed {SEED}` prints the same variant, and
`make gallery` rewrites this page and its pictures.
"""


def magick(*arguments: object) -> None:
    subprocess.run([shutil.which("magick") or "convert", *map(str, arguments)], check=True)


def save(name: str, *picture: object, colour: bool = False) -> None:
    palette = "+dither -colors 48" if colour else "-colorspace Gray +dither -depth 4"
    magick(*picture, *f"-bordercolor white -border 16 {palette} -strip -quality 90".split(), IMAGES / f"{name}.png")


def first_page(source: str, stem: Path, dpi: int) -> Path:
    tex, png = stem.with_suffix(".tex"), stem.with_suffix(".png")
    tex.write_text(source, encoding="utf-8")
    typeset([(stem.name, tex)])
    subprocess.run(["pdftoppm", "-r", str(dpi), "-gray", "-png", "-singlefile", f"{stem}.pdf", stem], check=True)
    magick(png, "-trim", "+repage", png)
    return png


def scroll(sheet: Sheet, *, solution: bool, heading: bool = False) -> str:
    """The sheet on one page that is as long as it needs."""
    preamble, _, body = Renderer().latex(sheet, STUDENT, solution=solution).partition(r"\begin{document}")
    body = body if heading else body[body.index("\\problem{") :]
    return preamble + r"\geometry{paperheight=40in}\begin{document}\pagestyle{empty}" + body


def draw_family(source: Source, folder: Path) -> None:
    problem = source.issue(SEED)
    working = replace(problem, title="Solution", statement=(), stated=())
    left = first_page(scroll(Sheet("", "", (problem,)), solution=False), folder / "left", 88)
    right = first_page(scroll(Sheet("", "", (working,)), solution=True), folder / "right", 88)
    save(problem.family, left, "(", "-size", "36x1", "xc:white", ")", right, "-background", "white", "+append")


def demo_sheet(folder: Path, family: str) -> Sheet:
    """The demo's assignment, with one family's problem moved to the front."""
    heading, *problems = sample_class.ASSIGNMENT.split("[[problems]]")
    problems.sort(key=lambda text: family not in text)
    path = folder / "assignment.toml"
    path.write_text("[[problems]]".join([heading, *problems]), encoding="utf-8")
    return load_assignment(path).issue(str(SEED), STUDENT.name, "K7Q2-M4", set())


def draw_worksheet(folder: Path) -> None:
    sheet = demo_sheet(folder, "svm-alphas")
    source = scroll(sheet, solution=False, heading=True)
    fifth_part = source.index(f"\\question{{{sheet.problems[0].parts[4].label}}}")
    save("worksheet", first_page(source[:fifth_part] + "\\end{document}\n", folder / "top", 130))


def draw_feedback(folder: Path) -> None:
    sheet = demo_sheet(folder, "gradient-step")
    problem = sheet.problems[0]
    results = (
        mark_sheet(sheet, {f"1.{part}": text for part, text in mistaken_answers(problem, mistake).items()})
        for mistake in problem.feedback
    )
    telling = {"correct", "incorrect", "follow_through"}
    result = next(each for each in results if telling <= {part.status for part in each.parts})
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 820, "height": 900}, device_scale_factor=1.25)
        page.set_content(Renderer().feedback(sheet, STUDENT, result))
        page.locator("section").first.screenshot(path=folder / "feedback.png")
    save("feedback", folder / "feedback.png", colour=True)


@contextmanager
def staff_site(course: Path) -> Iterator[Page]:
    """Serve a course that has no staff yet, and give its first page as a new instructor sees it."""
    serve = [*AUTOGRADER, "serve", str(course), "--port", "0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server, sync_playwright() as playwright:
        try:
            invitation = next(line.strip() for line in server.stdout or () if "/teach/join/" in line)
            httpx.Client(transport=httpx.HTTPTransport(retries=8)).get(invitation)  # it is printed before it answers
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 830})
            page.goto(invitation)
            page.fill("[name=name]", "Sample Instructor")
            page.fill("[name=email]", "instructor@example.edu")
            page.fill("[name=password]", "a long sample password")
            page.get_by_role("button", name="Make the account").click()
            yield page
        finally:
            server.terminate()


def save_screen(name: str, page: Page) -> None:
    page.wait_for_load_state("networkidle")
    screen = ImageOps.expand(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), 1, "lightgray")
    screen.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(IMAGES / f"{name}.png", optimize=True)


def draw_gradebook(course: Path) -> None:
    with staff_site(course) as page:
        page.get_by_role("link", name="Gradebook").click()
        save_screen("gradebook", page)


def draw_confirming(course: Path) -> None:
    with staff_site(course) as page:
        page.get_by_role("link", name=re.compile("^Quiz")).first.click()
        page.get_by_role("link", name="Confirm", exact=True).click()
        page.get_by_role("button", name="Confirm 2b").click()
        save_screen("confirm", page)


def examples() -> list[Source]:
    """An entry for each family: the last that is a topic of its own, or else the one with the family's name."""
    sources = sorted(bank_sources().values(), key=lambda each: (each.topic or each.recipe.family.topic).order)
    usual = {each.recipe.name: each for each in sources if each.place == each.recipe.name}
    shown = usual | {each.recipe.name: each for each in sources if each.topic}
    return sorted(shown.values(), key=lambda each: each.recipe.family.topic.order)


def manual_of(family: str) -> str:
    """A link to the family's section in docs/families, or else to its own page."""
    for page in sorted((DOCS / "families").glob("*.md")):
        if f"## {family}\n" in page.read_text(encoding="utf-8").replace("`", ""):
            return f"families/{page.name}#{family}"
    return f"{family}.md"


def section(source: Source) -> str:
    family = source.recipe.name
    entry = "" if source.place == family else f" This is `{source.place}`."
    return (
        f"## {family}\n\n{source.recipe.family.topic.blurb}{entry} [How to set it]({manual_of(family)}).\n\n"
        f"![A {family} worksheet beside its worked solution](images/{family}.png)\n"
    )


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        draw_worksheet(folder)
        draw_feedback(folder)
        subprocess.run([*AUTOGRADER, "course", "demo", str(folder / "term")], check=True)
        draw_gradebook(folder / "term")
        subprocess.run([*AUTOGRADER, "demo", "--paper", str(folder / "paper")], check=True)
        draw_confirming(folder / "paper")
        for source in examples():
            draw_family(source, folder)
    (DOCS / "gallery.md").write_text("\n".join([INTRODUCTION, *map(section, examples())]), encoding="utf-8")


if __name__ == "__main__":
    main()
