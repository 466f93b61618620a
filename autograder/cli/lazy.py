"""A group of commands, each of whose modules loads when the command is named."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import click


class LazyGroup(click.Group):
    def __init__(self, *args: Any, places: Mapping[str, str], **kwargs: Any) -> None:
        """Take each command's `module:function` from `places`, by its name."""
        super().__init__(*args, **kwargs)
        self._places = places

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._places)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.load(cmd_name) if cmd_name in self._places else None

    def load(self, name: str) -> click.Command:
        module, function = self._places[name].split(":")
        command: click.Command = getattr(import_module(f"autograder.cli.{module}"), function)
        return command
