"""The `autograder` command. A command's module loads when it is named, and imports what it needs when it runs."""

import io
import sys
from typing import Any

import click

from autograder.cli.lazy import LazyGroup
from autograder.core.errors import InputError

# Under each heading of the help: a command's name, and its module and function.
_MAIN_COMMANDS = {
    "Start here": {"demo": "demo:demo", "list": "problems:list_problems", "solve": "problems:solve"},
    "One assignment": {"init": "init:init", "build": "build:build", "grade": "grade:grade"},
    "A whole term": {"course": "course:course", "serve": "serve:serve"},
}
_OTHER_COMMANDS = {
    "Problems": {"generate": "problems:generate", "check": "check:check", "verify": "verify:verify"},
    "Paper": {
        "print": "handing_out:print_worksheets",
        "scan": "scan:scan",
        "exam": "exam:exam",
        "handout": "handout:handout",
        "marks-table": "paper_marks:marks_table",
        "all-in": "paper_marks:all_in",
    },
    "Handing out": {
        "students": "release:students",
        "key": "release:key",
        "links": "links:links",
        "revoke": "links:revoke",
        "reissue": "handing_out:reissue",
        "large-print": "handing_out:large_print",
    },
    "Changing marks": {
        "regrade": "regrade:regrade",
        "pending": "regrade:pending",
        "override": "regrade:override",
        "settings": "deadlines:settings",
        "extend": "deadlines:extend",
        "excuse": "deadlines:excuse",
        "undo": "regrade:undo",
    },
    "Records": {
        "report": "report:report",
        **{name: f"records:{name}" for name in ("feedback", "log", "attempts", "unusable", "database")},
    },
    "Other systems": {
        "export": "export:export",
        "try-gradescope": "gradescope:try_gradescope",
        "mail-merge": "handing_out:mail_merge",
    },
    "For students": {"practice": "practice:practice", "check-format": "check:check_format"},
}
_SECTIONS = _MAIN_COMMANDS | _OTHER_COMMANDS
_COMMANDS = {name: place for section in _SECTIONS.values() for name, place in section.items()}


class Commands(LazyGroup):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Describe the commands that most people need, and only name the rest."""
        self.describe(_MAIN_COMMANDS, formatter)
        with formatter.section("More, which --help-all describes"):
            formatter.write_dl([(heading, ", ".join(names)) for heading, names in _OTHER_COMMANDS.items()])

    def describe(self, sections: dict[str, dict[str, str]], formatter: click.HelpFormatter) -> None:
        width = max(len(name) for names in sections.values() for name in names)
        for heading, names in sections.items():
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


def _describe_all(ctx: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked and not ctx.resilient_parsing:
        formatter = ctx.make_formatter()
        main.describe(_SECTIONS, formatter)
        click.echo(formatter.getvalue(), nl=False)
        ctx.exit()


@click.group(
    cls=Commands, places=_COMMANDS, name="autograder", context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="autograder", message="autograder %(version)s")
@click.option(
    "--help-all",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_describe_all,
    help="Describe every command.",
)
def main() -> None:
    """Give every student their own machine learning worksheet, and mark the class with one command.

    `autograder COMMAND --help` gives a command's options and examples.
    """
