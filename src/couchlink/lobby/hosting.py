"""Our own announcement: made only when the user asks, then repeated and told to newcomers. No sockets, no clock."""

import math
from ipaddress import IPv4Address

from couchlink.airfix.targets import Target
from couchlink.lobby.events import Problem
from couchlink.lobby.offers import REPEAT, Offer
from couchlink.lobby.session import Session

ANSWER_WITHIN = 90.0  # seconds; our question may first wait behind a full outbox
WHEN_BUSY = 20.0  # seconds until newcomers are told all together, when lines are waiting already


class Hosting:
    """It outlives connections, so that an announcement is made again after reconnecting."""

    def __init__(self) -> None:
        self.wanted = False
        self.deadline = math.inf
        self._given: Offer | None = None  # None: an Airfix game at the address that the server sees
        self._published: Offer | None = None
        self._answer_by: float | None = None  # once we have asked the server for our address

    def want(self, offer: Offer | None) -> None:
        self.wanted, self._given = True, offer
        self._answer_by, self.deadline = None, -math.inf

    def withdraw(self) -> None:
        self.wanted, self.deadline = False, -math.inf

    def disconnected(self) -> None:
        self._published, self._answer_by, self.deadline = None, None, -math.inf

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
            if self._answer_by is None:
                self._answer_by = now + ANSWER_WITHIN
                session.ask_own_address()
            if session.own_hosts is None and now < self._answer_by:
                self.deadline = self._answer_by
                return None
            if (offer := _address_among(session.own_hosts or [])) is None:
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
