"""Fuzz the reader of every kind of answer: `python scripts/fuzz_reader.py FOLDER -max_total_time=600`.

It needs `pip install atheris`. FOLDER keeps the inputs, and is seeded with the bank's keys. Any error but `Unreadable`
stops the run.
"""

import sys
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["autograder.core"]):
    from autograder.core.formula.reader import Unreadable
    from autograder.core.kinds import KINDS, kind_of
    from autograder.core.marking.judge import Judge
    from autograder.core.marking.key import key_answers

from autograder.bank.source import bank_sources, source_of
from autograder.core.problem.model import Problem, Step

_PARTS_A_KIND = 6
# These ask the kinds that no bank entry does.
_RARE = (
    {"family": "svm-solve", "data": {"x": [[0, 0], [0, 1], [2, 0], [2, 1]], "y": [-1, -1, 1, 1]}},
    {"family": "gradient-step", "choices": 4},
)


def sample_parts() -> list[tuple[Problem, Step]]:
    """A few parts of each kind, no two of a kind from one family."""
    found: dict[str, dict[str, tuple[Problem, Step]]] = {name: {} for name in KINDS}
    for source in (*bank_sources().values(), *(source_of(table, "fuzzing") for table in _RARE)):
        problem = source.issue(0)
        for part in problem.parts:
            found[part.kind].setdefault(problem.family, (problem, part))
    print("Kinds with no part:", ", ".join(name for name, parts in found.items() if not parts) or "none")
    return [
        each
        for parts in found.values()
        for each in list(parts.values())[:_PARTS_A_KIND]
        if not kind_of(each[1]).by_hand
    ]


def main() -> None:
    parts, folder = sample_parts(), Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for number, (problem, part) in enumerate(parts):
        (folder / f"key-{number}").write_bytes(bytes([number]) + key_answers(problem)[part.id].encode())

    def read(data: bytes) -> None:
        """The first byte chooses the part, and the rest is the answer."""
        if text := data[1:].decode("utf-8", "ignore").strip():
            problem, part = parts[data[0] % len(parts)]
            with suppress(Unreadable):
                Judge(problem).judge(part, kind_of(part).read(text, part))

    atheris.Setup(sys.argv, read)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
