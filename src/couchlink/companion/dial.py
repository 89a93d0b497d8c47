"""Reaches a hub over TLS, at whichever of its addresses answers first."""

import asyncio
import functools
import socket
import ssl
from collections.abc import Awaitable, Callable
from typing import TypeVar

import aiohttp

from couchlink.link.address import HubAddress
from couchlink.link.messages import MAX_FROM_HUB, VERSION
from couchlink.system.adapters import is_local
from couchlink.system.errors import CouchlinkError

DIAL_SECONDS = 8.0
T = TypeVar("T")
Socket = aiohttp.ClientWebSocketResponse


class HubUnreachable(CouchlinkError):
    pass


class WrongHub(CouchlinkError):
    """Someone answers, but cannot prove to be that hub."""


class OtherVersion(CouchlinkError):
    pass


def trust(hub: HubAddress) -> aiohttp.Fingerprint | ssl.SSLContext:
    return aiohttp.Fingerprint(hub.pin) if hub.pin else _system_trust()


@functools.cache
def _system_trust() -> ssl.SSLContext:
    return ssl.create_default_context()


async def dial(http: aiohttp.ClientSession, hub: HubAddress, seconds: float = DIAL_SECONDS) -> Socket:
    async def connect(url: str) -> Socket:
        return await http.ws_connect(f"{url}/link/{VERSION}", ssl=trust(hub), max_msg_size=MAX_FROM_HUB)

    return await first_answer(hub, connect, seconds)


def new_http() -> aiohttp.ClientSession:

    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(family=socket.AF_INET))


async def first_answer(hub: HubAddress, ask: Callable[[str], Awaitable[T]], seconds: float) -> T:
    """Asks at every address side by side. A hub closes the spare connections, which never say what they want."""
    tasks = [asyncio.ensure_future(ask(f"https://{host}:{hub.port}")) for host in hub.hosts]
    problems: list[Exception] = []
    try:
        for task in asyncio.as_completed(tasks, timeout=seconds):
            try:
                return await task
            except (aiohttp.ClientError, OSError) as problem:  # the timeout too
                problems.append(problem)
    finally:
        for task in tasks:
            task.cancel()
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
    raise _explain(hub, problems)


def _explain(hub: HubAddress, problems: list[Exception]) -> CouchlinkError:
    for problem in problems:
        if isinstance(problem, aiohttp.ClientResponseError) and problem.status == 426:
            theirs = problem.headers.get("Couchlink-Version", "") if problem.headers else ""
            who = "you need" if theirs.isdecimal() and int(theirs[:9]) > VERSION else "its host needs"
            return OtherVersion(f"The hub at {hub.place} speaks another protocol version: {who} to update Couchlink.")
    if any(isinstance(problem, aiohttp.ServerFingerprintMismatch) for problem in problems):
        return WrongHub(
            f"The computer at {hub.place} is not the hub that you were told of: its certificate does not match the "
            "pin. Nothing was sent to it. Ask for a new invite or address."
        )
    if any(isinstance(problem, aiohttp.ClientConnectorCertificateError) for problem in problems):
        return WrongHub(
            f"The hub at {hub.place} has no certificate that this computer trusts. Use the whole address that the hub "
            "prints, with the pin after the slash."
        )
    if all(map(is_local, hub.hosts)):
        advice = (
            "That address works only inside the host's own network. If you are there, check that the host is still "
            "running and has allowed Couchlink through the firewall. If not, the host must ask the router for the "
            "ports (--upnp) or use a hub elsewhere (--hub)."
        )
    else:
        advice = f"Check your connection, that the hub is still running, and that its port {hub.port} is open."
    return HubUnreachable(f"Cannot reach the hub at {hub.place}. {advice}")
