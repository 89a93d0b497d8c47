"""One connection to an IRC server, in one channel: bytes in, bytes and events out. No sockets, no clock."""

import re
from typing import Literal

from irctokens.line import Line

from couchlink.lobby import offers, wire
from couchlink.lobby.events import Chat, Entered, LobbyEvent, MemberJoined, MemberLeft, MemberRenamed, Problem, Topic
from couchlink.lobby.place import Login, Place
from couchlink.lobby.registration import Registration
from couchlink.lobby.roster import Roster
from couchlink.lobby.sendqueue import SendQueue
from couchlink.lobby.wire import Broken, Refused, encode, plain
from couchlink.system.errors import CouchlinkError

ENTER_WITHIN = 60.0  # seconds; servers first wait for ident and for look-ups of their own
QUIET_BEFORE_PING = 60.0
QUIET_UNTIL_DEAD = 90.0
MAX_SAID = 4000  # characters in one message: about ten lines
MAX_WORD = 64  # bytes of a nickname
_USER_AND_HOST = len(":!@ ") + 12 + 64  # what the server adds before our lines, at its longest
_ADDRESS = re.compile(r"\b[0-9]{1,3}(?:\.[0-9]{1,3}){3}(?![\w.-])")
_JOIN_REFUSALS = {
    "403": "there is no such channel",
    "470": "it has moved",
    "473": "it is for invited people only",
    "474": "you are banned from it",
    "475": "it needs a key; add ?key=THEKEY to its address",
    "476": "its name is not allowed",
    "477": "it is for people who have logged in to an account",
    "479": "its name is not allowed",
    "489": "it needs TLS; use ircs://",
}


class IrcConnection:
    def __init__(self, place: Place, name: str, login: Login | None, now: float) -> None:
        self.nick = ""
        self.topic = ""
        self.entered = False
        self.roster = Roster()
        self.queue = SendQueue()
        self.own_hosts: list[str] | None = None  # as the server sees us, once `ask_own_address` has its answer
        self._own_hosts: list[str] = []
        self._place = place
        self._channel = place.channel
        self._reader = wire.Reader()
        self._urgent: list[bytes] = []
        self._events: list[LobbyEvent] = []
        self._ranks = "~&@%+"
        self._began = self._heard = now
        self._pinged = False
        self._registration: Registration | None = Registration(name, login, self._send)

    @property
    def deadline(self) -> float:
        """When `poll` has next something to do."""
        return min(self._patience, self.queue.deadline, self.roster.deadline)

    def receive(self, data: bytes, now: float) -> None:
        """Raises Broken or Refused."""
        self._heard, self._pinged = now, False
        for line in self._reader.feed(data):
            self._handle(line, now)

    def poll(self, now: float) -> bytes:
        """What to send now. Raises Broken if the server has fallen silent."""
        if now >= self._patience:
            if self._pinged or not self.entered:
                raise Broken("The IRC server does not answer.")
            self._pinged = True
            self._send("PING", "couchlink")
        self.roster.expire(now)
        for line, echo in self.queue.take(now):
            self._urgent.append(line)
            self._events += [echo] if echo else []
        data, self._urgent = b"".join(self._urgent), []
        return data

    def take_events(self) -> list[LobbyEvent]:
        events, self._events = self._events, []
        return events

    def say(self, text: str, to: str = "", kind: Literal["message", "action"] = "message") -> None:
        """Queues chat for the channel, or for one person. Raises CouchlinkError, and then none of it is sent."""
        if len(text) > MAX_SAID:
            raise CouchlinkError(f"That was not sent: a message has at most {MAX_SAID:,} letters.")
        if to and not _is_nick(to):
            raise CouchlinkError(f'"{plain(to[:MAX_WORD])}" is not a nickname.')
        target = to or self._channel
        form = "\x01ACTION {}\x01" if kind == "action" else "{}"
        room = wire.LINE_BYTES - _USER_AND_HOST - len(f"{self.nick}PRIVMSG {target} :{form.format('')}\r\n".encode())
        pieces = [piece for line in text.splitlines() for piece in wire.split(plain(line), room) if piece.strip()]
        echoes = [Chat(self.nick, piece, kind, to, own=True, invite=offers.invite_in(piece)) for piece in pieces]
        self.queue.put([(encode("PRIVMSG", target, form.format(echo.text)), echo) for echo in echoes])

    def publish(self, offer: offers.Offer | None, now: float, *, echo: bool) -> None:
        """Tells the channel what we host. With `echo`, the line comes back as our own chat when it has left."""
        text = offers.offer_line(offer) if offer else offers.WITHDRAWAL
        shown = Chat(self.nick, text, own=True, invite=offers.invite_in(text)) if echo else None
        self.queue.waiting.append((encode("PRIVMSG", self._channel, text), shown))
        if own := self.roster.get(self.nick):
            self.roster.set_offer(own, offer, now)

    def greet(self, nick: str, offer: offers.Offer) -> bool:
        """Tells a newcomer what we host, ahead of any chat, as a scan stays only seconds. False if it cannot."""
        # A notice to the channel would ring everyone's bell; one to a person opens no window.
        return _is_nick(nick) and self.queue.put_first(encode("NOTICE", nick, offers.offer_line(offer)))

    def rename(self, name: str) -> None:
        if not (nick := wire.as_nick(name)):
            raise CouchlinkError("A nickname on IRC needs letters from A to Z.")
        self.queue.put([(encode("NICK", nick), None)])

    def ask_own_address(self) -> None:
        """Most servers show us our real address in one of these two answers, even under a cloak."""
        self.own_hosts, self._own_hosts = None, []
        self.queue.waiting += [(encode(command, self.nick), None) for command in ("USERHOST", "WHOIS")]

    @property
    def _patience(self) -> float:
        if not self.entered:
            return self._began + ENTER_WITHIN
        return self._heard + (QUIET_UNTIL_DEAD if self._pinged else QUIET_BEFORE_PING)

    def _send(self, command: str, *params: str) -> None:
        self._urgent.append(encode(command, *params))

    def _here(self, channel: str) -> bool:
        return self.roster.same(channel, self._channel)

    def _me(self, nick: str) -> bool:
        return self.roster.same(nick, self.nick)

    def _handle(self, line: Line, now: float) -> None:
        match line.command, line.params:
            case "PING", [token, *_] if len(token.encode()) <= wire.LINE_BYTES - len("PONG :\r\n"):
                self._send("PONG", token)
            case "ERROR", [*_, text]:
                raise Broken(f"The IRC server hung up: {plain(text)}")
            case "465", [*_, text]:
                raise Refused(f"The IRC server does not let you in: {plain(text)}")
            case command, params if self._registration:
                if self._registration.handle(command, params) and params:
                    self._registration = None
                    self._take_nick(params[0])
                    self._send("JOIN", *filter(None, (self._channel, self._place.key)))
            case command, params if command.isdigit():
                self._handle_reply(command, params[1:])
            case command, params if line.source:
                self._handle_act(plain(line.hostmask.nickname), line.hostmask.hostname or "", command, params, now)

    def _take_nick(self, nick: str) -> None:
        if not _is_nick(nick):
            raise Broken("The IRC server gave us a nickname that IRC does not allow.")
        self.nick = nick

    def _handle_reply(self, number: str, params: list[str]) -> None:
        match number, params:
            case "005", [*features, _]:
                for name, _, value in (feature.partition("=") for feature in features):
                    if name == "CASEMAPPING" and not self.roster.members:
                        self.roster.mapping = value.lower().replace("rfc1459-strict", "strict-rfc1459")
                    elif name == "PREFIX":
                        self._ranks = value.partition(")")[2]
            case "353", [*_, channel, names] if self._here(channel):
                for name in names.split():
                    self.roster.add(plain(name.lstrip(self._ranks).partition("!")[0]))
            case "366", [channel, *_] if self._here(channel) and not self.entered:
                self.entered = True
                self._send("WHO", self._channel)
                self._events.append(Entered(self._channel, self.nick, [m.nick for m in self.roster.members.values()]))
            case "352", [_, _, host, _, nick, *_] if self.roster.get(nick):
                self.roster.add(nick, host)
            case "332", [channel, text] if self._here(channel):
                self._set_topic(text)
            case "302", [text]:
                self._own_hosts = [text.strip().rpartition("@")[2]]
            case "378" | "338", [nick, *words] if self._me(nick):
                self._own_hosts = _ADDRESS.findall(" ".join(words))[:2] + self._own_hosts[-1:]
            case "318", [nick, *_] if self._me(nick):
                self.own_hosts = self._own_hosts
            case _, [channel, *_, text] if not self.entered and self._here(channel) and number >= "400":
                if cause := _JOIN_REFUSALS.get(number):
                    raise Refused(f"Cannot enter {self._channel}: {cause}. The server says: {plain(text)}")
                raise Broken(f"Cannot enter {self._channel}. The server says: {plain(text)}")
            case _, [*about, text] if self.entered and ("400" <= number < "600" or number in ("716", "263")):
                self._events.append(Problem(plain(": ".join([*about, text]))))

    def _handle_act(self, nick: str, host: str, command: str, params: list[str], now: float) -> None:
        match command, params:
            case "JOIN", [channel, *_] if self._here(channel):
                self.roster.add(nick, host)
                if self.entered and not self._me(nick):
                    self._events.append(MemberJoined(nick))
            case "PART", [channel, *reason] if self._here(channel):
                self._left(nick, " ".join(reason))
            case "QUIT", reason if not self._me(nick):
                self._left(nick, " ".join(reason))
            case "KICK", [channel, victim, *reason] if self._here(channel):
                self._left(victim, f"removed by {nick}: {' '.join(reason)}")
            case "NICK", [new, *_]:
                if self._me(nick):
                    self._take_nick(new)
                if self.roster.rename(nick, plain(new)):
                    self._events.append(MemberRenamed(nick, plain(new)))
            case "TOPIC", [channel, text] if self._here(channel):
                self._set_topic(text)
            case "PRIVMSG" | "NOTICE", [target, text] if self._me(target) or self._here(target.lstrip("@%+")):
                self._hear(nick, text, command == "NOTICE", self._me(target), now)

    def _left(self, nick: str, reason: str) -> None:
        if self._me(nick):
            raise Refused(f"You are no longer in {self._channel} ({plain(reason) or 'no reason was given'}).")
        if member := self.roster.remove(nick):
            self._events.append(MemberLeft(member.nick, plain(reason)))

    def _set_topic(self, text: str) -> None:
        self.topic = plain(text)
        self._events.append(Topic(self.topic))

    def _hear(self, nick: str, text: str, notice: bool, private: bool, now: float) -> None:
        kind: Literal["message", "action", "notice"] = "notice" if notice else "message"
        if text.startswith("\x01"):
            verb, _, text = text.strip("\x01").partition(" ")
            if verb.upper() != "ACTION":
                return  # answers would tell strangers about this computer, and let them fill our queue
            kind = "action"
        text = plain(text)
        if (member := self.roster.get(nick)) and ((offer := offers.read_offer(text)) or text == offers.WITHDRAWAL):
            self.roster.set_offer(member, offer, now)
            return
        own, said = (wire.fold(words, self.roster.mapping) for words in (self.nick, text))
        named = re.search(f"(?<![{wire.NICK_LETTERS}]){re.escape(own)}(?![{wire.NICK_LETTERS}])", said)
        mention = not notice if private else bool(named)  # private notices come from servers and services
        self._events.append(Chat(nick, text, kind, nick if private else "", False, mention, offers.invite_in(text)))


def _is_nick(text: str) -> bool:
    """Loose, as networks differ. It keeps out what would reach a channel, a list of people or a second line."""
    return (
        text == plain(text)
        and len(text.encode()) <= MAX_WORD
        and bool(re.fullmatch(r"[^\s,:#&$@+%~!*][^\s,@!*]*", text))
    )
