"""Plays a stored match into the game, as its spectator."""

import asyncio

from couchlink.companion.events import Emit, Notice, Ready, Step
from couchlink.companion.game_door import CLOSED, GameDoor, GameOptions, LocalGame
from couchlink.lf2.computer import Stop
from couchlink.lf2.pilot import Pilot
from couchlink.lf2.replay import Replay, ReplayError
from couchlink.lf2.wire import EXCHANGE_SECONDS, Fault

OVER = 'The replay is over. The game will say "Connection Lost!" and close.'


class Playback:
    def __init__(self, replay: Replay, options: GameOptions, emit: Emit, *, fast: bool = False) -> None:
        self.door = GameDoor(options, self)
        self._replay, self._emit, self._fast = replay, emit, fast
        self._renamed = sorted(replay.renamed.items(), reverse=True)
        self._reason: asyncio.Future[str] = asyncio.get_running_loop().create_future()

    async def run(self) -> None:
        """Returns when the replay is over or the game was closed."""
        try:
            await self.door.open()
            minutes, seconds = divmod(round(self._replay.exchanges * EXCHANGE_SECONDS), 60)
            cut = " The file was cut off, and plays as far as it goes." if self._replay.cut_off else ""
            self.notice(f"This replay lasts {minutes}:{seconds:02} at normal speed.{cut}")
            self._emit(Ready(self.door.address[0]))
            self._emit(Step(self.door.instruction))
            self.door.start_game()
            if (reason := await self._reason) not in (OVER, CLOSED):
                raise ReplayError(reason)
            self._emit(Step(reason))
        finally:
            self.door.close()

    def game_arrived(self, game: LocalGame) -> None:
        if game.memory is None:
            self.notice(f"Couchlink cannot reach the game's memory: {game.out_of_reach}. Do not press F-keys.")
        pilot = Pilot(game.memory, (), True, lambda _row, _check: None)
        pilot.catches_up = self._fast
        pilot.add_rows(0, bytes(self._replay.rows))
        self._emit(Step("The replay is playing."))
        game.begin(pilot, self._replay.header.names, self._replay.header.table)

    def game_moved(self, game: LocalGame, now: float) -> None:
        pilot = game.pilot
        assert pilot
        if pilot.exchange >= self._replay.exchanges:
            game.stop(Stop(OVER))
        elif fault := Fault.between(pilot.check, self._replay.check(pilot.exchange)):
            reason = f"This game does not match the replay at exchange {pilot.exchange}: {fault.cause}."
            game.stop(Stop(f"{reason} Use the LF2 or mod that the match was played with.", fault))
        else:
            while self._renamed and self._renamed[-1][0] <= pilot.exchange:
                pilot.rename(self._renamed.pop()[1])
            game.answer(now)

    def game_left(self, game: LocalGame, reason: str) -> None:
        if not self._reason.done():
            self._reason.set_result(reason)

    def notice(self, text: str) -> None:
        self._emit(Notice(text))
