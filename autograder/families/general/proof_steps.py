"""Put a proof's lines in order, give each its reason, and spot the false one."""

from __future__ import annotations

from functools import cache
from graphlib import CycleError, TopologicalSorter
from string import ascii_uppercase

from pydantic import Field, model_validator

from autograder.authoring import Cell, Dice, Family, Fields, Id, Lesson, Mistake, Roles, Table, Template, Text, Topic
from autograder.authoring import Work, any_of, bank_data, check_distinct, listing, tex

BACKWARDS = Mistake("backwards", "Your order runs backwards. Start from the assumptions, and end with the claim.")


class FalseVersion(Fields):
    text: Text
    why: Text


class ProofLine(Fields):
    id: Id
    text: Text
    needs: list[Id] | None = None
    reason: Id
    also: list[Id] | None = None  # other reasons that are right
    why: Text | None = None
    mistakes: dict[Id, Text] | None = None  # plain feedback, by the wrong reason
    false: list[FalseVersion] | None = Field(default=None, min_length=1)

    @property
    def reasons(self) -> list[str]:
        return [self.reason, *(self.also or ())]


class Options(Lesson):
    false_line: bool = True


class Proof(Template):
    statement: str
    shuffle: bool = True
    false_line: Id | None = None  # the sheet shows this line's first false version in its place
    reasons: dict[Id, Text] = Field(min_length=2)
    lines: list[ProofLine] = Field(min_length=2, max_length=len(ascii_uppercase))

    @model_validator(mode="after")
    def _holds_together(self) -> Proof:
        check_distinct("the line", (line.id for line in self.lines))
        check_distinct("the reason", self.reasons.values())
        versions = (each.text for line in self.lines for each in line.false or ())
        check_distinct("the text", [*(line.text for line in self.lines), *versions])
        lines = {line.id: line for line in self.lines}
        for line in self.lines:
            if unknown := [name for name in line.needs or () if name not in lines]:
                raise ValueError(f"line {line.id} needs {unknown[0]!r}, and no line has that id")
            if unknown := [name for name in (*line.reasons, *(line.mistakes or ())) if name not in self.reasons]:
                raise ValueError(f"line {line.id} names the reason {unknown[0]!r}. Add it to reasons")
            if both := [name for name in line.mistakes or () if name in line.reasons]:
                raise ValueError(f"line {line.id} has {both[0]!r} as a reason and as a mistake. Keep one")
        if not any(line.needs for line in self.lines):
            raise ValueError('no line needs another, so every order would be right. Add needs = ["..."] to some')
        try:
            TopologicalSorter({line.id: line.needs or () for line in self.lines}).prepare()
        except CycleError as cycle:
            raise ValueError(f"these lines need each other in a circle: {', '.join(cycle.args[1][1:])}") from None
        if self.false_line and not (self.false_line in lines and lines[self.false_line].false):
            raise ValueError("false_line must be the id of a line that has a false version")
        return self

    def in_order(self) -> list[ProofLine]:
        """One valid order, which finishes each chain of the argument before it starts the next."""
        lines = {line.id: line for line in self.lines}
        placed: dict[str, ProofLine] = {}

        def place(name: str) -> None:
            if name not in placed:
                for need in lines[name].needs or ():
                    place(need)
                placed[name] = lines[name]

        needed = {need for line in self.lines for need in line.needs or ()}
        for name in sorted(lines.keys() - needed):
            place(name)
        return list(placed.values())

    @property
    def random(self) -> bool:
        return self.shuffle

    def drawn(self, dice: Dice, options: Options, conventions: Fields) -> Proof:
        spoilable = [line.id for line in self.lines if line.false]
        spoilt = (self.false_line or dice.choice(spoilable)) if spoilable and options.false_line else None
        used = {name for line in self.lines for name in line.reasons}
        spare = [name for name in self.reasons if name not in used]
        # With one reason in use, a list without the spare ones would be the answer.
        extra = max(options.sized(0, 2, len(spare)), 2 - len(used))
        kept = used | set(dice.sample(spare, min(extra, len(spare))))

        def copied(line: ProofLine) -> ProofLine:
            false = [dice.choice(line.false)] if line.false and line.id == spoilt else None
            mistakes = {name: said for name, said in (line.mistakes or {}).items() if name in kept}
            return line.model_copy(update={"false": false, "mistakes": mistakes or None})

        reasons = dict(dice.shuffled((name, text) for name, text in self.reasons.items() if name in kept))
        lines = [copied(line) for line in dice.shuffled(self.lines)]
        return self.model_copy(update={"shuffle": False, "false_line": spoilt, "reasons": reasons, "lines": lines})


@cache
def _block_novikoff() -> Proof:
    return Proof.model_validate(bank_data("proof-steps"))


def draw(dice: Dice, options: Options, conventions: Fields) -> Proof:
    return _block_novikoff().drawn(dice, options, conventions)


def rearrange(proof: Proof, dice: Dice) -> Proof:
    """The same lines, false line and reasons, in another order."""
    reasons = dict(dice.shuffled(proof.reasons.items()))
    return proof.model_copy(update={"reasons": reasons, "lines": dice.shuffled(proof.lines)})


def solve(proof: Proof, conventions: Fields, work: Work) -> None:
    letter = {line.id: each for line, each in zip(proof.lines, ascii_uppercase, strict=False)}
    number = {name: str(index) for index, name in enumerate(proof.reasons, 1)}
    false = next((line.false[0] for line in proof.lines if line.id == proof.false_line and line.false), None)
    shown = {line.id: false.text if false and line.id == proof.false_line else line.text for line in proof.lines}
    reasons = Table(
        ("Reason", "Justification"), tuple((number[name], text) for name, text in proof.reasons.items()), "cl"
    )
    asks_reasons = any(work.asks(f"reason.{each}") for each in letter.values())
    task = "order and justify" if asks_reasons else "order"
    flaw = f"One line, however, contains an error. When you {task} the lines, treat it as corrected."
    by_reason = ", for one of the numbered reasons. A reason may be used more than once, or not at all"
    work.say(
        "The lines of the following proof have been shuffled. Each follows in a single step from the assumptions or "
        f"from other lines{by_reason * asks_reasons}.",
        *[flaw] * bool(false),
        proof.statement,
        Table(("Line", "Claim"), tuple((letter[name], text) for name, text in shown.items()), "cl"),
        *[reasons] * asks_reasons,
    )
    if false:
        work.step(
            "false",
            letter[str(proof.false_line)],
            prompt="Which line contains the error?",
            why=false.why,
            options=list(letter.values()),
            weight=2,
            hint="Test each line on a small example, and check which way each inequality points.",
        )

    ordered = proof.in_order()
    rows = [[letter[name] for name in (line.id, *(line.needs or ()))] for line in ordered]
    backwards = [[row[0], *(later[0] for later in rows if row[0] in later[1:])] for row in reversed(rows)]
    work.step(
        "order",
        rows,
        kind="order",
        prompt="Put all the lines in a logical order, so that each comes after those it uses.",
        why="The table below shows which lines each line uses. Any order that respects it is correct.",
        mistakes={BACKWARDS: backwards},
        options=list(letter.values()),
        tex=r",\ \allowbreak ".join(tex.text(row[0]) for row in rows),
        weight=max(2, len(rows) // 2),
        hint="Start with the lines that need only the assumptions. Add each further line once everything it uses is in "
        "place.",
    )
    uses = tuple((row[0], listing(sorted(row[1:]))) for row in rows if row[1:])
    work.explain(Table(("Line", "Uses"), uses), under="order")

    for line in proof.lines:
        work.step(
            f"reason.{letter[line.id]}",
            any_of(*(number[name] for name in line.reasons)),
            prompt=f"Which reason justifies line {letter[line.id]}?",
            why=line.why or proof.reasons[line.reason],
            mistakes={Mistake(f"{line.id}.{name}", said): number[name] for name, said in (line.mistakes or {}).items()},
            options=list(number.values()),
            hint="Compare the line with those it follows from. What has changed, and which fact allows that change?",
            cell=Cell("Reasons", "Line", letter[line.id], "Reason", "Find the reason for each line."),
        )

    def in_full(line: ProofLine) -> tuple[str, ...]:
        name = letter[line.id] + (" (corrected)" if line.id == proof.false_line else "")
        uses = listing(sorted(letter[need] for need in line.needs or ())) or "–"
        return name, line.text, uses, listing([number[reason] for reason in line.reasons], "or")

    work.explain(
        "Here is the complete proof.",
        Table(("Line", "Claim", "Uses", "Reason"), tuple(map(in_full, ordered)), "llcc"),
        *[reasons] * (not asks_reasons),
    )


ROLES = Roles(query=("shuffle",), pool="lines", pool_keys=("text",))
TOPIC = Topic(
    "The perceptron",
    "Proving the mistake bound",
    "Order a proof's lines, give each its reason, and spot the false one.",
    order=330,
)
FAMILY = Family(
    "The steps of a proof", Proof, Fields, Options, draw, solve, roles=ROLES, topic=TOPIC, rearrange=rearrange
)
