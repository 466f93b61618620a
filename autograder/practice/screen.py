"""What practice prints in a terminal."""

from collections.abc import Mapping, Sequence

from rich.table import Table
from rich.text import Text

from autograder.core.marking.result import PartResult
from autograder.core.problem.figure import Figure, Plot
from autograder.core.problem.model import Hint
from autograder.practice.attempt import sign_and_words
from autograder.practice.library import Variant
from autograder.practice.sketch import sketch
from autograder.practice.topics import TO_MASTER, Topic
from autograder.render import terminal, views
from autograder.render.text.plain import plain_maths, plain_text


class Screen(terminal.Printer):
    """Prints a practice session. Unlike the plain printer, it also sketches plots."""

    def say(self, words: str = "", style: str = "") -> None:
        self.hanging("", Text(words, style))

    def topics(self, topics: Sequence[Topic], solved: Mapping[str, Sequence[str]]) -> None:
        grid = Table.grid(padding=(0, 2))
        for justify in ("left", "right", "left", "left"):
            grid.add_column(justify=justify)
        for number, topic in enumerate(topics, 1):
            count = len(solved.get(topic.id, ()))
            state = "✓ mastered" if count >= TO_MASTER else f"{count} of {TO_MASTER}" if count else ""
            subject = topic.subject if number == 1 or topics[number - 2].subject != topic.subject else ""
            grid.add_row(Text(subject, "bold"), Text(str(number), "cyan"), Text(topic.title), Text(state, "green"))
        self.console.print()
        self.console.print(grid)
        self.console.print()

    def statement(self, variant: Variant) -> None:
        shown = views.show_problem(variant.problem, solution=False)
        again = f"autograder practice {variant.entry.name}" + f" --seed {variant.seed}" * variant.entry.random
        self.console.print()
        self.console.rule(Text(shown.title, "bold"), align="left", style="dim")
        self.console.print(Text(f"{again}\n", "dim"))
        self.statement_and_conventions(shown)

    def question(self, part: views.ShownPart) -> None:
        self.console.print()
        self.hanging(part.label, terminal.part_text(part))

    def verdict(self, part: PartResult, *, labelled: bool = False) -> None:
        sign, words = sign_and_words(part)
        said = Text.assemble((f"{sign} {words}.", f"bold {terminal.COLOURS.get(part.status, '')}"))
        if part.read_as:
            said.append(f" Read as {part.read_as}", "dim")
        self.hanging(part.label * labelled, said.append(f"\n{part.feedback}" * bool(part.feedback)))

    def hint(self, hint: Hint) -> None:
        self.say("\n".join(filter(None, [f"Hint: {plain_text(hint.why)}", plain_maths(hint.formula or "")])), "cyan")

    def solution(self, variant: Variant, only: str | None = None) -> None:
        shown = views.show_problem(variant.problem, solution=True)
        if only is None:
            self.console.rule(Text("Worked solution", "bold"), align="left", style="dim")
            self.whole_solution(shown)
        for part in shown.parts:
            if part.id == only:
                self.solved(part, part.working_alone())

    def figure(self, figure: Figure) -> None:
        super().figure(figure)
        for panel in figure.panels:
            if isinstance(panel, Plot) and panel.marks:
                picture, keys = sketch(panel)
                self.console.print(Text("\n".join(picture), no_wrap=True, overflow="crop"))
                for key in keys:
                    self.say(key)
                self.console.print()
