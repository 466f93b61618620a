"""Write docs/gallery.md and docs/images. It needs pdflatex, pdftoppm, ImageMagick and Chromium."""

from __future__ import annotations

import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from autograder.bank import load_assignment, load_problem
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

# By the page that describes them.
FAMILIES = {
    "families/trees.md": {
        "split-table": "Choose the attribute to split on, by gain, gain ratio or Gini impurity.",
        "id3-tree": "Grow the whole tree and predict with it. Any tree that a valid tie-break gives is right.",
        "threshold-split": "Find the best threshold on a continuous attribute.",
        "tree-regions": "Fill in a tree's thresholds and leaves from a scatter plot.",
    },
    "families/perceptron.md": {
        "perceptron-trace": "Run the perceptron by hand, one visit at a time.",
        "mistake-bound": "Find the radius, the margin and the bound on the perceptron's mistakes.",
    },
    "families/neighbours.md": {
        "knn-classify": "Find the nearest neighbours and take their vote.",
        "knn-regress": "Predict a number from the nearest neighbours.",
        "knn-cv": "Choose k by cross-validation.",
    },
    "families/regression.md": {
        "gradient-step": "Find the loss and its gradient, and take a step.",
        "least-squares": "Solve the normal equations and measure the fit.",
        "logistic": "Find a score, a probability and the decision boundary, and pick the figure that shows it.",
    },
    "families/svm.md": {
        "svm-solve": "Find the maximum-margin separator from the points alone.",
        "svm-alphas": "Recover the classifier from its dual multipliers.",
        "kernel-values": "Evaluate a kernel and build its Gram matrix.",
        "feature-map": "Give a feature map for a polynomial kernel. Any map with the right inner product is right.",
    },
    "families/concepts.md": {
        "concept": "Single-choice, multiple-choice and matching questions, with a reason for each option.",
        "proof-steps": "Order a proof's lines, give each its reason, and spot the false one.",
    },
    "custom.md": {"custom": "Your own statement, random variables and formulas, with no Python."},
}
ENTRIES = {"concept": "concept-models", "custom": "custom-neuron"}  # any other family shows the entry of its own name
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


def draw_family(family: str, folder: Path) -> None:
    problem = load_problem(ENTRIES.get(family, family)).issue(SEED)
    working = replace(problem, title="Solution", statement=(), stated=())
    left = first_page(scroll(Sheet("", "", (problem,)), solution=False), folder / "left", 88)
    right = first_page(scroll(Sheet("", "", (working,)), solution=True), folder / "right", 88)
    save(family, left, "(", "-size", "36x1", "xc:white", ")", right, "-background", "white", "+append")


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


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    sections = [INTRODUCTION]
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        draw_worksheet(folder)
        draw_feedback(folder)
        for page, families in FAMILIES.items():
            for family, sentence in families.items():
                draw_family(family, folder)
                link = f"{page}#{family}" if len(families) > 1 else page
                entry = f" This is `{ENTRIES[family]}`." if family in ENTRIES else ""
                sections.append(
                    f"## {family}\n\n{sentence}{entry} [How to set it]({link}).\n\n"
                    f"![A {family} worksheet beside its worked solution](images/{family}.png)\n"
                )
    (DOCS / "gallery.md").write_text("\n".join(sections), encoding="utf-8")


if __name__ == "__main__":
    main()
