"""A companion in a room: its link, the roster and chat, and the game that it serves."""

import asyncio
from dataclasses import dataclass, field
from time import perf_counter

from couchlink.airfix import query
from couchlink.companion.events import ChatLine, Emit, Knock, Members, Notice
from couchlink.companion.game_door import GameOptions
from couchlink.companion.hub_link import HubLink
from couchlink.companion.player import Player
from couchlink.companion.tunnel import GuestTunnel, HostTunnel
from couchlink.lf2 import names
from couchlink.link.address import HubAddress
from couchlink.link.messages import MAX_CHAT, Chat, Command, Entry, FromHub, Guest, Join, Open, Roster, Say, Verb
from couchlink.system.errors import CouchlinkError

MAX_CHAT_PARTS = 8


@dataclass(frozen=True)
class PlayOptions:
    name: str = ""  # empty: the game's own first name
    seats: int = 1  # 0 to watch
    delay: int | None = None  # exchanges; None: automatic
    game: GameOptions = field(default_factory=GameOptions)
    airfix_port: int = query.PORT

    @property
    def guest(self) -> Guest:
        return Guest(names.nickname(self.name), self.seats)


class Companion:
    def __init__(self, options: PlayOptions, emit: Emit) -> None:
        self.link = HubLink(self._hear, self._heard_datagram)
        self.roster: Roster | None = None
        self.side: Player | HostTunnel | GuestTunnel | None = None
        self._options, self._emit = options, emit
        self._last_chat = 0

    @property
    def me(self) -> Entry | None:
        members = self.roster.members if self.roster else []
        return next((entry for entry in members if entry.id == self.link.welcome.member), None)

    async def connect(self, hub: HubAddress, request: Open | Join) -> None:
        await self.link.connect(hub, request)
        options = self._options
        if self.link.welcome.kind == "lf2":
            self.side = Player(self.link, options.guest.name, options.delay, options.game, self._emit)
        else:
            tunnel = HostTunnel if isinstance(request, Open) else GuestTunnel
            self.side = tunnel(self.link, self._emit, options.airfix_port)

    async def run(self) -> None:
        """Serves the game until cancelled, or raises why it no longer can."""
        assert self.side
        await self.side.open()
        link = asyncio.create_task(self.link.run())
        try:
            while not (await asyncio.wait([link], timeout=1))[0]:
                self.side.each_second(perf_counter())
            link.result()
        except CouchlinkError:
            if isinstance(self.side, Player):
                self.side.close("Your game has lost its room.")
            raise
        finally:
            link.cancel()

    async def close(self) -> None:
        if self.side:
            self.side.close()
        await self.link.close()

    def say(self, text: str) -> None:
        if len(text) > MAX_CHAT * MAX_CHAT_PARTS:
            raise CouchlinkError(f"That is too long for the chat, which takes {MAX_CHAT * MAX_CHAT_PARTS} characters.")
        text = text.encode(errors="replace").decode()
        for start in range(0, len(text), MAX_CHAT):
            self.link.tell_in_turn(Say(text[start : start + MAX_CHAT]))

    def start_game(self) -> None:
        """Starts LF2 again, as our child: where ptrace is restricted, only such a game can be reached."""
        if not isinstance(self.side, Player) or not self.side.door.options.path:
            raise CouchlinkError("Couchlink has not been told where LF2 is. Say so in Settings (--game PATH).")
        if self.side.door.game:
            raise CouchlinkError("Your game is connected already.")
        self.side.door.start_game()

    def command(self, verb: Verb, member: int = 0) -> None:
        """An owner's command. The hub answers in the chat."""
        self.link.tell_in_turn(Command(verb, member))

    def _hear(self, message: FromHub) -> None:
        if isinstance(message, Chat) and not 0 < message.number <= self._last_chat:
            self._last_chat = max(self._last_chat, message.number)
            self._emit(ChatLine(message.name, message.text) if message.name else Notice(message.text))
        elif isinstance(message, Roster):
            before, self.roster = self.roster.members if self.roster else [], message
            if list(map(_standing, before)) != list(map(_standing, message.members)):
                self._emit(Members(message.members))
                known, me = {entry.id for entry in before}, self.me
                for entry in message.members:
                    if entry.state == "knocking" and entry.id not in known and me and me.owner:
                        self._emit(Knock(entry.id, entry.name))
        if self.side:
            self.side.hear(message)

    def _heard_datagram(self, now: float) -> None:
        if self.side:
            self.side.heard_datagram(now)


def _standing(entry: Entry) -> object:
    return entry.id, entry.name, entry.state, entry.owner, entry.seats
