"""The Jinja settings and filters that sheets, the report and the service share."""

from typing import Any

import jinja2

from autograder.render.text import html


class Compiled(jinja2.BytecodeCache):
    """Compiled templates, for environments of the same settings to share. Jinja drops one whose text has changed."""

    def __init__(self) -> None:
        self._kept: dict[str, bytes] = {}

    def load_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        bucket.bytecode_from_string(self._kept.get(bucket.key, b""))

    def dump_bytecode(self, bucket: jinja2.bccache.Bucket) -> None:
        self._kept[bucket.key] = bucket.bytecode_to_string()


class _Environment(jinja2.Environment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """Find a dictionary's entry at once, where Jinja would first raise and catch an error."""
        if type(obj) is dict and attribute in obj and not hasattr(dict, attribute):
            return obj[attribute]
        try:
            return getattr(obj, attribute)
        except AttributeError:
            return self.getitem(obj, attribute)


def environment(loader: jinja2.BaseLoader, **settings: Any) -> jinja2.Environment:
    return _Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        **settings,
    )


def html_environment(loader: jinja2.BaseLoader, **settings: Any) -> jinja2.Environment:
    made = environment(loader, autoescape=True, **settings)
    made.filters.update(inline=html.inline, markdown=html.paragraphs, maths=html.maths)
    return made
