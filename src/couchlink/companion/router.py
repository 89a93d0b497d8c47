"""Asks the home router, over UPnP, to pass ports on to this computer, and gives them back."""

import asyncio
import logging
import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from ipaddress import IPv4Address
from typing import Any

import aiohttp
from async_upnp_client.client import UpnpRequester, UpnpService
from async_upnp_client.client_factory import UpnpFactory
from async_upnp_client.const import HttpRequest, HttpResponse
from async_upnp_client.exceptions import UpnpActionError
from async_upnp_client.ssdp import SSDP_IP_V4, SSDP_PORT, build_ssdp_search_packet, decode_ssdp_packet
from yarl import URL

from couchlink.system.adapters import adapter_addresses, is_local
from couchlink.system.errors import CouchlinkError

# The library warns about every oddity of a device, in words that mean nothing to a player.
logging.getLogger("async_upnp_client").setLevel(logging.CRITICAL)

Port = tuple[str, int]  # "TCP" or "UDP", and the number, which is the same outside and inside

LABEL = "Couchlink"  # shown in the router's settings, and how we know what a crash left behind
LEASE_SECONDS = 1800  # how long a crash leaves the ports open; six times the renewal period, so a few may fail
SEARCH_ROUNDS = 3  # a search is one datagram, which Wi-Fi may lose
MAX_DEVICES = 16  # a home has one or two routers
MAX_REPLY_BYTES = 1024 * 1024  # a router's longest description is some tens of KB

_DEVICE_TYPES = [f"urn:schemas-upnp-org:device:InternetGatewayDevice:{version}" for version in (1, 2)]
_SERVICE_TYPES = ("urn:schemas-upnp-org:service:WANIPConnection:", "urn:schemas-upnp-org:service:WANPPPConnection:")
_INVALID_ARGUMENTS, _ACTION_FAILED, _NO_SUCH_MAPPING, _CONFLICT, _ONLY_PERMANENT = 402, 501, 714, 718, 725
_ELSEWHERE = "let a friend host, or use a hub elsewhere (--hub)"


class RouterError(CouchlinkError):
    """The router cannot make this computer reachable from the internet."""


class _CallError(Exception):
    """The router did not do as asked. `code` is its UPnP error, or None if it gave no answer that makes sense."""

    def __init__(self, code: int | None) -> None:
        self.code = code


class Router:
    def __init__(
        self,
        search_target: tuple[str, int] = (SSDP_IP_V4, SSDP_PORT),
        *,
        search_seconds: float = 3,
        answer_seconds: float = 5,
        renew_seconds: float = LEASE_SECONDS / 6,
    ) -> None:
        """`answer_seconds` limits each request to the router, and the whole of `close`."""
        self._search = _Search(search_target, search_seconds, answer_seconds)
        self._answer_seconds = answer_seconds
        self._renew_seconds = renew_seconds
        self._mappings: _Mappings | None = None
        self._renewal: asyncio.Task[None] | None = None

    async def open(self, ports: Sequence[Port]) -> str:
        """Maps all of the ports or none, keeps them until `close`, and returns the outside address."""
        await self.close()
        connections = await self._search.run()
        if not connections:
            raise RouterError(
                f"No router answered. Switch on UPnP in the router's settings, or forward {_listed(ports)} "
                f"to this computer there yourself. Otherwise {_ELSEWHERE}."
            )
        connection = max(connections, key=lambda found: (found.reachable, bool(found.outside)))
        if not connection.reachable:
            raise _unreachable(connection, ports)
        self._mappings = _Mappings(connection)
        try:
            for port in ports:
                await self._mappings.claim(port)
        except BaseException as error:
            await self.close()
            if isinstance(error, _CallError):
                raise _refused(connection, ports, error) from error
            raise
        self._renewal = asyncio.create_task(self._renew(self._mappings, tuple(ports)))
        return connection.outside

    async def close(self) -> None:
        """Gives back the mappings that we made, as far as the router answers in time. Never raises."""
        mappings, renewal = self._mappings, self._renewal
        self._mappings = self._renewal = None
        with suppress(TimeoutError):
            async with asyncio.timeout(self._answer_seconds):
                if renewal:
                    renewal.cancel()
                    await asyncio.wait([renewal])
                if mappings:
                    await mappings.release()

    async def _renew(self, mappings: "_Mappings", ports: Sequence[Port]) -> None:
        """Permanent mappings are claimed again too, because routers forget them."""
        while True:
            await asyncio.sleep(self._renew_seconds)
            for port in ports:
                with suppress(_CallError, RouterError):
                    await mappings.claim(port)


@dataclass
class _Connection:
    """One of a router's lines to the internet. It may list several, of which one is in use."""

    service: UpnpService
    router: str
    inside: str  # our address, as the router sees it
    outside: str = ""
    failure: _CallError | None = None  # why it did not tell its outside address

    @property
    def reachable(self) -> bool:
        return bool(self.outside) and not is_local(self.outside)

    async def call(self, action: str, **arguments: Any) -> Mapping[str, Any]:
        try:
            return await self.service.action(action).async_call(**arguments)
        except UpnpActionError as error:
            raise _CallError(error.error_code) from error
        except Exception as error:  # on a malformed reply the library lets through whatever its parsers raise
            raise _CallError(None) from error

    async def learn_outside(self) -> None:
        try:
            reply = await self.call("GetExternalIPAddress")
        except _CallError as error:
            # "Action failed" is how some routers say that they have no address.
            self.failure = None if error.code == _ACTION_FAILED else error
            return
        with suppress(ValueError):
            address = IPv4Address(str(reply.get("NewExternalIPAddress")).strip())
            self.outside = "" if address.is_unspecified else str(address)


class _Mappings:
    """The mappings that we made on one connection. It looks before each change, as many routers overwrite anything."""

    def __init__(self, connection: _Connection) -> None:
        self._connection = connection
        self._made: set[Port] = set()

    async def claim(self, port: Port) -> None:
        """Makes or renews a mapping, unless the player has made the same one by hand."""
        entry = await self._look_up(port)
        if entry:
            if not self._leads_here(entry, port):
                self._made.discard(port)
                raise _taken(self._connection, port, str(entry.get("NewInternalClient", "")).strip())
            if port not in self._made and entry.get("NewPortMappingDescription") != LABEL:
                return
        new = not entry and port not in self._made
        # Noted first: the router may act on a request whose answer we never get.
        self._made.add(port)
        try:
            await self._add(port)
        except _CallError as error:
            if error.code == _CONFLICT and entry:
                # Some routers see even a renewal as a conflict.
                await self._call("DeletePortMapping", port)
                await self._add(port)
                return
            if error.code == _CONFLICT or (new and error.code is not None):
                self._made.discard(port)
            if error.code == _CONFLICT:
                raise _taken(self._connection, port, "") from error
            raise

    async def release(self) -> None:
        # One at a time, because small routers drop requests that come together.
        for port in sorted(self._made):
            with suppress(_CallError):
                entry = await self._look_up(port)
                if entry is None or (entry and self._leads_here(entry, port)):
                    await self._call("DeletePortMapping", port)

    async def _look_up(self, port: Port) -> Mapping[str, Any] | None:
        """The port's mapping: empty if it has none, None if the router will not tell."""
        try:
            return await self._call("GetSpecificPortMappingEntry", port)
        except _CallError as error:
            if error.code is None and self._connection.service.has_action("GetSpecificPortMappingEntry"):
                raise
            return {} if error.code == _NO_SUCH_MAPPING else None

    def _leads_here(self, entry: Mapping[str, Any], port: Port) -> bool:
        target = str(entry.get("NewInternalClient")).strip(), entry.get("NewInternalPort")
        return target == (self._connection.inside, port[1]) and bool(entry.get("NewEnabled", True))

    async def _add(self, port: Port) -> None:
        mapping = {
            "NewInternalClient": self._connection.inside,
            "NewInternalPort": port[1],
            "NewEnabled": True,
            "NewPortMappingDescription": LABEL,
        }
        try:
            await self._call("AddPortMapping", port, **mapping, NewLeaseDuration=LEASE_SECONDS)
        except _CallError as error:
            # Not every router that lacks leases uses the code meant for that.
            if error.code not in (_ONLY_PERMANENT, _INVALID_ARGUMENTS):
                raise
            await self._call("AddPortMapping", port, **mapping, NewLeaseDuration=0)

    async def _call(self, action: str, port: Port, **more: object) -> Mapping[str, Any]:
        return await self._connection.call(
            action, NewRemoteHost="", NewProtocol=port[0], NewExternalPort=port[1], **more
        )


@dataclass
class _Search:
    target: tuple[str, int]
    seconds: float
    answer_seconds: float

    async def run(self) -> list[_Connection]:
        """The connections of the routers that answer. Ends early at one that the internet can reach."""
        found: list[_Connection] = []
        visits: dict[str, asyncio.Task[None]] = {}

        async def visit(router: str, location: str) -> None:
            found.extend(await self._connections(router, location))
            if any(connection.reachable for connection in found):
                for task in (asking, *visits.values()):
                    task.cancel()

        def answered(router: str, location: str) -> None:
            if location not in visits and len(visits) < MAX_DEVICES:
                visits[location] = asyncio.create_task(visit(router, location))

        asking = asyncio.create_task(self._ask(answered))
        try:
            await asyncio.wait([asking])
            if visits:
                await asyncio.wait(visits.values(), timeout=3 * self.answer_seconds)
        finally:
            for task in (asking, *visits.values()):
                task.cancel()
            await asyncio.gather(asking, *visits.values(), return_exceptions=True)
        return found

    async def _ask(self, answered: Callable[[str, str], None]) -> None:
        """Asks from every adapter: left to itself, the system picks one, often a VPN's or a virtual machine's."""
        loop = asyncio.get_running_loop()
        multicast = IPv4Address(self.target[0]).is_multicast
        with ExitStack() as stack:
            transports = []
            for source in adapter_addresses() if multicast else [_address_towards(self.target[0])]:
                with suppress(OSError):  # the adapter has just gone away
                    transport, _ = await loop.create_datagram_endpoint(lambda: _Answers(answered), (source, 0))
                    stack.callback(transport.close)
                    sender = transport.get_extra_info("socket")
                    sender.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_IF, socket.inet_aton(source))
                    sender.setsockopt(socket.IPPROTO_IP, socket.IP_MULTICAST_TTL, 2)
                    transports.append(transport)
            for _round in range(SEARCH_ROUNDS):
                for transport in transports:
                    for device_type in _DEVICE_TYPES:
                        transport.sendto(build_ssdp_search_packet(self.target, 1, device_type), self.target)
                await asyncio.sleep(self.seconds / SEARCH_ROUNDS)

    async def _connections(self, router: str, location: str) -> list[_Connection]:
        factory = UpnpFactory(_Requester(router, self.answer_seconds), non_strict=True)
        try:
            device = await factory.async_create_device(location)
            inside = _address_towards(router)
        except Exception:  # whatever is wrong with this device, another may be the router
            return []
        connections = [
            _Connection(service, router, inside)
            for service in device.all_services
            if service.service_type.startswith(_SERVICE_TYPES)
        ]
        for connection in connections:
            await connection.learn_outside()
        return connections


class _Answers(asyncio.DatagramProtocol):
    def __init__(self, answered: Callable[[str, str], None]) -> None:
        self._answered = answered

    def datagram_received(self, data: bytes, addr: tuple[str, int]) -> None:
        try:
            location = decode_ssdp_packet(data, None, addr)[1]["location"]
        except Exception:  # anything on the network may answer, with any bytes
            return
        self._answered(addr[0], location)


class _Requester(UpnpRequester):
    """Talks to the device that answered and to nobody else. The library's own follows redirects and has no limit."""

    def __init__(self, router: str, seconds: float) -> None:
        self._router = router
        self._seconds = seconds

    async def async_http_request(self, http_request: HttpRequest) -> HttpResponse:
        url = URL(http_request.url)
        if (url.scheme, url.host) != ("http", self._router):
            raise ValueError(f"{url} points away from {self._router}")
        body = bytearray()
        async with (
            asyncio.timeout(self._seconds),
            aiohttp.request(
                http_request.method, url, headers=http_request.headers, data=http_request.body, allow_redirects=False
            ) as response,
        ):
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise ValueError(f"{url} is too long")
        if http_request.method == "GET" and response.status != 200:
            # The library gives up the whole router for one missing description, but passes over an empty one.
            return HttpResponse(200, {}, "")
        return HttpResponse(response.status, response.headers, body.decode(errors="replace").strip("\0 \t\r\n"))


def _address_towards(host: str) -> str:
    """Our address on the adapter that reaches the host. Connecting a UDP socket sends nothing."""
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect((host, SSDP_PORT))
        return str(probe.getsockname()[0])


def _listed(ports: Sequence[Port]) -> str:
    return ", ".join(f"{protocol} port {number}" for protocol, number in ports)


def _refused(connection: _Connection, ports: Sequence[Port], error: _CallError) -> RouterError:
    what = "did not answer properly" if error.code is None else f"refused to open the ports (UPnP error {error.code})"
    return RouterError(
        f"The router at {connection.router} {what}. In its settings, allow this computer to open ports with UPnP, "
        f"or forward {_listed(ports)} to {connection.inside} yourself. Otherwise {_ELSEWHERE}."
    )


def _taken(connection: _Connection, port: Port, holder: str) -> RouterError:
    if holder == connection.inside:
        what = "has a rule for {} that is switched off or leads to another port"
    else:
        what = "already passes {} to another computer" + (f" ({holder})" if holder.replace(".", "").isdigit() else "")
    return RouterError(
        f"The router at {connection.router} {what.format(_listed([port]))}. Close the program that asked for that, "
        f"or remove the rule in the router's settings. Otherwise {_ELSEWHERE}."
    )


def _unreachable(connection: _Connection, ports: Sequence[Port]) -> RouterError:
    if connection.failure:
        return _refused(connection, ports, connection.failure)
    what = f"only the local address {connection.outside}" if connection.outside else "no address (is it online?)"
    return RouterError(
        f"On the internet side, the router at {connection.router} has {what}. It seems to be behind your provider's "
        "own NAT or a second router, so opening ports on it would not let friends in. "
        f"Ask the provider for a public IPv4 address, {_ELSEWHERE}."
    )
