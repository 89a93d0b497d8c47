"""What a lobby tells its listener. Every text is printable, and each event encodes to JSON with an "event" tag."""

from typing import Literal

import msgspec

from couchlink.airfix.query import Server


class LobbyEvent(msgspec.Struct, frozen=True, tag_field="event"):
    pass


class Entered(LobbyEvent, frozen=True, tag="entered"):
    """We are in the channel. Those who were there already are not told of one by one."""

    channel: str
    nick: str
    members: list[str]


class Disconnected(LobbyEvent, frozen=True, tag="disconnected"):
    """Members and their announcements are forgotten, and another try follows."""

    reason: str
    retry_seconds: float


class MemberJoined(LobbyEvent, frozen=True, tag="member_joined"):
    nick: str


class MemberLeft(LobbyEvent, frozen=True, tag="member_left"):
    nick: str
    reason: str


class MemberRenamed(LobbyEvent, frozen=True, tag="member_renamed"):
    before: str
    nick: str


class Topic(LobbyEvent, frozen=True, tag="topic"):
    text: str


class Chat(LobbyEvent, frozen=True, tag="chat"):
    nick: str
    text: str
    kind: Literal["message", "action", "notice"] = "message"
    private_with: str = ""  # the other person, if it was not said in the channel
    own: bool = False  # we said it, and it has left
    mention: bool = False  # worth an alert: it names us, or is a private message
    invite: str = ""  # a valid invite that the text holds


class Announcement(msgspec.Struct, frozen=True):
    """Either an invite to a room, or an Airfix game that has answered a probe."""

    nick: str
    invite: str = ""
    server: Server | None = None


class Announced(LobbyEvent, frozen=True, tag="announced"):
    announcement: Announcement


class Withdrawn(LobbyEvent, frozen=True, tag="withdrawn"):
    """It was taken back or has expired, its host has left, or its game has stopped answering."""

    announcement: Announcement


class Problem(LobbyEvent, frozen=True, tag="problem"):
    """Something did not work, and the lobby carries on."""

    text: str
