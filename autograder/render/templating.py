"""The Jinja settings and filters that sheets, the report and the service share."""

from typing import Any

import jinja2

from autograder.render import html


def environment(loader: jinja2.BaseLoader, **settings: Any) -> jinja2.Environment:
    return jinja2.Environment(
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
