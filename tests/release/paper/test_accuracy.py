"""A small, seeded run of benchmarks/reading.py: real problems, real digits and degraded pages, from print to mark."""

import random

from tests.places import ROOT
from tests.programs import require


def test_no_page_goes_to_the_wrong_student_and_no_wrong_answer_is_credited_unseen(tmp_path, monkeypatch):
    require("pdflatex")
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from reading import measure, print_class

    tally = measure(print_class(tmp_path / "class", 2, 2, "a test"), tmp_path, random.Random(0), 7)
    assert tally["pages placed"] == tally["pages"] == 7
    assert tally["not right"] >= 5 and tally["right answers accepted unseen"] >= 5
    assert tally["wrong, struck or blank answers credited unseen"] == 0
    assert tally["fields with ink read as blank"] == tally["names put in doubt for no reason"] == 0
    assert tally["numbers read exactly"] >= 0.75 * tally["numbers"] > 0
