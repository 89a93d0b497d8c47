"""How the commands show Airfix games."""

import msgspec

from couchlink.airfix.query import Server
from couchlink.airfix.serverlist import GameChanged, GameEvent, GameFound
from couchlink.airfix.targets import Target
from couchlink.cli.output import Output

# Rows are printed as they answer, so the widths are fixed; a longer text pushes the rest along instead of being cut.
_ROW = "{:<20} {:<12} {:<14} {:>7} {:>7}  {}"
HEADING = _ROW.format("NAME", "MODE", "LEVEL", "PLAYERS", "PING", "ADDRESS")


def row(server: Server) -> str:
    players, ping = f"{server.players}/{server.max_players}", f"{server.ping_ms:.0f} ms"
    return _ROW.format(server.name, server.mode, server.level, players, ping, Target(*server.endpoint))


def verb(event: GameEvent) -> str:
    return "new" if isinstance(event, GameFound) else "changed" if isinstance(event, GameChanged) else "gone"


def record(event: GameEvent) -> dict[str, object]:
    """A server's JSON line, with what happened to it."""
    return {"event": verb(event), **msgspec.structs.asdict(event.server)}


def ring(output: Output) -> None:
    if output.words.isatty():
        print("\a", end="", file=output.words, flush=True)
