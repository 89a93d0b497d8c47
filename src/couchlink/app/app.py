"""Puts the panels together behind one page, and takes them down again."""

import asyncio
from typing import Self

from couchlink.app.airfix import AirfixPanel
from couchlink.app.continuing import ContinuingPanel
from couchlink.app.copies import CopiesPanel
from couchlink.app.feed import Feed
from couchlink.app.hubs import HubsPanel
from couchlink.app.library import LibraryPanel
from couchlink.app.lobby import LobbyPanel
from couchlink.app.opening import OpeningPanel
from couchlink.app.panel import Panel, action
from couchlink.app.preferences import Preferences
from couchlink.app.recent import RecentPanel
from couchlink.app.replays import ReplaysPanel
from couchlink.app.room import RoomPanel
from couchlink.app.server import PageServer
from couchlink.app.turns import TurnsPanel


class App(Panel):
    def __init__(self, server: PageServer, quitting: asyncio.Event) -> None:
        self._server, self._quitting = server, quitting
        self._feed = feed = Feed()
        self._preferences = preferences = Preferences(feed)
        hubs, airfix = HubsPanel(feed, preferences), AirfixPanel(feed, preferences)
        lobby = LobbyPanel(feed, preferences, airfix)
        room = RoomPanel(feed, preferences, hubs, lobby.room_changed, lobby.room_closed, airfix.follow_room)
        replays = ReplaysPanel(feed, preferences, room, library := LibraryPanel())
        self.opening = OpeningPanel(feed, replays.watch_file)
        self._working = room, replays, lobby, airfix
        self._panels: dict[str, Panel] = {
            "app": self,
            "settings": preferences,
            "hubs": hubs,
            "copies": CopiesPanel(preferences),
            "room": room,
            "recent": RecentPanel(feed),
            "replays": replays,
            "library": library,
            "opening": self.opening,
            "turns": TurnsPanel(room),
            "continuing": ContinuingPanel(feed, preferences, room, library),
            "airfix": airfix,
            "lobby": lobby,
        }

    async def __aenter__(self) -> Self:
        await self._preferences.reload()
        await self.opening.follow_program()
        self._server.attach(self._feed, self._panels)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._server.close()  # first, so that no page starts more work
        await asyncio.gather(*(panel.job.stop() for panel in self._working))

    @action
    async def quit(self) -> None:
        self._quitting.set()
