"""The hub's end of one companion's datagrams."""

from collections.abc import Callable
from typing import Any, Protocol

from couchlink.lf2.computer import Computer
from couchlink.lf2.match import MAX_DELAY, SEATING_NOTICE, Match
from couchlink.lf2.wire import CHECK_SIZE, ROW_SIZE
from couchlink.link import datagrams
from couchlink.link.datagrams import ANSWER, MAX_ROWS, NO_RUN, PATH, PLAY, PLAY_DOWN, PLAY_UP, REPEATS, TUNNEL
from couchlink.link.messages import Datagram, History, Message
from couchlink.link.path import HubPath
from couchlink.link.sealing import Sealer
from couchlink.system.ports import Address

MAX_RATE = 2000  # datagrams a second; F5 on the worst line makes 670
HISTORY_ROWS = 4096
_pack, _unpack, _UP_SIZE = PLAY_DOWN.pack, PLAY_UP.unpack_from, PLAY_UP.size


class Later(Protocol):
    def __call__(self, delay: float, callback: Callable[..., object], /, *args: Any) -> object: ...


class HubEnd:
    def __init__(
        self,
        sealer: Sealer,
        send_udp: Callable[[bytes, Address], None],
        tell: Callable[[Message], None],
        later: Later,
        now: float,
    ) -> None:
        self.sealer = sealer
        self.heard = now
        self.allowance = MAX_RATE  # whoever ticks refills it
        self.report: tuple[int, ...] = ()  # ping, reach, loss and delay, as the companion measures them
        self.flags = 0
        self.on_tunnelled: Callable[[bytes], None] | None = None
        self._send_udp, self._tell, self._later = send_udp, tell, later
        self._path = HubPath()
        self._address: Address | None = None  # None: the WebSocket
        self._offset = 0.0  # the companion's clock less ours
        self._run = NO_RUN
        self._playing: tuple[Match, Computer] | None = None
        self._have = self._history_sent = 0
        self._sent = 0

    def begin(self, run: int, match: Match, computer: Computer) -> None:
        self._run, self._playing, self._have, self._history_sent = run, (match, computer), 0, 0

    def finish(self) -> None:
        self._run, self._playing = NO_RUN, None

    def stream_replaced(self) -> None:
        self._history_sent = 0

    def receive(self, datagram: bytes, address: Address | None, now: float) -> None:
        sealer = self.sealer
        if self.allowance <= 0 or (content := sealer.open(datagram)) is None:
            return
        self.allowance -= 1
        self.heard = now
        kind = content[0]
        if address is not None and (kind == PATH or address != self._path.proven):
            if len(content) >= datagrams.PATH_PROBE.size:
                self._send_udp(sealer.seal(self._path.answer(content, address)), address)
            address = self._path.proven
        if kind == TUNNEL and self.on_tunnelled:
            self.on_tunnelled(content)
        if kind != PLAY or len(content) < _UP_SIZE:
            return
        fields = _unpack(content)
        _, run, flags, sent_at, have, first_input, inputs, first_check = fields[:8]
        if sealer.newest:
            self._address, self._offset, self.flags, self.report = address, sent_at - now, flags, fields[8:]
        sent = self._sent
        if run == self._run and self._playing:
            match, computer = self._playing
            if self._have < have <= computer.released:
                self._have = have
            checks_at = _UP_SIZE + inputs * ROW_SIZE
            if computer.checks < first_check <= (computer.released if computer.first is None else computer.first):
                computer.checks = first_check  # while it only watches, it may leave checks out
            at = checks_at + (computer.checks - first_check) * CHECK_SIZE
            while checks_at <= at <= len(content) - CHECK_SIZE and computer.checks <= computer.released:
                match.add_check(computer, int.from_bytes(content[at : at + CHECK_SIZE], "little"), now)
                if not computer.present:
                    return
                at += CHECK_SIZE
            if computer.first is not None and checks_at <= len(content):
                at = _UP_SIZE + (computer.inputs - first_input) * ROW_SIZE
                while _UP_SIZE <= at < checks_at and computer.inputs < computer.checks + MAX_DELAY:
                    match.add_input(computer, int.from_bytes(content[at : at + ROW_SIZE], "little"), now)
                    at += ROW_SIZE
            if computer.released - self._have > MAX_ROWS:
                self._send_history(match)
        if flags & ANSWER and sent == self._sent:
            self._send(now)

    def release(self, now: float) -> None:
        self._send(now)
        if (repeats := self.flags & REPEATS) and self._address:
            for delay in datagrams.REPEAT_AFTER[:repeats]:
                self._later(delay, self._repeat, self._sent, now + delay)

    def send_sealed(self, content: bytes | bytearray) -> None:
        if self._address:
            self._send_udp(self.sealer.seal(content), self._address)
        else:
            self._tell(Datagram(self.sealer.seal(content)))

    def _repeat(self, sent: int, now: float) -> None:
        if sent == self._sent:  # nothing newer has gone out in its place
            self._send(now)
            self._sent = sent

    def _send(self, now: float) -> None:
        self._sent += 1
        sealer, have, echo = self.sealer, self._have, self._offset + now
        if self._playing is None:
            self.send_sealed(_pack(PLAY, NO_RUN, echo, sealer.highest, sealer.opened, 0, 0, 0, 0))
            return
        match, computer = self._playing
        released = computer.released
        head = _pack(
            PLAY, self._run, echo, sealer.highest, sealer.opened, computer.inputs, computer.checks, released, have
        )
        self.send_sealed(head + match.ledger.read(have, min(released, have + MAX_ROWS)))

    def _send_history(self, match: Match) -> None:
        # It stops short of where a late player could be seated: only a datagram says where that is.
        end = min(self._have + HISTORY_ROWS, match.ledger.complete - SEATING_NOTICE)
        if self._history_sent <= self._have < end:
            self._history_sent = end
            self._tell(History(self._run, self._have, bytes(match.ledger.read(self._have, end))))
