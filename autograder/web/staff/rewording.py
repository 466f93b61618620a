"""Reword the advice in a release's messages, which names commands, for someone who is on the staff site."""

import re

from autograder.release.build.building import NO_TEX, NO_TEX_FOR_PAPER

_ADVICE = {
    r"Set one with `autograder settings`\.": "Set one under Dates and rules.",
    r"`autograder settings` sets a limit\.": "A limit is set under Dates and rules.",
    r"run `autograder settings --show-marks now`": "change when they are shown, under Dates and rules",
    r"To enforce it, run: autograder settings .*": "To enforce it, set the due date under Dates and rules.",
    r"`autograder reissue` gives a student new data\.": "You can give a student new data from the page of their work.",
    r"Use `autograder override`\.": "Mark them by hand.",
    r"with `autograder override`": "from the page of their work",
    r"`autograder undo` restores\.": "To restore them, undo that in the log.",
    r" `autograder log` lists them\.": "",
    r"consider --accept-formula, --accept-mistake or --only": "accept a formula of the key or a named mistake instead",
    r"The release's copy of the assignment is not enough to draw from.*": (
        "The assignment's file, or one that it uses, has changed since it was issued, so no new sheet can be drawn."
    ),
    r"(The mark was not saved: .*)\s+No mark was recorded\.": r"\1",
    re.escape(NO_TEX): (
        "This server has no TeX, so no PDFs were made. Students work on the page, which also prints well."
    ),
    re.escape(NO_TEX_FOR_PAPER): (
        "This server has no TeX, so no PDFs were made, and only a PDF can be scanned. Have TeX installed on it."
    ),
    r"\S*handouts/([^/]+)/worksheet\.pdf is missing\. Run the build again.*": (
        r"There is no PDF for \1. Ask whoever runs the server to build the course again, with TeX installed."
    ),
    r" Widen its `draw`\.": "",
    r"use --full-marks": "give full marks instead",
    r"--accept-formula: ": "The formula: ",
    r"--tolerance: ": "The tolerance: ",
    r"--convention: ": "The convention: ",
    r"Times that are on record stay as they were read\..*": "Times that are on record stay as they were read.",
}


def for_the_site(message: str) -> str:
    for command, advice in _ADVICE.items():
        message = re.sub(command, advice, message)
    return message
