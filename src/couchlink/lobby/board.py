"""The games in a lobby: hands its members' addresses to the finder, and keeps the list of announcements."""

import itertools
from collections.abc import Iterable
from ipaddress import IPv4Network

from couchlink.airfix.finder import Finder
from couchlink.airfix.targets import Target
from couchlink.lobby.events import Announced, Announcement, LobbyEvent, Withdrawn
from couchlink.lobby.offers import Offer
from couchlink.lobby.roster import Member
from couchlink.lobby.strangers import Strangers, host_target

SOURCE = "lobby"


class Board:
    def __init__(self, finder: Finder, ranges: Iterable[IPv4Network]) -> None:
        self.strangers = Strangers(ranges)
        self.announcements: dict[Offer, Announcement] = {}
        self._finder = finder
        self._offers: dict[Offer, str] = {}

    def set_members(self, members: list[Member], own_nick: str, now: float) -> None:
        """Announced games come first, then the hosts of those who joined last."""
        self._offers = {member.offer: member.nick for member in reversed(members) if member.offer}
        announced = [offer for offer in self._offers if isinstance(offer, Target)]
        # Lazily, so that a huge channel costs no more than the cap.
        hosts = (host_target(member.host) for member in reversed(members) if member.host and member.nick != own_nick)
        targets = self.strangers.admit(itertools.chain(announced, filter(None, hosts)), now)
        self._finder.set_targets(SOURCE, targets, self.strangers.allow)

    def review(self) -> list[LobbyEvent]:
        """Brings `announcements` up to date with the members and the finder, and says what changed."""
        live = self._finder.found(SOURCE)
        before, self.announcements = self.announcements, {}
        for offer, nick in self._offers.items():
            if isinstance(offer, str):
                self.announcements[offer] = Announcement(nick, invite=offer)
            elif offer in live:
                self.announcements[offer] = Announcement(nick, server=live[offer])
        return [
            *(Withdrawn(old) for offer, old in before.items() if offer not in self.announcements),
            *(Announced(new) for offer, new in self.announcements.items() if offer not in before),
        ]
