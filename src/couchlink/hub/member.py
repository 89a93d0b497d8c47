"""One computer in a room, whichever door it came through."""

import itertools
from abc import ABC, abstractmethod
from typing import NamedTuple

from couchlink.hub.limits import Refusal
from couchlink.lf2 import seats
from couchlink.lf2.computer import Computer, Stop
from couchlink.lf2.match import Match
from couchlink.link.messages import State

_ids = itertools.count(1)


class LineReport(NamedTuple):
    ping_ms: int | None = None
    reach_ms: int = 0
    loss: float = 0.0
    delay: int = 0
    automatic: bool = False


class Member(ABC):
    __slots__ = (
        "address",
        "admitted",
        "any_seat",
        "arrived",
        "computer",
        "game",
        "id",
        "memory",
        "name",
        "seats",
        "told_to_wait",
        "wanted",
    )
    stock: bool

    def __init__(self, address: str, now: float) -> None:
        self.id = next(_ids)
        self.address = address  # for limits and the operator; never told to other players
        self.arrived = now
        self.name = "Player"
        self.wanted = 1  # seats; 0 to watch
        self.admitted = True
        self.game: list[bytes] | None = None  # its game's four names, from the hello until that game stops
        self.any_seat = False
        self.memory = False  # its companion reaches the game's memory
        self.seats: tuple[int, ...] = ()  # planned while it waits
        self.computer: Computer | None = None
        self.told_to_wait = False

    @property
    def state(self) -> State:
        if not self.admitted:
            return "knocking"
        if self.computer is None:
            return "no game" if self.game is None else "waiting"
        if self.computer.first is not None:
            return "playing"
        return "catching up" if self.computer.seats else "watching"

    @property
    def need(self) -> seats.Need:
        return seats.Need(self.wanted, self.any_seat)

    @property
    def control_sets(self) -> tuple[int, ...]:
        return seats.control_sets(self.seats, self.any_seat)

    def silent(self, now: float) -> bool:
        """Whether its link is down. A stock game's connection is never known to be."""
        return False

    @abstractmethod
    def begin(self, match: Match, names: list[bytes], late: bool) -> Computer:
        """Starts its waiting game on `self.seats`, and sets `self.computer` until the match stops it."""

    @abstractmethod
    def turn_game_away(self, stop: Stop) -> None:
        """Closes its waiting game."""

    @abstractmethod
    def dismiss(self, refusal: Refusal) -> None:
        """Ends its connection. The room has already let it go."""

    @abstractmethod
    def line(self, now: float) -> LineReport: ...

    @abstractmethod
    def hear(self, frame: bytes) -> None:
        """Passes on an encoded message, if it has any way to hear one."""

    @abstractmethod
    def tick(self, now: float) -> None: ...
