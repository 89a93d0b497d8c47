"""Chooses between UDP and the WebSocket, at each end.

A link starts on the WebSocket. The hub uses a UDP address only once a token that it sent there has come back,
and sends it nothing larger than what came from it until then, so it cannot be made to flood a third party.
"""

import math
import secrets
from collections.abc import Callable

from couchlink.link.datagrams import PATH, PATH_PROBE
from couchlink.link.line import OUTAGE_SECONDS
from couchlink.system.ports import Address

PROBE_SECONDS = 0.1  # how soon play resumes after an outage
BLOCKED_PROBE_SECONDS = 2.0  # while the WebSocket works and UDP does not
PATIENCE_SECONDS = 3.0


class CompanionPath:
    def __init__(self, send_probe: Callable[[bytes], None], now: float) -> None:
        self.udp = False
        self.next_probe = now
        self._send_probe = send_probe
        self._token = bytes(8)
        self._heard = self._given_up = now

    def heard_udp(self, now: float) -> None:
        self._heard = now

    def take_answer(self, content: bytes, now: float) -> None:
        if len(content) == PATH_PROBE.size:
            _, token, confirmed = PATH_PROBE.unpack(content)
            if confirmed:
                self.udp, self._heard, self.next_probe = True, now, math.inf
            else:
                self._token = token
                self._probe()

    def tick(self, stream_works: bool, now: float) -> None:
        if self.udp and now - self._heard > OUTAGE_SECONDS:
            self.udp, self.next_probe, self._given_up = False, now, now
        if now >= self.next_probe:
            blocked = stream_works and now - self._given_up > PATIENCE_SECONDS
            self.next_probe = now + (BLOCKED_PROBE_SECONDS if blocked else PROBE_SECONDS)
            self._probe()

    def _probe(self) -> None:
        self._send_probe(PATH_PROBE.pack(PATH, self._token, False))


class HubPath:
    __slots__ = ("_candidate", "_token", "proven")

    def __init__(self) -> None:
        self.proven: Address | None = None
        self._candidate: Address | None = None
        self._token = b""

    def answer(self, content: bytes, address: Address) -> bytes:
        """What to send back for a probe, or for anything else from an address that is not proven."""
        if address == self._candidate and content == PATH_PROBE.pack(PATH, self._token, False):
            self.proven = address
        elif address not in (self.proven, self._candidate):
            self._candidate, self._token = address, secrets.token_bytes(8)
        return PATH_PROBE.pack(PATH, self._token, address == self.proven)
