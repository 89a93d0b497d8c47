"""How the match is going, once a second."""

from couchlink.companion.events import PlayerStatus, Status
from couchlink.lf2.pilot import Pilot
from couchlink.lf2.wire import EXCHANGE_SECONDS
from couchlink.link.companion_end import CompanionEnd
from couchlink.link.messages import Roster

HURRIED_RATE = 150.0  # exchanges a second that a catching-up game gains, until that has been measured


class Meter:
    def __init__(self, pilot: Pilot, member: int) -> None:
        self.moved_at: float | None = None  # of the game's latest packet
        self._pilot, self._member = pilot, member
        self._last: tuple[float, int, int] | None = None  # time, exchange, newest row
        self._gain = HURRIED_RATE

    def status(self, end: CompanionEnd, roster: Roster, now: float) -> Status:
        pilot, alive = self._pilot, end.line.alive(now)
        playing = [entry for entry in roster.members if entry.state == "playing"]
        players = [
            PlayerStatus(
                entry.name,
                entry.seats,
                entry.ping_ms if alive else None,
                pilot.delay if entry.id == self._member else entry.delay,
                entry.loss,
            )
            for entry in playing
        ]
        speed = self._speed(now)
        left = round((pilot.newest - pilot.exchange) / self._gain, 1) if pilot.hurrying else None
        waiting_for = [entry.name for entry in playing if entry.awaited and alive]
        link = "down" if not alive else "udp" if end.path.udp else "websocket"
        return Status(round(speed, 3), pilot.exchange, players, waiting_for, link, left)

    def _speed(self, now: float) -> float:
        """From packet to packet, because a second holds 15 of them or 16."""
        if self.moved_at is None:
            return 0.0
        pilot, before = self._pilot, self._last
        time = max(self.moved_at, now - 2 * EXCHANGE_SECONDS)
        self._last = (time, pilot.exchange - (pilot.packet is None), pilot.newest)
        if before is None or time <= before[0]:
            return 0.0
        rate, room_rate = ((self._last[index] - before[index]) / (time - before[0]) for index in (1, 2))
        if pilot.hurrying:
            self._gain = max(1.0, 0.7 * self._gain + 0.3 * (rate - room_rate))
        return rate * EXCHANGE_SECONDS

    def moved(self, now: float) -> None:
        self.moved_at = now
        if self._last is None:
            self._last = (now, self._pilot.exchange, self._pilot.newest)
