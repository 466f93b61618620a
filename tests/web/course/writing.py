"""An instructor who writes a draft on the site."""

import re
from html import unescape

import tomllib

from tests.course.term import in_days

QUESTION = {"title": "Why", "points": "4", "statement": "Take $x^2$.", "prompt": "Explain.", "answer": "It is convex."}
LATER = f"{in_days(5):%Y-%m-%d}T09:00"


class Writer:
    """An instructor with one draft."""

    def __init__(self, site, title="Quiz 1", source=""):
        self.client, self.root = site.staff(), site.term.root
        self.path = self.client.submit("/teach/drafts", title=title, **{"from": source}).url.path
        self.file = self.root / "drafts" / f"{self.path.rpartition('/')[2]}.toml"

    @property
    def table(self):
        return tomllib.loads(self.file.read_text())

    def form(self, page=""):
        """The hidden fields and the ticks of a page, as a tab that shows it now would send them."""
        text = self.client.get(self.path + page).text
        hidden = re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', text)
        ticks = re.findall(r'name="ask" value="([^"]+)" checked', text)
        return {name: unescape(value) for name, value in hidden} | {"ask": ticks}

    def send(self, page="", shown=None, **fields):
        return self.client.submit(self.path + page, **(shown or self.form(page)) | fields)

    def add(self, *entries):
        for entry in entries:
            self.client.submit("/teach/bank", entry=entry, draft=self.file.stem)
        return self

    def ask(self, **fields):
        return self.send("/question", **QUESTION | fields)

    def publish(self, **fields):
        return self.send("/publish", **{"group": "Homework", "when": "later", "opens": LATER} | fields)
