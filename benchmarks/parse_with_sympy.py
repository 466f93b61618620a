"""The baseline for `grade`: only parse a folder's answers with sympy, and print how many there were."""

import re
import sys
from pathlib import Path

from sympy import parse_expr

# A choice is a word, which needs no parser.
ANSWER = re.compile(r"^\d+[a-z]+: (?![A-Za-z ]+$)(.+)", re.MULTILINE)

count = 0
for path in Path(sys.argv[1]).iterdir():
    for answer in ANSWER.findall(path.read_text(encoding="utf-8")):
        for side in answer.split("="):
            parse_expr(side.strip().replace("^", "**"))
        count += 1
print(count)
