"""Arguments and options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from autograder.course.sharing.releases import caught_up

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


def _all_cores() -> int:
    from autograder.release.workers import all_cores  # slow to import, and most commands have no --jobs

    return all_cores()


def bank_names(context: click.Context, argument: click.Parameter, typed: str) -> list[CompletionItem]:
    """Completes a bank name, or failing that a path."""
    from click.shell_completion import CompletionItem

    from autograder.resources import shipped

    names = sorted(file.stem for file in shipped("problem_bank").rglob("*.toml") if file.stem.startswith(typed))
    return [CompletionItem(name) for name in names] or [CompletionItem(typed, type="file")]


def _caught_up(context: click.Context, argument: click.Parameter, root: Path) -> Path:
    """A release in a course may have been changed on another machine."""
    return root if context.resilient_parsing else caught_up(root)


PATH = click.Path(path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

problem = click.argument("problem", shell_complete=bank_names)
release = click.argument("release", type=PATH, callback=_caught_up)
course = click.argument("folder", type=PATH, metavar="DIR")
students = click.argument("students", nargs=-1, metavar="[STUDENT]...")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines and nothing else.")
no_pdf = click.option("--no-pdf", is_flag=True, help="Skip typesetting. HTML and LaTeX are always written.")
database = click.option(
    "--database",
    envvar="AUTOGRADER_DATABASE",
    show_envvar=True,
    metavar="URL",
    help="Such as postgresql://user@host/name.  [default: where the release keeps its records]",
)
url = click.option(
    "--url",
    envvar="AUTOGRADER_URL",
    show_envvar=True,
    default="http://127.0.0.1:8000",
    show_default=True,
    metavar="URL",
    help="Where students reach the service.",
)
final = click.option(
    "--final", is_flag=True, help="Count all work that is not handed in as 0, even if it is not yet due."
)
seed = click.option(
    "--seed", type=int, default=0, metavar="N", show_default=True, help="Which variant; the same in every command."
)
jobs = click.option(
    "--jobs",
    type=click.IntRange(min=1),
    default=_all_cores,
    metavar="N",
    help="Processes to use for a large class.  [default: one a core]",
)


def out(help: str, *, required: bool = False) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    return click.option("-o", "--out", type=PATH, required=required, metavar="FILE", help=help)
