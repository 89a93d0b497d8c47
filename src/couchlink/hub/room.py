"""A room: its members, its chat, and one match after another. No sockets and no clock."""

import random
from collections import deque
from collections.abc import Callable

from couchlink.hub import limits
from couchlink.hub.limits import Refusal
from couchlink.hub.member import Member
from couchlink.hub.seating import Seating
from couchlink.lf2 import seats, wire
from couchlink.lf2.computer import Stop
from couchlink.lf2.match import Match
from couchlink.link.messages import Chat, Entry, Kind, Roster, Verb, encode
from couchlink.system.errors import CouchlinkError
from couchlink.system.text import printable

KEPT_CHAT = 50  # lines, repeated to a member who reconnects
ROSTER_SECONDS = 1.0
AWAITED_SECONDS = 0.25
NO_SEAT = "There is no seat for it. Games that Couchlink cannot reach share seats 5-8, and a match has eight in all."


class CannotDo(CouchlinkError):
    """A command that makes no sense just now."""


class Room:
    def __init__(self, number: int, players: int, stall_seconds: float, log: Callable[[str], None], now: float) -> None:
        self.number = number
        self.players = players
        self.code: str | None = None  # an open match has none, and lasts for one match
        self.kind: Kind = "lf2"
        self.title = ""
        self.opened_by = ""
        self.members: list[Member] = []
        self.owner: Member | None = None
        self.match: Match | None = None
        self.matches_played = 0
        self.chat: deque[Chat] = deque(maxlen=KEPT_CHAT)
        self.used = now  # when it last had a member
        self.changed = False  # set it to have the next tick look at everything again
        self._stall_seconds = stall_seconds
        self._log = log
        self._seating = Seating()
        self._ending: list[Match] = []  # over, but with spectators who have yet to see the end
        self._roster_at = now
        self._lag: dict[Member, float] = {}  # at the last roster

    @property
    def matches(self) -> list[Match]:
        return [*self._ending, self.match] if self.match else self._ending

    @property
    def waiting(self) -> list[Member]:
        return [member for member in self.members if member.wanted and member.state == "waiting"]

    def enter(self, member: Member, now: float) -> None:
        if not member.stock:
            self.displace_lost(member, now, any_name=not self._has_space(member))
        if len(self.members) >= limits.MAX_MEMBERS:
            raise Refusal("full", "The room is full, even for spectators. Ask its host to remove someone.")
        if member.admitted:
            self._check_space(member)
        elif sum(not other.admitted for other in self.members) >= limits.MAX_KNOCKS:
            raise Refusal("full", "Too many are knocking at this room already.")
        self.members.append(member)
        if self.owner is None and not member.stock:
            self.owner = member
        if not member.admitted:
            self.say(f"{member.name} knocks (number {member.id}).")
        elif self.code:
            self.say(f"{member.name} is here.")
        self.settle(now)

    def displace_lost(self, newcomer: Member, now: float, *, any_name: bool = False) -> None:
        """A companion that crashed may be back before the hub has given it up. Its old self makes way."""
        lost = (old for old in self.members if old.address == newcomer.address and old.silent(now))
        if old := next((old for old in lost if old is not newcomer and (any_name or old.name == newcomer.name)), None):
            self.dismiss(old, Refusal("expired", "You have joined again."), "has lost the link", now)

    def leave(self, member: Member, what: str, now: float) -> None:
        if member not in self.members:
            return
        self.members.remove(member)
        self._end_game(member, what, now)
        if member is self.owner and self.kind == "airfix":
            self.close(Refusal("closed", "The host has left, and the game with them."), now)
        elif member is self.owner:
            self.owner = next((other for other in self.members if not other.stock), None)
            if self.owner:
                self.say(f"{self.owner.name} now runs the room.")
        if not self.members:
            self.chat.clear()  # it is kept only for members who reconnect
            self._lag = {}
        self.settle(now)

    def game_closed(self, member: Member, what: str, now: float) -> None:
        if member.game is not None:
            self._end_game(member, what, now)
            self.settle(now)

    def close(self, refusal: Refusal, now: float) -> None:
        members, self.members, self.owner, self.used = self.members, [], None, -limits.EMPTY_ROOM_SECONDS
        for match in self.matches:
            match.end(Stop(str(refusal)))
        for member in members:
            member.dismiss(refusal)
        self.settle(now)

    def command(self, verb: Verb, member_id: int, now: float) -> None:
        target = next((member for member in self.members if member.id == member_id), None)
        if verb == "start":
            if self.match or not self.waiting:
                raise CannotDo("A match is running." if self.match else "No player's game has connected yet.")
            self._start(now)
        elif verb == "shuffle":
            self._shuffle()
        elif target is None:
            raise CannotDo("Nobody here has that number.")
        elif verb == "remove":
            self.dismiss(target, Refusal("removed", "You were removed from the room."), "was removed", now)
        elif not target.admitted:
            self._check_space(target)
            target.admitted = True
            self.say(f"{target.name} is let in.")
        self.settle(now)

    def dismiss(self, member: Member, refusal: Refusal, what: str, now: float) -> None:
        self.leave(member, what, now)
        member.dismiss(refusal)

    def say(self, text: str, name: str = "") -> None:
        """A member's line of chat or, with no name, the room's own notice."""
        if not name:
            self._log(text)
        if self.code:
            self.chat.append(Chat(self.chat[-1].number + 1 if self.chat else 1, name, printable(text)))
            self._tell_all(encode(self.chat[-1]))

    def settle(self, now: float) -> None:
        """Gives every waiting game what it can have now, and tells everyone how things stand."""
        self.changed = False
        self._retire_match()
        if self.match is None:
            self._plan_seats()
            if len(waiting := self.waiting) >= self.players or (waiting and not self._has_a_seat_left(waiting)):
                self._start(now)
        if self.match:
            for member in self.members:
                if member.state == "waiting":
                    self._join_late(member, self.match, now)
        self._send_roster(now)

    def tick(self, now: float) -> None:
        for match in self.matches:
            match.tick(now)
        if self.members:
            self.used = now
        for member in tuple(self.members):
            member.tick(now)
            if not member.admitted and now - member.arrived > limits.KNOCK_SECONDS:
                self.dismiss(member, Refusal("expired", "Nobody let you in."), "was not let in", now)
        if self.changed or self._ending or (self.match and not self.match.players):
            self.settle(now)
        elif now - self._roster_at >= ROSTER_SECONDS - 0.01:
            self._send_roster(now)

    def roster(self, now: float) -> Roster:
        awaited = self.match.awaited(now, AWAITED_SECONDS) if self.match else []
        entries = []
        for member in self.members:
            computer = member.computer
            slow = computer is not None and (computer in awaited or computer.lag - self._lag.get(member, 0) > 0.1)
            who = (member.id, member.name, member.state, member.stock, member is self.owner)
            entries.append(Entry(*who, member.seats, member.control_sets, awaited=slow, **member.line(now)._asdict()))
        return Roster(self.players, self.match is not None, self._seating.names, entries, self.matches_played)

    def _send_roster(self, now: float) -> None:
        self._roster_at = now
        if self.owner:  # else all are stock games, which cannot hear it
            self._tell_all(encode(self.roster(now)))
            self._lag = {member: member.computer.lag for member in self.members if member.computer}

    def _tell_all(self, frame: bytes) -> None:
        for member in self.members:
            member.hear(frame)

    def _has_space(self, member: Member) -> bool:
        return sum(other.wanted for other in self.members if other.admitted) + member.wanted <= len(wire.SEATS)

    def _check_space(self, member: Member) -> None:
        if not self._has_space(member):
            raise Refusal("full", "The room is full: its eight seats are taken. You can still watch.")

    def _end_game(self, member: Member, what: str, now: float) -> None:
        self.say(f"{member.name} {what}.")
        if computer := member.computer:
            for match in self.matches:
                if computer in match.players or computer in match.watchers:
                    match.remove(computer, Stop(f"{member.name} {what}."), now)
        member.game, member.seats, member.told_to_wait = None, (), False

    def _retire_match(self) -> None:
        if self.match and not self.match.players:
            self._ending.append(self.match)
            self.match, self._seating = None, Seating()
            self.say("The match is over.")
        self._ending = [match for match in self._ending if match.watchers]

    def _plan_seats(self) -> None:
        seated: list[Member] = []
        plan: list[tuple[int, ...]] = []
        for member in sorted(self.waiting, key=lambda member: not member.seats):  # a newcomer displaces nobody
            if wider := seats.plan([other.need for other in (*seated, member)]):
                seated, plan = [*seated, member], wider
            else:
                self.say(f"{member.name}'s game is turned away. {NO_SEAT}")
                member.turn_game_away(Stop(f"Your game is turned away. {NO_SEAT}"))
        for member, given in zip(seated, plan, strict=True):
            if given != member.seats:
                member.seats = given
                if len(seated) < self.players:
                    self.say(f"{_placing(member)} {len(seated)} of {self.players} games are in.")

    def _has_a_seat_left(self, waiting: list[Member]) -> bool:
        return sum(member.wanted for member in waiting) < len(wire.SEATS)

    def _start(self, now: float) -> None:
        players = self.waiting
        self.matches_played += 1
        self.say("The match starts.")
        for member in players:
            self._seating.give(member, member.seats)
            self.say(_placing(member))
        table = wire.random_table(random.Random())
        if any(member.stock and member.any_seat for member in self.members):
            table = wire.table_with_names(table, self._seating.names)  # for everyone: they are its random numbers too
        self.match = Match(table, self._stall_seconds, self.say, now)
        self.match.start([member.begin(self.match, self._seating.names, False) for member in players], now)

    def _join_late(self, member: Member, match: Match, now: float) -> None:
        # Only a game that can be hurried ever catches up; a spectator need not.
        free = self._seating.free_for(member, self.members) if member.memory or not member.wanted else None
        if free is not None:
            self._seating.give(member, free)
            self.say(f"{_placing(member)} Catching up first." if free else f"{member.name} watches.")
            match.watch(member.begin(match, self._seating.names, True), now)
        elif not member.told_to_wait:
            member.told_to_wait = True
            why = "for a free seat" if member.memory else "for the next match: this game cannot be made to catch up"
            self.say(f"{member.name} waits {why}.")

    def _shuffle(self) -> None:
        names = []
        for member in self.members:
            if member.admitted:
                names += [member.name if n == 0 else f"{member.name} ({n + 1})" for n in range(member.wanted)]
        if len(names) < 2:
            raise CannotDo("Teams take at least two players.")
        random.shuffle(names)
        self.say(f"Team 1: {', '.join(names[::2])}. Team 2: {', '.join(names[1::2])}.")


def _placing(member: Member) -> str:
    return f"{member.name} has {seats.describe(member.seats, member.control_sets)}."
