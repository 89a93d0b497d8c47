"""A hub with its ports open."""

import asyncio
import contextlib
import socket
from collections.abc import Callable
from time import perf_counter

from aiohttp import web

from couchlink.hub import page
from couchlink.hub.hub import Hub, Rules
from couchlink.hub.identity import Identity
from couchlink.hub.limits import Refusal
from couchlink.hub.link_door import LinkDoor
from couchlink.hub.stock import StockGame
from couchlink.hub.web_port import WebPort
from couchlink.link.messages import VERSION
from couchlink.system import ports
from couchlink.system.ports import Address

GAME_HOLDS_PORT = (
    "Little Fighter 2 itself holds it once its network menu has been opened: close the game, start this first, and "
    "then the game. Or another hub is running."
)
_UDP_BUFFER = 4 * 1024 * 1024  # a tenth of a second of a full hub's datagrams


class HubServer:
    def __init__(self, rules: Rules, identity: Identity, link: Address, log: Callable[[str], None]) -> None:
        """Opens the link port. Port 0 takes any free one."""
        self.hub = Hub(rules, log)
        self._stock_doors: list[asyncio.Server] = []
        listener = ports.listen(link, "Is another hub running, or is someone hosting on this computer already?")
        self.link_port: int = listener.getsockname()[1]
        try:
            self._link_door = LinkDoor(self.hub, (link[0], self.link_port))
        except ports.PortError:
            listener.close()
            raise
        with contextlib.suppress(OSError):
            self._link_door.udp.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _UDP_BUFFER)
        self._web = WebPort(listener, identity.tls, self.hub.connections, self._route)

    async def open_stock_door(self, address: Address) -> int:
        listener = ports.listen(address, GAME_HOLDS_PORT)
        ports.notice_dead_peers(listener)
        port: int = listener.getsockname()[1]
        loop = asyncio.get_running_loop()
        door = await loop.create_server(lambda: StockGame(self.hub), sock=listener, backlog=socket.SOMAXCONN)
        self._stock_doors.append(door)
        return port

    async def close(self, text: str = "The hub has stopped.") -> None:
        for door in self._stock_doors:
            door.close()
        self.hub.close(text)
        await self._web.close()
        self._link_door.udp.close()

    async def _route(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.path == f"/link/{VERSION}" and request.secure:
            if web.WebSocketResponse().can_prepare(request).ok:
                self._web.keep(request)
            return await self._link_door.serve(request)
        if request.path.startswith("/link/"):
            return web.Response(status=426, text=str(VERSION), headers={"Couchlink-Version": str(VERSION)})
        return self._page(request)

    def _page(self, request: web.BaseRequest) -> web.Response:
        code = (request.query.get("code") or request.path[1:]).strip()
        status, html = 200, page.ask_for_code()
        if "." in code:  # browsers ask for files such as favicon.ico, which are no guesses
            status = 404
        elif code:
            try:
                room = self.hub.find_room(code, request.remote or "", now := perf_counter())
                html = page.room(room.roster(now), code.upper(), request.host.partition(":")[0])
            except Refusal as refusal:
                status, html = 429 if refusal.cause == "too fast" else 404, page.ask_for_code(str(refusal))
        response = web.Response(status=status, text=html, content_type="text/html", headers=page.HEADERS)
        response.force_close()
        return response
