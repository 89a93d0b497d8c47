"""One computer's game, as a match sees it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from couchlink.lf2.wire import Fault


@dataclass(frozen=True)
class Stop:
    """Why a game cannot go on. With a fault, the game is made to show its own message for it."""

    reason: str
    fault: Fault | None = None


@dataclass(eq=False, slots=True)
class Computer:
    name: str
    seats: tuple[int, ...]  # none for a spectator
    on_release: Callable[[float], None]  # `released` has grown; given the time
    on_stop: Callable[[Stop], None]
    early: bool = False  # may have an exchange before its own input for it is in
    sharp: bool = False  # its checks hold the position in the random table

    present: bool = True
    first: int | None = None  # the first exchange that it plays; None while it only watches
    bits: int = 0  # what it may set in a row
    inputs: int = 0  # the next exchange for which its input is wanted
    checks: int = 0  # the same for its checks
    released: int = 0  # how many rows it may have
    lag: float = 0.0  # seconds that the match has lost to it
    arrived: float = 0.0
    late_by: float = math.inf  # the least that it has been behind, while it watches
    unjudged: list[tuple[int, int]] = field(default_factory=list)  # a watcher's checks, ahead of the players'
