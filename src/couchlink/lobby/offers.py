"""The lines with which a host announces a game. They are plain chat, so people on any IRC client can use them."""

import re

from couchlink.airfix.query import PORT
from couchlink.airfix.targets import Target, parse_target
from couchlink.link.invite import PREFIX, Invite
from couchlink.system.errors import CouchlinkError

REPEAT = 240.0  # seconds
LIFETIME = 600.0  # seconds; one repeat may be missed
WITHDRAWAL = "[Couchlink] No longer hosting"
_AIRFIX = "[Couchlink] Airfix game at "
_ROOM = "[Couchlink] Join me: "
_INVITE = re.compile(rf"\b{PREFIX}[a-z2-7]{{1,300}}\b")

Offer = Target | str  # an Airfix game's address, or an invite


def parse_offer(typed: str) -> Offer:
    """An invite, or an Airfix game's address. Raises CouchlinkError."""
    if re.search(rf"{PREFIX}(?![\w-]*\.\w)", typed, re.IGNORECASE):  # with a dot, it is a host's name
        invite = str(Invite.parse(typed))  # without whatever was pasted around it
        if not _INVITE.fullmatch(invite):
            raise CouchlinkError("This invite is too long for a line of IRC. Host with a single address (--address).")
        return invite
    target = parse_target(typed)
    if target.port != PORT:  # nor can a stranger, then, aim our probes at any other service
        raise CouchlinkError(f"The game can only dial port {PORT}, so {target} cannot be announced.")
    return target


def offer_line(offer: Offer) -> str:
    return f"{_AIRFIX if isinstance(offer, Target) else _ROOM}{offer}"


def read_offer(line: str) -> Offer | None:
    for opening in _AIRFIX, _ROOM:
        if line.startswith(opening):
            try:
                return parse_offer(line.removeprefix(opening).partition(" ")[0])  # later versions may say more
            except CouchlinkError:
                return None
    return None


def invite_in(text: str) -> str:
    """The first invite in a line of chat, if it is a valid one."""
    found = _INVITE.search(text)
    try:
        return str(parse_offer(found[0])) if found else ""
    except CouchlinkError:
        return ""
