"""Third-party files that the bundle carries, since Gradescope's image installs nothing."""

from __future__ import annotations

from collections.abc import Iterator


def library_files() -> Iterator[tuple[str, bytes]]:
    """Each file's path in the zip, and its content."""
    yield from ()
