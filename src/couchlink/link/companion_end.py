"""A companion's end of its datagrams. It is handed the time, and says when it next wants to be called."""

import math
from collections.abc import Callable

from couchlink.lf2.pilot import Pilot
from couchlink.lf2.wire import ROW_SIZE
from couchlink.link.datagrams import (
    ANSWER,
    AUTOMATIC,
    NO_PING,
    NO_RUN,
    PATH,
    PLAY,
    PLAY_DOWN,
    PLAY_UP,
    REPEAT_AFTER,
    TUNNEL,
)
from couchlink.link.line import OUTAGE_SECONDS, Line
from couchlink.link.path import CompanionPath
from couchlink.link.sealing import Sealer

ASK_AGAIN_SECONDS = 0.08  # a little over an exchange, so that a sound line carries one datagram each way
IDLE_SECONDS = 0.25


class CompanionEnd:
    def __init__(
        self, sealer: Sealer, send_udp: Callable[[bytes], None], send_stream: Callable[[bytes], None], now: float
    ) -> None:
        self.line = Line(now)
        self.path = CompanionPath(lambda content: send_udp(sealer.seal(content)), now)
        self.pilot: Pilot | None = None
        self.on_tunnelled: Callable[[bytes], None] | None = None
        self._sealer, self._send_udp, self._send_stream = sealer, send_udp, send_stream
        self._run = NO_RUN
        self._hub_opened = 0
        self._ask_at = now
        self._repeat_at: list[float] = []

    def begin(self, run: int, pilot: Pilot) -> None:
        self._run, self.pilot = run, pilot

    def finish(self) -> None:
        self._run, self.pilot = NO_RUN, None

    def deadline(self) -> float:
        return min(self._ask_at, self.path.next_probe, self._repeat_at[0] if self._repeat_at else math.inf)

    def tick(self, now: float) -> None:
        self.path.tick(self.line.alive(now), now)
        if now >= self._ask_at:
            self.send_news(now, ANSWER)
        elif self._repeat_at and now >= self._repeat_at[0]:
            del self._repeat_at[0]
            self._send(now, 0)

    def send_news(self, now: float, flags: int = 0) -> None:
        """Sends all that the hub has not acknowledged; on a lossy line, again a few milliseconds later."""
        self._send(now, flags)
        self._ask_at = now + (ASK_AGAIN_SECONDS if self.pilot else IDLE_SECONDS)
        urgent = self.path.udp and self.pilot and self.pilot.inputs and not flags
        self._repeat_at = [now + delay for delay in REPEAT_AFTER[: self.line.repeats]] if urgent else []

    def send_sealed(self, content: bytes) -> None:
        (self._send_udp if self.path.udp else self._send_stream)(self._sealer.seal(content))

    def receive(self, datagram: bytes, by_udp: bool, now: float) -> None:
        if (content := self._sealer.open(datagram)) is None:
            return
        if content[0] == PATH and by_udp:
            was_udp = self.path.udp
            self.path.take_answer(content, now)
            if self.path.udp and not was_udp:
                self.send_news(now, ANSWER)
        elif content[0] == TUNNEL and self.on_tunnelled:
            self.on_tunnelled(content)
        elif content[0] == PLAY and len(content) >= PLAY_DOWN.size:
            _, run, echo, highest, opened, inputs, checks, released, first = PLAY_DOWN.unpack_from(content)
            if opened > self._hub_opened and echo:  # else the hub may be talking without hearing us
                self._hub_opened = opened
                self._measure(now - echo, highest, opened, by_udp, now)
            if self.pilot and run == self._run:
                self.pilot.acknowledge(inputs, checks)
                self.pilot.newest = max(self.pilot.newest, released)
                self.pilot.add_rows(first, content[PLAY_DOWN.size :])

    def _measure(self, round_trip: float, highest: int, opened: int, by_udp: bool, now: float) -> None:
        line = self.line
        if not by_udp or now - line.heard > OUTAGE_SECONDS:
            line.forget_loss()
        if by_udp:
            self.path.heard_udp(now)
            line.count(highest + self._sealer.highest, opened + self._sealer.opened, now)
        line.round_trip(round_trip, now)

    def _send(self, now: float, flags: int) -> None:
        line, pilot = self.line, self.pilot
        flags |= line.repeats
        report = (line.ping_ms if line.measured else NO_PING, line.reach_ms, round(100 * line.loss))
        if pilot is None:
            self.send_sealed(PLAY_UP.pack(PLAY, NO_RUN, flags | AUTOMATIC, now, 0, 0, 0, 0, *report, 0))
            return
        flags |= AUTOMATIC if pilot.automatic and pilot.memory else 0
        streams = (pilot.have, pilot.first_input, len(pilot.inputs) // ROW_SIZE, pilot.first_check)
        head = PLAY_UP.pack(PLAY, self._run, flags, now, *streams, *report, pilot.delay)
        self.send_sealed(head + pilot.inputs + pilot.checks)
