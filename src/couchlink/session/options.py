"""What a player can choose when hosting."""

from dataclasses import dataclass

from couchlink.link.address import PORT, HubAddress
from couchlink.link.messages import MAX_KEY, MAX_TITLE, Kind
from couchlink.system.errors import CouchlinkError


@dataclass(frozen=True)
class HostOptions:
    players: int = 2  # the match starts when this many games are in
    kind: Kind = "lf2"
    hub: HubAddress | None = None  # None: on this computer
    key: str = ""  # of a hub that wants one
    title: str = ""  # lists the room publicly on its hub
    # The rest is for hosting on this computer.
    address: str = ""  # what friends are told to dial; empty: every adapter's
    bind: str = ""
    port: int = PORT
    open_door: bool = False
    upnp: bool = False
    stall_seconds: float = 30.0
    nearest: bool = False  # with `hub`: take whichever hub of its service is nearest

    def __post_init__(self) -> None:
        for what, text, most in (("A room's title", self.title, MAX_TITLE), ("A hub's key", self.key, MAX_KEY)):
            if len(text) > most:
                raise CouchlinkError(f"{what} has at most {most} characters, and this one has {len(text)}.")
            if text.encode(errors="replace").decode() != text:
                raise CouchlinkError(f"{what} holds bytes that are not text. Type it again.")
