"""An exam's pages in one layout: the versions, their solutions, the key and the rubric."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pypdf import PdfReader

from autograder.bank import Assignment
from autograder.core.problem.model import Sheet
from autograder.release.manifest import Exam, Folders
from autograder.render.exam import room_under, side_by_side, working_lines
from autograder.render.pages import Addressee, Layout, Renderer
from autograder.render.pdf import typeset

FORMATS = (".tex", ".html")
_ROOMS = (1, 0.8, 1.2, 0.65)  # multiples of the room for working, tried in turn until the versions are equally long


@dataclass(frozen=True)
class Booklet:
    """What each version has besides its problems."""

    cover: bool = True
    extra_pages: int = 0  # for working, at the end


USUAL_BOOKLET = Booklet()


def exam_paper(renderer: Renderer, suffix: str, sheet: Sheet, exam: Exam, student: Addressee) -> str:
    """One version as a student has it, in LaTeX or HTML."""
    lines = working_lines([sheet]) | dict(exam.lines)
    shown = {name: getattr(exam, name) for name in ("cover", "extra_pages", "duration", "aids")}
    shown |= {"room": lambda group: round(exam.room * room_under(group.parts, lines), 1), "page_count": exam.pages}
    # An instructor's older copy of the template reads `lines` and `pages`, by problem.
    older = {"lines": {each.number: room_under(each.parts, lines) for each in sheet.problems}, "pages": {}}
    return renderer.named("exam" + suffix, sheet, student=student, **shown, **older)


class ExamPages:
    """Writes one layout's pages in a scratch folder, with the assignment's present heading and templates."""

    def __init__(
        self,
        assignment: Assignment,
        sheets: Sequence[Sheet],
        layout: Layout,
        stage: Folders,
        booklet: Booklet,
        only: Sequence[str] = (),
    ) -> None:
        """With `only`, the pages are just those versions' papers, with no key."""
        self.folder = stage.root / "pages"
        self._renderer = Renderer(assignment.templates, layout, exam=True)
        self._has_key = not only
        lines = tuple(working_lines(sheets).items())
        self.exam = Exam(**vars(booklet), duration=assignment.duration, aids=assignment.aids, lines=lines)
        self._sheets = [
            replace(
                sheet,
                variant=sheet.variant if len(sheets) > 1 else "",
                course=assignment.course,
                due=assignment.due,
                instructions=assignment.instructions,
                passages=assignment.passages,
            )
            for sheet in sheets
            if not only or sheet.variant in only
        ]
        ending = layout.paper + "-large" * layout.large_print
        endings = [f"{sheet.variant}-{ending}" if sheet.variant else ending for sheet in self._sheets]
        self._papers = [f"handouts/{'version' if len(sheets) > 1 else 'sheet'}-{each}" for each in endings]
        self._solutions = [f"private/solution-{each}" for each in endings]
        self._key, self._rubric = f"private/key-{ending}", f"private/rubric-{ending}"

    def purposes(self) -> dict[str, str]:
        if not self._has_key:
            return dict.fromkeys(self._papers, "in large print")
        return {
            **dict.fromkeys(self._papers, "for the students"),
            self._key: "the answers, side by side" if len(self._sheets) > 1 else "the answers",
            self._rubric: "the wrong value that each common mistake gives",
        }

    def warnings(self) -> Iterator[str]:
        return (text for sheet in self._sheets for text in self._renderer.warnings(sheet, Addressee()))

    def write(self) -> None:
        self._write_papers(self.exam)
        if self._has_key:
            self.write_key()

    def write_key(self) -> None:
        """Write the key, the rubric and each version's solution."""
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
        """Typeset the pages, and return the versions' lengths."""
        if self._has_key:
            self.typeset_key()
        self._write_papers(self.fitted())
        return set(self._typeset_papers())

    def typeset_key(self) -> None:
        self._typeset([*self._solutions, self._key, self._rubric])

    def fitted(self) -> Exam:
        """The exam with the room for working that makes its versions equally long.

        All versions get the same room. If none makes them equally long, the shorter end with a spare page.
        """
        tried: dict[float, list[int]] = {}
        for room in _ROOMS:
            self._write_papers(replace(self.exam, room=room))
            tried[room] = self._typeset_papers()
            if len(set(tried[room])) == 1:
                break
        room = min(tried, key=lambda room: sum(max(tried[room]) - each for each in tried[room]))
        return replace(self.exam, room=room, pages=max(tried[room]))

    def _write_papers(self, exam: Exam) -> None:
        for name, sheet in zip(self._papers, self._sheets, strict=True):
            for suffix in FORMATS:
                self._save(name + suffix, exam_paper(self._renderer, suffix, sheet, exam, Addressee()))

    def _typeset_papers(self) -> list[int]:
        self._typeset(self._papers)
        return [len(PdfReader(self.folder / f"{name}.pdf").pages) for name in self._papers]

    def _typeset(self, names: Sequence[str]) -> None:
        typeset([(f"The exam's {Path(name).name}", self.folder / f"{name}.tex") for name in names])

    def _save(self, name: str, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode("utf-8"))
