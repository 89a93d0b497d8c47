"""Sets a pilot's input delay and fair wait from its own line and the roster."""

from couchlink.lf2.delay import EXCHANGE_MS, AutoDelay, Distance, fair_wait
from couchlink.lf2.pilot import Pilot
from couchlink.link.line import Line
from couchlink.link.messages import Entry, Roster


class Steering:
    def __init__(self, pilot: Pilot, fixed_delay: int | None, member: int) -> None:
        self._pilot, self._member = pilot, member
        self._auto = AutoDelay()
        pilot.automatic, pilot.wanted_delay = fixed_delay is None, fixed_delay or 0

    def update(self, line: Line, roster: Roster, now: float) -> None:
        pilot = self._pilot
        others = [_distance(entry) for entry in roster.members if entry.state == "playing" and entry.id != self._member]
        if pilot.automatic:
            pilot.wanted_delay = self._auto.update(line.reach_ms, others, now)
        if others:
            pilot.lead.fair = fair_wait(Distance(line.ping_ms, line.reach_ms, pilot.delay), others)


def _distance(entry: Entry) -> Distance:
    # A stock game sends once a round trip, so what its ping has above one exchange no delay can make up.
    reach_ms = min(entry.reach_ms, EXCHANGE_MS) if entry.stock else entry.reach_ms
    return Distance(entry.ping_ms or entry.reach_ms, reach_ms, entry.delay, entry.automatic)
