"""What keeps a page readable: room between things, and nothing said twice."""

import math
import re
import subprocess

import pytest

from autograder.bank import load_problem
from autograder.core.problem.blocks import Table
from autograder.core.problem.figure import Figure
from autograder.render.figures import draw, plot
from autograder.render.pages import Addressee, Renderer
from autograder.render.views import show_part, show_problem
from tests.programs import require
from tests.render.samples import sheet_of, step


@pytest.mark.parametrize(
    "block",
    [
        Table(("Value",), ((r"$\frac{71}{72}$",), (r"$\frac{73}{74}$",))),
        r"$$\begin{bmatrix}\frac{71}{72} \\ \frac{73}{74}\end{bmatrix}$$",
    ],
    ids=["table", "matrix"],
)
def test_fractions_in_consecutive_rows_stand_apart(block, tmp_path):
    (tmp_path / "a.tex").write_text(Renderer().latex(sheet_of(block), Addressee()), encoding="utf-8")
    subprocess.run([require("pdflatex"), "-interaction=batchmode", "a.tex"], cwd=tmp_path, check=True)
    words = subprocess.check_output([require("pdftotext"), "-bbox", "a.pdf", "-"], cwd=tmp_path, encoding="utf-8")
    foot = {number: float(y) for y, number in re.findall(r'yMax="([\d.]+)">(7\d)<', words)}
    assert foot["73"] - foot["72"] > foot["72"] - foot["71"]


def test_a_feature_maps_box_does_not_tell_how_many_features_it_has():
    few, many = (show_part(step("map", "feature-map", (1,) * count)) for count in (2, 10))
    assert few == many
    assert few.below and few.rows > 1


@pytest.mark.parametrize("name", ["concept", "proof-steps"])
def test_a_lettered_answer_is_printed_once(name):
    parts = show_problem(load_problem(name).issue(), solution=True).parts
    assert parts
    assert all(part.answer and not part.lines for part in parts)


@pytest.mark.parametrize("name", ["svm-alphas-soft", "svm-alphas-kernel", "svm-solve", "knn-classify"])
def test_each_label_is_nearest_to_its_own_marker(name, monkeypatch):
    place_labels, checked = plot.place_labels, []

    def checking(labels, markers, *others, **settings):
        texts = place_labels(labels, markers, *others, **settings)
        for own, text in zip(labels, texts, strict=True):
            checked.append(min(markers, key=lambda at: math.dist(at, text.at) - markers[at]) == own)
        return texts

    monkeypatch.setattr(plot, "place_labels", checking)
    source = load_problem(name)
    for problem in map(source.issue, range(25)):
        for block in (*problem.statement, *problem.explanation):
            for panel in block.panels if isinstance(block, Figure) else ():
                draw(panel, 160)
    assert checked and all(checked)
