import asyncio
import gc
import sys
from time import perf_counter
from typing import Any

import click

from couchlink.cli.console import on_typed_line
from couchlink.cli.output import Output, with_output
from couchlink.cli.running import run_until_stopped
from couchlink.hub import console, limits
from couchlink.hub.hub import Rules
from couchlink.hub.identity import own_identity
from couchlink.hub.server import HubServer
from couchlink.lf2 import wire
from couchlink.link.address import MAX_HOSTS, PORT, HubAddress
from couchlink.system.adapters import adapter_addresses


@click.command("hub")
@click.option("--players", type=click.IntRange(1, 8), default=2, help="Computers in a match of games with no code.")
@click.option("--bind", default="0.0.0.0", metavar="ADDR", help="Listen on this address alone.")
@click.option("--address", metavar="ADDR", help="What players dial. Default: each network adapter's.")
@click.option("--port", type=click.IntRange(0, 65535), default=PORT, help="The port for companions, TCP and UDP.")
@click.option("--stall-seconds", type=click.FloatRange(1, 3600), default=30.0, help="Drop a silent player after this.")
@click.option("--multiserver-clients", is_flag=True, help="The games have LF2 Multi Server's DLL: eight can play.")
@with_output
def command(bind: str, address: str | None, port: int, output: Output, **chosen: Any) -> None:
    """Run a hub. Players type its address into LF2, or open rooms on it with `host --hub`."""
    rules, identity = Rules(**chosen), own_identity()
    told = [address.lower()] if address else [bind] if bind != "0.0.0.0" else adapter_addresses() or ["127.0.0.1"]
    hosts = HubAddress(tuple(told[:MAX_HOSTS])).hosts

    async def serve() -> None:
        server = HubServer(rules, identity, (bind, port), output.say)
        try:
            await server.open_stock_door((bind, wire.PORT))
            hub_address = HubAddress(hosts, server.link_port, identity.pin)
            output.data({"event": "hub", "address": str(hub_address)})
            output.say(f'In LF2 choose "network game", then "connect to opponent", and type {" or ".join(hosts)}')
            output.say(f"A match starts when {rules.players} games are in.")
            output.say(f"To open a private room here: couchlink host --hub {hub_address}")
            output.say(console.HELP)
            on_typed_line(lambda line: obey(server, line))
            await asyncio.Event().wait()
        finally:
            await server.close()
            output.say("The hub has stopped.")

    def obey(server: HubServer, line: str) -> None:
        for answer in console.obey(server.hub, line, perf_counter()):
            output.say(answer)

    _prepare_for_crowds()
    run_until_stopped(serve(), output)


def _prepare_for_crowds() -> None:
    # A full collection stops every match while it runs, so it is kept short and rare.
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = limits.MAX_CONNECTIONS + 200
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
