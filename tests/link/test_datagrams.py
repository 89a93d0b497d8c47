import contextlib
import random

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from couchlink.link import datagrams, messages
from couchlink.link.sealing import WINDOW, Sealer
from rig.simulation import Simulation
from rig.standin import in_step

UP, DOWN = b"u" * 32, b"d" * 32


def ends():
    return Sealer(b"12345", UP, DOWN), Sealer(b"12345", DOWN, UP)


def test_each_datagram_opens_once_in_any_order():
    companion, hub = ends()
    sealed = [(companion.seal(b"secret %d" % n), b"secret %d" % n) for n in range(WINDOW)]
    random.Random(1).shuffle(sealed)
    assert not any(b"secret" in datagram for datagram, _ in sealed)
    assert all(hub.open(datagram) == content for datagram, content in sealed)
    assert not any(hub.open(datagram) for datagram, _ in sealed)


def test_one_older_than_the_window_is_refused():
    companion, hub = ends()
    sealed = [companion.seal(b"x") for _ in range(WINDOW + 1)]
    assert [hub.open(sealed[index]) for index in (-1, 0, 1)] == [b"x", None, b"x"]


def test_damaged_reflected_and_foreign_datagrams_change_nothing():
    companion, hub = ends()
    genuine = companion.seal(b"keys")
    for place in range(len(genuine)):
        assert hub.open(genuine[:place]) is None
        assert hub.open(genuine[:place] + bytes([genuine[place] ^ 1]) + genuine[place + 1 :]) is None
    assert companion.open(genuine) is None
    assert hub.open(Sealer(b"12345", b"x" * 32, DOWN).seal(b"keys")) is None
    assert (hub.opened, hub.highest, hub.open(genuine)) == (0, 0, b"keys")


def playing():
    sim = Simulation(3)
    computers = [sim.add(name, ping=0.02) for name in ("Ann", "Bob", "Cy")]
    for computer in computers:
        computer.start_game(loading=0)
    sim.run(0.5)
    return sim, computers


def test_an_address_that_never_answers_gets_no_more_than_it_sent():
    sim, (ann, *_) = playing()
    sent_to_victim, victim = [], ("victim", 9)
    hub_end = ann.member.end
    hub_end._send_udp = lambda data, address: sent_to_victim.append(data) if address == victim else None
    size = 0
    for content in (b"\2", datagrams.PATH_PROBE.pack(2, bytes(8), True), b"\1\1\7" + bytes(40), b"\3" * 10):
        size += len(datagram := ann.end._sealer.seal(content))
        hub_end.receive(datagram, victim, sim.now)
    sim.run(3)
    assert 0 < sum(map(len, sent_to_victim)) <= size


numbers = st.one_of(st.integers(0, 40), st.integers(0, 2**32 - 1))
plausible = st.builds(
    lambda flags, time, have, first, count, check, rest: (
        datagrams.PLAY_UP.pack(1, 1, flags, time, have, first, count, check, 0, 65535, 255, 255) + rest
    ),
    *(st.integers(0, 255), st.floats(), numbers, numbers, st.integers(0, 255), numbers, st.binary(max_size=200)),
)


@given(st.lists(st.one_of(plausible, st.binary(min_size=1, max_size=80)), max_size=8))
def test_whatever_a_companion_seals_the_others_stay_in_step(contents):
    sim, (ann, bob, cy) = playing()
    for content in contents:
        ann.member.end.receive(ann.end._sealer.seal(content), ann.address, sim.now)
    sim.run(1.2)
    assert bob.stopped is cy.stopped is None
    assert in_step(bob.game, cy.game)


@given(st.sampled_from([b"", b"\1\1", b"\2", b"\3"]), st.binary(max_size=120))
def test_whatever_a_hub_seals_the_companion_goes_on(start, content):
    sim, (ann, *_) = playing()
    ann.end.receive(ann.member.end.sealer.seal(start + content), True, sim.now)
    sim.run(0.2)
    assert ann.end.deadline() > sim.now


tags = st.sampled_from([kind.__name__ for kind in (*messages.ToHub.__args__, *messages.FromHub.__args__)])
values = st.one_of(st.integers(-1, 300), st.text(), st.binary(), st.lists(st.binary()), st.none())
fields = st.dictionaries(st.sampled_from(["run", "names", "guest", "text", "data", "token", "verb"]), values)


@given(st.one_of(st.binary(), st.builds(lambda tag, rest: msgspec.msgpack.encode({"type": tag, **rest}), tags, fields)))
def test_any_frame_is_a_message_or_its_error(frame):
    for read in (messages.read_to_hub, messages.read_from_hub):
        with contextlib.suppress(messages.BadMessage):
            assert isinstance(read(frame), messages.Message)
