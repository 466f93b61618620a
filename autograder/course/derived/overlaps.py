"""Keep the fingerprints of a release's variants, so that no page has to read the class's sheets."""

from base64 import b64decode, b64encode
from collections.abc import Iterable

from autograder.course.derived.shelf import Shelf
from autograder.release.manifest import Folders, damaged
from autograder.release.overlap import FINGERPRINT_BYTES, Overlaps


class KeptOverlaps(Overlaps):
    """A variant's stored fingerprints are used only while its file has the size and time that it had then."""

    def __init__(self, folders: Folders, shelf: Shelf) -> None:
        super().__init__(folders)
        self._shelf = shelf

    def _expect(self, variants: Iterable[str]) -> None:
        unknown = {variant for variant in variants if variant not in self._known}
        if not unknown:
            return
        stored, fresh = self._shelf.load() or {}, {}
        for variant in unknown:
            stamp, (stored_stamp, packed) = self._stamp(variant), stored.get(variant, (None, ""))
            if stamp == stored_stamp:
                self._known[variant] = _unpacked(packed)
            else:
                fresh[variant] = stamp, b64encode(b"".join(self._of_variant(variant))).decode("ascii")
        if fresh:
            self._shelf.store((self._shelf.load() or {}) | fresh)

    def _stamp(self, variant: str) -> list[int]:
        path = self._folders.variant(variant)
        try:
            status = path.stat()
        except FileNotFoundError:
            raise damaged(path) from None
        return [status.st_size, status.st_mtime_ns]


def _unpacked(packed: str) -> frozenset[bytes]:
    joined = b64decode(packed)
    return frozenset(joined[at : at + FINGERPRINT_BYTES] for at in range(0, len(joined), FINGERPRINT_BYTES))
