import asyncio
import contextlib

import pytest

from couchlink.companion.companion import PlayOptions
from couchlink.companion.game_door import GameOptions
from couchlink.hub.hub import Rules
from couchlink.hub.identity import own_identity
from couchlink.hub.server import HubServer
from couchlink.link.address import HubAddress
from couchlink.link.invite import Invite
from couchlink.session import session
from couchlink.session.options import HostOptions
from rig.player import Player
from rig.standin import StandIn, random_hands


class Scene:
    """Hubs, companions and stand-in games on free loopback ports, all ended with the test."""

    def __init__(self, stack):
        self.stack = stack

    async def hub(self, identity=None, host="127.0.0.1", **rules):
        identity, log = identity or own_identity(), []
        server = HubServer(Rules(**rules), identity, ("127.0.0.1", 0), log.append)
        self.stack.push_async_callback(server.close)
        server.log, server.address = log, HubAddress((host,), server.link_port, identity.pin)
        server.door = ("127.0.0.1", await server.open_stock_door(("127.0.0.1", 0)))
        return server

    async def host(self, server, seats=1, **options):
        return await self._enter(session.host, HostOptions(hub=server.address, **options), seats)

    async def join(self, server, code, seats=1):
        return await self._enter(session.join, Invite(server.address, code), seats)

    async def _enter(self, how, where, seats):
        play, events = PlayOptions("Ann", seats, game=GameOptions(memory=False, port=0)), []
        stay = await self.stack.enter_async_context(how(where, play, events.append))
        stay.events, stay.task = events, asyncio.create_task(stay.companion.run())
        self.stack.push_async_callback(asyncio.wait, [stay.task])
        self.stack.callback(lambda: stay.task.cancel() or stay.task.exception())
        return stay

    def game(self, server, fourth="4", name="Bob", source=None):
        player = Player(StandIn(name, fourth, hands=random_hands(name)), server.door, speed=4, source=source)
        self.stack.callback(player.close)
        player.start()
        return player

    @staticmethod
    async def until(test):
        async with asyncio.timeout(30):
            while not (result := test()):
                await asyncio.sleep(0.01)
        return result

    async def play_on(self, *players, exchanges=15):
        goal = max(player.game.exchanges for player in players) + exchanges
        await self.until(lambda: all(player.game.exchanges >= goal or player.error for player in players))
        assert [player.error for player in players] == [None] * len(players)


@pytest.fixture
async def scene():
    async with contextlib.AsyncExitStack() as stack:
        yield Scene(stack)
