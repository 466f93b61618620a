"""With the real Chromium."""

import io
from dataclasses import replace

import pytest
from pypdf import PdfReader

from autograder.render.pages import Addressee, Renderer
from tests.render.samples import HOSTILE, gallery, sheet_of, step


@pytest.mark.parametrize("solution", [False, True])
def test_a_page_fits_a_phone_loads_nothing_and_keeps_text_as_text(browser, solution):
    page = browser.new_page(viewport={"width": 360, "height": 700}, offline=True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    sheet = replace(gallery(), title=HOSTILE[1], variant='"</style><script>')
    page.set_content(Renderer().html(sheet, Addressee(HOSTILE[1], HOSTILE[0]), solution=solution))
    assert requests == []
    assert page.locator("script, img, a, link").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.inner_text("header bdi") == HOSTILE[1]
    assert set(HOSTILE) <= set(page.locator("td").all_inner_texts())
    assert page.get_by_role("img", name="Seven points").is_visible()
    assert "\\" not in "".join(page.locator("section:first-of-type math").all_text_contents())


def test_each_printed_page_has_the_variant_and_its_number(browser):
    page = browser.new_page(offline=True)
    page.set_content(Renderer().html(gallery(), Addressee()))
    printed = ["".join(each.extract_text().split()) for each in PdfReader(io.BytesIO(page.pdf())).pages]
    assert len(printed) > 1
    assert all(f"VariantK7Q2-M4Page{number}" in text for number, text in enumerate(printed, 1))
    assert "23.25" in "".join(printed)  # the last column of the widest table


def opened(browser, sheet, width=820, solution=False):
    page = browser.new_page(viewport={"width": width, "height": 700}, offline=True)
    page.set_content(Renderer().html(sheet, Addressee(), solution=solution))
    return page


def boxes(page, selector):
    return [each.bounding_box() for each in page.locator(selector).all()]


@pytest.mark.parametrize("solution", [False, True])
@pytest.mark.parametrize("width", [360, 820])
def test_a_long_label_keeps_to_one_line_and_its_column(browser, width, solution):
    steps = tuple(step(label, label=label, prompt="Find it.") for label in ("1a", "12h", "12m", "12aa"))
    page = opened(browser, sheet_of(steps=steps), width, solution)
    assert len({round(box["height"]) for box in boxes(page, ".label")}) == 1
    assert page.locator(".label").evaluate_all("all => all.every(each => each.scrollWidth <= each.clientWidth)")


@pytest.mark.parametrize(
    "tex",
    [
        r"\begin{bmatrix}5 & 9 \\ 9 & 61\end{bmatrix}^{-1}",
        r"\begin{pmatrix}5 \\ 9\end{pmatrix}_i^2",
        r"\bigl[\hat{y}^{(i)} - y^{(i)}\bigr]_i",
        r"1 + \Bigl(\frac{1}{2}\Bigr)^2",
    ],
)
def test_brackets_with_a_script_match(browser, tex):
    page = opened(browser, sheet_of(f"$${tex}$$"))
    opening, *_, closing = boxes(page, '.displayed mo:not([stretchy="false"]):text-matches("[()\\\\[\\\\]]")')
    assert (opening["y"], opening["height"]) == pytest.approx((closing["y"], closing["height"]), abs=0.5)
    scripts = page.locator(".displayed :is(msub, msup, msubsup)")
    assert scripts.evaluate_all("all => all.every(each => each.children.length == 2 + (each.localName == 'msubsup'))")


def test_options_have_the_width_of_the_page_and_a_gap_above(browser):
    spec = {"options": ["A", "B"], "choices": ["long words " * 30, "No"], "variables": ["1", "2"]}
    page = opened(browser, sheet_of(steps=(step("m", "matching", ("A", "B"), prompt="*Match.*", spec=spec),)))
    (part,), (prompt,), (first, last), blanks = (boxes(page, each) for each in (".part", "em", ".choice", ".box"))
    assert first["width"] > 0.8 * part["width"]
    assert first["y"] - prompt["y"] - prompt["height"] > 8
    assert len(blanks) == 2 and all(box["y"] >= last["y"] + last["height"] for box in blanks)


def test_a_box_grows_with_what_is_asked(browser):
    asked = [("vector", (1, 2)), ("vector", (0,) * 8), ("matrix", ((1, 2, 3),) * 3)]
    steps = tuple(step(f"p{index}", kind, value) for index, (kind, value) in enumerate(asked))
    pair, eight, matrix = boxes(opened(browser, sheet_of(steps=steps)), ".box")
    assert eight["width"] > 2 * pair["width"]
    assert matrix["height"] == pytest.approx(3 * pair["height"])
