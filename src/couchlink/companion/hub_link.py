"""A companion's connection to its hub: keeps the WebSocket up, and carries the datagrams."""

import asyncio
import contextlib
import math
from collections import deque
from collections.abc import Callable
from time import perf_counter

from couchlink.companion import dial
from couchlink.link import messages
from couchlink.link.address import HubAddress
from couchlink.link.companion_end import CompanionEnd
from couchlink.link.line import SILENT_SECONDS
from couchlink.link.messages import Datagram, FromHub, Join, Leave, Message, Moved, Open, Resume, Welcome
from couchlink.link.sealing import Sealer
from couchlink.system.errors import CouchlinkError
from couchlink.system.outbox import Outbox
from couchlink.system.ports import Address, UdpSocket
from couchlink.system.rate import Allowance

STALE_SECONDS = 6.0  # a hub sends the roster every second
MAX_MOVES = 2  # from hub to hub on the way to a room; one is enough while they agree
REDIAL_SECONDS = 0.3
LEAVING_SECONDS = 3.0
MAX_UNSENT_WORDS = 200  # chat and commands that wait for their turn, or for the WebSocket
WORDS, WORDS_PER_SECOND = 15, 2  # well under what a hub reads without delay


class LinkLost(CouchlinkError):
    pass


class HubLink:
    welcome: Welcome
    end: CompanionEnd

    def __init__(self, on_message: Callable[[FromHub], None], on_datagram: Callable[[float], None]) -> None:
        """After a reconnect `on_message` gets the welcome again."""
        self._on_message, self._on_datagram = on_message, on_datagram
        self._loop = asyncio.get_running_loop()
        self._http = dial.new_http()
        self._udp: UdpSocket | None = None
        self._socket: dial.Socket | None = None
        self._outbox: Outbox | None = None
        self._reading: asyncio.Task[None] | None = None
        self._unsent: deque[Message] = deque()
        self._words = Allowance(WORDS, WORDS_PER_SECOND, perf_counter())
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = math.inf
        self._told_at = perf_counter()

    async def connect(self, hub: HubAddress, request: Open | Join) -> None:
        self.hub = hub
        self.welcome = welcome = await self._enter(request)
        self._udp = udp = UdpSocket(("0.0.0.0", 0), self._on_udp)
        sealer = Sealer(welcome.session, welcome.key_up, welcome.key_down)
        self.end = CompanionEnd(sealer, lambda data: udp.send(data, self._peer), self._send_datagram, perf_counter())
        self.reschedule()

    async def run(self) -> None:
        """Returns only by raising why the link has ended for good."""
        while True:
            self._reading = reading = asyncio.create_task(self._read())
            try:
                await self._replace_when_down(reading)
            finally:
                reading.cancel()
            self._on_message(self.welcome)

    def tell(self, message: Message) -> None:
        """For what is said again after a reconnect, or does not matter by then."""
        if self._outbox:
            self._outbox.send(messages.encode(message))

    def tell_in_turn(self, message: Message) -> None:
        """For what a person typed. It is paced, because a hub that reads it late would read our datagrams late too."""
        if len(self._unsent) >= MAX_UNSENT_WORDS:
            raise CouchlinkError(f"That was not sent: {MAX_UNSENT_WORDS} lines are waiting for their turn already.")
        self._unsent.append(message)
        self._send_words(perf_counter())

    def reschedule(self) -> None:
        """Call after using `end`."""
        deadline = self.end.deadline()
        if deadline < self._timer_at and self._udp:
            if self._timer:
                self._timer.cancel()
            self._timer_at = deadline
            self._timer = self._loop.call_later(max(deadline - perf_counter(), 0.001), self._tick)

    async def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._udp:
            self._udp.close()
            self._udp = None
        try:
            if self._outbox and self._socket:
                await self._take_leave(self._socket, self._outbox)
        finally:
            await self._http.close()

    async def _take_leave(self, socket: dial.Socket, outbox: Outbox) -> None:
        """Waits for the hub's answer. Hanging up sooner could lose the message, and freeze the room for the others."""
        outbox.close()
        if self._reading:
            self._reading.cancel()
        with contextlib.suppress(OSError, RuntimeError, CouchlinkError):  # the timeout, a closed socket, the answer
            async with asyncio.timeout(LEAVING_SECONDS):
                await asyncio.wait([outbox.task, *filter(None, [self._reading])])
                await socket.send_bytes(messages.encode(Leave()))
                while await dial.receive(socket):
                    pass

    async def _enter(self, request: Open | Join) -> Welcome:
        for _ in range(1 + MAX_MOVES):
            socket = await dial.dial(self._http, self.hub)
            answer = await self._greet(socket, request)
            if isinstance(answer, Welcome):
                return answer
            if not isinstance(request, Join) or not (other := dial.referred(answer.hub, self.hub)):
                raise dial.HubUnreachable(f"The hub at {self.hub.place} sends you to a hub that cannot be used.")
            self.hub = other
        raise dial.HubUnreachable("The hubs disagree on where that room is. Try again in a few seconds.")

    async def _greet(self, socket: dial.Socket, request: Open | Join | Resume) -> Welcome | Moved:
        peer: Address = socket.get_extra_info("peername")
        answer = await dial.ask(self.hub, socket, request, (Welcome, Moved))
        assert isinstance(answer, Welcome | Moved)
        if isinstance(answer, Welcome):
            if self._outbox:
                self._outbox.close()
            self._socket, self._peer, self._told_at = socket, peer, perf_counter()
            self._outbox = Outbox(socket.send_bytes)
        return answer

    async def _read(self) -> None:
        socket, outbox = self._socket, self._outbox
        assert socket and outbox
        try:
            while message := await dial.receive(socket):
                self._told_at = now = perf_counter()
                if isinstance(message, Datagram):
                    self._receive_datagram(message.data, False, now)
                else:
                    self._on_message(message)
        finally:
            outbox.close()

    async def _replace_when_down(self, reading: asyncio.Task[None]) -> None:
        """After an outage a new connection works sooner than any older one, whose retries have slowed down."""
        line = self.end.line
        dials: set[asyncio.Task[dial.Socket | None]] = set()
        try:
            while True:
                awaited = dials if reading.done() and dials else {*dials, reading}
                await asyncio.wait(awaited, timeout=REDIAL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                if reading.done():
                    reading.result()
                for done in [each for each in dials if each.done()]:
                    dials.remove(done)
                    with contextlib.suppress(dial.HubUnreachable):
                        socket = done.result()
                        if socket and isinstance(await self._greet(socket, Resume(self.welcome.token)), Welcome):
                            return
                now = perf_counter()
                self._send_words(now)
                if (silent := now - line.heard) > self.welcome.stall_seconds + SILENT_SECONDS:
                    raise LinkLost(
                        f"The link to the hub has been down for {silent:.0f} s. Check your connection and join again."
                    )
                if reading.done() or silent > SILENT_SECONDS or now - self._told_at > STALE_SECONDS:
                    dials.add(asyncio.create_task(self._redial(2 + 4 * line.ping_ms / 1000)))
        finally:
            for each in dials:
                each.cancel()

    async def _redial(self, seconds: float) -> dial.Socket | None:
        try:
            return await dial.dial(self._http, self.hub, seconds)
        except (dial.HubUnreachable, dial.WrongHub):
            await asyncio.sleep(REDIAL_SECONDS)  # a refusal comes at once, and is not worth asking for at once
            return None

    def _send_words(self, now: float) -> None:
        working = self._outbox and not self._outbox.closed and now - self.end.line.heard < SILENT_SECONDS
        while working and self._unsent and self._words.take(now):
            self.tell(self._unsent.popleft())

    def _send_datagram(self, data: bytes) -> None:
        self.tell(Datagram(data))

    def _on_udp(self, data: bytes, _source: Address) -> None:
        # From any address: a hub with several adapters may answer from another, and only it can seal these.
        self._receive_datagram(data, True, perf_counter())

    def _receive_datagram(self, data: bytes, by_udp: bool, now: float) -> None:
        self.end.receive(data, by_udp, now)
        self._on_datagram(now)
        self.reschedule()

    def _tick(self) -> None:
        self._timer_at = math.inf
        self.end.tick(perf_counter())
        self.reschedule()
