"""The answer that stands for something written or drawn on a scanned page, which a person marks from the picture."""

import re

_ON_PAPER = re.compile(r"\[on paper: scan ([1-9][0-9]{0,8})\]")


def on_paper(scan: int) -> str:
    return f"[on paper: scan {scan}]"


def scan_named(answer: str) -> int | None:
    """The scan that an answer stands for. Anyone can type such an answer, so check whose scan it is."""
    found = _ON_PAPER.fullmatch(answer)
    return int(found[1]) if found else None


def in_words(answer: str) -> str:
    """An answer as a person is shown it. One that stands for a scan only says so."""
    return "(written on paper)" if scan_named(answer) else answer
