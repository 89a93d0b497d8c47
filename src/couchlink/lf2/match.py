"""The lockstep: who may have which rows, who is waited for, and who has to go."""

from array import array
from bisect import bisect_left
from collections.abc import Callable

from couchlink.lf2 import wire
from couchlink.lf2.computer import Computer, Stop
from couchlink.lf2.ledger import MAX_EXCHANGES, Ledger
from couchlink.lf2.referee import Referee
from couchlink.lf2.wire import EXCHANGE_SECONDS, Fault

MAX_DELAY = 15  # exchanges, or one second
HORIZON = 32  # rows released past a player's own input; it only binds one who plays alone
SEATING_NOTICE = 30  # exchanges between naming a late player's first exchange and waiting for it
CAUGHT_UP_SECONDS = 1.0
NAMED_AFTER_SECONDS = 1.0
LOADING_SECONDS = 120.0
MAX_RATE = 250  # exchanges a second, in the long run; F5 makes 167
MAX_BURST = 10_000
# Three presses of jump take a departed player out of character selection, which would wait for ever.
BACK_OUT = (0, 0, wire.JUMP, wire.JUMP) * 3


class Match:
    def __init__(self, table: bytes, stall_seconds: float, say: Callable[[str], None], now: float) -> None:
        self.table = table
        self.ledger = Ledger()
        self.players: list[Computer] = []
        self.watchers: list[Computer] = []  # spectators, and players who are still catching up
        self._stall_seconds = stall_seconds
        self._say = say
        self._referee = Referee()
        self._settled = 0
        self._missing = 0  # players whose input the next row lacks
        self._any_early = False
        self._allowance = float(MAX_BURST)
        self._ticked = self._moved = self._due = now
        self._named = False
        self._times, self._counts = array("d", [now]), array("I", [0])  # when the ledger was how long

    @property
    def memory(self) -> int:
        return len(self.ledger.rows) + wire.CHECK_SIZE * len(self._referee.agreed)

    def start(self, players: list[Computer], now: float) -> None:
        for player in players:
            self._seat(player, 0)
        self._advance(now)

    def watch(self, watcher: Computer, now: float) -> None:
        """Lets a game follow from the first exchange. If it has seats, it gets them once it has caught up."""
        watcher.arrived, watcher.released = now, self.ledger.complete
        self.watchers.append(watcher)

    def add_check(self, computer: Computer, check: int, now: float) -> None:
        """Takes the check for exchange `computer.checks`. The computer may be gone afterwards."""
        exchange = computer.checks
        computer.checks = exchange + 1
        if computer.first is None or exchange < computer.first:
            computer.unjudged.append((exchange, check))
            if exchange < self._settled:
                self._judge_watcher(computer, now)
            return
        referee = self._referee
        if exchange >= len(referee.agreed) or referee.agreed[exchange] != check:
            referee.report(computer, exchange, check)
        if referee.disputes and self._judge_players():
            self._advance(now)

    def add_input(self, player: Computer, row: int, now: float) -> None:
        """Takes the input for exchange `player.inputs`. Keys of other seats in it are ignored."""
        exchange = player.inputs
        player.inputs = exchange + 1
        ledger = self.ledger
        if row := row & player.bits:
            ledger.merge(exchange, row)
        if exchange == ledger.complete:
            self._missing -= 1
            if not self._missing:
                # The game makes up a short wait; only what is beyond that is lost, and this player was last.
                due = self._due + EXCHANGE_SECONDS
                if now > due and exchange:
                    player.lag += now - due
                self._due = max(now, min(due, now + 0.1))
                self._advance(now)
                return
        if self._missing == 1 and self._any_early:
            self._release_early(now)

    def remove(self, computer: Computer, stop: Stop, now: float) -> None:
        if computer.present:
            self._drop(computer, stop)
            self._judge_players()  # its vote may have been the one awaited
            self._advance(now)

    def end(self, stop: Stop) -> None:
        for computer in (*self.players, *self.watchers):
            self._drop(computer, stop)

    def awaited(self, now: float, seconds: float) -> list[Computer]:
        """Those for whom everyone has been waiting for that long."""
        if now - self._moved < seconds:
            return []
        return [player for player in self.players if player.inputs == self.ledger.complete]

    def tick(self, now: float) -> None:
        """Applies the time limits. Call it a few times a second."""
        complete = self.ledger.complete
        self._allowance = min(self._allowance + MAX_RATE * (now - self._ticked), complete + MAX_BURST, MAX_EXCHANGES)
        self._ticked = now
        if complete > self._counts[-1] and now - self._times[-1] >= 0.5:
            self._times.append(now)
            self._counts.append(complete)
        if complete >= MAX_EXCHANGES:
            self._say("The match has reached its longest length. Start the games again for a new one.")
            self.end(Stop("The match has reached its longest length."))
        elif self.players and not self._missing:
            self._advance(now)
        self._watch_players(now)
        self._settled = self._referee.settled(self.players)
        for computer in (*self.players, *self.watchers):
            if computer.unjudged:
                self._judge_watcher(computer, now)
        for watcher in tuple(self.watchers):
            self._watch_watcher(watcher, now)

    def _seat(self, player: Computer, first: int) -> None:
        player.first = player.inputs = first
        player.bits = wire.seat_bits(player.seats) | wire.FKEYS
        self.players.append(player)
        self._any_early |= player.early

    def _advance(self, now: float) -> None:
        if not self.players:
            return
        inputs = [player.inputs for player in self.players]
        complete = min(min(inputs), int(self._allowance))
        self._missing = inputs.count(complete)
        if complete > self.ledger.complete:
            self.ledger.close(complete)
            self._moved, self._named = now, False
        if self._missing == 1 and self._any_early:
            self._release_early(now)
        for computer in self.players + self.watchers:
            if computer.released < complete:
                computer.released = complete
                computer.on_release(now)

    def _release_early(self, now: float) -> None:
        """A game needs only the others' keys, so the one player who is behind need not wait for itself."""
        complete = self.ledger.complete
        count = complete + HORIZON
        for player in self.players:
            if player.inputs == complete:
                last = player
            elif player.inputs < count:
                count = player.inputs
        if last.early and last.released < count:
            last.released = count
            last.on_release(now)

    def _drop(self, computer: Computer, stop: Stop) -> None:
        computer.present = False
        if computer.first is None:
            self.watchers.remove(computer)
        else:
            self.players.remove(computer)
            # Nobody who stays was given a row beyond this player's last input, so all see the same from there on.
            for offset, keys in enumerate(BACK_OUT):
                self.ledger.merge(computer.inputs + offset, sum(wire.keys_on(seat, keys) for seat in computer.seats))
        computer.on_stop(stop)

    def _judge_players(self) -> bool:
        before, doubted = len(self.players), self._referee.doubted
        while verdict := self._referee.verdict(self.players):
            exchange, odd, majority = verdict
            if majority:
                for player, fault in odd.items():
                    self._say(f"{player.name} is out at exchange {exchange}: {fault.cause}. The others play on.")
                    self._drop(player, Stop(f"Your game differs from the others: {fault.cause}.", fault))
            else:
                fault = next(iter(odd.values()))
                names = ", ".join(player.name for player in odd)
                self._say(f"The match ends at exchange {exchange}: {fault.cause}, with no majority among {names}.")
                self.end(Stop(f"The games differ, and none has a majority: {fault.cause}.", fault))
        if (doubt := self._referee.doubted) and doubt is not doubted:
            names = " and ".join(player.name for player in doubt[1])
            self._say(
                f"{names} differ from exchange {doubt[0]}: {Fault.POSITION.cause}. Health will show who is wrong."
            )
        return len(self.players) < before

    def _judge_watcher(self, watcher: Computer, now: float) -> None:
        checks, watcher.unjudged = watcher.unjudged, []
        for exchange, check in checks:
            if exchange >= self._settled:
                watcher.unjudged.append((exchange, check))
            elif (agreed := self._referee.agreed[exchange]) and (fault := Fault.between(check, agreed)):
                self._say(f"{watcher.name} is out at exchange {exchange}: {fault.cause}.")
                self.remove(watcher, Stop(f"Your game differs from the players': {fault.cause}.", fault), now)
                return

    def _watch_players(self, now: float) -> None:
        awaited = self.awaited(now, NAMED_AFTER_SECONDS)
        loading = self.ledger.complete == 0
        if awaited and not loading and not self._named:
            self._named = True
            self._say(f"Waiting for {', '.join(player.name for player in awaited)}.")
        limit = max(LOADING_SECONDS, self._stall_seconds) if loading else self._stall_seconds
        for player in self.awaited(now, limit):
            what = "did not load within" if loading else "was silent for"
            self._say(f"{player.name} {what} {limit:g} seconds, and is dropped.")
            self.remove(player, Stop(f"Your game {what} {limit:g} seconds."), now)

    def _watch_watcher(self, watcher: Computer, now: float) -> None:
        if not self.players and (watcher.checks > self.ledger.complete or watcher.seats):
            self._drop(watcher, Stop("The match is over."))
            return
        if not watcher.checks:
            if now - watcher.arrived > max(LOADING_SECONDS, self._stall_seconds):
                self._say(f"{watcher.name} did not load, and is dropped.")
                self._drop(watcher, Stop("Your game took too long to load."))
            return
        # Lateness is counted in seconds: under F5 the players gain exchanges on a spectator who loses no time.
        index = bisect_left(self._counts, watcher.checks)
        late_by = now - self._times[index] if index < len(self._times) else 0.0
        watcher.late_by = min(watcher.late_by, late_by)
        if late_by > watcher.late_by + self._stall_seconds:
            self._say(f"{watcher.name} keeps falling further behind, and is dropped.")
            self._drop(watcher, Stop("Your game cannot keep up with the match."))
        elif watcher.seats and late_by < CAUGHT_UP_SECONDS:
            self._seat_late(watcher, now)

    def _seat_late(self, watcher: Computer, now: float) -> None:
        spoken_for = max(self.ledger.complete + len(self.ledger.open), *(player.released for player in self.players))
        self.watchers.remove(watcher)
        self._seat(watcher, spoken_for + SEATING_NOTICE)
        self._say(f"{watcher.name} has caught up, and plays from exchange {watcher.first}.")
        self._advance(now)
