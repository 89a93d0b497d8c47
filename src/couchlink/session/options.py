"""What a player can choose when hosting."""

from dataclasses import dataclass

from couchlink.link.address import PORT, HubAddress
from couchlink.link.messages import Kind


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
