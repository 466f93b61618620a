"""Drawing by mouse, touch and keyboard, in real Chromium. Places are found from the plot's own numbered axes."""

from urllib.parse import urlsplit

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from autograder.bank import load_problem
from tests.release.homework import FIRST, SECOND, THIRD
from tests.release.records.course import Course
from tests.web.pages import field, hand_in
from tests.web.servers import serving_release

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True}
LOGISTIC, BOUNDARY = "/practice/logistic-drawn/1", "draw.boundary"
ASSIGNMENT = """\
title = "Drawings"
due = 2099-03-06T17:00:00
timezone = "America/New_York"
[[problems]]
family = "svm-solve"
ask = ["draw.*"]
data = { x = [[-5, -4], [1, 1], [-1, 4], [1, -5], [2, -1], [-3, -1]], y = [-1, 1, 1, -1, 1, -1] }
[[problems]]
family = "tree-regions"
ask = ["draw.regions"]
data = { x = [[1, 1], [2, 8], [3, 4], [6, 2], [7, 3], [6, 7], [9, 9]], y = ["a", "a", "a", "b", "b", "c", "c"] }
[[problems]]
family = "knn-regress"
ask = ["draw.curve.1"]
data = { x = [1, 4, 8], y = [2, 9, 5], query = [3], k = [1] }
[[problems]]
family = "centres"
data = {}
[[problems]]
family = "tree-regions"
ask = ["draw.regions"]
data = { x = [[1, 1], [2, 8], [6, 2], [9, 9]], y = [1, 2, 7, 12], task = "regression", alpha = 4, beta = 5 }
"""
CENTRES = """\
from autograder.authoring import *

def solve(data, conventions, work):
    work.say("Two centres have moved.")
    drawings.placed(work, "centres", [[2, 3], [7.5, 6]], Plot((0, 10), (0, 10)), prompt="Mark them.")

FAMILY = Family("Centres", Fields, Fields, Lesson, None, solve)
"""
TICKS = """(svg, anchor) => [...svg.querySelectorAll(`[aria-hidden] > text[text-anchor=${anchor}]`)]
    .map((text) => [text.textContent.replace("−", "-"), new DOMPoint(text.getAttribute("x"), text.getAttribute("y"))])
    .filter(([words]) => /^-?\\d+$/.test(words))
    .map(([words, at]) => [Number(words), at.matrixTransform(svg.getScreenCTM())]).map(([n, at]) => [n, at.x, at.y])"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("drawings"))
    course.write("assignment.toml", ASSIGNMENT)
    course.write("families/centres.py", CENTRES)
    course.build()
    course.change("settings", "--show-marks", "now", "--show-solutions", "never")
    course.homes = {each["student"]: urlsplit(each["link"]).path for each in course.json("links")}
    return course


@pytest.fixture(scope="module")
def client(course):
    with serving_release(course.release) as (client, _):
        yield client


class Board:
    def __init__(self, page, part):
        self.page, self.field = page, field(page, part)
        self.plot, self.typed = self.field.get_by_role("application"), self.field.locator(".typed")

    def pixel(self, at):
        self.plot.evaluate("svg => svg.scrollIntoView({ block: 'center', behavior: 'instant' })")
        across, up = (np.array(self.plot.evaluate(TICKS, anchor)) for anchor in ("middle", "end"))
        # Points' own numbers are text too, so only the lowest row and the leftmost column count.
        across, up = across[across[:, 2] == across[:, 2].max()], up[up[:, 1] == up[:, 1].min()]
        fits = np.polyfit(across[:, 0], across[:, 1], 1), np.polyfit(up[:, 0], up[:, 2], 1)
        return [float(np.polyval(fit, each)) for fit, each in zip(fits, at, strict=True)]

    def drag(self, start, end):
        self.page.mouse.move(*self.pixel(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(end), steps=3)
        self.page.mouse.up()

    def tap(self, *places):
        for at in places:
            self.page.touchscreen.tap(*self.pixel(at))

    def swipe(self, start, end):
        session = self.page.context.new_cdp_session(self.page)
        for kind, at in (("touchStart", start), ("touchMove", np.mean([start, end], axis=0)), ("touchMove", end)):
            x, y = self.pixel(at)
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def keys(self, *keys):
        self.plot.focus()
        for key in keys:
            self.page.keyboard.press(key)

    def press(self, name):
        self.field.get_by_role("button", name=name, exact=True).click()


def check(page):
    page.locator(".group", has=field(page, BOUNDARY)).get_by_role("button", name="Check").click()
    return field(page, BOUNDARY).locator(".verdict")


def crossings():
    intercept, *weights = map(float, load_problem("logistic-drawn").issue(1).data["theta"])
    return [-intercept / weight for weight in weights]


def test_a_boundary_is_drawn_by_pointer_adjusted_and_shown_with_the_key_only_once_right(visit):
    page, (across, up) = visit(LOGISTIC), crossings()
    board = Board(page, BOUNDARY)
    board.drag((-across, 0), (0, -up))
    expect(check(page)).to_contain_text("Check the sign of the intercept")
    expect(board.field.locator(".key *")).to_have_count(0)
    board.drag((-across, 0), (across, 0))
    board.drag((0, -up), (0, up))
    expect(check(page)).to_contain_text("Correct")
    expect(board.field.locator(".key [stroke-dasharray] path")).to_have_count(1)
    expect(board.field.locator(".inks")).to_contain_text("The key")

    drawn = board.typed.input_value()
    board.press("Clear")
    expect(board.typed).to_have_value("")
    board.press("Undo")
    page.reload()
    expect(board.typed).to_have_value(drawn)
    expect(board.field.locator(".own .handle")).to_have_count(2)


def test_a_boundary_is_drawn_by_keyboard_alone_and_each_move_is_announced(visit):
    page, (across, up) = visit(LOGISTIC), crossings()
    board = Board(page, BOUNDARY)

    def walk(distance, forth, back):
        halves, tenths = divmod(round(10 * abs(distance)), 5)
        key = forth if distance > 0 else back
        return [key] * halves + [f"Shift+{key}"] * tenths

    field(page, "boundary").locator(".typed").focus()
    for _ in range(3):  # past Check and Hint
        page.keyboard.press("Tab")
    expect(board.plot).to_be_focused()
    board.keys("End", "Enter")
    expect(board.field.get_by_role("status")).to_have_text("Point at (8, 0). Now mark a second point on the line.")
    board.keys("Delete", *["ArrowLeft"] * 16, *walk(across, "ArrowRight", "ArrowLeft"), "Enter")
    board.keys("Home", *["ArrowRight"] * 16, *walk(up, "ArrowUp", "ArrowDown"), "Space")
    expect(board.typed).to_have_value(f"through ({round(across, 1):g}, 0) and (0, {round(up, 1):g})")
    expect(board.field.locator(".cursor")).to_be_visible()
    expect(board.field.locator(".verdict")).to_have_count(0)
    assert [each["id"] for each in Axe().run(page).response["violations"] if each["impact"] != "minor"] == []
    expect(check(page)).to_contain_text("Correct")


def test_what_is_typed_is_drawn_with_script_and_without(visit):
    board = Board(visit(LOGISTIC), BOUNDARY)
    board.typed.fill("y = x/2 + 1")
    handle = board.field.locator(".own .handle").last
    expect(handle).to_be_visible()
    wanted, box = board.pixel((8, 5)), handle.bounding_box()
    assert np.allclose([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2], wanted, atol=2)
    board.typed.fill("y = x^2")
    expect(board.field.locator(".own .handle")).to_have_count(0)

    page = visit(LOGISTIC, java_script_enabled=False)
    field(page, BOUNDARY).locator(".typed").fill("x1 = 100 x2")
    expect(check(page)).to_contain_text("Incorrect")
    expect(field(page, BOUNDARY).locator(".own path")).to_have_count(1)
    expect(field(page, BOUNDARY).locator(".tools")).to_be_hidden()


def test_every_tool_works_by_touch_on_a_phone(visit, course):
    page = visit(course.homes[FIRST], **PHONE)
    Board(page, "1.draw.support").tap((1.2, -5.1), (1, 1), (2, -1), (-3, -0.8), (1, 1))
    Board(page, "1.draw.boundary").swipe((-4.5, 3), (2.5, -4))
    Board(page, "1.draw.margins").tap((2.1, -1), (-3, 4.1), (1, -5), (-3.1, -0.9))
    regions = Board(page, "2.draw.regions")
    regions.swipe((0.2, 0.2), (4, 9.8))
    regions.press("b")
    regions.tap((4.3, 0), (10, 5))
    regions.press("c")
    regions.swipe((9.8, 9.8), (4, 5.2))
    curve = Board(page, "3.draw.curve.1")
    for start, end in (((0, 2.1), (2.4, 2.6)), ((2.7, 9), (6, 9)), ((9, 4.9), (6.2, 5))):
        curve.swipe(start, end)
    expect(curve.typed).to_have_value("2 if x1 <= 2.5; 9 if 2.5 < x1 <= 6; 5 if x1 > 6")
    Board(page, "4.centres").tap((7.5, 6.1), (5, 5), (2, 3))
    values = Board(page, "5.draw.regions")
    values.tap((0, 0), (4, 10))
    expect(values.field.get_by_role("status")).to_contain_text("Type the region's value first")
    for value, start, end in (("12", (0, 0), (10, 10)), ("7", (0, 0), (10, 5)), ("3/2", (0, 0), (4, 10))):
        values.field.get_by_label("Value", exact=True).fill(value)
        values.swipe(start, end)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert hand_in(page) == ["Correct."] * 7


def test_every_other_tool_works_by_keyboard(visit, course):
    page = visit(course.homes[SECOND])
    support = Board(page, "1.draw.support")
    support.keys("Enter", "Delete", "ArrowRight", "Enter", "End", "Space")
    expect(support.field.get_by_role("status")).to_have_text("Point 5 at (2, -1), circled.")
    expect(support.typed).to_have_value("{5, 6}")
    regions = Board(page, "2.draw.regions")
    regions.keys("Enter", "Home", "PageUp", "Enter", "End", "Enter", "PageDown", "ArrowLeft", "Enter")
    expect(regions.typed).to_have_value("a if x1 > 9.5; a if x1 <= 5 and x2 > 5")
    regions.keys("End", "Delete")
    expect(regions.typed).to_have_value("a if x1 <= 5 and x2 > 5")
    curve = Board(page, "3.draw.curve.1")
    curve.keys("Enter", "Home", "Enter", "ArrowUp", "Enter", "ArrowRight", "ArrowRight", "Enter")
    expect(curve.typed).to_have_value("6.5 if x1 <= 1; 6 if 1 < x1 <= 5")
    curve.keys("Control+z")
    expect(curve.typed).to_have_value("6 if x1 <= 5")
    centres = Board(page, "4.centres")
    centres.keys("Enter", "Shift+ArrowLeft", "PageUp", "Enter", "ArrowDown", "Enter")
    expect(centres.typed).to_have_value("(5, 5), (4.9, 9.5)")


def test_a_receipt_has_the_drawing_and_has_the_key_only_once_solutions_are_shown(visit, course):
    page = visit(course.homes[THIRD])
    typed = {
        "1.draw.support": "(1, 1), (2, -1)",
        "1.draw.margins": "x1 + x2 = 1; x2 = -3",
        "2.draw.regions": "a: x < 4\nb: y < 8\nelse c",
        "3.draw.curve.1": "2 for x < 4; 9 for x < 8; else 5",
        "4.centres": "(2, 3), (6, 4)",
    }
    for part, text in typed.items():
        Board(page, part).typed.fill(text)
        expect(field(page, part).locator(".own > .ink").first).to_be_attached()
    assert "stroke-dasharray" not in page.content()
    hand_in(page)
    expect(page.get_by_role("img", name="Your drawing")).to_have_count(len(typed))
    assert "stroke-dasharray" not in page.content() and "The key" not in page.content()
    course.change("settings", "--show-solutions", "now")
    page.reload()
    course.change("settings", "--show-solutions", "never")
    expect(page.get_by_role("img", name="The key")).to_have_count(7)
