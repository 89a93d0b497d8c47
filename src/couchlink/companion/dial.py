"""Reaches a hub over TLS, at whichever of its addresses answers first."""

import asyncio
import contextlib
import functools
import socket
import ssl
from collections.abc import Awaitable, Callable
from typing import TypeVar

import aiohttp

from couchlink.link import messages
from couchlink.link.address import BadAddress, HubAddress
from couchlink.link.messages import MAX_FROM_HUB, VERSION, BadMessage, FromHub, Message, Refused
from couchlink.system.adapters import is_local
from couchlink.system.errors import CouchlinkError
from couchlink.system.text import printable

DIAL_SECONDS = 8.0
T = TypeVar("T")
Socket = aiohttp.ClientWebSocketResponse


class HubUnreachable(CouchlinkError):
    pass


class WrongHub(CouchlinkError):
    """Someone answers, but cannot prove to be that hub."""


class OtherVersion(CouchlinkError):
    pass


class TurnedAway(CouchlinkError):
    """The hub has refused us, or let us go."""

    def __init__(self, refused: Refused) -> None:
        advice = " Then save it with the hub in Settings (--key KEY also works)." if refused.cause == "key" else ""
        super().__init__(printable(refused.text[:500]) + advice)
        self.cause = refused.cause


def referred(text: str, by: HubAddress) -> HubAddress | None:
    """The hub that another names. One on the internet cannot send us into our own network."""
    try:
        hub = HubAddress.parse(text)
    except BadAddress:
        return None
    inside = all(map(is_local, by.hosts))
    hosts = tuple(host for host in hub.hosts if inside or host in by.hosts or not _leads_inward(host))
    return HubAddress(hosts, hub.port, hub.pin) if hosts else None


def _leads_inward(host: str) -> bool:
    with contextlib.suppress(OSError):  # the system also reads 127.1 and 0x7f.0.0.1 as addresses
        host = socket.inet_ntoa(socket.inet_aton(host))
    return is_local(host)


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
    connector = aiohttp.TCPConnector(family=socket.AF_INET)
    tracing = aiohttp.TraceConfig()
    tracing.on_request_redirect.append(_refuse_redirect)
    return aiohttp.ClientSession(connector=connector, trace_configs=[tracing])


async def _refuse_redirect(*_: object) -> None:
    # No hub sends one, and following it could lead anywhere, in plain text and past the pin.
    raise aiohttp.ClientConnectionError("redirected")


async def receive(socket: Socket) -> FromHub | None:
    """None once the WebSocket has closed."""
    frame = await socket.receive()
    if frame.type is not aiohttp.WSMsgType.BINARY:
        return None
    try:
        message = messages.read_from_hub(frame.data)
    except BadMessage as error:
        raise OtherVersion("The hub said something that this Couchlink does not understand. Update it.") from error
    if isinstance(message, Refused):
        raise TurnedAway(message)
    return message


async def ask(hub: HubAddress, socket: Socket, question: Message, expected: type[T] | tuple[type[T], ...]) -> T:
    with contextlib.suppress(OSError, aiohttp.ClientError):  # the timeout too
        async with asyncio.timeout(DIAL_SECONDS):
            await socket.send_bytes(messages.encode(question))
            if isinstance(answer := await receive(socket), expected):
                return answer
    raise HubUnreachable(f"The hub at {hub.place} hung up. It may be full or stopping; try again.")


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
