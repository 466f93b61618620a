"""An assignment's text and images on the graded pages, in real Chromium and under the service's own security policy."""

import pytest
from PIL import Image

import autograder
from autograder.release.samples.sample_class import sample_roster
from tests.release.homework import FIRST
from tests.release.records.course import Course
from tests.web.graded.site import Site
from tests.web.pages import PHONE, assert_accessible
from tests.web.servers import serving_release

ASSIGNMENT = """
title = "Notes"
due = 2099-03-06T17:00:00Z
[[problems]]
section = "Lengths"
before = '''
![A grey field](grey.png){width=100%}

::: definition Length
How long a thing is.
:::
'''
family = "custom"
data = { statement = "![Another](grey.png)", parts = [{ id = "a", prompt = "Compute $7^2$.", answer = "49" }] }
after = '''
::: question
Is it odd?
:::
::: answer
It is a secret.
:::
'''
"""


@pytest.fixture
def site(tmp_path):
    Image.new("L", (900, 300), 128).save(tmp_path / "grey.png")
    (tmp_path / "notes.toml").write_text(ASSIGNMENT, encoding="utf-8")
    (tmp_path / "class.csv").write_text(sample_roster(1), encoding="utf-8")
    course = Course(tmp_path)
    autograder.build(tmp_path / "notes.toml", tmp_path / "class.csv", course.release, pdf=False)
    (tmp_path / "grey.png").unlink()
    with serving_release(course.release) as (client, app):
        yield Site(course, client, app)


def test_the_page_shows_text_and_images_and_only_the_solution_has_the_answer(site, visit):
    page = visit(viewport=PHONE)
    assert page.get_by_role("heading", name="Lengths").is_visible() and "Is it odd?" in page.inner_text("main")
    assert page.locator("main img").evaluate_all("all => all.map(each => each.naturalWidth)") == [900, 900]
    assert_accessible(page)
    sheet = site.get(FIRST, "sheet")
    assert "Is it odd?" in sheet.json()["problems"][0]["after_html"]
    assert not any("secret" in text for text in (page.content(), sheet.text, site.page(FIRST, "/solution").text))
    site.settings("--due", "2020-03-06 17:00", "--timezone", "UTC", "--late-days", "0", "--show-solutions", "after-due")
    assert "It is a secret." in site.page(FIRST, "/solution").text
