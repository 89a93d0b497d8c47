"""How a fight went, as the game's Summary shows it. These cross the link and are stored in replays."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from couchlink.lf2.names import MAX_NICKNAME
from couchlink.lf2.wire import MAX_EXCHANGES, SEATS

Mode = Literal["vs", "stage", "championship", "team championship", "battle"]
MODES: tuple[Mode, ...] = ("vs", "stage", "championship", "team championship", "battle")  # in the game's order
# Why a fight does not count: the match ended first, someone pressed F4, or someone used F6-F9.
Flaw = Literal["unfinished", "broken off", "helped"]
TEAMS = range(1, 5)  # an independent has a higher number, of its own
SURVIVAL = 50  # its first stage
TEXT_SIZE = 32

Number = Annotated[int, Meta(ge=-(2**31), lt=2**31)]
_Seat = Annotated[int, Meta(ge=1, le=len(SEATS))]
Exchange = Annotated[int, Meta(ge=0, le=MAX_EXCHANGES)]
# From the game's data files, so bytes: computers that read them in different code pages must still agree.
GameText = Annotated[bytes, Meta(max_length=TEXT_SIZE)]
# A room numbers names that look alike, and then the people at one keyboard.
Holder = Annotated[str, Meta(max_length=MAX_NICKNAME + len(" [99] (4)"))]


class Score(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One line of the Summary."""

    seat: _Seat
    computer: bool
    fighter: GameText
    team: Number
    won: bool
    kills: Number
    attack: Number
    hp_lost: Number
    mp_used: Number
    picked: Number


class Summary(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What one game has seen. Games that are in step see exactly the same."""

    number: Annotated[int, Meta(ge=1, le=MAX_EXCHANGES)]  # in its match
    start: Exchange
    end: Exchange
    mode: Mode
    seconds: Annotated[int, Meta(ge=0, lt=2**31)]
    background: GameText
    stage: Number  # how far they got in Stage mode: 0 is 1-1, 14 is 2-5
    survived: Number  # phases, in the survival stage
    flaw: Flaw | None
    scores: Annotated[tuple[Score, ...], Meta(max_length=len(SEATS))]


class Fight(msgspec.Struct, frozen=True, array_like=True, gc=False):
    summary: Summary
    names: Annotated[tuple[Holder, ...], Meta(min_length=8, max_length=8)]  # by seat
    one_witness: bool = False  # only one game could tell the room how it went
    idle: Annotated[tuple[_Seat, ...], Meta(max_length=len(SEATS))] = ()  # seats whose fighter had no player all along

    @property
    def players(self) -> list[tuple[str, Score]]:
        """The people who have fought it."""
        played = (score for score in self.summary.scores if not score.computer and score.seat not in self.idle)
        return [(self.names[score.seat - 1], score) for score in played]

    @property
    def contest(self) -> bool:
        """Whether it was fought to the end, by the rules, and to be won. A stage is only got through."""
        return self.summary.flaw is None and self.summary.mode != "stage"
