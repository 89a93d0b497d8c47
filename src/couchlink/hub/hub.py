"""All of a hub's rooms, and the way to the right one."""

import asyncio
import hmac
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from time import perf_counter

from couchlink.hub import limits
from couchlink.hub.directory import Directory
from couchlink.hub.limits import Refusal
from couchlink.hub.member import Member
from couchlink.hub.room import Room
from couchlink.lf2 import wire
from couchlink.lf2.wishes import new_code
from couchlink.link.messages import Open
from couchlink.system.errors import CouchlinkError
from couchlink.system.text import printable

TICK_SECONDS = 0.25


@dataclass(frozen=True)
class Rules:
    players: int = 2  # in an open match
    stall_seconds: float = 30.0
    multiserver_clients: bool = False
    key: str = ""  # needed to open a room
    embedded: bool = False  # it has one room, at which a stock game without a code knocks
    open_door: bool = False  # or simply walks in

    @property
    def stock_seats(self) -> int:
        return len(wire.SEATS if self.multiserver_clients else wire.STOCK_SEATS)

    def __post_init__(self) -> None:
        if self.players > self.stock_seats:
            raise CouchlinkError(
                f"{self.players} stock games cannot play together: a game that joins can only use seats 5-8, so four "
                "is the most. For up to eight, let the players use Couchlink (couchlink host and join), or pass "
                "--multiserver-clients if they all have LF2 Multi Server's DLL."
            )


class Hub:
    def __init__(self, rules: Rules, log: Callable[[str], None]) -> None:
        self.rules = rules
        self.log = log
        self.rooms: dict[int, Room] = {}
        self.connections = limits.Connections()
        self.directory = Directory()
        self.key = rules.key
        self.stopping = False
        self._by_code: dict[str, Room] = {}
        self._filling: list[Room] = []  # open matches that have not started
        self._guesses = limits.Guesses()
        self._numbers = itertools.count(1)

    @property
    def accepting(self) -> bool:
        return not self.stopping and len(self.rooms) < limits.MAX_ROOMS

    def open_room(self, request: Open, address: str, now: float) -> Room:
        if self.rules.key:
            self._guesses.check(address, now)
            if not hmac.compare_digest(request.key.encode(), self.rules.key.encode()):
                self._guesses.wrong(address, now)
                raise Refusal("key", "This hub opens rooms only for those who have its key. Ask its operator.")
        if sum(room.opened_by == address for room in self._by_code.values()) >= limits.MAX_ROOMS_PER_ADDRESS:
            raise Refusal("full", "Too many rooms were opened from your address. Use one, or wait ten minutes.")
        room = self._new_room(request.players, now)
        while (code := new_code()) in self._by_code:
            pass
        room.code, room.kind, room.title, room.opened_by = code, request.kind, printable(request.title.strip()), address
        self._by_code[code] = room
        return room

    def find_room(self, code: str, address: str, now: float) -> Room:
        self._guesses.check(address, now)
        if room := self._by_code.get(code.upper()):
            return room
        self._guesses.wrong(address, now)
        raise Refusal("no room", "No room has that code: it has closed, or the code is mistyped. Ask for a new invite.")

    def room_for_stock(self, member: Member, code: str | None, now: float) -> Room:
        if code:
            room = self.find_room(code, member.address, now)
        elif not self.rules.embedded:
            return self._open_match_for(member, now)
        elif self._by_code:
            room, member.admitted = next(iter(self._by_code.values())), self.rules.open_door
        else:
            raise Refusal("no room", "The room is not open yet.")
        if room.kind != "lf2":
            raise Refusal("no room", "That room is for another game.")
        return room

    def close(self, text: str) -> None:
        for room in tuple(self.rooms.values()):
            room.close(Refusal("closed", text), perf_counter())
            self._forget(room)

    def _open_match_for(self, member: Member, now: float) -> Room:
        self._filling = [room for room in self._filling if not room.matches_played and room.number in self.rooms]
        if not member.wanted:
            running = (room for room in reversed(self.rooms.values()) if room.match and not room.code)
            choices = itertools.chain((room for room in self._filling if room.waiting), running, self._filling)
        elif self._leaves_enough([member]):
            choices = itertools.chain(room for room in self._filling if self._leaves_enough([*room.waiting, member]))
        else:
            raise Refusal("full", f"{member.wanted} seats at one keyboard leave too few for the other players.")
        if (room := next(choices, None)) is None:
            self._filling.append(room := self._new_room(self.rules.players, now))
        return room

    def _leaves_enough(self, members: list[Member]) -> bool:
        still_to_come = self.rules.players - len(members)
        return sum(member.wanted for member in members) + still_to_come <= self.rules.stock_seats

    def _new_room(self, players: int, now: float) -> Room:
        if len(self.rooms) >= limits.MAX_ROOMS or self.ledger_bytes() >= limits.MAX_LEDGER_BYTES:
            raise Refusal("full", "This hub is full. Try again later, or use another.")
        number = next(self._numbers)
        room = Room(number, players, self.rules.stall_seconds, lambda text: self.log(f"Room {number}: {text}"), now)
        self.rooms[number] = room
        # Each room keeps its own beat, which spreads the work of many rooms over time.
        asyncio.get_running_loop().call_later(TICK_SECONDS, self._tick, room)
        return room

    def ledger_bytes(self) -> int:
        return sum(match.memory for room in self.rooms.values() for match in room.matches)

    def _tick(self, room: Room) -> None:
        now = perf_counter()
        if not room.members and (not room.code or now - room.used >= limits.EMPTY_ROOM_SECONDS):
            self._forget(room)
        else:
            asyncio.get_running_loop().call_later(TICK_SECONDS, self._tick, room)
            room.tick(now)

    def _forget(self, room: Room) -> None:
        if self.rooms.pop(room.number, None) and room.code:
            del self._by_code[room.code]
