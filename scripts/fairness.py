"""Print the table in docs/families/README.md: what the oracles' students earn on every drawn calculation.

Run it from the checkout, as `python -m scripts.fairness`. Each unfair mark is described on standard error.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=classroom.DRAWN, help="bank entries; by default, all")
    parser.add_argument("--idle", type=int, default=100, help="variants for the sheets without work")
    parser.add_argument("--honest", type=int, default=8, help="variants for the students who slip")
    options = parser.parse_args()
    print(f"| entry | {' | '.join(HEADINGS)} |\n{'|---' * (len(HEADINGS) + 1)}|")
    with ProcessPoolExecutor() as pool:
        rows = pool.map(partial(figures, idle=options.idle, honest=options.honest), options.names)
        for name, row in zip(options.names, rows, strict=True):
            print(f"| `{name}` | {' | '.join(f'{share:.0%}' for share in row)} |", flush=True)


if __name__ == "__main__":
    main()
