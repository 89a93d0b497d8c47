"""What the terminal and the page say of a lobby's events, and which of them are worth an alert."""

from couchlink.lobby import events
from couchlink.system.settings import Alert


def sentence(event: events.LobbyEvent) -> str:
    match event:
        case events.Chat(nick, text):
            return f"{nick}: {text}"
        case events.Entered(channel, nick):
            return f"You are {nick} in {channel}. Type /help for commands."
        case events.Disconnected(reason, seconds):
            return f"{reason} Trying again in {seconds:.0f} s."
        case events.MemberJoined(nick):
            return f"{nick} has joined the lobby."
        case events.MemberLeft(nick, reason):
            return f"{nick} has left{f' ({reason})' if reason else ''}."
        case events.MemberRenamed(before, nick):
            return f"{before} is now {nick}."
        case events.Topic(text):
            return f"Topic: {text}"
        case events.Announced(events.Announcement(nick, _, server)):
            return f"{nick} hosts {f'an Airfix game: {server.name}' if server else 'a room'}."
        case events.Withdrawn(events.Announcement(nick)):
            return f"{nick}'s announcement has ended."
        case events.Problem(text):
            return text
    raise TypeError(event)


def alert(event: events.LobbyEvent, own_nick: str) -> Alert | None:
    match event:
        case events.Chat(mention=True):
            return "mention"
        case events.MemberJoined():
            return "member"
        case events.Announced(events.Announcement(nick, _, None)) if nick != own_nick:
            return "game"  # the finder tells of Airfix games
    return None
