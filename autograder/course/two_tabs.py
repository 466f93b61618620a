"""Tell whether saving a form would replace a change that its page never showed."""

from collections.abc import Mapping


def clashes(edited: Mapping[str, str], shown: Mapping[str, str], latest: Mapping[str, str]) -> list[str]:
    """The edited fields that someone else has since given yet another value, or removed."""
    return [name for name, text in edited.items() if name not in latest or latest[name] not in (shown.get(name), text)]
