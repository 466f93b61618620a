"""The `autograder` command. A command's module loads when it is named, and imports what it needs when it runs."""

import io
import sys
from typing import Any

import click

from autograder.cli.lazy import LazyGroup
from autograder.core.errors import InputError

# Under each heading of the help: a command's name, and its module and function.
SECTIONS = {
    "Start here": {"demo": "demo:demo", "init": "init:init", "list": "problems:list_problems"},
    "One problem": {
        "solve": "problems:solve",
        "generate": "problems:generate",
        "check": "check:check",
        "verify": "verify:verify",
    },
    "A term": {"course": "course:course"},
    "A class": {
        "build": "build:build",
        "students": "release:students",
        "key": "release:key",
        "grade": "grade:grade",
        "scan": "scan:scan",
        "report": "report:report",
    },
    "Handing out": {
        "print": "handing_out:print_worksheets",
        "mail-merge": "handing_out:mail_merge",
        "links": "links:links",
        "revoke": "links:revoke",
        "reissue": "handing_out:reissue",
        "large-print": "handing_out:large_print",
        "exam": "exam:exam",
        "handout": "handout:handout",
    },
    "Changing marks": {
        "regrade": "regrade:regrade",
        "pending": "regrade:pending",
        "override": "regrade:override",
        "marks-table": "paper_marks:marks_table",
        "all-in": "paper_marks:all_in",
        "settings": "deadlines:settings",
        "extend": "deadlines:extend",
        "excuse": "deadlines:excuse",
        "undo": "regrade:undo",
    },
    "Records": {name: f"records:{name}" for name in ("log", "attempts", "unusable", "feedback", "database")},
    "Other systems": {"export": "export:export", "try-gradescope": "gradescope:try_gradescope"},
    "For students": {"practice": "practice:practice", "serve": "serve:serve", "check-format": "check:check_format"},
}
_COMMANDS = {name: place for section in SECTIONS.values() for name, place in section.items()}


class Commands(LazyGroup):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for heading, names in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), self.load(name).get_short_help_str(70)) for name in names])

    def main(self, *args: Any, **kwargs: Any) -> Any:
        _tolerate_any_locale()
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            outcome = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            raise  # click ends quietly
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            raise click.ClickException(_explain(error)) from error
        return outcome


def _tolerate_any_locale() -> None:
    """Write redirected output as UTF-8, since we may read it back. A terminal keeps its own encoding."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")


def _explain(error: OSError) -> str:
    place = error.filename2 or error.filename
    cause = f"{place}: {error.strerror}." if place else f"{error.strerror or error}."
    if isinstance(error, PermissionError):
        return f"{cause} Close it if it is open in another program, or check who may use it."
    return f"{cause} Check the path." if isinstance(error, (FileNotFoundError, NotADirectoryError)) else cause


@click.group(
    cls=Commands, places=_COMMANDS, name="autograder", context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="autograder", message="autograder %(version)s")
def main() -> None:
    """Give every student their own machine learning worksheet, and mark the class with one command.

    \b
      autograder demo              see it all on a sample class
      autograder init homework1    start your own assignment
      autograder COMMAND --help    options and examples
    """
