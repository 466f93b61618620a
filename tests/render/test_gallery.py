import re

import pytest

from autograder.bank.catalogue import family_names
from tests.places import DOCS

SECTIONS = (DOCS / "gallery.md").read_text(encoding="utf-8").split("\n## ")[1:]


def test_the_gallery_has_every_family():
    assert sorted(section.split()[0] for section in SECTIONS) == sorted(family_names()), "Run `make gallery`"


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.split()[0])
def test_a_family_has_a_small_picture_and_a_link_to_its_manual(section):
    family = section.split()[0]
    assert f"](images/{family}.png)" in section
    picture = (DOCS / "images" / f"{family}.png").read_bytes()
    assert picture.startswith(b"\x89PNG") and len(picture) < 100_000
    ((page, anchor),) = re.findall(r"\]\(([\w/]+\.md)#?([\w-]*)\)", section)
    assert not anchor or f"## {anchor}\n" in (DOCS / page).read_text(encoding="utf-8").replace("`", "")
    assert (DOCS / page).is_file()
