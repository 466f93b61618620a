"""Which spare variant goes to a student whom the release does not know."""

import hashlib
from collections.abc import Sequence


def spare_for(email: str, spares: Sequence[str]) -> str:
    """Choose this email's variant from `spares`, which must not be empty. Two emails may get the same one.

    An uploaded bundle and a later `build` each work this out alone, so the rule must never change.
    """
    digest = hashlib.sha256(email.strip().casefold().encode("utf-8", "replace")).digest()
    return spares[int.from_bytes(digest, "big") % len(spares)]
