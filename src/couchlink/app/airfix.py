"""The list of Airfix games and the favourites that feed it. Nobody is asked until the player opens it."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import TypeVar

from couchlink.airfix import joining
from couchlink.airfix.favourites import AddressList, Favourites
from couchlink.airfix.finder import Finder, FinderEvent, NameProblem, Refreshed
from couchlink.airfix.serverlist import GameFound
from couchlink.airfix.targets import Target, parse_target
from couchlink.app.feed import Feed
from couchlink.app.panel import Job, Panel, action, explain
from couchlink.app.preferences import Preferences, Typed
from couchlink.system.errors import CouchlinkError
from couchlink.system.text import printable

SOURCE = "favourites"
MAX_PROBLEMS = 100
FIRST_LOOK_SECONDS = 30.0  # enough for 20,000 addresses; in a busy lobby the asking never ends by itself
T = TypeVar("T")


class AirfixPanel(Panel):
    def __init__(self, feed: Feed, preferences: Preferences) -> None:
        self.job = Job()
        self.finder = Finder(self._hear)
        self._feed, self._preferences = feed, preferences
        self._favourites = Favourites()
        self._targets: list[Target] = []
        self._names: list[str] = []
        self._problems: list[str] = []
        self._dead_names: dict[str, str] = {}
        self._asking = {"favourites": False, "lan": False}
        self._opened = False
        self._first_looks: set[asyncio.Task[None]] = set()
        self._refreshing = False
        self._failure = ""
        self._turn = asyncio.Lock()
        self._changed = feed.topic("airfix", self._state)
        self._favourites_changed = feed.topic("favourites", self._favourites_state)

    def keep_looking(self) -> None:
        if not self.job.running:
            self._failure = ""
            self.job.start(self._run())

    @action
    async def open(self) -> None:
        """Each time the player comes to the list. It picks up changes made by hand."""
        if not self._opened:
            self._opened = self._asking["favourites"] = True
        await self._edit(lambda: None)

    @action
    async def sources(self, favourites: bool, lan: bool) -> None:
        if lan != self._asking["lan"]:
            self.finder.set_lan(lan)
        self._asking = {"favourites": favourites, "lan": lan}
        self._ask()

    @action
    async def refresh(self) -> None:
        self.keep_looking()
        self._refreshing = True
        self.finder.refresh_now()
        self._changed()

    @action
    async def add(self, address: Typed) -> None:
        target = parse_target(address)
        if not await self._edit(lambda: self._favourites.add([target])):
            raise CouchlinkError(f"{target} is a favourite already.")

    @action
    async def remove(self, address: Typed) -> None:
        target = parse_target(address)
        self._dead_names.pop(target.host, None)
        await self._edit(lambda: self._favourites.remove([target]))

    @action
    async def import_list(self, name: Typed, data: bytes) -> dict[str, object]:
        result = await self._edit(lambda: self._favourites.import_list(data, name[:100]))
        return {"added": len(result.targets), "problems": list(map(printable, result.problems))}

    @action
    async def join(self, address: Typed) -> str:
        """Returns the next step."""
        target, saved = parse_target(address), await self._preferences.fresh()
        return (await asyncio.to_thread(joining.join, target, saved.airfix_path)).next_step

    async def _edit(self, edit: Callable[[], T]) -> T:
        def work() -> tuple[T, AddressList, list[str]]:
            result, saved = edit(), self._favourites.load()
            return result, saved, list(map(str, saved.targets))

        async with self._turn:
            result, saved, self._names = await asyncio.to_thread(work)
        self._problems = list(map(printable, saved.problems))
        if saved.targets != self._targets or not self.job.running:
            self._targets = saved.targets
            self._ask()
        self._favourites_changed()
        self._changed()
        return result

    def _ask(self) -> None:
        self.finder.set_targets(SOURCE, self._targets if self._asking["favourites"] else [])
        self.keep_looking()
        self._first_looks.add(task := asyncio.create_task(self._first_look()))
        task.add_done_callback(self._first_looks.discard)
        task.add_done_callback(lambda _: self._changed())
        self._changed()

    async def _first_look(self) -> None:
        """Games that turn up because the player has just added their addresses are no news."""
        with contextlib.suppress(TimeoutError, CouchlinkError):  # the next refresh reports a failure
            await asyncio.wait_for(self.finder.settled(), FIRST_LOOK_SECONDS)

    async def _run(self) -> None:
        try:
            await self.finder.run()
        except Exception as error:
            self._failure, self._refreshing = explain(error), False
            self._changed()

    def _hear(self, event: FinderEvent) -> None:
        match event:
            case GameFound(server, True) if not self._first_looks:
                self._feed.alert("game", f"New Airfix game: {server.name} ({server.level})", "airfix")
            case NameProblem(name, text) if len(self._dead_names) < MAX_PROBLEMS:
                self._dead_names[name] = text
                self._favourites_changed()
            case Refreshed():
                self._refreshing = False
        self._changed()

    def _state(self) -> dict[str, object]:
        starred = self.finder.found(SOURCE)
        return {
            "servers": self.finder.servers,
            "starred": [(server.address, server.port, str(target)) for target, server in starred.items()],
            "sources": self._asking,
            "looking": self._refreshing or bool(self._first_looks),
            "problem": self._failure,
        }

    def _favourites_state(self) -> dict[str, object]:
        return {"addresses": self._names, "problems": [*self._problems, *self._dead_names.values()]}
