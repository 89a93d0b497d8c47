"""Our own announcement: made only when the user asks, then repeated and told to newcomers. No sockets, no clock."""

import math
from ipaddress import IPv4Address

from couchlink.airfix.targets import Target
from couchlink.lobby.events import Problem
from couchlink.lobby.offers import REPEAT, Offer
from couchlink.lobby.session import Session

WHEN_BUSY = 20.0  # seconds until newcomers are told all together, when lines are waiting already


class Hosting:
    """It outlives connections, so that an announcement is made again after reconnecting."""

    def __init__(self) -> None:
        self.wanted = False
        self.deadline = math.inf
        self._given: Offer | None = None  # None: an Airfix game at the address that the server sees
        self._published: Offer | None = None
        self._asked = False

    def want(self, offer: Offer | None) -> None:
        self.wanted, self._given = True, offer
        self._asked, self.deadline = False, -math.inf

    def withdraw(self) -> None:
        self.wanted, self.deadline = False, -math.inf

    def disconnected(self) -> None:
        self._published, self._asked, self.deadline = None, False, -math.inf

    def greet(self, session: Session, nick: str, now: float) -> None:
        if self._published and self.deadline > now:
            if session.outbox.waiting:
                self.deadline = min(self.deadline, now + WHEN_BUSY)
            else:
                session.publish(self._published, now, to=nick)

    def poll(self, session: Session, now: float) -> Problem | None:
        """Call it whenever anything has happened in a session that has entered."""
        offer, problem = self._given, None
        if self.wanted and offer is None:
            if not self._asked:
                self._asked = True
                session.ask_own_address()
            if session.own_hosts is None:
                self.deadline = math.inf
                return None
            if (offer := _address_among(session.own_hosts)) is None:
                self.wanted = False
                problem = Problem("The IRC server does not tell your IPv4 address. Announce the game with its address.")
        offer = offer if self.wanted else None
        if offer != self._published or (offer and now >= self.deadline):
            session.publish(offer, now)
            self._published, self.deadline = offer, now + REPEAT
        if offer is None:
            self.deadline = math.inf
        return problem


def _address_among(hosts: list[str]) -> Target | None:
    for host in hosts:
        try:
            address = IPv4Address(host)
        except ValueError:
            continue
        if not (address.is_unspecified or address.is_reserved):
            return Target(host)
    return None
