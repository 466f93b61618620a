"""Numeric parts that are set as multiple choice, answered in real Chromium."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.release.records.course import Course
from tests.web.pages import field, hand_in
from tests.web.servers import serving_release

# By hand: the errors are -3 and -5, so the loss is (9 + 25) / 2 = 17.
ASSIGNMENT = """\
title = "Choices"
choices = 4
[[problems]]
family = "gradient-step"
ask = ["loss.0"]
data = { x = [1, 2], y = [3, 5], theta = [0, 0], rate = 0.1 }
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("choices"), size=1)
    course.write("assignment.toml", ASSIGNMENT)
    course.build()
    course.change("settings", "--show-marks", "now")
    return course


@pytest.fixture(scope="module")
def client(course):
    with serving_release(course.release) as (client, _):
        yield client


def test_the_option_with_the_right_value_is_picked_and_marked_correct(visit, course):
    page = visit(urlsplit(course.json("links")[0]["link"]).path)
    options = field(page, "1.loss.0").locator("label:has([type=radio])")
    expect(options).to_have_count(4)
    values = [float("".join(text.split())[1:]) for text in options.all_text_contents()]
    options.nth(values.index(17)).click()
    hand_in(page)
    expect(page.get_by_text("Correct.", exact=True)).to_be_visible()
