"""The reader tells ink from paper and print, and is sure only of what could not be meant another way."""

import io
import os
import random
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from autograder.release.paper.copies import Field, Spot
from autograder.release.records.scans import Reading
from autograder.release.samples.filling import fill_in
from autograder.release.samples.pen import FAINT_PENCIL, STRIKES, Pen, pen_stroke
from autograder.release.samples.scanner import Capture, captured
from autograder.release.scans.reading import recogniser
from autograder.release.scans.reading.blanks import with_print
from autograder.release.scans.reading.fields import read_page
from autograder.release.scans.reading.ink import marks_in
from tests.release.paper.digits import real_hand

SCALE, SIZE = 6, (600, 300)  # a slip of paper, 100 mm by 50
BOX, SECOND_BOX = Spot(12, 20, 36, 10), Spot(52, 20, 36, 10)
NUMBER = Field("1a", 1, "boxes", (BOX,), "{}", "0123456789.-/")
PAIR = replace(NUMBER, spots=(BOX, SECOND_BOX), pattern="[{}, {}]")
TALL = replace(NUMBER, spots=(BOX._replace(height=20),))
BRACKETED = replace(NUMBER, label="1b")  # with a bracket before it and a rule below, as in a table
ID = Field("id", 1, "boxes", (BOX,))
PLOT = Field("1a", 1, "by-hand", (Spot(10, 10, 60, 30),))
A, B, C = BUBBLES = tuple(Spot(12 + 14 * at, 20, 4.2, 4.2, option) for at, option in enumerate("ABC"))
CHOICE, TICKS = Field("1a", 1, "one", BUBBLES), Field("1a", 1, "several", (A, B, C._replace(option="{}")))
ROWS = Field("1a", 1, "one", tuple(each._replace(top=top, row=top) for top in (20, 26) for each in BUBBLES))


def edges(spot):
    return [SCALE * each for each in (spot.left, spot.top, spot.left + spot.width, spot.top + spot.height)]


@cache
def printed(field):
    """A slip with the field's frames, and labels close beside them, and the field as a copy would record it."""
    page = Image.new("L", SIZE, 255)
    draw = ImageDraw.Draw(page)
    for spot in field.spots:
        (draw.ellipse if field.way == "one" else draw.rectangle)(edges(spot), outline=0)
        is_box = spot.width > 5
        place = (spot.left, spot.top - 3.5) if is_box else (spot.left + 6, spot.top)
        draw.text([SCALE * each for each in place], "1a" if is_box else "A", 0, font_size=18)
    if field is BRACKETED:
        draw.line(edges(Spot(9.2, 19, 0, 13)), 0, 2)
        draw.line(edges(Spot(5, 32.3, 60, 0)), 0)
    if field is PLOT:
        for left in range(15, 70, 5):
            draw.line(edges(Spot(left, 10, 0, 30)), 170)
            draw.ellipse(edges(Spot(left, 12 + left % 23, 2, 2)), 0)
    page.save(pdf := io.BytesIO(), "PDF", resolution=SCALE * 25.4, quality=100)
    return page, with_print([field], pdf.getvalue())[0]


def read(field, act=lambda pen: None, seed=0, shift=(0, 0), hand=pen_stroke, **how):
    page, field = printed(field)
    pen = Pen(page.copy(), SCALE, random.Random(seed), hand)
    act(pen)
    moved = pen.page.rotate(0, translate=[SCALE * each for each in shift], fillcolor=255)
    capture = Capture(**{"dots": SIZE[0] / 11.3, "blur": 0.5, "noise": 3, "quality": 70} | how)
    return read_page(captured(moved, capture, pen.dice), [field])[field.label]


def write(text, room=BOX):
    return lambda pen: pen.write(text, room)


def test_marks_are_the_connected_pieces_of_ink():
    ink = np.random.default_rng(0).random((60, 90)) < 0.35
    labels, _ = ndimage.label(ink, np.ones((3, 3)))
    pieces = enumerate(ndimage.find_objects(labels), 1)
    expected = [(place[1].start, place[0].start, (labels[place] == at).tolist()) for at, place in pieces]
    assert sorted((mark.left, mark.top, mark.mask.tolist()) for mark in marks_in(ink)) == sorted(expected)


@pytest.mark.parametrize("field", [NUMBER, ID, PLOT, CHOICE, TICKS], ids=["number", "id", "plot", "choice", "ticks"])
@pytest.mark.parametrize("how", [{"shift": (2, -1.5)}, {"shadow": 0.45, "noise": 6}, {"specks": 25}], ids=str)
def test_print_a_frame_that_is_out_a_shadow_and_specks_are_not_ink(field, how):
    assert {read(field, seed=seed, **how) for seed in range(2)} == {Reading("blank")}


@pytest.mark.parametrize("field", [NUMBER, ID, PLOT, CHOICE], ids=["number", "id", "plot", "choice"])
def test_faint_pencil_is_never_blank(field):
    def act(pen):
        pen.shade = FAINT_PENCIL
        pen.tick(B) if field in (CHOICE, PLOT) else pen.write("1", BOX._replace(left=15.5, width=9))

    assert {read(field, act, seed, shadow=0.4, blur=0.9).ink for seed in range(2)} == {"written"}


def test_a_box_whose_frame_is_not_there_is_not_called_blank():
    assert read(NUMBER, lambda pen: pen.page.paste(255, (0, 0, *SIZE))) == Reading("written")


def test_an_answer_beside_its_box_is_not_blank_but_a_name_is_not_doubted_for_it():
    assert read(NUMBER, write("14", BOX._replace(top=29))) == Reading("written")
    assert read(ID, write("14", BOX._replace(top=29))) == Reading("blank")


@pytest.mark.parametrize("text", ["14", "-0.25", "706"])
def test_a_plain_number_is_read_surely_even_where_its_frame_is_out(text):
    assert read(NUMBER, write(text), shift=(-2, 2)) == Reading("written", text, True)


def test_a_fraction_on_one_line_is_read():
    def act(pen):
        three = pen.write("3", BOX._replace(width=8))
        pen.draw(Spot(three.left + three.width + 0.5, 22, 3.5, 6), [(0, 1), (1, 0)])
        pen.write("8", Spot(three.left + three.width + 2.5, 20, 8, 10))

    assert read(NUMBER, act).text == "3/8"


def test_entries_make_one_answer_which_is_never_sure_with_one_empty():
    assert read(PAIR, lambda pen: fill_in(pen, PAIR, None, "[3.5, -2]")) == Reading("written", "[3.5, -2]", True)
    assert read(PAIR, write("3.5")) == Reading("written", "[3.5, ]", False)


@pytest.mark.parametrize("strike", STRIKES)
def test_a_struck_answer_is_struck_and_one_beside_it_is_read_but_not_surely(strike):
    def act(pen):
        pen.strike(pen.write("256", BOX._replace(width=18)), strike)

    assert read(NUMBER, act) == Reading("struck")
    assert read(NUMBER, lambda pen: (act(pen), pen.write("37", Spot(32, 20, 16, 10)))) == Reading("written", "37")


def beside(across, down, width, height=0, shade=45):
    """Write 25, and a stroke that starts at a place which is measured from its top left."""

    def act(pen):
        ink = pen.write("25", Spot(18, 21, 28, 10))
        pen.shade = shade
        pen.draw(Spot(ink.left + across, ink.top + down, width, height), [(0, 0), (1, 1)], 0)

    return act


def stroke_near(stroke):
    return lambda pen: (pen.write("25", BOX), pen.draw(stroke, [(0, 0), (1, 1)], 0.1))


def stacked(pen):
    pen.write("3", Spot(20, 21, 9, 8))
    pen.draw(Spot(21, 29.5, 7, 0), [(0, 0), (1, 0)])
    pen.write("8", Spot(20, 30, 9, 8))


def one_digit_struck(pen):
    pen.write("2", Spot(14, 20, 8, 10))
    pen.strike(pen.write("6", Spot(23, 20, 8, 10)), "line")


def slashed(pen):
    ink = pen.write(pen.dice.choice("0123456789"), BOX)
    pen.draw(Spot(ink.left - 1, ink.top - 0.5, ink.width + 2, ink.height + 1), [(0, 1), (1, 0)])


DOUBTFUL = {
    "across the frame": (NUMBER, write("25", BOX._replace(top=23.5))),
    "running out of the box": (NUMBER, write("2500", Spot(39, 20, 22, 10))),
    "a minus outside": (NUMBER, lambda pen: (pen.write("25", BOX), pen.draw(Spot(9, 25, 2, 0), [(0, 0), (1, 0)]))),
    "another answer below": (NUMBER, lambda pen: (pen.write("25", BOX), pen.write("26", BOX._replace(top=29)))),
    "a minus that meets a bracket": (BRACKETED, stroke_near(Spot(9.2, 25, 2.2, 0))),
    "a one that crosses a rule": (BRACKETED, stroke_near(Spot(20, 30, 0, 3.8))),
    "two lines": (TALL, lambda pen: (pen.write("25", BOX), pen.write("26", BOX._replace(top=29)))),
    "a stacked fraction": (TALL, stacked),
    "a power": (NUMBER, lambda pen: (pen.write("2", Spot(14, 21, 7, 10)), pen.write("3", Spot(19, 20.5, 6, 5)))),
    "a letter": (NUMBER, write("25x")),
    "a percentage": (NUMBER, write("25%")),
    "a faint minus": (NUMBER, beside(-3, 2.5, 2, shade=215)),
    "a short minus": (NUMBER, beside(-1.8, 2.5, 0.6)),
    "a faint point": (NUMBER, beside(-1.5, 4.5, 0.4, shade=190)),
    "a bar above": (TALL, beside(0, -0.8, 6)),
    "one digit struck": (NUMBER, one_digit_struck),
    "a slash": (NUMBER, slashed),
    **{
        f"a {strike} on a lone digit": (
            NUMBER,
            lambda pen, strike=strike: pen.strike(pen.write(pen.dice.choice("0123456789"), BOX), strike),
        )
        for strike in STRIKES
    },
}


@pytest.mark.parametrize("what", DOUBTFUL)
def test_writing_that_could_mean_something_else_is_never_sure(what):
    readings = [read(*DOUBTFUL[what], seed, hand=hand) for seed in range(2) for hand in (pen_stroke, real_hand)]
    assert [each for each in readings if each.is_sure or each.ink == "blank"] == []


def marking(**bubbles):
    """Use each of the pen's methods on its bubbles."""
    return lambda pen: [getattr(pen, method)(each) for method, spots in bubbles.items() for each in spots]


@pytest.mark.parametrize(
    ("field", "act", "expected"),
    [
        (CHOICE, marking(fill=[B]), Reading("written", "B", True)),
        (CHOICE, marking(tick=[B]), Reading("written", "B")),
        (CHOICE, marking(cross=[B]), Reading("written", "B")),
        (CHOICE, marking(fill=[A, B]), Reading("written", "A, B")),
        (CHOICE, marking(fill=[B], tick=[C]), Reading("written", "B, C")),
        (CHOICE, marking(fill=[B], cross_out=[B]), Reading("struck")),
        (CHOICE, marking(fill=[A, B], cross_out=[B]), Reading("written", "A")),
        (TICKS, marking(fill=[A, B]), Reading("written", "A, B", True)),
        (TICKS, marking(fill=[C]), Reading("written", "{}", True)),
        (TICKS, marking(fill=[A, C]), Reading("written", "A, {}")),
        (TICKS, marking(fill=[A, B], cross_out=[A]), Reading("written", "B")),
        (ROWS, marking(fill=[A, B._replace(top=26)]), Reading("written", "A, B", True)),
        (ROWS, marking(fill=[A]), Reading("written", "A")),
    ],
)
def test_bubbles_are_sure_only_when_cleanly_filled_to_make_one_answer(field, act, expected):
    assert {read(field, act, seed, shift=(1, -1), shadow=0.3) for seed in range(2)} == {expected}


def test_without_the_extra_writing_is_left_to_a_person_and_bubbles_are_still_read(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    assert not recogniser.reads_handwriting()
    assert read(PAIR, lambda pen: fill_in(pen, PAIR, None, "[3, 4]")) == Reading("written")
    assert read(CHOICE, marking(fill=[B])) == Reading("written", "B", True)


def test_the_recogniser_turns_telemetry_off_before_its_library_loads_and_never_loads_the_downloader():
    program = """
import os, sys, numpy
def check(event, arguments):
    assert not event.startswith("socket.") or event == "socket.gethostname", event
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ["ORT_DISABLE_TELEMETRY"])  # or it stops here, before the library loads
sys.addaudithook(check)
from autograder.release.scans.reading.recogniser import recognise
recognise(numpy.ones((20, 4), "f"), "01")
print("rapidocr" in sys.modules)
"""
    unset = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    done = subprocess.run([sys.executable, "-c", program], env=unset, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["1", "False"]
