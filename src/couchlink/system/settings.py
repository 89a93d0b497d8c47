"""The user's settings: one TOML file that they may edit, whose comments survive our changes."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal, get_args

import msgspec

from couchlink.system.errors import CouchlinkError
from couchlink.system.files import Unreadable, home, read_bounded, write_atomically

MAX_BYTES = 256 * 1024  # a full settings file is under 2 KB


Alert = Literal["game", "member", "mention", "knock", "ready"]
# No control characters: in double quotes TOML reads the \t of "C:\toys" as a tab, which would be a wrong path.
Line = Annotated[str, msgspec.Meta(pattern=r"\A[^\x00-\x1f]*\Z")]
_BACKSLASHES = r"put text with backslashes in single quotes, as in 'C:\Games\LF2'"


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    nickname: Line = ""
    lf2_path: Line = ""
    airfix_path: Line = ""
    game_memory: bool = True
    hubs: tuple[Line, ...] = ()
    hub_keys: dict[str, Line] = {}  # by the hub's address in any spelling
    host_address: Line = ""  # these three are for rooms that the app hosts on this computer
    host_bind: Line = ""
    host_port: Annotated[int, msgspec.Meta(ge=0, le=65535)] | None = None
    lobby_url: Line = ""
    lobby_account: Line = ""
    lobby_password: Line = ""  # sent only to the server in lobby_url
    lobby_ranges: tuple[Line, ...] = ()  # private ranges in which members may be probed
    theme: Literal["auto", "light", "dark"] = "auto"
    sounds: tuple[Alert, ...] = get_args(Alert)
    notifications: tuple[Alert, ...] = ()


class SettingsError(CouchlinkError):
    """The file cannot be understood. It is never written while that is so."""


def settings_path() -> Path:
    return home() / "settings.toml"


def load() -> Settings:
    return _parse(_read())


def update(**changes: object) -> Settings:
    """Changes these settings and keeps every other line of the file."""
    import tomlkit

    try:
        msgspec.convert(changes, Settings)
    except msgspec.ValidationError as error:
        raise CouchlinkError(f"That cannot be saved: {_fault(error)[1]}.") from error
    text = _read()
    _parse(text)
    # Our lines end as the user's do. TOML allows no other carriage return, so nothing else changes.
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    document.update(msgspec.to_builtins(changes))
    text = tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in text else "\n")
    if len(text.encode()) > MAX_BYTES:
        raise CouchlinkError(f"That cannot be saved: the settings hold at most {MAX_BYTES // 1024} KB.")
    settings = _parse(text)
    write_atomically(settings_path(), text.encode(), private=True)
    return settings


def _read() -> str:
    path = settings_path()
    try:
        data = read_bounded(path, MAX_BYTES)
        if len(data) > MAX_BYTES:
            raise _damaged(f"it is larger than {MAX_BYTES // 1024} KB")
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _damaged(f"line {line} is not UTF-8 text; save the file as UTF-8") from error
    except Unreadable as error:
        if error.missing:
            return ""
        raise SettingsError(str(error)) from error


def _parse(text: str) -> Settings:
    try:
        return msgspec.convert(tomllib.loads(text), Settings)
    except tomllib.TOMLDecodeError as error:
        cause = str(error).replace("end of document", f"line {len(text.splitlines())}, the end")
        raise _damaged(cause + (f"; {_BACKSLASHES}" if re.search(r"Unescaped|hex value", cause) else "")) from error
    except RecursionError as error:
        raise _damaged("its brackets are nested too deeply") from error
    except msgspec.ValidationError as error:
        key, cause = _fault(error)
        place = re.search(rf"""^[ \t\["']*{re.escape(key)}(?!\w)""", text, re.MULTILINE)
        line = place and text.count("\n", 0, place.start()) + 1
        raise _damaged(f"{cause} (at line {line})" if line else cause) from error


def _fault(error: msgspec.ValidationError) -> tuple[str, str]:
    """The setting that is wrong, and what is wrong with it."""
    cause, _, place = str(error).partition(" - at `$.")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        return unknown[1], f"there is no setting called {unknown[1][:60]!r}"
    key = re.split(r"\W", place)[0]
    return key, f"{key} holds a tab or a line break; {_BACKSLASHES}" if "regex" in cause else f"{key}: {cause}"


def _damaged(cause: str) -> SettingsError:
    return SettingsError(f"{settings_path()} is damaged: {cause}. Correct or delete it; it has not been changed.")
