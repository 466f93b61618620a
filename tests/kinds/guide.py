"""Read the tables of examples in the students' guide."""

import re

from tests.places import manual

GUIDE = manual("students.md")


def rows(first_heading):
    table = re.search(rf"(?m)^\| {first_heading} \|.*\n.*\n((?:\|.*\n)+)", GUIDE)[1]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]
