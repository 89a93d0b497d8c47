"""What a companion and a hub tell each other over their WebSocket, one MessagePack message a frame.

Messages state how things are rather than what changed, so that after a reconnect it is enough to repeat the last.
"""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from couchlink.lf2.replay import Names
from couchlink.lf2.seats import MAX_AT_ONE_KEYBOARD
from couchlink.lf2.wire import NAME_SIZE, TABLE_SIZE, Fault

VERSION = 1  # of messages and datagrams; the WebSocket's path is /link/VERSION
MAX_TO_HUB = 8 * 1024
MAX_FROM_HUB = 256 * 1024
MAX_CHAT = 500  # characters
MAX_TITLE = 60
MAX_KEY = 200  # characters of a hub's key
MAX_LISTED = 500  # rooms in one listing, which then fits in one frame
MAX_HUBS = 64  # of one service

Kind = Literal["lf2", "airfix"]
State = Literal["knocking", "no game", "waiting", "playing", "watching", "catching up"]
Verb = Literal["start", "admit", "remove", "shuffle"]
Cause = Literal["no room", "full", "too fast", "closing", "key", "banned", "removed", "expired", "closed", "misuse"]
Short = Annotated[str, Meta(max_length=200)]
Run = Annotated[int, Meta(ge=0, le=255)]  # counts a companion's games, so that old datagrams cannot feed a new one
Seat = Annotated[int, Meta(ge=1, le=8)]
Count = Annotated[int, Meta(ge=0, le=65535)]
Key = Annotated[bytes, Meta(min_length=32, max_length=32)]
Session = Annotated[bytes, Meta(min_length=5, max_length=5)]
Title = Annotated[str, Meta(max_length=MAX_TITLE)]
AddressText = Annotated[str, Meta(max_length=900)]  # a hub's


class BadMessage(ValueError):
    """The frame is no message of this version."""


class Message(msgspec.Struct, tag=True, frozen=True):
    pass


class Guest(msgspec.Struct, frozen=True):
    name: Short
    seats: Annotated[int, Meta(ge=0, le=MAX_AT_ONE_KEYBOARD)] = 1  # 0 to watch


class Open(Message, frozen=True):
    guest: Guest
    players: Seat = 2
    kind: Kind = "lf2"
    key: Annotated[str, Meta(max_length=MAX_KEY)] = ""
    title: Title = ""  # a room with a title is listed publicly


class Join(Message, frozen=True):
    guest: Guest
    code: Short


class Resume(Message, frozen=True):
    token: Key


class Rooms(Message, frozen=True):
    """Asks for the listing, after which the hub hangs up."""


class Probe(Message, frozen=True):
    """Asks to have datagrams echoed for a few seconds."""


class Game(Message, frozen=True):
    """The companion's game has said hello."""

    run: Run
    names: Annotated[list[Annotated[bytes, Meta(max_length=NAME_SIZE)]], Meta(min_length=4, max_length=4)]
    memory: bool


class NoGame(Message, frozen=True):
    reason: Short = ""


class Say(Message, frozen=True):
    text: Annotated[str, Meta(max_length=MAX_CHAT)]


class Command(Message, frozen=True):
    verb: Verb
    member: int = 0


class Leave(Message, frozen=True):
    pass


class Datagram(Message, frozen=True):
    """A sealed datagram, where UDP does not get through."""

    data: bytes


class Welcome(Message, frozen=True):
    member: int
    code: Short
    kind: Kind
    token: Key
    session: Session
    key_up: Key
    key_down: Key
    stall_seconds: Annotated[float, Meta(gt=0, le=3600)]


class Refused(Message, frozen=True):
    """The hub's last word."""

    cause: Cause
    text: str


class Moved(Message, frozen=True):
    """The answer to a join: that room is on another hub of the service."""

    hub: AddressText


class Probed(Message, frozen=True):
    session: Session
    key_up: Key
    key_down: Key
    accepting: bool  # it opens new rooms
    keyed: bool  # but only for those who have its key
    load: Annotated[int, Meta(ge=0, le=100)]  # percent of its connections in use
    others: Annotated[list[AddressText], Meta(max_length=MAX_HUBS)]  # of its service
    game_port: Count = 0  # where it takes stock games, if it does


class Listed(msgspec.Struct, frozen=True, array_like=True):
    code: Annotated[str, Meta(pattern=r"^[A-Z0-9]{1,10}\Z")]
    title: Title
    kind: Kind
    players: Annotated[int, Meta(ge=0, le=8)]
    free_seats: Annotated[int, Meta(ge=0, le=8)]
    running: bool


class Shelf(msgspec.Struct, frozen=True):
    """One hub's public rooms."""

    hub: AddressText  # empty for the hub that was asked
    rooms: Annotated[list[Listed], Meta(max_length=MAX_LISTED)]


class Listing(Message, frozen=True):
    shelves: Annotated[list[Shelf], Meta(max_length=MAX_HUBS)]


class Entry(msgspec.Struct, frozen=True):
    id: int
    name: str
    state: State
    stock: bool
    owner: bool
    seats: tuple[Seat, ...]
    keys: tuple[int, ...]  # the control set for each seat
    ping_ms: Count | None  # None while nothing is heard from it
    reach_ms: Count
    loss: float
    delay: Count
    automatic: bool
    awaited: bool


class Roster(Message, frozen=True):
    players: int  # the match starts when this many games are in
    running: bool
    names: Names
    members: list[Entry]
    match: int = 0  # counts the room's matches; a spectator may still be watching an earlier one


class Chat(Message, frozen=True):
    number: int
    name: str  # empty for the room's own notices
    text: str


class Start(Message, frozen=True):
    run: Run
    table: Annotated[bytes, Meta(min_length=TABLE_SIZE, max_length=TABLE_SIZE)]
    names: Names
    seats: Annotated[tuple[Seat, ...], Meta(max_length=MAX_AT_ONE_KEYBOARD)]
    late: bool
    match: int = 0


class Stopped(Message, frozen=True):
    run: Run
    reason: str
    fault: Fault | None


class History(Message, frozen=True):
    """Rows for a game that is far behind."""

    run: Run
    first: Annotated[int, Meta(ge=0)]
    rows: bytes


ToHub = Open | Join | Resume | Rooms | Probe | Game | NoGame | Say | Command | Leave | Datagram
FromHub = Welcome | Refused | Moved | Probed | Listing | Roster | Chat | Start | Stopped | History | Datagram

encode = msgspec.msgpack.Encoder().encode
_TO_HUB: "msgspec.msgpack.Decoder[ToHub]" = msgspec.msgpack.Decoder(ToHub)
_FROM_HUB: "msgspec.msgpack.Decoder[FromHub]" = msgspec.msgpack.Decoder(FromHub)
_UNREADABLE = (msgspec.DecodeError, ValueError, RecursionError)


def read_to_hub(frame: bytes) -> ToHub:
    try:
        return _TO_HUB.decode(frame)
    except _UNREADABLE as error:
        raise BadMessage(str(error)) from error


def read_from_hub(frame: bytes) -> FromHub:
    try:
        return _FROM_HUB.decode(frame)
    except _UNREADABLE as error:
        raise BadMessage(str(error)) from error
