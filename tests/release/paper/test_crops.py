"""A part's picture shows the words of its options. Places are in millimetres, much as on a letter page."""

import pytest

from autograder.release.paper.copies import Field, Spot
from autograder.release.scans.pictures import answer_area


@pytest.mark.parametrize(
    ("bubbles", "right", "bottom"),
    [
        ([("A", 33.5, 50), ("B", 70.6, 50), ("C", 107.7, 50), ("D", 144.7, 50)], 169.5, 54.2),
        ([("A", 33.5, 50), ("B", 107.8, 50), ("C", 33.5, 57), ("D", 107.8, 57)], 147, 61.2),
        ([("A", 33.5, 50), ("B", 33.5, 62)], 181.8, 71),  # each takes two lines
        ([("high variance", 60.9, 50), ("irreducible measurement noise", 95.4, 50)], 152, 54.2),
        ([("SVM", 141.6, 50), ("WOMM", 162.4, 50)], 182.3, 54.2),
    ],
)
def test_the_last_option_is_whole_and_the_picture_stays_on_the_page(bubbles, right, bottom):
    area = answer_area(Field("1a", 1, "one", tuple(Spot(x, y, 4.2, 4.2, option) for option, x, y in bubbles)))
    assert right <= area.left + area.width <= 194 and area.top + area.height == pytest.approx(bottom, abs=1)
