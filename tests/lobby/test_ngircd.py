"""The lobby against a real IRC server."""

import asyncio
import json
import subprocess
import sys

import pytest

from couchlink.airfix.finder import Finder
from couchlink.airfix.serverlist import GameFound
from couchlink.lobby import client, events, hosting
from couchlink.lobby.client import Lobby
from couchlink.lobby.place import Login, Place
from couchlink.lobby.typed import obey
from couchlink.system.errors import CouchlinkError
from rig import ngircd
from rig.airfix import StandIns

pytestmark = pytest.mark.skipif(ngircd.PROGRAM is None, reason="needs ngircd")


@pytest.fixture
def server(request):
    with ngircd.Ngircd(cloak=getattr(request, "param", False)) as server:
        yield server


@pytest.fixture
def games():
    with StandIns() as games:
        yield games


class Player:
    def __init__(self, url, name, **options):
        self._events, self.heard = asyncio.Queue(), []
        self.finder = Finder(self._events.put_nowait)
        self.lobby = Lobby(Place.parse(url), name, self.finder, self._hear, **options)
        self.running = asyncio.create_task(self.lobby.run())

    def _hear(self, event):
        self.heard.append(event)
        self._events.put_nowait(event)

    async def next(self, kind):
        async with asyncio.timeout(30):
            while not isinstance(event := await self._events.get(), kind):
                pass
        return event


@pytest.fixture
async def enter(server):
    players = []

    async def enter(name, url=server.url, **options):
        players.append(Player(url, name, **options))
        await players[-1].next(events.Entered)
        return players[-1]

    yield enter
    for player in players:
        player.running.cancel()
        await asyncio.gather(player.running, player.finder.settled(), return_exceptions=True)


async def test_chat_over_tls(server, enter):
    ann = await enter("Ann", server.tls_url, ca_file=server.certificate)
    bob = await enter("Bob")
    assert await ann.next(events.MemberJoined) == events.MemberJoined("Bob")
    assert obey(ann.lobby, "/names") == ["2 here: Ann, Bob"]
    for line in "/me nudges bob", "/msg BOB psst\r\nQUIT", "//slash":
        obey(ann.lobby, line)
    assert [await bob.next(events.Chat) for _ in range(4)] == [
        events.Chat("Ann", "nudges bob", "action", mention=True),
        events.Chat("Ann", "psst", private_with="Ann", mention=True),
        events.Chat("Ann", "QUIT", private_with="Ann", mention=True),
        events.Chat("Ann", "/slash"),
    ]
    with pytest.raises(CouchlinkError, match="nothing was sent"):
        obey(ann.lobby, "/mgs NickServ identify hunter2")
    obey(bob.lobby, "é" * 500)
    obey(bob.lobby, "/quit")
    await bob.running
    await ann.next(events.MemberLeft)
    heard = [event for event in ann.heard if isinstance(event, events.Chat) and not event.own]
    assert "".join(chat.text for chat in heard) == "é" * 500 and ann.lobby.members == ["Ann"]


async def test_what_keeps_us_out_is_named(server):
    plain, tls = f"127.0.0.1:{server.port}", f"localhost:{server.tls_port}"
    for url, options, cause in [
        (server.tls_url, {}, "certificate cannot be trusted"),
        (f"ircs://{tls}/a", {"ca_file": server.certificate}, "mismatch"),
        (f"irc://{plain}/locked?key=wrong", {}, "needs a key"),
        (server.url, {"login": Login("ann", "hunter2")}, "offers no log-in"),
    ]:
        with pytest.raises(CouchlinkError, match=cause):
            await Player(url, "", **options).running


async def test_a_key_and_awkward_nicknames(server, enter):
    url = f"irc://127.0.0.1:{server.port}/LOCKED?key=sesame"
    nicks = [(await enter(name, url)).lobby.nick for name in ("Zoë", "zoe", "The Red Baron", "The Red Baron", "小明")]
    assert nicks[:3] == ["Zoe", "zoe_", "The_Red_B"] and nicks[3].startswith("The_Re") and nicks[4].startswith("Pilot")


async def test_members_with_visible_hosts_are_scanned_on_entering_and_on_joining(server, enter, games):
    games.add("127.9.0.5", name="early"), games.add("127.9.0.6", name="late")
    server.member("Bob", "127.9.0.5")
    ann = await enter("Ann")
    assert (await ann.next(GameFound)).server.name == "early"
    server.member("Cy", "127.9.0.6")
    assert (await ann.next(GameFound)).server.name == "late"


@pytest.mark.parametrize("server", [True], ids=["cloaked"], indirect=True)
async def test_under_a_cloak_a_game_is_found_once_its_host_chooses(enter, games):
    game = games.add("127.0.0.1", name="cloaked")
    host, early = await enter("Host"), await enter("Early")
    await early.finder.settled()
    assert game.probes == []
    obey(host.lobby, "/announce")
    for guest in early, await enter("Late"):
        announcement = (await guest.next(events.Announced)).announcement
        assert (announcement.nick, announcement.server.name) == ("Host", "cloaked")
    obey(host.lobby, "/withdraw")
    await early.next(events.Withdrawn)
    assert early.lobby.announcements == []
    obey(host.lobby, "/announce 127.0.0.1")  # the finder still lists it, and so has no news of it
    assert (await early.next(events.Announced)).announcement.server.name == "cloaked"


@pytest.mark.parametrize("server", [True], ids=["cloaked"], indirect=True)
async def test_an_announced_game_that_does_not_answer_is_not_shown(server, enter, games):
    game, ann = games.add("127.9.0.7", silent=True), await enter("Ann")
    server.member("Liar").send(*(f"PRIVMSG #airfix :{text}" for text in ["[Couchlink] Airfix game at 127.9.0.7", "hi"]))
    await ann.next(events.Chat)
    await ann.finder.settled()
    assert len(game.probes) == 3 and ann.lobby.announcements == []


async def test_a_host_hears_that_their_own_game_is_silent(enter, games, monkeypatch):
    monkeypatch.setattr(hosting, "CHECK_AFTER", 0.1)
    games.add("127.9.0.7", silent=True)
    ann = await enter("Ann")
    obey(ann.lobby, "/announce 127.9.0.7")
    assert "127.9.0.7" in (await ann.next(events.Chat)).text
    assert "does not answer" in (await ann.next(events.Problem)).text


async def test_a_restart_clears_what_was_stale_and_our_announcement_returns(server, enter, invite, monkeypatch):
    monkeypatch.setattr(client, "FIRST_RETRY", 0.2)
    server.member("Stale")
    host, guest = await enter("Host"), await enter("Guest")
    host.lobby.announce(invite)
    await guest.next(events.Announced)
    server.stop()
    waits = [(await guest.next(events.Disconnected)).retry_seconds for _ in range(3)]
    assert waits == sorted(waits) and waits[0] < waits[2]
    assert guest.lobby.members == guest.lobby.announcements == []
    with pytest.raises(CouchlinkError, match="not connected"):
        guest.lobby.say("anyone?")
    server.start()
    assert (await guest.next(events.Announced)).announcement == events.Announcement("Host", invite)
    assert guest.lobby.members == ["Guest", "Host"]


def couchlink(*arguments, typed=""):
    command = [sys.executable, "-m", "couchlink", *map(str, arguments), "--json"]
    result = subprocess.run(command, input=typed, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_the_scan_command(server, games):
    games.add("127.9.0.8", name="Attic")
    server.member("Bob", "127.9.0.8")
    records = couchlink("scan", "--irc", server.tls_url, "--ca-file", server.certificate)
    assert [(record["address"], record["name"]) for record in records] == [("127.9.0.8", "Attic")]


def test_the_lobby_command(server, invite):
    bob = server.member("Bob")
    records = couchlink("lobby", server.url, "--name", "Ann", "--announce", invite, typed="hello\n/quit\n")
    assert invite in bob.expect("PRIVMSG") and bob.expect("PRIVMSG").endswith(":hello")
    assert [record["event"] for record in records[:4]] == ["entered", "chat", "announced", "chat"]
