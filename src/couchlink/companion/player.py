"""A room's LF2 side at the player's computer: one game after another, each through its match."""

import asyncio
import dataclasses
from time import perf_counter

from couchlink.companion.events import Emit, Ended, Notice, Ready, Started, Step
from couchlink.companion.game_door import CLOSED, LEFT, GameDoor, GameOptions, LocalGame
from couchlink.companion.hub_link import HubLink
from couchlink.companion.replays import Recorder
from couchlink.companion.status import Meter
from couchlink.lf2 import names, seats
from couchlink.lf2.computer import Stop
from couchlink.lf2.pilot import Pilot
from couchlink.lf2.wishes import public_names
from couchlink.link.messages import FromHub, Game, History, NoGame, Roster, Start, Stopped, Welcome
from couchlink.link.steering import Steering
from couchlink.system.loop import fine_timers


@dataclasses.dataclass
class _Run:
    """What exists while a game is in a match."""

    pilot: Pilot
    recorder: Recorder
    steering: Steering
    meter: Meter
    names: list[bytes]
    match: int


class Player:
    def __init__(self, link: HubLink, name: str, delay: int | None, options: GameOptions, emit: Emit) -> None:
        self.door = GameDoor(options, self)
        self._link, self._name, self._delay, self._emit = link, name, delay, emit
        self._roster: Roster | None = None
        self._number = 0
        self._run: _Run | None = None
        self._step = ""
        self._closing = False

    async def open(self) -> None:
        await self.door.open()
        self._emit(Ready(self.door.address[0]))
        self._show_step()
        self.door.start_game()

    def close(self, reason: str = LEFT) -> None:
        self._closing = True
        self.door.close(reason)

    def hear(self, message: FromHub) -> None:
        game, run = self.door.game, self._run
        match message:
            case Welcome():
                self._tell_about_game()
            case Roster():
                self._roster = message
                if run and message.running and message.match == run.match and message.names != run.names:
                    run.names = message.names
                    run.pilot.rename(message.names)
                    run.recorder.rename(message.names)
                self._steer(perf_counter())
            case Start(self._number) if game and not run:
                self._begin(game, message)
            case Stopped(self._number, reason, fault) if game:
                game.stop(Stop(reason, fault))
            case History(self._number, first, rows) if run:
                run.pilot.add_rows(first, rows)
                self.heard_datagram(perf_counter())
        self._show_step()

    def heard_datagram(self, now: float) -> None:
        if game := self.door.game:
            game.answer(now)

    def each_second(self, now: float) -> None:
        self._steer(now)
        if self._run and self._roster:
            self._emit(self._run.meter.status(self._link.end, self._roster, now))

    def game_arrived(self, game: LocalGame) -> None:
        self._number = self._number % 255 + 1
        if game.memory is None:
            self.notice(
                f"Couchlink leaves the game's memory alone: {game.out_of_reach}. So: seats 5-8, no input delay."
            )
        self._tell_about_game()
        self._show_step()

    def game_moved(self, game: LocalGame, now: float) -> None:
        if run := self._run:
            run.meter.moved(now)
            self._link.end.send_news(now)
            self._link.reschedule()
            self._answer_when_due(game, run.pilot)

    def game_left(self, game: LocalGame, reason: str) -> None:
        self._link.end.finish()
        self._link.tell(NoGame("" if reason == CLOSED else reason[:200]))
        run, self._run = self._run, None
        if run:
            run.recorder.close()
            fine_timers(False)
        replay = run and run.recorder.path
        self._emit(Ended(reason, run.pilot.exchange if run else 0, str(replay) if replay else None))
        self._show_step()

    def notice(self, text: str) -> None:
        self._emit(Notice(text))

    def _answer_when_due(self, game: LocalGame, pilot: Pilot) -> None:
        if (hold := pilot.hold_until - (now := perf_counter())) > 0:
            asyncio.get_running_loop().call_later(max(hold, 0.001), self._answer_when_due, game, pilot)
        else:
            game.answer(now)

    def _tell_about_game(self) -> None:
        if (game := self.door.game) is None:
            self._link.tell(NoGame())
            return
        own = public_names(game.names)
        own[0] = names.in_game(self._name) or own[0]
        self._link.tell(Game(self._number, own, game.memory is not None))

    def _begin(self, game: LocalGame, start: Start) -> None:
        recorder, member = Recorder(start.names, start.table, self.notice), self._link.welcome.member
        pilot = Pilot(game.memory, start.seats, start.late, recorder.add)
        self._run = _Run(
            pilot, recorder, Steering(pilot, self._delay, member), Meter(pilot, member), start.names, start.match
        )
        self._link.end.begin(start.run, pilot)
        fine_timers(True)
        self._emit(Started(start.seats, seats.control_sets(start.seats, game.memory is not None)))
        game.begin(pilot, start.names, start.table)

    def _steer(self, now: float) -> None:
        if self._run and self._roster:
            self._run.steering.update(self._link.end.line, self._roster, now)

    def _show_step(self) -> None:
        if not self._closing and (step := self._next_step()) != self._step:
            self._step = step
            self._emit(Step(step))

    def _next_step(self) -> str:
        game, run, roster = self.door.game, self._run, self._roster
        if game is None:
            return self.door.instruction
        if run is None:
            if roster and roster.running:
                return "Your game is connected, and stays frozen until there is a place for it."
            count = sum(entry.state == "waiting" and bool(entry.seats) for entry in roster.members) if roster else 0
            tally = f" ({count} of {roster.players} games are in)" if roster and count else ""
            return f"Your game is connected, and stays frozen until the match starts{tally}."
        if not run.pilot.seats:
            return "You are watching." + ("" if game.memory else " Do not press F-keys.")
        placing = seats.describe(run.pilot.seats, seats.control_sets(run.pilot.seats, game.memory is not None))
        return (
            f"Play! You have {placing}." if run.pilot.playing else f"Your game is catching up. Then you have {placing}."
        )
