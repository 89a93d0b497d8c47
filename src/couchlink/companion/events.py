"""What a companion tells whichever face is showing it. With --json, commands print these as they are."""

from collections.abc import Callable

import msgspec

from couchlink.link.messages import Entry


class Event(msgspec.Struct, tag_field="event", frozen=True):
    @property
    def words(self) -> list[str]:
        """The same for a person at a terminal."""
        return []


Emit = Callable[[Event], None]


class Notice(Event, tag="notice", frozen=True):
    text: str

    @property
    def words(self) -> list[str]:
        return [self.text]


class Step(Notice, tag="step", frozen=True):
    """The one thing for the player to do, or to wait for, now."""


class ChatLine(Event, tag="chat", frozen=True):
    name: str
    text: str

    @property
    def words(self) -> list[str]:
        return [f"<{self.name}> {self.text}"]


class RoomOpened(Event, tag="room", frozen=True):
    invite: str
    code: str
    stock_address: str  # what a friend with nothing installed types into the game
    page: str
    lan_only: bool
    advice: list[str]

    @property
    def words(self) -> list[str]:
        return ["Send your friends this invite:", "", self.invite, "", *self.advice]


class Ready(Event, tag="ready", frozen=True):
    address: str  # what to type into the game


class Members(Event, tag="roster", frozen=True):
    """Someone has come, gone or changed state. Pings alone do not count."""

    members: list[Entry]


class Knock(Event, tag="knock", frozen=True):
    member: int
    name: str


class Started(Event, tag="start", frozen=True):
    seats: tuple[int, ...]
    keys: tuple[int, ...]


class Ended(Event, tag="end", frozen=True):
    """This computer's game has left the match. The room goes on."""

    reason: str
    exchanges: int
    replay: str | None

    @property
    def words(self) -> list[str]:
        return [self.reason, *([f"The replay is {self.replay}"] if self.replay else [])]


class PlayerStatus(msgspec.Struct, frozen=True):
    name: str
    seats: tuple[int, ...]
    ping_ms: int | None  # None while its link, or ours, is down
    delay: int
    loss: float


class Status(Event, tag="status", frozen=True):
    speed: float  # 1 is full speed
    exchange: int
    players: list[PlayerStatus]
    waiting_for: list[str]
    link: str  # "udp", "websocket" or "down"
    catching_up_seconds: float | None

    @property
    def summary(self) -> str:
        parts = [f"Speed {self.speed:.0%}", *map(_describe, self.players)]
        if self.link == "down":
            parts[1:] = ["the link to the hub is down; trying again"]
        elif not self.exchange:
            parts[0] = f"Loading: {', '.join(self.waiting_for)}".rstrip(": ")
        elif self.catching_up_seconds is not None:
            parts.insert(1, f"catching up, about {self.catching_up_seconds:.0f} s left")
        elif self.waiting_for:
            parts.insert(1, f"waiting for {', '.join(self.waiting_for)}")
        return " | ".join(parts)


def _describe(player: PlayerStatus) -> str:
    if player.ping_ms is None:
        return f"{player.name} not heard"
    loss, delay = f", {player.loss:.0%} loss" if player.loss else "", f", delay {player.delay}" if player.delay else ""
    return f"{player.name} {player.ping_ms} ms{loss}{delay}"
