"""Takes one game through a match: its packets in, its inputs and checks out, and replies from the others' rows."""

from collections import deque
from collections.abc import Callable, Sequence

from couchlink.lf2 import wire
from couchlink.lf2.delay import Lead
from couchlink.lf2.ledger import row_at
from couchlink.lf2.memory import GameMemory
from couchlink.lf2.wire import CHECK_SIZE, FKEYS, ROW_SIZE

HURRY_ABOVE = 20  # exchanges behind
HURRY_UNTIL = 2
KEPT_CHECKS = 64  # a player is never this far ahead of the hub, and a watcher's newest are enough


class OutOfStep(Exception):
    """This game has done something that the others will not. The message tells its player what."""


class Pilot:
    def __init__(
        self,
        memory: GameMemory | None,
        seats: Sequence[int],
        late: bool,
        on_exchange: Callable[[int, int], None],
    ) -> None:
        self.memory = memory
        self.seats = seats
        self.first = 0 if seats and not late else None  # the first exchange that it plays
        self.rows = bytearray()  # from the hub; our own input may be missing from them
        self.newest = 0  # how many rows the hub has for us, here or on their way
        self.exchange = 0
        self.inputs = bytearray()  # those that the hub has not acknowledged
        self.first_input = 0
        self.checks = bytearray()
        self.first_check = 0
        self.wanted_delay = 0
        self.automatic = True
        self.catches_up = True
        self.hurrying = False
        self.lead = Lead()
        self.hold_until = 0.0
        self.packet: int | None = None  # unanswered
        self.check = 0  # of that packet
        self._on_exchange = on_exchange  # given each row as the game applied it, and the game's check before that
        self._bits = wire.seat_bits(seats)
        self._committed: deque[int] = deque()  # our input for this exchange and those after it
        self._stray_fkeys = 0
        self._arrived = 0.0
        self._names: Sequence[bytes] | None = None

    @property
    def have(self) -> int:
        return len(self.rows) // ROW_SIZE

    @property
    def playing(self) -> bool:
        return self.first is not None and self.exchange >= self.first

    @property
    def delay(self) -> int:
        return max(0, len(self._committed) - (self.packet is not None))

    def handshake(self, names: Sequence[bytes], table: bytes) -> bytes:
        own_seats = self.seats if self.playing else ()
        if self.memory:
            self.memory.take_seats(own_seats)
            self.memory.show_names(names)
        return wire.handshake(own_seats, names, table)

    def rename(self, names: Sequence[bytes]) -> None:
        self._names = names

    def add_rows(self, first: int, rows: bytes) -> None:
        if first <= (have := self.have):
            self.rows += rows[(have - first) * ROW_SIZE : len(rows) - len(rows) % ROW_SIZE]
            self.newest = max(self.newest, self.have)

    def acknowledge(self, inputs: int, checks: int) -> None:
        """The hub has these. The first `inputs` that it names for a late player is that player's first exchange."""
        if self.first is None and self.seats and inputs:
            self.first = self.first_input = inputs
        if inputs > self.first_input:
            count = min(inputs - self.first_input, len(self.inputs) // ROW_SIZE)
            del self.inputs[: count * ROW_SIZE]
            self.first_input += count
        self._forget_checks(min(checks - self.first_check, len(self.checks) // CHECK_SIZE))

    def take_packet(self, packet: int, now: float) -> None:
        self.packet, self._arrived = packet, now
        self.check = wire.check_of(packet) | (self.memory.position() if self.memory else 0)
        self._add_check()
        if self.memory and self._names:
            self.memory.show_names(self._names)
            self._names = None
        if self.playing:
            self._commit(packet)
            self.hold_until = now + self.lead.hold(now)
            return
        if not self.memory:
            self._stray_fkeys = packet & FKEYS
        elif packet & FKEYS:
            self.memory.hold_back_fkeys()
        while self.first and self.first + len(self._committed) <= self.exchange + self.wanted_delay:
            self._add_input(0)  # a late player comes in with its delay in place, so that nobody waits

    def answer(self, now: float) -> bytes | None:
        """The reply to the game's packet, as soon as there can be one."""
        if self.packet is None or self.exchange >= self.have or now < self.hold_until:
            return None
        if self.playing:
            row = row_at(self.rows, self.exchange) | self._committed.popleft()
            self.lead.waited(now - self._arrived, self._arrived)
            if self.memory:
                self.memory.set_pace(False, row)
        else:
            row = self._follow()
        reply, self.packet = wire.reply(row, self.packet), None
        self._pass(row)
        return reply

    def _pass(self, row: int) -> None:
        self._on_exchange(row, self.check)
        self.exchange += 1

    def _follow(self) -> int:
        memory = self.memory
        behind = self.newest - self.exchange
        if memory and self.catches_up:
            self.hurrying = behind > (HURRY_UNTIL if self.hurrying or self.seats else HURRY_ABOVE)
            if self.hurrying and memory.stays_paused():
                self._skip_pause()
        row = row_at(self.rows, self.exchange)
        if self._stray_fkeys & ~row:
            raise OutOfStep("A spectator's F-key acts on this game alone, so it has left the match.")
        self._stray_fkeys = 0
        if memory:
            last_watched = self.exchange + 1 == self.first
            self.hurrying &= not last_watched
            memory.set_pace(self.hurrying, row)
            if last_watched:  # the seats have been idle for a while, so nothing is lost in handing them over
                memory.take_seats(self.seats)
                if self._committed:
                    memory.feed_keys(0)
        return row

    def _skip_pause(self) -> None:
        """A paused game cannot be hurried, but nothing happens in it either: one reply stands for many exchanges."""
        end = min(self.have, self.first or self.have, self.exchange + 1000) - HURRY_UNTIL
        while self.exchange < end and not (row := row_at(self.rows, self.exchange)) & FKEYS:
            self._pass(row)
            self._add_check()

    def _commit(self, packet: int) -> None:
        memory, committed = self.memory, self._committed
        if memory and committed:
            if (packet ^ committed[0]) & self._bits and not memory.paused():
                raise OutOfStep(f"At exchange {self.exchange} the game used other keys than it was given.")
            if packet & FKEYS:
                memory.hold_back_fkeys()
            row = memory.held_keys() | packet & FKEYS
            wanted = self._delay_now(memory, len(committed))
            # Less delay means leaving one sample out, so it waits for a sample that says nothing new.
            if wanted >= len(committed) or row != committed[-1] & self._bits:
                self._add_input(row)
        else:
            self._add_input(packet & (self._bits | FKEYS))
            wanted = self._delay_now(memory, 0) if memory else 0
        while len(committed) <= wanted:  # more delay holds the keys longer, which presses nothing anew
            self._add_input(committed[-1] & self._bits)
        if memory and len(committed) > 1:
            memory.feed_keys(committed[1])
        elif memory:
            memory.stop_feeding()

    def _delay_now(self, memory: GameMemory, present: int) -> int:
        return present if self.wanted_delay == present or (self.automatic and memory.fast()) else self.wanted_delay

    def _add_input(self, row: int) -> None:
        self._committed.append(row)
        self.inputs += row.to_bytes(ROW_SIZE, "little")

    def _add_check(self) -> None:
        self.checks += self.check.to_bytes(CHECK_SIZE, "little")
        self._forget_checks(len(self.checks) // CHECK_SIZE - KEPT_CHECKS)

    def _forget_checks(self, count: int) -> None:
        if count > 0:
            del self.checks[: count * CHECK_SIZE]
            self.first_check += count
