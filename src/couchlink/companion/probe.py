"""Measures the line to a hub, over TCP and UDP, without a key and without a room."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from time import perf_counter

from couchlink.companion import dial
from couchlink.link.address import HubAddress
from couchlink.link.messages import Datagram, Probe, Probed
from couchlink.link.sealing import Sealer
from couchlink.system.ports import Address, UdpSocket

UDP_GAP_SECONDS = 0.02
UDP_WAIT_SECONDS = 1.5  # for the last echo


class Prober:
    def __init__(self, hub: HubAddress, socket: dial.Socket, answer: Probed) -> None:
        self.hub, self.answer = hub, answer
        self.peer: Address = socket.get_extra_info("peername")
        self._socket = socket
        self._sealer = Sealer(answer.session, answer.key_up, answer.key_down)

    async def tcp_ping(self, count: int = 3) -> float:
        """The shortest round trip, in seconds: all others include someone's queue."""
        trips = []
        for _ in range(count):
            sent = perf_counter()
            await dial.ask(self.hub, self._socket, Datagram(self._sealer.seal(b"\0")), Datagram)
            trips.append(perf_counter() - sent)
        return min(trips)

    async def udp_pings(self, count: int) -> list[float]:
        """The round trips of those datagrams that came back."""
        sent: dict[bytes, float] = {}
        trips: list[float] = []
        all_back = asyncio.Event()

        def hear(data: bytes, _source: Address) -> None:
            if (at := sent.pop(self._sealer.open(data) or b"", None)) is not None:
                trips.append(perf_counter() - at)
                if len(trips) == count:
                    all_back.set()

        with contextlib.closing(UdpSocket(("0.0.0.0", 0), hear)) as udp, contextlib.suppress(TimeoutError):
            for number in range(count):
                sent[content := number.to_bytes(2)] = perf_counter()
                udp.send(self._sealer.seal(content), self.peer)
                await asyncio.sleep(UDP_GAP_SECONDS)
            await asyncio.wait_for(all_back.wait(), UDP_WAIT_SECONDS)
        return trips


@contextlib.asynccontextmanager
async def probe(hub: HubAddress, seconds: float = dial.DIAL_SECONDS) -> AsyncIterator[Prober]:
    async with dial.new_http() as http:
        socket = await dial.dial(http, hub, seconds)
        answer = await dial.ask(hub, socket, Probe(), Probed)
        yield Prober(hub, socket, answer)
