"""How much input delay a computer should use, and when a game should give up a lead."""

import math
from collections import deque
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from couchlink.lf2.match import MAX_DELAY
from couchlink.lf2.wire import EXCHANGE_SECONDS

EXCHANGE_MS = EXCHANGE_SECONDS * 1000
UNNOTICED_MS = 4  # a wait for the others' keys that is not worth an exchange of delay
CALM_MS = 8  # room to spare before the delay is lowered
CALM_SECONDS = 5.0
MAX_CALM_SECONDS = 60.0
MADE_UP_SECONDS = 0.1  # the game makes up this much of a stall, and its clock gives way for the rest


class Distance(NamedTuple):
    """One computer's line to the hub."""

    ping_ms: float
    reach_ms: float  # the ping with room for its jitter and loss
    delay: int = 0
    automatic: bool = True


def needed(reach_ms: float, others: Sequence[Distance]) -> int:
    """Two games hold full speed while their pings add up to less than (d1 + d2 + 2) exchanges.

    Within the last two they wait for each other in every exchange, which makes frames uneven. So no delay
    is used while none is needed for speed, and beyond that, enough that nobody waits.
    """
    far = [other for other in others if reach_ms + other.reach_ms > EXCHANGE_MS * (2 + _fixed(other))]
    shares = [0.0]
    for other in far:
        if not other.automatic:  # what it does not take falls to us
            shares.append(reach_ms + other.reach_ms - 2 * UNNOTICED_MS - EXCHANGE_MS * other.delay)
        elif len(others) == 1:
            shares.append((reach_ms + other.reach_ms) / 2 - UNNOTICED_MS)
        elif reach_ms > EXCHANGE_MS:
            shares.append(reach_ms - UNNOTICED_MS)
    return min(MAX_DELAY, math.ceil(max(shares) / EXCHANGE_MS))


def _fixed(other: Distance) -> int:
    return 0 if other.automatic else other.delay


class AutoDelay:
    """Raises the delay at once and lowers it after a calm, which grows each time that proves too soon."""

    def __init__(self) -> None:
        self.delay = 0
        self._calm = CALM_SECONDS
        self._needed_at = self._lowered_at = -math.inf
        self._most = 0  # needed during this calm

    def update(self, reach_ms: float, others: Sequence[Distance], now: float) -> int:
        if (at_least := needed(reach_ms, others)) > self.delay:
            too_soon = now - self._lowered_at < 2 * self._calm
            self._calm = min(2 * self._calm, MAX_CALM_SECONDS) if too_soon else CALM_SECONDS
            self.delay, self._lowered_at = at_least, -math.inf
        safe = needed(reach_ms + CALM_MS, others)
        if safe >= self.delay:
            self._needed_at, self._most = now, 0
        else:
            self._most = max(self._most, safe)
            if now - self._needed_at >= self._calm:
                self.delay, self._lowered_at = self._most, now
        return self.delay


def fair_wait(own: Distance, others: Sequence[Distance]) -> float:
    """Seconds that a game waits in each exchange when none is ahead. Negative when keys arrive early."""
    cycles = (own.ping_ms + other.ping_ms - EXCHANGE_MS * (own.delay + other.delay) for other in others)
    return max(cycles, default=0.0) / 2000


class Lead:
    """A game that is ahead waits in every exchange, and stays ahead. One longer wait sets its clock back."""

    WINDOW = 15  # exchanges
    NOTICED_SECONDS = 0.005
    WORTH_SECONDS = 0.010
    REST_SECONDS = 3.0
    MAX_REST_SECONDS = 60.0

    def __init__(self) -> None:
        self.fair = math.inf
        self._waits: deque[tuple[float, float]] = deque(maxlen=self.WINDOW)
        self._rest = self.REST_SECONDS
        self._held_at = -math.inf

    def waited(self, seconds: float, now: float) -> None:
        if seconds > MADE_UP_SECONDS:
            self._waits.clear()  # the game's clock has just moved
        else:
            self._waits.append((now, seconds))

    def hold(self, now: float) -> float:
        """How long to keep the game waiting in this exchange; nearly always 0."""
        if len(self._waits) < self.WINDOW or now - self._held_at < self._rest:
            return 0.0
        wait = median(seconds for _, seconds in self._waits)
        if wait < self.NOTICED_SECONDS or wait - self.fair < self.WORTH_SECONDS:
            return 0.0
        pace = (self._waits[-1][0] - self._waits[0][0]) / (self.WINDOW - 1) / EXCHANGE_SECONDS
        if not 0.97 < pace < 1.03:  # in slow motion and under F5 everyone waits
            return 0.0
        again = now - self._held_at < 2 * self._rest
        self._rest = min(2 * self._rest, self.MAX_REST_SECONDS) if again else self.REST_SECONDS
        self._held_at = now
        return MADE_UP_SECONDS + min(wait - self.fair, wait + EXCHANGE_SECONDS / 2)
