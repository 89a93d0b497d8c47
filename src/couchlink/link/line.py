"""Measures a companion's line to its hub: ping, jitter and loss."""

import math
from collections import deque

from couchlink.link.datagrams import REPEAT_AFTER

LOSS_SECONDS = 20  # a line counts as lossy for this long after a loss
OUTAGE_SECONDS = 1.0
SILENT_SECONDS = 1.5
_KEPT_SAMPLES = 512


class Line:
    def __init__(self, now: float) -> None:
        self.heard = now  # when there was last proof that both directions work
        self.ping_ms = 0
        self.reach_ms = 0  # the ping with room for jitter and loss
        self.loss = 0.0
        self.repeats = 0
        self.measured = False
        self._samples: deque[float] = deque(maxlen=_KEPT_SAMPLES)
        self._slow = math.inf  # the previous interval's slow round trips
        self._counts: deque[tuple[float, int, int]] = deque()
        self._updated = self._back_at = -math.inf

    def alive(self, now: float) -> bool:
        return self.measured and now - self.heard < SILENT_SECONDS

    def round_trip(self, seconds: float, now: float) -> None:
        if self.measured and now - self.heard > OUTAGE_SECONDS:
            self._back_at = now
        self.heard = now
        if 0 <= seconds < 60 and now - seconds >= self._back_at:  # what queued up in an outage is no ping
            self._samples.append(seconds * 1000)
        if self._samples and now - self._updated >= 0.5:
            self._updated, self.measured = now, True
            ordered = sorted(self._samples)
            self._samples.clear()
            self.ping_ms = round(ordered[(len(ordered) - 1) // 2])
            # One bad interval is a hiccup. Only what lasts for two is worth input delay.
            slow, before = ordered[(len(ordered) - 1) * 9 // 10], self._slow
            self._slow = slow
            self.reach_ms = round(min(slow, before) + (2000 * REPEAT_AFTER[0] if self.repeats else 0))

    def count(self, sent: int, arrived: int, now: float) -> None:
        """Takes the running totals of both directions."""
        counts = self._counts
        if not counts or now - counts[-1][0] >= 1:
            counts.append((now, sent, arrived))
            while now - counts[0][0] > LOSS_SECONDS:
                counts.popleft()
        sent, arrived = sent - counts[0][1], arrived - counts[0][2]
        self.loss = min(1.0, max(0, sent - arrived) / max(sent, 20))
        self.repeats = (self.loss > 0) + (self.loss > 0.02) + (self.loss > 0.12)

    def forget_loss(self) -> None:
        """What an outage or a firewall swallowed says nothing about the line afterwards."""
        self._counts.clear()
