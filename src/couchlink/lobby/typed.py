"""What a line typed into the lobby means: chat, or one of a few /commands."""

from couchlink.lobby.client import Lobby
from couchlink.system.errors import CouchlinkError

HELP = [
    "/me TEXT           say what you are doing",
    "/msg NICK TEXT     a private message",
    "/nick NAME         change your nickname",
    "/names             who is here",
    "/announce          tell everyone here your address, and that you host an Airfix game",
    "/announce WHAT     announce an invite, or an Airfix game at another address",
    "/withdraw          stop announcing",
    "/quit              leave",
    "//TEXT             chat that starts with /",
]


def obey(lobby: Lobby, line: str) -> list[str]:
    """Returns lines to show to the user alone. Raises CouchlinkError, and then nothing is sent."""
    if not line.startswith("/") or line.startswith("//"):
        if line.strip():
            lobby.say(line.removeprefix("/"))
        return []
    word, rest = _first_word(line)
    match word.lower(), _first_word(rest):
        case "/me", _ if rest:
            lobby.say(rest, kind="action")
        case "/msg" | "/query", (nick, text) if text:
            lobby.say(text, to=nick)
        case "/nick", _ if rest:
            lobby.rename(rest)
        case "/names" | "/who", _:
            return [f"{len(lobby.members)} here: {', '.join(lobby.members)}"]
        case "/announce", _:
            lobby.announce(rest)
        case "/withdraw", _:
            lobby.withdraw()
        case "/quit", _:
            lobby.leave()
        case "/help", _:
            return HELP
        case _:  # never passed on as chat: a mistyped /msg may hold a password
            raise CouchlinkError(f"{word[:30]} was not understood, and nothing was sent. Type /help.")
    return []


def _first_word(text: str) -> tuple[str, str]:
    word, rest = [*text.split(maxsplit=1), "", ""][:2]
    return word, rest
