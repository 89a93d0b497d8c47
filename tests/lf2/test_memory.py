import pytest

from couchlink.lf2 import wire
from couchlink.lf2.memory import At, GameMemory, recognised
from couchlink.lf2.pilot import OutOfStep, Pilot
from rig.standin import CONTROLS, StandIn

NAMES = [b"%d" % seat for seat in range(1, 9)]


def greeted(**options):
    game = StandIn(**options)
    game.hello(wire.GREETING)
    return game


def piloted(game, seats, delay):
    pilot = Pilot(GameMemory(game.ram), seats, False, lambda *_: None)
    pilot.wanted_delay = delay
    pilot.add_rows(0, bytes(wire.ROW_SIZE * 100))
    handshake = pilot.handshake(NAMES, bytes(3001))
    game.begin(handshake[:77], handshake[77:])
    return pilot


def exchange(game, pilot):
    pilot.take_packet(int.from_bytes(game.packet(), "little"), 0)
    game.take(pilot.answer(0))
    return game.history[-1][0]


@pytest.mark.parametrize("address", [At.GREETING, At.SLOTS, At.NAMES + 44, At.SPARE + 27])
def test_any_difference_in_the_layout_is_not_recognised(address):
    game = greeted()
    assert recognised(game.ram, game.own_names)
    game.ram.write(address, b"\x07")
    before = bytes(game.ram.data)
    assert not recognised(game.ram, game.own_names)
    assert game.ram.data == before


@pytest.mark.parametrize("stick", [False, True], ids=["keyboard", "joystick"])
@pytest.mark.parametrize("key", wire.KEYS)
def test_each_key_arrives_after_the_delay_on_its_own_seat(key, stick):
    game = greeted(stick=stick)
    pilot = piloted(game, (2, 7), 3)
    exchange(game, pilot)
    game.hold(key, 1)
    game.hold(wire.UP, 2)
    rows = [exchange(game, pilot) for _ in range(4)]
    assert rows == [bytes(8)] * 3 + [bytes([0, key, 0, 0, 0, 0, wire.UP, 0])]


def test_letting_go_restores_all_that_was_changed():
    game = greeted(stick=True)
    places = [(CONTROLS, 400), (At.SLOTS, 32), (At.NAMES, 88), (At.SPARE, 28), (At.PACE, 4)]
    before = [game.ram.read(*place) for place in places]
    pilot = piloted(game, (1, 2, 3, 4), 2)
    game.hold(wire.JUMP)
    for _ in range(5):
        exchange(game, pilot)
    pilot.memory.set_pace(True, 0)
    assert all(game.ram.read(*place) != old for place, old in zip(places, before, strict=True))
    pilot.memory.let_go()
    assert [game.ram.read(*place) for place in places] == before


def test_a_game_that_uses_other_keys_than_it_was_given_is_caught_at_once():
    game = greeted()
    pilot = piloted(game, (1,), 2)
    exchange(game, pilot)
    game.ram.write(At.SPARE, b"\x64")
    with pytest.raises(OutOfStep, match="exchange 1 "):
        exchange(game, pilot)
