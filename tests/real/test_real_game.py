import os
import random
import statistics
import time

import psutil
import pytest

from rig.commands import wait_for
from rig.realgame import CHARACTER_SELECT, FIGHT, paused_states, start_fight

pytestmark = pytest.mark.timeout(900)


def brawl(players, seconds, seed=1):
    source = random.Random(seed)
    for process in [game.mash(keys, seconds, source) for game, keys in players]:
        process.wait()


def assert_in_step(*games):
    states = paused_states(*games)
    assert states == [states[0]] * len(games)
    assert states[0]["screen"] == FIGHT
    return states[0]


def report(what, companion, since):
    """Speed is for benchmarks to judge; with -s this shows what the real game reached."""
    statuses = companion.all("status")[since:]
    delays = {player["name"]: player["delay"] for player in statuses[-1]["players"]}
    print(f"\n{what}: speed {statistics.mean(status['speed'] for status in statuses):.3f}, delays {delays}")


def test_three_stock_games_fight_and_two_play_on(lab):
    place = lab.wan.add()
    hub = lab.couchlink(place, "hub", "--players", 3)
    hub.event("hub")
    games = [lab.game(lab.wan.add(delay_ms=delay), name) for name, delay in (("Ann", 5), ("Bob", 15), ("Cy", 25))]
    for game, name in zip(games, ("Ann", "Bob", "Cy"), strict=True):
        game.join(place.address)
        hub.said(f"{name} has seat")
    assert hub.said("Cy has seat 7 with the P3 keys")
    for game in games:
        game.loaded()
    players = list(zip(games, ("P1", "P2", "P3"), strict=True))
    time.sleep(2)
    start_fight(players, computers=1)
    for game, fkeys in zip(games, (["F6", "F8"], ["F5", "F5", "F7"], ["F1", "F2", "F2", "F1"]), strict=True):
        game.tap(*fkeys)
        brawl(players, 4)
    before = assert_in_step(*games)
    assert {4, 5, 6} <= before["fighters"].keys()

    games[0].tap("F1")
    games[1].process.kill()
    hub.said("Bob has left")
    brawl([players[0], players[2]], 5, seed=2)
    assert assert_in_step(games[0], games[2]) != before


def test_a_departed_player_is_backed_out_of_character_selection(lab):
    _, (ann, bob) = lab.room([lab.wan.add(), lab.wan.add(delay_ms=10)])
    ann.tap("P1.attack")
    time.sleep(1)
    ann.tap("P1.attack")
    bob.tap("P1.attack", "P1.attack")  # he has chosen a fighter, but no team
    bob.process.kill()
    time.sleep(2)
    ann.tap("P1.attack", "P1.attack")
    time.sleep(7)
    ann.tap("P1.attack", "P1.attack", "P1.attack", "P1.up", "P1.up", "P1.attack")
    ann.wait(lambda: ann.state()["screen"] == FIGHT, 5, "fight")
    assert 1 not in ann.state()["fighters"]


@pytest.mark.parametrize("udp", [True, False], ids=["udp", "udp blocked"])
def test_a_companion_and_a_stock_game_with_the_code_on_a_separate_hub(lab, udp):
    place, near, far = lab.wan.add(), lab.wan.add(delay_ms=15), lab.wan.add(delay_ms=40)
    far.udp = udp
    hub = lab.couchlink(place, "hub").event("hub")["address"]
    bob = lab.game(far, "Bob")
    bob.open_network_menu()  # so the game holds port 12345 before its companion starts
    host = lab.couchlink(far, "host", "--hub", hub)
    ann = lab.game(near, "Ann", host.event("room")["code"].lower())
    ann.join(place.address)
    bob.join(host.event("ready")["address"])
    host.running()
    players = [(bob, "P1"), (ann, "P1")]
    start_fight(players, computers=1)
    since = len(host.all("status"))
    brawl(players, 10)
    report("mixed room", host, since)
    assert {0, 4} <= assert_in_step(ann, bob)["fighters"].keys()
    assert host.event("status")["link"] == ("udp" if udp else "websocket")
    assert bob.peek(0x44FCC0 + 44, 4) == b"Ann\0"


def test_five_minutes_of_everything_on_a_bad_line(lab):
    far = lab.wan.add(delay_ms=150, loss=0.05)
    (host, guest), games = lab.room([lab.wan.add(), far])
    players, source = [(game, "P1") for game in games], random.Random(3)
    start_fight(players)
    since = len(host.all("status"))
    brawl(players, 30)
    report("300 ms, 5% loss", host, since)
    assert [player["delay"] for player in guest.event("status")["players"]] == [3, 3]

    end, rounds, delays = time.monotonic() + 300, 0, set()
    while time.monotonic() < end:
        rounds += 1
        if rounds % 3 == 0:
            far.delay = source.choice([10, 30, 70, 110, 150, 150]) / 1000
        mashing = [game.mash("P1", 5, source) for game in games]
        source.choice(games).tap("F7")  # heals, so that the fight goes on
        for fkey in source.choice([["F1", "F1"], ["F1", "F2", "F2", "F1"], ["F5", "F5"], ["F6"], ["F8", "F9"]]):
            source.choice(games).tap(fkey, gap=0.7)
        for process in mashing:
            process.wait()
        if rounds % 8 == 0:
            source.choice(games).tap("F4")
            games[0].wait(lambda: games[0].state()["screen"] == CHARACTER_SELECT, 5, "restart")
            time.sleep(1)
            games[0].tap("P1.attack")
            games[0].wait(lambda: games[0].state()["screen"] == FIGHT, 5, "next fight")
        delays.add(guest.event("status")["players"][1]["delay"])
    assert_in_step(*games)
    assert not host.all("end") + guest.all("end")
    assert {0, 3} <= delays

    far.delay = 0.03
    wait_for(lambda: [player["delay"] for player in guest.event("status")["players"]] == [0, 0], 90)


def test_a_killed_game_rejoins_and_the_replay_reaches_the_same_state(lab):
    far = lab.wan.add(delay_ms=100, loss=0.02)
    (host, guest), (ann, bob) = lab.room([lab.wan.add(), far])
    start_fight([(ann, "P1"), (bob, "P1")], computers=1)
    brawl([(ann, "P1"), (bob, "P1")], 4)
    ann.tap("F5", "F7", "F5", "F1", "F2", "F1")
    bob.process.kill()
    brawl([(ann, "P1")], 3)
    ann.tap("F7", "F1")  # and waits for him, paused

    bob = lab.game(far, "Bob")
    bob.join(guest.event("ready")["address"])
    wait_for(lambda: len(guest.all("start")) == 2 and "Play!" in guest.event("step")["text"], 120)
    assert guest.event("start")["seats"] == [2]
    assert any(status["catching_up_seconds"] for status in guest.all("status"))
    before = assert_in_step(ann, bob)
    bob.tap("F1")
    brawl([(bob, "P1")], 4, seed=5)
    state = assert_in_step(ann, bob)
    assert state["fighters"][1] != before["fighters"][1]

    bob.process.kill()
    ann.process.kill()
    place = lab.wan.add()
    replay = lab.couchlink(place, "replay", host.event("end")["replay"], "--fast")
    viewer = lab.game(place, "Vi")
    viewer.join(replay.event("ready")["address"])
    assert replay.wait(120) == 0
    assert replay.said("The replay is over")
    assert viewer.state() == state


def test_eight_games_on_their_own_p1_keys(lab):
    hosts = [lab.wan.add(delay_ms=delay) for delay in (0, 2, 5, 5, 10, 10, 15, 125)]
    companions, games = lab.room(hosts)
    players = [(game, "P1") for game in games]
    time.sleep(8)
    games[0].tap("P1.attack")
    time.sleep(1)
    for _ in range(3):
        for game in games:
            game.tap("P1.attack", gap=0.05)
    time.sleep(2)
    games[0].tap("P1.up", "P1.up", "P1.attack")
    games[0].wait(lambda: games[0].state()["screen"] == FIGHT, 5, "fight")
    since = len(companions[0].all("status"))
    brawl(players, 30)
    report("eight games", companions[0], since)
    assert set(range(8)) <= assert_in_step(*games)["fighters"].keys()
    assert len({game.peek(0x44FCC0, 88).replace(b"\0", b"") for game in games}) == 1


def test_stage_mode(lab):
    _, games = lab.room([lab.wan.add(), lab.wan.add(delay_ms=125, loss=0.02)])
    players = [(game, "P1") for game in games]
    games[0].tap("P1.down", "P1.attack")
    time.sleep(1)
    for game in games:
        game.tap("P1.attack", "P1.attack", "P1.attack")
    time.sleep(7)
    games[0].tap("P1.attack", "P1.up", "P1.up", "P1.attack")
    games[0].wait(lambda: games[0].state()["screen"] == FIGHT, 5, "fight")
    assert games[0].int(0x451160) == 1  # the mode
    brawl(players, 40)
    assert_in_step(*games)


def test_the_companion_starts_the_game_as_its_child_and_remembers_where_it_is(lab, home):
    place, started = lab.wan.add(), []

    def start(game):
        started.append(lab.couchlink(place, "host", "--players", 1, "--game", game.folder, env=game.env, home=home))
        return wait_for(psutil.Process(started[0].process.pid).children)[0]

    ann = lab.game(place, "Ann", start=start)
    ann.join(started[0].event("ready")["address"])
    started[0].running()
    assert started[0].event("start")["seats"] == [1]
    assert str(ann.folder / "lf2.exe") in (home / "settings.toml").read_text()


@pytest.mark.skipif("WINDOWS_PYTHON" not in os.environ, reason="see docs/testing.md")
def test_windows_python_delays_the_real_games_input(lab):
    here, far = lab.wan.add(), lab.wan.add(delay_ms=150, loss=0.05)
    ann, bob = lab.game(here, "Ann", arch="win64"), lab.game(far, "Bob")
    windows = {"program": ("wine", os.environ["WINDOWS_PYTHON"], "-m", "couchlink"), "env": ann.env}
    host = lab.couchlink(here, "host", **windows)
    guest = lab.couchlink(far, "join", host.event("room", 60)["invite"])
    ann.join(host.event("ready")["address"])
    bob.join(guest.event("ready")["address"])
    host.running()
    players = [(ann, "P1"), (bob, "P1")]
    start_fight(players, computers=1)
    since = len(host.all("status"))
    brawl(players, 20)
    report("Windows Python", host, since)
    assert {0, 1} <= assert_in_step(ann, bob)["fighters"].keys()
    assert [player["delay"] for player in guest.event("status")["players"]] == [3, 3]
    assert ann.int(0x44FB20 + 80 + 4) == 0x459F40 - 0x455378  # P1's "up" points at the spare bytes
    host.type("/quit")
    assert host.wait() == 0
    assert ann.int(0x44FB20 + 80 + 4) == ord("W")
