"""The IRC lobby: its chat, its members and what they announce."""

import asyncio
from typing import Any

from couchlink.app.airfix import AirfixPanel
from couchlink.app.feed import Feed, Line
from couchlink.app.panel import Job, Panel, action, explain, reworded
from couchlink.app.preferences import Preferences, Typed
from couchlink.link.invite import Invite
from couchlink.lobby import events
from couchlink.lobby.client import Lobby
from couchlink.lobby.place import Login, Place, saved_login
from couchlink.lobby.strangers import parse_range
from couchlink.lobby.typed import obey
from couchlink.system.errors import CouchlinkError
from couchlink.system.settings import Settings


class LobbyPanel(Panel):
    def __init__(self, feed: Feed, preferences: Preferences, airfix: AirfixPanel) -> None:
        self.job = Job()
        self._feed, self._preferences, self._airfix = feed, preferences, airfix
        self._lobby: Lobby | None = None
        self._place: Place | None = None
        self._entered = asyncio.Event()
        self._problem = ""
        self._announced_room = ""  # its invite
        self._chat = feed.log("lobby")
        self._changed = feed.topic("lobby", self._state)

    def room_closed(self, code: str) -> None:
        if self._lobby and self._announced_room and Invite.parse(self._announced_room).code == code:
            self._lobby.withdraw()
            self._announced_room = ""
            self._changed()

    @action
    async def connect(self, url: Typed, account: Typed = "", password: Typed = "") -> None:
        place, saved = Place.parse(url), await self._preferences.fresh()
        login = _login(place, account.strip(), password, saved)
        ranges = [parse_range(text) for text in saved.lobby_ranges]
        lobby = await asyncio.to_thread(  # it loads the system's certificates
            Lobby, place, saved.nickname, self._airfix.finder, self._hear, login=login, allowed_ranges=ranges
        )
        if self.job.running:
            raise CouchlinkError("You are in a lobby already. Leave that one first.")
        if place != self._place:
            self._chat.clear()
        self._lobby, self._place, self._problem, self._announced_room = lobby, place, "", ""
        self._entered.clear()
        self._airfix.keep_looking()
        self.job.start(self._run(lobby, url.strip(), login))
        self._changed()

    @action
    async def leave(self) -> None:
        await self.job.stop()

    @action
    async def say(self, text: Typed) -> None:
        for answer in obey(self._inside(), text):
            self._chat.add(Line(answer))
        self._changed()

    @action
    async def announce(self, invite: Typed = "") -> None:
        """A room or, with no invite, an Airfix game on this computer."""
        self._inside().announce(invite)
        self._announced_room = str(Invite.parse(invite)) if invite else ""
        self._changed()

    @action
    async def withdraw(self) -> None:
        self._inside().withdraw()
        self._announced_room = ""
        self._changed()

    def _inside(self) -> Lobby:
        if self._lobby is None:
            raise CouchlinkError("You are not in a lobby.")
        return self._lobby

    async def _run(self, lobby: Lobby, url: str, login: Login | None) -> None:
        remembering = asyncio.create_task(self._remember(lobby.place, url, login))
        try:
            await lobby.run()
        except Exception as error:
            self._problem = explain(error)
        finally:
            remembering.cancel()
            self._lobby = None
            self._changed()

    async def _remember(self, place: Place, url: str, login: Login | None) -> None:
        """Only what has worked is saved. A saved password stays tied to its own server."""

        def changes(saved: Settings) -> dict[str, Any]:
            if login:
                return {"lobby_url": url, "lobby_account": login.account, "lobby_password": login.password}
            return {"lobby_url": url} if not saved.lobby_account or saved_login(place, saved) else {}

        await self._entered.wait()
        try:
            await self._preferences.change(changes)
        except CouchlinkError as error:
            self._chat.add(Line(explain(error), kind="problem"))

    def _hear(self, event: events.LobbyEvent) -> None:
        if isinstance(event, events.Chat):
            self._chat.add(
                Line(event.text, event.nick, event.kind, event.own, event.mention, event.private_with, event.invite)
            )
            if event.mention:
                self._feed.alert("mention", f"{event.nick}: {event.text}", "lobby")
            return
        match event:
            case events.Entered():
                self._entered.set()
            case events.MemberJoined(nick):
                self._feed.alert("member", f"{nick} has joined the lobby.", "lobby")
            case events.Announced(events.Announcement(nick, _, None)) if nick != self._inside().nick:
                self._feed.alert("game", f"{nick} has opened a room.", "lobby")  # the finder tells of Airfix games
        if line := _line(event):
            self._chat.add(line)
        self._changed()

    def _state(self) -> dict[str, object]:
        if (lobby := self._lobby) is None:
            return {"phase": "out", "problem": self._problem}
        return {
            "phase": "in" if lobby.connected else "away" if self._entered.is_set() else "entering",
            "server": lobby.place.host,
            "channel": lobby.place.channel,
            "nick": lobby.nick,
            "topic": lobby.topic,
            "members": lobby.members,
            "announcements": lobby.announcements,
            "announcing": lobby.announcing,
            "announced_room": self._announced_room if lobby.announcing else "",
        }


def _login(place: Place, account: str, password: str, saved: Settings) -> Login | None:
    if password:
        return Login(account, password)
    if account and not ((login := saved_login(place, saved)) and login.account == account):
        raise CouchlinkError(f"Type the password of {account} on {place.host}, or leave the account empty.")
    return saved_login(place, saved) if account else None


def _line(event: events.LobbyEvent) -> Line | None:
    match event:
        case events.Entered(channel, nick):
            return Line(f"You are {nick} in {channel}. Type /help for commands.")
        case events.Disconnected(reason, seconds):
            return Line(f"{reason} Trying again in {seconds:.0f} s.", kind="problem")
        case events.MemberJoined(nick):
            return Line(f"{nick} has joined.")
        case events.MemberLeft(nick, reason):
            return Line(f"{nick} has left{f' ({reason})' if reason else ''}.")
        case events.MemberRenamed(before, nick):
            return Line(f"{before} is now {nick}.")
        case events.Topic(text):
            return Line(f"Topic: {text}")
        case events.Announced(events.Announcement(nick, invite, server)):
            return Line(f"{nick} hosts {f'an Airfix game: {server.name}' if server else 'a room'}.", invite=invite)
        case events.Problem(text):
            return Line(reworded(text), kind="problem")
    return None
