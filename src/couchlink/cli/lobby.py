"""`couchlink lobby`: chat in an IRC channel, and hear of its games."""

import asyncio
import contextlib
import time
from typing import Unpack

import click

from couchlink.airfix.finder import Finder, FinderEvent
from couchlink.airfix.serverlist import GameEvent, GameFound
from couchlink.cli import games
from couchlink.cli.console import on_typed_line
from couchlink.cli.irc import IrcOptions, make_lobby, with_irc_options
from couchlink.cli.output import Output, with_output
from couchlink.lobby import events
from couchlink.lobby.typed import obey
from couchlink.lobby.words import alert, sentence
from couchlink.system.errors import CouchlinkError
from couchlink.system.loop import run

NAMES_SHOWN = 30  # on entering; /names shows all


def _words(event: events.LobbyEvent) -> str:
    match event:
        case events.Chat(nick, text, kind, other, own):
            line = {"message": f"<{nick}> {text}", "action": f"* {nick} {text}", "notice": f"-{nick}- {text}"}[kind]
            return f"(private{f', to {other}' if own else ''}) {line}" if other else line
        case events.Entered(members=members):
            more = f" Here: {', '.join(members[:NAMES_SHOWN])}{' and more' if len(members) > NAMES_SHOWN else ''}."
        case events.Announced(events.Announcement(_, invite, server)):
            more = f" To join: couchlink {f'airfix {server.address}' if server else f'join {invite}'}"
        case _:
            more = ""
    return f"-- {sentence(event)}{more}"


async def _chat(url: str, announce: str | None, options: IrcOptions, output: Output) -> None:
    reading = False

    def show(record: object, words: str, ring: bool) -> None:
        output.data(record)
        output.say(f"{time.strftime('%H:%M')} {words}")
        if ring:
            games.ring(output)

    def on_game(event: FinderEvent) -> None:
        if isinstance(event, GameEvent):
            words = f"-- Airfix game, {games.verb(event)}: {games.row(event.server)}"
            show(games.record(event), words, isinstance(event, GameFound))

    def on_event(event: events.LobbyEvent) -> None:
        nonlocal reading
        show(event, _words(event), alert(event, lobby.nick) is not None)
        if isinstance(event, events.Entered) and not reading:  # not sooner, so that lines piped in are not lost
            reading = True
            on_typed_line(on_line, lambda text: on_event(events.Problem(text)))

    def on_line(line: str) -> None:
        try:
            answer = obey(lobby, line)
        except CouchlinkError as error:
            on_event(events.Problem(str(error)))
        else:
            for text in answer:
                output.say(text)

    finder = Finder(on_game)
    lobby = make_lobby(url, options, finder, on_event)
    if announce is not None:
        lobby.announce(announce)
    finding = asyncio.create_task(finder.run())
    try:
        await lobby.run()
    finally:
        finding.cancel()


@click.command()
@click.argument("url", default="")
@click.option(
    "--announce",
    metavar="[INVITE|ADDRESS]",
    is_flag=False,
    flag_value="",
    default=None,
    help="Announce a room or an Airfix game. Alone, it tells the channel this computer's address.",
)
@with_irc_options
@with_output
def command(url: str, announce: str | None, output: Output, **options: Unpack[IrcOptions]) -> None:
    """Chat in an IRC channel, and hear of its games. URL is like ircs://host/channel."""
    with contextlib.suppress(KeyboardInterrupt):
        run(_chat(url, announce, options, output))
