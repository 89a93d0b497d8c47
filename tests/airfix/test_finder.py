"""The finder on real sockets. Names are looked up in a table, so that no test asks a name server."""

import asyncio
import socket
import threading

import pytest

from couchlink.airfix.finder import Finder, NameProblem, Refreshed
from couchlink.airfix.resolver import Resolver
from couchlink.airfix.serverlist import GameChanged, GameFound, GameGone
from couchlink.airfix.targets import Target
from rig.airfix import MANY_LOOPBACKS


def target(game):
    return Target(game.address, game.port)


async def test_odd_servers_do_not_hide_the_good_ones(games):
    closed = games.socket("127.0.0.1")
    unreachable = Target(*closed.getsockname())
    closed.close()
    kinds = [{"answer": b"?"}, {"answer": b""}, {"silent": True}, {"name": "lossy", "lose": 2}, {"name": "good"}]
    servers = [games.add(port=0, **kind) for kind in kinds]
    finder = Finder(lambda event: None)
    finder.set_targets("a", [unreachable, *map(target, servers)])
    await finder.settled()
    assert sorted(server.name for server in finder.servers) == ["good", "lossy"]
    assert [len(server.probes) for server in servers[:4]] == [3, 3, 3, 3]


@pytest.mark.skipif(not MANY_LOOPBACKS, reason="Wine and macOS send from 127.0.0.1 alone")
async def test_a_reply_may_come_from_another_port_but_not_from_another_address(games):
    other_port = games.add("127.8.0.3", 0, answer_from=games.socket("127.8.0.3"))
    impostor = games.add("127.8.0.4", 0, answer_from=games.socket("127.8.0.99"))
    finder = Finder(lambda event: None)
    finder.set_targets("a", [target(impostor), target(other_port)])
    await finder.settled()
    assert [server.endpoint for server in finder.servers] == [target(other_port)]


async def test_a_stuck_name_holds_up_nobody_and_a_server_is_told_once(games):
    game, release, events = games.add(port=0), threading.Event(), []

    def look_up(name):
        if name.startswith("stuck"):
            release.wait()
        if name != "good":
            raise socket.gaierror
        return ["127.0.0.1"]

    finder = Finder(events.append, Resolver(look_up, deadline=1))
    names = [*(f"stuck{number}" for number in range(40)), "dead", "good"]
    finder.set_targets("names", [Target(name, game.port) for name in names])
    finder.set_targets("again", [Target("good", game.port), target(game)])
    await finder.settled()
    release.set()
    assert [type(event) for event in events[:2]].count(GameFound) == 1
    problems = {event.name: event.text for event in events if isinstance(event, NameProblem)}
    assert len(events) == 42 and "no such name" in problems["dead"] and "too long" in problems["stuck0"]
    assert list(finder.found("names")) == [Target("good", game.port)]


async def test_strangers_names_are_filtered_after_the_look_up(games):
    game, events = games.add(port=0), []
    finder = Finder(events.append, Resolver(lambda name: ["127.0.0.1"]))
    finder.set_targets("strangers", [Target("innocent", game.port)], allow=lambda address: False)
    await finder.settled()
    assert events == game.probes == []


async def test_watching_tells_of_new_changed_and_gone(games):
    old, late, events = games.add(port=0), games.add(port=0, name="late"), asyncio.Queue()

    async def refreshed():
        told = []
        while not isinstance(event := await events.get(), Refreshed):
            told.append(event)
        return told

    finder = Finder(events.put_nowait)
    finder.set_targets("a", [target(old)])
    running = asyncio.create_task(finder.run(interval=3600))
    assert [event.news for event in await refreshed()] == [False]
    finder.set_targets("b", [target(late)])
    assert await events.get() == GameFound(finder.servers[1], news=True)
    old.players, late.silent = 5, True
    for expected in [GameChanged], [GameGone]:
        finder.refresh_now()
        assert [type(event) for event in await refreshed()] == expected
    assert [server.players for server in finder.servers] == [5]
    running.cancel()


async def test_a_game_leaves_the_list_with_the_last_source_that_names_it(games):
    game, events = games.add(port=0), []
    finder = Finder(events.append)
    for source in "ab":
        finder.set_targets(source, [target(game)])
    await finder.settled()
    finder.set_targets("a", [])
    assert len(finder.servers) == 1
    finder.set_targets("b", [])
    assert [type(event) for event in events] == [GameFound, GameGone]
