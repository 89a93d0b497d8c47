"""The self-refreshing list of Airfix games, fed with addresses by any number of named sources."""

import asyncio
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from ipaddress import IPv4Network

import msgspec

from couchlink.airfix import lan
from couchlink.airfix.prober import Prober
from couchlink.airfix.query import PORT, Endpoint, Server
from couchlink.airfix.resolver import Resolver
from couchlink.airfix.serverlist import GameEvent, ServerList
from couchlink.airfix.sweep import Sweep
from couchlink.airfix.targets import Target
from couchlink.system.adapters import interfaces

INTERVAL = 10.0  # seconds from the end of one refresh to the start of the next
SWEEPS_AT_ONCE = 8  # each holds three sockets; later newcomers share the next sweep
TARGETS_A_TURN = 500  # taken on in about a millisecond; the loop may be carrying a match


class NameProblem(msgspec.Struct, frozen=True, tag_field="event", tag="name_problem"):
    """One of the user's own names cannot be looked up. Told once, until it has worked again."""

    name: str
    text: str


class Refreshed(msgspec.Struct, frozen=True, tag_field="event", tag="refreshed"):
    """Everyone has been asked, and the pings in `Finder.servers` are fresh."""


FinderEvent = GameEvent | NameProblem | Refreshed
Allow = Callable[[str], bool]


@dataclass
class _Source:
    allow: Allow | None = None
    endpoints: dict[Target, list[Endpoint]] = field(default_factory=dict)  # as last resolved

    def locate(self, target: Target, addresses: list[str]) -> list[Endpoint]:
        allowed = [(address, target.port) for address in addresses if not self.allow or self.allow(address)]
        self.endpoints[target] = allowed
        return allowed


class Finder:
    """Use it on a running loop. A new target is asked at once; `run` keeps asking all of them."""

    def __init__(self, on_event: Callable[[FinderEvent], None], resolver: Resolver | None = None) -> None:
        self.listeners = [on_event]
        self.name_problems: dict[str, str] = {}  # by name, until it has worked again
        self._resolver = resolver or Resolver()
        self._prober = Prober()
        self._list = ServerList()
        self._sources: dict[str, _Source] = {}
        self._networks: list[IPv4Network] = []
        self._lan = False
        self._waiting: dict[tuple[str, Target], None] = {}  # in order, for the next sweep
        self._broadcast_waiting = False
        self._tasks: set[asyncio.Task[None]] = set()
        self._sweeps: set[Sweep] = set()
        self._slots = asyncio.Semaphore(SWEEPS_AT_ONCE)
        self._sweep_planned = False
        self._failure: BaseException | None = None
        self._news = False
        self._hurry = asyncio.Event()

    @property
    def servers(self) -> list[Server]:
        return list(self._list.servers.values())

    @property
    def progress(self) -> tuple[int, int]:
        """Steps done, and steps in all, of the asking that is under way."""
        steps = [sweep.progress for sweep in self._sweeps]
        return sum(done for done, _ in steps), sum(total for _, total in steps)

    def reply_of(self, server: Server) -> bytes:
        """The last reply of a listed server, as it arrived."""
        return self._list.replies[server.endpoint]

    def found(self, source: str) -> dict[Target, Server]:
        """This source's targets that have a game, as in `found("favourites")`."""
        live = self._list.servers
        endpoints = self._sources.get(source, _Source()).endpoints
        return {target: live[place] for target, places in endpoints.items() for place in places if place in live}

    def set_targets(self, source: str, targets: Iterable[Target], allow: Allow | None = None) -> None:
        """Replaces one source's targets.

        Give `allow` for strangers' addresses. Each must then pass it, after any look-up; dead names go unreported;
        and their games fade out instead of vanishing, so that a host who reconnects raises no second alert.
        """
        old = self._sources.get(source, _Source()).endpoints
        new = self._sources[source] = _Source(allow, {target: old.get(target, []) for target in targets})
        for target in [target for target in new.endpoints if target not in old]:
            self._waiting[source, target] = None
            if not target.is_name:  # so that `found` has it at once, if its game is listed already
                new.locate(target, [target.host])
        if allow is None and (dropped := {place for target in old.keys() - new.endpoints for place in old[target]}):
            kept = {place for each in self._sources.values() for places in each.endpoints.values() for place in places}
            self._tell(*self._list.drop(dropped - kept))
        self._plan_sweep()

    def set_lan(self, wanted: bool) -> None:
        """Whether to look on the networks that this computer is attached to. Their source is "lan"."""
        self._lan = wanted
        targets, self._networks = lan.plan([interface for _, interface in interfaces()] if wanted else [])
        self._broadcast_waiting = bool(self._networks)
        self.set_targets("lan", targets)

    def refresh_now(self) -> None:
        """Cuts `run`'s pause short."""
        self._hurry.set()

    async def settled(self) -> None:
        """Waits until everyone who is being asked has answered or had their time."""
        while self._tasks:
            await asyncio.wait(self._tasks)
        if failure := self._failure:
            self._failure = None
            raise failure

    async def refresh(self) -> None:
        """Asks everyone once more."""
        self._list.begin_refresh()
        if self._lan:
            self.set_lan(True)  # a laptop may have moved
        for name, source in self._sources.items():
            self._waiting.update(((name, target), None) for target in source.endpoints)
        await self._finish_round()
        self._tell(*self._list.end_refresh(), Refreshed())

    async def run(self, interval: float = INTERVAL) -> None:
        """Refreshes until cancelled."""
        try:
            await self._finish_round()
            self._news = True
            self._tell(Refreshed())
            while True:
                timer = asyncio.get_running_loop().call_later(interval, self._hurry.set)
                await self._hurry.wait()
                timer.cancel()
                self._hurry.clear()
                await self.refresh()
        finally:
            for task in self._tasks:
                task.cancel()

    async def _finish_round(self) -> None:
        """Waits for the sweeps begun so far, but not for later ones: in a busy lobby those never end."""
        self._plan_sweep()
        await asyncio.gather(*self._tasks)

    def _plan_sweep(self) -> None:
        if (self._waiting or self._broadcast_waiting) and not self._sweep_planned:
            self._sweep_planned = True
            task = asyncio.create_task(self._sweep())
            self._tasks.add(task)
            task.add_done_callback(self._sweep_ended)

    def _sweep_ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            self._failure = task.exception() or self._failure

    async def _sweep(self) -> None:
        try:
            await self._slots.acquire()
        finally:
            self._sweep_planned = False
        sweep, wake = Sweep(), asyncio.Event()
        look_ups: set[asyncio.Task[None]] = set()

        def looked_up(task: asyncio.Task[None]) -> None:
            look_ups.discard(task)
            wake.set()

        try:
            self._sweeps.add(sweep)
            for network in self._networks if self._broadcast_waiting else ():
                sweep.add_broadcast(network, PORT)
            waiting, self._waiting, self._broadcast_waiting = self._waiting, {}, False
            for count, (source, target) in enumerate(waiting, 1):
                if count % TARGETS_A_TURN == 0:
                    await asyncio.sleep(0)
                if target.is_name:
                    look_ups.add(task := asyncio.create_task(self._look_up(sweep, source, target)))
                    task.add_done_callback(looked_up)
                else:
                    self._ask(sweep, source, target, [target.host])
            await self._prober.run(sweep, wake, lambda: bool(look_ups), self._heard)
        finally:
            self._slots.release()
            self._sweeps.discard(sweep)
            for task in look_ups:
                task.cancel()

    async def _look_up(self, sweep: Sweep, source: str, target: Target) -> None:
        name = target.host
        try:
            addresses, cause = await self._resolver.resolve(name), "no such name was found"
        except TimeoutError:
            addresses, cause = [], "looking the name up took too long"
        if addresses:
            self.name_problems.pop(name, None)
        elif known := self._sources[source].endpoints.get(target):  # a failing name server does not end a game
            addresses = [address for address, _ in known]
        elif self._sources[source].allow is None and name not in self.name_problems:
            self.name_problems[name] = f"{name} was not asked: {cause}."
            self._tell(NameProblem(name, self.name_problems[name]))
        self._ask(sweep, source, target, addresses)

    def _ask(self, sweep: Sweep, name: str, target: Target, addresses: list[str]) -> None:
        source = self._sources[name]
        if target in source.endpoints:  # it may have been removed meanwhile
            for endpoint in source.locate(target, addresses):
                sweep.add(endpoint)

    def _heard(self, server: Server, reply: bytes) -> None:
        if event := self._list.heard(server, reply, self._news):
            self._tell(event)

    def _tell(self, *events: FinderEvent) -> None:
        for event in events:
            for listener in list(self.listeners):
                listener(event)
