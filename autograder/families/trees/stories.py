"""Small stories to draw tables from."""

from __future__ import annotations

from dataclasses import dataclass

from autograder.families.trees.table import TableData
from autograder.solver.dice import Dice
from autograder.solver.family import Redraw


@dataclass(frozen=True)
class Story:
    """Values and classes run from least to most favourable, so that a drawn table makes sense."""

    text: str
    target: str
    two_classes: str
    three_classes: str
    three_valued: dict[str, str]
    two_valued: dict[str, str]


STORIES = (
    Story(
        "A bakery has noted how its bread sold on recent days, and wants a decision tree to plan the next batch.",
        "Sales",
        "slow brisk",
        "slow steady brisk",
        {"Weather": "stormy cloudy sunny", "Price": "high usual low"},
        {"Day": "weekday weekend", "Market": "closed open", "Advert": "no yes", "Loaf": "rye sourdough"},
    ),
    Story(
        "A garden centre has recorded how its seedlings grew, and wants a decision tree to advise its customers.",
        "Growth",
        "weak strong",
        "weak fair strong",
        {"Light": "shade dappled full", "Soil": "clay sand loam"},
        {"Watering": "weekly daily", "Pot": "small large", "Fed": "no yes", "Place": "yard greenhouse"},
    ),
    Story(
        "A bus company has logged some recent trips, and wants a decision tree to predict when a bus arrives.",
        "Arrival",
        "late punctual",
        "late punctual early",
        {"Traffic": "heavy medium light", "Sky": "snow rain clear"},
        {"Hour": "peak quiet", "Route": "long short", "Roadworks": "yes no", "Bus": "old new"},
    ),
    Story(
        "A film club has recorded how its screenings went, and wants a decision tree to choose the next film.",
        "Turnout",
        "poor good",
        "poor fair good",
        {"Genre": "horror drama comedy", "Reviews": "bad mixed glowing"},
        {"Length": "long short", "Night": "Monday Friday", "Snacks": "no yes", "Ticket": "paid free"},
    ),
    Story(
        "A birdwatching group has kept notes on its walks, and wants a decision tree to predict what it will see.",
        "Sightings",
        "few many",
        "few some many",
        {"Habitat": "town forest marsh", "Time": "noon dusk dawn"},
        {"Wind": "gusty calm", "Season": "winter spring", "Group": "large small", "Guide": "no yes"},
    ),
    Story(
        "A second-hand shop has listed the bicycles that it sold, and wants a decision tree to predict the next sale.",
        "Sale",
        "slow quick",
        "slow average quick",
        {"Condition": "worn fair mint", "Price": "high middle low"},
        {"Frame": "steel alloy", "Gears": "no yes", "Season": "autumn spring", "Photo": "blurry sharp"},
    ),
)


def draw_table(dice: Dice, rows: int, attributes: int, classes: int) -> TableData:
    """The first attribute has three values and the next four have two, so tables of one size take like work."""
    story = dice.choice(STORIES)
    wide, narrow = dice.shuffled(story.three_valued.items()), dice.shuffled(story.two_valued.items())
    chosen = {name: words.split() for name, words in [wide[0], *narrow, wide[1]][:attributes]}
    ranks = []
    for values in chosen.values():
        spare = rows - 2 * len(values)
        ranks.append(
            dice.shuffled([*range(len(values))] * 2 + [dice.integer(0, len(values) - 1) for _ in range(spare)])
        )

    # Any attribute may matter most, so the winner cannot be guessed from its place.
    pull = [dice.integer(0, 3) for _ in chosen]
    pull[dice.integer(0, attributes - 1)] = 8
    scales = [2 // (len(values) - 1) * weight for values, weight in zip(chosen.values(), pull, strict=True)]
    appeal = [
        sum(scale * column[row] for scale, column in zip(scales, ranks, strict=True)) + dice.integer(0, 26)
        for row in range(rows)
    ]
    names = (story.two_classes if classes == 2 else story.three_classes).split()
    labels = sorted([*range(classes)] * 2 + [dice.integer(0, classes - 1) for _ in range(rows - 2 * classes)])
    label_of = dict(zip(sorted(range(rows), key=appeal.__getitem__), labels, strict=True))
    table = [
        [*(values[column[row]] for values, column in zip(chosen.values(), ranks, strict=True)), names[label_of[row]]]
        for row in range(rows)
    ]
    if len({tuple(row[:-1]) for row in table}) < min(rows // 2, 2**attributes):
        raise Redraw
    return TableData(story=story.text, columns=[*chosen, story.target], rows=table)
