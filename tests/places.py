"""Where the checkout keeps what tests read."""

from pathlib import Path

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
FIXTURES = ROOT / "tests" / "fixtures"


def manual(page):
    """The text of a page of the docs."""
    return (DOCS / page).read_text(encoding="utf-8")
