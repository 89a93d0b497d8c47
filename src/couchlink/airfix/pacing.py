"""A token bucket. It is told the time."""

import math


class Bucket:
    """Allows at most `burst + rate * t` takings in any t seconds."""

    def __init__(self, rate: float, burst: int) -> None:
        self._gap = 1 / rate
        self._lead = (burst - 1) * self._gap
        self._full_at = -math.inf

    @property
    def ready_at(self) -> float:
        """When the next taking will be allowed."""
        return self._full_at - self._lead

    def take(self, now: float) -> bool:
        if now < self.ready_at:
            return False
        self._full_at = max(self._full_at, now) + self._gap
        return True
