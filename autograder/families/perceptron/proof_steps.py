"""Put a proof's lines in order, give each its reason, and spot the false one."""

from __future__ import annotations

from functools import cache

from autograder.core.formula.build import any_of
from autograder.core.formula.text import listing, tex_text
from autograder.core.problem.blocks import Table
from autograder.core.problem.model import Mistake
from autograder.families.general.fields import LETTERS
from autograder.families.perceptron.proof_data import Options, Proof, ProofLine
from autograder.files.text import read_toml
from autograder.resources import shipped
from autograder.solver.dice import Dice
from autograder.solver.family import Family, Fields
from autograder.solver.work import Work

BACKWARDS = Mistake("backwards", "This runs from the claim back to the assumptions. A proof starts from what is known.")


@cache
def _block_novikoff() -> Proof:
    return Proof.model_validate(read_toml(shipped("problem_bank") / "proof-steps.toml")["data"])


def draw(dice: Dice, options: Options, conventions: Fields) -> Proof:
    return _block_novikoff().drawn(dice, options, conventions)


def solve(proof: Proof, conventions: Fields, work: Work) -> None:
    letter = {line.id: each for line, each in zip(proof.lines, LETTERS, strict=False)}
    number = {name: str(index) for index, name in enumerate(proof.reasons, 1)}
    false = next((line.false[0] for line in proof.lines if line.id == proof.false_line and line.false), None)
    shown = {line.id: false.text if false and line.id == proof.false_line else line.text for line in proof.lines}
    work.say(
        "The lines of a proof have been shuffled. Each follows in one step, for one of the numbered reasons.",
        proof.statement,
        Table(("Line", "Claim"), tuple((letter[name], text) for name, text in shown.items()), "cl"),
        Table(("Reason", "What is used"), tuple((number[name], text) for name, text in proof.reasons.items()), "cl"),
    )
    if false:
        work.say("One line was miscopied, and is false. Give it the place and the reason of the line as it should be.")
        work.step(
            "false",
            letter[str(proof.false_line)],
            prompt="Which line is false?",
            why=false.why,
            options=list(letter.values()),
            weight=2,
        )

    ordered = proof.in_order()
    rows = [[letter[name] for name in (line.id, *(line.needs or ()))] for line in ordered]
    backwards = [[row[0], *(later[0] for later in rows if row[0] in later[1:])] for row in reversed(rows)]
    work.step(
        "order",
        rows,
        kind="order",
        prompt="Put all the lines in an order in which each comes after those that it uses.",
        why="Any order is right that has each line after those it uses, as the table at the end lists them.",
        mistakes={BACKWARDS: backwards},
        options=list(letter.values()),
        tex=r",\ \allowbreak ".join(tex_text(row[0]) for row in rows),
        weight=max(2, len(rows) // 2),
    )

    for line in proof.lines:
        work.step(
            f"reason.{letter[line.id]}",
            any_of(*(number[name] for name in line.reasons)),
            prompt=f"The reason for line {letter[line.id]}.",
            why=line.why or proof.reasons[line.reason],
            mistakes={Mistake(f"{line.id}.{name}", said): number[name] for name, said in (line.mistakes or {}).items()},
            options=list(number.values()),
        )

    def in_full(line: ProofLine) -> tuple[str, ...]:
        name = letter[line.id] + (" (corrected)" if line.id == proof.false_line else "")
        uses = listing(sorted(letter[need] for need in line.needs or ())) or "–"
        return name, line.text, uses, listing([number[reason] for reason in line.reasons], "or")

    work.explain(
        "The proof, in one valid order:",
        Table(("Line", "Claim", "Uses", "Reason"), tuple(map(in_full, ordered)), "llcc"),
    )


FAMILY = Family("The steps of a proof", Proof, Fields, Options, draw, solve)
