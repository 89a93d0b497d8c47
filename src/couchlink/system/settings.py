"""The user's settings: one TOML file that they may edit, whose comments survive our changes."""

import re
import tomllib
from pathlib import Path

import msgspec

from couchlink.system.errors import CouchlinkError
from couchlink.system.files import home, write_atomically

MAX_BYTES = 256 * 1024  # a full settings file is under 2 KB


class Settings(msgspec.Struct, frozen=True):
    nickname: str = ""
    lf2_path: str = ""
    airfix_path: str = ""
    game_memory: bool = True
    hubs: tuple[str, ...] = ()
    lobby_url: str = ""
    lobby_account: str = ""
    lobby_password: str = ""  # sent only to the server in lobby_url
    lobby_ranges: tuple[str, ...] = ()  # private ranges in which members may be probed


class SettingsError(CouchlinkError):
    """The file cannot be understood. It is never written while that is so."""


def settings_path() -> Path:
    return home() / "settings.toml"


def load() -> Settings:
    return _parse(_read())


def update(**changes: object) -> Settings:
    """Changes these settings and keeps every other line of the file."""
    import tomlkit

    text = _read()
    _parse(text)
    document = tomlkit.parse(text)
    document.update(msgspec.to_builtins(changes))
    text = tomlkit.dumps(document)
    settings = _parse(text)
    write_atomically(settings_path(), text.encode(), private=True)
    return settings


def _read() -> str:
    path = settings_path()
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise _damaged(f"it is larger than {MAX_BYTES // 1024} KB")
        return data.decode("utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _damaged(f"line {line} is not UTF-8 text; save the file as UTF-8") from error
    except OSError as error:
        raise SettingsError(f"Cannot read {path}: {error.strerror}.") from error


def _parse(text: str) -> Settings:
    try:
        return msgspec.convert(tomllib.loads(text), Settings)
    except tomllib.TOMLDecodeError as error:
        raise _damaged(str(error)) from error
    except msgspec.ValidationError as error:
        key = re.search(r"`\$\.(\w+)", str(error))
        place = key and re.search(rf"^[ \t\[]*{key[1]}\b", text, re.MULTILINE)
        line = place and text.count("\n", 0, place.start()) + 1
        raise _damaged(f"{error} (at line {line})" if line else str(error)) from error


def _damaged(cause: str) -> SettingsError:
    return SettingsError(f"{settings_path()} is damaged: {cause}. Correct or delete it; it has not been changed.")
