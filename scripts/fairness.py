"""Print what the oracles' students earn on each drawn calculation, and then the table in docs/families/README.md.

Run it from the checkout, as `python -m scripts.fairness`. Each unfair mark is described on standard error.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from autograder.bank import list_bank
from autograder.bank.catalogue import shipped_family
from tests.families import classroom

HEADINGS = ("a constant", "the givens", "the previous box", "a neighbour's", "one slip", "two slips", "a misconception")
CHECKS = (classroom.unfair_to_one_slip, classroom.unfair_to_two_slips, classroom.unfair_to_a_misconception)


def figures(name: str, idle: int, honest: int) -> list[float]:
    """The mean share that each sheet without work earns, then the share of each honest sort that is marked fairly."""
    found = list(classroom.idle_shares(name, idle).values())
    for check in CHECKS:
        cases = [case for seed in range(honest) for case in check(classroom.desk_of(name, seed))]
        sys.stderr.writelines(f"{name}, {case}\n" for case in cases if case)
        found.append(cases.count(None) / len(cases))
    return found


def _heading(*first: str) -> str:
    return f"| {' | '.join((*first, *HEADINGS))} |\n{'|---' * (len(first) + len(HEADINGS))}|"


def _row(name: str, shares: list[float]) -> str:
    return f"| {name} | {' | '.join(f'{share:.0%}' for share in shares)} |"


def by_subject(rows: dict[str, list[float]]) -> str:
    """A table of each subject's worst figures: the most that is earned without work, and the least marked fairly."""
    subjects: dict[str, list[list[float]]] = {}
    for entry in list_bank():
        if entry.name in rows:
            family = shipped_family(entry.family)
            subject = (
                family.topic.subject if family and family.topic and entry.family != "custom" else "Your own formulas"
            )
            subjects.setdefault(subject, []).append(rows[entry.name])
    lines = [_heading("subject", "entries")]
    for subject, entries in sorted(subjects.items()):
        columns = list(zip(*entries, strict=True))
        worst = [*map(max, columns[: -len(CHECKS)]), *map(min, columns[-len(CHECKS) :])]
        lines.append(_row(f"{subject} | {len(entries)}", worst))
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=classroom.DRAWN, help="bank entries; by default, all")
    parser.add_argument("--idle", type=int, default=100, help="variants for the sheets without work")
    parser.add_argument("--honest", type=int, default=8, help="variants for the students who slip")
    options = parser.parse_args()
    print(_heading("entry"))
    rows = {}
    with ProcessPoolExecutor() as pool:
        found = pool.map(partial(figures, idle=options.idle, honest=options.honest), options.names)
        for name, shares in zip(options.names, found, strict=True):
            rows[name] = shares
            print(_row(f"`{name}`", shares), flush=True)
    print(f"\n{by_subject(rows)}")


if __name__ == "__main__":
    main()
