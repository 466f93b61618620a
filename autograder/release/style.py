"""How a release's pages look, and whom each is addressed to."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from autograder.release.manifest import Exam, Release, Seat
from autograder.render.pages import Addressee, Layout, Renderer


@dataclass(frozen=True)
class Style:
    """How a release's pages look. Unlike a renderer, it can be sent to a worker process."""

    templates: Path | None
    layout: Layout
    edited: int  # when a template last changed, so that a long-lived process does not keep a stale renderer
    room: float = 0  # for working on a worksheet
    exam: Exam | None = None
    versions: tuple[str, ...] = ()  # of that exam

    @staticmethod
    def of(release: Release, templates: Path | None = None) -> Style:
        """A release's style. `templates` stands in for the release's own copy of them."""
        folder = templates or release.folders.templates
        edited = max((path.stat().st_mtime_ns for path in folder.rglob("*")), default=0)
        layout = Layout(release.paper, release.large_print, release.on_paper, release.in_class)
        versions = release.unnamed if release.exam else ()
        return Style(folder.resolve() if edited else None, layout, edited, release.room, release.exam, versions)

    def for_seat(self, seat: Seat) -> Style:
        layout = replace(self.layout, large_print=True) if seat.large_print else self.layout
        if self.exam and (layout != self.layout or seat.variant not in self.versions):
            return replace(self, layout=layout, exam=replace(self.exam, pages=0))  # the versions' length is not theirs
        return replace(self, layout=layout)


@lru_cache(maxsize=4)
def renderer_for(style: Style) -> Renderer:
    return Renderer(style.templates, style.layout, exam=bool(style.exam))


def addressee_of(seat: Seat) -> Addressee:
    return Addressee(seat.student.name, seat.student.id)
