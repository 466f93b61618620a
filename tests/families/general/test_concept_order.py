"""Options that a shuffle must leave in place."""

import json

import pytest

import autograder


@pytest.fixture
def drawn(tmp_path):
    def questions(body):
        path = tmp_path / "quiz.toml"
        path.write_text(
            f'family = "concept"\n[[data.questions]]\nid = "q"\nprompt = "Which?"\n{body}', encoding="utf-8"
        )
        return [autograder.solve(path, seed=seed)["data"]["questions"][0] for seed in range(40)]

    return questions


@pytest.fixture
def places(drawn):
    def places_of(*texts, pins=()):
        """The places that each option takes over many draws."""
        body = "".join(
            f'[[data.questions.options]]\ntext = {json.dumps(text)}\nwhy = "So."\nright = {json.dumps(not place)}\n'
            + "".join(f"pin = {json.dumps(pin)}\n" for each, pin in pins if each == place)
            for place, text in enumerate(texts)
        )
        orders = [[option["text"] for option in question["options"]] for question in drawn(body)]
        return [{order.index(text) for order in orders} for text in texts]

    return places_of


@pytest.mark.parametrize(
    "text",
    [
        "None of the above",
        "*All of the above.*",
        "NONE OF THESE",
        "All the above",
        "None of the above is a kernel",
        "None of the other options",
        "More than one of the above",
        "Neither",
    ],
)
def test_an_option_about_the_others_stays_last(places, text):
    assert places("Gain", "Depth", "Recall", text) == [{0, 1, 2}] * 3 + [{3}]


@pytest.mark.parametrize("text", ["Both A and B", "(a) and (b) only", "Neither A nor B is a kernel", "A, but not B"])
def test_options_that_are_named_by_letter_keep_their_letters(places, text):
    assert places("Gain", "Depth", text, "Recall", "Bias") == [{0}, {1}, {2}, {3, 4}, {3, 4}]


def test_what_is_above_stays_above(places):
    assert places("Gain", "Depth", "Both of the above", "Recall", "Bias") == [{0, 1}, {0, 1}, {2}, {3, 4}, {3, 4}]


@pytest.mark.parametrize(
    "text",
    ["All points above the line", "All those with $a > 0$", "A tree", "$a$ and $b$", "None of the weights change"],
)
def test_an_ordinary_option_moves(places, text):
    assert places("Gain", "Depth", text) == [{0, 1, 2}] * 3


def test_an_author_pins_an_option_or_frees_it(places):
    assert places("Gain", "It depends", "Depth", pins=[(1, True)]) == [{0, 2}, {1}, {0, 2}]
    assert places("Gain", "Depth", "Neither", pins=[(2, False)]) == [{0, 1, 2}] * 3


def test_none_of_the_above_is_the_last_match(drawn):
    matches = ("None of the above", "Regression", "Classification")
    body = "".join(
        f'[[data.questions.pairs]]\nitem = "{n}"\nmatch = "{each}"\nwhy = "So."\n' for n, each in enumerate(matches)
    )
    assert {tuple(question["matches"]) for question in drawn(body)} == {
        ("Regression", "Classification", "None of the above"),
        ("Classification", "Regression", "None of the above"),
    }
