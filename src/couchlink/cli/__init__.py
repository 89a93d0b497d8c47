"""The `couchlink` command. Each subcommand is the `command` of the module with its name, imported when used."""

import importlib
import sys

import click

from couchlink import __version__
from couchlink.system.errors import CouchlinkError
from couchlink.system.text import printable

COMMANDS = ("hub", "host", "join", "rooms", "replay", "scan", "favourites", "airfix", "lobby")


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"couchlink.cli.{cmd_name}").command
        return command


@click.group(cls=_LazyGroup)
@click.version_option(__version__)
def couchlink() -> None:
    """Play Little Fighter 2 and Airfix Dogfighter online."""


def main() -> None:
    try:
        couchlink(prog_name="couchlink", windows_expand_args=False)
    except CouchlinkError as error:
        click.echo(printable(str(error)), err=True)
        sys.exit(2)
