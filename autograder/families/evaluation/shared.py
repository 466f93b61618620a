"""What the families on evaluation share: stories of a classifier's test results, and their table of examples."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from autograder.authoring import Table

SUBJECT = "Evaluation and learning theory"
MOST_EXAMPLES = 100
_MOST_ACROSS = 16


class Story(NamedTuple):
    classifier: str
    examples: str
    positive: str
    negative: str


StoryName = Literal["spam", "fraud", "welds", "blight"]
STORIES: dict[StoryName, Story] = {
    "spam": Story("A spam filter", "messages", "spam", "genuine"),
    "fraud": Story("A fraud detector", "card payments", "fraudulent", "honest"),
    "welds": Story("A classifier of X-ray images", "welds", "cracked", "sound"),
    "blight": Story("An app that detects blight", "potato plants", "infected", "healthy"),
}


def opening(story: StoryName | None) -> str:
    if story is None:
        return "A binary classifier is evaluated on a test set."
    return f"{STORIES[story].classifier} is evaluated on a test set of {STORIES[story].examples}."


def examples_across(lines: Mapping[str, Sequence[str]], most: int = _MOST_ACROSS) -> list[Table]:
    """Tables with a numbered column for each example, cut into equal pieces that fit the page."""
    count = len(next(iter(lines.values())))
    pieces = -(-count // most)
    width = -(-count // pieces)
    tables = []
    for start in range(0, count, width):
        places = range(start, min(start + width, count))
        rows = tuple((heading, *(cells[at] for at in places)) for heading, cells in lines.items())
        tables.append(Table(("Example", *(str(at + 1) for at in places)), rows, "l" + "c" * len(places)))
    return tables
