"""Who has, or last had, each seat of a running match."""

from collections.abc import Iterable

from couchlink.hub.member import Member
from couchlink.lf2.wire import SEATS


class Seating:
    def __init__(self) -> None:
        self.names = [b"%d" % seat for seat in SEATS]
        self._last: dict[int, tuple[int, str]] = {}

    def give(self, member: Member, seats: tuple[int, ...]) -> None:
        member.seats = seats
        for seat, name in zip(seats, member.game or (), strict=False):
            self.names[seat - 1] = name
            self._last[seat] = (member.id, member.name)

    def free_for(self, member: Member, members: Iterable[Member]) -> tuple[int, ...] | None:
        """Its own seats back, else ones that nobody has had, else those that others left."""
        taken = {seat for other in members if other.computer for seat in other.computer.seats}

        def preference(seat: int) -> tuple[bool, bool, bool]:
            holder, name = self._last.get(seat, (None, None))
            return holder != member.id, name != member.name, holder is not None

        seats = sorted((seat for seat in SEATS if seat not in taken), key=preference)[: member.wanted]
        return tuple(sorted(seats)) if len(seats) == member.wanted else None
