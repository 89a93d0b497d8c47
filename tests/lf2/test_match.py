import itertools

import pytest

from couchlink.lf2 import match as rules
from couchlink.lf2 import wire
from couchlink.lf2.computer import Computer, Stop
from couchlink.lf2.match import Match

SAME, OTHER = 0x1E | 0x100, 0x1E | 0x100 | 5 << 16


def started(*sharp):
    log, stops = [], {}
    match = Match(b"", 30, log.append, 0)
    players = [
        Computer(f"P{n}", (n + 1,), lambda now: None, lambda stop, n=n: stops.update({n: stop}), True, bool(flag))
        for n, flag in enumerate(sharp)
    ]
    match.start(players, 0)
    return match, players, stops


def at(position):
    return SAME | position << wire.POSITION_AT


@pytest.mark.parametrize(
    ("checks", "dropped"),
    [
        ([at(1), SAME, at(1)], set()),
        ([at(1), at(1), at(2), SAME], {2}),
        ([at(1), at(2)], {0, 1}),
        ([at(1), at(2), SAME], set()),
        ([OTHER, at(1), SAME], {0}),
        ([OTHER | 1 << 40, SAME, SAME], {0}),
        ([OTHER, SAME, SAME, SAME | 1], {0, 1, 2, 3}),
    ],
)
def test_the_verdict_does_not_depend_on_who_reports_first(checks, dropped):
    for order in itertools.permutations(range(len(checks))):
        match, players, stops = started(*(check >> wire.POSITION_AT for check in checks))
        for index in order:
            match.add_check(players[index], checks[index], 0)
        assert set(stops) == dropped


def test_where_positions_tie_the_slip_is_named_and_health_decides():
    match, players, stops = started(1, 1, 0)
    match._say = (log := []).append
    for checks in [(at(1), at(2), SAME)] * 3 + [(at(1), OTHER | at(2), SAME)]:
        for player, check in zip(players, checks, strict=True):
            match.add_check(player, check, 0)
    assert [line[:35] for line in log] == ["P0 and P1 differ from exchange 0: o", "P1 is out at exchange 3: out of ste"]
    assert set(stops) == {1}


def test_release_does_not_wait_for_checks_and_a_verdict_comes_later():
    match, players, stops = started(0, 0, 0)
    for player in players:
        for _ in range(3):
            match.add_input(player, 0, 0)
    assert [player.released for player in players] == [3] * 3
    for player, check in zip(players, (SAME, OTHER, SAME), strict=True):
        match.add_check(player, check, 0)
    assert {number: stop.fault for number, stop in stops.items()} == {1: wire.Fault.HEALTH}


def test_a_departure_settles_a_dispute_that_waited_for_its_vote():
    match, players, stops = started(0, 0, 0, 0)
    for player, check in zip(players, (SAME, OTHER, SAME), strict=False):
        match.add_check(player, check, 0)
    assert not stops
    match.remove(players[3], Stop("Gone."), 0)
    assert set(stops) == {1, 3}


def test_a_player_cannot_press_anothers_keys():
    match, players, _ = started(0, 0)
    match.add_input(players[0], wire.seat_bits(wire.SEATS), 0)
    match.add_input(players[1], 0, 0)
    assert int.from_bytes(match.ledger.rows, "little") == wire.seat_bits([1])


def test_lost_time_is_laid_on_the_player_who_was_last():
    match, (quick, slow), _ = started(0, 0)
    for exchange in range(11):
        match.add_input(quick, 0, exchange * 0.166)
        match.add_input(slow, 0, exchange * 0.166 + 0.1)
    assert (quick.lag, slow.lag) == (0, pytest.approx(1.0, abs=0.05))


def test_a_match_that_races_is_slowed_and_one_that_never_ends_is_ended(monkeypatch):
    monkeypatch.setattr(rules, "MAX_EXCHANGES", rules.MAX_BURST + 400)
    match, (player,), stops = started(0)
    for _ in range(rules.MAX_BURST + 500):
        match.add_input(player, 0, 0)
    assert match.ledger.complete == rules.MAX_BURST
    match.tick(1)
    assert match.ledger.complete == rules.MAX_BURST + rules.MAX_RATE
    match.tick(2)
    match.tick(3)
    assert "longest length" in stops[0].reason
