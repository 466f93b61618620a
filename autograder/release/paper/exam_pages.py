"""An exam's pages in one layout: the versions, their solutions, the key and the rubric."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pypdf import PdfReader

from autograder.bank import Assignment
from autograder.core.problem.model import Sheet
from autograder.release.manifest import Folders
from autograder.render.exam import side_by_side, working_lines
from autograder.render.pages import Addressee, Layout, Renderer
from autograder.render.pdf import typeset

FORMATS = (".tex", ".html")


class ExamPages:
    """Writes one layout's pages in a scratch folder, with the assignment's present heading and templates."""

    def __init__(self, assignment: Assignment, sheets: Sequence[Sheet], layout: Layout, stage: Folders) -> None:
        self.folder = stage.root / "pages"
        self._renderer = Renderer(assignment.templates, layout, exam=True)
        self._sheets = [
            replace(
                sheet,
                variant=sheet.variant if len(sheets) > 1 else "",
                course=assignment.course,
                due=assignment.due,
                instructions=assignment.instructions,
            )
            for sheet in sheets
        ]
        ending = layout.paper + "-large" * layout.large_print
        endings = [f"{sheet.variant}-{ending}" if sheet.variant else ending for sheet in self._sheets]
        self._papers = [f"handouts/{'version' if len(sheets) > 1 else 'sheet'}-{each}" for each in endings]
        self._solutions = [f"private/solution-{each}" for each in endings]
        self._key, self._rubric = f"private/key-{ending}", f"private/rubric-{ending}"

    def purposes(self) -> dict[str, str]:
        return {
            **dict.fromkeys(self._papers, "for the students"),
            self._key: "the answers, side by side" if len(self._sheets) > 1 else "the answers",
            self._rubric: "the wrong value that each common mistake gives",
        }

    def warnings(self) -> Iterator[str]:
        return (text for sheet in self._sheets for text in self._renderer.warnings(sheet, Addressee()))

    def write(self) -> None:
        self._write_papers({})
        for name, sheet in zip(self._solutions, self._sheets, strict=True):
            self._save(name + ".tex", self._renderer.latex(sheet, Addressee(), solution=True))
            self._save(name + ".html", self._renderer.html(sheet, Addressee(), solution=True))
        heading, key = replace(self._sheets[0], variant=""), side_by_side(self._sheets)
        letters = [sheet.variant for sheet in self._sheets]
        for name in (self._key, self._rubric):
            for suffix in FORMATS:
                text = self._renderer.named(
                    "key" + suffix, heading, key=key, versions=letters, rubric=name == self._rubric
                )
                self._save(name + suffix, text)

    def typeset(self) -> set[int]:
        """Typeset the versions and return their lengths. Where a problem runs longer in one, the rest get more room."""
        self._typeset([*self._papers, *self._solutions, self._key, self._rubric])
        spans = self._spans()
        if any(span != spans[0] for span in spans):
            self._write_papers({number: max(span[number] for span in spans) for number in spans[0]})
            self._typeset(self._papers)
        return {span.total() for span in self._spans()}

    def _write_papers(self, pages: dict[int, int]) -> None:
        lines = {
            versions[0].number: max(map(working_lines, versions))
            for versions in zip(*(sheet.problems for sheet in self._sheets), strict=True)
        }
        for name, sheet in zip(self._papers, self._sheets, strict=True):
            for suffix in FORMATS:
                self._save(name + suffix, self._renderer.named("exam" + suffix, sheet, lines=lines, pages=pages))

    def _spans(self) -> list[Counter[int]]:
        """How many pages each problem takes in each version. The template tags every page with its problem."""
        readers = (PdfReader(self.folder / f"{name}.pdf") for name in self._papers)
        return [Counter(int(page.get("/ExamProblem", 0)) for page in reader.pages) for reader in readers]

    def _typeset(self, names: Sequence[str]) -> None:
        typeset([(f"The exam's {Path(name).name}", self.folder / f"{name}.tex") for name in names])

    def _save(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode("utf-8"))
